//! Turns rows into patches as they are read, while they are still in the processor's cache.

use super::cell::Packed;
use super::fetch::fetched;
use super::patch::{Base, Patch};
use super::row::{Row, differences};
use super::segment::Segment;

/// Finds the rows of a base that other rows resemble. A wrong guess costs room, and changes no cell.
pub trait BaseIndex: Send + Sync {
    fn base(&self) -> Base;

    fn likely_rows(&self, rows: &[Row]) -> Vec<Option<u32>>;
}

impl Base {
    /// Whether rows with so many fields can be its patches.
    pub fn fits(&self, fields: usize) -> bool {
        self.width <= fields.min(u16::MAX.into())
    }
}

impl Segment {
    /// As `take`, but each row that resembles one of the base becomes a patch. `room` is for the work.
    pub fn take_as_patches(&mut self, index: &dyn BaseIndex, room: &mut Self) -> Self {
        let (base, rows) = (index.base(), self.rows().collect::<Vec<_>>());
        let (likely, mut changes) = (index.likely_rows(&rows), Vec::new());
        for (at, theirs) in fetched(&base.segments, None, &likely).enumerate() {
            let ours = rows[at].bytes;
            let is_patched = likely[at].zip(theirs).is_some_and(|(base_row, theirs)| {
                changes.clear();
                let (ours, theirs) = (Packed(ours), Packed(theirs.bytes));
                let tail = match ours.0.strip_prefix(theirs.0).filter(|_| base.is_whole_row) {
                    Some(tail) => Packed(tail),
                    None => {
                        differences(ours, theirs, base.width, |field, cell, _| changes.push((field, cell)))
                    }
                };
                changes.len() * 2 <= base.width && Patch::write(base_row, &changes, tail, room)
            });
            if !is_patched {
                room.extend(ours);
            }
            room.end_row(self.line(at));
        }
        self.clear();
        room.take()
    }
}
