//! All the history that a change costs. What cannot be shown to be safe counts as lost.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::column_losses;
use super::diff::Diff;
use super::diffs::Diffs;
use super::loss::Loss;
use super::override_losses::OverrideChanges;
use super::proposal::Proposal;
use crate::model::{DialectName, Share, SnapshotFile};
use crate::plan::{Finding, Severity};
use crate::progress::Progress;
use crate::words::visible;

pub struct Judgement {
    /// The one to show: on the proposal's snapshots, unless the base's show more or those may not be quoted.
    pub diff: Arc<Diff>,
    /// Those of the model, and of the files that it names.
    pub changes: Vec<String>,
    pub losses: Vec<Loss>,
    /// The codes with which the proposed load would stop on its own snapshots.
    pub stops: Vec<&'static str>,
    /// Set if any of the evidence is only a sample.
    pub sample: Option<Share>,
    pub notes: Vec<String>,
    pub override_finding: Option<Finding>,
    /// Whether the proposed load destroys history, even if the base's does too.
    pub destroys_history: bool,
}

impl Judgement {
    /// `own` is the diff of the proposal's scenario.
    pub fn of(proposal: &Proposal, own: Arc<Diff>, progress: &Progress) -> Result<Self> {
        let (model, base) = (&proposal.scenario.model, proposal.scenario.base.as_ref());
        let diffs = Diffs::of(proposal, own, progress)?;
        let overrides = OverrideChanges::between(model, base, proposal.base())?;

        let erased = diffs.all().flat_map(|diff| column_losses::erased(diff, overrides.replaces_any));
        let mut losses = erased.unique_by(|loss| loss.accept_as.clone()).collect_vec();
        losses.extend(diffs.all().flat_map(column_losses::narrowed).unique_by(|loss| loss.accept_as.clone()));
        if let Some(base) = base {
            losses.extend(column_losses::unverified(model, base, diffs.evidence()));
            losses.extend(column_losses::untracked(model, base));
            losses.extend(column_losses::unchecked(model, base));
            losses.extend(diffs.all().flat_map(column_losses::left_behind));
        }
        losses.extend(overrides.unverified());

        let mut destroys_history = diffs.own.proposed.summary.history_at_risk > 0;
        let mut override_finding = None;
        let is_change = proposal.scenario.is_change() || !overrides.changed.is_empty();
        if is_change && model.overrides.contains_key(&DialectName::Sqlite) {
            for evidence in diffs.quotable_evidence() {
                let trial = overrides.try_on(evidence, progress)?;
                losses.extend(trial.losses);
                destroys_history |= trial.does_damage;
                override_finding = override_finding.or(trial.finding);
            }
        }

        let mut losses = losses.into_iter().unique_by(|loss| loss.message.clone()).collect_vec();
        losses.iter_mut().for_each(|loss| loss.weigh_consent(model, base));
        let errors = diffs.own.proposed.findings.iter().filter(|it| it.severity == Severity::Error);
        Ok(Self {
            diff: Arc::clone(diffs.shown()),
            changes: [diffs.own.model_changes.clone(), file_changes(proposal, &overrides)?].concat(),
            losses,
            stops: errors.map(|finding| finding.code).unique().collect(),
            sample: diffs.all().find_map(|diff| diff.proposed.sample()),
            notes: diffs.notes(),
            override_finding,
            destroys_history,
        })
    }

    pub fn unaccepted(&self) -> impl Iterator<Item = &Loss> {
        self.losses.iter().filter(|loss| loss.accepted.is_none())
    }
}

fn file_changes(proposal: &Proposal, overrides: &OverrideChanges) -> Result<Vec<String>> {
    let Some(base) = &proposal.scenario.base else { return Ok(Vec::new()) };
    let name = |file: &Option<SnapshotFile>| {
        file.as_ref().map_or("none".to_owned(), |it| it.path.display().to_string())
    };
    let (old, new) = (proposal.base_snapshots()?.target, &proposal.snapshots().target);
    let target = (old != *new).then(|| match (name(&old), name(new)) {
        (old, new) if old == new => format!("snapshots.target: {new} is read with other options"),
        (old, new) => format!("snapshots.target: {old} → {new}"),
    });
    let edited = overrides.changed.iter().filter(|dialect| base.overrides.contains_key(dialect));
    let edited = edited.map(|dialect| format!("The {dialect} override has changed"));
    Ok(target.into_iter().chain(edited).map(|change| visible(&change).into()).collect())
}
