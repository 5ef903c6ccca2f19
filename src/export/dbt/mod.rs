//! The files that make dbt load a dimension: its source, a snapshot or a materialization, and its tests.

mod data_tests;
mod folders;
mod materialization;
mod snapshot;
mod template;

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;

use super::bundle::{Bundle, File, mark, node_name};
use super::flow::Flow;
use super::sheet::unkept_rules;
use crate::model::{DialectName, Model};
use crate::report::{Block, Section};
use folders::Folders;
use template::{catalog_name, config};

pub fn bundle(model: &Model, allows_snapshot: bool, project: Option<&Path>) -> Result<Bundle> {
    ensure!(
        model.dialect != DialectName::Sqlite,
        "dbt comes with no adapter for SQLite; name your warehouse with --dialect"
    );
    let (flow, name, mark) = (Flow::new(model), node_name(&model.table), mark(model));
    let (folders, source) = (Folders::of(project)?, format!("{name}_source"));
    let generated = |folder: &Path, name: &str, text: &str| {
        File::generated(folder.join(format!("{name}.sql")), &mark, text)
    };
    let misfits = snapshot::misfits(&flow);
    let is_snapshot = allows_snapshot && misfits.is_empty();

    let mut files = folders.starters();
    files.extend(source_files(&flow, &source, &folders.models));
    let load_macro = format!("scdtui_{name}");
    if is_snapshot {
        files.push(generated(&folders.snapshots, &name, &snapshot::text(&flow, &name, &source)));
    } else {
        files.push(generated(&folders.models, &name, &materialization::model(&flow, &load_macro, &source)));
        files.push(generated(&folders.macros, &load_macro, &materialization::text(model, &load_macro)?));
    }
    let tests = data_tests::all(model, &name).map(|(test, query)| (format!("{name}_{test}"), query));
    files.extend(
        tests.iter().filter_map(|(test, query)| Some(generated(&folders.tests, test, query.as_ref()?))),
    );

    let loads = [(&folders.snapshots, &name), (&folders.models, &name), (&folders.macros, &load_macro)];
    let possible = loads.into_iter().chain(tests.iter().map(|(test, _)| (&folders.tests, test)));
    let possible = possible.map(|(folder, name)| folder.join(format!("{name}.sql")));
    let what = if is_snapshot { "snapshot" } else { "model and materialization" };
    Ok(Bundle {
        title: format!("dbt {what} for {}, loaded from {}", model.table, model.stage),
        obsolete: possible.filter(|path| files.iter().all(|file| file.path != *path)).collect(),
        files,
        sections: vec![
            Section::new("What a plain snapshot could not do", [Block::list(misfits)]),
            Section::new("Before you run it", [advice(model, &name, &folders, is_snapshot)]),
            unkept_rules(if is_snapshot { snapshot::unkept(&flow) } else { materialization::unkept(model) }),
        ],
        mark,
    })
}

/// The stage as a dbt source, behind a model in which a user can put `ref()` or a filter.
fn source_files(flow: &Flow, name: &str, folder: &Path) -> [File; 2] {
    let mut parts = flow.model.stage.0.iter().rev().map(|part| template::escaped(&catalog_name(flow, part)));
    let (table, schema, database) = (parts.next(), parts.next(), parts.next());
    let declaration = format!(
        "version: 2\n\nsources:\n  - name: {name}\n{}    schema: {}\n    tables:\n      - name: stage\n        identifier: {}\n",
        database.map(|database| format!("    database: {}\n", json!(database))).unwrap_or_default(),
        json!(schema.as_deref().unwrap_or("{{ target.schema }}")),
        json!(table),
    );
    // The load reads the rows in a subquery, where T-SQL allows no WITH.
    let is_t_sql = matches!(flow.model.dialect, DialectName::SqlServer | DialectName::Fabric);
    let query = format!(
        "-- This file is yours to edit. If a dbt model holds the incoming rows, select from its ref() here.\n\
         {}\n\nSELECT * FROM {{{{ source('{name}', 'stage') }}}}\n",
        config([("materialized", json!(if is_t_sql { "view" } else { "ephemeral" }))])
    );
    [("yml", declaration), ("sql", query)]
        .map(|(ending, text)| File::starter(folder.join(format!("{name}.{ending}")), &text))
}

fn advice(model: &Model, name: &str, folders: &Folders, is_snapshot: bool) -> Block {
    let variables = model.parameters().into_iter().map(|(parameter, _)| {
        format!("Give the parameter {parameter} as a variable, as in --vars '{{{parameter}: 7}}'.")
    });
    let advice = [
        folders.is_new.then(|| "In dbt_project.yml, name your profile in place of `default`.".to_owned()),
        Some(format!("Run `dbt build --select {name}`. Other models read the dimension as ref('{name}').")),
        (!folders.is_new && !model.table.qualifiers().is_empty()).then(|| {
            format!(
                "dbt puts the target's schema before that of {}, unless your generate_schema_name says otherwise. \
                 In another schema it starts a new table.",
                model.table
            )
        }),
        is_snapshot.then(|| {
            "The snapshot needs dbt 1.9. It cannot take over a table that lacks dbt_scd_id or dbt_updated_at; \
             for such a table, export with --no-snapshot."
                .to_owned()
        }),
    ];
    Block::list(advice.into_iter().flatten().chain(variables))
}
