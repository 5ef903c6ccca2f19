//! All that a tool's file says about a load. With the snapshots' columns it makes a model.

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use super::layer::{self, Setting};
use crate::model::file::tree::Node;
use crate::model::{Change, DialectName, LoaderName, Missing, Strategy};
use crate::value::ValueType;
use crate::words::same_name;

/// The keys of a model that the tool's own settings stand for.
const TOOLS_KEYS: [&str; 9] =
    ["name", "loader", "strategy", "columns", "housekeeping", "timeline", "rules", "feed", "override"];

/// A column of the source or of the target, with the type that its cells show.
#[derive(Clone, Debug, PartialEq)]
pub struct SeenColumn {
    pub name: String,
    pub value_type: ValueType,
    pub is_in_source: bool,
}

#[derive(Clone, Debug)]
pub struct Outline {
    pub loader: LoaderName,
    pub name: String,
    pub table: Vec<String>,
    pub stage: Vec<String>,
    pub dialect: Option<DialectName>,
    pub strategy: Strategy,
    pub key: Vec<String>,
    /// `None` is every column.
    pub tracked: Option<Vec<String>>,
    pub stamp: Option<String>,
    pub missing: Missing,
    /// By their key under `housekeeping`, the tool's own columns.
    pub housekeeping: Vec<(&'static str, String)>,
    pub time_type: Option<String>,
    /// The column in which dbt repeats a version's start.
    pub start_again: Option<String>,
    pub open_end: Option<String>,
    pub first_start: Option<&'static str>,
    /// By column, where the file declares one.
    pub types: Vec<(String, String)>,
    /// What the file says for this program alone, such as `accept_loss`.
    pub extras: Vec<(String, Node)>,
}

impl Outline {
    /// `seen`, and after them the columns that only the file names.
    pub fn columns(&self, seen: &[SeenColumn]) -> Vec<SeenColumn> {
        let named = self.key.iter().chain(&self.stamp).chain(self.tracked.iter().flatten()).collect_vec();
        let unseen = named.iter().map(|&name| SeenColumn {
            name: name.clone(),
            value_type: ValueType::TEXT,
            is_in_source: true,
        });
        let own = self.housekeeping.iter().map(|(_, name)| name).chain(&self.start_again).collect_vec();
        let all = seen.iter().cloned().chain(unseen).unique_by(|column| column.name.to_lowercase());
        let is_needed = |column: &SeenColumn| column.is_in_source || has(named.iter().copied(), &column.name);
        all.filter(|column| !has(own.iter().copied(), &column.name))
            .map(|column| SeenColumn { is_in_source: is_needed(&column), ..column })
            .collect()
    }

    /// The model file that says the same.
    pub fn tree(&self, seen: &[SeenColumn]) -> Result<Node> {
        let own_column = |(purpose, name): &(&str, String)| {
            let time_type = self.time_type.as_ref().filter(|_| purpose.starts_with("valid_"));
            ((*purpose).to_owned(), json!({ "name": name, "type": time_type }))
        };
        let start_again = self.start_again.iter().map(|name| json!({ "name": name, "fill": "change_time" }));
        let model = json!({
            "name": self.name,
            "loader": self.loader.to_string(),
            "strategy": self.strategy.to_string(),
            "table": qualified(&self.table),
            "stage": qualified(&self.stage),
            "dialect": self.dialect.map(|dialect| dialect.to_string()),
            "columns": self.columns(seen).iter().map(|column| self.column(column)).chain(start_again).collect_vec(),
            "housekeeping": self.housekeeping.iter().map(own_column).collect::<serde_json::Map<_, _>>(),
            "timeline": { "change_time": self.stamp, "open_end": self.open_end, "first_start": self.first_start },
            "rules": { "missing": self.missing.to_string() },
        });
        let model = layer::node(&serde_yaml::to_value(model)?);
        let entries = self
            .extras
            .iter()
            .chain(model.entries().unwrap_or_default())
            .filter(|(_, value)| !value.is_null());
        Ok(Node::Map(entries.unique_by(|(key, _)| key).cloned().collect()))
    }

    fn column(&self, SeenColumn { name, value_type, is_in_source }: &SeenColumn) -> Value {
        let is_key = has(&self.key, name);
        let guessed = match value_type {
            _ if has(&self.stamp, name) => ValueType::Timestamp,
            // The row's id is a hash of the key, and engines print some types differently.
            _ if is_key && !value_type.is_hashable() => ValueType::TEXT,
            // Elsewhere JSON is most often kept in a text.
            ValueType::Json
                if !matches!(self.dialect, None | Some(DialectName::DuckDb | DialectName::Postgres)) =>
            {
                ValueType::TEXT
            }
            _ => *value_type,
        };
        let declared = self.types.iter().find(|(column, _)| same_name(column, name));
        let type_name = declared.map_or_else(|| guessed.to_string(), |(_, declared)| declared.clone());
        let change = match &self.tracked {
            _ if is_key => Change::Key,
            Some(tracked) if !has(tracked, name) => Change::InsertOnly,
            _ => Change::Type2,
        };
        match is_in_source {
            true => json!({ "name": name, "type": type_name, "change": change }),
            false => json!({ "name": name, "type": type_name, "fill": "null" }),
        }
    }
}

pub fn has<'a>(names: impl IntoIterator<Item = &'a String>, name: &str) -> bool {
    names.into_iter().any(|own| same_name(own, name))
}

fn qualified(parts: &[String]) -> Option<String> {
    (!parts.is_empty()).then(|| parts.iter().map(|part| format!("[{}]", part.replace(']', "]]"))).join("."))
}

/// The entries of `scdtui`, which stands in `setting`.
pub fn extras(setting: &Setting, scdtui: &Node) -> Result<Vec<(String, Node)>> {
    let help = "write keys of a model file there, such as `snapshots` or `accept_loss`";
    let entries = scdtui.entries().ok_or_else(|| setting.mistake("`scdtui` holds no keys", help))?;
    match entries.iter().find(|(key, _)| TOOLS_KEYS.contains(&key.as_str())) {
        Some((key, _)) => Err(setting
            .mistake(&format!("`scdtui` cannot set `{key}`, which the tool's own settings decide"), help)),
        None => Ok(entries.to_vec()),
    }
}

/// By the name that dbt's adapter or SQLMesh has for it.
pub fn dialect(name: &str) -> Option<DialectName> {
    match name.to_lowercase().as_str() {
        "tsql" => Some(DialectName::SqlServer),
        "spark" => Some(DialectName::Databricks),
        name => name.parse().ok(),
    }
}
