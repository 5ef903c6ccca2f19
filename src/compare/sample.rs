//! How often something was seen in the target, and the first rows.

use crate::listing::at_most;

#[derive(Clone, Debug, Default)]
pub struct RowSample {
    pub count: usize,
    pub rows: Vec<u32>,
}

impl RowSample {
    const KEPT: usize = 5;

    pub(super) fn note(&mut self, row: u32) {
        self.count += 1;
        if self.rows.len() < at_most(Self::KEPT) {
            self.rows.push(row);
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.count += other.count;
        self.rows.extend(other.rows);
        self.rows.truncate(at_most(Self::KEPT));
    }
}
