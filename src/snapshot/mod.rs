//! Files to rows and back. Knows types, but no change types.
//!
//! A reader finds the file's columns, and `schema` matches them to the wanted fields. It then fills a `batch`
//! for each run of rows, on any thread, and `assemble` makes one table of them.

mod assemble;
mod batch;
mod excel;
mod footer;
mod format;
mod guess;
mod header;
mod json_lines;
mod limits;
mod live;
mod nulls;
mod parquet;
mod remembered;
mod request;
mod schema;
mod shield;
mod sqlite;
mod stored;
mod stream;
mod text;
mod texts;

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;

use self::format::{Format, is_gzip, starts_like_json};
pub use self::guess::{Guess, guess_types, is_json, is_uuid};
pub use self::live::{declaration, table_of};
pub use self::remembered::{Remembered, forget_live_tables};
use self::request::Request;
use self::shield::shielded;
use self::stream::Stream;
pub use self::texts::typed;
use crate::atomic;
use crate::model::SnapshotFile;
use crate::progress::Progress;
use crate::table::{BaseIndex, Field, Table};
use crate::value::ValueType;

/// Reads a snapshot. The table's fields are the wanted ones that the file has, then its other columns as text.
pub fn read(file: &SnapshotFile, wanted: &[Field], progress: &Progress) -> Result<Table> {
    read_over(None, file, wanted, progress)
}

/// The same, but a row that resembles one of the base takes little room.
pub fn read_over(
    base: Option<&Arc<dyn BaseIndex>>,
    file: &SnapshotFile,
    wanted: &[Field],
    progress: &Progress,
) -> Result<Table> {
    if let Some(table) = table_of(file)? {
        let mut texts = live::download(&table, progress)?;
        texts.origin.path.clone_from(&file.path);
        return typed(base, &texts, wanted, progress);
    }
    named_after(file, progress, || {
        let metadata = file.path.metadata()?;
        ensure!(!metadata.is_dir(), "it is a folder; name one file");
        let request = Request { wanted, options: &file.options, progress, size: metadata.len(), base };
        read_any(&mut BufReader::new(File::open(&file.path)?), &file.path, request)
    })
}

/// Whether reading it keeps every core busy, so that nothing is gained by reading another file beside it.
pub fn takes_every_core(file: &SnapshotFile) -> bool {
    let is_split =
        matches!(Format::named(&file.path), Format::Csv | Format::Tsv | Format::JsonLines | Format::Parquet);
    file.live.is_some() || (is_split && !is_gzip(&file.path) && file.path.is_file())
}

/// The `expected` names find the sheet, the table and the header, as the wanted fields do for `read`.
pub fn column_names(file: &SnapshotFile, expected: &[String]) -> Result<Vec<String>> {
    // Enough for a model and its baseline, each with a target of its own.
    static KNOWN: Remembered<Vec<String>, Vec<String>> = Remembered::keeping(4);
    KNOWN.get(file, expected.to_vec(), || {
        if let Some(table) = table_of(file)? {
            let declared = declaration(&table, &Progress::default())?;
            return Ok(declared.columns.into_iter().map(|column| column.name).collect());
        }
        let wanted: Vec<_> = expected.iter().map(|name| Field::new(name, ValueType::TEXT)).collect();
        Ok(read(file, &wanted, &Progress::default())?.fields.into_iter().map(|field| field.name).collect())
    })
}

/// Reads a snapshot from the bytes that `file` gave, for a pipe that has to be read more than once.
pub fn read_bytes(
    mut bytes: &[u8],
    file: &SnapshotFile,
    wanted: &[Field],
    progress: &Progress,
) -> Result<Table> {
    let request = Request { wanted, options: &file.options, progress, size: bytes.len() as u64, base: None };
    named_after(file, progress, || read_any(&mut bytes, &file.path, request))
}

fn named_after(
    file: &SnapshotFile,
    progress: &Progress,
    read: impl FnOnce() -> Result<Table>,
) -> Result<Table> {
    let table = read();
    // A reader may have reported a cancelled job as a failed read.
    progress.advance(0)?;
    let mut table = table.with_context(|| format!("cannot read {}", file.path.display()))?;
    table.origin.path.clone_from(&file.path);
    Ok(table)
}

fn read_any(input: &mut (dyn BufRead + Send), path: &Path, request: Request) -> Result<Table> {
    request.progress.expect(request.size);
    match (Format::announced(input.fill_buf()?), Format::named(path)) {
        (Some(Format::Parquet), _) => parquet::read(input, request),
        (Some(Format::Sqlite), _) => shielded(|| sqlite::read(path, request)),
        (Some(_), _) => excel::read(input, request),
        (None, Format::Parquet) => bail!("it is not a Parquet file"),
        (None, Format::Sqlite) => bail!("it is not a SQLite database"),
        (None, named) => {
            let mut stream = Stream::open(input, request)?;
            // A pipe has no extension to tell.
            let is_json = path.extension().is_none() && starts_like_json(stream.input.fill_buf()?);
            if is_json || named == Format::JsonLines {
                json_lines::read(stream, request)
            } else {
                text::read(stream, request)
            }
        }
    }
}

/// Writes a table as CSV to any writer, such as standard output.
pub fn write_csv(out: &mut (dyn Write + Send), table: &Table) -> Result<()> {
    text::write(out, table, b',')
}

/// Writes a table in the format that the extension names. `name` is that of the sheet or the SQLite table.
pub fn write(path: &Path, table: &Table, name: &str) -> Result<()> {
    let format = Format::named(path);
    let delimiter = if format == Format::Tsv { b'\t' } else { b',' };
    match (format, is_gzip(path)) {
        (Format::Csv | Format::Tsv, false) => {
            atomic::write(path, |file, _| text::write(file, table, delimiter))
        }
        (Format::Csv | Format::Tsv, true) => atomic::write(path, |file, _| {
            let mut packer = GzEncoder::new(file, Compression::new(2));
            text::write(&mut packer, table, delimiter)?;
            Ok(packer.try_finish()?)
        }),
        (Format::Sqlite, false) => sqlite::write(path, table, name),
        (Format::Parquet, false) => atomic::write(path, |file, _| parquet::write(file, table)),
        (Format::Xlsx, false) => atomic::write(path, |file, _| excel::write(file, table, name)),
        _ => bail!(
            "cannot write {}: the formats for writing are .csv, .tsv, .csv.gz, .tsv.gz, .parquet, .sqlite and .xlsx",
            path.display()
        ),
    }
}
