//! One timeline for each member: its events, and what the stored versions say, as points in order.

use itertools::Itertools;

use super::events::{ENDS_UNIT, HAPPENED_AT, IS_LIVE, RECENCY, STARTS};
use super::stored::{
    ARRIVES_AT, GAP_STARTS, IS_CURRENT, IS_KEPT, IS_MISSING, IS_PLACEHOLDER, KNOWN_AT, KNOWN_UNIT,
    NEXT_STARTS, STORED, STORED_NO,
};
use super::terms::{FeedContext, Named, POSITION, ROW, Table, only_if, word};
use crate::model::HousekeepingColumn::Inferred;
use crate::model::{Change, Late, Nulls, OnDelete};
use crate::sql::context::{Alias, SRC};
use crate::sql::load::source;
use crate::sql::script::{Query, Selected};
use crate::sql::syntax::{
    Cte, Expr, Select, Sql, all, any, call, case, choose, comment, lines, list, sql, union_all,
};
use crate::value::ValueType;

pub const POINTS: &str = "scd_points";

pub const KIND: &str = "point_kind";
pub const EVENT: &str = "event";
/// A stored version starts.
pub const START: &str = "start";
/// A stored version's values held again, at its `changed_at`.
pub const AGAIN: &str = "again";
/// A stored version ends, and none follows at once.
pub const GAP: &str = "gap";

/// The stored version that last started.
pub const HELD_NO: &str = "held_no";
/// Whether that version is in force at the point.
pub const IS_HELD: &str = "is_held";
/// Whether the stored history says the same.
pub const AGREES: &str = "agrees";
/// Whether a stored point comes after this event.
pub const IS_OLD: &str = "is_old";
pub const IS_LATE: &str = "is_late";
/// Whether it is an event that the load acts on.
pub const IS_APPLIED: &str = "is_applied";
/// Whether it is the last point of its unit.
const WINS: &str = "wins";
pub const LAST_STORED: &str = "last_stored";
/// The time of the newest stored event that had values.
pub const VALUES_AT: &str = "values_at";
/// The point whose Type 0 values new versions inherit.
pub const ORIGIN_NO: &str = "origin_no";
/// The event that has the member's newest values, if one has.
pub const NEWEST_NO: &str = "newest_no";
const HAS_VALUES: &str = "has_values";
/// Among points of one time: 0 yields to an event, 1 is an event, 2 stands, 3 outlasts its whole unit,
/// and 4 is what a snapshot says at the load time.
const TIE: &str = "tie_break";

pub const OLD: Alias = "OLD";
const AWAITED: Alias = "AWAITED";

pub fn is_kind(cx: &FeedContext, kind: &str) -> Expr {
    cx.at(KIND).equals(word(kind))
}

pub fn is_stored(cx: &FeedContext) -> Expr {
    cx.at(KIND).is("<>", word(EVENT))
}

