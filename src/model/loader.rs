//! Another tool that loads the table, and the settings in which its load differs from ours.

use schemars::JsonSchema;
use serde::Deserialize;
use strum::{Display, EnumString, VariantArray};

use super::{Change, Column, Fill, Model};
use crate::words::same_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, Display, EnumString, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum LoaderName {
    Dbt,
    SqlMesh,
    Dlt,
}

impl LoaderName {
    pub fn title(self) -> &'static str {
        match self {
            Self::Dbt => "dbt",
            Self::SqlMesh => "SQLMesh",
            Self::Dlt => "dlt",
        }
    }

    /// The names of its start and its end, unless it is told others.
    pub fn interval(self) -> [&'static str; 2] {
        match self {
            Self::Dbt => ["dbt_valid_from", "dbt_valid_to"],
            Self::SqlMesh => ["valid_from", "valid_to"],
            Self::Dlt => ["_dlt_valid_from", "_dlt_valid_to"],
        }
    }

    /// The column by which it finds the row to expire.
    pub fn row_id(self) -> Option<&'static str> {
        match self {
            Self::Dbt => Some("dbt_scd_id"),
            Self::SqlMesh => None,
            Self::Dlt => Some("_dlt_id"),
        }
    }
}

pub const DBT_UPDATED_AT: &str = "dbt_updated_at";
pub const DBT_IS_DELETED: &str = "dbt_is_deleted";
pub const DLT_LOAD_ID: &str = "_dlt_load_id";
/// dlt's own ids are times in seconds, so this one is none of them and sorts before all.
pub const NO_DLT_LOAD: &str = "0";

/// How a loader tells that a member has changed: by its checked columns, or by a newer timestamp alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Strategy {
    Check,
    Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loader {
    pub name: LoaderName,
    pub strategy: Strategy,
    /// Whether this one run checks a column that the table lacks so far. Only its data can tell.
    pub meets_new_column: bool,
}

impl Loader {
    /// Otherwise only the members with a value in the new column differ.
    pub fn versions_all_for_new_column(self) -> bool {
        self.name != LoaderName::SqlMesh && self.strategy == Strategy::Check
    }

    /// Otherwise a timestamp is held against the start of the current version.
    pub fn compares_stored_stamp(self) -> bool {
        (self.name, self.strategy) == (LoaderName::SqlMesh, Strategy::Timestamp)
    }

    /// Otherwise a member that returns starts at its change time, however old that is.
    pub fn returns_after_closing(self) -> bool {
        (self.name, self.strategy) == (LoaderName::SqlMesh, Strategy::Timestamp)
    }

    /// Otherwise every new member starts at `first_start`.
    pub fn backdates_only_first_load(self) -> bool {
        (self.name, self.strategy) == (LoaderName::SqlMesh, Strategy::Check)
    }
}

/// The tool's own file, which stands where a model file would.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    /// With the edits made.
    pub text: String,
    /// Whether it tracks whichever columns the source has, and does not list them.
    pub tracks_every_column: bool,
}

impl Change {
    /// A loader tracks a column or leaves it alone.
    pub fn suits_a_loader(self) -> bool {
        matches!(self, Self::Key | Self::Type2 | Self::InsertOnly | Self::Audit)
    }
}

impl Model {
    /// Whether only a newer timestamp makes a version.
    pub fn goes_by_stamp(&self) -> bool {
        self.loader.is_some_and(|loader| loader.strategy == Strategy::Timestamp)
    }

    /// A change type in the words of whatever loads the table.
    pub fn label(&self, change: Change) -> &'static str {
        if self.loader.is_some() && change == Change::InsertOnly { "untracked" } else { change.label() }
    }

    pub fn meaning(&self, change: Change) -> String {
        match (self.loader.map(|loader| loader.name.title()), change, &self.timeline.change_time) {
            (Some(tool), Change::Type2, Some(stamp)) if self.goes_by_stamp() => {
                format!("{tool} makes a new version when {stamp} is newer, and sees no change otherwise.")
            }
            (Some(tool), Change::InsertOnly, _) => {
                format!("{tool} does not check it, so it goes stale until the next version.")
            }
            (Some(tool), ..) if !change.suits_a_loader() => format!("{tool} has no such type."),
            _ => change.meaning().to_owned(),
        }
    }

    /// The modelled column that dates each row.
    pub fn stamp_column(&self) -> Option<&Column> {
        let name = self.timeline.change_time.as_ref()?;
        self.columns.iter().find(|column| same_name(&column.source_name, name))
    }

    /// The problem and its remedy, if dbt or dlt needs a value in a column of this table and the load gives none.
    /// A model that lists such a column with `fill: null` has left that tool for good.
    pub fn neglect_in_words(&self, stored: &[&str]) -> Option<(String, String)> {
        let ids = LoaderName::VARIANTS.iter().filter_map(|&tool| Some((tool, tool.row_id()?)));
        let needed = ids.chain([(LoaderName::Dlt, DLT_LOAD_ID)]);
        let held =
            needed.filter_map(|(tool, name)| Some((tool, *stored.iter().find(|it| same_name(it, name))?)));
        let is_neglected = |name: &str| match self.filled.iter().find(|column| same_name(&column.name, name))
        {
            Some(column) => column.fill == Fill::Carry,
            None => self.layout().iter().all(|column| !same_name(&column.name, name)),
        };
        let (tool, name) = { held }.find(|(_, name)| is_neglected(name))?;
        let harm = match tool {
            LoaderName::Dbt => "dbt would then give those members two current rows",
            _ => "dlt's table refuses such a row",
        };
        let entry = match same_name(name, DLT_LOAD_ID) {
            true => format!("`{{name: {name}, fill: {{constant: '{NO_DLT_LOAD}'}}}}` to `columns`"),
            false => format!("`surrogate_key: {{name: {name}, type: text(32)}}` to `housekeeping`"),
        };
        Some((
            format!("the load gives new rows no {name} of their own, and {harm}"),
            format!(
                "Add `loader: {tool}`, or add {entry}. If {tool} is retired, list the column with `fill: null`."
            ),
        ))
    }
}
