//! Which script is wanted.

use strum::{Display, EnumString, VariantArray};

use crate::migration::Migration;
use crate::model::DialectName;
use crate::value::Moment;

/// How a load is packaged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Form {
    #[default]
    Script,
    Procedure,
    Merge,
}

/// Which of a model's scripts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Part {
    #[default]
    Load,
    Create,
    Stage,
    Preview,
    Lookup,
    Rekey,
    Repair,
    #[strum(serialize = "repair-rollback")]
    RepairRollback,
    Backup,
    Rollback,
    Migrate,
}

impl Part {
    /// Whether the script depends on `Request::migration`.
    pub fn needs_migration(self) -> bool {
        matches!(self, Self::Migrate | Self::Backup | Self::Rollback)
    }

    pub fn is_about_repair(self) -> bool {
        matches!(self, Self::Repair | Self::RepairRollback)
    }
}

/// The fixes that a repair makes only on request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Repairs {
    pub close_gaps: bool,
    pub merge_identical: bool,
    pub remove_empty: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub dialect: DialectName,
    pub form: Form,
    pub part: Part,
    /// `None` reads the warehouse's clock.
    pub load_time: Option<Moment>,
    /// What `Part::Migrate` is to do, and `Part::Rollback` to undo.
    pub migration: Migration,
    /// For `Part::Stage`, the source's columns whose timestamps come with a zone.
    pub zoned: Vec<String>,
    /// For a script that copies whole rows, the columns of the target, if there is one.
    pub stored_columns: Vec<String>,
    pub repairs: Repairs,
}
