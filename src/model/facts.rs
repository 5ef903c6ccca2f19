//! The `facts` block of a model: the tables that point at the dimension's versions.

use super::{Declared, SnapshotFile, TableName};
use crate::value::ValueType;

#[derive(Clone, Debug, PartialEq)]
pub struct FactTable {
    pub name: String,
    pub table: TableName,
    /// An extract of the table.
    pub file: Option<SnapshotFile>,
    /// The column that holds the surrogate key.
    pub key: String,
    pub time: Option<FactTime>,
    pub measures: Vec<String>,
    /// The columns that tell one fact from another.
    pub id: Vec<String>,
}

impl FactTable {
    /// The columns by which a fact is found again: its `id`, or else all that the model knows of it.
    pub fn identifying_columns(&self) -> impl Iterator<Item = &str> {
        let known = self.time.iter().map(|time| &time.name).chain(&self.measures);
        self.id.iter().chain(known.filter(|_| self.id.is_empty())).map(String::as_str)
    }
}

/// The column that says when a fact happened.
#[derive(Clone, Debug, PartialEq)]
pub struct FactTime {
    pub name: String,
    /// A date, a timestamp, or an integer that reads `YYYYMMDD`. `None` is either of the first two.
    pub stored_as: Option<ValueType>,
    pub declared: Declared,
}

impl FactTime {
    /// Whether a time of midnight is a date, and so stands for its whole day.
    pub fn may_be_a_date(&self) -> bool {
        self.stored_as != Some(ValueType::Timestamp)
    }
}
