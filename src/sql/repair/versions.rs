//! Puts each member's versions in order, and works out the end and the flag that each should have.

use itertools::Itertools;

use super::terms::{RepairContext, as_flag};
use crate::model::End;
use crate::model::HousekeepingColumn::{Deleted, Inferred, SurrogateKey, ValidFrom, ValidTo, Version};
use crate::sql::context::TGT;
use crate::sql::syntax::{Cte, Expr, Select, Sql, all, any, call, case, choose, not, window};

/// The last query has `is_void`, `is_tied` and `joins_next`, and the `mended_end` and `mended_flag`.
pub fn queries(rx: &RepairContext) -> Vec<Cte> {
    let mut queries = vec![stored(rx)];
    if rx.has_interval() {
        find_void_versions(rx, &mut queries);
        mend_intervals(rx, &mut queries);
    } else {
        mend_flags(rx, &mut queries);
    }
    queries
}

/// What says which of a member's versions is the earlier one.
fn ranks(rx: &RepairContext) -> Vec<Expr> {
    let [start, end] = [ValidFrom, ValidTo].map(|purpose| rx.housekeeping(TGT, purpose));
    // Engines differ on where a NULL sorts.
    let start = start.map(|start| [as_flag(start.clone().is_not_null()), start]);
    let end = end.map(|end| [as_flag(end.clone().is_null()), end]);
    let key = rx.numbered_key().map(|name| Expr::column(TGT, &name));
    let ranks = start.into_iter().chain(end).flatten().chain(key).collect_vec();
    if ranks.is_empty() { Vec::from_iter(rx.housekeeping(TGT, Version)) } else { ranks }
}

fn stored(rx: &RepairContext) -> Cte {
    let (member, stored) = (rx.by_stored_member(TGT), |purpose| rx.housekeeping(TGT, purpose));
    let unnumbered =
        stored(SurrogateKey).filter(|_| rx.numbered_key().is_none()).into_iter().flat_map(|key| {
            let of = rx.model.housekeeping_type(SurrogateKey);
            rx.sorted(rx.comparable(key, of), of)
        });
    let order = ranks(rx).into_iter().chain(unnumbered).collect_vec();
    let in_order = |function: Expr| window(function, member.clone(), order.clone());
    let end_before =
        stored(ValidFrom).filter(|_| rx.has_interval()).map(|start| match rx.model.timeline.end {
            End::Exclusive => start,
            // A first start may be the earliest time that there is.
            End::Inclusive => {
                let (time, of) = rx.interval_time(start.clone(), ValidFrom);
                let is_first = start.clone().equals(in_order(call!("FIRST_VALUE", start)));
                choose(is_first, "NULL", rx.end_before(rx.at_grain(time, of)))
            }
        });
    let is_empty = stored(ValidFrom).zip(stored(ValidTo)).map(|(start, end)| {
        as_flag(end.is(if rx.model.timeline.end == End::Inclusive { "<" } else { "<=" }, start))
    });
    let columns = [
        ("row_key", stored(SurrogateKey)),
        ("row_start", stored(ValidFrom)),
        ("row_end", stored(ValidTo)),
        ("row_flag", rx.flag_state(TGT)),
        ("row_version", stored(Version)),
        ("place", Some(in_order(call!("ROW_NUMBER")))),
        ("end_before", end_before),
        ("is_empty", is_empty),
        ("is_member", Some(as_flag(all(rx.is_member(TGT))))),
        ("is_unclear", Some(as_flag(is_unclear(rx)))),
        ("tracked", tracked_values(rx).filter(|_| rx.asked.merge_identical)),
    ];
    let key = rx.parts(rx.stored_key(TGT)).map(|(key, part)| part.named(&rx.key_name(key)));
    let columns = columns.into_iter().filter_map(|(name, value)| Some(value?.named(&rx.own(name))));
    let select = Select::stacked(key.chain(columns)).from(rx.dimension(), TGT);
    Cte::new(rx.own("scd_stored"), "The versions of each member, the earliest first", select)
}

/// Whether nothing tells a row from another, or says which of the two came first.
fn is_unclear(rx: &RepairContext) -> Expr {
    let has_twin = |same: Vec<Expr>| window("COUNT(*)", same, Vec::<Sql>::new()).is(">", "1");
    let key = rx.housekeeping(TGT, SurrogateKey);
    let is_ordered = key.is_some() && (rx.has_interval() || rx.numbered_key().is_some());
    let by_rank = (!is_ordered).then(|| has_twin([rx.by_stored_member(TGT), ranks(rx)].concat()));
    any(key.into_iter().flat_map(|key| [key.clone().is_null(), has_twin(vec![key])]).chain(by_rank))
}

/// A number that a member's versions share if they agree in every tracked column.
fn tracked_values(rx: &RepairContext) -> Option<Expr> {
    let tracked =
        rx.model.columns.iter().filter(|column| rx.model.sets_versions_apart(column)).flat_map(|column| {
            let value = rx.by_value(rx.comparable(rx.stored(TGT, column), column.value_type), column);
            rx.distinguishing(value, column.value_type)
        });
    let flags =
        [Deleted, Inferred].into_iter().filter_map(|flag| rx.is_flagged(TGT, flag, true)).map(as_flag);
    let values = tracked.chain(flags).collect_vec();
    Some(if values.is_empty() {
        "1".into()
    } else {
        window("DENSE_RANK()", rx.by_stored_member(TGT), values)
    })
}

