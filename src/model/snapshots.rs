//! The `snapshots` block of a model. Its paths are already resolved against the model's folder.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Column, Connection, Extent, LiveTable};
use crate::value::Moment;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshots {
    pub source: Option<SnapshotFile>,
    /// `None` is a first load.
    pub target: Option<SnapshotFile>,
    /// `None` is now.
    pub load_time: Option<Moment>,
    /// Dated source snapshots to replay: files, `FILE@TIME`, or folders of dated files.
    pub history: Vec<PathBuf>,
    /// No model file sets it.
    pub extent: Extent,
    /// The key whose hash chooses a sample. A baseline takes it over, and so sees the same members.
    pub sampled_by: Vec<Column>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SnapshotFile {
    /// For a table behind a named connection, the table's name.
    pub path: PathBuf,
    pub options: FileOptions,
    /// Set if a database engine reads the rows.
    pub live: Option<LiveTable>,
}

impl SnapshotFile {
    pub fn new(path: impl Into<PathBuf>, options: FileOptions) -> Self {
        Self { path: path.into(), options, live: None }
    }

    pub fn of_table(table: LiveTable) -> Self {
        let path = match &table.connection {
            Connection::File(path) => path.clone(),
            _ => table.name.to_string().into(),
        };
        Self { path, options: FileOptions::default(), live: Some(table) }
    }

    /// The same rows in a copy of the file.
    pub fn at(&self, copy: &Path) -> Self {
        let live =
            self.live.clone().map(|live| LiveTable { connection: Connection::File(copy.to_owned()), ..live });
        Self { path: copy.to_owned(), options: self.options.clone(), live }
    }

    /// Whether `path` leads to a file, and does not only name a table.
    pub fn is_on_disk(&self) -> bool {
        self.live.as_ref().is_none_or(|live| matches!(live.connection, Connection::File(_)))
    }

    pub fn is_duckdb(&self) -> bool {
        let has_mark = || {
            let mut start = [0; 12];
            File::open(&self.path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
                && start.ends_with(b"DUCK")
        };
        match self.path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("duckdb" | "ddb") => self.is_on_disk(),
            // SQLite uses this ending too.
            Some("db") => self.is_on_disk() && self.path.is_file() && has_mark(),
            _ => false,
        }
    }
}

/// What a model says about a file, where the file cannot say it itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileOptions {
    /// One ASCII character.
    pub delimiter: Option<u8>,
    pub encoding: Option<&'static encoding_rs::Encoding>,
    /// The unquoted cells that mean NULL, in place of `NULL` and `\N`.
    pub null_text: Option<Vec<String>>,
    /// `header: false`.
    pub headerless: bool,
    /// The columns of such a file in its order, where that is not the model's.
    pub names: Vec<String>,
    pub skip_footer: usize,
    pub date_format: Option<String>,
    /// `.` or `,`.
    pub decimal_mark: Option<u8>,
    pub sheet: Option<String>,
    pub table: Option<String>,
}
