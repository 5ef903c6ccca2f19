//! The stored versions of the members that have events, with their boundaries at the grain.

use itertools::Itertools;

use super::events::{ENDS_UNIT, HAPPENED_AT, IS_LIVE, STARTS};
use super::missing;
use super::terms::{FeedContext, ROW, Table, only_if};
use crate::model::HousekeepingColumn::{
    ChangedAt, Deleted, Inferred, SurrogateKey, ValidFrom, ValidTo, Version,
};
use crate::model::{Change, Fill, OnDelete, Role, TableColumn};
use crate::sql::context::{Alias, CUR, SRC, TGT};
use crate::sql::load::source;
use crate::sql::script::{Query, Selected};
use crate::sql::syntax::{Cte, Expr, Select, Sql, all, call, case, choose, union_all, window};
use crate::value::ValueType;

pub const STORED: &str = "scd_stored";

/// 1 for the member's earliest version.
pub const STORED_NO: &str = "stored_no";
/// Where the table has it start. `STARTS` differs only for a placeholder, which waits at its first event.
pub const STORED_START: &str = "stored_start";
/// Where the table has the next version or a gap start.
pub const STORED_END: &str = "stored_end";
/// Where a gap follows it.
pub const GAP_STARTS: &str = "gap_starts";
/// The time of its newest event, and that time's unit.
pub const KNOWN_AT: &str = "known_at";
pub const KNOWN_UNIT: &str = "known_unit";
pub const IS_CURRENT: &str = "was_current";
pub const IS_OPEN: &str = "was_open";
pub const IS_PLACEHOLDER: &str = "is_placeholder";
pub const NEXT_STARTS: &str = "next_starts";
/// The time of the member's first event that is no delete.
pub const ARRIVES_AT: &str = "arrives_at";
/// Whether the stage still holds the member's newest stored event.
pub const IS_KEPT: &str = "is_kept";
/// Whether the load closes the member because a snapshot lacks it.
pub const IS_MISSING: &str = "is_missing";
const CLOSES: &str = "closes";
const NEWEST_AT: &str = "newest_at";

const MEMBER: Alias = "MEMBER";
const NEWEST: Alias = "NEWEST";

pub fn table(cx: &FeedContext) -> Table {
    let rows = versions(cx).named(cx, "scd_history", "Their versions");
    let query = rows.adding(boundaries(cx)).named(cx, "scd_bounded", "A gap starts where no version follows");
    let newest_at = cx.over_member(call!("MAX", cx.at(KNOWN_AT)));
    let query = query.adding([
        cx.unit(KNOWN_UNIT, cx.at_grain(cx.at(KNOWN_AT), ValueType::Timestamp)),
        cx.unit(STORED_END, call!("COALESCE", cx.at(CLOSES), cx.at(NEXT_STARTS))),
        cx.time(NEWEST_AT, newest_at),
    ]);
    let mut rows = query.named(cx, "scd_dated", "");
    let times = cx.own("scd_times");
    rows.with.push(Cte::new(times.clone(), "The times that the stage holds", times_held(cx)));

    let closes_members = cx.on_delete() == Some(OnDelete::Close);
    let gap = if closes_members { only_if(cx.is_absent(SRC), cx.at(CLOSES)) } else { cx.at(CLOSES) };
    let query = rows.adding([cx.bit(IS_KEPT, cx.is_found(NEWEST)), cx.unit(GAP_STARTS, gap)]);
    // A version that another replaces at once was never in force, and stays as it is.
    let is_replaced =
        only_if(cx.at(NEXT_STARTS).equals(cx.at(STORED_START)).and(cx.is_clear(ROW, IS_CURRENT)), "1".into());
    let query = query.filter([is_replaced.is_null()]).with_clauses(|select| {
        let mut on = cx.same_member(cx.key(NEWEST), cx.key(ROW));
        on.push(cx.own_column(NEWEST, HAPPENED_AT).equals(cx.at(NEWEST_AT)));
        let select = select.join("LEFT JOIN", times, NEWEST, on);
        if closes_members { select.join("LEFT JOIN", source::table(cx), SRC, reopens(cx)) } else { select }
    });
    ("The stored versions of the members that have events", STORED, query)
}

/// The stored columns that a written row may keep.
fn kept_columns<'c>(cx: &'c FeedContext) -> impl Iterator<Item = &'c TableColumn> {
    cx.layout.iter().filter(|column| match column.role {
        Role::Modelled(at) => cx.model.columns[at].change != Change::Key,
        Role::Previous(_) | Role::Today(_) => true,
        Role::Filled(at) => cx.model.filled[at].fill == Fill::Carry,
        Role::Housekeeping(purpose) => [SurrogateKey, ValidFrom, ValidTo, Version].contains(&purpose),
    })
}

