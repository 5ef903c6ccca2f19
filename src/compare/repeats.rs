//! Settles which of several source rows with one key is loaded.

use std::cmp::Ordering;

use itertools::Itertools;

use super::feed::Events;
use super::spec::{CompareSpec, FeedSpec, order};
use crate::rules::Stop;
use crate::table::{Cell, Table};

/// What becomes of a source row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Loaded,
    /// Another row stands for its key.
    Superseded,
    Stopped(Stop),
}

/// Source rows, in order.
#[derive(Debug, Default)]
pub struct SourceNotes {
    pub null_keys: Vec<u32>,
    /// Two differing rows of each key that has them.
    pub duplicates: Vec<(u32, u32)>,
    /// Rows that equal an earlier one.
    pub repeated: Vec<u32>,
    /// Rows that `dedupe_by` drops.
    pub dropped: Vec<u32>,
    /// Rows whose keys differ only in looks.
    pub lookalikes: Vec<(u32, u32)>,
}

pub struct Settler<'a> {
    pub spec: &'a CompareSpec,
    pub table: &'a Table,
    pub fates: Vec<Fate>,
    pub notes: SourceNotes,
    pub events: Events,
}

impl<'a> Settler<'a> {
    /// Picks the row that stands for a key with several.
    pub fn settle(&mut self, rows: Vec<u32>) -> u32 {
        let greatest = rows.iter().copied().max_set_by(|&a, &b| self.rank(a, b));

        let loaded = greatest.iter().copied().min_by_key(|&row| self.spelling(row)).unwrap_or(rows[0]);
        let mut fate = Fate::Loaded;
        for &row in &rows {
            if self.fates[row as usize] != Fate::Loaded {
                fate = Fate::Stopped(Stop::BadValue);
            }
            self.fates[row as usize] = Fate::Superseded;
        }
        self.notes.dropped.extend(rows.iter().filter(|row| greatest.binary_search(row).is_err()));
        let (same, different): (Vec<u32>, Vec<u32>) =
            greatest.iter().filter(|&&row| row != loaded).partition(|&&row| self.are_equal(loaded, row));
        self.notes.repeated.extend(same);
        if let Some(&other) = different.first() {
            self.notes.duplicates.push((loaded, other));
            fate = Fate::Stopped(Stop::DuplicateKey);
        }
        self.fates[loaded as usize] = fate;
        loaded
    }

    /// Puts the events of a key in order, and picks the newest that has values to stand for them all.
    pub fn line_up(&mut self, feed: &FeedSpec, mut rows: Vec<u32>) -> u32 {
        let (table, events) = (self.table, &self.events);
        let is_delete = |row: u32| events.is_delete(row);
        let order = |a: u32, b: u32| events.order(feed, table, a, b);
        rows.sort_by(|&a, &b| order(a, b).then_with(|| self.spelling(a).cmp(&self.spelling(b))));
        let is_bad = rows.iter().any(|&row| self.fates[row as usize] != Fate::Loaded);
        rows.iter().for_each(|&row| self.fates[row as usize] = Fate::Superseded);
        let (mut repeated, mut clash) = (Vec::new(), None);
        rows.dedup_by(|&mut later, &mut first| {
            let ties = order(first, later).is_eq();
            match [first, later].map(is_delete) {
                _ if !ties => {}
                [true, true] => repeated.push(later),
                [false, false] if self.are_equal(first, later) => repeated.push(later),
                _ => clash = clash.or(Some((first, later))),
            }
            ties
        });
        let loaded = *rows.iter().rfind(|&&row| !is_delete(row)).unwrap_or(&rows[0]);
        self.fates[loaded as usize] = match clash {
            Some(_) => Fate::Stopped(Stop::DuplicateKey),
            None if is_bad => Fate::Stopped(Stop::BadValue),
            None => Fate::Loaded,
        };
        self.notes.repeated.extend(repeated);
        self.notes.duplicates.extend(clash);
        self.events.several.insert(loaded, rows);
        loaded
    }

    /// Of rows that differ only by case, the SQL loads the one that sorts first.
    fn spelling(&self, row: u32) -> Vec<Cell<'a>> {
        let places = self.spec.columns.iter().map(|column| column.source).filter(|place| place.ignores_case);
        places.map(|place| place.in_row(self.table.row(row as usize))).collect()
    }

    fn rank(&self, a: u32, b: u32) -> Ordering {
        order(self.spec.dedupe_by.iter().copied(), self.table.row(a as usize), self.table.row(b as usize))
    }

    /// Whether two rows are equal in every column that the model reads.
    fn are_equal(&self, a: u32, b: u32) -> bool {
        let [a, b] = [a, b].map(|row| self.table.row(row as usize));
        let mut read = self.spec.columns.iter().map(|column| column.source).chain(self.spec.change_time);
        a == b || {
            let [a, b] = [a, b].map(|row| row.cells().collect_vec());
            read.all(|place| place.same(place.in_cells(&a), place.in_cells(&b)))
        }
    }
}
