//! Files that people bring to `init`, but that hold no rows it can read.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, bail};
use encoding_rs::UTF_8;

/// Enough to get past the comments and `SET` lines that open a script.
const START_BYTES: u64 = 8 << 10;

/// Says what such a file is. One that cannot be opened is left for its reader to report.
pub fn refuse(path: &Path) -> Result<()> {
    let mut start = Vec::new();
    if File::open(path).and_then(|file| file.take(START_BYTES).read_to_end(&mut start)).is_ok()
        && let Some(kind) = kind(path, &start)
    {
        bail!("{} is {kind}", path.display());
    }
    Ok(())
}

fn kind(path: &Path, start: &[u8]) -> Option<&'static str> {
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let text = UTF_8.decode(start).0.to_lowercase();
    let opens_with =
        |openings: &[&str], text: &str| openings.iter().any(|it| text.trim_start().starts_with(it));
    let creates = ["create table ", "create or replace table "];
    let is_script = opens_with(&["--", "/*", "use ", "set ", "create "], &text)
        && text.lines().any(|line| opens_with(&creates, line));
    Some(match ending.as_str() {
        _ if start.get(8..12) == Some(b"DUCK") && start.contains(&0) => {
            "a DuckDB database; give its name the ending .duckdb, and run `scdtui init FILE --stage NAME`"
        }
        _ if start.starts_with(b"PGDMP") => {
            "a pg_dump archive; `pg_restore --schema-only --file table.sql` makes a script of it for --ddl"
        }
        _ if is_script || ending == "sql" || ending == "ddl" => {
            "a SQL script, and not rows; to draft from its CREATE TABLE, run `scdtui init [SOURCE] --ddl FILE \
             --dialect DIALECT`"
        }
        "json" if text.contains("schemas.getdbt.com/dbt/") => {
            "one of dbt's descriptions of a project, and not rows; export the snapshot's source and its table, \
             and give those"
        }
        "yaml" | "yml" => "a YAML file, and not rows; `scdtui FILE` opens a model",
        "dtsx" => "an SSIS package, and not rows; export its source and its dimension, and give those",
        "bak" | "bacpac" | "dacpac" | "mdf" => {
            "a SQL Server database or backup; export the table as CSV, and script it for --ddl"
        }
        _ => return None,
    })
}
