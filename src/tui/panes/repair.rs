//! The damaged members, and the timeline of one of them before and after the repair.

use itertools::Itertools;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use super::periods::{Axis, date, flaw};
use crate::browse::{Cover, Period};
use crate::model::HousekeepingColumn::{Current, SurrogateKey};
use crate::model::Role;
use crate::plan::{self, Plan, Record, RepairedMember, RepairedRow};
use crate::report::{repair_advice, repair_verdict};
use crate::sql::Repairs;
use crate::tui::canvas::Canvas;
use crate::tui::grid::Grid;
use crate::tui::pane::Pane;
use crate::tui::worker::{Jobs, Pace, Same, Task, same};
use crate::tui::workspace::Workspace;
use crate::tui::{text, theme};

#[derive(Default)]
pub struct Repair {
    preview: Task<(Same<Plan>, Repairs), Preview>,
}

struct Preview {
    repair: plan::Repair,
    verdict: String,
    advice: Vec<String>,
}

pub fn is_needed(workspace: &Workspace) -> bool {
    workspace
        .preview
        .plan()
        .is_some_and(|plan| plan.model.housekeeping.keeps_history() && plan.comparison.audit.finds_damage())
}

impl Repair {
    pub fn catch_up(&mut self, workspace: &Workspace, jobs: &mut Jobs, asked: Repairs) {
        let Some(plan) = workspace.preview.plan().filter(|_| workspace.tab == Pane::Repair) else {
            return self.preview = Task::default();
        };
        self.preview.ask(
            jobs,
            ("Running the repair", Pace::Stoppable),
            (same(plan), asked),
            |(plan, asked), progress| {
                let repair = plan::Repair::of(&plan.0, *asked, progress)?;
                Ok(Preview { verdict: repair_verdict(&repair), advice: repair_advice(&repair), repair })
            },
        );
    }

    pub fn view(&self, workspace: &Workspace, canvas: &mut Canvas, area: Rect) {
        let Preview { repair, verdict, advice } = match (self.preview.failure(), self.preview.fresh()) {
            (Some(failure), _) => return canvas.failure(area, failure),
            (None, Some(preview)) => preview,
            (None, None) => {
                return canvas.remark(area, "The repair is being worked out. Keys work meanwhile.");
            }
        };
        let area = canvas.lines(area, text::wrapped(verdict, area.width, theme::STRONG));
        let advice = advice.iter().flat_map(|words| text::wrapped(words, area.width, theme::MUTED));
        let chosen = workspace.cursor(Pane::Repair).min(repair.members.len().saturating_sub(1));
        let Some(member) = repair.members.get(chosen) else {
            return canvas.excerpt(area, advice.collect());
        };
        let listed = repair.members.len().min(usize::from(area.height / 4).max(1)) as u16;
        let [list, _, below] =
            Layout::vertical([Constraint::Length(listed), Constraint::Length(1), Constraint::Fill(1)])
                .areas(area);
        Grid { pane: Pane::Repair, header: Vec::new(), frozen: 1, rows: repair.members.len() }.draw(
            canvas,
            list,
            |at| {
                let member = &repair.members[at];
                let style = if member.is_left() { theme::WARNING } else { theme::PLAIN };
                vec![
                    text::line(
                        format!(
                            "{}{}",
                            if at == chosen { "▸" } else { " " },
                            text::shortened(&repair.plan.key(member.member), 60)
                        ),
                        theme::PLAIN,
                    ),
                    text::line(member.in_brief(), style),
                ]
            },
        );
        let mut lines = Timelines::of(repair, member).lines(area.width);
        lines.extend(
            repair.sentences(member).iter().flat_map(|words| text::wrapped(words, area.width, theme::PLAIN)),
        );
        lines.extend([Line::default()].into_iter().chain(advice));
        lines.push(text::line("p shows the script that makes this repair.", theme::MUTED));
        canvas.excerpt(below, lines);
    }
}

