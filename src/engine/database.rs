//! An in-memory database, and the way between its values and canonical text.

use anyhow::Result;
use itertools::Itertools;
use rusqlite::config::DbConfig;
use rusqlite::functions::FunctionFlags;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Statement};

use crate::hash::sha256;
use crate::model::TableName;
use crate::sql::dialect::SQLITE;
use crate::table::{Cell, Field, Table};
use crate::value::{self, ValueType};

const ROWS_FETCHED: usize = 256;

pub struct Database {
    pub connection: Connection,
}

/// A column of a table in the database, and the field of a snapshot that fills it.
pub struct Filled {
    pub name: String,
    pub value_type: ValueType,
    pub field: Option<usize>,
}

impl Filled {
    pub fn every_field(table: &Table) -> Vec<Self> {
        let filled = |(at, field): (usize, &Field)| Self {
            name: field.name.clone(),
            value_type: field.value_type,
            field: Some(at),
        };
        table.fields.iter().enumerate().map(filled).collect()
    }
}

impl Database {
    pub fn open() -> Result<Self> {
        let connection = Connection::open_in_memory()?;
        // Otherwise a misspelt "column" is taken for a string.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DDL, false)?;
        connection.execute_batch("PRAGMA temp_store = MEMORY")?;
        let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
        connection.create_scalar_function("scd_sha256", 1, flags, |context| {
            let hash = context.get_raw(0).as_bytes_or_null()?.map(sha256);
            Ok(hash.map(|hex| String::from_utf8_lossy(&hex).into_owned()))
        })?;
        // SQLite's own knows only ASCII.
        connection.create_scalar_function("lower", 1, flags, |context| {
            let mut text = Vec::new();
            let is_null = push_canonical(&mut text, ValueType::TEXT, context.get_raw(0)).is_none();
            Ok((!is_null).then(|| String::from_utf8_lossy(&text).to_lowercase()))
        })?;
        Ok(Self { connection })
    }

    /// Creates a table, and the schema that its name asks for. Row ids count from 1 in the order given.
    pub fn create(
        &self,
        name: &TableName,
        columns: &[Filled],
        table: &Table,
        rows: impl Iterator<Item = usize>,
    ) -> Result<()> {
        if let [schema] = name.qualifiers() {
            let known =
                "SELECT 1 FROM pragma_database_list WHERE name = ?1 COLLATE NOCASE OR lower(?1) = 'temp'";
            if !self.connection.prepare(known)?.exists([schema])? {
                self.connection.execute("ATTACH ':memory:' AS ?1", [schema])?;
            }
        }
        let name = quoted(name);
        let definitions = columns.iter().map(|column| {
            format!("{} {}", SQLITE.identifier(&column.name), (SQLITE.type_name)(column.value_type))
        });
        self.connection
            .execute_batch(&format!("BEGIN; CREATE TABLE {name} ({})", definitions.format(", ")))?;
        let mut insert = self
            .connection
            .prepare(&format!("INSERT INTO {name} VALUES ({})", vec!["?"; columns.len()].join(", ")))?;
        let (mut cells, mut bytes) = (Vec::new(), Vec::new());
        let rows = rows.map(|row| Some(row as u32)).collect_vec();
        for row in rows.chunks(ROWS_FETCHED).flat_map(|rows| table.fetched(rows)).flatten() {
            cells.clear();
            cells.extend(row.cells());
            for (at, column) in columns.iter().enumerate() {
                let value =
                    stored(column.value_type, column.field.and_then(|field| cells[field]), &mut bytes);
                insert.raw_bind_parameter(at + 1, value)?;
            }
            insert.raw_execute()?;
        }
        Ok(self.connection.execute_batch("COMMIT")?)
    }

    /// From here on only what `allows` is possible.
    pub fn confine(&mut self, allows: fn(&AuthAction) -> bool) -> Result<()> {
        let authorize = move |context: AuthContext| {
            if allows(&context.action) { Authorization::Allow } else { Authorization::Deny }
        };
        Ok(self.connection.authorizer(Some(authorize))?)
    }
}

pub fn quoted(name: &TableName) -> String {
    name.0.iter().map(|part| SQLITE.identifier(part)).join(".")
}

/// `bytes` is room for a binary value.
fn stored<'a>(value_type: ValueType, cell: Cell<'a>, bytes: &'a mut Vec<u8>) -> ValueRef<'a> {
    let Some(text) = cell else { return ValueRef::Null };
    let typed = match value_type {
        ValueType::Integer => atoi::atoi(text).map(ValueRef::Integer),
        ValueType::Boolean => Some(ValueRef::Integer((text == b"true").into())),
        ValueType::Float => str::from_utf8(text).ok().and_then(|text| text.parse().ok()).map(ValueRef::Real),
        ValueType::Binary => value::binary_bytes(text).map(|decoded| {
            *bytes = decoded;
            ValueRef::Blob(bytes)
        }),
        _ => None,
    };
    typed.unwrap_or(ValueRef::Text(text))
}

/// Appends a query's rows to `table`, up to `limit`, and hands each to `on_row` with its size in bytes.
/// Extra columns are not kept.
pub fn read(
    statement: &mut Statement,
    table: &mut Table,
    limit: usize,
    mut on_row: impl FnMut(&rusqlite::Row, usize) -> Result<()>,
) -> Result<()> {
    let types = table.fields.iter().map(|field| field.value_type).collect_vec();
    let (mut text, mut spans) = (Vec::new(), Vec::new());
    let mut rows = statement.raw_query();
    while table.len() < limit
        && let Some(row) = rows.next()?
    {
        text.clear();
        spans.clear();
        for (at, &value_type) in types.iter().enumerate() {
            let start = text.len();
            spans.push(push_canonical(&mut text, value_type, row.get_ref(at)?).map(|()| start..text.len()));
        }
        table.push(table.len() as u32 + 1, spans.iter().map(|span| Some(&text[span.clone()?])));
        on_row(row, text.len())?;
    }
    Ok(())
}

/// `None` for NULL.
fn push_canonical(out: &mut Vec<u8>, value_type: ValueType, value: ValueRef) -> Option<()> {
    match (value, value_type) {
        (ValueRef::Null, _) => return None,
        (ValueRef::Integer(number), ValueType::Boolean) => {
            out.extend(if number == 0 { "false" } else { "true" }.bytes())
        }
        (ValueRef::Integer(number), _) => out.extend(itoa::Buffer::new().format(number).bytes()),
        (ValueRef::Real(number), _) => {
            let text = number.to_string();
            out.extend(value::canonical(ValueType::Float, &text).unwrap_or(text).bytes());
        }
        (ValueRef::Text(text), _) => out.extend_from_slice(text),
        (ValueRef::Blob(bytes), ValueType::Binary) => value::write_binary(bytes, out),
        (ValueRef::Blob(bytes), _) => out.extend(String::from_utf8_lossy(bytes).bytes()),
    }
    Some(())
}