fn versions(cx: &FeedContext) -> Query {
    let stored = |purpose| cx.read(TGT, cx.required(purpose), cx.model.housekeeping_type(purpose));
    let is_current = || all(cx.is_current(TGT));
    let start = cx.start_at_grain(stored(ValidFrom));
    let order = [stored(ValidFrom), stored(ValidTo)]
        .into_iter()
        .chain(cx.numbered_key().map(|it| Expr::column(TGT, &it)));
    let order = order.collect_vec();
    let latest_last =
        [&order[..1], &[choose(cx.is_open_end(stored(ValidTo)), "1", "0")], &order[1..]].concat().into_iter();
    let latest_last = latest_last.map(Sql::from).collect_vec();
    let along = |function| window(function, cx.by_member(cx.key(MEMBER)), latest_last.clone());

    // A member keeps the spelling that it has.
    let mut columns = cx.key_columns(MEMBER);
    for (column, key) in columns.iter_mut().zip(&cx.keys) {
        column.value = cx.comparable(cx.stored(TGT, key), key.value_type);
    }
    columns.extend(kept_columns(cx).map(|it| Selected {
        value: cx.comparable(cx.read(TGT, &it.name, it.value_type), it.value_type),
        name: cx.quoted(&it.name),
        value_type: it.value_type,
    }));
    let is_placeholder = cx.is_flagged(TGT, Inferred, true).map(|it| it.and(is_current()));
    columns.extend([
        cx.number(STORED_NO, along(call!("ROW_NUMBER"))),
        cx.unit(STORED_START, start.clone()),
        cx.unit(NEXT_STARTS, along(call!("LEAD", start))),
        cx.time("last_changed", cx.unzoned(stored(ChangedAt), &cx.model.housekeeping.declared(ChangedAt))),
        cx.bit(IS_CURRENT, is_current()),
        cx.bit(IS_OPEN, cx.is_open_end(stored(ValidTo))),
        cx.number(IS_LIVE, cx.is_flagged(TGT, Deleted, true).map_or("1".into(), |it| choose(it, "0", "1"))),
        cx.bit(IS_PLACEHOLDER, is_placeholder),
    ]);
    columns.extend(cx.has(Inferred).then(|| cx.time(ARRIVES_AT, cx.own_column(MEMBER, ARRIVES_AT))));
    columns.extend(cx.closes_missing().then(|| cx.number(IS_MISSING, cx.own_column(MEMBER, IS_MISSING))));
    let members = members(cx);
    let name = members.name.clone();
    Query::of(vec![members], columns, |select| {
        let on = cx.versions_of(TGT, cx.key(MEMBER), None);
        select.from(name, MEMBER).join("JOIN", cx.dimension(), TGT, on)
    })
}

fn members(cx: &FeedContext) -> Cte {
    let select = |mut columns: Vec<Selected>, arrives_at: Expr, is_missing: &'static str| {
        columns.extend(cx.has(Inferred).then(|| cx.time(ARRIVES_AT, arrives_at)));
        columns.extend(cx.closes_missing().then(|| cx.number(IS_MISSING, is_missing.into())));
        Select::new(columns.iter().map(Selected::item))
    };
    let live_time = only_if(cx.is_set(SRC, IS_LIVE), cx.own_column(SRC, HAPPENED_AT));
    let incoming = select(cx.grouped_key(cx.key(SRC)), call!("MIN", live_time), "0")
        .from(source::table(cx), SRC)
        .group_by(cx.by_member(cx.key(SRC)));
    let lacking = select(cx.grouped_key(cx.stored_key(CUR)), "NULL".into(), "1");
    let name = cx.own("scd_members");
    match missing::closed(cx, lacking) {
        None => Cte::new(name, "The members that have events", incoming),
        Some(closed) => {
            Cte::new(name, "The members of the source, and those that it lacks", union_all(incoming, closed))
        }
    }
}

fn boundaries(cx: &FeedContext) -> [Selected; 3] {
    let (start, changed) = (cx.at(STORED_START), cx.at("last_changed"));
    let first_moment = cx.first_moment(start.clone());
    let mut known_at = vec![(changed.clone().is(">", &first_moment), changed)];
    let mut starts = start.clone();
    if cx.has(Inferred) {
        let arrives = cx.at_grain(cx.at(ARRIVES_AT), ValueType::Timestamp);
        let is_free = cx.at(STORED_NO).equals("1").or(arrives.clone().is(">=", &start));
        let waits = all([cx.is_set(ROW, IS_PLACEHOLDER), cx.at(ARRIVES_AT).is_not_null(), is_free]);
        known_at.insert(0, (waits.clone(), cx.at(ARRIVES_AT)));
        starts = choose(waits, arrives, &start);
    }

    let after = cx.start_after(cx.column(ROW, cx.required(ValidTo)));
    let closes = case(
        [
            (cx.is_set(ROW, IS_CURRENT).or(cx.is_set(ROW, IS_OPEN)), "NULL".into()),
            (after.clone().is(">=", cx.at(NEXT_STARTS)), "NULL".into()),
            (after.clone().is("<", &start), start),
        ],
        after,
    );
    [cx.unit(STARTS, starts), cx.time(KNOWN_AT, case(known_at, first_moment)), cx.unit(CLOSES, closes)]
}

fn times_held(cx: &FeedContext) -> Select {
    let time = cx.own_column(SRC, HAPPENED_AT);
    let columns = cx
        .grouped_key(cx.grouped(cx.key(SRC)))
        .iter()
        .map(Selected::item)
        .chain([time.clone().into()])
        .collect_vec();
    let groups = cx.by_member(cx.key(SRC)).into_iter().chain([time]);
    Select::new(columns).from(source::table(cx), SRC).group_by(groups.collect())
}

/// A delete in a version's first unit closes it one unit later. A newer event of that first unit undoes this.
fn reopens(cx: &FeedContext) -> Vec<Expr> {
    let mut on = cx.same_member(cx.key(SRC), cx.key(ROW));
    on.extend([
        cx.own_column(SRC, STARTS).equals(cx.at(STARTS)),
        cx.is_set(SRC, ENDS_UNIT),
        cx.is_set(SRC, IS_LIVE),
        cx.own_column(SRC, HAPPENED_AT).is(">", cx.at(KNOWN_AT)),
        cx.at(NEXT_STARTS).is_null(),
        cx.unit_before(cx.at(CLOSES)).equals(cx.at(STARTS)),
    ]);
    on
}
