//! The member that is looked at, whether it was picked in a list or in a finding.

use std::sync::Arc;

use ratatui::layout::Rect;

use super::members::Members;
use super::timeline::MemberHistory;
use crate::browse::same_member;
use crate::compare::MemberId;
use crate::plan::{Example, Finding, Plan};
use crate::review::fact_keys;
use crate::tui::canvas::Canvas;
use crate::tui::pane::Pane;
use crate::tui::worker::{Jobs, Pace, Same, Task, same};
use crate::tui::workspace::Workspace;

#[derive(Default)]
pub struct Member {
    chosen: Option<Chosen>,
    /// `None` if the plan has no such member.
    history: Task<(Same<Plan>, Chosen), Option<MemberHistory>>,
}

#[derive(Clone, PartialEq)]
enum Chosen {
    /// The list in which it was chosen, and its place in the plan of that time.
    Listed(Pane, Same<Plan>, MemberId),
    Offender(Offender),
}

/// What a finding points at.
#[derive(Clone, PartialEq)]
pub enum Offender {
    Row(Example),
    /// A fact knows its member only by a surrogate key.
    Fact(String),
}

impl Offender {
    pub fn of(finding: &Finding, example: &Example) -> Self {
        if fact_keys::is_about_facts(finding) {
            Self::Fact(example.key.clone())
        } else {
            Self::Row(example.clone())
        }
    }
}

impl Chosen {
    fn in_plan(&self, plan: &Plan) -> Option<MemberId> {
        match self {
            Self::Listed(_, earlier, member) => same_member(plan, earlier, *member),
            Self::Offender(Offender::Row(example)) => plan.member_of(example),
            Self::Offender(Offender::Fact(key)) => plan.member_with_version(key),
        }
    }
}

impl Member {
    pub fn history(&self) -> Option<&MemberHistory> {
        self.history
            .last()
            .filter(|_| self.history.failure().is_none())
            .and_then(|(_, history)| history.as_ref())
    }

    pub fn shown(&self) -> Option<(&Arc<Plan>, MemberId)> {
        self.history.fresh()?.as_ref().map(|history| (&history.plan, history.member))
    }

    pub fn explain_absence(&self, canvas: &mut Canvas, area: Rect) {
        match (self.history.failure(), self.history.last()) {
            (Some(failure), _) => canvas.failure(area, failure),
            (None, Some(_)) if self.is_from_a_finding() => {
                canvas.remark(area, "No member has that key. Esc goes back to the findings.")
            }
            (None, Some(_)) => {
                canvas.remark(area, "Neither snapshot has this member's key now. u undoes the last step.")
            }
            (None, None) if self.chosen.is_some() => {}
            (None, None) => canvas.remark(area, "Pick a member in the Rows tab first, or find one with /."),
        }
    }

    /// Takes the member under the cursor of the list in `pane`.
    pub fn choose(&mut self, workspace: &Workspace, pane: Pane, list: &Members) {
        if let Some((plan, member)) = list.member_at(workspace.cursor(pane)) {
            self.chosen = Some(Chosen::Listed(pane, same(plan), member));
        }
    }

    pub fn choose_offender(&mut self, offender: Offender) {
        *self = Self { chosen: Some(Chosen::Offender(offender)), history: Task::default() };
    }

    pub fn is_from_a_finding(&self) -> bool {
        matches!(self.chosen, Some(Chosen::Offender(_)))
    }

    /// The pane whose list it was chosen in.
    pub fn chosen_in(&self) -> Option<Pane> {
        if let Some(Chosen::Listed(pane, ..)) = self.chosen { Some(pane) } else { None }
    }

    pub fn catch_up(&mut self, workspace: &Workspace, jobs: &mut Jobs, is_wanted: bool) {
        let Some((plan, chosen)) = workspace.preview.plan().zip(self.chosen.clone()).filter(|_| is_wanted)
        else {
            return self.history = Task::default();
        };
        self.history.ask(
            jobs,
            ("Running the script", Pace::Frame),
            (same(plan), chosen),
            |(plan, chosen), _| {
                chosen.in_plan(plan).map(|member| MemberHistory::of(&plan.0, member)).transpose()
            },
        );
    }

    pub fn view(&self, canvas: &mut Canvas, area: Rect) {
        match self.history() {
            Some(history) => history.view(canvas, area),
            None => self.explain_absence(canvas, area),
        }
    }
}
