//! The work table, as the steps after the classification read it.

use itertools::Itertools;

use crate::model::Loader;
use crate::rules::Route;
use crate::sql::context::{SqlContext, WRK};
use crate::sql::script::Selected;
use crate::sql::syntax::{Expr, Select, Sql, all, bracketed, call, choose, window};
use crate::value::ValueType;

pub const WORK: &str = "scd_work";
pub const OUTCOME: &str = "outcome";
pub const CHANGE_TIME: &str = "change_time";
pub const STORED_ROWS: &str = "stored_rows";

pub fn table(cx: &SqlContext) -> String {
    cx.temporary(WORK)
}

pub fn code(route: Route) -> Expr {
    Expr::atom(format!("'{}'", route.code()))
}

/// The rows `WRK` whose route is `wanted`; `None` if this model has no such route.
pub fn is_routed(cx: &SqlContext, wanted: impl Fn(Route) -> bool) -> Option<Expr> {
    let routed = cx.routing.rows().iter().map(|&(_, route)| route);
    let closed =
        cx.model.rules.closes_missing().then_some([Route::Missing, Route::Kept]).into_iter().flatten();
    let routes = routed.chain(closed).chain([Route::Unchanged]).unique().filter(|&route| wanted(route));
    let codes = routes.map(code).collect_vec();
    (!codes.is_empty()).then(|| cx.own_column(WRK, OUTCOME).is_among(codes))
}

/// The rows `WRK` with a route that is `wanted`, if this model has one.
pub fn routed(cx: &SqlContext, wanted: impl Fn(Route) -> bool) -> Option<Select> {
    Some(Select::one().from(table(cx), WRK).filter([is_routed(cx, wanted)?]))
}

/// When the member's current version ends and its next one starts.
pub fn change_time(cx: &SqlContext) -> Expr {
    if cx.model.timeline.change_time.is_some() { cx.own_column(WRK, CHANGE_TIME) } else { cx.load_start() }
}

/// Whether the rows `WRK` say how many rows the dimension had, since only its first load is dated back.
pub fn counts_stored_rows(cx: &SqlContext) -> bool {
    cx.model.timeline.first_start.is_some() && cx.model.loader.is_some_and(Loader::backdates_only_first_load)
}

/// Whether the rows `WRK` hold the surrogate keys, because the statement that inserts them cannot number them.
pub fn holds_keys(cx: &SqlContext) -> bool {
    let syntax = &cx.dialect.statements;
    cx.merge.is_some() || syntax.inserts_by_merge || syntax.numbering_types_null
}

/// Whether a single `MERGE` reads the new versions as rows of their own, and numbers them there.
pub fn lists_new_versions(cx: &SqlContext) -> bool {
    cx.fuses_writes() && cx.keeps_history()
}

/// The surrogate key as a further column of the rows `WRK`, if they hold one.
pub fn held_key(cx: &SqlContext) -> Option<Selected> {
    let name = cx.numbered_key().filter(|_| holds_keys(cx) && !cx.uses_identity())?;
    Some(Selected { value: next_key(cx, &name), name, value_type: ValueType::Integer })
}

/// Counts up from the highest stored key, in the preview's order.
/// Rows that get no key are numbered apart if they are there at all, so they leave no gaps.
pub fn next_key(cx: &SqlContext, name: &str) -> Expr {
    let inserts = is_routed(cx, |route| route.inserts(cx.model));
    let apart = (holds_keys(cx) && !lists_new_versions(cx)).then(|| choose(all(inserts), "1", "0"));
    let number = window("ROW_NUMBER()", Vec::from_iter(apart), cx.key_order(cx.key(WRK)));
    highest_key(cx, name).plus_long(number)
}

pub fn highest_key(cx: &SqlContext, name: &str) -> Expr {
    let stored = Expr::column("TGT", name);
    let highest = Select::new([call!("COALESCE", call!("MAX", &stored), "0")])
        .from(cx.dimension(), "TGT")
        .filter([stored.is(">", "0")]);
    Expr::atom(bracketed(Sql::from(highest)))
}
