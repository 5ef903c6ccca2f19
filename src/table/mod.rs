//! Rows of canonical text, packed so that a million of them take about as much memory as their file.

mod names;
mod row;
mod sort;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::value::{Capacity, Misfit, Parser, ValueType, canonical_under};
use crate::words::same_name;
pub use names::NameIndex;
pub use row::{Cell, Cells, Column, Row, shared_length};
pub(crate) use row::{Packer, SEGMENT, Segment};
pub use sort::{ROWS_FOR_A_THREAD, sorted};

/// `Table::directory` has an entry for each run of this many rows.
const RUN: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// As the file spells it, without edge spaces.
    pub name: String,
    pub value_type: ValueType,
    /// Whether edge spaces are left out when a text's length is checked. They are kept in the cell.
    pub trim: bool,
    pub capacity: Capacity,
}

impl Field {
    pub fn new(name: impl Into<String>, value_type: ValueType) -> Self {
        Self { name: name.into(), value_type, trim: false, capacity: Capacity::default() }
    }

    pub fn parser(&self) -> Parser {
        Parser { trim: self.trim, capacity: self.capacity, ..Parser::new(self.value_type) }
    }

    /// The cell for a value that a user typed.
    pub fn canonical(&self, text: Option<&str>) -> Result<Option<String>> {
        ensure!(text.is_some() || !self.capacity.not_null, "NULL {}", Misfit::Null.explain(self.value_type));
        text.map(|text| canonical_under(self.parser(), text)).transpose()
    }
}

/// Where a table came from, and how it was read.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub path: PathBuf,
    /// Such as `CSV`, `semicolons`, `skipped 2 rows above the header`.
    pub notes: Vec<String>,
    /// The fields' positions in the order in which the file has them.
    pub file_order: Vec<usize>,
    /// The file's name and the field's, where a column was read under its new name.
    pub renamed: Vec<(String, String)>,
    /// The columns whose timestamps came with a zone or an offset.
    pub zoned: Vec<String>,
    /// The columns that a SQLite table declares NOT NULL.
    pub required: Vec<Required>,
    /// The columns that the load which made this table leaves to their defaults.
    pub defaulted: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Required {
    pub name: String,
    pub has_default: bool,
}

/// The cells of one field that did not go into it as they were.
#[derive(Clone, Debug, Default)]
pub struct Flaws {
    /// Rows, in order, whose cell does not fit the type or the capacity. The cell keeps the file's text.
    pub bad: Vec<u32>,
    /// Why the first of them does not fit, and the way out.
    pub reason: String,
    /// Rows, in order, whose decimal was rounded to its scale.
    pub rounded: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub fields: Vec<Field>,
    /// One for each field.
    pub flaws: Vec<Flaws>,
    pub origin: Origin,
    /// Whether `1.234` would be ambiguous in its file.
    pub(crate) doubts_point: bool,
    /// Each with the position of its first row.
    segments: Vec<(usize, Segment)>,
    /// The segment in which each run of rows begins.
    directory: Vec<u32>,
    len: usize,
}

impl Table {
    pub fn new(fields: Vec<Field>) -> Self {
        let origin = Origin { file_order: (0..fields.len()).collect(), ..Origin::default() };
        Self { flaws: vec![Flaws::default(); fields.len()], fields, origin, ..Self::default() }
    }

