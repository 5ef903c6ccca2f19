//! The dimension's rows and size a year from now, if it goes on as it has.

mod pace;
mod size;
mod stored;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::diff::Diff;
use super::replay::Replay;
use crate::model::{Role, Share};
use crate::plan::Plan;
use crate::progress::Progress;
use crate::project::Dated;
use crate::table::Table;
use crate::value::Moment;
pub use pace::Basis;
use pace::{LEAST_DAYS, LEAST_LOADS, Pace, days, has_rows};
pub use stored::StoredPace;

const DAYS_IN_A_YEAR: f64 = 365.0;

/// An estimate, or why there is none.
pub type Growth = Result<Estimate, String>;

#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    pub basis: Basis,
    /// The time that the pace is taken from.
    pub period: [Moment; 2],
    pub now: Size,
    /// In a year, under the base and under the proposal.
    pub in_a_year: [Size; 2],
    /// The columns that newly make versions, and whose past changes the basis does not show.
    pub unseen_columns: Vec<String>,
    /// Whether nothing says when members arrived, so that new ones are left out.
    pub lacks_arrivals: bool,
    /// Set if the figures are those of only some members.
    pub sample: Option<Share>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Size {
    pub rows: usize,
    /// Of the values as text, with no compression and no index.
    pub bytes: u64,
}

impl Estimate {
    /// `stored` is that of the proposal's comparison. A replay takes longer, so it is run only where the start
    /// dates cannot tell, and only on files that `may_read` allows.
    pub fn of(
        diff: &Diff,
        stored: &StoredPace,
        may_read: &dyn Fn(&Path) -> bool,
        progress: &Progress,
    ) -> Result<Growth> {
        if diff.proposed.is_in_warehouse() {
            return Ok(Err("Growth is not estimated, since --in-warehouse reads no versions.".to_owned()));
        }
        let plans = [diff.base.as_ref().unwrap_or(&diff.proposed), &diff.proposed];
        let mut unseen_columns = unseen_columns(plans);
        let own =
            (!Arc::ptr_eq(&plans[0].comparison, &plans[1].comparison)).then(|| StoredPace::of(plans[0]));
        let mut pace = stored.pace([own.as_ref().unwrap_or(stored), stored], plans);
        let mut measured = Arc::clone(&diff.proposed.comparison.target);
        // A replay takes every member, so its pace would not fit a sample's rows.
        if (pace.is_err() || !unseen_columns.is_empty())
            && diff.proposed.sample().is_none()
            && let Some((replayed, table)) = replayed(plans, may_read, progress)?
        {
            measured = if has_rows(&diff.proposed) { measured } else { table };
            (pace, unseen_columns) = (Ok(Pace { rows_now: measured.len(), ..replayed }), Vec::new());
        }
        Ok(pace.map(|Pace { basis, period, rows_now, rows_added }| {
            let in_a_year = [0, 1].map(|side| {
                let rows =
                    rows_now + (rows_added[side] as f64 * DAYS_IN_A_YEAR / days(period)).round() as usize;
                Size { rows, bytes: size::of(&measured, Some(&plans[side].model), rows) }
            });
            let now = Size { rows: rows_now, bytes: size::of(&measured, None, rows_now) };
            let lacks_arrivals = stored.lacks_arrivals && matches!(basis, Basis::StartDates(_));
            Self {
                basis,
                period,
                now,
                in_a_year,
                unseen_columns,
                lacks_arrivals,
                sample: diff.proposed.sample(),
            }
        }))
    }
}

/// The stored versions show the changes of a column only if the table was loaded with versions for it.
fn unseen_columns([base, proposed]: [&Arc<Plan>; 2]) -> Vec<String> {
    let columns = proposed.model.columns.iter().enumerate().filter(|(_, it)| it.change.makes_version());
    let is_seen = |at: usize| {
        let was_versioned =
            base.model.counterpart(&proposed.model, at).is_some_and(|it| it.change.makes_version());
        was_versioned && !proposed.migration.adds(Role::Modelled(at))
    };
    columns.filter(|&(at, _)| !is_seen(at)).map(|(_, column)| column.name.clone()).collect()
}

/// With the table that the base's replay leaves. `None` if there is too little to replay, or a replay fails.
fn replayed(
    [base, proposed]: [&Arc<Plan>; 2],
    may_read: &dyn Fn(&Path) -> bool,
    progress: &Progress,
) -> Result<Option<(Pace, Arc<Table>)>> {
    let files = Dated::list(&proposed.model.snapshots.history).unwrap_or_default();
    let period = files.iter().map(|file| file.time).minmax().into_option().map(<[Moment; 2]>::from);
    let is_enough = |&period: &_| files.len() >= LEAST_LOADS && days(period) >= LEAST_DAYS;
    let Some(period) = period.filter(is_enough).filter(|_| files.iter().all(|it| may_read(&it.path))) else {
        return Ok(None);
    };
    let run = |plan: &Plan| Replay::run(&plan.model, &files, None, progress).ok().filter(|it| !it.stops());
    let (old, new) = (run(base), (!Arc::ptr_eq(base, proposed)).then(|| run(proposed)));
    progress.advance(0)?;
    let added = |replay: &Replay| replay.table.len().saturating_sub(replay.loads[0].rows);
    Ok(old.as_ref().zip(new.as_ref().unwrap_or(&old).as_ref()).map(|(old, new)| {
        let (basis, rows_added) = (Basis::Replay(files.len()), [added(old), added(new)]);
        (Pace { basis, period, rows_now: old.table.len(), rows_added }, Arc::clone(&old.table))
    }))
}
