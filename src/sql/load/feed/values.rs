//! What each version holds in the modelled columns, and which row it takes that from.

use super::events::{HAPPENED_AT, IS_LIVE};
use super::points::{EVENT, HELD_NO, NEWEST_NO, OLD, ORIGIN_NO, POINTS, is_kind};
use super::stored::{KNOWN_AT, KNOWN_UNIT, STORED, STORED_NO};
use super::terms::{FeedContext, POSITION, ROW};
use super::versions::{
    IS_CORRECTED, OPENING_NO, OPENS, OWN_NO, WRITER_NO, has_audit, moved_no, previous, type3,
};
use crate::model::{Change, Column};
use crate::sql::context::Alias;
use crate::sql::script::Selected;
use crate::sql::syntax::{Expr, Select, all, any_column, call, case, choose};

/// Whether its row is written from nothing: inserted, or corrected in place.
pub const IS_FRESH: &str = "is_fresh";
/// Whether the member's newest event differs from its row in a Type 1 column, or in a Type 6 second column.
pub const TAKES_NEWEST: &str = "takes_newest";
pub const TAKES_TODAY: &str = "takes_today";
/// Whether its own last event differs from its row in a column that is overwritten only there.
pub const TAKES_LAST: &str = "takes_last";
/// Whether it now ends before the newest event that its row has seen.
const IS_SPLIT: &str = "is_split";
/// Whether its row has seen a newer event than its last point.
pub const IS_AHEAD: &str = "is_ahead";

const OPENING: Alias = "OPENING";
const ORIGIN: Alias = "ORIGIN";
const NEWEST: Alias = "NEWEST";
const WRITER: Alias = "WRITER";
const CARRIED: Alias = "CARRIED";

/// Joins what `sources` reads.
pub fn beside_stored(cx: &FeedContext, select: Select) -> Select {
    let select = cx.look_up(select, STORED, OLD, STORED_NO, cx.at(OWN_NO));
    match cx.attributes().any(|column| cx.reaches_every_version(column)) {
        true => cx.look_up(select, POINTS, NEWEST, POSITION, cx.at(NEWEST_NO)),
        false => select,
    }
}

/// Joins what `columns` reads.
pub fn beside_sources(cx: &FeedContext, select: Select) -> Select {
    let inherits =
        |it: &Column| matches!(it.change, Change::Type0 | Change::Fixed) || cx.reaches_every_version(it);
    let points = [
        (OPENING, OPENING_NO, true),
        (ORIGIN, ORIGIN_NO, cx.attributes().any(inherits) || cx.keys.iter().any(|key| key.ignores_case())),
        (WRITER, WRITER_NO, has_audit(cx)),
    ];
    let mut select = beside_stored(cx, select);
    if cx.carried().next().is_some() {
        select =
            cx.look_up(select, STORED, CARRIED, STORED_NO, call!("COALESCE", cx.at(OWN_NO), cx.at(HELD_NO)));
    }
    points
        .into_iter()
        .filter(|&(.., is_read)| is_read)
        .fold(select, |select, (alias, at, _)| cx.look_up(select, POINTS, alias, POSITION, cx.at(at)))
}

/// The flags that say where a version's values come from.
pub fn sources(cx: &FeedContext) -> [Selected; 6] {
    let next_starts = cx.in_order(call!("LEAD", cx.at(OPENS)));
    let is_split = next_starts.clone().is("<", cx.own_column(OLD, KNOWN_UNIT));
    let is_whole = next_starts.clone().is_null().or(next_starts.is(">=", cx.own_column(OLD, KNOWN_UNIT)));
    let has_seen_more = cx.own_column(OLD, KNOWN_AT).is(">", cx.at(HAPPENED_AT));
    let is_ahead = has_seen_more.and(is_whole);
    let is_news = case([(is_ahead.clone(), "0".into())], Expr::from("1")).equals("1");

    let of_newest = |differs: Option<Expr>| differs.map(|differs| cx.is_found(NEWEST).and(differs));
    let type1 = cx.any_differs(OLD, NEWEST, cx.attributes().filter(|it| cx.model.overwrites_history(it)));
    let today = cx.marked(Change::Type6).map(|it| cx.differs_in(OLD, &it.current_column, NEWEST, it));
    let own = cx.any_differs(OLD, ROW, cx.attributes().filter(|it| cx.model.keeps_last_value(it)));
    let is_corrected = cx.is_set(ROW, IS_CORRECTED).and(cx.is_set(ROW, IS_LIVE));
    [
        cx.bit(IS_FRESH, cx.is_absent(OLD).or(is_corrected)),
        cx.bit(IS_SPLIT, is_split),
        cx.bit(IS_AHEAD, is_ahead),
        cx.bit(TAKES_NEWEST, of_newest(type1)),
        cx.bit(TAKES_TODAY, of_newest(any_column(today))),
        cx.bit(TAKES_LAST, own.map(|it| all([is_kind(cx, EVENT), cx.is_set(ROW, IS_LIVE), is_news, it]))),
    ]
}

