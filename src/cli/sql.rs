//! `scdtui sql`

use std::path::Path;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::arguments::{BaseArgument, ModelArguments, StatementArguments, word};
use super::output::{note, print, with_progress};
use super::repair::RepairArguments;
use super::status::Status;
use crate::migration::Migration;
use crate::model::{HousekeepingColumn, LoaderName, Model, ModelFile};
use crate::plan::{Previewer, source_fields};
use crate::project::statement;
use crate::snapshot;
use crate::sql::{Form, Part, Repairs, Request};
use crate::value::ValueType;
use crate::words::same_name;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    statement: StatementArguments,
    /// Which script
    #[arg(long, default_value_t, value_parser = word::<Part>())]
    part: Part,
    #[command(flatten)]
    base: BaseArgument,
    #[command(flatten)]
    repairs: RepairArguments,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let (file, model) = arguments.model.open()?;
    let mut request =
        Request { part: arguments.part, ..arguments.statement.request(&model, &arguments.model.what_if) };
    request.repairs = arguments.repairs.asked();
    if request.repairs != Repairs::default() && !request.part.is_about_repair() {
        bail!("--close-gaps, --merge-identical and --remove-empty need --part repair");
    }
    if request.part.needs_migration() {
        request.migration = migration(arguments, &file, &model)?;
    }
    if request.part == Part::Stage {
        request.zoned = zoned_in_source(&model);
    }
    if request.part == Part::Load
        && request.form != Form::Procedure
        && !model.overrides.contains_key(&request.dialect)
    {
        model.ensure_parameters()?;
    }
    if request.part == Part::Load && !model.overrides.contains_key(&request.dialect) {
        ensure_loader_can_go_on(&model)?;
    }
    let script = statement(&model, &request)?;
    if let Some(path) = model.overrides.get(&request.dialect).filter(|_| request.part == Part::Load) {
        ensure_printable(&script, path)?;
    }
    print(&script)?;
    Ok(Status::Fine)
}

/// The load does not need the target, so it is read only where the interval has dbt's or dlt's names.
fn ensure_loader_can_go_on(model: &Model) -> Result<()> {
    let start = model.housekeeping.name(HousekeepingColumn::ValidFrom).unwrap_or_default();
    let is_a_loaders = [LoaderName::Dbt, LoaderName::Dlt].iter().any(|it| same_name(it.interval()[0], start));
    let target = model.snapshots.target.as_ref().filter(|_| is_a_loaders && model.loader.is_none());
    let expected = model.layout().into_iter().map(|column| column.name).collect_vec();
    let stored = target.and_then(|target| snapshot::column_names(target, &expected).ok()).unwrap_or_default();
    match model.neglect_in_words(&stored.iter().map(String::as_str).collect_vec()) {
        Some((problem, remedy)) => bail!("{problem}. {remedy}"),
        None => Ok(()),
    }
}

/// The stage does not need the source, so one that cannot be read is no error.
fn zoned_in_source(model: &Model) -> Vec<String> {
    let fields = source_fields(model);
    let has_timestamps = fields.iter().any(|field| field.value_type == ValueType::Timestamp);
    let Some(source) = model.snapshots.source.as_ref().filter(|_| has_timestamps) else { return Vec::new() };
    match with_progress("Reading", |progress| snapshot::read(source, &fields, progress)) {
        Ok(table) => table.origin.zoned,
        Err(error) => {
            note(&format!("The source is not checked for timestamps with offsets: {error:#}"));
            Vec::new()
        }
    }
}

/// A terminal would obey a control character, and spelling it out would change the SQL.
fn ensure_printable(script: &str, path: &Path) -> Result<()> {
    for (line, text) in (1..).zip(script.lines()) {
        if let Some((column, found)) = (1..).zip(text.chars()).find(|&(_, c)| c.is_control() && c != '\t') {
            bail!(
                "{} line {line}, column {column} has the control character {}; remove it, or write it as CHAR({})",
                path.display(),
                found.escape_unicode(),
                u32::from(found)
            );
        }
    }
    Ok(())
}

/// Against the base if one is given, else the target's columns, else the model as it is saved.
fn migration(arguments: &Arguments, file: &ModelFile, model: &Model) -> Result<Migration> {
    let base = arguments.base.base.as_ref();
    if base.is_none() && model.snapshots.target.is_some() {
        let mut model = model.clone();
        model.snapshots.source = None;
        return with_progress("Reading", |progress| {
            Ok(Previewer::default().without_hash_check(&model, &[], progress)?.migration)
        });
    }
    if base.is_none() && arguments.model.what_if.set.is_empty() {
        if arguments.part != Part::Migrate {
            return Ok(Migration::default());
        }
        bail!("a migration starts from something; pass --base FILE, --base git:REV or --target FILE");
    }
    match arguments.model.base_model(base, file, model)? {
        Some(base) => Ok(Migration::from_base(model, &base)),
        None => bail!("the model is new since the base, so there is no table to migrate; use --part create"),
    }
}
