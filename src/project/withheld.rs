//! The snapshots that a review may read but not quote.

use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow};
use itertools::Itertools;

use super::adjustments::Adjustments;
use super::boundary::Boundary;
use crate::model::{Address, Model, ModelFile, SnapshotFile, Snapshots};
use crate::progress::Cancelled;

/// Files outside a model's repository for which nobody but that model vouches.
#[derive(Clone, Debug, Default)]
pub struct Withheld {
    files: Vec<PathBuf>,
    facts: Vec<PathBuf>,
}

impl Withheld {
    /// The command line vouches for the files that it names, and so does the base.
    pub fn of(model: &Path, snapshots: &Snapshots, base: Option<&Snapshots>, given: &Adjustments) -> Self {
        let boundary = Boundary::around(model);
        let is_vouched_for = |path: &PathBuf| {
            [&given.source, &given.target].into_iter().flatten().contains(path)
                || (base.into_iter().flat_map(paths).contains(path) && !boundary.has_link_to(path))
        };
        let all = [snapshots].into_iter().chain(base).flat_map(paths);
        Self {
            files: all.filter(|path| boundary.excludes(path) && !is_vouched_for(path)).cloned().collect(),
            facts: Vec::new(),
        }
    }

    /// For work that reads the facts too.
    #[must_use]
    pub fn with_facts(self, path: &Path, model: &Model) -> Self {
        let files = model.facts.iter().filter_map(|facts| Some(facts.file.as_ref()?.path.clone()));
        Self { facts: files.filter(|file| Self::would_cover(path, file, &[])).collect(), ..self }
    }

    /// Whether any other file that a model names is withheld, where its base names those that are `vouched_for`.
    pub fn would_cover(model: &Path, file: &Path, vouched_for: &[PathBuf]) -> bool {
        let boundary = Boundary::around(model);
        boundary.excludes(file) && (!vouched_for.iter().any(|it| it == file) || boundary.has_link_to(file))
    }

    pub fn covers(&self, file: &SnapshotFile) -> bool {
        self.files.contains(&file.path)
    }

    /// A sentence that names the withheld ones among `snapshots`, if there are any.
    pub fn note(&self, snapshots: &Snapshots) -> Option<String> {
        let files = paths(snapshots).filter(|path| self.files.contains(path)).chain(&self.facts);
        let files = files.map(|path| path.display()).unique_by(ToString::to_string).join(" or ");
        let way_out = match self.facts.is_empty() {
            true => "name the file with --source or --target",
            false => "open the model in the app",
        };
        (!files.is_empty()).then(|| {
            format!(
                "Nothing is quoted from {files}, outside the model's repository. \
                 To see it, {way_out}."
            )
        })
    }

    /// An error of work on `snapshots`, without what it might quote.
    pub fn redact(&self, snapshots: &Snapshots, error: Error) -> Error {
        match self.note(snapshots).filter(|_| !error.is::<Cancelled>()) {
            Some(note) => anyhow!("the snapshots cannot be read or loaded. {note}"),
            None => error,
        }
    }
}

fn paths(snapshots: &Snapshots) -> impl Iterator<Item = &PathBuf> {
    [&snapshots.source, &snapshots.target]
        .into_iter()
        .flatten()
        .filter(|it| it.is_on_disk())
        .map(|it| &it.path)
}

/// Opens a model for a review. Its mistakes are quoted, unless it or its shared settings link to a file outside.
pub fn open_for_review(path: &Path) -> Result<ModelFile> {
    let boundary = Boundary::around(path);
    let is_foreign = |file: &Path| file.is_symlink() && boundary.excludes(file);
    ModelFile::open(path).map_err(|error| match ModelFile::shared_places(path).find(|it| is_foreign(it)) {
        _ if is_foreign(&Address::of(path).file) => anyhow!(
            "{} links to a file outside {boundary} that is no valid model; name that file itself to see its mistakes",
            path.display()
        ),
        Some(settings) => anyhow!(
            "{} is no valid model with {}, which links to a file outside {boundary}; \
             put a copy in its place to see the mistakes",
            path.display(),
            settings.display()
        ),
        None => error,
    })
}
