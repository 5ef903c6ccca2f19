//! Reads a source row as an event, and puts a member's events in order.

use std::cmp::Ordering;

use foldhash::HashMap;
use prefetch_index::prefetch_index;
use rayon::prelude::*;

use crate::compare::spec::{CompareSpec, FeedSpec, Place, order};
use crate::compare::time::{Micros, micros};
use crate::compare::tuning::CHUNK_ROWS;
use crate::model::{Deletes, Feed};
use crate::table::{Row, Table};

impl FeedSpec {
    #[inline]
    fn is_delete(&self, row: Row) -> bool {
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

    /// An event's uncut time.
    #[inline]
    fn time_of(&self, spec: &CompareSpec, row: Row) -> Option<Micros> {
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
    /// For each source row. Members are visited in the target's order, and these stay closer at hand than the rows.
    times: Vec<Micros>,
    is_delete: Vec<bool>,
}

impl Events {
    const NO_TIME: Micros = Micros::MIN;

    pub(in crate::compare) fn read(spec: &CompareSpec, feed: &FeedSpec, source: &Table) -> Self {
        let (mut times, mut is_delete) = (vec![0; source.len()], vec![false; source.len()]);
        let chunks = times.par_chunks_mut(CHUNK_ROWS).zip(is_delete.par_chunks_mut(CHUNK_ROWS)).enumerate();
        let counts = chunks.map(|(chunk, (times, is_delete))| {
            let (mut count, mut deletes) = (0, 0);
            for ((time, is_delete), row) in
                times.iter_mut().zip(is_delete).zip(source.rows_from(chunk * CHUNK_ROWS))
            {
                (*time, *is_delete) = (feed.time_of(spec, row).unwrap_or(Self::NO_TIME), feed.is_delete(row));
                if !feed.is_skipped(row) {
                    (count, deletes) = (count + 1, deletes + usize::from(*is_delete));
                }
            }
            (count, deletes)
        });
        let (count, deletes) = counts.reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
        Self { count, deletes, several: HashMap::default(), times, is_delete }
    }

    #[inline]
    pub(in crate::compare) fn time(&self, row: u32) -> Option<Micros> {
        Some(self.times[row as usize]).filter(|&time| time != Self::NO_TIME)
    }

    #[inline]
    pub(in crate::compare) fn is_delete(&self, row: u32) -> bool {
        self.is_delete[row as usize]
    }

    #[inline]
    pub(in crate::compare) fn prefetch(&self, row: usize) {
        prefetch_index(&self.times, row);
    }

    /// The older event first. NULL is lowest.
    pub(in crate::compare) fn order(&self, feed: &FeedSpec, source: &Table, a: u32, b: u32) -> Ordering {
        let by_sequence =
            || order(feed.order_by.iter().copied(), source.row(a as usize), source.row(b as usize));
        self.time(a).cmp(&self.time(b)).then_with(by_sequence)
    }

    /// Those of the member for which `row` stands, oldest first.
    #[inline]
    pub(in crate::compare) fn of<'a>(&'a self, row: &'a u32) -> &'a [u32] {
        self.several.get(row).map_or(std::slice::from_ref(row), Vec::as_slice)
    }
}
