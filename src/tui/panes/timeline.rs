//! One member's versions as bars on a timeline, before and after the load, each with its key and its cause.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::periods::{Axis, date, flaw};
use crate::browse::{Cover, Period};
use crate::compare::MemberId;
use crate::model::{Change, HousekeepingColumn, Role};
use crate::plan::{Event, EventFate, MemberRows, Page, Plan, Record, RowChange};
use crate::tui::canvas::Canvas;
use crate::tui::grid::{Cells, Grid};
use crate::tui::pane::Pane;
use crate::tui::{text, theme};
use crate::value::Moment;
use crate::words::column_list;

const SURROGATE_KEY: Role = Role::Housekeeping(HousekeepingColumn::SurrogateKey);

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

enum Entry {
    Heading(&'static str),
    /// With its position in `events`.
    Event(usize),
    /// A time in which facts will point at the wrong version.
    Displaced(Period),
    Period {
        period: Period,
        is_after: bool,
        /// Why the version was made.
        cause: String,
    },
}

impl MemberHistory {
    pub fn of(plan: &Arc<Plan>, member: MemberId) -> Result<Self> {
        let page = Page::of(plan, &[member])?;
        let (rows, timeline) = (&page.members[0].rows, &plan.model.timeline);
        let before = page.timeline(timeline, rows.iter().filter_map(|row| row.before.as_ref()));
        let after = page.timeline(timeline, rows.iter().map(|row| &row.after));
        let events = plan.events(member);
        let bounds = before.iter().chain(&after).flat_map(|it| [it.start, it.end]);
        let axis = Axis::new(bounds.chain(events.iter().map(|event| timeline.grain.cut(event.time))));
        let section = |heading, periods: Vec<Period>, is_after| {
            let heading = (!periods.is_empty()).then_some(Entry::Heading(heading));
            let causes = causes(plan, &page, &periods, is_after);
            let entries = periods.into_iter().zip(causes);
            heading.into_iter().chain(entries.map(move |(period, cause)| Entry::Period {
                period,
                is_after,
                cause,
            }))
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
                Some(Role::Modelled(column)) if plan.model.columns[column].change == Change::Key => 4,
                Some(Role::Modelled(column)) if !plan.model.columns[column].change.is_compared() => 3,
                Some(Role::Housekeeping(_)) | None => 3,
                _ if { values }.all_equal() => 2,
                Some(Role::Modelled(column)) if plan.model.columns[column].change.makes_version() => 0,
                _ => 1,
            }
        };
        let columns = page
            .columns
            .iter()
            .positions(|column| column.role != Some(SURROGATE_KEY))
            .sorted_by_cached_key(rank)
            .collect();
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

    pub fn view(&self, canvas: &mut Canvas, area: Rect) {
        let reason = text::wrapped(&self.plan.reason(self.member), area.width, theme::PLAIN);
        let area = canvas.lines(area, [vec![self.title()], reason, vec![Line::default()]].concat());
        let has_end = area.width >= 70;
        let key = self
            .page
            .position(SURROGATE_KEY)
            .map(|_| if area.width >= 100 { "surrogate key" } else { "key" });
        let names = self.columns.iter().map(|&at| self.page.columns[at].field.name.as_str());
        let header = [Some(""), key, Some("from"), has_end.then_some("until"), Some("caused by")];
        let header = header.into_iter().flatten().chain(names).map(str::to_owned).collect();
        let bar_width = usize::from(area.width / 5).clamp(1, 24);
        let grid = Grid { pane: Pane::Member, header, frozen: 1, rows: self.lines.len() };
        grid.draw(canvas, area, |at| self.cells(&self.lines[at], bar_width, has_end));
    }

