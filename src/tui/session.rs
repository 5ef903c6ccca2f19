//! The app together with its files. Needs no terminal, so tests and benchmarks drive it as it is.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use crossterm::event::Event;
use ratatui::Frame;

use super::app::App;
use super::command::{Command, Demand, Output};
use super::document::{Document, Step};
use super::folder::Folder;
use super::modal::MenuKind;
use super::output::{self, ReviewWriter};
use super::watch::Watch;
use super::worker::Pace;
use super::{theme, view};
use crate::atomic;
use crate::model::{Edit, ModelFile};
use crate::project::{Adjustments, Base, Baseline, models_in};
use crate::words::count;

pub enum Start {
    File(ModelFile),
    Folder(PathBuf),
}

pub struct Launch {
    pub start: Start,
    pub adjustments: Adjustments,
    /// The app opens with these made and unsaved.
    pub edits: Vec<Edit>,
    pub base: Option<Base>,
    /// Shown until the first key.
    pub notice: Option<String>,
}

impl Launch {
    pub fn new(start: Start) -> Self {
        Self { start, adjustments: Adjustments::default(), edits: Vec::new(), base: None, notice: None }
    }
}

pub struct Session {
    app: App,
    watch: Watch,
    pub has_colour: bool,
}

impl Session {
    /// No job starts before the first wait or event.
    pub fn open(Launch { start, adjustments, edits, base, notice }: Launch) -> Result<Self> {
        let (file, folder) = match start {
            Start::File(file) => (file, Folder::default()),
            Start::Folder(root) => {
                let models = models_in(&root)?;
                let first_good = models.iter().find_map(|path| ModelFile::open(path).ok());
                (first_good.map_or_else(|| ModelFile::open(&models[0]), Ok)?, Folder::new(root, models))
            }
        };
        let baseline = baseline(base.as_ref(), file.path())?;
        let document =
            Document::new(file, adjustments, baseline, edits.into_iter().map(Step::Model).collect())?;
        let mut session = Self { app: App::new(document, folder), watch: Watch::default(), has_colour: true };
        notice.into_iter().for_each(|words| session.app.tell(words));
        session.look_at_files();
        Ok(session)
    }

    /// Returns what only a terminal can do.
    pub fn handle(&mut self, event: &Event) -> Option<Demand> {
        let demand = self.app.update(event).and_then(|command| {
            self.perform(command).unwrap_or_else(|error| {
                self.app.complain(&error);
                None
            })
        });
        self.catch_up();
        demand
    }

    /// Takes in what has finished, and starts what is due. True if there is something new to draw.
    pub fn catch_up(&mut self) -> bool {
        self.app.catch_up()
    }

    pub fn is_busy(&self) -> bool {
        !self.app.jobs.running.is_empty()
    }

    /// Waits, at most for `patience`, until the counts, the lists and the statement are there.
    pub fn await_counts(&mut self, patience: Duration) {
        self.await_jobs(Pace::Frame, patience);
    }

    /// Also waits for the rows in view.
    pub fn await_rows(&mut self, patience: Duration) {
        self.await_jobs(Pace::Soon, patience);
    }

    pub fn await_everything(&mut self, patience: Duration) {
        self.await_jobs(Pace::Stoppable, patience);
    }

    fn await_jobs(&mut self, pace: Pace, patience: Duration) {
        let started = Instant::now();
        self.catch_up();
        while self.app.jobs.any_as_urgent_as(pace) && started.elapsed() < patience {
            std::thread::sleep(Duration::from_micros(200));
            self.catch_up();
        }
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        let drawn = view::draw(&self.app, frame);
        self.app.saw(drawn);
        if !self.has_colour {
            theme::remove_colour(frame.buffer_mut());
        }
    }

    /// Reloads what has changed on disk since the look before last. True if something had.
    pub fn look_at_files(&mut self) -> bool {
        let (document, model) = (&self.app.workspace.document, self.app.workspace.document.model());
        let [source, target] = [&model.snapshots.source, &model.snapshots.target]
            .map(|file| file.as_ref().map(|file| file.path.clone()));
        let others = model.snapshots.history.iter().chain(model.overrides.values()).cloned();
        let facts: Vec<_> =
            model.facts.iter().filter_map(|it| Some(it.file.as_ref()?.path.clone())).collect();
        let others = others.chain(facts.clone());
        let paths =
            document.model_paths().into_iter().chain(source.clone()).chain(target.clone()).chain(others);
        let changed = self.watch.changed(paths.collect());
        let has_changed = |path: &Option<PathBuf>| path.as_ref().is_some_and(|path| changed.contains(path));
        if has_changed(&source) || has_changed(&target) || facts.iter().any(|path| changed.contains(path)) {
            self.app.reread_snapshots(has_changed(&source));
        }
        if !changed.is_empty() {
            self.reload_model();
        }
        !changed.is_empty()
    }

