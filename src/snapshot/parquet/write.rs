//! Writes a table as Parquet, with a type for each column.

use std::fs::File;
use std::sync::Arc;

use anyhow::{Context, Result};
use itertools::Itertools;
use jiff::civil::{Date, Time};
use parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::column::writer::{ColumnWriter, ColumnWriterImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use crate::table::Table;
use crate::value::{Moment, ValueType, binary_bytes};
use crate::words::{same_name, visible};

/// The key under which a file says what share of the members it holds.
pub const SAMPLE_KEY: &str = "scdtui.sample";

const ROWS_IN_A_GROUP: usize = 1 << 17;
const EPOCH: Moment = Moment::constant(1970, 1, 1, 0, 0, 0, 0);
/// Of a UUID, and of a decimal with more than 18 digits.
const WIDE: usize = 16;

pub fn write(file: &mut File, table: &Table) -> Result<()> {
    let order = &table.origin.file_order;
    // A cell that does not fit its type is kept as it was written.
    let type_at = |at: usize| {
        if table.flaws[at].bad.is_empty() { table.fields[at].value_type } else { ValueType::TEXT }
    };
    let declared = |&at: &usize| {
        let name = &table.fields[at].name;
        declaration(name, type_at(at), table.origin.zoned.iter().any(|zoned| same_name(zoned, name)))
    };
    let schema =
        Type::group_type_builder("schema").with_fields(order.iter().map(declared).try_collect()?).build()?;
    let sample =
        table.origin.sample.map(|share| vec![KeyValue::new(SAMPLE_KEY.to_owned(), share.to_string())]);
    let properties =
        WriterProperties::builder().set_compression(Compression::SNAPPY).set_key_value_metadata(sample);
    let mut writer = SerializedFileWriter::new(file, schema.into(), properties.build().into())?;
    for first in (0..table.len()).step_by(ROWS_IN_A_GROUP) {
        let mut columns = vec![Vec::new(); table.fields.len()];
        for row in table.rows_from(first).take(ROWS_IN_A_GROUP) {
            columns.iter_mut().zip(row.texts()).for_each(|(column, text)| column.push(text));
        }
        let mut group = writer.next_row_group()?;
        for &at in order {
            let mut column = group.next_column()?.context("the schema lacks a column")?;
            let written = write_column(column.untyped(), type_at(at), &columns[at]);
            written.with_context(|| format!("column {}", visible(&table.fields[at].name)))?;
            column.close()?;
        }
        group.close()?;
    }
    writer.close()?;
    Ok(())
}

fn declaration(name: &str, value_type: ValueType, is_zoned: bool) -> Result<Arc<Type>> {
    let (physical, logical) = match value_type {
        ValueType::Boolean => (Physical::BOOLEAN, None),
        ValueType::Integer => (Physical::INT64, None),
        ValueType::Float => (Physical::DOUBLE, None),
        ValueType::Decimal { precision, scale } => (
            if precision <= 18 { Physical::INT64 } else { Physical::FIXED_LEN_BYTE_ARRAY },
            Some(LogicalType::decimal(scale.into(), precision.into())),
        ),
        ValueType::Date => (Physical::INT32, Some(LogicalType::Date)),
        ValueType::Time => (Physical::INT64, Some(LogicalType::time(false, TimeUnit::MICROS))),
        ValueType::Timestamp => (Physical::INT64, Some(LogicalType::timestamp(is_zoned, TimeUnit::MICROS))),
        ValueType::Uuid => (Physical::FIXED_LEN_BYTE_ARRAY, Some(LogicalType::Uuid)),
        ValueType::Json => (Physical::BYTE_ARRAY, Some(LogicalType::Json)),
        ValueType::Binary => (Physical::BYTE_ARRAY, None),
        // Parquet has no decimal without a scale.
        ValueType::Text(_) | ValueType::Numeric | ValueType::Other => {
            (Physical::BYTE_ARRAY, Some(LogicalType::String))
        }
    };
    let mut column = Type::primitive_type_builder(name, physical)
        .with_repetition(Repetition::OPTIONAL)
        .with_logical_type(logical);
    if let ValueType::Decimal { precision, scale } = value_type {
        column = column.with_precision(precision.into()).with_scale(scale.into());
    }
    if physical == Physical::FIXED_LEN_BYTE_ARRAY {
        column = column.with_length(WIDE as i32);
    }
    Ok(column.build()?.into())
}

fn write_column(writer: &mut ColumnWriter, value_type: ValueType, cells: &[Option<&str>]) -> Result<()> {
    let units = |text: &str| text.replace('.', "").parse::<i128>().ok();
    match writer {
        ColumnWriter::BoolColumnWriter(writer) => put(writer, cells, &|text| text.parse().ok()),
        ColumnWriter::DoubleColumnWriter(writer) => put(writer, cells, &|text| text.parse().ok()),
        ColumnWriter::Int32ColumnWriter(writer) => put(writer, cells, &|text| {
            Some((text.parse::<Date>().ok()?.duration_since(EPOCH.date()).as_hours() / 24) as i32)
        }),
        ColumnWriter::Int64ColumnWriter(writer) => put(writer, cells, &|text| {
            let number = match value_type {
                ValueType::Timestamp => text.parse::<Moment>().ok()?.duration_since(EPOCH).as_micros(),
                ValueType::Time => text.parse::<Time>().ok()?.duration_since(Time::midnight()).as_micros(),
                _ => units(text)?,
            };
            number.try_into().ok()
        }),
        ColumnWriter::FixedLenByteArrayColumnWriter(writer) => put(writer, cells, &|text| {
            let bytes = match value_type {
                ValueType::Uuid => hex::decode(text.replace('-', "")).ok()?,
                _ => units(text)?.to_be_bytes().to_vec(),
            };
            Some(ByteArray::from(bytes).into())
        }),
        ColumnWriter::ByteArrayColumnWriter(writer) => put(writer, cells, &|text| match value_type {
            ValueType::Binary => binary_bytes(text.as_bytes()).map(ByteArray::from),
            _ => Some(text.into()),
        }),
        _ => anyhow::bail!("no type is stored like that"),
    }
}

/// `value` reads a canonical text.
fn put<T: DataType>(
    writer: &mut ColumnWriterImpl<T>,
    cells: &[Option<&str>],
    value: &dyn Fn(&str) -> Option<T::T>,
) -> Result<()> {
    let levels = cells.iter().map(|cell| i16::from(cell.is_some())).collect_vec();
    let values = cells
        .iter()
        .flatten()
        .map(|text| value(text).with_context(|| format!("`{}` does not fit its type", visible(text))));
    writer.write_batch(&values.collect::<Result<Vec<_>>>()?, Some(&levels), None)?;
    Ok(())
}
