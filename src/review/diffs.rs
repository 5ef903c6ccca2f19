//! The diffs that a change is judged on. It must not choose its own evidence, so the base's target counts too.

use std::sync::Arc;

use anyhow::Result;

use super::diff::Diff;
use super::proposal::Proposal;
use crate::model::Snapshots;
use crate::plan::Previewer;
use crate::progress::Progress;

pub struct Diffs {
    /// On the snapshots that the proposal names.
    pub own: Arc<Diff>,
    /// On the base's target and on nothing that is withheld, where that differs.
    other: Option<Arc<Diff>>,
    /// Whether the base has a target, and the proposal another, one with other rows, or none.
    is_repointed: bool,
    /// Why nothing of `own` may be quoted.
    withheld: Option<String>,
}

impl Diffs {
    pub fn of(proposal: &Proposal, own: Arc<Diff>, progress: &Progress) -> Result<Self> {
        let (proposed, base, withheld) =
            (proposal.snapshots(), proposal.base_snapshots()?, proposal.withheld()?);
        let quotable = |file: &Option<_>| file.clone().filter(|file| !withheld.covers(file));
        let stored = base.target.as_ref().filter(|target| target.is_on_disk());
        let copy = proposal.base().zip(stored).map(|(base, target)| base.earlier_copy(&target.path));
        let copy = copy.transpose()?.flatten();
        let is_repointed = copy.is_some() || (base.target.is_some() && base.target != proposed.target);
        let snapshots = Snapshots {
            source: quotable(&proposed.source).or(proposed.source.as_ref().and(quotable(&base.source))),
            target: quotable(if base.target.is_some() { &base.target } else { &proposed.target }),
            load_time: Some(own.proposed.inputs.load_time),
            ..proposed.clone()
        };
        let mut previewer = copy.as_deref().map(Previewer::with_target_from).unwrap_or_default();
        let mut diff_on =
            |snapshots: &Snapshots| proposal.scenario.on(snapshots).diff(&mut previewer, progress);
        let withheld = withheld.note(proposed);
        let other = match is_repointed || withheld.is_some() {
            true => Some(Arc::new(diff_on(&snapshots).or_else(|_| diff_on(&Snapshots::default()))?)),
            false => None,
        };
        Ok(Self { own, other, is_repointed, withheld })
    }

    /// The shown one comes first.
    pub fn all(&self) -> impl Iterator<Item = &Diff> {
        let others = self.other.iter().chain([&self.own]).filter(|diff| !Arc::ptr_eq(diff, self.shown()));
        [self.shown()].into_iter().chain(others).map(Arc::as_ref)
    }

    /// The diff that has to show that history is safe, or why there is none.
    pub fn evidence(&self) -> Result<&Diff, &'static str> {
        match self.other.as_deref().filter(|_| self.is_repointed) {
            Some(other) if !has_target(other) => Err("the base's target cannot be read"),
            Some(other) if other.proposed.stops() => Err("the load would stop on the base's target"),
            Some(other) => with_stored_rows(other),
            None => with_stored_rows(&self.own),
        }
    }

    /// Those on which an override is tried. Its errors can quote any value that it reads.
    pub fn quotable_evidence(&self) -> Vec<Result<&Diff, &'static str>> {
        match (self.is_repointed, &self.withheld) {
            _ if self.own.proposed.is_in_warehouse() => {
                vec![Err("--in-warehouse reads no rows to run it on")]
            }
            (true, None) if has_target(&self.own) => vec![self.evidence(), Ok(&self.own)],
            (false, Some(_)) => vec![Err("a snapshot lies outside the model's repository")],
            _ => vec![self.evidence()],
        }
    }

    pub fn shown(&self) -> &Arc<Diff> {
        let shows_more = |other: &&Arc<Diff>| {
            self.withheld.is_some()
                || !has_target(&self.own)
                || other.lost_value_count() > self.own.lost_value_count()
        };
        self.other.as_ref().filter(shows_more).unwrap_or(&self.own)
    }

    pub fn notes(&self) -> Vec<String> {
        let is_on_base =
            self.is_repointed && !Arc::ptr_eq(self.shown(), &self.own) && has_target(self.shown());
        let on_base = is_on_base.then(|| "These counts are on the base's target.".to_owned());
        on_base.into_iter().chain(self.withheld.clone()).collect()
    }
}

fn has_target(diff: &Diff) -> bool {
    diff.proposed.model.snapshots.target.is_some()
}

fn with_stored_rows(diff: &Diff) -> Result<&Diff, &'static str> {
    match has_target(diff) {
        false => Err("there is no target"),
        true if diff.proposed.inputs.target.rows_in_all() == 0 => Err("the target has no rows"),
        true => Ok(diff),
    }
}
