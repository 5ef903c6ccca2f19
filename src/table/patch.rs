//! A row that is stored as the cells in which it differs from a row of another table, its base.
//!
//! Most rows of a dimension equal their source row, and so take little more room than their housekeeping.
//! A patch is a mark, the base row's number, the number of changes, each change as a field's position and a cell,
//! and then the cells of the fields that the base does not have.

use std::sync::Arc;

use super::cell::{Cell, PATCH, Packed};
use super::segment::Segment;
use super::segments::Segments;

/// The rows that a table's patches refer to.
#[derive(Clone, Debug)]
pub struct Base {
    pub(super) segments: Arc<Segments>,
    /// How many fields the two tables begin with alike.
    pub(super) width: usize,
    /// Whether those are all of the base's fields.
    pub(super) is_whole_row: bool,
}

impl Base {
    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.segments, &other.segments) && self.width == other.width
    }
}

/// As an iterator, it gives each changed field's position and cell.
#[derive(Clone, Copy, Default)]
pub(super) struct Patch<'a> {
    pub base_row: u32,
    changes: u8,
    rest: Packed<'a>,
}

impl<'a> Patch<'a> {
    /// `None` for a row that is stored whole.
    #[inline]
    pub fn read(row: &'a [u8]) -> Option<Self> {
        let (&[PATCH, a, b, c, d, changes], rest) = row.split_first_chunk()? else { return None };
        Some(Self { base_row: u32::from_le_bytes([a, b, c, d]), changes, rest: Packed(rest) })
    }

    /// False, with nothing written, if there are more changes than a patch can hold.
    #[inline]
    pub fn write(base_row: u32, changes: &[(usize, Cell)], tail: Packed, out: &mut Segment) -> bool {
        let Ok(count) = u8::try_from(changes.len()) else { return false };
        let [a, b, c, d] = base_row.to_le_bytes();
        out.extend(&[PATCH, a, b, c, d, count]);
        for &(field, cell) in changes {
            out.extend(&(field as u16).to_le_bytes());
            out.push_cell(cell);
        }
        out.extend(tail.0);
        true
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.changes == 0
    }

    #[inline]
    pub fn next_field(self) -> Option<usize> {
        let field = self.rest.0.first_chunk().filter(|_| !self.is_empty())?;
        Some(u16::from_le_bytes(*field).into())
    }

    /// The cells that follow those of the base.
    #[inline]
    pub fn tail(mut self) -> Packed<'a> {
        self.by_ref().for_each(drop);
        self.rest
    }
}

impl<'a> Iterator for Patch<'a> {
    type Item = (usize, Cell<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let field = self.next_field()?;
        (self.changes, self.rest) = (self.changes - 1, Packed(&self.rest.0[2..]));
        Some((field, self.rest.next()?))
    }
}