    /// Appends a row of one canonical cell for each field.
    pub fn push<'a>(&mut self, line: u32, cells: impl IntoIterator<Item = Cell<'a>>) {
        self.push_with(line, |segment| cells.into_iter().for_each(|cell| segment.push_cell(cell)));
    }

    /// The same rows with further fields, which are NULL.
    #[must_use]
    pub fn widened(&self, more: &[Field]) -> Self {
        let mut wide = Self::new([&self.fields, more].concat());
        wide.flaws[..self.flaws.len()].clone_from_slice(&self.flaws);
        wide.origin =
            Origin { file_order: std::mem::take(&mut wide.origin.file_order), ..self.origin.clone() };
        for (at, row) in self.rows().enumerate() {
            wide.push(self.line(at), row.cells().chain(more.iter().map(|_| None)));
        }
        wide
    }

    /// Appends a row of a table with the same fields.
    pub fn push_row(&mut self, line: u32, row: Row) {
        self.push_with(line, |segment| segment.push_cells(row));
    }

    fn push_with(&mut self, line: u32, fill: impl FnOnce(&mut Segment)) {
        match self.segments.last_mut() {
            None => self.append(Segment::default()),
            Some((_, last)) if last.is_full() => {
                let full = last.take();
                let room = std::mem::replace(last, full);
                self.append(room);
            }
            Some(_) => {}
        }
        if let Some((_, last)) = self.segments.last_mut() {
            fill(last);
            last.end_row(line);
        }
        self.count_in(1);
    }

    /// Appends the rows of a table with the same fields, without copying them.
    pub fn extend(&mut self, other: Self) {
        other.segments.into_iter().for_each(|(_, segment)| self.append(segment));
    }

    pub(crate) fn append(&mut self, segment: Segment) {
        let rows = segment.len();
        self.segments.push((self.len, segment));
        self.count_in(rows);
    }

    /// Takes note of rows that were added to the last segment.
    fn count_in(&mut self, rows: usize) {
        self.len += rows;
        self.directory.resize(self.len.div_ceil(RUN), self.segments.len() as u32 - 1);
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The bytes that its rows take.
    pub fn size(&self) -> u64 {
        self.segments.iter().map(|(_, segment)| segment.size() as u64).sum()
    }

    #[inline]
    pub fn row(&self, at: usize) -> Row<'_> {
        let (segment, at) = self.locate(at);
        segment.row(at)
    }

    /// Starts to fetch from memory where a row is, so that a later `row` does not wait.
    #[inline]
    pub fn prefetch_place(&self, at: usize) {
        let (segment, at) = self.locate(at);
        segment.prefetch_place(at);
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.segments.iter().flat_map(|(_, segment)| segment.rows())
    }

    pub fn par_rows(&self) -> impl ParallelIterator<Item = Row<'_>> {
        self.segments.par_iter().flat_map_iter(|(_, segment)| segment.rows())
    }

    /// Quicker than `row` for each of them.
    #[inline]
    pub fn rows_from(&self, first: usize) -> impl Iterator<Item = Row<'_>> {
        let skipped = self.directory.get(first / RUN).map_or(self.segments.len(), |&index| index as usize);
        let segments = self.segments[skipped..].iter();
        segments.flat_map(move |(start, segment)| segment.rows_from(first.saturating_sub(*start)))
    }

    /// The line of the file on which a row starts, from 1; the row's number where a format has no lines.
    pub fn line(&self, at: usize) -> u32 {
        let (segment, at) = self.locate(at);
        segment.line(at)
    }

    #[inline]
    fn locate(&self, at: usize) -> (&Segment, usize) {
        let mut index = self.directory[at / RUN] as usize;
        loop {
            let (first, segment) = &self.segments[index];
            if at - first < segment.len() {
                return (segment, at - first);
            }
            index += 1;
        }
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| same_name(&field.name, name))
    }

    /// Quicker than `position` for many names.
    pub fn name_index(&self) -> NameIndex {
        NameIndex::new(self.fields.iter().map(|field| field.name.as_str()))
    }

    /// One field's cells that are neither NULL nor empty. Walks each row, so prefer `columns` for many fields.
    pub fn values(&self, at: usize) -> impl Iterator<Item = &[u8]> {
        self.rows().filter_map(move |row| row.cell(at)).filter(|cell| !cell.is_empty())
    }

    /// One column for each field.
    pub fn columns(&self) -> Vec<Column> {
        let mut columns = vec![Column::default(); self.fields.len()];
        for row in self.rows() {
            columns.iter_mut().zip(row.cells()).for_each(|(column, cell)| column.push(cell));
        }
        columns
    }
}
