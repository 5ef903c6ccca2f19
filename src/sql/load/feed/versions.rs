//! Cuts each timeline into versions. A version is its last point, which then knows the rest of it.

use itertools::Itertools;

use super::events::{HAPPENED_AT, IS_LIVE, STARTS};
use super::points::{
    AGAIN, AGREES, EVENT, GAP, HELD_NO, IS_APPLIED, IS_HELD, IS_LATE, POINTS, VALUES_AT, ends_its_unit,
    is_kind, is_stored,
};
use super::stored::{KNOWN_AT, KNOWN_UNIT};
use super::terms::{FeedContext, Named, POSITION, ROW, only_if};
use crate::model::{Change, Column, Late};
use crate::sql::context::Alias;
use crate::sql::script::Selected;
use crate::sql::syntax::{Expr, all, any, call, case, choose};

/// The position of the version's first point, and that point's unit.
pub const OPENING_NO: &str = "opening_no";
pub const OPENS: &str = "opens";
/// The stored version whose row it keeps.
pub const OWN_NO: &str = "own_no";
/// Whether it is a gap that the table already has.
pub const IS_GAP: &str = "is_gap";
/// Whether no point agrees with that stored version, so that its row is corrected in place.
pub const IS_CORRECTED: &str = "is_corrected";
/// The last event that overwrites a value on it.
pub const WRITER_NO: &str = "writer_no";
pub const CLOSING_NO: &str = "closing_no";

const PRIOR_NO: &str = "prior_no";
const WAS_LIVE: &str = "was_live";
/// The point at which a stored version keeps its row.
const ANCHOR_NO: &str = "anchor_no";
const CHANGES: &str = "changes";
const OVERWRITES: &str = "overwrites";
const OVERWRITES_ALL: &str = "overwrites_all";

const PRIOR: Alias = "EARLIER";

/// For a Type 3 column: the point at which it last changed, and its value before that.
pub fn moved_no(at: usize) -> String {
    format!("moved_{at}")
}

pub fn previous(at: usize) -> String {
    format!("previous_{at}")
}

