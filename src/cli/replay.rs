//! `scdtui replay`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::arguments::{BaseArgument, ExamplesArgument, FormatArgument, ModelArguments};
use super::out::OutArgument;
use super::output::with_progress;
use super::status::Status;
use crate::model::Model;
use crate::project::{Dated, ensure_not_an_input};
use crate::report::{ReplayReport, Report};
use crate::review::Replay;

#[derive(clap::Args)]
#[command(mut_arg("source", |source| source.hide(true)), mut_arg("load_time", |time| time.hide(true)))]
#[command(mut_arg("target", |target| target.help("The dimension to start from, in place of an empty one")))]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// Snapshots with a date in their name, FILE@TIME, or folders of them [default: the model's snapshots.history]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    base: BaseArgument,
    #[command(flatten)]
    format: FormatArgument,
    #[command(flatten)]
    examples: ExamplesArgument,
    #[command(flatten)]
    out: OutArgument,
}

pub fn run(mut arguments: Arguments) -> Result<Status> {
    arguments.examples.apply();
    arguments.model.what_if.history = std::mem::take(&mut arguments.files);
    let (base, what_if) = (arguments.base.base.as_ref(), &arguments.model.what_if);
    ensure!(
        what_if.source.is_none() && what_if.load_time.is_none(),
        "a replay takes its sources and their times from the files; write FILE@TIME"
    );
    let (file, model) = arguments.model.open()?;
    let files = Dated::list(&model.snapshots.history)?;
    if arguments.out.is_given() {
        model.ensure_parameters()?;
    }
    if let Some(out) = arguments.out.file() {
        arguments.model.ensure_writable(out, &file, files.iter().map(|file| file.path.as_path()))?;
        if let Some(base) = base.map(|base| base.open(file.path())).transpose()?.flatten() {
            ensure_not_an_input(out, &base.model(&[])?, [base.path()])?;
        }
    }
    let is_comparison = base.is_some() || !what_if.set.is_empty();
    let base_model =
        is_comparison.then(|| arguments.model.base_model(base, &file, &model)).transpose()?.flatten();

    let start =
        model.snapshots.target.clone().filter(|_| what_if.target.is_some() || what_if.connection.is_some());
    let run = |what, model: &Model| {
        with_progress(what, |progress| Replay::run(model, &files, start.clone(), progress))
    };
    let replay = run("Replaying", &model)?;
    let base = base_model.map(|model| run("Replaying the base", &model)).transpose()?;
    match replay.stops() {
        true => arguments.out.note_unwritten("a load would stop"),
        false => arguments.out.write(&replay.table, model.table.bare())?,
    }
    let report =
        ReplayReport { replay: &replay, base: base.as_ref().map(|base| (base, replay.against(base))) };
    arguments.out.print_report(&report.render(arguments.format.format))?;
    Ok(Status::failing_if(replay.stops()))
}
