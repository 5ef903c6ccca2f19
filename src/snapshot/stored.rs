//! Cells of the formats that know their own types.

use anyhow::{Result, ensure};

use super::batch::Batch;
use super::limits;
use super::schema::Schema;
use crate::table::Field;
use crate::value::{Convention, Moment, ValueType, write_date, write_decimal, write_timestamp};

#[derive(Clone, Copy)]
pub enum Stored<'a> {
    Null,
    Text(&'a str),
    /// Text that is known to be ASCII, which spares a slower check.
    Ascii(&'a [u8]),
    /// Shown as hexadecimal digits.
    Binary(&'a [u8]),
    Boolean(bool),
    /// A count of units, and how many of its digits are decimals.
    Decimal(i128, u8),
    /// With a decimal point, and perhaps an exponent.
    Number(&'a str),
    Float(f64),
    Date(jiff::civil::Date),
    Timestamp(Moment),
}

impl Stored<'_> {
    /// Spells the value for a field of the given type.
    pub fn spell(self, value_type: ValueType, out: &mut Vec<u8>) {
        match self {
            Self::Null => {}
            Self::Text(text) | Self::Number(text) => out.extend_from_slice(text.as_bytes()),
            Self::Ascii(text) => out.extend_from_slice(text),
            Self::Binary(bytes) if value_type == ValueType::Json && str::from_utf8(bytes).is_ok() => {
                out.extend_from_slice(bytes);
            }
            Self::Binary(bytes) => out.extend(hex::encode(bytes).bytes()),
            Self::Boolean(truth) => out.extend_from_slice(match (value_type, truth) {
                (ValueType::Integer, true) => b"1",
                (ValueType::Integer, false) => b"0",
                (_, true) => b"true",
                (_, false) => b"false",
            }),
            Self::Decimal(units, scale) => write_decimal(units, scale.into(), out),
            Self::Float(number) => out.extend((number + 0.0).to_string().bytes()),
            Self::Date(date) => write_date(date, out),
            Self::Timestamp(moment) => {
                write_timestamp(moment, out);
                if value_type.is_text() {
                    out.truncate(ValueType::Timestamp.display_bytes(out).len());
                }
            }
        }
    }
}

/// Collects rows into batches.
pub struct Collector<'a> {
    schema: &'a Schema,
    batch: Batch<'a>,
    full: Vec<Batch<'a>>,
    spelled: Vec<u8>,
    budget: &'a limits::Budget,
}

impl<'a> Collector<'a> {
    pub fn new(schema: &'a Schema, budget: &'a limits::Budget) -> Self {
        let batch = Batch::new(schema);
        Self { schema, batch, full: Vec::new(), spelled: Vec::new(), budget }
    }

    /// Appends the next cell, in the order of the schema's columns.
    #[inline(always)]
    pub fn push(&mut self, field: usize, cell: Stored) -> Result<()> {
        let Field { value_type, ref capacity, .. } = self.schema.columns[field].field;
        let text = match cell {
            Stored::Null => {
                self.batch.segment.push_cell(None);
                return Ok(());
            }
            Stored::Text(text) => text.as_bytes(),
            Stored::Ascii(text) => text,
            _ => {
                // Spelling cuts the nanoseconds.
                let cell = match cell {
                    Stored::Timestamp(moment) => Stored::Timestamp(capacity.rounding.apply(moment)),
                    cell => cell,
                };
                self.spelled.clear();
                cell.spell(value_type, &mut self.spelled);
                &self.spelled
            }
        };
        ensure!(self.batch.segment.size() + text.len() <= limits::ROW, limits::row_too_long());
        match cell {
            Stored::Text(_) | Stored::Ascii(_) => self.batch.push_text(field, text),
            _ if !value_type.is_text() && !text.is_empty() && self.batch.try_push(value_type, text) => {}
            _ => self.batch.push_under(Convention::DecimalPoint, field, text),
        }
        Ok(())
    }

    /// Notes that the file stores a field's timestamps as instants.
    pub fn mark_zoned(&mut self, field: usize) {
        self.batch.tallies.entry(field).or_default().is_zoned = true;
    }

    pub fn end_row(&mut self, line: u32) -> Result<()> {
        self.batch.segment.end_row(line);
        if self.batch.segment.is_full() { self.close_batch() } else { Ok(()) }
    }

    pub fn finish(mut self) -> Result<Vec<Batch<'a>>> {
        self.close_batch()?;
        Ok(self.full)
    }

    fn close_batch(&mut self) -> Result<()> {
        let segment = &self.batch.segment;
        self.budget.spend(segment.size() as u64 + limits::ROW_OVERHEAD * segment.len() as u64)?;
        self.full.push(self.batch.take());
        Ok(())
    }
}
