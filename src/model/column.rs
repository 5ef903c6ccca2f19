//! A modelled column and its change type.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use super::Declared;
use crate::value::ValueType;

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    /// Its name in the source and the stage table.
    pub source_name: String,
    pub value_type: ValueType,
    pub declared: Declared,
    pub change: Change,
    pub trim: bool,
    /// `None` compares exactly, but takes a key that changes only its case or spaces for a mistake.
    pub compare: Option<Compare>,
    /// The name that the stored table may still have for it.
    pub renamed_from: Option<String>,
    /// `None` follows `rules.overwrite`.
    pub overwrite: Option<Overwrite>,
    /// Where the old value goes, if this is Type 3.
    pub previous_column: String,
    /// Where today's value goes, if this is Type 6.
    pub current_column: String,
}

impl Column {
    /// The name of its Type 3 or Type 6 column.
    pub fn second_column(&self) -> Option<&str> {
        match self.change {
            Change::Type3 => Some(&self.previous_column),
            Change::Type6 => Some(&self.current_column),
            _ => None,
        }
    }

    pub fn ignores_case(&self) -> bool {
        self.compare == Some(Compare::IgnoreCase)
    }

    /// Whether a key that changes only its case or edge spaces in this column stops the load.
    pub fn stops_on_similar(&self) -> bool {
        self.change == Change::Key && self.value_type.is_text() && self.compare.is_none()
    }
}

/// What a difference from the stored value does.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Deserialize,
    Serialize,
    JsonSchema,
    Display,
    EnumString,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Change {
    Key,
    Type0,
    Fixed,
    Type1,
    Type2,
    Type3,
    Type6,
    Audit,
    InsertOnly,
}

impl Change {
    /// Whether a difference makes a new version.
    pub fn makes_version(self) -> bool {
        matches!(self, Self::Type2 | Self::Type6)
    }

    /// Whether a difference is written in place.
    pub fn overwrites(self) -> bool {
        matches!(self, Self::Type1 | Self::Type3)
    }

    /// Whether the load acts on a difference at all.
    pub fn is_compared(self) -> bool {
        self.makes_version() || self.overwrites() || self == Self::Fixed
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Key => "key",
            Self::Type0 => "Type 0",
            Self::Fixed => "fixed",
            Self::Type1 => "Type 1",
            Self::Type2 => "Type 2",
            Self::Type3 => "Type 3",
            Self::Type6 => "Type 6",
            Self::Audit => "audit",
            Self::InsertOnly => "insert only",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Key => "The business key, which identifies a member.",
            Self::Type0 => "It keeps its first value, and a change is ignored.",
            Self::Fixed => "It must not change, and a change stops the load.",
            Self::Type1 => "A change overwrites the old value in place.",
            Self::Type2 => "A change expires the current version and inserts a new one.",
            Self::Type3 => "A change overwrites, and a second column keeps the old value.",
            Self::Type6 => "As Type 2, and a second column has today's value on every version.",
            Self::Audit => "It is not compared, and is written with any insert or overwrite.",
            Self::InsertOnly => "It is not compared, and is written only on insert.",
        }
    }
}

/// Which versions a Type 1 change rewrites.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Overwrite {
    #[default]
    AllVersions,
    Current,
}

/// Which texts are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Compare {
    Exact,
    IgnoreCase,
}
