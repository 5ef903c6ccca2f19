//! The exact counts of a preview that is on a sample. The warehouse works them out, and only when asked.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::worker::{Jobs, Pace, Same, Task, same};
use crate::model::{Extent, SnapshotFile, Snapshots};
use crate::plan::{Finding, Plan, Previewer, Summary};
use crate::review::Scenario;
use crate::value::Moment;

#[derive(Default)]
pub struct Exact {
    /// What the user has asked about, with the sample's load time.
    wanted: Option<(Same<Scenario>, Moment)>,
    task: Task<Same<Scenario>, Counts>,
}

pub struct Counts {
    pub before: Summary,
    pub after: Summary,
    pub findings: Vec<Finding>,
    pub lost_values: usize,
}

impl Exact {
    pub fn request(&mut self, scenario: &Arc<Scenario>, shown: Option<&Plan>) -> Result<()> {
        let plan = shown.context("there is no preview yet")?;
        ensure!(plan.sample().is_some(), "these counts are exact already");
        ensure!(Self::is_possible(plan), "these files hold only a sample; open the model with --connection");
        ensure!(
            scenario.source_edits.is_empty(),
            "the warehouse knows nothing of what-if edits; u undoes them"
        );
        *self = Self { wanted: Some((same(scenario), plan.inputs.load_time)), task: Task::default() };
        Ok(())
    }

    /// Whether the other members are to be had.
    pub fn is_possible(plan: &Plan) -> bool {
        let snapshots = &plan.model.snapshots;
        matches!(snapshots.extent, Extent::Sample(_))
            || snapshots.source.iter().chain(&snapshots.target).any(|it| it.live.is_some())
    }

    /// A flip outdates the counts, and another such query may cost money, so it waits to be asked for again.
    pub fn catch_up(&mut self, jobs: &mut Jobs, scenario: &Arc<Scenario>) {
        let Some((wanted, load_time)) = self.wanted.clone().filter(|(wanted, _)| *wanted == same(scenario))
        else {
            return *self = Self::default();
        };
        self.task.ask(jobs, ("Counting every member", Pace::Stoppable), wanted, move |scenario, progress| {
            let own = &scenario.model.snapshots;
            let connection = |file: &SnapshotFile| file.live.as_ref().map(|live| live.connection.clone());
            let there = own.target.as_ref().and_then(connection);
            let is_there = there.is_some() && own.source.iter().all(|source| connection(source) == there);
            let extent = if is_there { Extent::InWarehouse } else { Extent::Whole };
            let snapshots = Snapshots { extent, load_time: own.load_time.or(Some(load_time)), ..own.clone() };
            let whole = Scenario { load_time: scenario.load_time, ..scenario.on(&snapshots) };
            let diff = whole.diff(&mut Previewer::default(), progress)?;
            Ok(Counts {
                before: diff.base.as_ref().unwrap_or(&diff.proposed).summary,
                after: diff.proposed.summary,
                findings: diff.proposed.findings.clone(),
                lost_values: diff.lost_value_count(),
            })
        });
        if self.task.was_stopped() {
            *self = Self::default();
        }
    }

    pub fn counts(&self) -> Option<&Counts> {
        self.task.fresh()
    }

    pub fn failure(&self) -> Option<&str> {
        self.task.failure()
    }
}
