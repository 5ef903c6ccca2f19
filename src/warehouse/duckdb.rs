//! A DuckDB file, through DuckDB's own command line. One process holds the file, read-only, for all queries.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;

use super::cancel::watched;
use super::driver::{Driver, Rows, failure};
use crate::progress::Progress;
use crate::table::Table;

const PROGRAM: &str = "SCDTUI_DUCKDB";
/// Follows each result. No row can start with it.
const END: &str = "#end";

/// In this mode a text stands in single quotes, and so differs from NULL.
const START: &str = ".binary on\n.mode quote\n.headers on\n\
    SET autoinstall_known_extensions = false; SET TimeZone = 'UTC'; SET enable_progress_bar = false;";
const SANDBOX: &str = "SET enable_external_access = false; SET lock_configuration = true;";

pub struct DuckDb {
    process: Mutex<Child>,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl DuckDb {
    /// Its views may read other files only if there is a folder in which their paths start.
    pub fn open(path: &Path, reads_from: Option<&Path>, progress: &Progress) -> Result<Self> {
        ensure!(path.is_file(), "there is no file {}", path.display());
        let mut command = Command::new(std::env::var_os(PROGRAM).unwrap_or("duckdb".into()));
        command.args(["-no-init", "-readonly", "-batch", "-bail", "-quote"]).arg(std::path::absolute(path)?);
        command.current_dir(Path::new(".").join(reads_from.unwrap_or(Path::new(""))));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut process = command.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => anyhow!(
                "DuckDB's command line was not found; install it, as with `pip install duckdb-cli`, or name it in {PROGRAM}"
            ),
            _ => anyhow!("cannot start DuckDB's command line: {error}"),
        })?;
        let (input, output) =
            process.stdin.take().zip(process.stdout.take()).context("DuckDB has no pipes")?;
        let mut duckdb =
            Self { process: process.into(), input, output: BufReader::with_capacity(1 << 16, output) };
        duckdb.run(&format!("{START} {}", if reads_from.is_some() { "" } else { SANDBOX }), progress)?;
        Ok(duckdb)
    }
}

impl Driver for DuckDb {
    fn run(&mut self, sql: &str, progress: &Progress) -> Result<Table> {
        let (process, input, output) = (&self.process, &mut self.input, &mut self.output);
        let process = || process.lock().unwrap_or_else(PoisonError::into_inner);
        watched(progress, &|| kill(&mut process()), || {
            // If it has ended, its own words say why.
            let _ = writeln!(input, "{}\n;\n.print '{END}'", sql.trim_end());
            read(output, progress)?.ok_or_else(|| last_words(&mut process()))
        })
    }
}

impl Drop for DuckDb {
    fn drop(&mut self) {
        let process = self.process.get_mut().unwrap_or_else(PoisonError::into_inner);
        kill(process);
        let _ = process.wait();
    }
}

/// The command on the path may be a script that starts the real one.
fn kill(process: &mut Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(process), Signal::KILL);
    }
    let _ = process.kill();
}

fn last_words(process: &mut Child) -> anyhow::Error {
    let mut text = String::new();
    let _ = process.stderr.take().map(|mut errors| errors.read_to_string(&mut text));
    let message = text.lines().take_while(|line| !line.is_empty() && !line.starts_with("hint:")).join(" ");
    match message.as_str() {
        "" => anyhow!("DuckDB ended before the end of the rows"),
        _ if message.contains("does not exist") => failure("42P01", &message),
        _ if message.contains("lock on file") => anyhow!("{message}. Close the program that writes to it"),
        _ if message.contains("disabled by configuration") => {
            anyhow!("{message}. Only a named connection may read other files through a view")
        }
        _ => anyhow!(message),
    }
}

/// `None` if the output ends too soon.
fn read(output: &mut impl BufRead, progress: &Progress) -> Result<Option<Table>> {
    let (mut line, mut cells, mut rows) = (Vec::new(), Vec::new(), None::<Rows>);
    loop {
        line.clear();
        let mut quotes = 0;
        // A line break in a text leaves a quote open.
        while line.is_empty() || quotes % 2 == 1 {
            let start = line.len();
            if output.read_until(b'\n', &mut line)? == 0 || !line.ends_with(b"\n") {
                return Ok(None);
            }
            quotes += memchr::memchr_iter(b'\'', &line[start..]).count();
        }
        line.truncate(line.trim_ascii_end().len());
        if line == END.as_bytes() {
            return Ok(Some(rows.map(Rows::finish).unwrap_or_default()));
        }
        split(&mut line, &mut cells);
        let texts = cells.iter().map(|cell| cell.clone().map(|range| &line[range]));
        match &mut rows {
            None => rows = Some(Rows::new(texts.flatten().map(String::from_utf8_lossy), progress)),
            Some(rows) if rows.width() == cells.len() => rows.push(texts)?,
            Some(_) => bail!("DuckDB printed something other than rows; version 2.0 is known to work"),
        }
    }
}

/// Finds the cells of a line, and takes their quotes off in place.
fn split(line: &mut [u8], cells: &mut Vec<Option<Range<usize>>>) {
    let next = |line: &[u8], from: usize, byte| {
        memchr::memchr(byte, &line[from..]).map_or(line.len(), |at| from + at)
    };
    let mut at = 0;
    cells.clear();
    while at < line.len() {
        if line[at] != b'\'' {
            let end = next(line, at, b',');
            cells.push((&line[at..end] != b"NULL").then_some(at..end));
            at = end + 1;
            continue;
        }
        let start = at + 1;
        let mut quote = next(line, start, b'\'');
        let mut end = quote;
        while line.get(quote + 1) == Some(&b'\'') {
            let following = next(line, quote + 2, b'\'');
            line.copy_within(quote + 1..following, end);
            (end, quote) = (end + following - quote - 1, following);
        }
        cells.push(Some(start..end));
        at = quote + 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(output: &str) -> Option<Vec<Vec<Option<String>>>> {
        let table = read(&mut output.as_bytes(), &Progress::default()).unwrap()?;
        Some(table.rows().map(|row| row.texts().map(|text| text.map(String::from)).collect()).collect())
    }

    #[test]
    fn a_text_keeps_its_quotes_commas_and_line_breaks_and_is_never_null() {
        let read = rows("'a','b','c'\n'it''s,''''','\n#end\n',1.50\nNULL,'NULL',''\n#end\n").unwrap();
        let read = read.iter().flatten().map(Option::as_deref).collect_vec();
        assert_eq!(read, [Some("it's,''"), Some("\n#end\n"), Some("1.50"), None, Some("NULL"), Some("")]);
    }

    #[test]
    fn output_that_breaks_off_is_no_result() {
        assert_eq!([rows("'a'\n1\n"), rows("'a'\n'open\n"), rows("'a'\n1\n#en")], [None, None, None]);
    }
}
