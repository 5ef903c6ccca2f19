//! `scdtui diff`

use std::path::Path;

use anyhow::{Result, ensure};

use super::arguments::{
    BaseArgument, ExamplesArgument, ExtentArguments, FormatArgument, ModelArguments, StatementArguments, word,
};
use super::folder;
use super::output::{print, with_progress};
use super::status::Status;
use crate::model::ModelFile;
use crate::plan::Previewer;
use crate::progress::Progress;
use crate::project::{Adjustments, Baseline, Present, entries_in, open_for_review};
use crate::report::{DiffReport, Report, Reported};
use crate::review::{Gate, Proposal, Review, Scenario};

#[derive(clap::Args)]
#[command(mut_arg("model", folder::or_a_folder))]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    base: BaseArgument,
    #[command(flatten)]
    extent: ExtentArguments,
    /// What makes the exit status 1, beside a load that would stop
    #[arg(long, default_value_t, value_parser = word::<Gate>())]
    fail_on: Gate,
    #[command(flatten)]
    format: FormatArgument,
    #[command(flatten)]
    examples: ExamplesArgument,
    #[command(flatten)]
    statement: StatementArguments,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    arguments.examples.apply();
    let (ModelArguments { model: path, what_if }, base) = (&arguments.model, arguments.base.base.as_ref());
    ensure!(
        base.is_some() || !what_if.set.is_empty(),
        "there is nothing to compare; pass --set COLUMN=CHANGE, --base FILE or --base git:REV"
    );
    if path.is_dir() {
        return run_on_folder(arguments);
    }
    let (file, baseline) = (open_for_review(path)?, base.map(|base| base.baseline(path)).transpose()?);
    let review = review(arguments, &file, baseline)?;
    print(&report(arguments, &review).render(arguments.format.format))?;
    Ok(Status::failing_if(review.failure(arguments.fail_on).is_some()))
}

fn run_on_folder(arguments: &Arguments) -> Result<Status> {
    let (ModelArguments { model: path, what_if }, base) = (&arguments.model, arguments.base.base.as_ref());
    folder::refuse_options_for_one(path, what_if)?;
    let reported = |path: &Path, found| {
        let Some(Present { file, baseline }) = found else {
            return Ok(Reported::deleted(path, arguments.fail_on != Gate::AnyChange));
        };
        let review = review(arguments, &file, baseline)?;
        let (report, passes) = (report(arguments, &review), review.failure(arguments.fail_on).is_none());
        Ok(Reported::new(path, report.standing(), passes, &report))
    };
    folder::report(entries_in(path, base)?, base, arguments.format.format, &reported)
}

fn review(arguments: &Arguments, file: &ModelFile, baseline: Option<Baseline>) -> Result<Review> {
    let what_if = &arguments.model.what_if;
    let adjustments = Adjustments { extent: arguments.extent.extent(), ..what_if.adjustments() };
    let model = adjustments.model(file, &what_if.set)?;
    let request = arguments.statement.request(&model, what_if);
    let base_file = baseline.as_ref().map_or(Some(file), |(_, file)| file.as_ref());
    let base_model = base_file.map(|file| adjustments.base_model(file, &model)).transpose()?;
    let scenario = Scenario { model, base: base_model, source_edits: Vec::new(), load_time: None };
    let proposal = Proposal { scenario, path: file.path().to_owned(), adjustments, baseline };

    let plan = |scenario: &Scenario, progress: &Progress| {
        scenario.without_hash_check(&mut Previewer::default(), progress)
    };
    let what = format!("Reviewing {}", file.path().display());
    with_progress(&what, |progress| Review::of(&proposal, &request, plan, progress))
}

fn report<'a>(arguments: &Arguments, review: &'a Review) -> DiffReport<'a> {
    let base_name = arguments.base.base.as_ref().map_or("the saved model".to_owned(), ToString::to_string);
    DiffReport { review, base_name, gate: arguments.fail_on }
}
