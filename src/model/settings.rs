//! The `rules` block of a model, and its dialect.

use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use strum::{Display, EnumString, VariantArray};

use super::{Compare, OtherColumns, Overwrite, StageColumn};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules {
    pub overwrite: Overwrite,
    /// Each text column that has no `compare` of its own already holds this one.
    pub compare: Option<Compare>,
    /// `None` keeps missing members, with a warning that the model does not say so.
    pub missing: Option<Missing>,
    pub max_missing: MaxMissing,
    pub late: Late,
    /// A later column breaks the ties of those before it.
    pub dedupe_by: Vec<StageColumn>,
    /// `None` is the dialect's choice.
    pub surrogate_keys: Option<SurrogateKeys>,
    pub unknown_member: Option<UnknownMember>,
    /// `None` stops a load that would lose a value of such a column.
    pub other_columns: Option<OtherColumns>,
}

impl Rules {
    /// `modified, sequence`; `None` if no column ranks the rows.
    pub fn ranking(&self) -> Option<String> {
        (!self.dedupe_by.is_empty()).then(|| self.dedupe_by.iter().map(|column| &column.name).join(", "))
    }

    pub fn closes_missing(&self) -> bool {
        matches!(self.missing, Some(Missing::Close | Missing::Tombstone))
    }
}

/// What happens to a current member that the source lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Missing {
    Keep,
    Close,
    Tombstone,
}

/// The greatest share of the current members that one load may close.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaxMissing {
    /// Hundredths of a percent, so that Rust and every engine compare whole numbers.
    pub basis_points: u32,
}

impl MaxMissing {
    pub const WHOLE: u32 = 10_000;
    /// This many members may always go, unless they are all that there is.
    pub const ALWAYS_ALLOWED: usize = 10;

    pub fn is_off(self) -> bool {
        self.basis_points >= Self::WHOLE
    }

    pub fn is_exceeded(self, closing: usize, current: usize) -> bool {
        let over_share =
            closing as u64 * u64::from(Self::WHOLE) > current as u64 * u64::from(self.basis_points);
        !self.is_off()
            && closing > 0
            && (closing == current || (closing > Self::ALWAYS_ALLOWED && over_share))
    }
}

impl Default for MaxMissing {
    fn default() -> Self {
        Self { basis_points: 1_000 }
    }
}

impl std::str::FromStr for MaxMissing {
    type Err = anyhow::Error;

    /// The sign is required, since `0.5` could be half of the members or one in two hundred.
    fn from_str(text: &str) -> anyhow::Result<Self> {
        match text.trim().strip_suffix('%').and_then(|number| number.trim().parse::<f64>().ok()) {
            Some(percent @ 0.0..=100.0) => Ok(Self { basis_points: (percent * 100.0).round() as u32 }),
            _ => anyhow::bail!("`{text}` is not a share; write one from 0% to 100%, with the percent sign"),
        }
    }
}

impl std::fmt::Display for MaxMissing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}%", f64::from(self.basis_points) / 100.0)
    }
}

/// How the warehouse makes surrogate keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SurrogateKeys {
    Identity,
    Max,
}

/// The row that facts with no match point to.
#[derive(Clone, Debug, PartialEq)]
pub struct UnknownMember {
    pub key: i64,
    /// Canonical texts that replace the defaults, by the column's name as `columns` spells it.
    pub values: BTreeMap<String, Option<String>>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Deserialize,
    JsonSchema,
    Display,
    EnumString,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DialectName {
    #[default]
    Sqlite,
    SqlServer,
    Fabric,
    Postgres,
    DuckDb,
    Snowflake,
    Databricks,
    BigQuery,
}

impl DialectName {
    /// What the warehouse makes of a name without quotes.
    pub fn folded(self, name: &str) -> String {
        match self {
            Self::Postgres => name.to_ascii_lowercase(),
            Self::Snowflake => name.to_ascii_uppercase(),
            _ => name.to_owned(),
        }
    }

    /// Whether a name keeps its case only under `quote_names`. One with other signs is always quoted.
    pub fn would_fold(self, name: &str) -> bool {
        name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && self.folded(name) != name
    }
}

/// What the load does with a row that is older than its member's newest, and disagrees with the stored history.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Late {
    #[default]
    Stop,
    Ignore,
    Insert,
}
