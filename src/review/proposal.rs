//! A change to a model file, and the snapshots on which it is judged.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::scenario::Scenario;
use crate::model::{SnapshotFile, Snapshots};
use crate::project::{Adjustments, Base, Baseline, Withheld, facts_and_history};

#[derive(Clone)]
pub struct Proposal {
    pub scenario: Scenario,
    /// The model's file.
    pub path: PathBuf,
    pub adjustments: Adjustments,
    /// `None` holds the model against itself as it is saved.
    pub baseline: Option<Baseline>,
}

impl Proposal {
    pub fn base(&self) -> Option<&Base> {
        self.baseline.as_ref().map(|(base, _)| base)
    }

    pub(super) fn snapshots(&self) -> &Snapshots {
        &self.scenario.model.snapshots
    }

    /// The snapshots that the base itself names.
    pub(super) fn base_snapshots(&self) -> Result<Snapshots> {
        let file = match &self.baseline {
            None => return Ok(self.snapshots().clone()),
            Some((_, None)) => return Ok(Snapshots::default()),
            Some((_, Some(file))) => file,
        };
        // A base in another folder is a copy of the model, or part of another checkout with files of its own.
        let copied = self.adjustments.snapshots(file, &self.path)?;
        let own = self.adjustments.snapshots(file, file.path())?;
        let meant = |proposed: &Option<SnapshotFile>, copied, own: Option<SnapshotFile>| match own {
            _ if copied == *proposed => copied,
            Some(own) if proposed.as_ref().is_some_and(|proposed| is_same(proposed, &own)) => {
                proposed.clone()
            }
            Some(own) if own.path.exists() => Some(own),
            _ => copied,
        };
        let proposed = self.snapshots();
        Ok(Snapshots {
            source: meant(&proposed.source, copied.source, own.source),
            target: meant(&proposed.target, copied.target, own.target),
            ..proposed.clone()
        })
    }

    /// Whether a review may read a file of facts or a dated snapshot. The base vouches for those that it names.
    pub(super) fn quotable_files(&self) -> Result<impl Fn(&Path) -> bool> {
        let base = self.baseline.iter().filter_map(|(_, file)| file.as_ref());
        let base = base.map(|file| self.adjustments.as_if_at(file, &self.path)).next().transpose()?;
        let vouched_for = base.map(|base| facts_and_history(&base)).unwrap_or_default();
        Ok(move |file: &Path| {
            self.baseline.is_none() || !Withheld::would_cover(&self.path, file, &vouched_for)
        })
    }

    pub(super) fn withheld(&self) -> Result<Withheld> {
        Ok(match self.baseline {
            Some(_) => {
                Withheld::of(&self.path, self.snapshots(), Some(&self.base_snapshots()?), &self.adjustments)
            }
            None => Withheld::default(),
        })
    }
}

fn is_same(a: &SnapshotFile, b: &SnapshotFile) -> bool {
    a.options == b.options && a.path.canonicalize().is_ok_and(|a| b.path.canonicalize().is_ok_and(|b| a == b))
}
