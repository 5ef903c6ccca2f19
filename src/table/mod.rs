//! Rows of canonical text, packed so that a million of them take about as much memory as their file.

mod cell;
mod fetch;
mod names;
mod patch;
mod patching;
mod row;
mod segment;
mod segments;
mod sort;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::model::{DeclaredTable, Share};
use crate::value::{Capacity, Misfit, Parser, ValueType, canonical_under};
use crate::words::same_name;
pub use cell::{Cell, shared_length};
pub use fetch::AHEAD;
pub use names::NameIndex;
pub use patch::Base;
pub use patching::BaseIndex;
pub use row::{Cells, Row};
pub use segment::Column;
pub(crate) use segment::{Packer, SEGMENT, Segment};
use segments::Segments;
pub use sort::{ROWS_FOR_A_THREAD, sorted};

/// Few enough for their base rows to stay in the processor's nearest cache.
const ROWS_AHEAD: usize = 64;
const ROWS_MEASURED: usize = 2_048;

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
    /// The columns that a database declares NOT NULL.
    pub required: Vec<Required>,
    /// The columns that the load which made this table leaves to their defaults.
    pub defaulted: Vec<String>,
    /// What the catalog says about a live table.
    pub declared: Option<Arc<DeclaredTable>>,
    /// Set if it holds only some of the members.
    pub sample: Option<Share>,
    /// How many rows a live table has, if none was read.
    pub rows_in_warehouse: Option<usize>,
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
    /// Shared with the tables whose base this is.
    segments: Arc<Segments>,
    /// What the rows that are stored as patches refer to.
    pub(crate) base: Option<Base>,
}

impl Table {
    pub fn new(fields: Vec<Field>) -> Self {
        let origin = Origin { file_order: (0..fields.len()).collect(), ..Origin::default() };
        Self { flaws: vec![Flaws::default(); fields.len()], fields, origin, ..Self::default() }
    }

    /// One with no rows, to which `push_row` can add those of `other` as they are stored.
    pub fn with_base_of(fields: Vec<Field>, other: &Self) -> Self {
        Self { base: other.base.clone(), ..Self::new(fields) }
    }

    /// Its first `width` fields, as the base of another table.
    pub fn as_base(&self, width: usize) -> Option<Base> {
        let (segments, is_whole_row) = (Arc::clone(&self.segments), width == self.fields.len());
        (self.base.is_none() && width <= self.fields.len()).then_some(Base { segments, width, is_whole_row })
    }

    /// Whether `Row::base_row` is a row of `other`, and `Row::equals_base` speaks of `width` fields.
    pub fn has_base(&self, other: &Self, width: usize) -> bool {
        other.as_base(width).is_some_and(|base| self.is_based_on(&base))
    }

    fn is_based_on(&self, base: &Base) -> bool {
        self.base.as_ref().is_some_and(|own| own.is(base))
    }