fn is_flagged_current(rx: &RepairContext) -> Option<Expr> {
    rx.flag_state(TGT).map(|_| rx.is("row_flag"))
}

/// An empty interval gets a new end, unless the history has no place for its version.
fn find_void_versions(rx: &RepairContext, queries: &mut Vec<Cte>) {
    let neighbour = |function, name| rx.in_order(call!(function, rx.known(name)), &["is_member"]);
    let columns = vec![
        ("previous_end", neighbour("LAG", "row_end")),
        ("latest_end", neighbour("LEAD", "end_before")),
        ("next_row", neighbour("LEAD", "place")),
    ];
    rx.add(
        queries,
        "scd_neighbours",
        "Where the row before ends, and where this one must end at the latest",
        columns,
    );

    let has_room = rx.has_room(rx.known("row_start"), rx.known("latest_end"));
    let previous_end = rx.known("previous_end");
    let is_covered = previous_end.clone().is(">=", rx.known("latest_end")).and(not(rx.is_open(previous_end)));
    let last_is_void = is_flagged_current(rx).map_or("1".into(), |is_current| choose(is_current, "0", "1"));
    let is_void = [
        (rx.is_not("is_empty"), "0".into()),
        (rx.known("next_row").is_null(), last_is_void),
        (is_covered, "1".into()),
        (has_room, "0".into()),
    ];
    let why = "A void version is valid at no time, and the history has no place for it";
    rx.add(queries, "scd_judged", why, vec![("is_void", case(is_void, Expr::from("1")))]);
}

/// The columns within which one version follows another.
pub const LIVE: [&str; 2] = ["is_member", "is_void"];

fn mend_intervals(rx: &RepairContext, queries: &mut Vec<Cte>) {
    let next = |name| rx.in_order(call!("LEAD", rx.known(name)), &LIVE);
    let mut columns = vec![("next_place", next("place")), ("due_end", next("end_before"))];
    columns.extend(rx.asked.merge_identical.then(|| ("next_tracked", next("tracked"))));
    rx.add(
        queries,
        "scd_followed",
        "Where each version is due to end: at the start of the next one that is not void",
        columns,
    );

    let [start, end, due_end] = ["row_start", "row_end", "due_end"].map(|name| rx.known(name));
    let (has_next, has_room) = (rx.known("next_place").is_not_null(), rx.has_room(start, due_end.clone()));
    let is_unended = rx.is_open(end.clone()).or(rx.is("is_empty"));
    let reaches =
        |operator| (!rx.asked.close_gaps).then(|| is_unended.clone().or(end.clone().is(operator, &due_end)));
    let is_flagged = is_flagged_current(rx);
    let stays_open = any([rx.is_open(end.clone())]
        .into_iter()
        .chain(is_flagged.clone().map(|it| it.and(rx.is("is_empty")))));
    let mended_end = [
        (rx.is("is_void"), end.clone()),
        (all([has_next.clone()].into_iter().chain(reaches(">"))), due_end.clone()),
        (has_next.clone(), end.clone()),
        (stays_open.clone(), rx.open_end()),
        (rx.is("is_empty"), rx.known("latest_end")),
    ];
    // A current version that ends in the future is right for now.
    let ends_later = is_flagged.map(|it| it.and(end.clone().is(">", rx.as_stored(rx.load_start()))));
    let is_current = all([
        rx.is_not("is_void"),
        rx.known("next_place").is_null(),
        any([stays_open].into_iter().chain(ends_later)),
    ]);
    let is_tied = case(
        [(any([rx.is("is_void"), rx.known("next_place").is_null(), has_room]), "0".into())],
        Expr::from("1"),
    );
    let mut columns = vec![
        ("mended_end", case(mended_end, end.clone())),
        ("mended_flag", as_flag(is_current)),
        ("is_tied", is_tied),
    ];
    columns.extend(rx.asked.merge_identical.then(|| {
        let is_next_row = (!rx.removes_empty()).then(|| rx.known("next_place").equals(rx.known("next_row")));
        let touches = reaches(">=").map(|reaches| reaches.or(due_end.clone().is_null()));
        let is_same = [rx.is_not("is_void"), rx.known("next_tracked").equals(rx.known("tracked"))];
        ("joins_next", as_flag(all(is_same.into_iter().chain(is_next_row).chain(touches))))
    }));
    let why = "The later start wins, and the flag follows the interval. Of two versions with one start, neither wins";
    rx.add(queries, "scd_mended", why, columns);
}

fn mend_flags(rx: &RepairContext, queries: &mut Vec<Cte>) {
    let within = &LIVE[..1];
    let mut columns = vec![("is_void", "0".into()), ("is_tied", "0".into())];
    columns.extend(rx.has(ValidTo).then(|| ("mended_end", rx.known("row_end"))));
    let mended_flag = is_flagged_current(rx).map(|is_current| {
        let last = call!("MAX", case([(is_current.clone(), rx.known("place"))], None));
        let is_superseded = is_current.and(rx.known("place").is("<", rx.over(last, within, Vec::new())));
        choose(is_superseded, "0", rx.known("row_flag"))
    });
    columns.push(("mended_flag", mended_flag.unwrap_or("0".into())));
    columns.extend(rx.asked.merge_identical.then(|| {
        let next = rx.in_order(call!("LEAD", rx.known("tracked")), within);
        ("joins_next", as_flag(rx.known("tracked").equals(next)))
    }));
    rx.add(queries, "scd_mended", "Of several current versions, the latest stays current", columns);
}
