//! `--out`: where a command writes the dimension, and where its report then goes.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;

use super::output::{note, print, to_stdout};
use crate::snapshot;
use crate::table::Table;
use crate::words::visible;

#[derive(clap::Args)]
pub struct OutArgument {
    /// Write the dimension as it is afterwards, as .csv, .tsv, .parquet, .xlsx or .sqlite; - is CSV on standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl OutArgument {
    pub fn file(&self) -> Option<&Path> {
        self.out.as_deref().filter(|_| !self.is_stdout())
    }

    fn is_stdout(&self) -> bool {
        self.out.as_deref() == Some(Path::new("-"))
    }

    pub fn is_given(&self) -> bool {
        self.out.is_some()
    }

    pub fn write(&self, table: &Table, name: &str) -> Result<()> {
        match self.file() {
            Some(path) => snapshot::write(path, table, name),
            None if !self.is_given() => Ok(()),
            None if io::stdout().is_terminal() => show(table),
            None => to_stdout(|stdout| snapshot::write_csv(stdout, table)),
        }
    }

    pub fn note_unwritten(&self, why: &str) {
        if self.is_given() {
            let name = self.file().map_or("The dimension".to_owned(), |path| path.display().to_string());
            note(&format!("{name} is not written, since {why}."));
        }
    }

    /// On standard error, if the dimension has standard output.
    pub fn print_report(&self, report: &str) -> Result<()> {
        if self.is_stdout() { Ok(io::stderr().write_all(report.as_bytes())?) } else { print(report) }
    }
}

/// A terminal would obey the control characters in a value.
fn show(table: &Table) -> Result<()> {
    let mut csv = Vec::new();
    snapshot::write_csv(&mut csv, table)?;
    print(&(String::from_utf8_lossy(&csv).lines().map(visible).join("\n") + "\n"))
}
