//! `scdtui plan`

use std::path::Path;

use anyhow::{Result, ensure};

use super::arguments::{ExamplesArgument, ExtentArguments, FormatArgument, ModelArguments};
use super::folder;
use super::out::OutArgument;
use super::output::with_progress;
use super::status::Status;
use crate::model::{DialectName, Extent, Model};
use crate::plan::{OverrideRun, Plan, Previewer, Run};
use crate::progress::Progress;
use crate::project::{Present, entries_in};
use crate::report::{PlanReport, Report, Reported};
use crate::review::Evidence;

#[derive(clap::Args)]
#[command(mut_arg("model", folder::or_a_folder))]
#[command(mut_arg("out", |out| out.conflicts_with_all(["sample", "in_warehouse"])))]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    extent: ExtentArguments,
    #[command(flatten)]
    format: FormatArgument,
    #[command(flatten)]
    examples: ExamplesArgument,
    #[command(flatten)]
    out: OutArgument,
    /// Add what the data says about each column
    #[arg(long, conflicts_with = "in_warehouse")]
    advice: bool,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    arguments.examples.apply();
    if arguments.model.model.is_dir() {
        return run_on_folder(arguments);
    }
    let (file, model) = arguments.model.open()?;
    let (out, name) = (&arguments.out, model.table.bare().to_owned());
    if out.is_given() {
        model.ensure_parameters()?;
    }
    if let Some(out) = out.file() {
        arguments.model.ensure_writable(out, &file, [])?;
    }
    let (plan, override_run) = preview(arguments, file.path(), model)?;
    match &override_run {
        _ if plan.stops() => out.note_unwritten("the load would stop"),
        Some(override_run) => out.write(&override_run.table, &name)?,
        None if out.is_given() => {
            out.write(&with_progress("Loading", |progress| Run::of(&plan).after(progress))?, &name)?
        }
        None => {}
    }
    out.print_report(&report(arguments, &plan, override_run.as_ref())?.render(arguments.format.format))?;
    Ok(Status::failing_if(plan.stops()))
}

fn run_on_folder(arguments: &Arguments) -> Result<Status> {
    let ModelArguments { model: path, what_if } = &arguments.model;
    folder::refuse_options_for_one(path, what_if)?;
    ensure!(!arguments.out.is_given(), "--out is about one model; name one in {}", path.display());
    let reported = |path: &Path, found| {
        let Some(Present { file, .. }) = found else { return Ok(Reported::deleted(path, true)) };
        let (plan, override_run) = preview(arguments, path, what_if.adjustments().model(&file, &[])?)?;
        let report = report(arguments, &plan, override_run.as_ref())?;
        Ok(Reported::new(path, report.standing(), !plan.stops() && plan.sample().is_none(), &report))
    };
    folder::report(entries_in(path, None)?, None, arguments.format.format, &reported)
}

fn preview(arguments: &Arguments, path: &Path, mut model: Model) -> Result<(Plan, Option<OverrideRun>)> {
    let path = path.display();
    ensure!(
        model.snapshots.source.is_some(),
        "{path} has no source; add `snapshots.source` or `connection`, or pass --source"
    );
    model.snapshots.extent = arguments.extent.extent();
    ensure!(
        model.snapshots.extent != Extent::InWarehouse || !model.overrides.contains_key(&DialectName::Sqlite),
        "the sqlite override of {path} needs the rows; leave out --in-warehouse"
    );
    let plan = with_progress(&format!("Reading {path}"), |progress| {
        Previewer::default().plan(&model, &[], progress)
    })?;
    let override_run = with_progress("Running the override", |progress| OverrideRun::run(&plan, progress))?;
    Ok((plan, override_run))
}

fn report<'a>(
    arguments: &Arguments,
    plan: &'a Plan,
    override_run: Option<&'a OverrideRun>,
) -> Result<PlanReport<'a>> {
    let evidence = arguments.advice.then(|| Evidence::of(plan, &Progress::default())).transpose()?;
    Ok(PlanReport { plan, override_run, evidence })
}