pub fn table(cx: &FeedContext) -> Table {
    let order = [cx.at(STARTS), choose(cx.at(TIE).equals("3"), "1", "0"), cx.at(HAPPENED_AT), cx.at(TIE)];
    let order = order.into_iter().map(Sql::from).chain([sql![cx.at(RECENCY), " DESC"]]).collect();
    let rows = together(cx).adding([cx.number(POSITION, cx.over(call!("ROW_NUMBER"), &[], order))]).named(
        cx,
        "scd_ordered",
        "Oldest first",
    );
    let rows = rows
        .adding([
            cx.number(HELD_NO, cx.so_far(call!("MAX", cx.at(STORED_NO)))),
            cx.number(LAST_STORED, cx.over_member(cx.last(is_stored(cx)))),
            ends_its_unit(cx, WINS),
        ])
        .named(cx, "scd_placed", "Within one unit of the grain, the last point wins");
    let rows = if cx.feed.nulls == Nulls::Keep && cx.attributes().any(|it| it.change.is_compared()) {
        with_nulls_filled(cx, rows)
    } else {
        rows
    };
    let rows = judged(cx, rows).named(cx, "scd_judged", "Each point beside the stored version of its time");

    let is_event = || is_kind(cx, EVENT).and(cx.is_set(ROW, WINS));
    let is_fresh = (cx.model.rules.late != Late::Insert).then(|| cx.is_clear(ROW, IS_OLD));
    let is_applied = all([is_event()].into_iter().chain(is_fresh));
    let brings_values = is_applied.clone().and(cx.is_set(ROW, IS_LIVE));
    let is_newest = cx.at(VALUES_AT).is_null().or(cx.at(HAPPENED_AT).is(">=", cx.at(VALUES_AT)));
    let origins = [cx.last(cx.is_set(ROW, HAS_VALUES)), cx.first(brings_values.clone())];
    let query = rows.adding([
        cx.bit(IS_LATE, all([is_event(), cx.is_set(ROW, IS_OLD), cx.is_clear(ROW, AGREES)])),
        cx.bit(IS_APPLIED, is_applied),
        cx.number(ORIGIN_NO, Expr::call("COALESCE", origins.map(|it| cx.over_member(it)))),
        cx.number(NEWEST_NO, cx.over_member(cx.last(brings_values.and(is_newest)))),
    ]);
    ("Put each member's events and stored boundaries on one timeline", POINTS, query)
}

pub fn ends_its_unit(cx: &FeedContext, name: &str) -> Selected {
    cx.number(name, choose(cx.in_order(call!("LEAD", cx.at(STARTS))).equals(cx.at(STARTS)), "0", "1"))
}

/// What sets the points of one kind apart.
struct Kind {
    name: &'static str,
    from: Alias,
    starts: Expr,
    happened_at: Expr,
    is_live: Expr,
    tie: Expr,
}

fn columns(cx: &FeedContext, kind: Kind) -> Vec<Selected> {
    let is_event = kind.from == SRC;
    let stored_only = |value| if is_event { "NULL".into() } else { value };
    let mut columns = cx.key_columns(kind.from);
    columns.extend(cx.attributes().map(|column| {
        let value = cx.column(kind.from, &column.name);
        cx.value(&column.name, column, if is_event { value } else { cx.like_staged(value, column) })
    }));
    let previous = cx.marked(Change::Type3).map(|column| (&column.previous_column, column));
    columns.extend(previous.map(|(name, column)| cx.value(name, column, stored_only(cx.column(OLD, name)))));
    columns.extend([
        cx.typed(KIND, ValueType::Text(Some(5)), word(kind.name)),
        cx.unit(STARTS, kind.starts),
        cx.time(HAPPENED_AT, kind.happened_at),
        cx.number(IS_LIVE, kind.is_live),
        cx.number(TIE, kind.tie),
        cx.number(RECENCY, if is_event { cx.own_column(SRC, RECENCY) } else { "0".into() }),
        cx.number(STORED_NO, stored_only(cx.own_column(OLD, STORED_NO))),
    ]);
    columns
}

fn select(columns: &[Selected]) -> Select {
    Select::stacked([list(columns.iter().map(Selected::item)).group()])
}

