//! Tables that hold copies of rows, and the statements that remove rows and put them back.

use crate::model::HousekeepingColumn::SurrogateKey;
use crate::model::TableName;
use crate::sql::context::{Alias, SqlContext, TGT};
use crate::sql::ddl::migrate::fingerprint;
use crate::sql::dialect::{Catalogued, Failure, Guard, UpdateStyle};
use crate::sql::load::statements::merge_into_table;
use crate::sql::script::{Action, Step};
use crate::sql::syntax::{Expr, Select, Sql, bracketed, clause, exists, lines, list, not, sql};

/// A row of a backup.
pub const BAK: Alias = "BAK";
/// A row of a fact table.
pub const FACT: Alias = "FACT";

/// PostgreSQL cuts a name at 63 bytes without a word, and what sets a copy apart is at its end.
const LONGEST_STEM: usize = 44;

const UNKNOWN_COLUMNS: Failure = Failure {
    code: "unknown-columns",
    cause: "rows must be inserted again, and the table has columns that the model lacks; generate this script with --target",
};

const CASCADE: Failure = Failure {
    code: "cascade",
    cause: "a foreign key would delete or change rows of a table that is not listed; add that table under facts",
};

/// The unquoted name of a table beside the dimension. Copies that differ in `about` get different names.
pub fn name(cx: &SqlContext, kind: &str, about: &str) -> String {
    let table = cx.model.table.bare();
    let stem = &table[..table.floor_char_boundary(LONGEST_STEM)];
    format!("{stem}_{kind}_{}", fingerprint(&format!("{table} {about}")))
}

pub fn table(cx: &SqlContext, name: &str) -> String {
    cx.schema() + &cx.quoted(name)
}

/// The rows (`TGT`) that have a partner in another table, or that lack one.
pub struct Partnered {
    pub table: String,
    pub alias: Alias,
    pub on: Expr,
    /// For those that lack one, a column that is never NULL on a partner.
    pub unless_found: Option<Expr>,
}

impl Partnered {
    /// Those of `table`, by a join.
    pub fn rows(&self, table: &str) -> Select {
        let kind = if self.unless_found.is_some() { "LEFT JOIN" } else { "JOIN" };
        let joined =
            Select::one().from(table, TGT).join(kind, &self.table, self.alias, vec![self.on.clone()]);
        joined.filter(self.unless_found.clone().map(Expr::is_null))
    }

    pub fn delete(self, cx: &SqlContext, table: &str) -> Sql {
        let syntax = &cx.dialect.statements;
        let is_chosen = match syntax.row_id {
            Some(row_id) => {
                // A table with a primary key may have been made without row ids.
                let key = cx.housekeeping_name(SurrogateKey).filter(|_| table == cx.dimension());
                let id = Expr::column(TGT, key.as_deref().unwrap_or(row_id));
                id.clone().is("IN", Expr::atom(bracketed(self.rows(table).selecting([id]))))
            }
            None => {
                let found = exists(Select::one().from(&self.table, self.alias).filter([self.on.clone()]));
                if self.unless_found.is_some() { not(found) } else { found }
            }
        };
        let delete = |alias: &str| {
            lines([format!("DELETE{alias} FROM {table} AS {TGT}").into(), clause("WHERE", [is_chosen])])
        };
        match syntax.update {
            UpdateStyle::From => delete(""),
            UpdateStyle::Join => delete(" TGT"),
            UpdateStyle::Merge => {
                let when = if self.unless_found.is_some() { "NOT MATCHED BY SOURCE" } else { "MATCHED" };
                let merge = merge_into_table(cx, table, self.table.into(), self.alias, vec![self.on]);
                lines([merge, format!("WHEN {when} THEN DELETE").into()])
            }
        }
    }
}

/// Inserts `rows`, which are whole rows (`BAK`) of the dimension, with the keys that they had.
/// They go by position wherever the engine allows it, so that columns which no model knows come back too.
pub fn insert_again(cx: &SqlContext, known: &[String], rows: Select) -> Step {
    let (table, syntax) = (cx.dimension(), &cx.dialect.tables);
    let statement = match syntax.identity.as_ref().filter(|it| it.lists_columns && cx.uses_identity()) {
        Some(identity) => {
            let names = bracketed(list(known.iter().map(|name| cx.quoted(name))));
            let rows = rows.selecting(known.iter().map(|name| cx.column(BAK, name)));
            (identity.explicit_insert)(
                &table,
                lines([sql!["INSERT INTO ", &table, " ", names], rows.compact()]),
            )
        }
        None => lines([
            format!("INSERT INTO {table}{}", syntax.overriding).into(),
            rows.selecting([format!("{BAK}.*")]).compact(),
        ]),
    };
    Step::new("Bring back the rows that were removed", Action::Write(statement, None))
}

/// Stops `insert_again` from leaving a column empty, where it must list them.
pub fn unknown_columns(cx: &SqlContext, known: &[String], rows: Select) -> Option<Guard> {
    let other_columns = cx.dialect.tables.identity.as_ref().filter(|_| cx.uses_identity())?.other_columns?;
    let table = catalogued(cx, &cx.model.table);
    Some(Guard::new(UNKNOWN_COLUMNS, rows.filter([exists(other_columns(&table, known))])))
}

/// Stops the deletion of `rows` from reaching into a table whose facts nobody has looked after.
pub fn cascade(cx: &SqlContext, rows: Select) -> Option<Guard> {
    let listed: Vec<_> = cx.model.facts.iter().map(|facts| catalogued(cx, &facts.table)).collect();
    let foreign_keys = cx.dialect.tables.cascades?(&catalogued(cx, &cx.model.table), &listed);
    Some(Guard::new(CASCADE, rows.filter([exists(foreign_keys)])))
}

fn catalogued(cx: &SqlContext, table: &TableName) -> Catalogued {
    Catalogued {
        quoted_parts: table.0.iter().map(|part| cx.quoted(part)).collect(),
        bare_name: table.bare().to_owned(),
    }
}
