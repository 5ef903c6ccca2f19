//! Generated SQL as a Jinja template, in which users' text stays text.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::export::flow::Flow;
use crate::model::{DialectName, Model};

/// Jinja prints this as `text`.
pub fn escaped(text: &str) -> String {
    let opens = |at: usize| text[at + 1..].starts_with(['{', '%', '#']);
    let piece =
        |(at, c): (usize, char)| if c == '{' && opens(at) { "{{ '{' }}".to_owned() } else { c.to_string() };
    text.char_indices().map(piece).collect()
}

/// A name that nothing in the model holds. SQL is generated with it, and then Jinja takes its place.
pub fn placeholder(model: &Model, purpose: &str) -> String {
    let (everything, mut name) = (format!("{model:?}").to_lowercase(), format!("scdtui_{purpose}_"));
    while everything.contains(&name) {
        name.push('_');
    }
    name
}

/// JSON's texts, lists and maps are Jinja's too.
pub fn config<'a>(settings: impl IntoIterator<Item = (&'a str, Value)>) -> String {
    let settings = settings.into_iter().map(|(key, value)| format!("    {key}={value}"));
    format!("{{{{ config(\n{}\n) }}}}", settings.format(",\n"))
}

/// The settings that say where the dimension is.
pub fn location(flow: &Flow) -> impl Iterator<Item = (&'static str, Value)> {
    let parts = flow.model.table.0.iter().rev().map(|part| json!(catalog_name(flow, part)));
    ["alias", "schema", "database"].into_iter().zip(parts)
}

/// dbt quotes every part of a table's name on PostgreSQL, which folds one that the load leaves plain.
/// On Snowflake it quotes none.
pub fn catalog_name(flow: &Flow, name: &str) -> String {
    match (flow.model.dialect, flow.cx.quoted(name)) {
        (DialectName::Postgres, written) if written == name => name.to_lowercase(),
        (DialectName::Snowflake, written) => written,
        _ => name.to_owned(),
    }
}
