//! A target of dbt's `profiles.yml`. That file holds passwords, so no message quotes it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde_yaml::Value;

use super::postgres::Settings;
use crate::model::{ConnectionName, DbtTarget};

/// Each of PostgreSQL's settings, under the names that dbt takes for it.
const POSTGRES: [(&str, &[&str]); 10] = [
    ("host", &["host"]),
    ("port", &["port"]),
    ("user", &["user"]),
    ("password", &["password", "pass"]),
    ("dbname", &["dbname", "database"]),
    ("sslmode", &["sslmode"]),
    ("sslrootcert", &["sslrootcert"]),
    ("sslcert", &["sslcert"]),
    ("sslkey", &["sslkey"]),
    ("connect_timeout", &["connect_timeout"]),
];

pub struct Output(Value);

/// The target with this name, or the usual one if it is the profile's own name.
///
/// A file in the project can send any environment variable to any host, so it counts only if `may_use_own`.
pub fn find_target(
    project: &Path,
    profile: &str,
    name: &ConnectionName,
    may_use_own: bool,
) -> Result<Option<DbtTarget>> {
    let own = may_use_own.then(|| project.to_owned());
    let folders = std::env::var_os("DBT_PROFILES_DIR").map(PathBuf::from).into_iter().chain(own);
    let mut files =
        folders.chain(std::env::home_dir().map(|home| home.join(".dbt"))).map(|it| it.join("profiles.yml"));
    let Some(file) = files.find(|file| file.is_file()) else { return Ok(None) };
    let (profiles, name) = (read(&file)?, name.to_string());
    let has = |target: &String| profiles[profile]["outputs"].get(target).is_some();
    let target = match name == profile && !has(&name) {
        true => rendered(&profiles[profile], "target")?.unwrap_or("default".to_owned()),
        false => name,
    };
    Ok(has(&target).then(|| DbtTarget {
        file,
        project: project.to_owned(),
        profile: profile.to_owned(),
        name: target,
    }))
}

fn read(file: &Path) -> Result<Value> {
    let text = std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let merged = serde_yaml::from_str(&text).and_then(|mut value: Value| value.apply_merge().map(|()| value));
    merged.map_err(|error| {
        anyhow!("line {} of {} is not YAML", error.location().map_or(1, |place| place.line()), file.display())
    })
}

impl Output {
    pub fn of(target: &DbtTarget) -> Result<Self> {
        Ok(Self(read(&target.file)?[&target.profile]["outputs"][&target.name].clone()))
    }

    pub fn get(&self, key: &str) -> Result<Option<String>> {
        rendered(&self.0, key)
    }

    /// Where dbt builds what has no schema of its own.
    pub fn schema(&self) -> Result<String> {
        Ok(self.get("schema")?.unwrap_or("main".to_owned()))
    }

    pub(super) fn postgres(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        for (setting, key) in
            POSTGRES.iter().flat_map(|(setting, keys)| keys.iter().map(move |key| (setting, key)))
        {
            settings.set(setting, &self.get(key)?.unwrap_or_default())?;
        }
        if let Some(role) = self.get("role")? {
            settings.set("options", &format!("-c role={}", role.replace('\\', r"\\").replace(' ', r"\ ")))?;
        }
        Ok(settings)
    }
}

/// A setting with each `{{ env_var(...) }}` filled in.
fn rendered(map: &Value, key: &str) -> Result<Option<String>> {
    let text = match &map[key] {
        Value::String(text) => text,
        Value::Number(number) => return Ok(Some(number.to_string())),
        _ => return Ok(None),
    };
    let mut pieces = text.split("{{");
    let mut value = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (call, rest) = piece.split_once("}}").unwrap_or_default();
        value +=
            &(env_var(call).with_context(|| format!("the profile's `{key}` cannot be worked out"))? + rest);
    }
    Ok(Some(value))
}

/// A filter such as `as_number` changes nothing in a text.
fn env_var(call: &str) -> Result<String> {
    let arguments = call.trim().strip_prefix("env_var(").and_then(|rest| rest.rsplit_once(')'));
    let is_cast =
        |filter: &str| ["", "as_number", "as_text", "as_native", "int", "string"].contains(&filter.trim());
    let Some((arguments, _)) = arguments.filter(|(_, filters)| filters.split('|').all(is_cast)) else {
        bail!("it has other Jinja than env_var(); give the connection an address of its own");
    };
    let unquoted = |text: &str| text.trim().trim_matches(['\'', '"']).to_owned();
    let (name, default) =
        arguments.split_once(',').map_or((arguments, None), |(name, it)| (name, Some(unquoted(it))));
    let name = unquoted(name);
    std::env::var(&name)
        .ok()
        .or(default)
        .with_context(|| format!("the environment variable {name} is not set"))
}
