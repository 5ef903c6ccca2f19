//! What differs between engines, as one plain description of each.
//!
//! A description starts from the parts in `standard` and changes only what its engine does otherwise.

mod bigquery;
mod databricks;
mod description;
mod duckdb;
mod fabric;
mod postgres;
mod shell;
mod snowflake;
mod spelling;
mod sqlite;
mod sqlserver;
mod standard;

use crate::model::DialectName;
pub use description::Dialect;
pub(super) use description::{
    Alterations, Catalogued, Index, Merge, PrimaryKey, Retype, Staging, Temporary, Transaction, UpdateStyle,
};
pub(super) use shell::{Body, Failure, Guard, Shell, Variable};
pub use sqlite::SQLITE;
pub(super) use standard::variable_in_table;

impl Dialect {
    pub fn named(name: DialectName) -> &'static Self {
        match name {
            DialectName::Sqlite => &SQLITE,
            DialectName::SqlServer => &sqlserver::SQL_SERVER,
            DialectName::Fabric => &fabric::FABRIC,
            DialectName::Postgres => &postgres::POSTGRES,
            DialectName::DuckDb => &duckdb::DUCKDB,
            DialectName::Snowflake => &snowflake::SNOWFLAKE,
            DialectName::Databricks => &databricks::DATABRICKS,
            DialectName::BigQuery => &bigquery::BIGQUERY,
        }
    }
}
