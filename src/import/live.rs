//! Live tables to draft from, with what their catalog declares.

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde_json::json;

use super::data::KeyPart;
use super::input::Input;
use crate::model::{DeclaredTable, Extent, LiveTable, Model, ModelFile, SnapshotFile};
use crate::plan::Download;
use crate::progress::Progress;
use crate::warehouse::Warehouse;

/// The source's and the target's, in one transaction. Large ones give a sample, if their key is known.
pub fn inputs(
    tables: [Option<LiveTable>; 2],
    key: &[KeyPart],
    progress: &Progress,
) -> Result<[Option<Input>; 2]> {
    let [stage, dimension] = tables.map(|table| table.map(|table| look_up(table, progress)).transpose());
    let (stage, dimension) = (stage?, dimension?);
    let rows = stage.iter().chain(&dimension).map(|found| found.rows).max().unwrap_or_default();
    let files =
        [&stage, &dimension].map(|found| found.as_ref().map(|it| SnapshotFile::of_table(it.table.clone())));
    let model = match stage.as_ref().filter(|_| rows > Download::LARGE) {
        Some(stage) => sampled_by(key, &stage.declared, dimension.as_ref().map(|it| &it.declared))?,
        None => with_columns(&[json!({ "name": "key", "change": "key" })], "sqlite")?,
    };
    let [source, target] = Download::of(&model, files.each_ref().map(Option::as_ref), progress)?.texts;
    let [source_file, target_file] = files;
    let input =
        |side, file: Option<_>, texts| file.zip(texts).map(|(file, texts)| Input::live(side, file, texts));
    Ok([input("source", source_file, source), input("target", target_file, target)])
}

struct Found {
    table: LiveTable,
    declared: DeclaredTable,
    rows: u64,
}

/// A command line does not tell whether a name keeps its case, so both are tried.
fn look_up(table: LiveTable, progress: &Progress) -> Result<Found> {
    let mut warehouse = Warehouse::open(&table.connection, progress)?;
    let (table, located) = match warehouse.locate(&table, progress) {
        Ok(located) => (table, located),
        Err(error) if !table.name.0.iter().any(|part| warehouse.dialect.would_fold(part)) => {
            return Err(error);
        }
        Err(error) => {
            // The error has ended that transaction.
            warehouse = Warehouse::open(&table.connection, progress)?;
            let table = LiveTable { quote_names: true, ..table };
            let located = warehouse.locate(&table, progress).map_err(|_| error)?;
            (table, located)
        }
    };
    Ok(Found { table, rows: warehouse.estimate(&located, progress)?, declared: located.declared })
}

/// The key that was given, or else a unique key of the dimension as far as the stage has it.
fn sampled_by(key: &[KeyPart], stage: &DeclaredTable, dimension: Option<&DeclaredTable>) -> Result<Model> {
    let staged = |key: &'_ Vec<String>| {
        key.iter()
            .filter(|name| stage.column(name).is_some())
            .map(|it| (it.clone(), it.clone()))
            .collect_vec()
    };
    let given = key.iter().map(KeyPart::names).collect_vec();
    let declared = dimension.into_iter().chain([stage]).flat_map(|table| &table.unique).map(staged);
    let names = [given].into_iter().chain(declared).find(|names| !names.is_empty());
    let names = names.context(
        "tables of this size are drafted from a sample of whole members; name their key with --key",
    )?;
    let column = |(source, name): &(String, String)| {
        let staged =
            stage.column(source).with_context(|| format!("{} has no column `{source}`", stage.name))?;
        ensure!(
            dimension.is_none_or(|table| table.column(name).is_some()),
            "the dimension has no column `{name}`; write --key {source}=ITS_NAME"
        );
        Ok(json!({ "name": name, "source_column": source, "type": staged.type_name, "change": "key" }))
    };
    let mut model =
        with_columns(&names.iter().map(column).collect::<Result<Vec<_>>>()?, &stage.dialect.to_string())?;
    (model.snapshots.extent, model.snapshots.sampled_by) = (Extent::SampleIfLarge, model.columns.clone());
    Ok(model)
}

/// JSON is YAML too.
fn with_columns(columns: &[serde_json::Value], dialect: &str) -> Result<Model> {
    let text = json!({ "name": "key", "dialect": dialect, "columns": columns, "housekeeping": {} });
    ModelFile::from_text("--key", text.to_string())?.model(&[])
}
