//! Joins batches into a table, once every column has settled its ambiguous cells.

use anyhow::{Result, bail};
use itertools::Itertools;
use rayon::prelude::*;

use super::batch::Batch;
use super::schema::Schema;
use crate::table::{Field, Table};
use crate::value::{Convention, Misfit, ValueType};
use crate::words::{count, visible};

const SET_DATE_FORMAT: &str =
    "set `date_format: DD/MM/YYYY` or `date_format: MM/DD/YYYY` for this file in the model";
const SET_DECIMAL_MARK: &str =
    "set `decimal_mark: \".\"` or `decimal_mark: \",\"` for this file in the model";

pub fn assemble(schema: &Schema, mut batches: Vec<Batch>, mut notes: Vec<String>) -> Result<Table> {
    let fields = 0..schema.columns.len();
    let shown: Vec<_> = fields.clone().map(|field| shown(schema, &batches, field)).try_collect()?;
    let doubts_point = schema.doubts_point || shown.contains(&Some(Convention::DecimalComma));
    let conventions: Vec<_> = fields
        .map(|field| shown[field].map_or_else(|| assumed(schema, &batches, field, doubts_point), Ok))
        .try_collect()?;
    batches.par_iter_mut().for_each(|batch| batch.settle(&conventions));
    notes
        .extend(shown.iter().flatten().filter_map(|&convention| note(convention)).unique().map(String::from));

    let mut table = Table::new(schema.columns.iter().map(|column| column.field.clone()).collect());
    table.origin.file_order.sort_by_key(|&field| schema.columns[field].at);
    table.origin.notes = notes;
    table.base = schema.base.as_ref().map(|index| index.base());
    let zoned = (0..table.fields.len())
        .filter(|&at| batches.iter().any(|batch| batch.tallies.get(&at).is_some_and(|it| it.is_zoned)));
    let zoned = zoned.map(|at| table.fields[at].name.clone()).collect();
    for batch in batches {
        append(&mut table, batch);
    }
    let mut table = without_filler(table, schema);
    table.origin.zoned = zoned;
    table.doubts_point = doubts_point;
    Ok(table)
}

/// A note on what a reader left out, if it left out any.
pub fn skipped(number: usize, what: &str) -> Option<String> {
    (number > 0).then(|| format!("skipped {}", count(number, what)))
}

/// The convention that a column's cells show, if any do.
fn shown(schema: &Schema, batches: &[Batch], field: usize) -> Result<Option<Convention>> {
    let mut evidence = batches.iter().flat_map(|batch| {
        let cells = batch.tallies.get(&field).into_iter().flat_map(|tally| &tally.evidence);
        cells.map(|(convention, row, text)| (*convention, batch.segment.line(*row as usize), text))
    });
    let Some((convention, line, text)) = evidence.next() else { return Ok(None) };
    let Some((_, other_line, other)) = evidence.find(|(other, ..)| *other != convention) else {
        return Ok(Some(convention));
    };
    let (unit, field) = (schema.unit, &schema.columns[field].field);
    bail!(
        "column {} is written in two ways, {} on {unit} {line} and {} on {unit} {other_line}; correct one, or {}",
        visible(&field.name),
        excerpt(text),
        excerpt(other),
        setting(field)
    )
}

/// Where no cell decides, `1.234` has a decimal point unless the file gives cause for doubt. All else is refused.
fn assumed(schema: &Schema, batches: &[Batch], at: usize, doubts_point: bool) -> Result<Convention> {
    let field = &schema.columns[at].field;
    for batch in batches {
        for &row in batch.tallies.get(&at).into_iter().flat_map(|tally| &tally.ambiguous) {
            let text = batch.segment.row(row as usize).text(at).unwrap_or_default();
            if is_time(field) || doubts_point || text.contains(',') {
                bail!(
                    "{} {}, column {}: {} {}, and no other cell of the column tells; {}",
                    schema.unit,
                    batch.segment.line(row as usize),
                    visible(&field.name),
                    excerpt(text),
                    Misfit::Ambiguous.explain(field.value_type),
                    setting(field)
                );
            }
        }
    }
    Ok(Convention::DecimalPoint)
}

