//! The panes, each with its own state, the questions that it asks, and its view.

mod as_of;
mod checks;
pub mod columns;
pub mod erased;
mod facts;
pub mod findings;
mod groups;
mod hash_changes;
mod losses;
pub mod member;
pub mod members;
mod override_run;
mod periods;
mod query;
mod repair;
mod replay;
mod reports;
pub mod rows;
pub mod statement;
pub mod strip;
pub mod timeline;

use ratatui::layout::Rect;

use super::canvas::Canvas;
use super::pane::{Pane, TOPICS, Topic};
use super::worker::Jobs;
use super::workspace::Workspace;
use crate::browse::Selection;
use crate::model::DialectName;
use crate::plan::{Finding, OverrideRun};

/// What the panes hold about the open model.
#[derive(Default)]
pub struct Panes {
    rows: members::Members,
    moved: members::Members,
    checks: checks::Checks,
    repair: repair::Repair,
    replay: replay::Replays,
    pub erased: erased::Erased,
    pub reports: reports::Reports,
    pub losses: losses::Losses,
    pub override_run: override_run::Override,
    pub statement: statement::Statement,
    pub member: member::Member,
    pub as_of: as_of::AsOf,
    pub query: query::Query,
}

impl Panes {
    pub fn list(&self, pane: Pane) -> &members::Members {
        if pane == Pane::Diff { &self.moved } else { &self.rows }
    }

    pub fn list_mut(&mut self, pane: Pane) -> &mut members::Members {
        if pane == Pane::Diff { &mut self.moved } else { &mut self.rows }
    }

    /// Those of the plan, of its override and of its facts, and those that only `check` makes.
    pub fn findings(&self, workspace: &Workspace) -> Vec<Finding> {
        let of_plan = workspace.preview.plan().into_iter().flat_map(|plan| plan.findings.iter().cloned());
        let of_override = self.override_run.result(workspace).and_then(OverrideRun::finding);
        self.checks
            .added_to(of_plan.chain(of_override).chain(self.reports.facts.findings()).collect(), workspace)
    }

    pub fn finding_paragraphs(&self, workspace: &Workspace) -> Vec<findings::Paragraph> {
        findings::paragraphs(workspace, &self.findings(workspace), &self.checks, self.losses.all(workspace))
    }

    /// Comes after every other question, since it runs only when they are answered.
    pub fn check(&mut self, workspace: &Workspace, jobs: &mut Jobs) {
        self.checks.catch_up(workspace, jobs, self.override_run.has_failed());
    }

    pub fn move_selection_to_rows(&mut self) {
        if self.moved.selection != Selection::default() {
            self.rows.selection = std::mem::take(&mut self.moved.selection);
            self.rows.follows_column = std::mem::take(&mut self.moved.follows_column);
        }
    }

    /// Goes to the next or the previous member of the list that the one in view came from.
    pub fn step_member(&mut self, workspace: &mut Workspace, step: isize) {
        let Some(pane) = self.member.chosen_in() else { return };
        let last = self.list(pane).len().saturating_sub(1);
        workspace.scrolls.entry(pane).or_default().cursor =
            workspace.cursor(pane).saturating_add_signed(step).min(last);
        self.choose_member(workspace, pane);
    }

    fn choose_member(&mut self, workspace: &Workspace, pane: Pane) {
        self.member.choose(workspace, pane, if pane == Pane::Diff { &self.moved } else { &self.rows });
    }

    /// Costly questions are asked only by the pane in view.
    pub fn catch_up(&mut self, workspace: &mut Workspace, jobs: &mut Jobs, is_record_open: bool) {
        let tab = workspace.tab;
        self.statement.catch_up(workspace, jobs);
        if [Pane::Rows, Pane::Diff].contains(&tab) {
            self.list_mut(tab).catch_up(workspace, jobs);
            self.choose_member(workspace, tab);
        }
        self.erased.catch_up(workspace, jobs);
        self.member.catch_up(workspace, jobs, tab == Pane::Member || is_record_open);
        self.override_run.catch_up(workspace, jobs);
        self.losses.catch_up(workspace, jobs);
        self.reports.catch_up(workspace, jobs);
        self.repair.catch_up(workspace, jobs, self.statement.repairs);
        self.replay.catch_up(workspace, jobs);
        self.as_of.catch_up(workspace, jobs);
        self.query.catch_up(workspace, jobs);
        if ![Pane::AsOf, Pane::Query].contains(&tab) {
            workspace.preview.after.withdraw();
        }
    }

    pub fn view(&self, workspace: &Workspace, canvas: &mut Canvas, area: Rect) {
        match workspace.tab {
            Pane::Sql => self.statement.view(workspace, canvas, area),
            Pane::Findings => findings::view(&self.finding_paragraphs(workspace), canvas, area),
            Pane::Replay => self.replay.view(workspace, canvas, area),
            _ if workspace.preview.diff().is_none() => match workspace.problem() {
                Some(problem) => canvas.failure(area, problem),
                None => {
                    canvas.remark(area, "The rows come when the snapshots are read. Keys work meanwhile.")
                }
            },
            Pane::Erased => self.erased.view(workspace, canvas, area),
            Pane::Reports => self.reports.view(workspace, canvas, area),
            Pane::Member => self.member.view(canvas, area),
            Pane::Repair => self.repair.view(workspace, canvas, area),
            Pane::Override => self.override_run.view(workspace, canvas, area),
            Pane::AsOf => self.as_of.view(workspace, canvas, area),
            Pane::Query => self.query.view(workspace, canvas, area),
            tab => self.list(tab).view(workspace, canvas, area),
        }
    }
}

/// The panes beside the columns that have something to show.
pub fn offered(workspace: &Workspace) -> Vec<Pane> {
    use Pane::*;
    let is_offered = |&pane: &Pane| match pane {
        _ if pane == workspace.tab => true,
        Diff => workspace.document.scenario.is_change(),
        Erased => erased::count(workspace) > 0,
        Repair => repair::is_needed(workspace),
        Override => workspace.document.model().overrides.contains_key(&DialectName::Sqlite),
        _ => true,
    };
    TOPICS.iter().flat_map(|topic| topic.panes).copied().filter(is_offered).collect()
}

/// The pane with which a tab opens.
pub fn entrance(workspace: &Workspace, topic: Topic) -> Pane {
    let candidates = [workspace.home_tab()].into_iter().chain(offered(workspace));
    { candidates }.find(|pane| topic.panes.contains(pane)).unwrap_or(topic.panes[0])
}
