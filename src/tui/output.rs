//! The files that the screen writes: the statement, and the review of the change.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::command::Output;
use super::document::Document;
use super::panes::statement::Statement;
use super::worker::{Jobs, Pace, Same, Task};
use super::workspace::Workspace;
use crate::atomic;
use crate::progress::Progress;
use crate::project::ensure_not_an_input;
use crate::report::{DiffReport, Format, Report};
use crate::review::{Gate, Proposal, Review};
use crate::sql::{Part, Request};

pub fn usual_name(output: Output, document: &Document, statement: &Statement) -> String {
    let stem = document.path().file_stem().unwrap_or_default().to_string_lossy();
    let Request { dialect, part, .. } = statement.request(document);
    match output {
        Output::Statement if statement.shows_definition(document) => format!("{stem}.proposed.txt"),
        Output::Statement => format!("{stem}.{part}.{dialect}.sql"),
        Output::Review => format!("{stem}.review.md"),
    }
}

/// Refuses the files of every model that the app knows.
pub fn ensure_writable(workspace: &Workspace, path: &Path) -> Result<()> {
    for document in workspace.documents() {
        let mut models = document.model_paths();
        models.extend(workspace.folder.entries.iter().map(|entry| entry.path.clone()));
        ensure_not_an_input(path, document.model(), models.iter().map(PathBuf::as_path))?;
        ensure_not_an_input(path, &document.file.model(&[])?, [])?;
    }
    Ok(())
}

/// A review can take a while at scale, so it is written in the background.
pub struct ReviewWriter {
    review: Arc<ReviewRequest>,
    /// Its answer is whether the review passes.
    task: Task<Same<ReviewRequest>, bool>,
}

struct ReviewRequest {
    path: PathBuf,
    proposal: Proposal,
    base_name: String,
    request: Request,
}

impl ReviewWriter {
    pub fn new(path: PathBuf, document: &Document, request: Request) -> Self {
        let (scenario, base_name) = document.under_review();
        let review = ReviewRequest {
            path,
            proposal: document.proposal(scenario),
            base_name,
            request: Request { part: Part::Load, ..request },
        };
        Self { review: Arc::new(review), task: Task::default() }
    }

    /// What to tell the user, once it is over.
    pub fn catch_up(&mut self, jobs: &mut Jobs, workspace: &Workspace) -> Option<Result<String, String>> {
        let (review, plan) = (Same(Arc::clone(&self.review)), workspace.preview.planner());
        self.task.ask(jobs, ("Writing the review", Pace::Stoppable), review, move |review, progress| {
            review.write(&Review::of(&review.proposal, &review.request, plan, progress)?, progress)
        });
        if self.task.was_stopped() {
            return Some(Ok("The review was cancelled. W starts it again.".to_owned()));
        }
        let written = self.task.fresh().map(|&passes| {
            let verdict = if passes { "passes" } else { "fails" };
            Ok(format!("Wrote the review, which {verdict}, to {}.", self.review.path.display()))
        });
        written.or(self.task.failure().map(|failure| Err(failure.to_owned())))
    }
}

impl ReviewRequest {
    fn write(&self, review: &Review, progress: &Progress) -> Result<bool> {
        let report = DiffReport { review, base_name: self.base_name.clone(), gate: Gate::default() };
        let format = match self.path.extension().map(|ending| ending.to_ascii_lowercase()) {
            Some(ending) if ending == "json" => Format::Json,
            Some(ending) if ending == "txt" => Format::Text,
            _ => Format::Markdown,
        };
        // Once the user is told that it was cancelled, no file may appear.
        progress.advance(0)?;
        atomic::write_text(&self.path, &report.render(format))?;
        Ok(review.failure(report.gate).is_none())
    }
}
