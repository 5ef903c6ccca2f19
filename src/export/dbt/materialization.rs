//! A dbt model that selects the incoming rows, and the materialization that runs the generated load on them.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use serde_json::json;

use super::template::{config, escaped, location, placeholder};
use crate::export::flow::Flow;
use crate::model::{DialectName, Fill, Model, TableName};
use crate::project::statement;
use crate::sql::context::STG;
use crate::sql::syntax::{Select, Sql};
use crate::sql::{Part, Request};
use crate::value::{Moment, ValueType, timestamp_text};

const TEMPLATE: &str = include_str!("materialization.sql");
/// Stands for the time that a run may be given.
const SOME_TIME: Moment = jiff::civil::datetime(1234, 5, 6, 7, 8, 9, 101_112_000);

pub fn model(flow: &Flow, materialization: &str, source: &str) -> String {
    let columns = flow.model.stage_columns().into_iter().map(|column| flow.cx.column(STG, &column.name));
    let stage = placeholder(flow.model, "stage");
    let query = escaped(&Sql::from(Select::stacked(columns).from(&stage, STG)).to_string());
    format!(
        "{}\n\n-- The incoming rows. The materialization loads them into the dimension.\n{}",
        config([("materialized", json!(materialization))].into_iter().chain(location(flow))),
        query.replace(&stage, &format!("{{{{ ref('{source}') }}}}"))
    )
}

pub fn text(model: &Model, name: &str) -> Result<String> {
    let (portable, replacements) = portable(model);
    let script = |part, statement_name| {
        let request =
            Request { dialect: model.dialect, part, load_time: Some(SOME_TIME), ..Request::default() };
        let script = escaped(&statement(&portable, &request)?);
        let script = replacements.iter().fold(script, |script, (sql, jinja)| script.replace(sql, jinja));
        anyhow::Ok(calls(model.dialect, &script, statement_name))
    };
    // In one pass, so that nothing in a script is taken for another blank.
    let blanks = BTreeMap::from([
        ("name", name.to_owned()),
        ("adapter", model.dialect.to_string()),
        ("create", script(Part::Create, "create")?),
        ("load", script(Part::Load, "main")?),
    ]);
    Ok(TEMPLATE.split("@@").map(|piece| blanks.get(piece).map_or(piece, String::as_str)).collect())
}

/// The model with a placeholder for all that dbt decides, and the Jinja for each piece of SQL that then holds one.
fn portable(model: &Model) -> (Model, Vec<(String, String)>) {
    let (flow, [schema, stage]) = (Flow::new(model), ["schema", "stage"].map(|it| placeholder(model, it)));
    let table = TableName(vec![schema.clone(), model.table.bare().to_owned()]);
    let mut portable = Model { table, stage: TableName(vec![stage.clone()]), ..model.clone() };
    portable.overrides.clear();

    let cx = &flow.cx;
    let clock = cx.default_load_time().map(|now| now.to_string()).unwrap_or_default();
    let time = timestamp_text(SOME_TIME);
    let literal = cx.literal(ValueType::Timestamp, Some(&time)).to_string();
    let given = literal.replace(&time, "{{ load_time }}");
    let mut replacements = vec![
        (literal, format!("{{% if load_time %}}{given}{{% else %}}{clock}{{% endif %}}")),
        (escaped(&cx.table_name(&portable.table)), "{{ this }}".to_owned()),
        (cx.quoted(&schema), "{{ this.include(identifier=false) }}".to_owned()),
        (format!("{} AS {STG}", cx.quoted(&stage)), format!("(\n{{{{ sql }}}}\n) AS {STG}")),
        // Comments have the names without quotes.
        (schema, "{{ this.schema }}".to_owned()),
        (stage, "the model's rows".to_owned()),
    ];
    for (at, column) in portable.filled.iter_mut().enumerate() {
        let Fill::Parameter(parameter, _) = &column.fill else { continue };
        let text = format!("dbt.escape_single_quotes(var({}) | string)", json!(parameter));
        let type_name = cx.temporary_type(&cx.quoted(&column.name), column.value_type);
        let name = placeholder(model, &format!("parameter{at}"));
        replacements.push((format!(":{name}"), format!("CAST('{{{{ {text} }}}}' AS {type_name})")));
        column.fill = Fill::Parameter(name, None);
    }
    (portable, replacements)
}

/// A script holds its own transaction, so dbt begins none. Databricks takes one statement at a time.
fn calls(dialect: DialectName, script: &str, name: &str) -> String {
    let is_last =
        |line: &&str| dialect == DialectName::Databricks && line.ends_with(';') && !line.starts_with("--");
    let lines = script.lines().collect_vec();
    let call = |lines: &[&str]| {
        format!(
            "{{% call statement('{name}', auto_begin=false) %}}\n{}\n{{% endcall %}}",
            lines.join("\n").trim()
        )
    };
    lines.split_inclusive(is_last).map(call).join("\n")
}

pub fn unkept(model: &Model) -> Vec<(Option<String>, &'static str)> {
    let is_overridden = model.overrides.contains_key(&model.dialect);
    vec![(
        is_overridden.then(|| format!("override: {}", model.dialect)),
        "The materialization carries the generated load, and not the hand-written one.",
    )]
}
