//! Reads rows from all over a table. That is mostly a wait for memory, so the waits are made to overlap.

use super::patch::Base;
use super::row::Row;
use super::segments::Segments;

/// How many rows before its use a row is fetched from memory.
pub const AHEAD: usize = 16;

#[inline]
pub(super) fn fetched<'a>(
    segments: &'a Segments,
    base: Option<&'a Base>,
    wanted: &[Option<u32>],
) -> impl Iterator<Item = Option<Row<'a>>> + use<'a> {
    let locate = |at: u32| {
        let (segment, at) = segments.locate(at as usize);
        segment.prefetch_place(at);
        (segment, at)
    };
    let places: Vec<_> = wanted.iter().map(|at| at.map(locate)).collect();
    let rows =
        places.iter().map(|place| place.map(|(segment, at)| Row { bytes: segment.bytes_of(at), base }));
    let rows: Vec<_> = rows.collect();
    rows.iter().take(AHEAD).flatten().for_each(|row| row.prefetch());
    (0..rows.len()).map(move |at| {
        rows.get(at + AHEAD).copied().flatten().inspect(|coming| coming.prefetch());
        rows[at]
    })
}
