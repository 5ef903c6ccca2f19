//! The tables in which every repair of a dimension backs up what it touches.
//!
//! Each repair adds its rows under the next number and writes from there, so nothing changes that is not backed up.

use itertools::Itertools;

use super::terms::{RepairContext, VER};
use super::{outcome, versions};
use crate::model::HousekeepingColumn::{self, SurrogateKey, ValidFrom, ValidTo, Version};
use crate::model::{FactTable, Model, Role};
use crate::sql::backup::copies::{self, BAK, FACT};
use crate::sql::context::{SqlContext, TGT};
use crate::sql::script::{Action, Query, Step};
use crate::sql::syntax::{Expr, Select, Sql, bracketed, call, lines, sql, with};
use crate::value::ValueType;

/// The column that holds a repair's number.
pub const NUMBER: &str = "scd_repair";
/// The temporary table whose one row has the number of the repair in hand.
pub const THIS_REPAIR: &str = "scd_this_repair";

const FLAGS: [&str; 4] = ["is_removed", "takes_values", "gives_values", "new_flag"];
const NEW_VALUES: [(HousekeepingColumn, &str); 4] =
    [(SurrogateKey, "new_key"), (ValidFrom, "new_start"), (ValidTo, "new_end"), (Version, "new_version")];

/// A table with other columns gets a journal of its own.
fn columns_of(model: &Model) -> String {
    let is_unlisted = |role| matches!(role, Role::Filled(at) if model.filled[at].position.is_none());
    let listed = model.layout().into_iter().filter(|column| !is_unlisted(column.role));
    listed.map(|column| column.name).join(",")
}

/// Unquoted. Each row that a repair touched as it was before, and what became of it.
pub fn name(cx: &SqlContext) -> String {
    copies::name(cx, "repairs", &columns_of(cx.model))
}