fn append(table: &mut Table, batch: Batch) {
    let first = table.len() as u32;
    for (&at, tally) in &batch.tallies {
        let flaws = &mut table.flaws[at];
        if let (Some(&(row, misfit)), true) = (tally.bad.first(), flaws.bad.is_empty()) {
            let text = batch.segment.row(row as usize).text(at).unwrap_or_default();
            flaws.reason = reason(&table.fields[at], text, misfit);
        }
        flaws.bad.extend(tally.bad.iter().map(|(row, _)| first + row));
        flaws.rounded.extend(tally.rounded.iter().map(|row| first + row));
    }

    table.append(batch.segment);
}

fn reason(field: &Field, text: &str, misfit: Misfit) -> String {
    const NULL_WORDS: [&str; 10] =
        ["null", "(null)", "<null>", "na", "n/a", "#n/a", "nan", "nat", "none", "-"];
    let way_out = match misfit {
        Misfit::Malformed if NULL_WORDS.contains(&text.trim().to_lowercase().as_str()) => {
            "if it means NULL, list it under `null_text` for this file in the model"
        }
        Misfit::Malformed
            if is_time(field) && text.parse().is_ok_and(|days: f64| (1e4..1e5).contains(&days)) =>
        {
            "it looks like a spreadsheet's day number, so format the column as dates and save it again"
        }
        Misfit::Malformed if is_time(field) => "correct it, or set `date_format` for this file in the model",
        Misfit::ShortYear => {
            "export four digits, or set a `date_format` such as DD/MM/YY for this file in the model"
        }
        Misfit::TimeOfDay => "make the column a timestamp",
        Misfit::TooLarge if is_time(field) => {
            "years run from 1 to 9999, so correct it or make the column text"
        }
        Misfit::Null => {
            return "NULL is not allowed in a `not_null` column; give the cell a value, or remove `not_null`"
                .to_owned();
        }
        Misfit::TooLong
        | Misfit::TooLongInUtf16
        | Misfit::MoreBytes(_)
        | Misfit::TooLarge
        | Misfit::Outside(..) => "correct it, or widen the column's type",
        Misfit::Nul => "remove it from the export",
        _ => "correct it, or change the column's type",
    };
    format!("{} {}; {way_out}", excerpt(text), misfit.explain(field.value_type))
}

/// Drops columns with neither a name nor a value, which a delimiter at the end of each line makes.
fn without_filler(table: Table, schema: &Schema) -> Table {
    let mut kept = schema.columns.iter().map(|column| column.named).collect_vec();
    if kept.contains(&false) {
        for row in table.rows() {
            kept.iter_mut().zip(row.cells()).for_each(|(kept, cell)| *kept |= cell.is_some());
        }
    }
    if !kept.contains(&false) {
        return table;
    }
    let positions = kept.iter().positions(|&kept| kept).collect_vec();
    let mut narrow = Table::new(positions.iter().map(|&at| table.fields[at].clone()).collect());
    narrow.flaws = positions.iter().map(|&at| table.flaws[at].clone()).collect();
    narrow.origin.file_order.sort_by_key(|&field| schema.columns[positions[field]].at);
    narrow.origin.notes.clone_from(&table.origin.notes);
    for (at, row) in table.rows().enumerate() {
        narrow.push(table.line(at), row.cells().zip(&kept).filter_map(|(cell, kept)| kept.then_some(cell)));
    }
    narrow
}

fn note(convention: Convention) -> Option<&'static str> {
    match convention {
        Convention::DecimalPoint => None,
        Convention::DecimalComma => Some("decimal commas"),
        Convention::MonthFirst => Some("dates with the month first"),
        Convention::DayFirst => Some("dates with the day first"),
    }
}

fn setting(field: &Field) -> &'static str {
    if is_time(field) { SET_DATE_FORMAT } else { SET_DECIMAL_MARK }
}

fn is_time(field: &Field) -> bool {
    matches!(field.value_type, ValueType::Date | ValueType::Timestamp)
}

/// A cell in a message, cut short if it is long.
fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("`{}…`", visible(&text[..end])),
        None => format!("`{}`", visible(text)),
    }
}
