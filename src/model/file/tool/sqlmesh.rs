//! SQLMesh's `MODEL (...)`, and what the settings of its two Type 2 kinds mean.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::layer::{Layer, Opening, Setting, Source, Syntax, text};
use super::outline::{self, Outline};
use super::project::folder_with;
use super::tokens::{self, Kind, Language, Scanner, Token, column_name, concatenated_columns, one_column};
use super::yaml;
use crate::model::file::stored::on_disk;
use crate::model::file::tree::Node;
use crate::model::{LoaderName, Missing, Strategy, TableName};

const KINDS: [(&str, Strategy); 3] = [
    ("SCD_TYPE_2_BY_COLUMN", Strategy::Check),
    ("SCD_TYPE_2_BY_TIME", Strategy::Timestamp),
    ("SCD_TYPE_2", Strategy::Timestamp),
];
/// The model's own `columns`, apart from those of its kind.
const TYPES: &str = "column types";
/// What starts a comment that holds settings for this program.
const EXTRAS: &str = "-- scdtui:";

/// `None` unless the text starts with `MODEL (`.
pub fn layer(source: &Arc<Source>) -> Result<Option<Layer>> {
    let file = &source.text;
    let mut scanner = Scanner { text: file, at: 0, language: Language::Sql };
    let is_model = |token: &Token| file[token.span.clone()].eq_ignore_ascii_case("model");
    let Some(first) = scanner.token().ok().flatten().filter(is_model) else { return Ok(None) };
    let brackets = scanner.token().map_err(|at| source.mistake(at..at + 1, "nothing closes this", ""))?;
    let Some(properties) = brackets.as_ref().and_then(Token::inside) else { return Ok(None) };
    let mut layer = Layer {
        source: Arc::clone(source),
        syntax: Syntax::Model,
        name: source.path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        name_span: first.span,
        settings: Vec::new(),
        opening: Opening::NewCall(0),
    };
    for property in tokens::items(properties) {
        let mut own = setting(source, property);
        match (own.key.as_str(), property) {
            ("kind", [key_and_kind @ .., Token { kind: Kind::Brackets(options), .. }]) => {
                own = setting(source, key_and_kind);
                for option in tokens::items(options) {
                    layer.settings.push(setting(source, option));
                    layer.opening = Opening::After(tokens::span(option));
                }
            }
            ("columns", _) => TYPES.clone_into(&mut own.key),
            _ => {}
        }
        layer.settings.push(own);
    }
    let name = layer.get("name").and_then(|name| name.value.text()?.parse::<TableName>().ok());
    Ok(Some(Layer { name: name.map_or(layer.name.clone(), |name| name.bare().to_owned()), ..layer }))
}

fn setting(source: &Arc<Source>, property: &[Token]) -> Setting {
    let (file, value) = (&source.text, &property[1..]);
    let value = if value.first().is_some_and(|token| token.is_mark('=')) { &value[1..] } else { value };
    let sql = |item: &[Token]| match item {
        [Token { kind: Kind::Quoted(string), span }] if file[span.clone()].starts_with('\'') => text(string),
        _ => text(&file[tokens::span(item)]),
    };
    let items =
        value.iter().exactly_one().ok().and_then(Token::inside).map(|it| tokens::items(it).collect_vec());
    Setting {
        key: file[property[0].span.clone()].to_lowercase(),
        value: items
            .as_ref()
            .map_or_else(|| sql(value), |items| Node::List(items.iter().copied().map(sql).collect())),
        source: Arc::clone(source),
        span: tokens::span(if value.is_empty() { property } else { value }),
        items: items.into_iter().flatten().map(tokens::span).collect(),
    }
}

/// `None` for a model that keeps no history.
pub fn strategy(layer: &Layer) -> Option<Strategy> {
    let kind = layer.get("kind")?.value.text()?;
    KINDS.into_iter().find(|(known, _)| kind.eq_ignore_ascii_case(known)).map(|(_, strategy)| strategy)
}

