//! Reading and writing snapshots.

mod columns;
mod formats;
mod guess;
mod kinds;
mod limits;
mod sqlite;
mod text;
mod values;
mod write;

use std::path::Path;

use anyhow::Result;
use scdtui::model::{FileOptions, SnapshotFile};
use scdtui::progress::Progress;
use scdtui::snapshot::{self};
use scdtui::table::{Field, Table};
use scdtui::value::ValueType;

const PRICE: ValueType = ValueType::Decimal { precision: 9, scale: 2 };

fn fields(fields: &[(&str, ValueType)]) -> Vec<Field> {
    fields.iter().map(|&(name, value_type)| Field::new(name, value_type)).collect()
}

/// The columns of the `file-*` cases.
fn customer() -> Vec<Field> {
    fields(&[
        ("code", ValueType::TEXT),
        ("name", ValueType::TEXT),
        ("price", PRICE),
        ("since", ValueType::Date),
    ])
}

/// The rows that every readable `file-*` case holds.
const CUSTOMERS: [&str; 3] = ["NA|Zoë|1234.50|2020-01-31", "007|5\" disk|∅|∅", "K3|Cy|2.25|2020-03-04"];

fn read(path: &Path, wanted: &[Field], options: FileOptions) -> Result<Table> {
    snapshot::read(&SnapshotFile::new(path, options), wanted, &Progress::default())
}

fn read_bytes(name: &str, bytes: impl AsRef<[u8]>, wanted: &[Field], options: FileOptions) -> Result<Table> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    read(&folder.path().join(name), wanted, options)
}

fn read_csv(text: impl AsRef<[u8]>, wanted: &[Field]) -> Result<Table> {
    read_bytes("source.csv", text, wanted, FileOptions::default())
}

fn rows(table: &Table) -> Vec<String> {
    table
        .rows()
        .map(|row| row.texts().map(|cell| cell.unwrap_or("∅")).collect::<Vec<_>>().join("|"))
        .collect()
}

fn names(table: &Table) -> Vec<&str> {
    table.fields.iter().map(|field| field.name.as_str()).collect()
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, words: &[&str]) {
    let message = format!("{:#}", outcome.err().expect("it was not refused"));
    for word in words {
        assert!(message.contains(word), "`{word}` is not in: {message}");
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::Write::write_all(&mut packer, bytes).unwrap();
    packer.finish().unwrap()
}
