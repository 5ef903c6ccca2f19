//! One row's cells, whether it is stored whole or as a patch.

use std::hash::{Hash, Hasher};

use prefetch_index::prefetch_index;

use super::cell::{Cell, Packed, shared_length};
use super::patch::{Base, Patch};
use super::segment::Segment;

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) base: Option<&'a Base>,
}

impl<'a> Row<'a> {
    #[inline]
    fn patch(self) -> Option<(Patch<'a>, &'a Base)> {
        let base = self.base?;
        Some((Patch::read(self.bytes)?, base))
    }

    /// The row of the table's base that this one is stored as a patch of.
    #[inline]
    pub fn base_row(self) -> Option<u32> {
        self.patch().map(|(patch, _)| patch.base_row)
    }

    /// Whether it is stored as a patch that changes none of the base's cells.
    #[inline]
    pub fn equals_base(self) -> bool {
        self.patch().is_some_and(|(patch, _)| patch.is_empty())
    }

    #[inline]
    pub fn cells(self) -> Cells<'a> {
        let Some((patch, base)) = self.patch() else { return Cells::of(Packed(self.bytes)) };
        let packed = Packed(base.segments.bytes_of(patch.base_row as usize));
        Cells { packed, at: 0, stop: patch.next_field().unwrap_or(base.width), width: base.width, patch }
    }

    /// The cells from the field `first` on. Those that follow a base's are read without a look at it.
    #[inline]
    pub fn cells_from(self, first: usize) -> Cells<'a> {
        let (mut cells, skipped) = match self.patch() {
            Some((patch, base)) if first >= base.width => (Cells::of(patch.tail()), first - base.width),
            _ => (self.cells(), first),
        };
        cells.by_ref().take(skipped).for_each(drop);
        cells
    }

    /// The texts that the row itself holds, with other bytes between them.
    pub fn own_bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// Walks the row, so prefer `cells` to many calls of this.
    #[inline]
    pub fn cell(self, at: usize) -> Cell<'a> {
        if self.base.is_some() { self.cell_of_any(at) } else { Packed(self.bytes).nth(at).flatten() }
    }

    fn cell_of_any(self, at: usize) -> Cell<'a> {
        self.cells_from(at).next().flatten()
    }

    pub fn text(self, at: usize) -> Option<&'a str> {
        self.cell(at).map(as_text)
    }

    pub fn texts(self) -> impl Iterator<Item = Option<&'a str>> {
        self.cells().map(|cell| cell.map(as_text))
    }

    /// Starts to bring the row into the processor's cache, so that the waits for several rows overlap.
    #[inline]
    pub fn prefetch(self) {
        // A fixed number of lines spares a guess at each row's length; the processor streams the rest.
        [0, 64, 128, 192].into_iter().for_each(|at| prefetch_index(self.bytes, at.min(self.bytes.len())));
    }

    /// Shows each of the first `count` cells that the two rows do not share, with its position.
    /// Returns this row's further cells.
    #[inline]
    pub fn each_difference(
        self,
        other: Self,
        count: usize,
        mut show: impl FnMut(usize, Cell<'a>, Cell<'a>),
    ) -> Cells<'a> {
        match (self.patch(), other.patch()) {
            (None, None) => Cells::of(differences(Packed(self.bytes), Packed(other.bytes), count, show)),
            (Some((patch, base)), None)
                if base.width == count
                    && std::ptr::eq(base.segments.bytes_of(patch.base_row as usize), other.bytes) =>
            {
                let (mut theirs, mut next) = (Packed(other.bytes), 0);
                for (at, cell) in patch {
                    show(at, cell, theirs.nth(at - next).flatten());
                    next = at + 1;
                }
                Cells::of(patch.tail())
            }
            _ => {
                let mut ours = self.cells();
                let pairs = (0..count).zip(ours.by_ref().zip(other.cells()));
                pairs.filter(|(_, (a, b))| a != b).for_each(|(at, (a, b))| show(at, a, b));
                ours
            }
        }
    }
}

/// Returns what is left of `ours`.
#[inline]
pub(super) fn differences<'a>(
    mut ours: Packed<'a>,
    mut theirs: Packed<'a>,
    count: usize,
    mut show: impl FnMut(usize, Cell<'a>, Cell<'a>),
) -> Packed<'a> {
    // Cells within the bytes that both rows go on with need no look of their own.
    let mut shared = shared_length(ours.0, theirs.0);
    for at in 0..count {
        let (left, cell) = (ours.0.len(), ours.next().flatten());
        let size = left - ours.0.len();
        if size <= shared {
            (shared, theirs.0) = (shared - size, &theirs.0[size..]);
        } else {
            show(at, cell, theirs.next().flatten());
            shared = shared_length(ours.0, theirs.0);
        }
    }
    ours
}

impl PartialEq for Row<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self.patch(), other.patch()) {
            (None, None) => self.bytes == other.bytes,
            (Some((_, ours)), Some((_, theirs))) if ours.is(theirs) && self.bytes == other.bytes => true,
            _ => self.cells().eq(other.cells()),
        }
    }
}

impl Eq for Row<'_> {}

impl Hash for Row<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.cells().for_each(|cell| cell.hash(state));
    }
}

impl std::fmt::Debug for Row<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.texts()).finish()
    }
}

/// Every reader checks its input, so a cell is always UTF-8.
fn as_text(cell: &[u8]) -> &str {
    str::from_utf8(cell).unwrap_or("\u{fffd}")
}

/// For a segment whose rows are whole.
impl Segment {
    #[inline]
    pub fn row(&self, at: usize) -> Row<'_> {
        Row { bytes: self.bytes_of(at), base: None }
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.len()).map(|at| self.row(at))
    }
}

#[derive(Clone)]
pub struct Cells<'a> {
    packed: Packed<'a>,
    at: usize,
    /// The next field that the patch has a say in: a changed one, or the first after the base's `width`.
    stop: usize,
    width: usize,
    patch: Patch<'a>,
}

impl<'a> Cells<'a> {
    #[inline]
    fn of(packed: Packed<'a>) -> Self {
        Self { packed, at: 0, stop: usize::MAX, width: 0, patch: Patch::default() }
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = Cell<'a>;

    #[inline]
    fn next(&mut self) -> Option<Cell<'a>> {
        self.at += 1;
        if self.at - 1 == self.stop {
            if let Some((_, changed)) = self.patch.next() {
                self.packed.next();
                self.stop = self.patch.next_field().unwrap_or(self.width);
                return Some(changed);
            }
            self.packed = self.patch.tail();
        }
        self.packed.next()
    }
}
