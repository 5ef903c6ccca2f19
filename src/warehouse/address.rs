//! What a connection's name stands for. No message quotes an address, since it may hold a password.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use etcetera::BaseStrategy;
use itertools::Itertools;

use super::dbt_profile::Output;
use super::postgres::Settings;
use crate::model::{Connection, ConnectionName, DbtTarget};

pub enum Address {
    Postgres(Settings),
    /// `reads_from` is where the paths in its views start. Without it, they may read no file.
    DuckDb {
        path: PathBuf,
        reads_from: Option<PathBuf>,
    },
    Odbc(String),
}

/// The parts of an ODBC attribute's name that mark its value as a secret.
const SECRET_WORDS: [&str; 5] = ["pwd", "password", "token", "secret", "key"];

impl Address {
    pub fn of(connection: &Connection) -> Result<Self> {
        match connection {
            Connection::File(path) => Ok(Self::DuckDb { path: path.clone(), reads_from: None }),
            Connection::Dbt(target) => Self::of_dbt(target),
            Connection::Named(name) => match Self::named(name)? {
                Some(address) => Ok(address),
                None => bail!(
                    "it has no address; set the environment variable {}, or add a line `{name}: ADDRESS` to {}",
                    variable(name),
                    own_file()?.display()
                ),
            },
        }
    }

    fn named(name: &ConnectionName) -> Result<Option<Self>> {
        let variable = variable(name);
        if let Some(text) = std::env::var(&variable).ok().filter(|text| !text.is_empty()) {
            return Self::parse(&text, Path::new("")).map(Some).with_context(|| format!("in {variable}"));
        }
        let file = own_file()?;
        let found = listed(&file).and_then(|listed| {
            let found = listed.iter().find(|(key, _)| key.eq_ignore_ascii_case(&name.to_string()));
            found.map(|(_, text)| Self::parse(text, &file.with_file_name(""))).transpose()
        });
        found.with_context(|| format!("in {}", file.display()))
    }

    fn of_dbt(target: &DbtTarget) -> Result<Self> {
        let output = Output::of(target)?;
        match (output.get("type")?.as_deref(), output.get("path")?) {
            (Some("postgres"), _) => Ok(Self::Postgres(output.postgres()?)),
            (Some("duckdb"), Some(path)) if !path.starts_with(":memory:") && !path.starts_with("md:") => {
                Ok(Self::DuckDb { path: target.project.join(path), reads_from: Some(target.project.clone()) })
            }
            _ => bail!(
                "a profile serves only for PostgreSQL and a DuckDB file; set SCDTUI_CONNECTION_{}",
                target.name.to_uppercase()
            ),
        }
    }

    /// A relative path starts in `folder`.
    fn parse(text: &str, folder: &Path) -> Result<Self> {
        let text = text.trim();
        let duckdb = |path: &str| Self::DuckDb { path: folder.join(path), reads_from: Some(".".into()) };
        Ok(match text.split_once(':') {
            Some(("postgresql" | "postgres", rest)) if rest.starts_with("//") => {
                Self::Postgres(Settings::from_url(&rest[2..])?)
            }
            Some(("odbc", rest)) => Self::Odbc(rest.to_owned()),
            Some(("duckdb", path)) => duckdb(path.strip_prefix("//").unwrap_or(path)),
            _ if Settings::are_keywords(text) => Self::Postgres(Settings::from_keywords(text)?),
            _ if [".duckdb", ".ddb"].iter().any(|it| text.ends_with(it)) && !text.contains("://") => {
                duckdb(text)
            }
            _ => bail!("the address is of no known kind; start it with postgresql://, duckdb: or odbc:"),
        })
    }

    /// What a driver's message must not repeat, the longest first.
    pub fn secrets(&self) -> Vec<String> {
        let secrets = match self {
            Self::Postgres(settings) => Vec::from_iter(settings.get("password").map(str::to_owned)),
            Self::DuckDb { .. } => Vec::new(),
            Self::Odbc(text) => odbc_secrets(text),
        };
        secrets
            .into_iter()
            .filter(|it| !it.is_empty())
            .sorted_by_key(|it| std::cmp::Reverse(it.len()))
            .collect()
    }
}

/// Whether the user has put anything under this name.
pub fn has_address(name: &ConnectionName) -> bool {
    !matches!(Address::named(name), Ok(None))
}

fn variable(name: &ConnectionName) -> String {
    format!("SCDTUI_CONNECTION_{}", name.to_string().to_uppercase().replace('-', "_"))
}

fn own_file() -> Result<PathBuf> {
    Ok(etcetera::choose_base_strategy()?.config_dir().join("scdtui").join("connections.yaml"))
}

fn listed(file: &Path) -> Result<BTreeMap<String, String>> {
    let text = match std::fs::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        text => text?,
    };
    serde_yaml::from_str(&text).map_err(|error| {
        let line = error.location().map_or(1, |place| place.line());
        anyhow!("line {line} is not `name: address`; put the address in single quotes")
    })
}

/// A value in braces may hold semicolons, and a doubled brace for a closing one.
fn odbc_secrets(mut text: &str) -> Vec<String> {
    let mut secrets = Vec::new();
    while let Some((key, rest)) = text.split_once('=') {
        let (value, rest) = match rest.trim_start().strip_prefix('{') {
            Some(rest) => rest.split_at(rest.replace("}}", "  ").find('}').unwrap_or(rest.len())),
            None => rest.split_once(';').unwrap_or((rest, "")),
        };
        if SECRET_WORDS.iter().any(|word| key.to_lowercase().contains(word)) {
            secrets.extend([value.trim().to_owned(), value.replace("}}", "}")]);
        }
        text = rest;
    }
    secrets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_secrets_of_an_odbc_address_are_found_in_braces_too() {
        let text = "odbc:Driver={A;B};UID=me;PWD={x;y}}z};Auth_AccessToken=abc";
        let secrets = Address::parse(text, Path::new("")).unwrap().secrets();
        assert_eq!(secrets.iter().unique().collect_vec(), ["x;y}}z", "x;y}z", "abc"]);
    }
}
