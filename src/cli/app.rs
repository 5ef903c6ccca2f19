//! `scdtui MODEL`, `scdtui DIR` and `scdtui SOURCE`

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::ValueHint;

use super::Status;
use super::arguments::{BaseArgument, SampleArgument, WhatIf};
use super::output::{note, with_progress};
use crate::import::{Draft, Files, Input};
use crate::model::{Extent, ModelFile};
use crate::project::Base;
use crate::tui::{self, Ending, Launch, Session, Start};
use crate::warehouse;

#[derive(clap::Args)]
pub struct Arguments {
    /// A model, a dbt snapshot or SQLMesh model, a folder of them, or a source snapshot to draft a model for
    #[arg(required = true, value_name = "MODEL|DIR|SOURCE", value_hint = ValueHint::AnyPath)]
    path: Option<PathBuf>,
    #[command(flatten)]
    what_if: WhatIf,
    #[command(flatten)]
    base: BaseArgument,
    #[command(flatten)]
    sample: SampleArgument,
}

pub fn run(Arguments { path, what_if, base: BaseArgument { base }, sample }: Arguments) -> Result<Status> {
    let (path, mut adjustments) = (path.unwrap_or_default(), what_if.adjustments());
    adjustments.extent = sample.sample.unwrap_or(Extent::SampleIfLarge);
    let mut notice = None;
    let start = if path.is_dir() {
        let is_for_one = !what_if.set.is_empty() || what_if.source.is_some() || what_if.target.is_some();
        ensure!(
            !is_for_one && !matches!(base, Some(Base::File(_))),
            "--set, --source, --target and --base FILE are about one model; name one in {}",
            path.display()
        );
        Start::Folder(path)
    } else if is_snapshot(&path) {
        ensure!(
            what_if.connection.is_none(),
            "--connection needs a model; `scdtui init --connection` drafts one"
        );
        let draft = drafted(&path, adjustments.target.take().as_deref())?;
        let questions = draft.questions.iter().take(1).map(|question| format!("{question} "));
        notice = Some(
            questions.chain(["T corrects the key, the mapping and the housekeeping.".to_owned()]).collect(),
        );
        Start::File(draft.to_file(&free_path(&draft.name))?.in_its_folder()?)
    } else {
        Start::File(ModelFile::open(path)?)
    };
    open(Launch { start, adjustments, edits: what_if.set, base, notice })
}

fn is_snapshot(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| !["yaml", "yml"].iter().any(|yaml| ending.eq_ignore_ascii_case(yaml)))
        && !ModelFile::is_a_tools_path(path)
}

/// For a model in the current folder.
fn drafted(source: &Path, target: Option<&Path>) -> Result<Draft> {
    let mut files = Files {
        source: Some(Input::open("source", source, Vec::new())?),
        target: target.map(|path| Input::open("target", path, Vec::new())).transpose()?,
        ..Files::default()
    };
    with_progress("Drafting a model", |progress| files.draft(Path::new(""), progress))
}

fn free_path(name: &str) -> PathBuf {
    let paths =
        [format!("{name}.yaml")].into_iter().chain((2..).map(|number| format!("{name}-{number}.yaml")));
    paths.map(PathBuf::from).find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// Runs the app until the user leaves it. It handles Ctrl-C itself, to give the terminal back.
pub fn open(launch: Launch) -> Result<Status> {
    let mut session = Session::open(launch)?;
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        "the app needs a terminal; `scdtui plan MODEL` prints the same preview without one"
    );
    let ending = tui::run(&mut session);
    if !matches!(ending, Ok(Ending::Quit)) {
        session.unsaved().iter().for_each(|line| note(line));
    }
    warehouse::cancel_all();
    // Freeing a million members would only keep the user waiting.
    std::mem::forget(session);
    Ok(match ending? {
        Ending::Quit => Status::Fine,
        Ending::Interrupted => Status::Interrupted,
        Ending::Terminated => Status::Terminated,
        Ending::HungUp => Status::HungUp,
        Ending::Aborted => Status::Aborted,
        Ending::Panicked => Status::Panicked,
    })
}
