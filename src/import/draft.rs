//! A model that is not yet a file: what was found, why, and what is still open.

use std::collections::BTreeMap;

use crate::model::{
    Change, Compare, ConnectionName, Deletes, DialectName, End, EndGap, FlagValues, Grain, Housekeeping,
    HousekeepingColumn, LoaderName, Missing, SurrogateKeys, TableName, UnknownMember,
};
use crate::value::Moment;

/// `None` leaves a setting to the model's default. Each `reason` becomes a comment.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub name: String,
    pub table: Option<TableName>,
    pub stage: Option<TableName>,
    pub dialect: Option<DialectName>,
    pub quote_names: bool,
    pub loader: Option<LoaderName>,
    pub connection: Option<ConnectionName>,
    pub source: Option<DraftSnapshot>,
    pub target: Option<DraftSnapshot>,
    pub columns: Vec<DraftColumn>,
    /// The source's columns that the table has no place for.
    pub left_out: Vec<String>,
    pub housekeeping: BTreeMap<HousekeepingColumn, DraftHousekeeping>,
    pub timeline: DraftTimeline,
    pub feed: Option<DraftFeed>,
    pub rules: DraftRules,
    /// What the user should check, each in a full sentence.
    pub questions: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct DraftSnapshot {
    /// From the model's folder. `None` for a pipe.
    pub path: Option<String>,
    pub options: Vec<(String, String)>,
    /// Its columns in order, if it has no header.
    pub header: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct DraftColumn {
    pub name: String,
    pub type_name: String,
    pub not_null: bool,
    pub supply: Supply,
    pub reason: String,
    pub trim: bool,
    pub compare: Option<Compare>,
    /// Its Type 3 or Type 6 column.
    pub second_column: Option<String>,
}

/// Where a column's values come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Supply {
    Source {
        column: String,
        change: Change,
    },
    Constant(String),
    Parameter(String),
    /// One of the words that `fill` takes.
    Fill(&'static str),
}

#[derive(Clone, Debug, Default)]
pub struct DraftHousekeeping {
    pub name: String,
    pub type_name: Option<String>,
    pub values: Option<FlagValues>,
    pub reason: String,
}

#[derive(Clone, Debug, Default)]
pub struct DraftTimeline {
    pub grain: Option<Grain>,
    pub end: Option<End>,
    pub end_gap: Option<EndGap>,
    pub open_end: Option<Moment>,
    pub first_start: Option<Moment>,
    pub change_time: Option<String>,
}

/// Its values are spelled as in a model file.
#[derive(Clone, Debug)]
pub struct DraftFeed {
    /// Names, each with its type.
    pub order_by: Vec<(String, String)>,
    pub operation: String,
    pub delete: Deletes,
    pub skip: Vec<String>,
    pub epoch_ms: bool,
    pub reason: String,
}

#[derive(Clone, Debug, Default)]
pub struct DraftRules {
    /// With its reason.
    pub missing: Option<(Missing, &'static str)>,
    pub compare: Option<Compare>,
    pub surrogate_keys: Option<SurrogateKeys>,
    pub unknown_member: Option<UnknownMember>,
}

impl Draft {
    pub fn keeps_history(&self) -> bool {
        [HousekeepingColumn::ValidTo, HousekeepingColumn::Current]
            .iter()
            .any(|it| self.housekeeping.contains_key(it))
    }

    /// Gives a table that does not exist yet the usual housekeeping.
    pub fn add_usual_housekeeping(&mut self) {
        Housekeeping::DEFAULT_COLUMNS.into_iter().for_each(|purpose| self.add_housekeeping(purpose, ""));
    }

    /// Adds a column under a name that is free.
    pub fn add_housekeeping(&mut self, purpose: HousekeepingColumn, reason: &str) {
        let mut name = purpose.usual_name(&self.name);
        let taken =
            self.columns.iter().map(|it| &it.name).chain(self.housekeeping.values().map(|it| &it.name));
        while taken.clone().any(|it| crate::words::same_name(it, &name)) {
            name.insert_str(0, "scd_");
        }
        self.housekeeping
            .insert(purpose, DraftHousekeeping { name, reason: reason.to_owned(), ..Default::default() });
    }
}

impl DraftColumn {
    pub fn new(name: &str, type_name: String, supply: Supply) -> Self {
        Self {
            name: name.to_owned(),
            type_name,
            not_null: false,
            supply,
            reason: String::new(),
            trim: false,
            compare: None,
            second_column: None,
        }
    }
}
