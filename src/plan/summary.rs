//! The counts of one load.

use serde::{Deserialize, Serialize};

use crate::rules::Outcome;

/// Stopped members are in none of the other counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Summary {
    pub new: usize,
    pub returned: usize,
    pub corrected: usize,
    pub type2: usize,
    pub type1: usize,
    pub unchanged: usize,
    pub missing: usize,
    pub rows_inserted: usize,
    pub rows_expired: usize,
    /// Rows that were already expired and have a Type 1 value overwritten.
    pub history_overwritten: usize,
    pub stopped: usize,
    /// Expired rows whose own value of an overwritten column would be lost. Taken from the target alone.
    pub history_at_risk: usize,
    /// Members that a feed deletes.
    pub deleted: usize,
    /// A feed's rows but those that it skips, and the deletes among them.
    pub events: usize,
    pub deletes: usize,
    /// Those that are ignored or slotted into the history.
    pub late_rows: usize,
}

impl Summary {
    pub(super) fn count(&mut self, outcome: Outcome, members: usize) {
        *match outcome {
            Outcome::Stopped => &mut self.stopped,
            Outcome::New => &mut self.new,
            Outcome::Returned => &mut self.returned,
            Outcome::Corrected => &mut self.corrected,
            Outcome::Type2 => &mut self.type2,
            Outcome::Type1 => &mut self.type1,
            Outcome::Deleted => &mut self.deleted,
            Outcome::Missing => &mut self.missing,
            Outcome::Unchanged => &mut self.unchanged,
            Outcome::Absent => return,
        } += members;
    }

    /// Every count with its name in words: first the members, then the events, then the rows.
    pub fn labelled(&self) -> [(&'static str, usize); 16] {
        [
            ("new", self.new),
            ("returned", self.returned),
            ("corrected", self.corrected),
            ("Type 2 (expire)", self.type2),
            ("Type 1 (overwrite)", self.type1),
            ("deleted", self.deleted),
            ("unchanged", self.unchanged),
            ("missing", self.missing),
            ("stopped", self.stopped),
            ("events", self.events),
            ("deletes", self.deletes),
            ("late rows", self.late_rows),
            ("rows inserted", self.rows_inserted),
            ("rows expired", self.rows_expired),
            ("expired rows updated", self.history_overwritten),
            ("expired rows that lose a past value", self.history_at_risk),
        ]
    }
}
