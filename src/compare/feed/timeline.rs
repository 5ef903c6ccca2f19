//! One member's events and stored boundaries as points in order. No flip changes them.

use super::events::Events;
use crate::compare::spec::{CompareSpec, FeedSpec};
use crate::compare::stored::Version;
use crate::compare::time::{Micros, cut, micros, moment};
use crate::model::OnDelete;
use crate::rules::Stop;
use crate::table::Table;
use crate::value::Moment;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Event,
    /// A stored version starts.
    Start,
    /// Its values held again.
    Again,
    /// It ends, and none follows at once.
    Gap,
}

/// Among points of one time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    Yields,
    Event,
    Stands,
    OutlastsUnit,
    Returns,
}

#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub kind: Kind,
    /// Of the source for an event, and otherwise of the target.
    pub row: u32,
    pub is_live: bool,
    /// Whether it is the last point of its unit.
    pub wins: bool,
    /// Whether it is an event that a stored point follows.
    pub is_old: bool,
    /// Whether it is one of the points that the history is cut at.
    pub stands: bool,
    pub(super) unit: Micros,
    pub(super) time: Micros,
    tie: Tie,
    /// The stored version that last started, among `Timeline::stored`.
    pub(super) last_started: Option<usize>,
}

impl Point {
    pub fn happened_at(&self) -> Moment {
        moment(self.time)
    }

    pub fn starts(&self) -> Moment {
        moment(self.unit)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Stored {
    pub row: u32,
    pub starts: Micros,
    pub known_at: Micros,
    /// Where the table has a gap start after it, and where one still does.
    pub closes: Option<Micros>,
    gap_starts: Option<Micros>,
    next_starts: Option<Micros>,
    pub is_live: bool,
    pub is_current: bool,
    pub is_placeholder: bool,
}

#[derive(Default)]
pub struct Timeline {
    pub points: Vec<Point>,
    pub(super) stored: Vec<Stored>,
    /// Why the member stops the load under any change types.
    pub(super) fault: Option<Stop>,
}

/// What a timeline is read from.
#[derive(Clone, Copy)]
pub(in crate::compare) struct Sources<'a> {
    pub spec: &'a CompareSpec,
    pub feed: &'a FeedSpec,
    pub source: &'a Table,
    pub events: &'a Events,
    pub target: &'a Table,
    pub versions: &'a [Version],
}

impl Timeline {
    /// `events` and `rows` are each in order.
    pub(in crate::compare) fn lay_out(&mut self, from: Sources, events: &[u32], rows: &[u32]) {
        self.points.clear();
        self.stored.clear();
        self.fault = None;
        self.read_events(from, events);
        let arrives_at = self.points.iter().find(|it| it.is_live).map(|it| it.time);
        self.read_stored(from, rows, arrives_at);
        if self.fault.is_some() {
            return self.points.clear();
        }
        let newest_at = self.stored.iter().map(|it| it.known_at).max();
        let is_kept = self.points.iter().any(|it| Some(it.time) == newest_at);
        if from.feed.on_delete == Some(OnDelete::Close) {
            self.keep_intervals_from_emptying(from.spec.unit);
        }
        if self.stored.iter().any(|it| it.is_placeholder) {
            self.points.retain(|it| arrives_at.is_some_and(|arrives_at| it.time >= arrives_at));
        }
        if let Some(load_time) = from.feed.snapshot_at {
            self.bring_back(load_time, from.spec.unit);
        }
        self.add_stored_points(from.spec.unit, is_kept);
        self.points.sort_by_key(|it| (it.unit, it.tie == Tie::OutlastsUnit, it.time, it.tie));
        self.judge(from.feed.inserts_late);
    }

    fn read_events(&mut self, Sources { spec, events, .. }: Sources, rows: &[u32]) {
        for &row in rows {
            let time = events.time(row).filter(|&it| spec.open_end.is_none_or(|end| it < end));
            let Some(time) = time else { return self.fault = Some(Stop::LateData) };
            let unit = cut(time, spec.unit);
            if let Some(earlier) = self.points.last_mut() {
                earlier.wins = earlier.unit != unit;
            }
            self.points.push(point(Kind::Event, row, !events.is_delete(row), unit, time, Tie::Event));
        }
    }