/// One member's versions, before and after.
struct Timelines<'a> {
    repair: &'a plan::Repair,
    member: &'a RepairedMember,
    before: Vec<(&'a RepairedRow, Record)>,
    after: Vec<(&'a RepairedRow, Record)>,
    page: plan::Page,
}

impl<'a> Timelines<'a> {
    /// A long history shows the rows around its first damage.
    const ROWS: usize = 5;

    fn of(repair: &'a plan::Repair, member: &'a RepairedMember) -> Self {
        let first =
            member.rows.iter().position(|row| !row.fixed.is_empty() || !row.left.is_empty()).unwrap_or(0);
        let first = first.saturating_sub(1).min(member.rows.len().saturating_sub(Self::ROWS));
        let rows =
            member.rows[first..].iter().take(Self::ROWS).map(|row| (row, repair.records(row))).collect_vec();
        let after = rows.iter().filter_map(|(row, (_, after))| Some((*row, after.clone()?))).collect();
        let before = rows.into_iter().map(|(row, (before, _))| (row, before)).collect();
        Self { repair, member, before, after, page: repair.page() }
    }

    fn lines(&self, width: u16) -> Vec<Line<'static>> {
        let periods = |rows: &[(&RepairedRow, Record)]| {
            self.page.timeline(&self.repair.plan.model.timeline, rows.iter().map(|(_, it)| it))
        };
        let (before, after) = (periods(&self.before), periods(&self.after));
        let axis = Axis::new(before.iter().chain(&after).flat_map(|it| [it.start, it.end]));
        let bar_width = usize::from(width).saturating_sub(38).clamp(4, 40);
        let line = |period: Period, is_after: bool| {
            let (mark, fill, style, words) = match period.cover {
                Cover::Version(at) => {
                    let (row, record) = if is_after { &self.after[at] } else { &self.before[at] };
                    let (mark, style) = mark(row, is_after);
                    (mark, "━", style, self.describe(record))
                }
                cover => {
                    let (mark, fill, style, word) = flaw(cover);
                    (mark, fill, style, word.to_owned())
                }
            };
            let mut line =
                text::line(format!("{mark} {:bar_width$} ", axis.bar(period, fill, bar_width)), style);
            for moment in [period.start, period.end] {
                let day = date(moment).to_string();
                line.push_span(text::span(format!("{day:11}"), theme::MUTED));
            }
            line.push_span(text::span(words, style));
            line
        };
        let (shown, stored) = (self.before.len(), self.member.rows.len());
        let title = if shown < stored { format!("Before, {shown} of {stored}") } else { "Before".to_owned() };
        let has_key = self.page.position(Role::Housekeeping(SurrogateKey)).is_some();
        let mut heading = text::line(format!("{title:0$} ", bar_width + 2), theme::STRONG);
        heading.push_span(text::span(
            format!("{:11}{:11}{}", "from", "until", if has_key { "key, values" } else { "values" }),
            theme::MUTED,
        ));
        let mut lines = vec![heading];
        lines.extend(before.into_iter().map(|period| line(period, false)));
        if self.member.is_changed() {
            lines.push(text::line("After", theme::STRONG));
            lines.extend(after.into_iter().map(|period| line(period, true)));
        }
        lines
    }

    /// Its surrogate key, whether it is current, and its tracked values.
    fn describe(&self, record: &Record) -> String {
        let (model, value) = (&self.repair.plan.model, |role| record[self.page.position(role)?].as_deref());
        let key = value(Role::Housekeeping(SurrogateKey)).map(|key| text::shortened(key, 8));
        let is_current = value(Role::Housekeeping(Current)).map(str::trim_end)
            == Some(&model.housekeeping.current_values.yes);
        let tracked = model.columns.iter().positions(|column| column.change.makes_version());
        let tracked =
            tracked.map(|at| text::shortened(value(Role::Modelled(at)).unwrap_or("NULL"), 40)).join(", ");
        key.into_iter().chain(is_current.then(|| "current".to_owned())).chain([tracked]).join(" ")
    }
}

fn mark(row: &RepairedRow, is_after: bool) -> (char, Style) {
    match (is_after, row.is_removed(), row.fixed.is_empty(), row.left.is_empty()) {
        (false, true, ..) => ('-', theme::REMOVED),
        (true, _, false, true) => ('~', theme::OVERWRITTEN),
        (.., false) => ('!', theme::WARNING),
        _ => (' ', theme::PLAIN),
    }
}