/// Every column but the housekeeping, and those that are filled when the row is written.
pub fn columns(cx: &FeedContext) -> Vec<Selected> {
    let is_set = |flag| cx.is_set(ROW, flag);
    let takes_newest = || is_set(TAKES_NEWEST).or(is_set(TAKES_TODAY));
    let mut columns = cx.key_columns(ROW);
    for (column, key) in columns.iter_mut().zip(&cx.keys).filter(|(_, key)| key.ignores_case()) {
        column.value = Expr::call("COALESCE", [OLD, ORIGIN, ROW].map(|alias| cx.column(alias, &key.name)));
    }
    columns.extend(cx.carried().map(|it| Selected {
        value: cx.column(CARRIED, &it.name),
        name: cx.quoted(&it.name),
        value_type: it.value_type,
    }));
    for column in cx.attributes() {
        let of = |alias| cx.column(alias, &column.name);
        let mut add = |name: &str, choices: Vec<(Expr, Expr)>| {
            columns.push(cx.value(name, column, case(choices, cx.column(OLD, name))));
        };
        let everywhere = || {
            let is_written = cx.is_found(NEWEST).and(takes_newest().or(is_set(IS_FRESH)));
            vec![(is_written, of(NEWEST)), (is_set(IS_FRESH), of(ORIGIN))]
        };
        let choices = match column.change {
            Change::Type0 | Change::Fixed => vec![(is_set(IS_FRESH), of(ORIGIN))],
            Change::Type1 if cx.model.overwrites_history(column) => everywhere(),
            Change::Type1 | Change::Type3 => vec![(is_set(IS_FRESH).or(is_set(TAKES_LAST)), of(ROW))],
            Change::Audit => {
                let mut choices = vec![(cx.is_found(WRITER), of(WRITER)), (is_set(IS_FRESH), of(OPENING))];
                choices.push((is_set(TAKES_LAST), of(ROW)));
                let reads_newest = cx.attributes().any(|it| cx.reaches_every_version(it));
                choices.extend(reads_newest.then(|| (takes_newest(), of(NEWEST))));
                choices
            }
            Change::Key | Change::Type2 | Change::Type6 | Change::InsertOnly => {
                vec![(is_set(IS_FRESH), of(OPENING))]
            }
        };
        add(&column.name, choices);
        if column.change == Change::Type6 {
            add(&column.current_column, everywhere());
        }
    }
    columns.extend(type3(cx).map(|(at, column)| {
        let is_known = cx.at(&moved_no(at)).is_not_null().or(is_set(IS_SPLIT));
        let is_news = all([is_set(IS_LIVE), cx.is_clear(ROW, IS_AHEAD), is_known]);
        let choices = [(is_set(IS_FRESH).or(is_news), cx.at(&previous(at)))];
        cx.value(&column.previous_column, column, case(choices, cx.column(OLD, &column.previous_column)))
    }));
    columns
}

/// A new tombstone copies the version before it, but for the values that stand on every version.
/// That of an unknown member has nothing to copy, and gets a stand-in where a column cannot be NULL.
pub fn on_tombstones(cx: &FeedContext, is_new_tombstone: &Expr) -> Vec<Selected> {
    let value = |name: &str, column: &Column| {
        let own = cx.column(ROW, name);
        let is_unwritten = (column.change == Change::Audit).then(|| cx.at(WRITER_NO).is_null());
        let copies = all([is_new_tombstone.clone()].into_iter().chain(is_unwritten));
        let copied = (!cx.model.overwrites_history(column)).then(|| cx.in_order(call!("LAG", &own)));
        let required =
            cx.model.stand_in(column.value_type).filter(|_| column.declared.not_null && name == column.name);
        let value = match required.map(|text| cx.literal(column.value_type, Some(&text))) {
            Some(required) => call!("COALESCE", copied.unwrap_or(own.clone()), required),
            None => copied?,
        };
        Some(cx.value(name, column, choose(copies, value, own)))
    };
    let previous = cx.marked(Change::Type3).map(|it| value(&it.previous_column, it));
    cx.attributes().map(|it| value(&it.name, it)).chain(previous).flatten().collect()
}