fn together(cx: &FeedContext) -> Named {
    let old = |name| cx.own_column(OLD, name);
    let stored = |name, starts, happened_at, is_live, tie| {
        columns(cx, Kind { name, from: OLD, starts, happened_at, is_live, tie })
    };
    let holds_again = || old(KNOWN_UNIT).is(">", old(STARTS));
    let is_kept = || cx.is_set(OLD, IS_KEPT);
    let start_tie = case(
        [(is_kept().or(cx.is_set(OLD, IS_PLACEHOLDER)), "0".into()), (holds_again(), "3".into())],
        Expr::from("2"),
    );
    let started_at = choose(holds_again(), cx.first_moment(old(STARTS)), old(KNOWN_AT));
    let starts = stored(START, old(STARTS), started_at, old(IS_LIVE), start_tie);
    let again = stored(AGAIN, old(KNOWN_UNIT), old(KNOWN_AT), old(IS_LIVE), choose(is_kept(), "0", "2"));
    let gaps = stored(GAP, old(GAP_STARTS), old(KNOWN_AT), "0".into(), "2".into());

    let end = call!("COALESCE", old(GAP_STARTS), old(NEXT_STARTS));
    let is_inside = end.clone().is_null().or(old(KNOWN_UNIT).is("<", end));
    let of_stored = |columns: &[Selected]| select(columns).from(cx.temporary(STORED), OLD);
    let (events, joined) = events(cx);
    let parts = [
        (
            "Where each stored version starts. A stage that still holds the newest event outranks it",
            of_stored(&starts),
        ),
        (
            "Where its values are last known to have held",
            of_stored(&again).filter([holds_again(), is_inside]),
        ),
        ("Where a gap follows it", of_stored(&gaps).filter([old(GAP_STARTS).is_not_null()])),
        ("The events", joined(select(&events))),
    ];
    let parts =
        parts.into_iter().chain(at_load_time(cx)).map(|(why, select)| lines([comment(why), select.into()]));
    let name = cx.own("scd_together");
    Named {
        with: vec![Cte::new(name.clone(), "", parts.reduce(union_all))],
        name,
        columns: starts.iter().map(Selected::declaration).collect(),
    }
}

/// The events that a snapshot stands for by lacking a member, or by having a closed one again.
fn at_load_time(cx: &FeedContext) -> Vec<(&'static str, Select)> {
    if !cx.feed.is_snapshot {
        return Vec::new();
    }
    let (old, newest) = (|name| cx.own_column(OLD, name), |name| cx.own_column(SRC, name));
    let event = |from, happened_at: Expr, is_live: &'static str| {
        let starts = cx.at_grain(happened_at.clone(), ValueType::Timestamp);
        select(&columns(
            cx,
            Kind { name: EVENT, from, starts, happened_at, is_live: is_live.into(), tie: "4".into() },
        ))
    };
    let left = call!("COALESCE", old(GAP_STARTS), only_if(cx.is_clear(OLD, IS_LIVE), old(STARTS)));
    let returning = event(SRC, cx.load_time(), "1")
        .from(source::table(cx), SRC)
        .join("JOIN", cx.temporary(STORED), OLD, cx.same_member(cx.key(OLD), cx.key(SRC)))
        .filter([newest(RECENCY).equals("1"), old(NEXT_STARTS).is_null()])
        .filter([newest(STARTS).is("<=", left), newest(HAPPENED_AT).is("<", cx.load_time())]);
    let mut events = vec![("A closed member is back at the load time, however old its row is", returning)];
    if cx.closes_missing() {
        let time = choose(old(KNOWN_AT).is(">", cx.load_time()), old(KNOWN_AT), cx.load_time());
        let leaving = event(OLD, time, "0").from(cx.temporary(STORED), OLD);
        let is_closed = [cx.is_set(OLD, IS_MISSING), cx.is_set(OLD, IS_CURRENT)];
        events.push(("A member that the source lacks is deleted then", leaving.filter(is_closed)));
    }
    events
}