    /// A broken file leaves the last good model on screen, with every unsaved step.
    pub(super) fn reload_model(&mut self) {
        let document = &mut self.app.workspace.document;
        let (old_file, old_source) = (document.file.clone(), document.model().snapshots.source.clone());
        self.app.workspace.disk_problem = reload(document).err().map(|error| format!("{error:#}"));
        if !document.file.reads_as(&old_file) {
            let has_other_source = document.model().snapshots.source != old_source;
            self.app.tell("The model has changed on disk, and is reloaded.");
            if has_other_source {
                self.app.reread_snapshots(true);
            }
        }
        self.catch_up();
    }

    pub(super) fn complain(&mut self, error: &anyhow::Error) {
        self.app.complain(error);
    }

    /// For each model with unsaved steps, a line that lets the user make them again.
    pub fn unsaved(&self) -> Vec<String> {
        let documents = self.app.workspace.documents().filter(|document| document.unsaved_changes() > 0);
        let line = |document: &Document| {
            let steps: Vec<String> =
                document.edits().into_iter().map(|edit| Step::Model(edit).in_words()).collect();
            format!("Not saved in {}: {}.", document.path().display(), steps.join(", "))
        };
        documents.map(line).collect()
    }

    fn perform(&mut self, command: Command) -> Result<Option<Demand>> {
        match command {
            Command::Demand(demand) => return Ok(Some(demand)),
            Command::Save => {
                save(&mut self.app.workspace.document)?;
                self.app.saved();
            }
            Command::SaveAllAndQuit => {
                let documents = [&mut self.app.workspace.document]
                    .into_iter()
                    .chain(&mut self.app.workspace.folder.parked);
                documents.filter(|document| document.is_unsaved()).try_for_each(save)?;
                return Ok(Some(Demand::Quit));
            }
            Command::ReloadModel => self.reload_model(),
            Command::Open(path) => self.switch_to(&path)?,
            Command::Write { output, path, may_replace } => self.write(output, path, may_replace)?,
        }
        Ok(None)
    }

    fn switch_to(&mut self, path: &Path) -> Result<()> {
        let current = &self.app.workspace.document;
        if current.path() == path {
            return Ok(());
        }
        let document = match self.app.workspace.folder.unpark(path) {
            Some(parked) => parked,
            None => {
                let (file, baseline) = (ModelFile::open(path)?, baseline(current.base(), path)?);
                Document::new(file, current.adjustments.clone(), baseline, Vec::new())?
            }
        };
        self.app.switch_to(document);
        self.reload_model();
        self.look_at_files();
        Ok(())
    }

    fn write(&mut self, output: Output, path: PathBuf, may_replace: bool) -> Result<()> {
        let app = &mut self.app;
        output::ensure_writable(&app.workspace, &path)?;
        if !may_replace && path.symlink_metadata().is_ok() {
            app.open_menu(MenuKind::Replace(output, path));
        } else if output == Output::Review {
            app.review = Some(ReviewWriter::new(
                path,
                &app.workspace.document,
                app.panes.statement.request(&app.workspace.document),
            ));
        } else {
            let text = app.panes.statement.text()?;
            atomic::write_text(&path, text)?;
            app.tell(format!("Wrote {} to {}.", count(text.lines().count(), "line"), path.display()));
        }
        Ok(())
    }
}

fn baseline(base: Option<&Base>, model: &Path) -> Result<Option<Baseline>> {
    base.map(|base| base.baseline(model)).transpose()
}

fn reload(document: &mut Document) -> Result<()> {
    let file = if document.file.is_draft() {
        document.file.clone().in_its_folder()?
    } else {
        ModelFile::open(document.path())?
    };
    let baseline = baseline(document.base(), document.path())?;
    document
        .rebase(file, baseline)
        .context("the model on disk no longer takes the unsaved changes (u undoes them)")
}

fn save(document: &mut Document) -> Result<()> {
    document.saved_as(document.file.save(&document.edits())?)
}
