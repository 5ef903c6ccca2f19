//! What happened to the members in the last year of the stored history, whatever the change types.

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::pace::{Basis, LEAST_DAYS, LEAST_ROWS, Pace, days, has_rows, too_little};
use crate::compare::{DAY, MemberId, Micros, Version, cut, micros, micros_of, moment};
use crate::model::HousekeepingColumn::{self, InsertedAt, ValidFrom};
use crate::model::{Model, OnDelete};
use crate::plan::Plan;
use crate::rules::Route;
use crate::words::count;

const YEAR: Micros = 365 * DAY;
const MEMBERS_ON_A_CORE: usize = 16_384;

#[derive(Default)]
pub struct StoredPace {
    /// From the end of the first load, or from a year before the last start, until that start.
    period: Option<[Micros; 2]>,
    counts: Counts,
    pub(super) lacks_arrivals: bool,
}

#[derive(Default)]
struct Counts {
    rows: usize,
    /// New members, and those that returned.
    arrivals: usize,
    departures: usize,
    /// The steps from one version to the next, by the columns that change in them.
    steps: HashMap<Vec<usize>, usize>,
}

impl StoredPace {
    pub fn of(plan: &Plan) -> Self {
        let comparison = &plan.comparison;
        if field(plan, ValidFrom).is_none() {
            return Self::default();
        }
        let dates = Dates::of(plan);
        let rows = (0..comparison.versions.len()).filter(|&row| comparison.versions[row].is_member());
        let (first, last) =
            rows.fold((Micros::MAX, Micros::MIN), |(first, last), row| match dates.start(row) {
                Some(time) => (first.min(time), last.max(time)),
                None => (first, last),
            });
        let Some(period) = (first <= last).then(|| [first.max(last - YEAR), last]) else {
            return Self::default();
        };
        let members: Vec<_> = comparison.members().collect();
        let parts = members.par_chunks(MEMBERS_ON_A_CORE).map(|members| {
            let mut counts = Counts::default();
            members.iter().for_each(|&member| counts.member(&dates, member, period));
            counts
        });
        let is_undated = |(row, version): (usize, &Version)| {
            version.is_member() && version.start < dates.real.start && dates.start(row).is_none()
        };
        Self {
            period: Some(period),
            counts: parts.reduce(Counts::default, Counts::plus),
            lacks_arrivals: comparison.versions.iter().enumerate().any(is_undated),
        }
    }

    /// `both` are those of the base's comparison and of the proposal's.
    pub(super) fn pace(&self, both: [&Self; 2], plans: [&Arc<Plan>; 2]) -> Result<Pace, String> {
        let (plan, rows) = (plans[1], self.counts.rows);
        let period = match self.period {
            _ if !has_rows(plan) => return Err(too_little("there are no stored rows")),
            None => return Err(too_little("the stored rows have no start dates")),
            Some(period) => period.map(moment),
        };
        if days(period) < LEAST_DAYS || rows < LEAST_ROWS {
            let days = count(days(period) as usize, "day");
            return Err(too_little(&format!("the table has gained {} in {days}", count(rows, "row"))));
        }
        let rows_added = [0, 1].map(|side| both[side].counts.rows_under(&plans[side].model));
        Ok(Pace {
            basis: Basis::StartDates(rows),
            period,
            rows_now: plan.comparison.target.len(),
            rows_added,
        })
    }
}

fn field(plan: &Plan, purpose: HousekeepingColumn) -> Option<usize> {
    plan.comparison.target.position(plan.model.housekeeping.name(purpose)?)
}

/// Says when a stored row came.
struct Dates<'a> {
    plan: &'a Plan,
    /// The starts that are no stand-in for "always", and do not lie in the future.
    real: std::ops::Range<Micros>,
    inserted_at: Option<usize>,
    gap: Micros,
}

impl<'a> Dates<'a> {
    fn of(plan: &'a Plan) -> Self {
        let timeline = &plan.model.timeline;
        // Other loaders start a first version in the year 1, in 1900 or on the first day of 1970.
        let always = timeline.first_start.map_or(0, micros_of).max(0);
        Self {
            plan,
            real: always + DAY..micros_of(plan.inputs.load_time) + DAY,
            inserted_at: field(plan, InsertedAt),
            gap: timeline.gap().map_or(0, |gap| gap.duration().as_micros() as Micros),
        }
    }

    /// The day, so that all the rows of one load have one time.
    fn start(&self, row: usize) -> Option<Micros> {
        let comparison = &self.plan.comparison;
        let inserted = || micros(comparison.target.row(row).cell(self.inserted_at?)?);
        let is_real = |time: &Micros| self.real.contains(time);
        let start = Some(comparison.versions[row].start).filter(is_real);
        start.or_else(|| inserted().filter(is_real)).map(|time| cut(time, DAY))
    }
}

impl Counts {
    fn member(&mut self, dates: &Dates, member: MemberId, [from, until]: [Micros; 2]) {
        let comparison = &dates.plan.comparison;
        let (rows, versions) = (comparison.target_rows(member), &comparison.versions);
        let is_within = |time: Micros| from < time && time <= until;
        // Whether the member lived on from one of its rows to the next.
        let goes_on = |earlier: usize| {
            let [old, new] =
                [earlier, earlier + 1].map(|at| rows.get(at).map(|&row| &versions[row as usize]));
            old.zip(new).is_some_and(|(old, new)| {
                !old.is_deleted && !new.is_deleted && new.start.saturating_sub(old.end) <= dates.gap
            })
        };
        for (at, &row) in rows.iter().enumerate() {
            let version = &versions[row as usize];
            let leaves = !version.is_current && !version.is_deleted && !goes_on(at);
            self.departures +=
                usize::from(leaves && is_within(cut(version.end.saturating_add(dates.gap), DAY)));
            if !dates.start(row as usize).is_some_and(is_within) {
                continue;
            }
            self.rows += 1;
            if at > 0 && goes_on(at - 1) {
                let [old, new] = [rows[at - 1], row].map(|row| comparison.target.row(row as usize));
                let [old, new] = [old, new].map(|row| row.cells().collect::<Vec<_>>());
                let places = comparison.spec.columns.iter().map(|column| column.target).enumerate();
                let changed =
                    places.filter(|(_, place)| !place.same(place.in_cells(&old), place.in_cells(&new)));
                *self.steps.entry(changed.map(|(at, _)| at).collect()).or_default() += 1;
            } else {
                self.arrivals += usize::from(!version.is_deleted);
            }
        }
    }

    fn plus(mut self, other: Self) -> Self {
        other.steps.into_iter().for_each(|(columns, steps)| *self.steps.entry(columns).or_default() += steps);
        Self {
            rows: self.rows + other.rows,
            arrivals: self.arrivals + other.arrivals,
            departures: self.departures + other.departures,
            steps: self.steps,
        }
    }

    /// The rows that this model would have inserted.
    fn rows_under(&self, model: &Model) -> usize {
        let makes_version = |columns: &[usize]| {
            model.goes_by_stamp() || columns.iter().any(|&at| model.columns[at].change.makes_version())
        };
        let versions: usize =
            self.steps.iter().filter(|(it, _)| makes_version(it)).map(|(_, steps)| steps).sum();
        let feed = model.feed.as_ref().filter(|feed| feed.deletes());
        let adds_tombstones =
            Route::Missing.inserts(model) || feed.is_some_and(|it| it.on_delete == OnDelete::Tombstone);
        self.arrivals + versions + if adds_tombstones { self.departures } else { 0 }
    }
}