/// The events' columns, and the clauses that they are read with.
fn events<'c>(cx: &'c FeedContext) -> (Vec<Selected>, impl FnOnce(Select) -> Select + 'c) {
    let event = |name| cx.own_column(SRC, name);
    let deletes = cx.on_delete().filter(|_| !cx.feed.is_snapshot);
    let closes = deletes == Some(OnDelete::Close);
    // No interval is ever empty, so a delete in the unit in which a stored version starts counts for the next.
    let starts = match closes {
        true => choose(cx.is_found(OLD), cx.unit_after(event(STARTS)), event(STARTS)),
        false => event(STARTS),
    };
    let (happened_at, is_live, tie) = (event(HAPPENED_AT), event(IS_LIVE), "1".into());
    let clauses = move |select: Select| {
        let stored = |select: Select, alias, more: Vec<Expr>| {
            let on = [cx.same_member(cx.key(alias), cx.key(SRC)), more].concat();
            select.join("LEFT JOIN", cx.temporary(STORED), alias, on)
        };
        let mut select = select.from(source::table(cx), SRC);
        if closes {
            let starts_then = cx.own_column(OLD, STARTS).equals(event(STARTS));
            let is_newer = event(HAPPENED_AT).is(">=", cx.own_column(OLD, KNOWN_AT));
            select =
                stored(select, OLD, vec![starts_then, cx.is_set(OLD, IS_LIVE), cx.is_clear(SRC, IS_LIVE)])
                    .filter([cx.is_absent(OLD).or(cx.is_set(SRC, ENDS_UNIT).and(is_newer))]);
        }
        if cx.has(Inferred) && deletes.is_some() {
            // A member that is still awaited cannot be deleted.
            let has_arrived = event(HAPPENED_AT).is(">=", cx.own_column(AWAITED, ARRIVES_AT));
            select = stored(select, AWAITED, vec![cx.is_set(AWAITED, IS_PLACEHOLDER)])
                .filter([cx.is_absent(AWAITED).or(has_arrived)]);
        }
        select
    };
    (columns(cx, Kind { name: EVENT, from: SRC, starts, happened_at, is_live, tie }), clauses)
}

fn with_nulls_filled(cx: &FeedContext, rows: Named) -> Named {
    let columns = (1..)
        .zip(cx.attributes().filter(|column| column.change.is_compared()))
        .map(|(at, column)| (format!("sent_{at}"), column))
        .collect_vec();
    let sent = columns.iter().map(|(sent, column)| {
        cx.number(sent, cx.so_far(cx.last(cx.column(ROW, &column.name).is_not_null().or(is_stored(cx)))))
    });
    let filled = columns.iter().map(|(sent, column)| {
        let first = call!("FIRST_VALUE", cx.column(ROW, &column.name));
        cx.value(&column.name, column, cx.over(first, &[sent], vec![cx.position().into()]))
    });
    rows.adding(sent)
        .named(cx, "scd_sent", "The point at which each value was last sent")
        .replacing(filled)
        .named(cx, "scd_filled", "A NULL keeps that value")
}

fn judged(cx: &FeedContext, rows: Named) -> Query {
    let old = |name| cx.own_column(OLD, name);
    let before_gap = old(GAP_STARTS).is_null().or(cx.at(STARTS).is("<", old(GAP_STARTS)));
    let is_held = || cx.is_found(OLD).and(before_gap.clone());
    let differs = cx.any_differs(OLD, ROW, cx.attributes().filter(|it| it.change.makes_version()));
    let agrees = case(
        [
            (is_stored(cx), "1".into()),
            (cx.at(IS_LIVE).is("<>", choose(is_held(), old(IS_LIVE), "0")), "0".into()),
            (cx.is_clear(ROW, IS_LIVE), "1".into()),
            (any([cx.is_set(OLD, IS_PLACEHOLDER)].into_iter().chain(differs)), "0".into()),
        ],
        Expr::from("1"),
    );
    let has_values = || all([is_kind(cx, START), cx.is_set(ROW, IS_LIVE), cx.is_clear(OLD, IS_PLACEHOLDER)]);
    rows.adding([
        cx.bit(IS_HELD, is_held()),
        cx.number(AGREES, agrees),
        cx.bit(IS_OLD, is_kind(cx, EVENT).and(cx.position().is("<", cx.at(LAST_STORED)))),
        cx.time(KNOWN_AT, old(KNOWN_AT)),
        cx.unit(KNOWN_UNIT, old(KNOWN_UNIT)),
        cx.bit(HAS_VALUES, has_values()),
        cx.time(VALUES_AT, cx.over_member(call!("MAX", only_if(has_values(), old(KNOWN_AT))))),
    ])
    .with_clauses(|select| cx.look_up(select, STORED, OLD, STORED_NO, cx.at(HELD_NO)))
}
