//! One member's versions as bars on a timeline, before and after the load.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::members::Members;
use super::periods::{Axis, date, flaw};
use super::rows::is_compared;
use crate::browse::{Cover, Period, same_member};
use crate::compare::MemberId;
use crate::model::{Change, HousekeepingColumn, Role};
use crate::plan::{Event, EventFate, MemberRows, Page, Plan, Record, RowChange};
use crate::tui::canvas::Canvas;
use crate::tui::grid::{Cells, Grid};
use crate::tui::pane::Pane;
use crate::tui::worker::{Jobs, Pace, Same, Task, same};
use crate::tui::workspace::Workspace;
use crate::tui::{text, theme};

#[derive(Default)]
pub struct Member {
    /// The list in which it was chosen, and its place in the plan of that time.
    chosen: Option<(Pane, Same<Plan>, MemberId)>,
    /// `None` if the plan no longer has its key.
    history: Task<(Same<Plan>, Same<Plan>, MemberId), Option<MemberHistory>>,
}

pub struct MemberHistory {
    pub plan: Arc<Plan>,
    pub member: MemberId,
    pub page: Page,
    events: Vec<Event>,
    lines: Vec<Entry>,
    axis: Axis,
    /// The page's columns, those that vary between versions first.
    columns: Vec<usize>,
}

#[derive(Clone, Copy)]
enum Entry {
    Heading(&'static str),
    /// With its position in `events`.
    Event(usize),
    /// A time in which facts will point at the wrong version.
    Displaced(Period),
    Period {
        period: Period,
        is_after: bool,
    },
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
            (None, Some(_)) => {
                canvas.remark(area, "Neither snapshot has this member's key now. u undoes the last step.")
            }
            (None, None) if self.chosen.is_some() => {}
            (None, None) => canvas.remark(area, "Pick a member in Rows first, or find one with /."),
        }
    }

    /// Takes the member under the cursor of the list in `pane`.
    pub fn choose(&mut self, workspace: &Workspace, pane: Pane, list: &Members) {
        if let Some((plan, member)) = list.member_at(workspace.cursor(pane)) {
            self.chosen = Some((pane, same(plan), member));
        }
    }

    /// The pane whose list it was chosen in.
    pub fn chosen_in(&self) -> Option<Pane> {
        self.chosen.as_ref().map(|(pane, ..)| *pane)
    }

    pub fn catch_up(&mut self, workspace: &Workspace, jobs: &mut Jobs, is_wanted: bool) {
        let Some((plan, (_, earlier, member))) =
            workspace.preview.plan().zip(self.chosen.clone()).filter(|_| is_wanted)
        else {
            return self.history = Task::default();
        };
        self.history.ask(
            jobs,
            ("Running the script", Pace::Frame),
            (same(plan), earlier, member),
            |(plan, earlier, member), _| {
                same_member(plan, earlier, *member)
                    .map(|member| MemberHistory::of(&plan.0, member))
                    .transpose()
            },
        );
    }

    pub fn view(&self, canvas: &mut Canvas, area: Rect) {
        let Some(history) = self.history() else { return self.explain_absence(canvas, area) };
        let reason = text::wrapped(&history.plan.reason(history.member), area.width, theme::PLAIN);
        let area = canvas
            .lines(area, [history.title()].into_iter().chain(reason).chain([Line::default()]).collect());
        let names = history.columns.iter().map(|&at| history.page.columns[at].field.name.as_str());
        let has_end = area.width >= 70;
        let header = ["", "from"]
            .into_iter()
            .chain(has_end.then_some("until"))
            .chain(names)
            .map(str::to_owned)
            .collect();
        let bar_width = usize::from(area.width / 3).saturating_sub(3).clamp(1, 30);
        let grid = Grid { pane: Pane::Member, header, frozen: 1, rows: history.lines.len() };
        grid.draw(canvas, area, |at| history.cells(history.lines[at], bar_width, has_end));
    }
}

