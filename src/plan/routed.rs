//! What a load does to the members of one profile.

use crate::rules::{Condition, Outcome, Route};

/// What the load does to every member with one profile.
#[derive(Clone, Copy, Debug)]
pub struct Routed {
    pub route: Route,
    /// The conditions that decided.
    pub because: &'static [Condition],
    /// Expired rows that have a value overwritten.
    pub history_overwritten: usize,
    /// Expired rows that hold a past value of an overwritten column.
    pub history_at_risk: usize,
    pub rows_inserted: usize,
    pub rows_expired: usize,
    pub late_rows: usize,
    /// The intervals that late rows take from a stored version.
    pub displaced: usize,
}

/// What a user sees of a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Effect {
    pub outcome: Outcome,
    /// Whether the current version already agrees, so that only expired rows are written.
    pub only_history: bool,
    /// Whether the load overwrites past values that no other version has.
    pub erases_history: bool,
    /// How many rows a feed inserts, if it is several, up to `MANY_ROWS`.
    pub several_rows: Option<u8>,
    pub has_late_rows: bool,
}

/// From here on, members are not told apart by their number of rows.
const MANY_ROWS: u8 = 20;

impl Effect {
    /// `- expired, 3 new rows, late rows`
    pub fn label(self) -> String {
        format!("{}{}", self.outcome_label(), if self.erases_history { ", erases history" } else { "" })
    }

    /// Without what it erases.
    pub fn outcome_label(self) -> String {
        let mut label = self.outcome.label().to_owned();
        if self.only_history && !self.erases_history {
            label += " on expired rows";
        }
        if let Some(rows) = self.several_rows {
            label += &format!(", {rows}{} new rows", if rows == MANY_ROWS { " or more" } else { "" });
        }
        label + if self.has_late_rows { ", late rows" } else { "" }
    }
}

impl Routed {
    /// One that writes no row.
    pub fn by(route: Route) -> Self {
        let (history_overwritten, history_at_risk, rows_inserted, rows_expired, late_rows, displaced) =
            Default::default();
        Self {
            route,
            because: &[],
            history_overwritten,
            history_at_risk,
            rows_inserted,
            rows_expired,
            late_rows,
            displaced,
        }
    }

    #[inline]
    pub fn effect(&self) -> Effect {
        Effect {
            outcome: self.route.outcome(),
            only_history: self.because == [Condition::HistoryDiffers],
            erases_history: self.history_overwritten > 0 && self.history_at_risk > 0,
            several_rows: (self.rows_inserted > 1).then(|| self.rows_inserted.min(MANY_ROWS.into()) as u8),
            has_late_rows: self.late_rows > 0,
        }
    }
}
