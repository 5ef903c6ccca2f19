//! How many rows a past period added, and how much of a past it takes to say.

use crate::plan::Plan;
use crate::value::Moment;
use crate::words::count;

/// With less than this, a year would be a guess.
pub const LEAST_DAYS: f64 = 28.0;
pub const LEAST_ROWS: usize = 10;
pub const LEAST_LOADS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    /// With the number of stored rows that start in the period.
    StartDates(usize),
    /// With the number of loads.
    Replay(usize),
}

/// What each of the two models would have added in a period.
pub struct Pace {
    pub basis: Basis,
    pub period: [Moment; 2],
    pub rows_now: usize,
    pub rows_added: [usize; 2],
}

pub fn has_rows(plan: &Plan) -> bool {
    plan.model.snapshots.target.is_some() && !plan.comparison.target.is_empty()
}

pub fn days([from, until]: [Moment; 2]) -> f64 {
    until.duration_since(from).as_secs_f64() / 86_400.0
}

pub fn too_little(what: &str) -> String {
    format!(
        "There is too little history to estimate growth: {what}. It takes {} that start over {LEAST_DAYS} days after \
         the first load, or {LEAST_LOADS} snapshots under `snapshots.history` that span as long and can be replayed.",
        count(LEAST_ROWS, "row")
    )
}
