//! dbt's `manifest.json`, in which it has run every snapshot's Jinja.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use indicatif::HumanBytes;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::layer::{ADAPTER, QUERY};
use super::yaml::LOAD_SETTINGS;

const MAX_BYTES: u64 = 1 << 30;

#[derive(Deserialize)]
struct Manifest<'a> {
    metadata: Value,
    #[serde(borrow)]
    nodes: BTreeMap<String, &'a RawValue>,
}

pub fn is_manifest(path: &Path) -> bool {
    let mut head = Vec::new();
    path.extension().is_some_and(|ending| ending == "json")
        && path.is_file()
        && File::open(path).and_then(|file| file.take(1 << 10).read_to_end(&mut head)).is_ok()
        && String::from_utf8_lossy(&head).contains("schemas.getdbt.com/dbt/manifest")
}

pub fn read(path: &Path) -> Result<String> {
    ensure!(path.metadata()?.len() <= MAX_BYTES, "it is larger than {}", HumanBytes(MAX_BYTES));
    Ok(std::fs::read_to_string(path)?)
}

/// Each snapshot's name, and the YAML in which dbt would take the same settings.
pub fn snapshots(text: &str) -> Result<Vec<(String, String)>> {
    let manifest: Manifest = serde_json::from_str(text)?;
    let snapshot = |raw: &RawValue| {
        let node: Value = serde_json::from_str(raw.get())?;
        let name = node["name"].as_str().context("a snapshot has no name")?;
        let mut config: serde_json::Map<_, _> =
            LOAD_SETTINGS.map(|key| (key.to_owned(), node["config"][key].clone())).into_iter().collect();
        let places = [("target_database", "database"), ("target_schema", "schema"), ("alias", "alias")];
        config.extend(places.map(|(setting, key)| (setting.to_owned(), node[key].clone())));
        config.insert(ADAPTER.to_owned(), manifest.metadata[ADAPTER].clone());
        config.insert(QUERY.to_owned(), node["raw_code"].as_str().map(without_config).into());
        let columns = node["columns"].as_object().into_iter().flat_map(|columns| columns.values());
        let columns = columns.filter(|it| it["data_type"].is_string());
        let columns =
            columns.map(|it| json!({ "name": it["name"], "data_type": it["data_type"] })).collect_vec();
        let entry = without_blanks(json!({ "name": name, "config": config, "columns": columns }));
        Ok((name.to_owned(), serde_yaml::to_string(&json!({ "snapshots": [entry] }))?))
    };
    manifest
        .nodes
        .iter()
        .filter(|(id, _)| id.starts_with("snapshot."))
        .map(|(_, raw)| snapshot(raw))
        .collect()
}

/// A block's code starts with its `config()`.
fn without_config(code: &str) -> &str {
    let call = code
        .trim_start()
        .strip_prefix("{{")
        .filter(|call| call.trim_start_matches('-').trim_start().starts_with("config"));
    call.and_then(|call| call.split_once("}}")).map_or(code, |(_, query)| query).trim()
}

fn without_blanks(value: Value) -> Value {
    let Value::Object(map) = value else { return value };
    let is_blank = |value: &Value| [json!(null), json!({}), json!([])].contains(value);
    map.into_iter()
        .map(|(key, value)| (key, without_blanks(value)))
        .filter(|(_, value)| !is_blank(value))
        .collect()
}
