//! What `scdtui check` finds beyond the preview: it audits the history, and runs the load twice.

use crate::plan::{Finding, Plan, Severity};
use crate::review::{check_beside, fact_keys};
use crate::tui::pane::Pane;
use crate::tui::worker::{Jobs, Pace, Same, Task, same};
use crate::tui::workspace::Workspace;

/// Larger snapshots are checked only while the findings are in view, since every flip would load them twice.
const ROWS_CHECKED_UNASKED: usize = 50_000;

#[derive(Default)]
pub struct Checks {
    found: Task<Same<Plan>, Vec<Finding>>,
    /// The check would run it again, and fail alike.
    has_failed_override: bool,
}

fn is_alike(a: &Finding, b: &Finding) -> bool {
    (a.code, &a.message) == (b.code, &b.message)
}

impl Checks {
    pub fn catch_up(&mut self, workspace: &Workspace, jobs: &mut Jobs, has_failed_override: bool) {
        self.has_failed_override = has_failed_override;
        let is_small =
            |plan: &Plan| plan.comparison.source.len() + plan.comparison.target.len() <= ROWS_CHECKED_UNASKED;
        let plan =
            workspace.preview.exact_plan().filter(|it| is_small(it) || workspace.tab == Pane::Findings);
        let Some(plan) = plan.filter(|_| !has_failed_override) else { return self.found = Task::default() };
        if jobs.running.is_empty() || self.found.pending().is_some_and(|pending| *pending == same(plan)) {
            self.found.ask(jobs, ("Checking the load", Pace::Background), same(plan), |plan, progress| {
                check_beside(plan, Vec::new(), progress)
            });
        } else {
            self.found.withdraw();
        }
    }

    /// Those of the plan on screen, once they are there.
    fn found(&self, workspace: &Workspace) -> Option<&[Finding]> {
        let (plan, found) = self.found.last()?;
        (*plan == same(workspace.preview.plan()?)).then_some(found)
    }

    /// What only the check finds stops no load, so on the screen it is a warning.
    pub fn added_to(&self, known: Vec<Finding>, workspace: &Workspace) -> Vec<Finding> {
        let found = self.found(workspace).unwrap_or_default().iter();
        let more = found.filter(|finding| !known.iter().any(|known| is_alike(known, finding)));
        let more = more.map(|finding| Finding { severity: Severity::Warning, ..finding.clone() }).collect();
        [known, more].concat()
    }

    pub fn fails_on(&self, finding: &Finding, workspace: &Workspace) -> bool {
        let mut found = self.found(workspace).unwrap_or_default().iter();
        fact_keys::WRONG_KEYS.contains(&finding.code)
            || found.any(|it| it.severity == Severity::Error && is_alike(it, finding))
    }

    /// Why the list may still lack something, if it may.
    pub fn reservation(&self, workspace: &Workspace) -> Option<String> {
        match self.found.failure() {
            _ if self.found(workspace).is_some() => None,
            _ if self.has_failed_override => {
                Some("The load is not checked, since its override did not finish.".into())
            }
            Some(failure) => Some(format!("The load could not be checked: {failure}")),
            None => Some("The history and a second run of the load are still being checked.".into()),
        }
    }
}
