//! The plans on screen, and what several panes work out from them.

use std::sync::{Arc, Mutex};

use anyhow::Result;

use super::exact::Exact;
use super::worker::{Jobs, Pace, Same, Task, same};
use crate::plan::{Plan, Previewer, Run};
use crate::progress::Progress;
use crate::review::{Diff, Evidence, Scenario};
use crate::table::Table;

#[derive(Default)]
pub struct Preview {
    previewer: Arc<Mutex<Previewer>>,
    /// Its counts come at once, since it takes the stored hashes on trust.
    unchecked: Task<Same<Scenario>, Arc<Diff>>,
    checked: Task<Same<Diff>, Arc<Diff>>,
    evidence: Task<Same<Diff>, Vec<Evidence>>,
    pub exact: Exact,
    pub after: Task<Same<Plan>, Arc<Table>>,
}

impl Preview {
    pub fn catch_up(&mut self, jobs: &mut Jobs, scenario: &Arc<Scenario>) {
        // A flip must not cancel the reading of files that it needs just as much.
        let question = self.unchecked.pending().cloned().unwrap_or_else(|| same(scenario));
        let plan = self.planner();
        self.unchecked.ask(
            jobs,
            ("Reading and comparing", Pace::Reading),
            question,
            move |scenario, progress| plan(scenario, progress).map(Arc::new),
        );
        self.exact.catch_up(jobs, scenario);
        if self.unchecked.pending().is_some() {
            // They are about the last diff, and would take a core from this one.
            self.checked.withdraw();
            self.evidence.withdraw();
        }
    }

    /// Plans a scenario, on any thread, from the snapshots that are already read.
    pub fn planner(&self) -> impl FnOnce(&Scenario, &Progress) -> Result<Diff> + use<> {
        let previewer = Arc::clone(&self.previewer);
        move |scenario, progress| {
            let mut previewer = previewer.lock().unwrap_or_else(|poisoned| {
                // A panic may have left what it has read half changed.
                let mut emptied = poisoned.into_inner();
                *emptied = Previewer::default();
                previewer.clear_poison();
                emptied
            });
            scenario.without_hash_check(&mut previewer, progress)
        }
    }

    /// Starts what can wait until the counts and the rows are on screen.
    pub fn deepen(&mut self, jobs: &mut Jobs) {
        let Some(diff) = self.unchecked.fresh().filter(|_| !jobs.any_as_urgent_as(Pace::Soon)) else {
            return;
        };
        if diff.awaits_audit() {
            self.checked.ask(
                jobs,
                ("Checking stored hashes", Pace::Background),
                same(diff),
                |diff, progress| diff.audited(progress).map(Arc::new),
            );
        }
        if !jobs.any_as_urgent_as(Pace::Background) {
            self.evidence.ask(
                jobs,
                ("Reading the history", Pace::Background),
                same(diff),
                |diff, progress| Evidence::of(&diff.proposed, progress),
            );
        }
    }

    /// The whole dimension after the load, once it is there.
    pub fn ask_after(&mut self, jobs: &mut Jobs) -> Option<(Arc<Plan>, Arc<Table>)> {
        let plan = Arc::clone(self.exact_plan()?);
        self.after.ask(jobs, ("Running the whole load", Pace::Stoppable), same(&plan), |plan, progress| {
            Run::of(plan).after(progress).map(Arc::new)
        });
        Some((plan, Arc::clone(self.after.fresh()?)))
    }

    /// Forgets what was read from the snapshots, but keeps the last preview to show meanwhile.
    pub fn reread(&mut self) {
        crate::snapshot::forget_live_tables();
        self.previewer = Arc::default();
        self.unchecked.withdraw();
    }

    fn checked(&self) -> Option<&Arc<Diff>> {
        let (_, diff) = self.unchecked.last()?;
        self.checked.last().filter(|(of, _)| Arc::ptr_eq(&of.0, diff)).map(|(_, checked)| checked)
    }

    /// The last good one.
    pub fn diff(&self) -> Option<&Arc<Diff>> {
        self.checked().or(self.unchecked.last().map(|(_, diff)| diff))
    }

    pub fn plan(&self) -> Option<&Arc<Plan>> {
        self.diff().map(|diff| &diff.proposed)
    }

    /// The plan of the model on screen, with its hashes checked.
    pub fn exact_plan(&self) -> Option<&Arc<Plan>> {
        let diff = self.unchecked.fresh()?;
        if diff.awaits_audit() { self.checked() } else { Some(diff) }.map(|diff| &diff.proposed)
    }

    /// What the data says about the column with this name.
    pub fn evidence(&self, column: &str) -> Option<&Evidence> {
        let (diff, evidence) = self.evidence.last()?;
        let is_current = self.unchecked.last().is_some_and(|(_, last)| Arc::ptr_eq(last, &diff.0));
        evidence.get(diff.proposed.model.position(column)?).filter(|_| is_current)
    }

    pub fn failure(&self) -> Option<&str> {
        self.unchecked.failure().or(self.checked.failure())
    }
}
