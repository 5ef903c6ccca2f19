//! One table that an engine reads, on a connection of its own.

use anyhow::Result;

use crate::model::{Connection, DeclaredTable, LiveTable, SnapshotFile, TableName};
use crate::progress::Progress;
use crate::table::Table;
use crate::warehouse::Warehouse;

/// The table that an engine has to read, if this is one. No model says which is meant in a file that is only named.
pub fn table_of(file: &SnapshotFile) -> Result<Option<LiveTable>> {
    if file.live.is_some() || !file.is_duckdb() {
        return Ok(file.live.clone());
    }
    let stem = || TableName(vec![file.path.file_stem().unwrap_or_default().to_string_lossy().into()]);
    let name = file.options.table.as_deref().map(str::parse).transpose()?.unwrap_or_else(stem);
    Ok(Some(LiveTable { connection: Connection::File(file.path.clone()), name, quote_names: false }))
}

/// What the catalog says. No row is read.
pub fn declaration(table: &LiveTable, progress: &Progress) -> Result<DeclaredTable> {
    Ok(Warehouse::open(&table.connection, progress)?.locate(table, progress)?.declared)
}

/// Every row, as text.
pub fn download(table: &LiveTable, progress: &Progress) -> Result<Table> {
    let mut warehouse = Warehouse::open(&table.connection, progress)?;
    let located = warehouse.locate(table, progress)?;
    progress.expect(warehouse.estimate(&located, progress)?);
    warehouse.download(&located, "", progress)
}
