//! A source whose rows are events, and what becomes of rows that arrive late.

use schemars::JsonSchema;
use serde::Deserialize;
use strum::{Display, EnumString, VariantArray};

use super::{Missing, StageColumn};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Feed {
    /// Whether the source is a snapshot whose rows are slotted in as events, so that a member can be missing.
    pub is_snapshot: bool,
    /// Whether the change time is a count of milliseconds since 1970.
    pub epoch_ms: bool,
    /// What breaks ties between events of one time.
    pub order_by: Vec<StageColumn>,
    pub operation: Option<Operation>,
    pub on_delete: OnDelete,
    pub nulls: Nulls,
}

/// The source column that says what kind of event a row is. Its values are canonical texts.
#[derive(Clone, Debug, PartialEq)]
pub struct Operation {
    pub column: StageColumn,
    pub delete: Deletes,
    pub skip: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Deletes {
    Among(Vec<String>),
    /// For a column such as a time of deletion.
    NotNull,
}

impl Feed {
    /// The last change time that `epoch_ms` can give, at the end of the year 9999.
    pub const LAST_EPOCH_MS: i64 = 253_402_300_799_999;

    /// A member that the snapshot lacks is deleted at the load time, if it is closed at all.
    pub fn of_snapshot(missing: Option<Missing>) -> Self {
        let on_delete = match missing {
            Some(Missing::Close) => OnDelete::Close,
            Some(Missing::Tombstone) => OnDelete::Tombstone,
            Some(Missing::Keep) | None => OnDelete::Keep,
        };
        Self { is_snapshot: true, on_delete, ..Self::default() }
    }

    /// Whether some event can end a member.
    pub fn deletes(&self) -> bool {
        let is_named = |operation: &Operation| operation.delete != Deletes::Among(Vec::new());
        self.on_delete != OnDelete::Keep
            && (self.is_snapshot || self.operation.as_ref().is_some_and(is_named))
    }

    pub fn columns(&self) -> impl Iterator<Item = &StageColumn> {
        self.order_by.iter().chain(self.operation.as_ref().map(|operation| &operation.column))
    }
}

/// What a delete does to its member.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum OnDelete {
    #[default]
    Close,
    Tombstone,
    Keep,
}

/// Whether a NULL in an event is a value, or a cell that was not sent.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Nulls {
    #[default]
    Value,
    Keep,
}
