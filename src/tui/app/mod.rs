//! The app's whole state. `update` changes it and does no I/O; `catch_up` starts the jobs that it needs.

mod dialogs;
mod editing;
mod exploring;
mod mouse;
mod remedies;
mod update;

use std::sync::Arc;

use ratatui::style::Style;

use super::canvas::Drawn;
use super::document::Document;
use super::folder::Folder;
use super::modal::{MenuKind, Modal};
use super::output::ReviewWriter;
use super::panes::Panes;
use super::scroll::Scroll;
use super::theme;
use super::worker::Jobs;
use super::workspace::Workspace;

pub struct App {
    pub workspace: Workspace,
    pub panes: Panes,
    pub is_zoomed: bool,
    pub modal: Option<Modal>,
    /// Stands in for the footer until the next key.
    pub notice: Option<(String, Style)>,
    pub jobs: Jobs,
    pub review: Option<ReviewWriter>,
    has_mouse: bool,
    drawn: Drawn,
}

impl App {
    pub fn new(document: Document, folder: Folder) -> Self {
        Self {
            modal: (!folder.entries.is_empty()).then_some(Modal::Menu(MenuKind::Models)),
            workspace: Workspace::new(document, folder),
            panes: Panes::default(),
            is_zoomed: false,
            notice: None,
            jobs: Jobs::default(),
            review: None,
            has_mouse: true,
            drawn: Drawn::default(),
        }
    }

    pub fn switch_to(&mut self, document: Document) {
        self.workspace.switch_to(document);
        (self.panes, self.is_zoomed) = (Panes::default(), false);
    }

    pub fn tell(&mut self, words: impl Into<String>) {
        self.notice = Some((words.into(), theme::PLAIN));
    }

    pub fn complain(&mut self, error: &anyhow::Error) {
        self.notice = Some((format!("{error:#}"), theme::ERROR));
    }

    pub fn saw(&mut self, drawn: Drawn) {
        for (&pane, viewport) in &drawn.viewports {
            self.workspace.scrolls.entry(pane).or_insert(Scroll::to(viewport.top)).top = viewport.top;
        }
        self.workspace.screen_height = drawn.height.into();
        self.drawn = drawn;
    }

    pub fn reread_snapshots(&mut self, has_new_source: bool) {
        self.workspace.preview.reread();
        self.workspace.folder.outdate();
        self.workspace.document.scenario = Arc::new((*self.workspace.document.scenario).clone());
        match has_new_source.then(|| self.workspace.document.forget_source_edits()) {
            Some(Ok(true)) => {
                self.tell("The source has changed on disk, so the what-if edits of its rows are gone.")
            }
            Some(Err(error)) => self.complain(&error),
            _ => self.tell("The snapshots are read again."),
        }
    }

    /// True if a job has finished. One answer raises the next question, so it asks until nothing is new.
    pub fn catch_up(&mut self) -> bool {
        let mut has_news = false;
        loop {
            let mut jobs = Jobs::default();
            self.ask(&mut jobs);
            self.jobs = jobs;
            if !self.jobs.has_news {
                return has_news;
            }
            has_news = true;
        }
    }

    fn ask(&mut self, jobs: &mut Jobs) {
        self.workspace.preview.catch_up(jobs, &self.workspace.document.scenario);
        self.panes.catch_up(&mut self.workspace, jobs, matches!(self.modal, Some(Modal::Record)));
        if let Some(mut review) = self.review.take() {
            match review.catch_up(jobs, &self.workspace) {
                None => self.review = Some(review),
                Some(Ok(done)) => self.tell(done),
                Some(Err(failure)) => self.notice = Some((failure, theme::ERROR)),
            }
        }
        self.workspace.preview.deepen(jobs);
        self.panes.check(&self.workspace, jobs);
        if matches!(self.modal, Some(Modal::Menu(MenuKind::Models))) {
            self.workspace.folder.catch_up(jobs, &self.workspace.document.adjustments);
        } else {
            self.workspace.folder.withdraw();
        }
    }
}
