//! The parts of a preview query, from which the queries for its offenders are made too.

use super::context::{SRC, SqlContext};
use super::script;
use super::syntax::{Cte, Expr, Select, Sql, bracketed, comment, sql, with};
use crate::rules::Stop;

pub struct Tally {
    pub queries: Vec<Cte>,
    /// Under the names of `Summary`'s fields, and then one for each stop.
    pub counts: Vec<(String, Expr)>,
    /// What the counts are selected from.
    pub totals: Select,
    /// Each has a member's comparable key, once or several times.
    pub offenders: Vec<(Stop, Sql)>,
    /// In the same form, the members that get a new row.
    pub inserting: Option<Sql>,
}

impl Tally {
    pub fn statement(&self, cx: &SqlContext) -> Sql {
        let counts = self.counts.iter().map(|(name, count)| count.clone().named(&cx.quoted(name)));
        with(&self.queries, self.totals.clone().stacking(counts))
    }

    pub fn script(&self, cx: &SqlContext, note: Option<&str>) -> Sql {
        let notes = ["The load would stop unless every count from null_key on is 0."].into_iter().chain(note);
        let title = format!("Preview the load of {} from {}; writes nothing", cx.model.table, cx.model.stage);
        script::with_header(cx, &title, notes.map(comment), sql![self.statement(cx), ";"])
    }
}

/// Some rows' comparable key, in the form that `Tally::offenders` has.
pub fn keys_of(cx: &SqlContext, rows: Select, key: Vec<Expr>) -> Sql {
    rows.selecting(cx.parts(key).map(|(key, part)| part.named(&cx.key_name(key)))).into()
}

/// The same for rows that have the key under its columns' own names.
pub fn keys_by_name(cx: &SqlContext, rows: Sql) -> Sql {
    let key = cx.keys.iter().map(|key| cx.column(SRC, &key.name)).collect();
    keys_of(cx, Select::one().from(bracketed(rows), SRC), key)
}
