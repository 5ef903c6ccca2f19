//! The type that a column of text most likely has.

use itertools::Itertools;
use rayon::prelude::*;

use super::assemble::assemble;
use super::batch::Batch;
use super::request::Request;
use super::schema::Schema;
use crate::model::FileOptions;
use crate::progress::Progress;
use crate::table::{Column, Field, Table};
use crate::value::ValueType;

const MOST_DIGITS: usize = 38;

/// A column that was read as text.
pub struct Guess {
    /// With the narrowest type that every cell fits, so that reading the file with it finds no flaw.
    pub field: Field,
    /// The type if a cell such as `2,2` is known to be a number and not a list.
    pub as_numbers: ValueType,
    pub column: Column,
}

/// One guess for each field.
///
/// Codes stay text: numbers with leading zeros or a plus sign, `Y` and `N`, and a column with no values.
pub fn guess_types(table: &Table) -> Vec<Guess> {
    let (fields, has_semicolons) = (table.fields.clone(), table.doubts_point);
    let columns = table.columns();
    // A column that is read with decimal commas makes `1.234` ambiguous in the others.
    let has_comma = |cell: &[u8]| cell.contains(&b',') && looks_like_a_quantity(cell);
    let doubts_point = has_semicolons || columns.par_iter().any(|column| cells(column).any(has_comma));
    let guess = |(field, column): (Field, Column)| {
        let as_numbers = narrowest(&field, &column, doubts_point);
        let is_number =
            matches!(as_numbers, ValueType::Integer | ValueType::Decimal { .. } | ValueType::Float);
        let is_list = is_number && !has_semicolons && may_be_lists(&column);
        let value_type = if is_list { ValueType::TEXT } else { as_numbers };
        Guess { field: Field { value_type, ..field }, as_numbers, column }
    };
    fields.into_par_iter().zip(columns).map(guess).collect()
}

fn cells(column: &Column) -> impl Iterator<Item = &[u8]> {
    column.values().map(<[u8]>::trim_ascii).filter(|cell| !cell.is_empty())
}

fn narrowest(field: &Field, column: &Column, doubts_point: bool) -> ValueType {
    let is_truth = |cell: &[u8]| cell.eq_ignore_ascii_case(b"true") || cell.eq_ignore_ascii_case(b"false");
    // This also keeps a column of nothing but `Infinity` from being a date.
    if !cells(column).any(|cell| is_truth(cell) || cell.iter().any(u8::is_ascii_digit)) {
        return ValueType::TEXT;
    }
    let candidates = if cells(column).all(is_truth) {
        vec![ValueType::Boolean]
    } else if cells(column).all(looks_like_a_quantity) {
        number_types(cells(column))
    } else {
        vec![]
    };
    let mut candidates = candidates.into_iter().chain([ValueType::Date, ValueType::Timestamp]);
    let fits = |&value_type: &ValueType| {
        let is_decimal = matches!(value_type, ValueType::Decimal { scale: 3, .. });
        fits(cells(column), &Field { value_type, ..field.clone() }, doubts_point || !is_decimal)
    };
    candidates.find(fits).unwrap_or(ValueType::TEXT)
}

/// Whether some cell has a decimal comma, but the cells are not amounts with one number of decimals, two or more.
fn may_be_lists(column: &Column) -> bool {
    let after_comma = |cell: &[u8]| {
        let mark = cell.iter().rposition(|byte| b".,".contains(byte))?;
        (cell[mark] == b',').then(|| cell.len() - mark - 1)
    };
    let decimals = || cells(column).map(after_comma);
    // Three digits after a comma may be thousands.
    decimals().flatten().any(|decimals| decimals != 3)
        && !matches!(decimals().all_equal_value(), Ok(Some(2..)))
}

fn looks_like_a_quantity(cell: &[u8]) -> bool {
    let unsigned = cell.strip_prefix(b"-").unwrap_or(cell);
    // `12E4` is more often a code than a number.
    let is_code = matches!(unsigned, [b'0', b'0'..=b'9', ..] | [b'+', ..] | [.., b'-'])
        || unsigned.iter().any(|byte| b"eE".contains(byte))
            && !unsigned.iter().any(|byte| b".+-".contains(byte));
    !is_code && unsigned.iter().all(|byte| byte.is_ascii_digit() || b".,eE+-".contains(byte))
}

fn number_types<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Vec<ValueType> {
    let digits = |text: &[u8]| text.iter().filter(|byte| byte.is_ascii_digit()).count();
    let (mut whole, mut scale) = (0, 0);
    for cell in cells {
        if cell.iter().any(|byte| b"eE".contains(byte)) {
            return vec![ValueType::Float];
        }
        let mark = cell.iter().rposition(|byte| b".,".contains(byte)).unwrap_or(cell.len());
        let decimals = digits(&cell[mark..]);
        // Three digits after the last mark may be thousands.
        whole = whole.max(digits(if decimals == 3 { cell } else { &cell[..mark] }));
        scale = scale.max(decimals);
    }
    // Leave room for larger values than this file happens to have.
    let precision = if whole + scale <= 18 { 18 } else { MOST_DIGITS as u8 };
    match scale {
        _ if whole + scale > MOST_DIGITS => vec![],
        0 => vec![ValueType::Integer, ValueType::Decimal { precision, scale: 0 }],
        // pandas writes the integers of a column with gaps as 19.0.
        1 => vec![ValueType::Integer, ValueType::Decimal { precision, scale: 1 }],
        13.. => vec![ValueType::Float],
        _ => vec![ValueType::Decimal { precision, scale: scale as u8 }],
    }
}

/// Reads the cells as a file's would be read.
fn fits<'a>(cells: impl Iterator<Item = &'a [u8]>, field: &Field, doubts_point: bool) -> bool {
    let (options, progress) = (&FileOptions::default(), &Progress::default());
    let request = Request { wanted: std::slice::from_ref(field), options, progress, size: 0, base: None };
    let Ok(schema) = Schema::new(std::slice::from_ref(&field.name), request, "row") else { return false };
    let schema = Schema { doubts_point, ..schema };
    let mut batch = Batch::new(&schema);
    for cell in cells {
        batch.push_text(0, cell);
        batch.segment.end_row(0);
        if batch.tallies.values().any(|tally| !tally.bad.is_empty()) {
            return false;
        }
    }
    let table = assemble(&schema, vec![batch], Vec::new());
    table.is_ok_and(|table| table.flaws[0].bad.is_empty() && table.flaws[0].rounded.is_empty())
}

pub fn is_uuid(cell: &str) -> bool {
    let fits = |(at, byte): (usize, u8)| {
        if matches!(at, 8 | 13 | 18 | 23) { byte == b'-' } else { byte.is_ascii_hexdigit() }
    };
    cell.len() == 36 && cell.bytes().enumerate().all(fits)
}

/// `{}` alone is also PostgreSQL's empty array, but a column of nothing else is rare.
pub fn is_json(cell: &str) -> bool {
    cell.starts_with(['{', '[']) && serde_json::from_str::<serde::de::IgnoredAny>(cell).is_ok()
}
