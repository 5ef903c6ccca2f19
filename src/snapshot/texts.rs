//! Gives types to rows that an engine has printed.

use std::sync::Arc;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;

use super::assemble::assemble;
use super::batch::Batch;
use super::limits;
use super::request::Request;
use super::schema::Schema;
use crate::model::FileOptions;
use crate::progress::Progress;
use crate::table::{BaseIndex, Field, Origin, Table};

const ROWS_IN_A_RUN: usize = 16_384;

/// As `read_over`, from a table whose fields are all text.
pub fn typed(
    base: Option<&Arc<dyn BaseIndex>>,
    texts: &Table,
    wanted: &[Field],
    progress: &Progress,
) -> Result<Table> {
    let options = &FileOptions { decimal_mark: Some(b'.'), ..FileOptions::default() };
    let names = texts.fields.iter().map(|field| field.name.clone()).collect_vec();
    let schema = Schema::new(&names, Request { wanted, options, progress, size: 0, base }, "row")?;
    let runs = (0..texts.len()).into_par_iter().step_by(ROWS_IN_A_RUN);
    let batches: Result<Vec<_>> =
        runs.map(|first| progress.advance(0).and_then(|()| run(&schema, texts, first))).collect();
    let mut table = assemble(&schema, batches?.into_iter().flatten().collect(), Vec::new())?;
    table.origin =
        Origin { file_order: std::mem::take(&mut table.origin.file_order), ..texts.origin.clone() };
    Ok(table)
}

fn run<'a>(schema: &'a Schema, texts: &Table, first: usize) -> Result<Vec<Batch<'a>>> {
    let (mut batches, mut batch, mut cells) = (Vec::new(), Batch::new(schema), Vec::new());
    for (line, row) in (first as u32 + 1..).zip(texts.rows_from(first).take(ROWS_IN_A_RUN)) {
        ensure!(row.own_bytes().len() <= limits::ROW, "row {line}: {}", limits::row_too_long());
        cells.clear();
        cells.extend(row.cells());
        for (field, column) in schema.columns.iter().enumerate() {
            match cells[column.at] {
                Some(text) => batch.push_text(field, text),
                None => batch.segment.push_cell(None),
            }
        }
        batch.segment.end_row(line);
        if batch.segment.is_full() {
            batches.push(batch.take());
        }
    }
    batches.push(batch.take());
    Ok(batches)
}