    fn cells(&self, entry: &Entry, bar_width: usize, has_end: bool) -> Cells {
        let key_at = self.page.position(SURROGATE_KEY);
        let front = |(mark, fill, style): (char, &str, Style), period: Period, record: Option<&Record>| {
            let bar = text::line(format!("{mark} {}", self.axis.bar(period, fill, bar_width)), style);
            let key = key_at.map(|at| record.and_then(|record| record[at].as_deref()).unwrap_or_default());
            let key = key.map(|key| text::line(text::shortened(key, 12), theme::PLAIN));
            let end = if period.start == period.end && record.is_none() { Moment::MAX } else { period.end };
            [Some(bar), key, Some(date(period.start)), has_end.then(|| date(end))].into_iter().flatten()
        };
        match *entry {
            Entry::Heading(heading) => vec![text::line(heading, theme::STRONG)],
            Entry::Displaced(period) => front(('!', "━", theme::WARNING), period, None).collect(),
            Entry::Event(at) => {
                let (event, time) =
                    (&self.events[at], self.plan.model.timeline.grain.cut(self.events[at].time));
                let style = match event.fate {
                    EventFate::Late => theme::WARNING,
                    EventFate::Applied => theme::PLAIN,
                    EventFate::Known | EventFate::Superseded => theme::MUTED,
                };
                let dot = Period { cover: Cover::Gap, start: time, end: time };
                front((' ', "●", style), dot, None).chain(self.event(event, style)).collect()
            }
            Entry::Period {
                period: period @ Period { cover: Cover::Version(at), .. },
                is_after,
                ref cause,
            } => {
                let row = &self.rows().rows[at];
                let (mark, style) = if is_after { self.fate(row) } else { (' ', theme::PLAIN) };
                let cause = text::line(cause, theme::STRONG);
                front((mark, "━", style), period, Some(&row.after))
                    .chain([cause])
                    .chain(self.values(row, is_after))
                    .collect()
            }
            Entry::Period { period, .. } => {
                let (mark, fill, style, word) = flaw(period.cover);
                front((mark, fill, style), period, None).chain([text::line(word, style)]).collect()
            }
        }
    }

    /// What became of it, and its values.
    fn event(&self, event: &Event, style: Style) -> Cells {
        let mut cells = vec![text::line(event.fate.to_string(), style)];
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

/// For each period that is a version, what sets it apart from the version before it.
fn causes(plan: &Plan, page: &Page, periods: &[Period], is_after: bool) -> Vec<String> {
    let (model, rows) = (&plan.model, &page.members[0].rows);
    let record = |at: usize| rows[at].before.as_ref().filter(|_| !is_after).unwrap_or(&rows[at].after);
    let deleted = page.position(Role::Housekeeping(HousekeepingColumn::Deleted));
    let is_tombstone = |record: &Record| {
        let yes = || model.housekeeping.values(HousekeepingColumn::Deleted).yes.clone();
        deleted.is_some_and(|at| record[at].as_deref().map(str::trim_end) == Some(&yes()))
    };
    let differing = |old: &Record, new: &Record, wanted: fn(Change) -> bool| {
        let columns = page.columns.iter().enumerate().filter(|&(at, column)| {
            old[at] != new[at]
                && matches!(column.role, Some(Role::Modelled(it)) if wanted(model.columns[it].change))
        });
        let names = columns.map(|(_, column)| &column.field.name).collect_vec();
        (!names.is_empty()).then(|| column_list(&names, 3))
    };
    let (mut previous, mut follows_a_gap) = (None, false);
    let cause = |period: &Period| {
        let Cover::Version(at) = period.cover else {
            follows_a_gap = period.cover == Cover::Gap;
            return String::new();
        };
        let (new, has_returned) = (record(at), std::mem::take(&mut follows_a_gap));
        match previous.replace(new) {
            _ if is_tombstone(new) => "a deletion".to_owned(),
            None => "first version".to_owned(),
            Some(old) => differing(old, new, Change::makes_version)
                .or_else(|| (has_returned || is_tombstone(old)).then(|| "its return".to_owned()))
                .or_else(|| differing(old, new, Change::overwrites))
                .unwrap_or_else(|| "no value differs".to_owned()),
        }
    };
    periods.iter().map(cause).collect()
}