impl MemberHistory {
    fn of(plan: &Arc<Plan>, member: MemberId) -> Result<Self> {
        let page = Page::of(plan, &[member])?;
        let (rows, timeline) = (&page.members[0].rows, &plan.model.timeline);
        let before = page.timeline(timeline, rows.iter().filter_map(|row| row.before.as_ref()));
        let after = page.timeline(timeline, rows.iter().map(|row| &row.after));
        let events = plan.events(member);
        let bounds = before.iter().chain(&after).flat_map(|it| [it.start, it.end]);
        let axis = Axis::new(bounds.chain(events.iter().map(|event| timeline.grain.cut(event.time))));
        let section = |heading, periods: Vec<Period>, is_after| {
            let heading = (!periods.is_empty()).then_some(Entry::Heading(heading));
            heading
                .into_iter()
                .chain(periods.into_iter().map(move |period| Entry::Period { period, is_after }))
        };
        let mut lines = section("Before", before, false).collect_vec();
        lines.extend((!events.is_empty()).then_some(Entry::Heading("Events")));
        lines.extend((0..events.len()).map(Entry::Event).chain(section("After", after, true)));
        let displaced = plan.displaced(member);
        lines.extend((!displaced.is_empty()).then_some(Entry::Heading("Facts to look up again")));
        lines.extend(displaced.into_iter().map(|it| {
            Entry::Displaced(Period { cover: Cover::Gap, start: it.during.start, end: it.during.end })
        }));
        let rank = |&at: &usize| {
            let values =
                rows.iter().flat_map(|row| row.before.iter().chain([&row.after])).map(|record| &record[at]);
            match page.columns[at].role {
                Some(Role::Modelled(column)) if plan.model.columns[column].change == Change::Key => 3,
                Some(Role::Modelled(column)) if !is_compared(plan.model.columns[column].change) => 2,
                Some(Role::Housekeeping(_)) | None => 2,
                _ => usize::from({ values }.all_equal()),
            }
        };
        let columns = (0..page.columns.len()).sorted_by_cached_key(rank).collect();
        Ok(Self { plan: Arc::clone(plan), member, page, events, lines, axis, columns })
    }

    pub fn rows(&self) -> &MemberRows {
        &self.page.members[0]
    }

    pub fn title(&self) -> Line<'static> {
        let mut title =
            text::line(format!("{}  ", text::shortened(&self.plan.key(self.member), 60)), theme::ACCENT);
        title.extend(text::effect(self.plan.effect(self.member), false).spans);
        title
    }

    fn cells(&self, entry: Entry, bar_width: usize, has_end: bool) -> Cells {
        let (period, is_after) = match entry {
            Entry::Heading(heading) => return vec![text::line(heading, theme::STRONG)],
            Entry::Period { period, is_after } => (period, is_after),
            Entry::Event(at) => return self.event(&self.events[at], bar_width, has_end),
            Entry::Displaced(period) => {
                let bar = text::line(format!("! {}", self.axis.bar(period, "━", bar_width)), theme::WARNING);
                return [bar, date(period.start)]
                    .into_iter()
                    .chain(has_end.then(|| date(period.end)))
                    .collect();
            }
        };
        let mut cells = vec![Line::default(), date(period.start)];
        cells.extend(has_end.then(|| date(period.end)));
        let (mark, fill, style) = match period.cover {
            Cover::Gap | Cover::Overlap => {
                let (mark, fill, style, word) = flaw(period.cover);
                cells.push(text::line(word, style));
                (mark, fill, style)
            }
            Cover::Version(at) => {
                let row = &self.rows().rows[at];
                cells.extend(self.values(row, is_after));
                let (mark, style) = if is_after { self.fate(row) } else { (' ', theme::PLAIN) };
                (mark, "━", style)
            }
        };
        cells[0] = text::line(format!("{mark} {}", self.axis.bar(period, fill, bar_width)), style);
        cells
    }

    /// A dot at its time, with what became of it where a version has its end.
    fn event(&self, event: &Event, bar_width: usize, has_end: bool) -> Cells {
        let (mark, style) = match event.fate {
            EventFate::Late => ('<', theme::WARNING),
            EventFate::Applied => (' ', theme::PLAIN),
            EventFate::Known | EventFate::Superseded => ('=', theme::MUTED),
        };
        let time = self.plan.model.timeline.grain.cut(event.time);
        let dot = self.axis.bar(Period { cover: Cover::Gap, start: time, end: time }, "●", bar_width);
        let mut cells = vec![text::line(format!("{mark} {dot}"), style), date(event.time)];
        cells.extend(has_end.then(|| text::line(event.fate.to_string(), style)));
        match &event.values {
            None => cells.push(text::line("delete", theme::REMOVED)),
            Some(values) => cells.extend(self.columns.iter().map(|&at| match self.page.columns[at].role {
                Some(Role::Modelled(column)) => text::value(values[column].as_deref(), style).into(),
                _ => Line::default(),
            })),
        }
        cells
    }

    fn fate(&self, row: &RowChange) -> (char, Style) {
        let Some(before) = &row.before else { return ('+', theme::ADDED) };
        let differs = |role: Role| self.page.position(role).is_some_and(|at| before[at] != row.after[at]);
        match differs(Role::Housekeeping(HousekeepingColumn::ValidTo)) {
            true => ('-', theme::REMOVED),
            false if *before != row.after => ('~', theme::OVERWRITTEN),
            false => (' ', theme::PLAIN),
        }
    }

    fn values(&self, row: &RowChange, is_after: bool) -> Cells {
        let shown: &Record = row.before.as_ref().filter(|_| !is_after).unwrap_or(&row.after);
        let cell = |&at: &usize| match &row.before {
            Some(before) if before[at] != shown[at] => {
                text::value(shown[at].as_deref(), theme::HISTORY.bold()).into()
            }
            _ => text::value(shown[at].as_deref(), theme::PLAIN).into(),
        };
        self.columns.iter().map(cell).collect()
    }
}
