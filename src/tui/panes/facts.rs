//! The background work on a model's facts: reading them once, restating them, and checking their keys.

use std::sync::Arc;

use crate::compare::Comparison;
use crate::model::FactTable;
use crate::plan::{Finding, Plan};
use crate::review::{Diff, Ledgers, Restatement, Restater, fact_keys};
use crate::table::Table;
use crate::tui::pane::Pane;
use crate::tui::worker::{Jobs, Pace, Same, Task, same};
use crate::tui::workspace::Workspace;

#[derive(Default)]
pub struct Facts {
    ledgers: Task<(Same<Table>, Vec<FactTable>), Arc<Ledgers>>,
    restater: Task<(Same<Comparison>, Same<Ledgers>), Arc<Restater>>,
    /// For the column under the cursor, which is the next to be flipped.
    prepared: Task<(Same<Restater>, usize), ()>,
    restated: Task<(Same<Diff>, Same<Ledgers>), Vec<Restatement>>,
    stored_keys: Task<(Same<Comparison>, Same<Ledgers>), Vec<Finding>>,
    loaded_keys: Task<(Same<Plan>, Same<Ledgers>), Vec<Finding>>,
}

impl Facts {
    pub fn catch_up(&mut self, workspace: &Workspace, jobs: &mut Jobs) {
        let Some(diff) = workspace.preview.diff().filter(|diff| !diff.proposed.model.facts.is_empty()) else {
            return *self = Self::default();
        };
        let plan = Arc::clone(&diff.proposed);
        let question = (same(&plan.comparison.target), plan.model.facts.clone());
        self.ledgers.ask(jobs, ("Summing the facts", Pace::Background), question, move |_, progress| {
            Ledgers::read(&plan, &|_| true, progress).map(Arc::new)
        });
        let Some(ledgers) = self.ledgers.fresh().cloned() else { return };
        self.restate(workspace, diff, &ledgers, jobs);
        if !jobs.any_as_urgent_as(Pace::Soon) {
            self.check_keys(&diff.proposed, &ledgers, jobs);
        }
    }

    fn restate(&mut self, workspace: &Workspace, diff: &Arc<Diff>, ledgers: &Arc<Ledgers>, jobs: &mut Jobs) {
        let question = (same(&diff.proposed.comparison), same(ledgers));
        self.restater.ask(
            jobs,
            ("Summing the facts", Pace::Background),
            question,
            |(comparison, ledgers), _| Ok(Arc::new(Restater::for_flips(comparison, ledgers))),
        );
        let Some(restater) = self.restater.fresh().cloned() else { return };
        let question = (same(&restater), workspace.column_position());
        self.prepared.ask(
            jobs,
            ("Summing the facts", Pace::Background),
            question,
            |(restater, column), _| {
                restater.prepare(*column);
                Ok(())
            },
        );
        let question = (same(diff), same(ledgers));
        if Restater::follows_routes(diff) || ledgers.readable().next().is_none() {
            self.restated.ask(jobs, ("Restating", Pace::Frame), question, move |(diff, _), _| {
                Ok(restater.restate(diff))
            });
        } else if !self.awaits_the_pane(workspace) {
            self.restated.ask(
                jobs,
                ("Running both loads", Pace::Stoppable),
                question,
                |(diff, ledgers), progress| Ok(Restater::of(diff, ledgers, progress)?.restate(diff)),
            );
        } else {
            self.restated.withdraw();
        }
    }

    fn check_keys(&mut self, plan: &Arc<Plan>, ledgers: &Arc<Ledgers>, jobs: &mut Jobs) {
        let (job, own) = (("Checking the facts' keys", Pace::Background), Arc::clone(plan));
        self.stored_keys.ask(
            jobs,
            job,
            (same(&plan.comparison), same(ledgers)),
            move |(_, ledgers), progress| fact_keys::as_stored(&own, ledgers, progress),
        );
        self.loaded_keys.ask(jobs, job, (same(plan), same(ledgers)), |(plan, ledgers), progress| {
            fact_keys::after_the_load(plan, ledgers, progress)
        });
    }

    /// Whether both loads would have to be run, which in a large dimension is done only on request.
    pub fn awaits_the_pane(&self, workspace: &Workspace) -> bool {
        let has_facts = self.ledgers().is_some_and(|ledgers| ledgers.readable().next().is_some());
        let is_slow = |diff: &Arc<Diff>| !diff.proposed.is_sample_sized() && !Restater::follows_routes(diff);
        has_facts && workspace.tab != Pane::Reports && workspace.preview.diff().is_some_and(is_slow)
    }

    pub fn ledgers(&self) -> Option<&Ledgers> {
        self.ledgers.fresh().map(Arc::as_ref)
    }

    /// Those of the diff on screen, once they are there.
    pub fn restatements(&self, workspace: &Workspace) -> Option<&[Restatement]> {
        let (((diff, ledgers), restatements), shown) = self.restated.last().zip(workspace.preview.diff())?;
        (*diff == same(shown) && *ledgers == same(self.ledgers.fresh()?)).then_some(restatements)
    }

    pub fn failure(&self) -> Option<&str> {
        self.ledgers.failure().or(self.restater.failure()).or(self.restated.failure())
    }

    /// The last ones stay while a flip's are worked out, so that the count of warnings does not flicker.
    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        let stored = self.stored_keys.last().map(|(_, findings)| findings);
        let loaded = self.loaded_keys.last().map(|(_, findings)| findings);
        let failure = self.stored_keys.failure().or(self.loaded_keys.failure());
        stored
            .into_iter()
            .chain(loaded)
            .flatten()
            .cloned()
            .chain(failure.map(|why| fact_keys::not_checked("the facts", why)))
    }
}
