//! Parquet files.

mod column;
mod nested;
mod pages;
mod time;
mod write;

use std::io::Read;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use parquet::column::reader::get_column_reader;
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use rayon::prelude::*;

use self::column::{Column, is_zoned};
use self::nested::{Nested, Node};
use self::pages::CheckedPages;
use self::write::SAMPLE_KEY;
pub use self::write::write;
use super::assemble::assemble;
use super::batch::Batch;
use super::limits::{self, Budget};
use super::request::Request;
use super::schema::Schema;
use super::shield::shielded;
use super::stored::{Collector, Stored};
use crate::table::Table;
use crate::value::ValueType;
use crate::words::visible;

/// Rows that are decoded at a time.
const RUN: usize = 1024;

struct Reader<'a> {
    file: SerializedFileReader<bytes::Bytes>,
    /// In the file's order.
    nodes: Vec<Node>,
    schema: Schema,
    budget: Budget,
    /// For the elements of all lists.
    elements: Arc<Budget>,
    request: Request<'a>,
}

/// Reads one of the table's fields.
enum Source<'a> {
    Flat(Box<Column>),
    Nested(Nested<'a>),
}

impl Source<'_> {
    fn decode(&mut self, rows: usize) -> Result<()> {
        match self {
            Self::Flat(column) => column.decode(rows),
            Self::Nested(_) => Ok(()),
        }
    }

    #[inline]
    fn cell(&mut self, row: usize) -> Result<Stored<'_>> {
        match self {
            Self::Flat(column) => column.cell(row),
            Self::Nested(nested) => nested.cell(),
        }
    }
}

pub fn read(mut input: impl Read, request: Request) -> Result<Table> {
    let mut bytes = Vec::with_capacity(request.size as usize);
    input.read_to_end(&mut bytes)?;
    let reader = shielded(|| Reader::new(bytes, request))?;
    let groups: Vec<_> = (0..reader.file.num_row_groups())
        .into_par_iter()
        .map(|at| shielded(|| reader.read_group(at)))
        .collect();

    let (mut batches, mut before) = (Vec::new(), 0);
    for group in groups {
        let mut group = group?;
        group.iter_mut().for_each(|batch| batch.segment.move_down(before));
        before += group.iter().map(|batch| batch.segment.len() as u32).sum::<u32>();
        batches.extend(group);
    }
    let mut table = assemble(&reader.schema, batches, vec!["Parquet".to_owned()])?;
    let mut notes = reader.file.metadata().file_metadata().key_value_metadata().into_iter().flatten();
    let sample = notes.find(|note| note.key == SAMPLE_KEY).and_then(|note| note.value.as_deref());
    table.origin.sample = sample.map(str::parse).transpose()?;
    Ok(table)
}

impl<'a> Reader<'a> {
    fn new(bytes: Vec<u8>, request: Request<'a>) -> Result<Self> {
        let size = bytes.len() as u64;
        let file = SerializedFileReader::new(bytes::Bytes::from(bytes))?;
        // A page is unpacked whole, before any of its rows can be counted.
        let unpacked = Budget::for_file(size);
        let mut chunks = file.metadata().row_groups().iter().flat_map(|group| group.columns());
        chunks.try_for_each(|chunk| unpacked.spend(chunk.uncompressed_size().unsigned_abs()))?;
        let declared = file.metadata().file_metadata().schema_descr();
        limits::check_columns(declared.num_columns())?;
        ensure!(declared.num_columns() > 0, "it has no columns");
        let nodes = Node::all(declared.root_schema())?;
        let names =
            declared.root_schema().get_fields().iter().map(|field| field.name().to_owned()).collect_vec();
        Ok(Self {
            schema: Schema::new(&names, request, "row")?,
            file,
            nodes,
            elements: Arc::new(Budget::for_file(size)),
            budget: Budget::for_file(size),
            request,
        })
    }

    fn open<'n>(&self, group: &dyn RowGroupReader, node: &'n Node, wanted: ValueType) -> Result<Source<'n>> {
        let column = |at: usize, wanted| -> Result<Column> {
            let descriptor = group.metadata().column(at).column_descr_ptr();
            let elements = (descriptor.max_rep_level() > 0).then(|| Arc::clone(&self.elements));
            let pages = Box::new(CheckedPages { pages: group.get_column_page_reader(at)?, elements });
            Ok(Column::new(&descriptor, get_column_reader(descriptor.clone(), pages), wanted))
        };
        if node.is_flat() {
            return Ok(Source::Flat(Box::new(column(node.leaves.start, wanted)?)));
        }
        let columns = node.leaves.clone().map(|at| column(at, ValueType::TEXT)).try_collect()?;
        Ok(Source::Nested(Nested::new(node, columns)))
    }

    /// Its rows are numbered from 1.
    fn read_group(&self, at: usize) -> Result<Vec<Batch<'_>>> {
        let group = self.file.get_row_group(at)?;
        let columns = self.schema.columns.iter();
        let mut columns: Vec<_> = columns
            .map(|column| self.open(&*group, &self.nodes[column.at], column.field.value_type))
            .try_collect()?;
        let in_column = |field: usize| format!("column {}", visible(&self.schema.columns[field].field.name));
        let rows = usize::try_from(group.metadata().num_rows())?;
        let share = group.metadata().compressed_size().unsigned_abs() / rows.div_ceil(RUN).max(1) as u64;
        let mut collector = Collector::new(&self.schema, &self.budget);
        for (field, column) in self.schema.columns.iter().enumerate() {
            let first = self.nodes[column.at].leaves.start;
            if column.field.value_type == ValueType::Timestamp
                && is_zoned(group.metadata().column(first).column_descr())
            {
                collector.mark_zoned(field);
            }
        }
        for start in (0..rows).step_by(RUN) {
            let run = start..rows.min(start + RUN);
            for (field, column) in columns.iter_mut().enumerate() {
                column.decode(run.len()).with_context(|| in_column(field))?;
            }
            for row in run {
                for (field, column) in columns.iter_mut().enumerate() {
                    let cell = column.cell(row - start).and_then(|cell| collector.push(field, cell));
                    cell.with_context(|| in_column(field))?;
                }
                collector.end_row(row as u32 + 1)?;
            }
            self.request.progress.advance(share)?;
        }
        collector.finish()
    }
}
