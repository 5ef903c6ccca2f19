//! `scdtui init`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueHint;

use super::Status;
use super::arguments::word;
use super::output::{note, print, with_progress};
use crate::import::{Ddl, Files, Input, KeyPart, live_inputs, prove};
use crate::model::{
    Connection, ConnectionName, DialectName, FileOptions, LiveTable, SnapshotFile, TableName,
};
use crate::snapshot;
use crate::words::visible;

#[derive(clap::Args)]
pub struct Arguments {
    /// A snapshot of the incoming rows, or - for standard input
    #[arg(value_hint = ValueHint::FilePath, required_unless_present_any = ["ddl", "connection"])]
    source: Option<PathBuf>,
    /// An export of the existing dimension, whose conventions the model adopts
    #[arg(long, value_name = "FILE", requires = "source")]
    target: Option<PathBuf>,
    /// Read --stage and --table in this warehouse, whose address is in SCDTUI_CONNECTION_<NAME>
    #[arg(long, value_name = "NAME", conflicts_with_all = ["ddl", "dialect"])]
    connection: Option<String>,
    /// The table that holds the incoming rows
    #[arg(long, value_name = "NAME")]
    stage: Option<TableName>,
    /// A script with the dimension's CREATE TABLE
    #[arg(long, value_name = "FILE", requires = "dialect")]
    ddl: Option<PathBuf>,
    /// The warehouse that the dimension is in
    #[arg(long, value_parser = word::<DialectName>())]
    dialect: Option<DialectName>,
    /// The dimension's name, which also picks it out of a script with several tables
    #[arg(long, value_name = "NAME")]
    table: Option<TableName>,
    /// The business key, in place of a proposal; separate several columns with commas, and write
    /// SOURCE_COLUMN=TARGET_COLUMN where the names differ
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    key: Vec<KeyPart>,
    /// Write the model to this new file, with paths that are relative to it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// A file option for the source, as in encoding=windows-1252 or sheet=Customers
    #[arg(long, value_name = "KEY=VALUE", value_parser = option, requires = "source")]
    source_option: Vec<(String, String)>,
    /// A file option for the target
    #[arg(long, value_name = "KEY=VALUE", value_parser = option, requires = "target")]
    target_option: Vec<(String, String)>,
}

fn option(text: &str) -> Result<(String, String)> {
    let (key, value) = text.split_once('=').context("expected KEY=VALUE, such as encoding=windows-1252")?;
    Ok((key.to_owned(), value.to_owned()))
}

/// A file comes before the connection, and is a live table only if it is DuckDB's.
fn live_table(
    connection: Option<&ConnectionName>,
    path: &Option<PathBuf>,
    options: &[(String, String)],
    name: &Option<TableName>,
) -> Result<Option<LiveTable>> {
    let Some(path) = path else {
        let named = connection.cloned().map(Connection::Named).zip(name.clone());
        return Ok(named.map(|(connection, name)| LiveTable { connection, name, quote_names: false }));
    };
    let table = options.iter().find(|(key, _)| key == "table").map(|(_, table)| table.clone());
    let table = table.or(name.as_ref().map(ToString::to_string));
    snapshot::table_of(&SnapshotFile::new(path, FileOptions { table, ..FileOptions::default() }))
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let connection: Option<ConnectionName> = arguments.connection.as_deref().map(str::parse).transpose()?;
    let stage =
        live_table(connection.as_ref(), &arguments.source, &arguments.source_option, &arguments.stage)?;
    let table =
        live_table(connection.as_ref(), &arguments.target, &arguments.target_option, &arguments.table)?;
    ensure!(
        connection.is_none() || stage.is_some() || table.is_some(),
        "name the tables to read: the dimension with --table, and the incoming rows with --stage"
    );
    let [source, target] =
        with_progress("Reading", |progress| live_inputs([stage, table], &arguments.key, progress))?;
    let open = |side, live: Option<Input>, path: &Option<PathBuf>, options: &[_]| match live {
        Some(mut live) => {
            live.options = options.to_vec();
            Ok(Some(live))
        }
        None => path.as_deref().map(|path| Input::open(side, path, options.to_vec())).transpose(),
    };
    let ddl = arguments.ddl.as_deref().zip(arguments.dialect);
    let mut files = Files {
        source: open("source", source, &arguments.source, &arguments.source_option)?,
        target: open("target", target, &arguments.target, &arguments.target_option)?,
        ddl: ddl.map(|(path, dialect)| Ddl::open(path, dialect)).transpose()?,
        dialect: arguments.dialect,
        table: arguments.table.clone(),
        stage: arguments.stage.clone(),
        connection,
        key: arguments.key.clone(),
    };
    let path = arguments.out.as_deref().unwrap_or(Path::new("draft.yaml"));
    let folder = path.parent().unwrap_or(Path::new(""));
    let draft = with_progress("Drafting a model", |progress| files.draft(folder, progress))?;
    let file = draft.to_file(path)?;
    if arguments.out.is_some() {
        file.save(&[])?;
        note(&format!("Wrote {}", path.display()));
    } else {
        print(file.text())?;
    }
    if let Some(source) = &files.source {
        note(&with_progress("Running the draft", |progress| {
            prove(&file, source, files.target.as_ref(), progress)
        })?);
    }
    draft.questions.iter().for_each(|question| note(&format!("? {}", visible(question))));
    Ok(Status::Fine)
}
