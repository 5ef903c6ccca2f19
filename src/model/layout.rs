//! The physical columns of the dimension and of its stage table.

use std::collections::HashSet;

use itertools::Itertools;

use super::{Change, Column, Declared, Fill, HousekeepingColumn, Model};
use crate::value::{ValueType, canonical};
use crate::words::same_name;

#[derive(Clone, Debug, PartialEq)]
pub struct TableColumn {
    pub name: String,
    pub value_type: ValueType,
    pub declared: Declared,
    pub role: Role,
}

impl TableColumn {
    pub fn type_in_words(&self) -> String {
        self.declared.describe(self.value_type)
    }
}

/// Why a column is in the dimension. The numbers are positions in `Model::columns`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Modelled(usize),
    /// The old value of a Type 3 column.
    Previous(usize),
    /// Today's value of a Type 6 column.
    Today(usize),
    /// With its position in `Model::filled`.
    Filled(usize),
    Housekeeping(HousekeepingColumn),
}

#[derive(Clone, Debug, PartialEq)]
pub struct StageColumn {
    pub name: String,
    pub value_type: ValueType,
    pub declared: Declared,
    pub trim: bool,
}

impl StageColumn {
    pub fn of(column: &Column) -> Self {
        let (name, declared) = (column.source_name.clone(), column.declared.clone());
        Self { name, value_type: column.value_type, declared, trim: column.trim }
    }

    /// One that is not modelled.
    pub fn plain(name: &str, value_type: ValueType) -> Self {
        Self { name: name.to_owned(), value_type, declared: Declared::default(), trim: false }
    }
}

impl Model {
    /// The dimension's columns, in the order in which a new table has them.
    pub fn layout(&self) -> Vec<TableColumn> {
        let mut listed = Vec::new();
        for (at, column) in self.columns.iter().enumerate() {
            let second = if column.change == Change::Type3 { Role::Previous(at) } else { Role::Today(at) };
            let names = [(&*column.name, Role::Modelled(at))]
                .into_iter()
                .chain(column.second_column().zip(Some(second)));
            listed.extend(names.map(|(name, role)| {
                let not_null = column.declared.not_null && role == Role::Modelled(at);
                let declared = Declared { not_null, ..column.declared.clone() };
                (
                    self.position_in_file(at),
                    TableColumn { name: name.into(), value_type: column.value_type, declared, role },
                )
            }));
        }
        for (at, column) in self.filled.iter().enumerate() {
            let (name, declared) = (column.name.clone(), column.declared.clone());
            let filled =
                TableColumn { name, value_type: column.value_type, declared, role: Role::Filled(at) };
            listed.push((column.position.unwrap_or(usize::MAX), filled));
        }
        listed.sort_by_key(|(position, _)| *position);
        let mut layout: Vec<TableColumn> = listed.into_iter().map(|(_, column)| column).collect();
        for (&purpose, name) in &self.housekeeping.names {
            let at = if purpose == HousekeepingColumn::SurrogateKey { 0 } else { layout.len() };
            let (value_type, declared) =
                (self.housekeeping_type(purpose), self.housekeeping.declared(purpose));
            layout.insert(
                at,
                TableColumn { name: name.clone(), value_type, declared, role: Role::Housekeeping(purpose) },
            );
        }
        layout
    }

    /// Those of a table's columns that an insert does not name.
    pub fn left_to_defaults<'a>(&self, stored: impl Iterator<Item = &'a String>) -> Vec<String> {
        let mut named = self.layout();
        named.retain(
            |column| !matches!(column.role, Role::Filled(at) if self.filled[at].fill == Fill::Default),
        );
        let named: HashSet<_> = named.iter().map(|column| column.name.to_lowercase()).collect();
        stored.filter(|name| !named.contains(&name.to_lowercase())).cloned().collect()
    }

    /// Whether the surrogate key is a hash, which tells the versions of a member apart by a time.
    pub fn hashes_surrogate_key(&self) -> bool {
        matches!(
            self.housekeeping_type(HousekeepingColumn::SurrogateKey),
            ValueType::Text(_) | ValueType::Binary
        )
    }

    /// A value that says nothing, for a column that must have one.
    pub fn stand_in(&self, value_type: ValueType) -> Option<String> {
        let text = match value_type {
            ValueType::Text(length) => {
                "Unknown".chars().take(length.map_or(usize::MAX, |it| it as usize)).collect()
            }
            ValueType::Date | ValueType::Timestamp => self.timeline.earliest_start().date().to_string(),
            ValueType::Time => "00:00".to_owned(),
            ValueType::Uuid => "0".repeat(32),
            ValueType::Binary => "0x".to_owned(),
            ValueType::Json | ValueType::Other => "{}".to_owned(),
            _ => "0".to_owned(),
        };
        canonical(value_type, &text).ok()
    }

    pub fn housekeeping_type(&self, purpose: HousekeepingColumn) -> ValueType {
        use HousekeepingColumn::*;
        match (self.housekeeping.types.get(&purpose), purpose) {
            (Some((value_type, _)), _) => *value_type,
            (_, SurrogateKey | Version) => ValueType::Integer,
            (_, ValidFrom | ValidTo) => self.timeline.stored_type(),
            (_, Current | Deleted | Inferred) => self.housekeeping.values(purpose).value_type,
            (_, KeyHash | Type1Hash | Type2Hash) => ValueType::Text(Some(64)),
            (_, InsertedAt | UpdatedAt | ChangedAt) => ValueType::Timestamp,
        }
    }

    /// Every source column that the model reads, once: its own, then those that date or rank rows.
    pub fn stage_columns(&self) -> Vec<StageColumn> {
        let columns = self.columns.iter().map(StageColumn::of).chain(self.stamps());
        columns.unique_by(|column| column.name.to_lowercase()).collect()
    }

    /// The source columns that say when a row happened, how it ranks and what kind it is.
    pub fn stamps(&self) -> impl Iterator<Item = StageColumn> {
        let others = self.rules.dedupe_by.iter().chain(self.feed.iter().flat_map(|feed| feed.columns()));
        self.timeline.change_time.iter().map(|name| self.stamp(name)).chain(others.cloned())
    }

    /// The modelled column with this name in the source, or else a change time.
    pub fn stamp(&self, name: &str) -> StageColumn {
        let modelled = self.columns.iter().find(|column| same_name(&column.source_name, name));
        modelled.map_or_else(|| StageColumn::plain(name, self.change_time_type()), StageColumn::of)
    }
}