pub fn type3<'a>(cx: &FeedContext<'a>) -> impl Iterator<Item = (usize, &'a Column)> + use<'a> {
    (1..).zip(cx.marked(Change::Type3))
}

pub fn rows(cx: &FeedContext) -> Named {
    let is_anchor = || cx.position().equals(cx.at(ANCHOR_NO));
    let rows = compared(cx, standing(cx));

    let (changed_no, anchored_no) = ("changed_no", "anchored_no");
    let is_boundary = || is_anchor().or(is_kind(cx, GAP));
    let mut running = vec![
        cx.number(changed_no, cx.so_far(cx.last(cx.is_set(ROW, CHANGES)))),
        cx.number(anchored_no, cx.before_here(cx.last(is_boundary()))),
    ];
    let moved = type3(cx).map(|(at, _)| (moved_no(at), cx.is_set(ROW, &format!("moves_{at}"))));
    running.extend(moved.map(|(name, moves)| cx.number(&name, cx.so_far(cx.last(moves)))));
    let rows = rows.adding(running).named(cx, "scd_runs", "");

    let follows_anchor = cx.at(anchored_no).is(">=", cx.at(changed_no));
    let opens = cx.is_set(ROW, CHANGES).or(is_boundary().and(follows_anchor));
    let previous = type3(cx).map(|(at, column)| {
        let first = call!("FIRST_VALUE", cx.at(&format!("moved_aside_{at}")));
        cx.typed(
            &previous(at),
            column.value_type,
            cx.over(first, &[&moved_no(at)], vec![cx.position().into()]),
        )
    });
    let why = "A change opens a version. So does a stored version, unless it can start earlier in its place";
    let opening = cx.number(OPENING_NO, cx.so_far(cx.last(opens)));
    let rows = rows.adding([opening].into_iter().chain(previous)).named(cx, "scd_cut", why);

    let over_version = |function| cx.over(function, &[OPENING_NO], Vec::new());
    let holds = |condition| over_version(call!("MAX", choose(condition, "1", "0")));
    let mut summary = vec![
        cx.unit(OPENS, over_version(call!("MIN", cx.at(STARTS)))),
        cx.number(CLOSING_NO, over_version(call!("MAX", cx.position()))),
        cx.number(OWN_NO, over_version(call!("MAX", only_if(is_anchor(), cx.at(HELD_NO))))),
        cx.number(IS_GAP, holds(is_kind(cx, GAP))),
        cx.number(IS_CORRECTED, holds(is_anchor().and(cx.is_clear(ROW, AGREES)))),
    ];
    if has_audit(cx) {
        let everywhere = cx.over_member(cx.last(cx.is_set(ROW, OVERWRITES_ALL)));
        let here = over_version(cx.last(cx.is_set(ROW, OVERWRITES).or(cx.is_set(ROW, OVERWRITES_ALL))));
        summary
            .push(cx.number(WRITER_NO, choose(everywhere.clone().is(">", cx.position()), everywhere, here)));
    }
    rows.adding(summary).named(cx, "scd_versions", "Each point with what holds for its whole version")
}

pub fn has_audit(cx: &FeedContext) -> bool {
    cx.marked(Change::Audit).next().is_some()
}

fn prior_no(cx: &FeedContext, name: &str) -> Selected {
    cx.number(name, cx.before_here(cx.last(cx.is_set(ROW, IS_LIVE))))
}

fn standing(cx: &FeedContext) -> Named {
    let points = Named { with: Vec::new(), name: cx.temporary(POINTS), columns: Vec::new() };
    let written_after = has_audit(cx).then(|| prior_no(cx, "overwritten_no"));
    let rows = points
        .adding([ends_its_unit(cx, "stands")].into_iter().chain(written_after))
        .filter([is_stored(cx).or(cx.is_set(ROW, IS_APPLIED))])
        .named(cx, "scd_applied", "The stored points, and the events that the load acts on");

    let is_held = || cx.is_set(ROW, IS_HELD);
    let fits = all([is_held(), cx.is_set(ROW, AGREES), cx.at(STARTS).is("<=", cx.at(KNOWN_UNIT))]);
    let anchors = [fits, is_held()].map(|it| cx.over(cx.first(it), &[HELD_NO], Vec::new()));
    let mut columns = vec![
        cx.number(WAS_LIVE, cx.in_order(call!("LAG", cx.at(IS_LIVE)))),
        prior_no(cx, PRIOR_NO),
        cx.number(ANCHOR_NO, Expr::call("COALESCE", anchors)),
    ];
    if rereads_type3(cx) {
        columns.push(cx.number("event_no", cx.so_far(cx.last(is_kind(cx, EVENT)))));
        columns.push(cx.number("late_no", cx.so_far(cx.last(cx.is_set(ROW, IS_LATE)))));
    }
    let why = "One point for each unit. A stored row stays with the first that agrees with it";
    rows.adding(columns).filter([cx.is_set(ROW, "stands")]).named(cx, "scd_standing", why)
}

fn compared(cx: &FeedContext, rows: Named) -> Named {
    let is_live = || cx.is_set(ROW, IS_LIVE);
    let differs = cx.any_differs(PRIOR, ROW, cx.attributes().filter(|it| it.change.makes_version()));
    let turns = [cx.at(WAS_LIVE).is_null(), cx.at(WAS_LIVE).is("<>", cx.at(IS_LIVE))];
    let mut columns =
        vec![cx.bit(CHANGES, any(turns.into_iter().chain(differs.map(|it| is_live().and(it)))))];
    columns.extend(type3(cx).flat_map(|(at, column)| moves(cx, at, column)));
    let overwritten: Alias = "REPLACED";
    if has_audit(cx) {
        let overwrites = |columns: Vec<&Column>, since: &str| {
            let is_news = cx.at(since).is_null().or(cx.at(HAPPENED_AT).is(">", cx.at(since)));
            Some(all([is_kind(cx, EVENT), is_live(), is_news, cx.any_differs(overwritten, ROW, columns)?]))
        };
        let here = cx.attributes().filter(|it| cx.model.keeps_last_value(it)).collect_vec();
        let everywhere = cx.attributes().filter(|it| cx.reaches_every_version(it)).collect_vec();
        columns.push(cx.bit(OVERWRITES, overwrites(here, KNOWN_AT)));
        columns.push(cx.bit(OVERWRITES_ALL, overwrites(everywhere, VALUES_AT)));
    }
    let query = rows.adding(columns).with_clauses(|select| {
        let select = cx.look_up(select, POINTS, PRIOR, POSITION, cx.at(PRIOR_NO));
        match has_audit(cx) {
            true => cx.look_up(select, POINTS, overwritten, POSITION, cx.at("overwritten_no")),
            false => select,
        }
    });
    query.named(cx, "scd_compared", "Each point beside the last one before it that had values")
}

/// Whether an event can come before a stored version, and so outdate the previous value that it holds.
fn rereads_type3(cx: &FeedContext) -> bool {
    cx.model.rules.late == Late::Insert && type3(cx).next().is_some()
}

/// Whether a point sets a Type 3 column's previous value, and to what.
fn moves(cx: &FeedContext, at: usize, column: &Column) -> [Selected; 2] {
    let (is_live, own) = (cx.is_set(ROW, IS_LIVE), cx.column(ROW, &column.previous_column));
    // A version with several events may have changed in its own time, which only its row remembers.
    let knows_better = || {
        let is_unshaken = own.clone().is_not_null().or(cx.at("late_no").is_null());
        let first_moment = cx.first_moment(cx.at(KNOWN_UNIT));
        let has_several = cx.at(HAPPENED_AT).is("<", first_moment).or(is_kind(cx, AGAIN));
        cx.at("event_no").is_null().or(has_several.and(is_unshaken))
    };
    let is_trusted =
        all([is_live.clone(), is_stored(cx)].into_iter().chain(rereads_type3(cx).then(knows_better)));
    let differs = all([is_live, cx.is_found(PRIOR), cx.differs_in(PRIOR, &column.name, ROW, column)]);
    let value =
        case([(is_trusted.clone(), own.clone()), (differs.clone(), cx.column(PRIOR, &column.name))], None);
    [
        cx.bit(&format!("moves_{at}"), is_trusted.or(differs)),
        cx.typed(&format!("moved_aside_{at}"), column.value_type, value),
    ]
}
