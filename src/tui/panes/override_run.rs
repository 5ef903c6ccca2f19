//! The model's `sqlite` override, run and held against the generated load.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::model::DialectName;
use crate::plan::{Disagreement, OverrideRun, Plan, Record};
use crate::tui::canvas::Canvas;
use crate::tui::grid::{Cells, Grid};
use crate::tui::pane::Pane;
use crate::tui::worker::{Jobs, Pace, Same, Task, same};
use crate::tui::workspace::Workspace;
use crate::tui::{counts, text, theme};
use crate::words::count;

/// Members enough to tell which columns the two loads disagree on.
const SAMPLED: usize = 100;

#[derive(Default)]
pub struct Override {
    /// `None` if no load would run.
    run: Task<Same<Plan>, Option<Comparison>>,
}

struct Comparison {
    outcome: OverrideRun,
    /// For each line, a disagreement, whether the row is the override's, and its position there.
    lines: Vec<(usize, bool, usize)>,
    /// Those in which the loads differ come first.
    columns: Vec<usize>,
}

fn side(member: &Disagreement, is_override: bool) -> &[Record] {
    if is_override { &member.overridden } else { &member.generated }
}

impl Comparison {
    fn new(outcome: OverrideRun) -> Self {
        let members = &outcome.disagreements;
        let sides = (0..members.len()).cartesian_product([false, true]);
        let lines = sides.flat_map(|(at, is_override)| {
            (0..side(&members[at], is_override).len()).map(move |row| (at, is_override, row))
        });
        let agrees = |&column: &usize| {
            let mut pairs = members
                .iter()
                .take(SAMPLED)
                .flat_map(|member| member.generated.iter().zip(&member.overridden));
            pairs.all(|(ours, theirs)| ours[column] == theirs[column])
        };
        let columns = (0..outcome.columns.len()).sorted_by_cached_key(agrees).collect();
        Self { lines: lines.collect(), columns, outcome }
    }

    fn cells(&self, line: usize) -> Cells {
        let (member, is_override, row) = self.lines[line];
        let member = &self.outcome.disagreements[member];
        let (own, other) = (&side(member, is_override)[row], side(member, !is_override).get(row));
        let (label, style) =
            if is_override { ("+ override", theme::ADDED) } else { ("- generated", theme::REMOVED) };
        let values = self.columns.iter().map(|&at| {
            let differs = other.is_none_or(|other| other[at] != own[at]);
            text::value(own[at].as_deref(), if differs { style } else { theme::MUTED }).into()
        });
        [text::line(&member.key, theme::PLAIN), text::line(label, style)].into_iter().chain(values).collect()
    }
}

impl Override {
    pub fn catch_up(&mut self, workspace: &Workspace, jobs: &mut Jobs) {
        let run = &mut self.run;
        match workspace.preview.exact_plan() {
            _ if !workspace.document.model().overrides.contains_key(&DialectName::Sqlite) => {
                *run = Task::default()
            }
            None => run.withdraw(),
            Some(plan) => {
                _ = run.ask(jobs, ("Running the override", Pace::Stoppable), same(plan), |plan, progress| {
                    Ok(OverrideRun::run(plan, progress)?.map(Comparison::new))
                })
            }
        }
    }

    /// `None` while it is not of the plan on screen.
    fn finished(&self, workspace: &Workspace) -> Option<&Option<Comparison>> {
        let (plan, run) = self.run.last()?;
        (*plan == same(workspace.preview.plan()?)).then_some(run)
    }

    pub fn result(&self, workspace: &Workspace) -> Option<&OverrideRun> {
        Some(&self.finished(workspace)?.as_ref()?.outcome)
    }

    pub fn has_failed(&self) -> bool {
        self.run.failure().is_some()
    }

    pub fn in_brief(&self, workspace: &Workspace) -> String {
        let verdict = match (self.run.failure(), self.finished(workspace)) {
            _ if self.run.was_stopped() => "was cancelled".to_owned(),
            (Some(_), _) => "did not finish".to_owned(),
            (None, None) => "is running".to_owned(),
            (None, Some(None)) => "is not run".to_owned(),
            (None, Some(Some(run))) => match run.outcome.disagreements.len() {
                0 => "leaves the same rows".to_owned(),
                members => format!("differs on {}", count(members, "member")),
            },
        };
        format!("The sqlite override {verdict}.")
    }

    pub fn view(&self, workspace: &Workspace, canvas: &mut Canvas, area: Rect) {
        if !workspace.document.model().overrides.contains_key(&DialectName::Sqlite) {
            return canvas
                .remark(area, "The model has no `sqlite` override to compare with the generated load.");
        }
        if let Some(failure) = self.run.failure() {
            return canvas.failure(area, failure);
        }
        let (Some(Some(run)), Some(plan)) = (self.finished(workspace), workspace.preview.plan()) else {
            let why = if self.finished(workspace).is_some() {
                " No load would run on these snapshots."
            } else {
                " Esc cancels it."
            };
            return canvas.remark(area, &(self.in_brief(workspace) + why));
        };
        let mut lines = vec![text::line("Generated load → override", theme::STRONG)];
        lines.extend(text::flowed(counts::compared(&plan.summary, &run.outcome.summary), area.width, "  "));
        lines.extend([text::line(self.in_brief(workspace), theme::PLAIN), Line::default()]);
        let area = canvas.lines(area, lines);
        if !run.lines.is_empty() {
            let names = run.columns.iter().map(|&at| run.outcome.columns[at].field.name.as_str());
            let header = ["key", "only after"].into_iter().chain(names).map(str::to_owned).collect();
            Grid { pane: Pane::Override, header, frozen: 2, rows: run.lines.len() }.draw(
                canvas,
                area,
                |at| run.cells(at),
            );
        }
    }
}
