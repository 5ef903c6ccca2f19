//! The line of a member in a list: its key, its outcome, and `old → new` on the cells behind that.

use std::sync::Arc;

use itertools::Itertools;
use ratatui::text::{Line, Span};

use crate::browse::Selection;
use crate::compare::MemberId;
use crate::model::{Change, HousekeepingColumn, Role};
use crate::plan::{Cause, Effect, MemberRows, Page, Plan, Record};
use crate::review::{Diff, Moved};
use crate::rules::{Outcome, Route};
use crate::tui::grid::Cells;
use crate::tui::{text, theme};
use crate::value::ValueType;

/// About what the key and the outcome take, and what one `old → new` does.
const FROZEN_WIDTH: usize = 28;
const CHANGE_WIDTH: usize = 28;
/// Few columns are narrower, so no more than would fit at this width are made.
const VALUE_WIDTH: usize = 6;
const MOST_CHANGES: usize = 12;

/// The row that stands for a member before the load, and the one after it.
pub struct LatestRows<'a> {
    pub before: Option<&'a Record>,
    pub after: Option<&'a Record>,
    pub is_inserted: bool,
}

impl<'a> LatestRows<'a> {
    pub fn of(plan: &Plan, rows: &'a MemberRows) -> Self {
        let comparison = &plan.comparison;
        let latest_row = comparison.latest_row(rows.member);
        let at = comparison.target_rows(rows.member).iter().position(|&row| Some(row as usize) == latest_row);
        let latest = at.and_then(|at| rows.rows.iter().filter(|row| row.before.is_some()).nth(at));
        let inserted = rows.rows.last().filter(|row| row.before.is_none());
        Self {
            before: latest.and_then(|row| row.before.as_ref()),
            after: inserted.or(latest).map(|row| &row.after),
            is_inserted: inserted.is_some(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Shown {
    /// The first column that changes, and then every change in one cell, where a column for each would not fit.
    Changes,
    /// A position in the model's columns.
    Modelled(usize),
    /// A position in the page's columns.
    Other(usize),
}

/// What a list, or one group of it, is drawn from.
#[derive(Clone, Copy)]
pub struct Listed<'a> {
    pub diff: &'a Diff,
    pub page: Option<&'a Page>,
    pub is_diff: bool,
    pub selection: &'a Selection,
    pub has_all_columns: bool,
    pub width: u16,
}

pub struct Columns<'a> {
    diff: &'a Diff,
    page: Option<&'a Page>,
    is_diff: bool,
    is_narrow: bool,
    /// A group's heading has the outcome of its members.
    has_outcomes: bool,
    /// The model's columns that the list is about.
    changed: Vec<usize>,
    shown: Vec<Shown>,
}

impl<'a> Columns<'a> {
    /// `group` is the outcome that all the members have, if they are a group.
    pub fn new(listed: Listed<'a>, group: Option<Outcome>) -> Self {
        let Listed { diff, page, is_diff, selection, has_all_columns, width } = listed;
        let model = &diff.proposed.model;
        let attributes = || model.columns.iter().positions(|column| column.change != Change::Key);
        let counts = |change: Change| {
            if group == Some(Outcome::Type1) { change.overwrites() } else { change.is_compared() }
        };
        let changed = match selection.column.filter(|&at| at < model.columns.len()) {
            Some(column) => vec![column],
            None if is_diff => {
                let changed = diff.base.iter().flat_map(|base| model.columns_changed_since(&base.model));
                changed.filter(|&at| model.columns[at].change != Change::Key).collect()
            }
            None => attributes()
                .filter(|&at| counts(model.columns[at].change) && diff.proposed.comparison.differing[at] > 0)
                .collect(),
        };
        let fits = changed.len() == 1
            || (1..=usize::from(width).saturating_sub(FROZEN_WIDTH) / CHANGE_WIDTH).contains(&changed.len());
        let mut shown = match group {
            Some(Outcome::New | Outcome::Returned | Outcome::Unchanged | Outcome::Absent) if !is_diff => {
                let first = selection.column.iter().flat_map(|_| changed.clone());
                first
                    .chain(attributes())
                    .unique()
                    .take(usize::from(width) / VALUE_WIDTH)
                    .map(Shown::Modelled)
                    .collect()
            }
            Some(Outcome::Stopped | Outcome::Missing | Outcome::Deleted) => vec![Shown::Changes],
            _ if has_all_columns || fits => changed.iter().copied().map(Shown::Modelled).collect(),
            _ => vec![Shown::Changes],
        };
        let sorted = selection.sort.map(|sort| sort.column).filter(|at| attributes().contains(at));
        if let Some(sorted) = sorted.map(Shown::Modelled) {
            shown.retain(|&other| other != sorted);
            shown.insert(0, sorted);
        }
        if has_all_columns {
            let others = page.iter().flat_map(|page| {
                page.columns.iter().positions(|it| !matches!(it.role, Some(Role::Modelled(_))))
            });
            let rest =
                attributes().map(Shown::Modelled).filter(|column| !shown.contains(column)).collect_vec();
            shown.extend(rest.into_iter().chain(others.map(Shown::Other)));
        }
        Self { diff, page, is_diff, is_narrow: width < 90, has_outcomes: group.is_none(), changed, shown }
    }

    pub fn frozen(&self) -> usize {
        // At 80 columns, three frozen ones would leave too little to scroll.
        if !self.has_outcomes || (self.is_diff && self.is_narrow) { 1 } else { 2 + usize::from(self.is_diff) }
    }

    /// Whether each line names its own columns, so that a low screen can do without the header.
    pub fn names_itself(&self) -> bool {
        self.shown == [Shown::Changes]
    }

    pub fn header(&self) -> Vec<String> {
        let model = &self.diff.proposed.model;
        let outcomes = match (self.has_outcomes, self.is_diff) {
            (false, _) => vec![],
            (true, true) => vec!["was", "now"],
            (true, false) => vec!["outcome"],
        };
        let shown = self.shown.iter().flat_map(|&shown| match shown {
            Shown::Changes => vec!["column", "change"],
            Shown::Modelled(at) => vec![&*model.columns[at].name],
            Shown::Other(at) => vec![self.page.map_or("", |page| &page.columns[at].field.name)],
        });
        let key = model.keys().map(|key| &key.name).join(" | ");
        let key = if self.is_narrow && key.len() > 8 { "key".to_owned() } else { key };
        [key].into_iter().chain(outcomes.into_iter().chain(shown).map(str::to_owned)).collect()
    }

    pub fn cells(&self, moved: &Moved) -> Cells {
        let (plan, member) = (&self.diff.proposed, moved.member);
        let mut cells = vec![text::line(text::shortened(&plan.key(member), 200), theme::PLAIN)];
        if self.has_outcomes {
            cells.extend(self.is_diff.then(|| text::effect(moved.was, self.is_narrow)));
            cells.push(text::effect(moved.now, self.is_narrow));
        }
        let rows = self.page.and_then(|page| page.members.iter().find(|rows| rows.member == member));
        let (causes, latest) = (self.causes(member), rows.map(|rows| LatestRows::of(plan, rows)));
        let loaded = |field: Option<usize>| {
            field.zip(latest.as_ref()).map(|(field, latest)| self.loaded(latest, field)).unwrap_or_default()
        };
        for &shown in &self.shown {
            match shown {
                Shown::Changes => cells.extend(self.changes(member, &causes, latest.as_ref())),
                Shown::Modelled(at) => cells.push(match causes.iter().find(|cause| cause.column == at) {
                    Some(cause) => arrow(cause).collect(),
                    None => loaded(self.page.and_then(|page| page.position(Role::Modelled(at)))),
                }),
                Shown::Other(at) => cells.push(loaded(Some(at))),
            }
        }
        cells.extend(remarks(moved.now).filter(|_| !self.has_outcomes && !self.is_diff));
        cells
    }

    /// Those in the columns that the list is about come first. A column that is no longer compared had one under the base.
    fn causes(&self, member: MemberId) -> Vec<Cause> {
        let plan = &self.diff.proposed;
        let base = self
            .diff
            .base
            .iter()
            .filter(|base| self.is_diff && Arc::ptr_eq(&base.comparison, &plan.comparison));
        let causes = plan.causes(member).into_iter().chain(base.flat_map(|base| base.causes(member)));
        causes
            .unique_by(|cause| cause.column)
            .sorted_by_key(|cause| !self.changed.contains(&cause.column))
            .collect()
    }

    /// The name of the first column that changes, and the changes, each later one with its own name.
    fn changes(&self, member: MemberId, causes: &[Cause], latest: Option<&LatestRows>) -> [Line<'static>; 2] {
        let (plan, route) = (&self.diff.proposed, self.diff.proposed.route(member));
        let named =
            |cause: &Cause| (plan.model.columns[cause.column].name.as_str(), arrow(cause).collect_vec());
        let mut parts = causes.iter().take(MOST_CHANGES).map(named).collect_vec();
        let remark = |words: &str, style| ("", vec![text::span(words, style)]);
        match route {
            Route::Stop(stop) => parts.insert(0, remark(stop.code(), theme::ERROR)),
            Route::Kept => parts.push(remark("kept as it is", theme::MUTED)),
            _ => {}
        }
        parts.extend(plan.late_in_words(member).map(|late| remark(&late, theme::WARNING)));
        if let Some((page, latest)) = self.page.zip(latest).filter(|_| parts.is_empty()) {
            let ends = matches!(route, Route::Missing | Route::Deleted);
            let is_telling = |role: Option<Role>| match role {
                Some(Role::Modelled(at)) => !ends && plan.model.columns[at].change != Change::Key,
                Some(Role::Housekeeping(purpose)) => {
                    ends && [HousekeepingColumn::ValidTo, HousekeepingColumn::Deleted].contains(&purpose)
                }
                _ => false,
            };
            let telling = page.columns.iter().enumerate().filter(|(_, column)| is_telling(column.role));
            let values =
                telling.map(|(at, column)| (column.field.name.as_str(), self.loaded(latest, at).spans));
            parts.extend(values.take(MOST_CHANGES));
        }
        let mut parts = parts.into_iter();
        let (name, mut changes) = parts.next().unwrap_or_default();
        for (name, change) in parts {
            changes.push(text::span(
                format!("; {name}{}", if name.is_empty() { "" } else { " " }),
                theme::MUTED,
            ));
            changes.extend(change);
        }
        [text::line(name, theme::MUTED), changes.into()]
    }

    /// A cell as the script left it.
    fn loaded(&self, latest: &LatestRows, field: usize) -> Line<'static> {
        let is_time =
            self.page.is_some_and(|page| page.columns[field].field.value_type == ValueType::Timestamp);
        let [before, after] = [latest.before, latest.after].map(|record| {
            record.map(|record| {
                record[field].as_deref().map(|text| if is_time { text::brief_time(text) } else { text })
            })
        });
        match (before, after) {
            (Some(before), Some(after)) if before != after => text::arrow(before, after).into(),
            (None, Some(after)) => text::value(after, theme::ADDED).into(),
            (_, after) => after.map(|after| text::value(after, theme::MUTED).into()).unwrap_or_default(),
        }
    }
}

/// What the heading of the member's group does not say.
fn remarks(effect: Effect) -> Option<Line<'static>> {
    let label = effect.label();
    let (_, remarks) = label.split_once(", ")?;
    Some(text::line(remarks, if effect.erases_history { theme::HISTORY } else { theme::MUTED }))
}

fn arrow(cause: &Cause) -> impl Iterator<Item = Span<'static>> {
    let version = cause
        .in_version
        .as_ref()
        .map(|start| text::span(format!(" in the version of {start}"), theme::HISTORY));
    text::arrow(cause.old.as_deref(), cause.new.as_deref()).into_iter().chain(version)
}