    /// Appends a row of one canonical cell for each field.
    pub fn push<'a>(&mut self, line: u32, cells: impl IntoIterator<Item = Cell<'a>>) {
        let fill = |segment: &mut Segment| cells.into_iter().for_each(|cell| segment.push_cell(cell));
        Arc::make_mut(&mut self.segments).push(line, fill);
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
        if row.base_row().is_none() || row.base.is_some_and(|base| self.is_based_on(base)) {
            Arc::make_mut(&mut self.segments).push(line, |segment| segment.extend(row.bytes));
        } else {
            self.push(line, row.cells());
        }
    }

    /// Appends the rows of a table with the same fields, without copying them if it has the same base or none.
    pub fn extend(&mut self, other: Self) {
        if other.base.as_ref().is_none_or(|base| self.is_based_on(base)) {
            Arc::unwrap_or_clone(other.segments)
                .all
                .into_iter()
                .for_each(|(_, segment)| self.append(segment));
        } else {
            other.rows().enumerate().for_each(|(at, row)| self.push_row(other.line(at), row));
        }
    }

    pub(crate) fn append(&mut self, segment: Segment) {
        Arc::make_mut(&mut self.segments).append(segment);
    }

    pub fn len(&self) -> usize {
        self.segments.rows
    }

    /// With those that were left in a warehouse.
    pub fn rows_in_all(&self) -> usize {
        self.origin.rows_in_warehouse.unwrap_or(self.len())
    }

    /// The rows that are chosen, with their lines and their flaws.
    #[must_use]
    pub fn filtered(&self, is_chosen: &[bool]) -> Self {
        let mut table = Self { origin: self.origin.clone(), ..Self::new(self.fields.clone()) };
        let chosen: Vec<u32> =
            (0..).zip(is_chosen).filter_map(|(at, is_chosen)| is_chosen.then_some(at)).collect();
        chosen.iter().for_each(|&at| table.push_row(self.line(at as usize), self.row(at as usize)));
        let kept = |rows: &[u32]| {
            rows.iter().filter_map(|row| Some(chosen.binary_search(row).ok()? as u32)).collect()
        };
        let flaws =
            |it: &Flaws| Flaws { bad: kept(&it.bad), reason: it.reason.clone(), rounded: kept(&it.rounded) };
        table.flaws = self.flaws.iter().map(flaws).collect();
        table
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The bytes that its rows take when they are whole. Of a large table of patches, a sample tells.
    pub fn size(&self) -> u64 {
        if self.base.is_none() {
            return self.segments.all.iter().map(|(_, segment)| segment.size() as u64).sum();
        }
        let sample = (0..self.len()).step_by(self.len().div_ceil(ROWS_MEASURED).max(1));
        let (rows, cells) = (sample.len().max(1) as u64, sample.flat_map(|at| self.row(at).cells()));
        cells.map(|cell| 1 + cell.map_or(0, <[u8]>::len) as u64).sum::<u64>() * self.len() as u64 / rows
    }

    #[inline]
    fn read<'a>(&'a self, bytes: &'a [u8]) -> Row<'a> {
        Row { bytes, base: self.base.as_ref() }
    }

    #[inline]
    pub fn row(&self, at: usize) -> Row<'_> {
        self.read(self.segments.bytes_of(at))
    }

    /// Quicker than `row` for each of up to some thousands that lie far apart.
    #[inline]
    pub fn fetched<'a>(&'a self, rows: &[Option<u32>]) -> impl Iterator<Item = Option<Row<'a>>> + use<'a> {
        fetch::fetched(&self.segments, self.base.as_ref(), rows)
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.rows_from(0)
    }

    pub fn par_rows(&self) -> impl ParallelIterator<Item = Row<'_>> {
        let segments = self.segments.all.par_iter();
        segments.flat_map_iter(|(_, segment)| segment.rows().map(|row| self.read(row.bytes)))
    }

    /// Quicker than `row` for each of them.
    #[inline]
    pub fn rows_from(&self, first: usize) -> impl Iterator<Item = Row<'_>> {
        self.segments.bytes_from(first).map(|bytes| self.read(bytes))
    }

    /// For reading every cell of each. The cells that patches share lie all over their base, and are fetched ahead.
    pub fn read_ahead(&self, rows: Range<usize>) -> impl Iterator<Item = Row<'_>> {
        rows.clone().step_by(ROWS_AHEAD).flat_map(move |first| {
            let run = move || self.rows_from(first).take(ROWS_AHEAD.min(rows.end - first));
            if let Some(base) = &self.base {
                fetch::fetched(&base.segments, None, &run().map(Row::base_row).collect::<Vec<_>>())
                    .for_each(drop);
            }
            run()
        })
    }

    /// The line of the file on which a row starts, from 1; the row's number where a format has no lines.
    pub fn line(&self, at: usize) -> u32 {
        let (segment, at) = self.segments.locate(at);
        segment.line(at)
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

#[cfg(test)]
mod tests;
