//! The validated model: what a model file says, with every default filled in.

mod column;
mod declared;
mod declared_table;
mod facts;
mod feed;
mod file;
mod filled;
mod housekeeping;
mod layout;
mod live;
mod loader;
mod settings;
mod snapshots;
mod timeline;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, ensure};

pub use column::{Change, Column, Compare, Overwrite};
pub use declared::{Declared, Limit};
pub use declared_table::{DeclaredColumn, DeclaredTable, Filler};
pub use facts::{FactTable, FactTime};
pub use feed::{Deletes, Feed, Nulls, OnDelete, Operation};
pub use file::{Address, DbtSnapshot, DbtSource, Edit, ModelFile, SeenColumn, json_schema};
pub use filled::{Fill, FilledColumn, OtherColumns};
pub use housekeeping::{FlagValues, Housekeeping, HousekeepingColumn};
pub use layout::{Role, StageColumn, TableColumn};
pub use live::{Connection, ConnectionName, DbtTarget, Extent, LiveTable, SampleSize, Share};
pub use loader::{DLT_LOAD_ID, Definition, Loader, LoaderName, NO_DLT_LOAD, Strategy};
pub use settings::{DialectName, Late, MaxMissing, Missing, Rules, SurrogateKeys, UnknownMember};
pub use snapshots::{FileOptions, SnapshotFile, Snapshots};
pub use timeline::{Clock, End, EndGap, Grain, Timeline};

use crate::value::ValueType;
pub use file::Part;
pub(crate) use file::parse_type;

#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub name: String,
    pub table: TableName,
    pub stage: TableName,
    pub dialect: DialectName,
    /// Whether names are quoted even where that fixes their case.
    pub quote_names: bool,
    /// The warehouse in which `stage` and `table` are read, in place of the snapshots' files.
    pub connection: Option<ConnectionName>,
    /// Set if another tool loads the table.
    pub loader: Option<Loader>,
    /// Set if the model was read from that tool's own file.
    pub definition: Option<Definition>,
    pub snapshots: Snapshots,
    /// At least one is a key.
    pub columns: Vec<Column>,
    /// The columns that the source lacks.
    pub filled: Vec<FilledColumn>,
    pub housekeeping: Housekeeping,
    pub timeline: Timeline,
    /// Set if each source row is an event.
    pub feed: Option<Feed>,
    pub rules: Rules,
    /// If there are any, the dimension has a surrogate key.
    pub facts: Vec<FactTable>,
    /// Hand-written loads that replace the generated one.
    pub overrides: BTreeMap<DialectName, PathBuf>,
    /// By column, why a team accepts that a change loses its history.
    pub accept_loss: BTreeMap<String, String>,
}

impl Model {
    pub fn keys(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| column.change == Change::Key)
    }

    /// The `feed` block. Unlike `feed`, it is not set for a snapshot with `late: insert`.
    pub fn change_feed(&self) -> Option<&Feed> {
        self.feed.as_ref().filter(|feed| !feed.is_snapshot)
    }

    /// The type of a change time that is not modelled.
    pub fn change_time_type(&self) -> ValueType {
        if self.feed.as_ref().is_some_and(|feed| feed.epoch_ms) {
            ValueType::Integer
        } else {
            ValueType::Timestamp
        }
    }

    /// The position of a column, whatever the case of its name.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| crate::words::same_name(&column.name, name))
    }

    /// One of its tables, to be read in the warehouse.
    pub fn live_table(&self, connection: Connection, name: &TableName) -> LiveTable {
        LiveTable { connection, name: name.clone(), quote_names: self.quote_names }
    }

    /// Whether the two load the same table of the same warehouse.
    pub fn shares_table_with(&self, other: &Self) -> bool {
        (self.dialect, &self.connection) == (other.dialect, &other.connection)
            && crate::words::same_name(&self.table.to_string(), &other.table.to_string())
    }

    /// With `not_null` on the columns in which the live dimension refuses NULL. A feed's deletes may have any.
    #[must_use]
    pub fn held_to(&self, dimension: &DeclaredTable) -> Self {
        let mut model = self.clone();
        for column in model.columns.iter_mut().filter(|_| self.feed.is_none()) {
            column.declared.not_null |= dimension.column(&column.name).is_some_and(|stored| stored.not_null);
        }
        model
    }

    /// Whether expired rows can hold values of `column` that its member no longer has.
    pub fn keeps_past_values(&self, column: &Column) -> bool {
        self.housekeeping.keeps_history() && column.change != Change::Key && !self.overwrites_history(column)
    }

    /// Whether each version keeps the last value that `column` had in its time.
    pub fn keeps_last_value(&self, column: &Column) -> bool {
        column.change.overwrites() && !self.overwrites_history(column)
    }

    /// Whether two versions that differ in `column` each hold history, so that neither can stand for both.
    pub fn sets_versions_apart(&self, column: &Column) -> bool {
        column.change.makes_version() || self.keeps_last_value(column)
    }

    /// Whether `column` is a Type 1 column that rewrites expired rows too.
    pub fn overwrites_history(&self, column: &Column) -> bool {
        column.change == Change::Type1
            && column.overwrite.unwrap_or(self.rules.overwrite) == Overwrite::AllVersions
    }
}

/// A table's name with its qualifiers, unquoted: `["dim", "Customer"]`. Never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableName(pub Vec<String>);

impl TableName {
    /// The name without its qualifiers.
    pub fn bare(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    pub fn qualifiers(&self) -> &[String] {
        &self.0[..self.0.len().saturating_sub(1)]
    }
}

impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("."))
    }
}

/// Splits at dots, except within a part in `[brackets]`, `"quotes"` or backticks.
impl FromStr for TableName {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parts = Vec::new();
        let mut part = String::new();
        let mut closer = None;
        let mut chars = text.trim().chars().peekable();
        while let Some(c) = chars.next() {
            match (closer, c) {
                (None, '.') => parts.push(std::mem::take(&mut part)),
                (None, '[') if part.is_empty() => closer = Some(']'),
                (None, '"' | '`') if part.is_empty() => closer = Some(c),
                // As in SQL, a doubled closer is the character itself.
                (Some(end), _) if c == end && chars.next_if_eq(&end).is_none() => closer = None,
                _ => part.push(c),
            }
        }
        parts.push(part);
        let is_name = |part: &String| !part.trim().is_empty() && !part.contains(char::is_control);
        ensure!(
            closer.is_none() && parts.len() <= 3 && parts.iter().all(is_name),
            "`{text}` is not a table's name; write up to three parts, such as dim.Customer or dim.[Customer 2.0]"
        );
        Ok(Self(parts))
    }
}