    fn read_stored(&mut self, from: Sources, rows: &[u32], arrives_at: Option<Micros>) {
        let Sources { spec, target, versions, .. } = from;
        let version = |at: usize| rows.get(at).map(|&row| &versions[row as usize]);
        let unit = |version: &Version| cut(version.start.max(Version::NO_START + spec.unit), spec.unit);
        for (at, &row) in rows.iter().enumerate() {
            let own = &versions[row as usize];
            let (start, next_starts) = (unit(own), version(at + 1).map(unit));
            let is_open = own.end >= spec.open_end.unwrap_or(Version::NO_END);
            if is_open && !own.is_current && next_starts.is_none() {
                return self.fault = Some(Stop::OpenButNotCurrent);
            } else if own.start == Version::NO_START || (own.is_current && next_starts.is_some()) {
                self.fault = Some(Stop::LateData);
            } else if next_starts != Some(start) {
                let after = (!own.is_current && !is_open).then(|| spec.start_after(own.end));
                let closes =
                    after.filter(|&it| next_starts.is_none_or(|next| it < next)).map(|it| it.max(start));
                let changed_at =
                    spec.stored.changed_at.and_then(|at| micros(target.row(row as usize).cell(at)?));
                let is_placeholder = own.is_inferred && own.is_current;
                let waits_for = arrives_at.filter(|&time| is_placeholder && (at == 0 || time >= start));
                self.stored.push(Stored {
                    row,
                    starts: waits_for.map_or(start, |time| cut(time, spec.unit)),
                    known_at: waits_for.unwrap_or(changed_at.map_or(start, |time| time.max(start))),
                    closes,
                    gap_starts: closes,
                    next_starts,
                    is_live: !own.is_deleted,
                    is_current: own.is_current,
                    is_placeholder,
                });
            }
        }
    }

    /// A delete in a stored version's first unit counts for the next, and a newer event of that unit undoes it.
    fn keep_intervals_from_emptying(&mut self, unit: Micros) {
        let stored = &mut self.stored;
        self.points.retain_mut(|event| {
            let Ok(at) = stored.binary_search_by_key(&event.unit, |it| it.starts) else { return true };
            let version = &mut stored[at];
            if event.is_live {
                let is_brief = version.next_starts.is_none() && version.closes == Some(version.starts + unit);
                if is_brief && event.wins && event.time > version.known_at {
                    version.gap_starts = None;
                }
            } else if version.is_live {
                event.unit += unit;
                return event.wins && event.time >= version.known_at;
            }
            true
        });
    }

    /// A closed member that a snapshot has again is back at the load time, however old its row is.
    fn bring_back(&mut self, load_time: Micros, unit: Micros) {
        let Some((last, &newest)) = self.stored.last().zip(self.points.last()) else { return };
        let left = last.gap_starts.or((!last.is_live).then_some(last.starts));
        if Some(newest.unit) <= left && newest.time < load_time {
            self.points.push(Point {
                unit: cut(load_time, unit),
                time: load_time,
                tie: Tie::Returns,
                ..newest
            });
        }
    }

    fn add_stored_points(&mut self, unit: Micros, is_kept: bool) {
        for &Stored { row, starts, known_at, gap_starts, next_starts, is_live, is_placeholder, .. } in
            &self.stored
        {
            let known_unit = cut(known_at, unit);
            let holds_again = known_unit > starts;
            let tie = if is_kept { Tie::Yields } else { Tie::Stands };
            let start_tie = match (is_kept || is_placeholder, holds_again) {
                (true, _) => Tie::Yields,
                (false, true) => Tie::OutlastsUnit,
                (false, false) => Tie::Stands,
            };
            let started_at = if holds_again { starts } else { known_at };
            self.points.push(point(Kind::Start, row, is_live, starts, started_at, start_tie));
            if holds_again && gap_starts.or(next_starts).is_none_or(|end| known_unit < end) {
                self.points.push(point(Kind::Again, row, is_live, known_unit, known_at, tie));
            }
            self.points
                .extend(gap_starts.map(|gap| point(Kind::Gap, row, false, gap, known_at, Tie::Stands)));
        }
    }

    fn judge(&mut self, inserts_late: bool) {
        let mut last_started = None;
        for point in &mut self.points {
            if point.kind == Kind::Start {
                last_started = Some(last_started.map_or(0, |at| at + 1));
            }
            point.last_started = last_started;
        }
        let (mut stored_follows, mut next_unit, mut next_applied) = (false, None, None);
        for point in self.points.iter_mut().rev() {
            let is_event = point.kind == Kind::Event;
            point.wins = next_unit.replace(point.unit) != Some(point.unit);
            point.is_old = is_event && stored_follows;
            stored_follows |= !is_event;
            let is_applied = !is_event || (point.wins && (inserts_late || !point.is_old));
            point.stands = is_applied && next_applied.replace(point.unit) != Some(point.unit);
        }
    }

    /// The stored version that is in force at a point.
    pub(super) fn held(&self, point: &Point) -> Option<&Stored> {
        let version = &self.stored[point.last_started?];
        version.gap_starts.is_none_or(|gap| point.unit < gap).then_some(version)
    }

    /// That version's row of the target.
    pub fn held_row(&self, point: &Point) -> Option<usize> {
        self.held(point).map(|version| version.row as usize)
    }
}

fn point(kind: Kind, row: u32, is_live: bool, unit: Micros, time: Micros, tie: Tie) -> Point {
    Point {
        kind,
        row,
        is_live,
        unit,
        time,
        tie,
        wins: true,
        is_old: false,
        stands: false,
        last_started: None,
    }
}