/// `dialect` is the project's.
pub fn outline(layer: &Layer, dialect: Option<&str>) -> Result<Outline> {
    let Some(strategy) = strategy(layer) else {
        let span = layer.get("kind").map_or(&layer.name_span, |kind| &kind.span).clone();
        let help = "open one of kind SCD_TYPE_2_BY_COLUMN or SCD_TYPE_2_BY_TIME";
        return Err(layer.source.mistake(span, "this model keeps no Type 2 history", help));
    };
    let required = |key| {
        layer.get(key).ok_or_else(|| {
            layer.mistake(&format!("the kind has no `{key}`"), "add it in the kind's brackets")
        })
    };
    let column = |key| layer.get(key).map(Setting::column).transpose();
    let is_set = |key| layer.get(key).map_or(Ok(false), Setting::flag);
    let plain = |key| layer.get(key).and_then(Setting::plain_text).filter(|text| !text.contains('@'));
    let (tracked, stamp, starts_at_change) = match strategy {
        Strategy::Check => {
            (checked(required("columns")?)?, column("updated_at_name")?, "execution_time_as_valid_from")
        }
        Strategy::Timestamp => {
            (None, column("updated_at_name")?.or(Some("updated_at".into())), "updated_at_as_valid_from")
        }
    };
    let [start, end] = LoaderName::SqlMesh.interval().map(str::to_owned);
    Ok(Outline {
        loader: LoaderName::SqlMesh,
        name: layer.name.clone(),
        table: plain("name")
            .and_then(|name| name.parse().ok())
            .map_or(vec![layer.name.clone()], |TableName(parts)| parts),
        stage: Vec::new(),
        dialect: plain("dialect").or(dialect).and_then(outline::dialect),
        strategy,
        key: required("unique_key")?.columns(concatenated_columns)?,
        tracked,
        stamp,
        missing: if is_set("invalidate_hard_deletes")? { Missing::Close } else { Missing::Keep },
        housekeeping: vec![
            ("valid_from", column("valid_from_name")?.unwrap_or(start)),
            ("valid_to", column("valid_to_name")?.unwrap_or(end)),
        ],
        time_type: plain("time_data_type").map(str::to_owned),
        start_again: None,
        open_end: None,
        first_start: is_set(starts_at_change)?.then_some("change_time"),
        types: layer.get(TYPES).map(types).unwrap_or_default(),
        extras: extras(&layer.source)?,
    })
}

fn checked(columns: &Setting) -> Result<Option<Vec<String>>> {
    (columns.texts()?[0] != "*").then(|| columns.columns(one_column)).transpose()
}

fn types(columns: &Setting) -> Vec<(String, String)> {
    let declared = |definition: &str| {
        let name = Scanner { text: definition, at: 0, language: Language::Sql }.token().ok()??.span;
        Some((column_name(&definition[name.clone()])?, definition[name.end..].trim().to_owned()))
    };
    columns.texts().into_iter().flatten().filter_map(declared).collect()
}

/// From comments such as `-- scdtui: accept_loss: {city: Agreed with Sales}`.
fn extras(source: &Arc<Source>) -> Result<Vec<(String, Node)>> {
    let of_comment = |(start, _): (usize, &str)| {
        let line = source.text[start..].lines().next().unwrap_or_default();
        let (key, span) = ("scdtui".to_owned(), start..start + line.len());
        let value = yaml::parse(&line[EXTRAS.len()..]).unwrap_or(text(line));
        let setting = Setting { key, value, source: Arc::clone(source), span, items: Vec::new() };
        outline::extras(&setting, &setting.value)
    };
    source.text.match_indices(EXTRAS).map(of_comment).flatten_ok().collect()
}

/// What the project's YAML gives every model.
pub fn default_dialect(model: &Path) -> Option<String> {
    let config =
        ["config.yaml", "config.yml"].iter().find_map(|name| Some(folder_with(name, model)?.join(name)))?;
    let config = yaml::parse(&on_disk(&config).ok()??).ok()?;
    Some(config.at(&["model_defaults", "dialect"])?.text()?.to_owned())
}
