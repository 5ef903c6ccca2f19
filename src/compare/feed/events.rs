//! Reads a source row as an event, and puts a member's events in order.

use std::cmp::Ordering;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::compare::spec::{CompareSpec, FeedSpec, Place, order};
use crate::compare::time::{Micros, micros};
use crate::model::{Deletes, Feed};
use crate::table::{Row, Table};

impl FeedSpec {
    #[inline]
    pub fn is_delete(&self, row: Row) -> bool {
        self.operation.as_ref().is_some_and(|(place, operation)| match &operation.delete {
            Deletes::NotNull => place.in_row(row).is_some(),
            Deletes::Among(values) => is_among(*place, row, values),
        })
    }

    #[inline]
    fn is_skipped(&self, row: Row) -> bool {
        self.operation.as_ref().is_some_and(|(place, operation)| is_among(*place, row, &operation.skip))
    }

    /// Whether the load reads the row at all.
    #[inline]
    pub fn reads(&self, row: Row) -> bool {
        !self.is_skipped(row) && (self.on_delete.is_some() || !self.is_delete(row))
    }

    /// The older event first. NULL is lowest.
    pub fn order(&self, spec: &CompareSpec, a: Row, b: Row) -> Ordering {
        let by_time = self.time_of(spec, a).cmp(&self.time_of(spec, b));
        by_time.then_with(|| order(self.order_by.iter().copied(), a, b))
    }

    /// An event's uncut time.
    #[inline]
    pub(super) fn time_of(&self, spec: &CompareSpec, row: Row) -> Option<Micros> {
        let text = spec.change_time?.in_row(row)?;
        if !self.epoch_ms {
            return micros(text);
        }
        atoi::atoi(text)
            .filter(|millis| (0..=Feed::LAST_EPOCH_MS).contains(millis))
            .map(|millis| millis * 1_000)
    }
}

#[inline]
fn is_among(place: Place, row: Row, values: &[String]) -> bool {
    !values.is_empty() && place.in_row(row).is_some_and(|cell| values.iter().any(|it| it.as_bytes() == cell))
}

#[derive(Debug, Default)]
pub struct Events {
    /// The source rows that are not skipped, and the deletes among them.
    pub count: usize,
    pub deletes: usize,
    /// The events of each member that has several, oldest first, by the row that stands for the member.
    pub(in crate::compare) several: HashMap<u32, Vec<u32>>,
}

impl Events {
    pub(in crate::compare) fn counted(feed: &FeedSpec, source: &Table) -> Self {
        let events = source.par_rows().filter(|&row| !feed.is_skipped(row));
        let (count, deletes) = events
            .map(|row| (1, usize::from(feed.is_delete(row))))
            .reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
        Self { count, deletes, several: HashMap::default() }
    }

    /// Those of the member for which `row` stands, oldest first.
    #[inline]
    pub(in crate::compare) fn of<'a>(&'a self, row: &'a u32) -> &'a [u32] {
        self.several.get(row).map_or(std::slice::from_ref(row), Vec::as_slice)
    }
}
