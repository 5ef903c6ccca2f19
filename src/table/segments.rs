//! Finds a row among a table's segments.

use super::segment::Segment;

/// `directory` has an entry for each run of this many rows.
const RUN: usize = 64;

#[derive(Clone, Debug, Default)]
pub(super) struct Segments {
    /// Each with the position of its first row.
    pub all: Vec<(usize, Segment)>,
    /// The segment in which each run of rows begins.
    directory: Vec<u32>,
    pub rows: usize,
}

impl Segments {
    /// Appends the row whose bytes `fill` writes.
    pub fn push(&mut self, line: u32, fill: impl FnOnce(&mut Segment)) {
        match self.all.last_mut() {
            None => self.append(Segment::default()),
            Some((_, last)) if last.is_full() => {
                let full = last.take();
                let room = std::mem::replace(last, full);
                self.append(room);
            }
            Some(_) => {}
        }
        if let Some((_, last)) = self.all.last_mut() {
            fill(last);
            last.end_row(line);
        }
        self.count_in(1);
    }

    pub fn append(&mut self, segment: Segment) {
        let rows = segment.len();
        self.all.push((self.rows, segment));
        self.count_in(rows);
    }

    /// Takes note of rows that were added to the last segment.
    fn count_in(&mut self, rows: usize) {
        self.rows += rows;
        self.directory.resize(self.rows.div_ceil(RUN), self.all.len() as u32 - 1);
    }

    /// A row's segment, and its position there.
    #[inline]
    pub fn locate(&self, at: usize) -> (&Segment, usize) {
        let mut index = self.directory[at / RUN] as usize;
        loop {
            let (first, segment) = &self.all[index];
            if at - first < segment.len() {
                return (segment, at - first);
            }
            index += 1;
        }
    }

    #[inline]
    pub fn bytes_of(&self, at: usize) -> &[u8] {
        let (segment, at) = self.locate(at);
        segment.bytes_of(at)
    }

    /// Quicker than `bytes_of` for each row.
    #[inline]
    pub fn bytes_from(&self, first: usize) -> impl Iterator<Item = &[u8]> {
        let skipped = self.directory.get(first / RUN).map_or(self.all.len(), |&index| index as usize);
        self.all[skipped..].iter().flat_map(move |(start, segment)| {
            (first.saturating_sub(*start)..segment.len()).map(|at| segment.bytes_of(at))
        })
    }
}
