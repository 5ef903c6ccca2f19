//! Updates and inserts, and their text in the syntax of each engine.

use super::work;
use crate::sql::context::{Alias, SqlContext, TGT, WRK};
use crate::sql::dialect::UpdateStyle;
use crate::sql::script::{Action, Step};
use crate::sql::syntax::{Expr, Select, Sql, all, bracketed, clause, indented, lines, list, sql, stacked};

/// A quoted column and its new value.
pub type Assignment = (String, Expr);

/// Changes those rows of the dimension (`TGT`) that fit, of the members in another table.
#[derive(Clone)]
pub struct Update {
    pub why: &'static str,
    /// The name under which its rows are reported.
    pub counts_as: Option<&'static str>,
    /// A table with one row for each member, and its alias.
    pub input: (String, Alias),
    /// Which of a member's versions it is about.
    pub when: Vec<Expr>,
    /// Leaves out those that it would not change.
    pub differs: Option<Expr>,
    pub set: Vec<Assignment>,
    /// A further join that the new values read.
    pub apply: Option<Sql>,
}

/// Adds one row to the dimension for each row of the work table (`WRK`) that fits.
#[derive(Clone)]
pub struct Insert {
    pub why: &'static str,
    pub when: Vec<Expr>,
    pub values: Vec<Assignment>,
}

impl Update {
    pub fn new(why: &'static str, input: (String, Alias), when: Vec<Expr>, set: Vec<Assignment>) -> Self {
        Self { why, counts_as: None, input, when, differs: None, set, apply: None }
    }

    pub fn conditions(&self) -> Vec<Expr> {
        self.when.iter().chain(&self.differs).cloned().collect()
    }
}

/// After `SET`. Those that a flip changes are stacked, so that it changes one line.
pub fn assignments(set: &[Assignment], is_stacked: bool) -> Sql {
    let assigned = set.iter().map(|(name, value)| sql![name, " = ", value.clone()]);
    if is_stacked && set.len() > 1 {
        indented(stacked(assigned))
    } else {
        sql![Sql::gap(), list(assigned)].nest().group()
    }
}

pub fn update(cx: &SqlContext, update: &Update) -> Step {
    // With no index for the key, SQLite would make one for the current flag and scan it for each member.
    let hides = cx.dialect.statements.materialize.is_some() && cx.normalises_key() && !update.when.is_empty();
    let when = if hides { vec![all(update.when.clone()).is("IS", "TRUE")] } else { update.when.clone() };
    update_on(cx, update, cx.versions_of(TGT, cx.key(update.input.1), when))
}

/// `on` has the update's `when` too.
pub fn update_on(cx: &SqlContext, update: &Update, on: Vec<Expr>) -> Step {
    update_table(cx, &cx.dimension(), cx.dialect.statements.on_conflict, update, on)
}

/// The same for any table, which is then `TGT`.
pub fn update_table(cx: &SqlContext, table: &str, on_conflict: &str, update: &Update, on: Vec<Expr>) -> Step {
    let statement = update_from(cx, table, on_conflict, (&update.input.0).into(), update, on);
    Step::new(update.why, Action::Write(statement, update.counts_as))
}

/// The statement alone, with `input` in place of the update's table.
pub fn update_from(
    cx: &SqlContext,
    table: &str,
    on_conflict: &str,
    input: Sql,
    update: &Update,
    mut on: Vec<Expr>,
) -> Sql {
    let (alias, set) = (update.input.1, assignments(&update.set, update.differs.is_some()));
    match cx.dialect.statements.update {
        UpdateStyle::From => lines([
            sql![format!("UPDATE{on_conflict} {table} AS TGT SET"), set],
            sql!["FROM ", input, " AS ", alias],
            clause("WHERE", on.into_iter().chain(update.differs.clone())),
        ]),
        UpdateStyle::Join => {
            let filter = on.split_off(1).into_iter().chain(update.differs.clone());
            let joined = Select::default().from(table, TGT).join("JOIN", input, alias, on);
            lines([sql!["UPDATE TGT SET", set], joined.apply(update.apply.clone()).filter(filter).clauses()])
        }
        UpdateStyle::Merge => {
            let when = on.split_off(1).into_iter().chain(update.differs.clone()).collect();
            lines([merge_into_table(cx, table, input, alias, on), when_matched(when, update)])
        }
    }
}

/// The insert with its rows read from `rows`, which has the work table's columns.
pub fn insert_from(cx: &SqlContext, insert: &Insert, rows: Sql, order: Vec<Expr>) -> Sql {
    let into = format!("INSERT{} INTO {} ", cx.dialect.statements.on_conflict, cx.dimension());
    // The first is the surrogate key, which may take lines of its own.
    let mut values = insert.values.iter().map(|(_, value)| value.clone());
    let select = Select::new([values.next().into(), list(values).group()]);
    let rows = Select::default().from(rows, WRK).filter(insert.when.clone()).order_by(order);
    lines([sql![into, names(insert)], select.compact(), rows.clauses().group()])
}

pub fn insert(cx: &SqlContext, insert: &Insert) -> Step {
    insert_in_order(cx, insert, cx.key_order(cx.key(WRK)))
}

pub fn insert_in_order(cx: &SqlContext, insert: &Insert, order: Vec<Expr>) -> Step {
    let statement = if cx.dialect.statements.inserts_by_merge {
        // Of two loads at once, the second to commit then fails with an update conflict.
        let matches_none = vec![Expr::from("1").equals("0")];
        lines([
            merge_into(cx, work::table(cx).into(), WRK, matches_none),
            when_not_matched(insert.when.clone(), insert),
        ])
    } else {
        // So that the engine gives its keys in the preview's order.
        let order = if cx.uses_identity() { order } else { Vec::new() };
        insert_from(cx, insert, work::table(cx).into(), order)
    };
    Step::new(insert.why, Action::Write(statement, Some("rows_inserted")))
}

fn names(insert: &Insert) -> Sql {
    bracketed(list(insert.values.iter().map(|(name, _)| name)))
}

pub fn merge_into(cx: &SqlContext, rows: Sql, alias: Alias, on: Vec<Expr>) -> Sql {
    merge_into_table(cx, &cx.dimension(), rows, alias, on)
}

pub fn merge_into_table(cx: &SqlContext, table: &str, rows: Sql, alias: Alias, on: Vec<Expr>) -> Sql {
    let into = format!("MERGE INTO {table}{} AS TGT", cx.dialect.statements.merge_hint);
    lines([into.into(), sql!["USING ", rows, " AS ", alias, Sql::gap().nest().group(), clause("ON", on)]])
}

pub fn when_matched(when: Vec<Expr>, update: &Update) -> Sql {
    sql![
        branch("WHEN MATCHED", when),
        " THEN",
        Sql::newline(),
        "UPDATE SET",
        assignments(&update.set, update.differs.is_some())
    ]
}

pub fn when_not_matched(when: Vec<Expr>, insert: &Insert) -> Sql {
    let values = bracketed(list(insert.values.iter().map(|(_, value)| value.clone())));
    lines([
        sql![branch("WHEN NOT MATCHED", when), " THEN"],
        sql!["INSERT ", names(insert)],
        sql!["VALUES ", values],
    ])
}

fn branch(keywords: &str, when: Vec<Expr>) -> Sql {
    Sql::join([keywords.into(), clause("AND", when)], &" ".into())
}
