//! `scdtui sql`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::arguments::{BaseArgument, ModelArguments, StatementArguments, word};
use super::folder::refuse_options_for_one;
use super::output::{note, print, with_progress};
use super::release::Release;
use super::repair::RepairArguments;
use super::script::{script, stored_migration};
use super::status::Status;
use crate::migration::Migration;
use crate::model::{Model, ModelFile};
use crate::plan::source_fields;
use crate::project::{Entry, Present, entries_in, open_for_review};
use crate::sql::{Part, Repairs, Request};
use crate::value::ValueType;
use crate::{atomic, snapshot};

#[derive(clap::Args)]
#[command(mut_arg("model", super::folder::or_a_folder))]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    statement: StatementArguments,
    /// Which script [default: load]
    #[arg(long, value_parser = word::<Part>())]
    part: Option<Part>,
    #[command(flatten)]
    base: BaseArgument,
    #[command(flatten)]
    repairs: RepairArguments,
    /// Write a release into this new folder; or, with --part or a name that ends in .sql, one script into this file
    #[arg(long, value_name = "DIR|FILE")]
    out: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    ensure!(
        arguments.repairs.asked() == Repairs::default() || arguments.part.is_some_and(Part::is_about_repair),
        "--close-gaps, --merge-identical and --remove-empty need --part repair"
    );
    let out = arguments.out.as_deref().filter(|&out| out != Path::new("-"));
    let is_script = |out: &Path| {
        arguments.part.is_some() || out.extension().is_some_and(|it| it.eq_ignore_ascii_case("sql"))
    };
    match out.filter(|out| !is_script(out)) {
        Some(folder) => release(arguments, folder)?,
        None => one_script(arguments, out)?,
    }
    Ok(Status::Fine)
}

fn release(arguments: &Arguments, out: &Path) -> Result<()> {
    let (ModelArguments { model: path, what_if }, base) = (&arguments.model, arguments.base.base.as_ref());
    let entries = if path.is_dir() {
        refuse_options_for_one(path, what_if)?;
        entries_in(path, base)?
    } else {
        let (file, baseline) = (open_for_review(path)?, base.map(|base| base.baseline(path)).transpose()?);
        vec![Entry { path: path.clone(), found: Ok(Some(Present { file, baseline })) }]
    };
    Release { what_if, statement: &arguments.statement }.write(entries, out)
}

fn one_script(arguments: &Arguments, out: Option<&Path>) -> Result<()> {
    ensure!(
        !arguments.model.model.is_dir(),
        "the scripts of a folder are a release; name a new folder for them with --out, and give no --part"
    );
    let (file, model) = arguments.model.open()?;
    let part = arguments.part.unwrap_or_default();
    let mut request = Request { part, ..arguments.statement.request(&model, &arguments.model.what_if) };
    request.repairs = arguments.repairs.asked();
    if part.needs_migration() {
        request.migration = migration(arguments, &file, &model)?;
    }
    if part == Part::Stage {
        request.zoned = zoned_in_source(&model);
    }
    let script = script(&model, &request)?;
    let Some(out) = out else { return print(&script) };
    arguments.model.ensure_writable(out, &file, arguments.base.base.as_ref().and_then(|base| base.file()))?;
    atomic::write_text(out, &script)
}

/// The stage does not need the source, so one that cannot be read is no error.
fn zoned_in_source(model: &Model) -> Vec<String> {
    let fields = source_fields(model);
    let has_timestamps = fields.iter().any(|field| field.value_type == ValueType::Timestamp);
    let Some(source) = model.snapshots.source.as_ref().filter(|it| has_timestamps && it.is_on_disk()) else {
        return Vec::new();
    };
    match with_progress("Reading", |progress| snapshot::read(source, &fields, progress)) {
        Ok(table) => table.origin.zoned,
        Err(error) => {
            note(&format!("The source is not checked for timestamps with offsets: {error:#}"));
            Vec::new()
        }
    }
}

/// Against the base if one is given, else the target's columns, else the model as it is saved.
fn migration(arguments: &Arguments, file: &ModelFile, model: &Model) -> Result<Migration> {
    let base = arguments.base.base.as_ref();
    if base.is_none()
        && let Some(migration) = stored_migration(model)?
    {
        return Ok(migration);
    }
    if base.is_none() && arguments.model.what_if.set.is_empty() {
        if arguments.part != Some(Part::Migrate) {
            return Ok(Migration::default());
        }
        bail!(
            "a migration starts from something; pass --base FILE, --base git:REV, --target FILE or --connection NAME"
        );
    }
    match arguments.model.base_model(base, file, model)? {
        Some(base)
            if arguments.model.what_if.connection.is_some() && arguments.part == Some(Part::Migrate) =>
        {
            Ok(stored_migration(model)?.unwrap_or_default().since(Migration::from_base(model, &base)))
        }
        Some(base) => Ok(Migration::from_base(model, &base)),
        None => bail!("the model is new since the base, so there is no table to migrate; use --part create"),
    }
}
