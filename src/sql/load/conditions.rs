//! The routing table as one `CASE` over an incoming row (`SRC`), its member's current version (`CUR`), and the
//! last version of a member that has no current one (`PAST`).

use itertools::Itertools;

use super::{source, work};
use crate::hash::covers;
use crate::model::Column;
use crate::model::HousekeepingColumn::{self, Deleted, Inferred, Type1Hash, Type2Hash, ValidFrom, ValidTo};
use crate::rules::{Condition, Route};
use crate::sql::context::{Alias, CUR, PAST, SRC, SqlContext};
use crate::sql::syntax::{Expr, all, any, any_column, case, choose};

type Row = (&'static [Condition], Route);

/// `history_differs` is for a query that counts the members whose expired versions alone are overwritten.
/// The load needs no route for those, since it overwrites straight from the source.
pub fn outcome(cx: &SqlContext, history_differs: Option<Expr>) -> Expr {
    let test = |condition| match condition {
        Condition::HistoryDiffers => history_differs.clone(),
        _ => holds(cx, condition),
    };
    decision(cx.routing.rows(), &test, Route::Unchanged)
}

/// Rows that start with the same condition and end in one with no other test it once.
fn decision(rows: &[Row], test: &impl Fn(Condition) -> Option<Expr>, otherwise: Route) -> Expr {
    let flat = |&(conditions, route): &Row| {
        let tests: Option<Vec<Expr>> = conditions.iter().map(|&condition| test(condition)).collect();
        Some((all(tests?), work::code(route)))
    };
    let branches = rows.chunk_by(|a, b| a.0[0] == b.0[0]).flat_map(|group| match group.split_last() {
        Some((&(&[shared], route), finer @ [_, ..])) => {
            let finer = finer.iter().map(|&(conditions, route)| (&conditions[1..], route)).collect_vec();
            Vec::from_iter(test(shared).map(|shared| (shared, decision(&finer, test, route))))
        }
        _ => group.iter().filter_map(flat).collect(),
    });
    match branches.collect_vec() {
        none if none.is_empty() => work::code(otherwise),
        branches => case(branches, work::code(otherwise)),
    }
}

/// A condition on the current version means nothing for a member without one, which an earlier row has routed.
fn holds(cx: &SqlContext, condition: Condition) -> Option<Expr> {
    let (timeline, time) = (&cx.model.timeline, source::change_time(cx));
    let start = || cx.housekeeping(CUR, ValidFrom);
    Some(match condition {
        Condition::BadTime => {
            let is_null = timeline.change_time.as_ref().map(|_| time.clone().is_null());
            any(is_null
                .into_iter()
                .chain(timeline.open_from().map(|end| time.is(">=", cx.time_literal(end)))))
        }
        Condition::OpenButNotCurrent => cx.is_found(PAST).and(cx.is_open_end(past_end(cx)?)),
        // These two only say why a loader takes a route that it takes anyway.
        Condition::UncheckedDiffers => return None,
        Condition::ReturnsEarly if cx.model.loader.is_some() => return None,
        Condition::StampIsNewer => {
            match cx.model.loader.filter(|it| it.compares_stored_stamp()).and(cx.model.stamp_column()) {
                Some(stamp) => cx
                    .at_grain(cx.unzoned(cx.stored(CUR, stamp), &stamp.declared), stamp.value_type)
                    .is("<", time),
                None => start()?.is("<", cx.as_stored(time)),
            }
        }
        Condition::ColumnIsNew => cx.is_found(CUR),
        Condition::ReturnsEarly => {
            let by_own_time = timeline.change_time.as_ref().and_then(|_| is_before_closing(cx, time));
            all(by_own_time.into_iter().chain(is_before_closing(cx, cx.load_start())))
        }
        Condition::NoVersion if cx.keeps_history() => cx.is_absent(CUR).and(cx.is_absent(PAST)),
        Condition::NoVersion | Condition::NoCurrentVersion => cx.is_absent(CUR),
        Condition::Tombstone => cx.is_flagged(CUR, Deleted, true)?,
        Condition::Placeholder => cx.is_flagged(CUR, Inferred, true)?,
        Condition::StartsAtChange if cx.has(Deleted) => start()?.equals(cx.as_stored(change_time(cx))),
        Condition::StartsAtChange => start()?.equals(cx.as_stored(time)),
        Condition::StartsAfterChange => start()?.is(">", cx.as_stored(time)),
        Condition::ChangeIsOld => cx.is_before_yesterday(time, cx.load_time()),
        Condition::FixedDiffers => {
            let differs =
                |alias| any_column(watched(cx, condition).map(|it| cx.column_differs(alias, SRC, it)));
            any(latest_versions(cx).filter_map(|(alias, has_values)| Some(has_values.and(differs(alias)?))))
        }
        Condition::Type1Differs => current_differs(cx, condition, Type1Hash)?,
        Condition::Type2Differs => current_differs(cx, condition, Type2Hash)?,
        Condition::HistoryDiffers => return None,
    })
}

pub fn watched<'a>(cx: &SqlContext<'a>, condition: Condition) -> impl Iterator<Item = &'a Column> + use<'a> {
    let model = cx.model;
    model.columns.iter().filter(move |column| condition.watches(model, column))
}

