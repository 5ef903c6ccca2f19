//! The review of a change, and whether it passes.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use strum::{Display, EnumString, VariantArray};

use super::diff::Diff;
use super::evidence::Evidence;
use super::facts::{Ledgers, Restatement, Restater};
use super::growth::{Estimate, Growth, StoredPace};
use super::judgement::Judgement;
use super::proposal::Proposal;
use super::scenario::Scenario;
use super::statement_diff::StatementDiff;
use crate::progress::Progress;
use crate::project::statement;
use crate::sql::Request;
use crate::words::count;

/// How many losses a verdict names.
const LOSSES_IN_A_VERDICT: usize = 3;

/// What fails a review.
#[derive(Clone, Copy, Debug, Default, PartialEq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Gate {
    #[default]
    HistoryLoss,
    MoreVersions,
    AnyChange,
    Never,
}

pub struct Review {
    pub judgement: Judgement,
    pub statement: StatementDiff,
    /// The script that the deployed table needs first, if it needs one.
    pub migrate: Option<String>,
    pub evidence: Vec<Evidence>,
    pub ledgers: Ledgers,
    pub restatements: Vec<Restatement>,
    pub growth: Growth,
}

impl Review {
    /// `plan` makes the diff of the proposal's scenario, with or without its hash check.
    pub fn of(
        proposal: &Proposal,
        request: &Request,
        plan: impl FnOnce(&Scenario, &Progress) -> Result<Diff>,
        progress: &Progress,
    ) -> Result<Self> {
        let (scenario, model) = (&proposal.scenario, &proposal.scenario.model);
        let statement = match scenario.definitions() {
            Some([old, new]) => StatementDiff::between(old, new),
            None => StatementDiff::between(
                &scenario.base_statement(proposal.base(), request)?,
                &statement(model, request)?,
            ),
        };
        let withheld = proposal.withheld()?;
        let own =
            plan(&proposal.scenario, progress).map_err(|error| withheld.redact(&model.snapshots, error))?;
        let judgement = Judgement::of(proposal, Arc::new(own.exact(progress)?), progress)?;
        let (diff, may_quote) = (&judgement.diff, proposal.quotable_files()?);
        let mut ledgers = Ledgers::read(&diff.proposed, &may_quote, progress)?;
        let has_facts = ledgers.readable().next().is_some();
        // The verdict does not rest on the facts, so it is given without them.
        let restater = has_facts.then(|| Restater::of(diff, &ledgers, progress));
        let restater = restater.and_then(|it| it.inspect_err(|error| ledgers.fail_with(error)).ok());
        let restatements = restater.map(|it| it.restate(diff)).unwrap_or_default();
        Ok(Self {
            growth: Estimate::of(diff, &StoredPace::of(&diff.proposed), &may_quote, progress)?,
            ledgers,
            restatements,
            migrate: judgement.diff.migration_script(request),
            evidence: Evidence::of(&judgement.diff.proposed, progress)?,
            judgement,
            statement,
        })
    }

    /// Why the review fails, if it does.
    pub fn failure(&self, gate: Gate) -> Option<String> {
        let diff = &self.judgement.diff;
        let base = diff.base.as_ref().map(|base| base.summary).unwrap_or_default();
        let more_rows = diff.proposed.summary.rows_inserted.saturating_sub(base.rows_inserted);
        let why = |trips: bool, why: String| trips.then_some(why);
        match gate {
            Gate::Never => None,
            Gate::HistoryLoss => self.worry(),
            Gate::MoreVersions => self
                .stop()
                .or(why(more_rows > 0, format!("the load would insert {}", count(more_rows, "more row")))),
            Gate::AnyChange => (self.worry())
                .or(why(!diff.moved.is_empty(), self.moved_members()))
                .or(why(!diff.model_changes.is_empty(), "the model has changed".to_owned()))
                .or(why(!self.statement.is_empty(), "the statement has changed".to_owned())),
        }
    }

    /// One sentence, which starts with PASS or FAIL.
    pub fn verdict(&self, gate: Gate) -> String {
        let (judgement, name) = (&self.judgement, &self.judgement.diff.proposed.model.name);
        if let Some(why) = self.failure(gate) {
            return format!("FAIL {name}: {why}.");
        }
        if let Some(worry) = self.worry() {
            return format!("PASS {name}, under --fail-on {gate}, although {worry}.");
        }
        let history = match judgement.losses.len() {
            0 if judgement.changes.is_empty() && self.statement.is_empty() => {
                return format!("PASS {name}: the model has not changed.");
            }
            0 if judgement.diff.base.is_none() => return format!("PASS {name}: the model is new."),
            0 if judgement.destroys_history => "no more history is lost than under the base".to_owned(),
            0 => "no history is lost".to_owned(),
            1 => "1 loss is accepted".to_owned(),
            losses => format!("{losses} losses are accepted"),
        };
        match judgement.diff.proposed.is_in_warehouse() {
            true => format!("PASS {name}: {history}."),
            false => format!("PASS {name}: {history}, and {}.", self.moved_members()),
        }
    }

    fn moved_members(&self) -> String {
        format!("the outcome changes for {}", count(self.judgement.diff.moved.len(), "member"))
    }

    fn stop(&self) -> Option<String> {
        let codes = &self.judgement.stops;
        let unseen =
            |share| format!("only a sample of {share} of the members was read, and a gate needs them all");
        let stop = (!codes.is_empty()).then(|| format!("the load would stop ({})", codes.join(", ")));
        stop.or(self.judgement.sample.map(unseen))
    }

    /// What fails the default gate.
    fn worry(&self) -> Option<String> {
        let mut losses = self.judgement.unaccepted().map(|loss| loss.message.clone());
        let named = losses.by_ref().take(LOSSES_IN_A_VERDICT).collect_vec();
        let more = Some(losses.count()).filter(|&more| more > 0).map(|more| format!("and {more} more"));
        self.stop().or((!named.is_empty()).then(|| named.into_iter().chain(more).join("; ")))
    }
}