impl RepairContext<'_> {
    pub fn journal(&self) -> String {
        copies::table(self, &name(self))
    }

    /// The removed rows once more, with no other column, so that they can be inserted by position.
    pub fn removed_rows(&self) -> String {
        copies::table(self, &copies::name(self, "removed", &columns_of(self.model)))
    }

    pub fn repointed(&self, facts: &FactTable) -> String {
        let about = format!("{} {} {}", columns_of(self.model), facts.table, facts.key);
        copies::table(self, &copies::name(self, "facts", &about))
    }

    /// One of the columns that a journal has beside those of its table.
    pub fn noted(&self, name: &str) -> Expr {
        self.own_column(BAK, &format!("scd_{name}"))
    }

    pub fn new_value(&self, purpose: HousekeepingColumn) -> Option<Expr> {
        let (_, name) = NEW_VALUES.iter().find(|(it, _)| *it == purpose && self.has(purpose))?;
        Some(self.noted(name))
    }

    /// Whether the row `TGT` is the one that the journal's row `BAK` became or went into.
    pub fn is_new_row(&self) -> Expr {
        self.is_row(TGT, self.stored_key(BAK), |purpose| self.new_value(purpose))
    }

    fn number(&self) -> String {
        format!("(SELECT {} FROM {})", self.own(NUMBER), self.temporary(THIS_REPAIR))
    }

    /// The rows of a journal that are this repair's.
    pub fn own_rows(&self, journal: &str) -> String {
        format!("(SELECT * FROM {journal} WHERE {} = {})", self.own(NUMBER), self.number())
    }

    /// The latest repair's number, plus `ahead`.
    pub fn number_step(&self, why: &str, ahead: usize) -> Step {
        let latest = call!("COALESCE", call!("MAX", self.own_column(BAK, NUMBER)), "0");
        let number = if ahead == 0 { latest } else { latest.infix("+", ahead) };
        let select = Select::new([number.named(&self.own(NUMBER))]).from(self.journal(), BAK);
        let columns = vec![(self.own(NUMBER), ValueType::Integer)];
        Step::temporary(self, why, THIS_REPAIR, Query { with: Vec::new(), select, columns })
    }

    /// The journal's own columns, each with a value of its type and with what it is called in the queries.
    fn noted_columns(&self) -> impl Iterator<Item = (Expr, &'static str)> {
        let values =
            NEW_VALUES.iter().filter_map(|&(purpose, name)| Some((self.housekeeping(TGT, purpose)?, name)));
        FLAGS.into_iter().map(|name| ("0".into(), name)).chain(values)
    }

    /// The journal, and with `for_removals` also the tables that only a removal needs.
    pub fn create_journals(&self, for_removals: bool) -> Vec<Step> {
        let number = || Expr::from("0").named(&self.own(NUMBER));
        let named = |(value, name): (Expr, &str)| value.named(&self.own(format!("scd_{name}")));
        let dimension = |more: Vec<Sql>| {
            Select::new([sql![TGT, ".*"]].into_iter().chain(more)).from(self.dimension(), TGT)
        };
        let names = self.layout.iter().map(|column| &*column.name).collect_vec();
        let noted = [number()].into_iter().chain(self.noted_columns().map(named)).collect();
        let why = "Each row that a repair touches, as it was, and what became of it";
        let mut steps = vec![self.create(why, &self.journal(), &names, dimension(noted))];
        if for_removals {
            steps.push(self.create(
                "The removed rows, ready to be inserted again",
                &self.removed_rows(),
                &names,
                dimension(Vec::new()),
            ));
            steps.extend(self.model.facts.iter().map(|facts| {
                let columns = [sql![FACT, ".*"], number(), named((self.column(FACT, &facts.key), "new_key"))];
                let rows = Select::new(columns).from(self.table_name(&facts.table), FACT);
                let names = facts.identifying_columns().chain([&*facts.key]).collect_vec();
                self.create(
                    "The facts that a repair repoints, as they were",
                    &self.repointed(facts),
                    &names,
                    rows,
                )
            }));
        }
        steps
    }

    /// An empty table with a query's columns, unless it exists.
    fn create(&self, why: &str, table: &str, names: &[&str], rows: Select) -> Step {
        let (syntax, rows) = (&self.dialect.tables, rows.filter([Expr::from("1").equals("0")]));
        let statement = match syntax.is_missing {
            // The join keeps an identity column from becoming one in the copy.
            Some(is_missing) => {
                let rows = rows.join("CROSS JOIN", bracketed(Select::new(["1 AS one"])), "ONE", Vec::new());
                sql!["IF ", is_missing(table), Sql::newline().nest(), rows.into_table(table).compact().nest()]
            }
            None => lines([
                format!("CREATE TABLE IF NOT EXISTS {table}{} AS", (syntax.options)(names)).into(),
                rows.compact(),
            ]),
        };
        Step::define(why, statement)
    }

    /// Works out the whole repair.
    pub fn fill_journal(&self) -> Step {
        let mut queries = versions::queries(self);
        outcome::add(self, &mut queries);
        let mark = |purpose| {
            let names = [(SurrogateKey, "row_key"), (ValidFrom, "row_start"), (ValidTo, "row_end")];
            names.into_iter().find(|(it, _)| *it == purpose).map(|(_, name)| self.known(name))
        };
        let noted = self.noted_columns().map(|(_, name)| self.known(name).into());
        let rows = Select::new([sql![TGT, ".*"], self.number().into()].into_iter().chain(noted))
            .from(queries.last().map(|query| &query.name), VER)
            .join("JOIN", self.dimension(), TGT, vec![self.is_row(TGT, self.key(VER), mark)])
            .filter(outcome::is_touched(self));
        let insert = Sql::from(format!("INSERT INTO {}", self.journal()));
        let statement = match self.dialect.statements.with_precedes_insert {
            true => with(&queries, lines([insert, rows.into()])),
            false => lines([insert, with(&queries, rows)]),
        };
        Step::new(
            "Work out the repair, and back up each row that it touches",
            Action::Write(statement, Some("rows_backed_up")),
        )
    }

    /// Copies the rows (`alias`) of a table that `on` joins to a row which this repair removes.
    pub fn copy_for_removal(
        &self,
        why: &str,
        into: String,
        columns: Vec<Sql>,
        (table, alias): (String, &str),
        on: Expr,
    ) -> Step {
        let rows = Select::new([sql![alias, ".*"]].into_iter().chain(columns))
            .from(self.own_rows(&self.journal()), BAK)
            .join("JOIN", table, alias, vec![on])
            .filter([self.noted("is_removed").equals("1")]);
        Step::new(why, Action::Write(lines([format!("INSERT INTO {into}").into(), rows.compact()]), None))
    }
}