/// An equal hash settles it; any other stored hash leaves it to the columns.
fn current_differs(cx: &SqlContext, condition: Condition, hash: HousekeepingColumn) -> Option<Expr> {
    let differences =
        watched(cx, condition).map(|it| (cx.has(hash) && covers(hash, it), cx.column_differs(CUR, SRC, it)));
    unless_hash_agrees(differences, cx.hash_differs(CUR, SRC, hash))
}

/// Any of the differences. One that is marked as covered by a hash counts only if `hash_differs` too.
pub fn unless_hash_agrees(
    differences: impl Iterator<Item = (bool, Expr)>,
    hash_differs: Option<Expr>,
) -> Option<Expr> {
    let (covered, plain): (Vec<_>, Vec<_>) = differences.partition(|(is_covered, _)| *is_covered);
    let covered = any_column(covered.into_iter().map(|(_, differs)| differs));
    let covered = covered.map(|differs| all(hash_differs.into_iter().chain([differs])));
    any_column(plain.into_iter().map(|(_, differs)| differs).chain(covered))
}

/// Where a member's latest version can be, each with the condition that it is there and is no placeholder.
pub fn latest_versions(cx: &SqlContext) -> impl Iterator<Item = (Alias, Expr)> {
    let aliases = [CUR].into_iter().chain(cx.keeps_history().then_some(PAST));
    aliases.map(|alias| {
        (alias, all([cx.is_found(alias)].into_iter().chain(cx.is_flagged(alias, Inferred, false))))
    })
}

/// A member that returns with a time from before it was closed starts at the load time. A loader has its own way.
pub fn change_time(cx: &SqlContext) -> Expr {
    let time = source::change_time(cx);
    if let Some(loader) = cx.model.loader {
        let Some(end) = past_end(cx).filter(|_| loader.returns_after_closing()) else { return time };
        let closed = cx.unzoned(end.clone(), &cx.model.housekeeping.declared(ValidTo));
        return choose(cx.is_before_end(time.clone(), end), closed, time);
    }
    match is_before_closing(cx, time.clone()).filter(|_| cx.model.timeline.change_time.is_some()) {
        Some(is_early) => choose(is_early, cx.load_start(), time),
        None => time,
    }
}

fn past_end(cx: &SqlContext) -> Option<Expr> {
    Some(Expr::column(PAST, &cx.housekeeping_name(ValidTo)?))
}

fn is_before_closing(cx: &SqlContext, time: Expr) -> Option<Expr> {
    let closed = cx.is_before_end(time.clone(), past_end(cx)?);
    let deleted = cx.is_flagged(CUR, Deleted, true).zip(cx.housekeeping(CUR, ValidFrom));
    Some(any([closed]
        .into_iter()
        .chain(deleted.map(|(is_tombstone, start)| is_tombstone.and(cx.as_stored(time).is("<", start))))))
}
