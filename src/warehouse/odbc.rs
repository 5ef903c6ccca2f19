//! Any warehouse with an ODBC driver, which also does the sign-in.

use std::ops::Range;

use anyhow::{Result, anyhow, bail};
use odbc_api::handles::{AsStatementRef, Statement, slice_to_cow_utf8};
use odbc_api::{Connection, ConnectionOptions, Cursor, sys};

use super::cancel::watched;
use super::driver::{Driver, Rows, failure};
use crate::model::DialectName;
use crate::progress::Progress;
use crate::table::Table;

/// What a driver calls its engine, in lower case.
const PRODUCTS: [(&str, DialectName); 8] = [
    ("sql server", DialectName::SqlServer),
    ("postgresql", DialectName::Postgres),
    ("snowflake", DialectName::Snowflake),
    ("databricks", DialectName::Databricks),
    ("spark", DialectName::Databricks),
    ("bigquery", DialectName::BigQuery),
    ("duckdb", DialectName::DuckDb),
    ("sqlite", DialectName::Sqlite),
];
const FABRIC_EDITION: &str = "11";

/// Only `drop` takes the connection out.
pub struct Odbc(Option<Connection<'static>>);

impl Odbc {
    pub fn connect(address: &str, progress: &Progress) -> Result<(Self, DialectName)> {
        let environment = odbc_api::environment().map_err(explained)?;
        let connection = environment
            .connect_with_connection_string(address, ConnectionOptions::default())
            .map_err(explained)?;
        let product = connection.database_management_system_name().map_err(explained)?;
        let mut odbc = Self(Some(connection));
        let dialect = match PRODUCTS.iter().find(|(word, _)| product.to_lowercase().contains(word)) {
            None => bail!("there is no dialect for {product}; export its tables as files"),
            Some((_, DialectName::SqlServer)) => {
                let edition = odbc.run("SELECT CAST(SERVERPROPERTY('EngineEdition') AS INT)", progress)?;
                let is_fabric = edition.rows().any(|row| row.text(0) == Some(FABRIC_EDITION));
                if is_fabric { DialectName::Fabric } else { DialectName::SqlServer }
            }
            Some(&(_, dialect)) => dialect,
        };
        Ok((odbc, dialect))
    }
}

impl Driver for Odbc {
    fn run(&mut self, sql: &str, progress: &Progress) -> Result<Table> {
        let Some(connection) = &self.0 else { bail!("the connection is closed") };
        let mut statement = connection.preallocate().map_err(explained)?;
        let handle = Handle(statement.as_stmt_ref().as_sys());
        watched(progress, &|| handle.cancel(), || {
            let Some(mut cursor) = statement.execute(sql, ()).map_err(explained)? else {
                return Ok(Table::default());
            };
            let table = match rows(&mut cursor, progress) {
                Ok(table) => table,
                Err(error) => {
                    // odbc-api panics if it cannot close a cursor. Freeing the statement closes it anyway.
                    std::mem::forget(cursor);
                    return Err(error);
                }
            };
            // An error after the last row shows only when the next result is asked for.
            while let Some(next) = cursor.more_results().map_err(explained)? {
                cursor = next;
            }
            Ok(table)
        })
    }
}

impl Drop for Odbc {
    /// odbc-api panics if it cannot disconnect, as when the server has gone.
    fn drop(&mut self) {
        let Some(connection) = self.0.take() else { return };
        let _ = connection.execute("ROLLBACK", (), None);
        if connection.is_dead().unwrap_or(false) {
            std::mem::forget(connection);
        }
    }
}

/// Cell by cell, since buffers for whole blocks need a greatest length for each column.
fn rows(cursor: &mut impl Cursor, progress: &Progress) -> Result<Table> {
    let names: Result<Vec<String>, _> = cursor.column_names().and_then(Iterator::collect);
    let mut rows = Rows::new(names.map_err(explained)?, progress);
    let (mut units, mut text, mut cells) = (Vec::new(), String::new(), Vec::<Option<Range<usize>>>::new());
    while let Some(mut row) = cursor.next_row().map_err(explained)? {
        text.clear();
        cells.clear();
        for column in 1..=rows.width() as u16 {
            // The whole buffer is cleared for each cell, so one long text must not leave it large.
            units.clear();
            units.shrink_to(256);
            // Microsoft's driver garbles narrow text beyond ASCII.
            let is_present = row.get_wide_text(column, &mut units).map_err(explained)?;
            let start = text.len();
            for letter in char::decode_utf16(units.iter().copied()) {
                text.push(letter?);
            }
            cells.push(is_present.then_some(start..text.len()));
        }
        rows.push(cells.iter().map(|cell| cell.clone().map(|range| text[range].as_bytes())))?;
    }
    Ok(rows.finish())
}

fn explained(error: odbc_api::Error) -> anyhow::Error {
    match error {
        odbc_api::Error::Diagnostics { record, .. } => {
            let message = slice_to_cow_utf8(&record.message);
            failure(record.state.as_str(), &message.split_whitespace().collect::<Vec<_>>().join(" "))
        }
        other => anyhow!(other),
    }
}

/// A statement that another thread is running.
struct Handle(sys::HStmt);

#[expect(unsafe_code, reason = "odbc-api has no way to cancel a statement")]
// SAFETY: its one use is SQLCancel, which ODBC allows from any thread.
unsafe impl Sync for Handle {}

impl Handle {
    #[expect(unsafe_code, reason = "odbc-api has no way to cancel a statement")]
    fn cancel(&self) {
        // SAFETY: `run` frees the statement only after `watched` has made its last call.
        let _ = unsafe { sys::SQLCancel(self.0) };
    }
}
