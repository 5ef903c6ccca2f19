//! A run of packed rows, with the lines of the file that they came from.

use prefetch_index::prefetch_index;

use super::cell::{Cell, LONG, NULL, PATCH, Packed};
use crate::value::{ValueType, WINDOW, Window};

/// Bytes in a segment: few enough for a core's cache, and just under a size that allocators serve without waste.
pub(crate) const SEGMENT: usize = 248 << 10;

/// A run of rows that one thread packed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Segment {
    /// Only the first `used` are rows; the rest is room.
    bytes: Vec<u8>,
    used: usize,
    ends: Vec<u32>,
    /// Each row that is not on the line after the row before, and by how much its line exceeds its position.
    jumps: Vec<(u32, u32)>,
}

/// Appends cells to a segment through a position that can stay in a register.
pub(crate) struct Packer<'a> {
    room: &'a mut [u8],
}

impl Packer<'_> {
    /// The longest text for `try_push_short`.
    pub const SHORT: usize = 32;

    /// Appends the first `length` bytes of `text` as they are, or NULL for none. False if that takes more room.
    #[inline(always)]
    pub fn try_push_short(&mut self, text: &Window, length: usize) -> bool {
        self.try_push_with(|out| {
            out[..Self::SHORT].copy_from_slice(&text[..Self::SHORT]);
            Some(length)
        })
    }

    /// The same for any type and length. False also if it takes the parser.
    #[inline(always)]
    pub fn try_push(&mut self, value_type: ValueType, text: &Window, length: usize) -> bool {
        self.try_push_with(
            #[inline(always)]
            |out| value_type.spell_quickly(text, length, out),
        )
    }

    #[inline(always)]
    fn try_push_with(&mut self, spell: impl FnOnce(&mut Window) -> Option<usize>) -> bool {
        let Some([mark, out @ ..]) = self.room.first_chunk_mut::<{ WINDOW + 1 }>() else { return false };
        let Some(length) = spell(out) else { return false };
        *mark = std::hint::select_unpredictable(length == 0, NULL, length as u8);
        self.room = &mut std::mem::take(&mut self.room)[1 + length..];
        true
    }
}

impl Segment {
    #[inline(always)]
    pub fn pack<T>(&mut self, fill: impl FnOnce(&mut Packer) -> T) -> T {
        self.make_room(WINDOW + 1);
        let mut packer = Packer { room: &mut self.bytes[self.used..] };
        let outcome = fill(&mut packer);
        let left = packer.room.len();
        self.used = self.bytes.len() - left;
        outcome
    }

    #[inline]
    pub fn push_cell(&mut self, cell: Cell) {
        let Some(text) = cell else { return self.extend(&[NULL]) };
        if text.len() < usize::from(PATCH) {
            self.extend(&[text.len() as u8]);
        } else {
            self.extend(&[LONG]);
            self.extend(&(text.len() as u32).to_le_bytes());
        }
        self.extend(text);
    }

    #[inline(always)]
    pub(super) fn extend(&mut self, bytes: &[u8]) {
        self.make_room(bytes.len());
        self.bytes[self.used..][..bytes.len()].copy_from_slice(bytes);
        self.used += bytes.len();
    }

    #[inline(always)]
    fn make_room(&mut self, size: usize) {
        if self.bytes.len() < self.used + size {
            self.bytes.resize(self.used + size + 4096, 0);
        }
    }

    #[inline]
    pub fn end_row(&mut self, line: u32) {
        let at = self.len() as u32;
        if self.jumps.last().is_none_or(|&(_, lead)| lead != line.wrapping_sub(at)) {
            self.jumps.push((at, line.wrapping_sub(at)));
        }
        self.ends.push(self.used as u32);
    }

    pub fn line(&self, at: usize) -> u32 {
        let (_, lead) = self.jumps[self.jumps.partition_point(|&(row, _)| row as usize <= at) - 1];
        lead.wrapping_add(at as u32)
    }

    /// For rows whose lines were counted from the start of their part of the file.
    pub fn move_down(&mut self, lines: u32) {
        self.jumps.iter_mut().for_each(|(_, lead)| *lead = lead.wrapping_add(lines));
    }

    /// Moves the rows to a segment with no room to spare, and keeps this one's room for the next rows.
    pub fn take(&mut self) -> Self {
        let Self { bytes, used, ends, jumps } = self;
        let taken =
            Self { bytes: bytes[..*used].to_vec(), used: *used, ends: ends.clone(), jumps: jumps.clone() };
        self.clear();
        taken
    }

    /// Drops the rows, and keeps their room.
    pub(super) fn clear(&mut self) {
        self.used = 0;
        self.ends.clear();
        self.jumps.clear();
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_full(&self) -> bool {
        self.used >= SEGMENT
    }

    pub fn size(&self) -> usize {
        self.used
    }

    #[inline]
    pub(super) fn bytes_of(&self, at: usize) -> &[u8] {
        let start = at.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start as usize..self.ends[at] as usize]
    }

    #[inline]
    pub fn prefetch_place(&self, at: usize) {
        prefetch_index(&self.ends, at);
    }
}

/// The cells of one field, packed like those of a row.
#[derive(Clone, Default)]
pub struct Column(Segment);

impl Column {
    pub(crate) fn push(&mut self, cell: Cell) {
        self.0.push_cell(cell);
    }

    /// The cells that are neither NULL nor empty.
    pub fn values(&self) -> impl Iterator<Item = &[u8]> + Clone {
        Packed(&self.0.bytes[..self.0.used]).flatten().filter(|cell| !cell.is_empty())
    }
}
