//! A table as its warehouse declares it, whether a script or a catalog told.

use anyhow::Result;

use super::{DialectName, Limit, TableName, parse_type};
use crate::value::ValueType;

#[derive(Clone, Debug, PartialEq)]
pub struct DeclaredTable {
    pub name: TableName,
    pub dialect: DialectName,
    pub columns: Vec<DeclaredColumn>,
    /// The columns of its primary key, and of each unique constraint or index.
    pub unique: Vec<Vec<String>>,
    /// Whether some name has a case that the warehouse keeps only in quotes.
    pub needs_quotes: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DeclaredColumn {
    pub name: String,
    /// As a model spells it. A computed column may have none.
    pub type_name: Option<String>,
    pub value_type: Option<ValueType>,
    pub limit: Option<Limit>,
    pub is_padded: bool,
    pub is_zoned: bool,
    pub not_null: bool,
    /// By itself.
    pub is_primary_key: bool,
    pub filler: Option<Filler>,
    pub ignores_case: bool,
}

/// How the table fills a column by itself.
#[derive(Clone, Debug, PartialEq)]
pub enum Filler {
    /// An identity or a sequence.
    Identity,
    /// With its expression.
    Default(String),
    /// No statement may write it.
    Computed,
}

impl DeclaredTable {
    pub fn column(&self, name: &str) -> Option<&DeclaredColumn> {
        self.columns.iter().find(|column| crate::words::same_name(&column.name, name))
    }

    /// Those that every export has. PostgreSQL's `COPY` leaves out the computed ones.
    pub fn stored_columns(&self) -> impl Iterator<Item = &DeclaredColumn> {
        self.columns.iter().filter(|column| column.filler != Some(Filler::Computed))
    }
}

impl DeclaredColumn {
    /// With what its type alone says. `written` is the warehouse's own spelling, and empty if there is none.
    pub fn typed(name: &str, written: &str, dialect: DialectName) -> Result<Self> {
        let lower = written.to_lowercase();
        let is_row_version =
            dialect == DialectName::SqlServer && ["timestamp", "rowversion"].contains(&&*lower);
        let type_name =
            if is_row_version { "binary(8)" } else { model_spelling(&lower, dialect).unwrap_or(written) };
        let typed = (!written.is_empty()).then(|| parse_type(type_name, dialect)).transpose()?;
        Ok(Self {
            name: name.to_owned(),
            type_name: typed.is_some().then(|| type_name.to_owned()),
            value_type: typed.as_ref().map(|(value_type, _)| *value_type),
            limit: typed.as_ref().and_then(|(_, declared)| declared.limit),
            is_padded: typed.as_ref().is_some_and(|(_, declared)| declared.is_padded),
            is_zoned: typed.as_ref().is_some_and(|(_, declared)| declared.is_zoned),
            filler: is_row_version.then_some(Filler::Computed),
            ignores_case: lower.ends_with("citext"),
            ..Self::default()
        })
    }

    /// As in Latin1_General_CI_AS, en-ci, und:ci, UTF8_LCASE and NOCASE.
    pub fn ignores_case_under(collation: &str) -> bool {
        let name = collation.to_lowercase();
        let mut parts = name.split(|c: char| !c.is_alphanumeric());
        parts.any(|part| ["ci", "lcase", "nocase", "upper", "lower", "insensitive"].contains(&part))
    }

    /// Whether no source column can be meant for it.
    pub fn is_generated(&self) -> bool {
        matches!(self.filler, Some(Filler::Identity | Filler::Computed))
    }
}

/// For a name that means something else in a model than in this warehouse.
fn model_spelling(written: &str, dialect: DialectName) -> Option<&'static str> {
    use DialectName::{BigQuery, Databricks, DuckDb, Fabric, Postgres, SqlServer};
    Some(match (dialect, written) {
        (Postgres | DuckDb | SqlServer | Fabric | Databricks, "integer" | "serial") => "int",
        (Postgres, "bigserial") => "bigint",
        (Postgres, "smallserial") => "smallint",
        (Postgres, "public.citext") => "citext",
        (BigQuery | Databricks, "timestamp") => "timestamptz",
        (BigQuery, "numeric") => "decimal(38,9)",
        (SqlServer | Fabric, "numeric") => "decimal(18,0)",
        (DuckDb | Databricks, "float") => "real",
        _ => return None,
    })
}
