//! Fills the columns that a migration adds, so that no member gets a version for them.

use itertools::Itertools;

use crate::migration::Migration;
use crate::model::HousekeepingColumn::{
    self, ChangedAt, Current, Deleted, Inferred, SurrogateKey, ValidFrom, ValidTo, Version,
};
use crate::model::{Column, Role};
use crate::sql::context::{BARE, SRC, SqlContext, TGT, WRK};
use crate::sql::load::statements::{self, Assignment, Update, assignments};
use crate::sql::load::{source, work};
use crate::sql::script::{Action, Query, Selected, Step};
use crate::sql::syntax::{Cte, Expr, Select, Sql, all, choose, clause, lines, sql, window};
use crate::value::{Moment, ValueType};

const NUMBERS: &str = "scd_numbers";

pub fn steps(cx: &SqlContext, migration: &Migration) -> Vec<Step> {
    housekeeping(cx, migration)
        .into_iter()
        .chain(changed_at(cx, migration))
        .chain(numbers(cx, migration))
        .chain(values(cx, migration))
        .collect()
}

fn was_stored(cx: &SqlContext, migration: &Migration, purpose: HousekeepingColumn) -> bool {
    cx.has(purpose) && !migration.adds_housekeeping(purpose)
}

fn housekeeping(cx: &SqlContext, migration: &Migration) -> Option<Step> {
    let (yes, no) = (cx.current_flag(true), cx.current_flag(false));
    let old_end = cx.housekeeping(BARE, ValidTo).filter(|_| was_stored(cx, migration, ValidTo));
    let unknown_key = choose(all(cx.has_key(BARE)), "NULL", Expr::atom(cx.unknown_key().to_string()));
    let values = [
        (SurrogateKey, (!cx.uses_identity()).then_some(unknown_key)),
        (ValidFrom, Some(cx.interval_literal(cx.model.timeline.earliest_start()))),
        (ValidTo, cx.model.timeline.open_end.map(|_| cx.open_end())),
        (Current, Some(old_end.map_or(yes.clone(), |end| choose(cx.is_open_end(end), yes, no)))),
        (Version, Some("1".into())),
        (Deleted, Some(cx.flag(Deleted, false))),
        (Inferred, Some(cx.flag(Inferred, false))),
    ];
    let added = values.into_iter().filter(|&(purpose, _)| migration.adds_housekeeping(purpose));
    let set: Vec<Assignment> =
        added.filter_map(|(purpose, value)| cx.housekeeping_name(purpose).zip(value)).collect();
    // A second run by a client that ignores errors must not reset the history.
    let is_unfilled = clause("WHERE", set.iter().map(|(name, _)| Expr::column(BARE, name).is_null()));
    let update = lines([sql!["UPDATE ", cx.dimension(), " SET", assignments(&set, true)], is_unfilled]);
    (!set.is_empty())
        .then(|| Step::new("Fill the housekeeping of the stored rows", Action::Write(update, None)))
}

/// A version's start is the newest time at which its values are known to have held.
fn changed_at(cx: &SqlContext, migration: &Migration) -> Option<Step> {
    let name = cx.housekeeping_name(ChangedAt).filter(|_| migration.adds_housekeeping(ChangedAt))?;
    let (start, of) = cx.interval_time(cx.housekeeping(BARE, ValidFrom)?, ValidFrom);
    let set = assignments(&[(name.clone(), cx.housekeeping_time(ChangedAt, start, of))], true);
    let is_unfilled = clause("WHERE", [Expr::column(BARE, &name).is_null()]);
    let update = lines([sql!["UPDATE ", cx.dimension(), " SET", set], is_unfilled]);
    Some(Step::new("Date the stored rows by their start", Action::Write(update, None)))
}

/// Surrogate keys in the order of the business key, and version numbers within each member.
fn numbers(cx: &SqlContext, migration: &Migration) -> Vec<Step> {
    let stored = |purpose| {
        let name = if purpose == SurrogateKey { cx.numbered_key() } else { cx.housekeeping_name(purpose) };
        let name = name.filter(|_| was_stored(cx, migration, purpose))?;
        Some(Selected {
            value: Expr::column(TGT, &name),
            name,
            value_type: cx.model.housekeeping_type(purpose),
        })
    };
    // What tells one version of a member from another, in the order in which they sort.
    let marks = [ValidFrom, SurrogateKey, ValidTo].into_iter().filter_map(stored).collect_vec();
    let order = || marks.iter().map(|mark| mark.value.clone());
    let by_key = cx.key_order(cx.stored_key(TGT)).into_iter().chain(order());
    let windows = [
        (SurrogateKey, (!cx.uses_identity()).then(|| window("ROW_NUMBER()", Vec::new(), by_key))),
        (Version, (!marks.is_empty()).then(|| window("ROW_NUMBER()", cx.by_stored_member(TGT), order()))),
    ];
    let added = windows.into_iter().filter(|&(purpose, _)| migration.adds_housekeeping(purpose));
    let number = |(purpose, value): (_, Option<Expr>)| {
        Some(Selected { value: value?, name: cx.housekeeping_name(purpose)?, value_type: ValueType::Integer })
    };
    let numbers = added.filter_map(number).collect_vec();
    if numbers.is_empty() {
        return Vec::new();
    }

    let is_member =
        if migration.adds_housekeeping(SurrogateKey) { cx.has_key(TGT) } else { cx.is_member(TGT) };
    let columns = [key_columns(cx), marks.clone(), numbers.clone()].concat();
    let select =
        Select::stacked(columns.iter().map(Selected::item)).from(cx.dimension(), TGT).filter(is_member);
    let query =
        Query { with: Vec::new(), select, columns: columns.iter().map(Selected::declaration).collect() };
    // Each row is looked up, and not searched for among its member's versions.
    let is_same_row = match stored(SurrogateKey) {
        Some(key) => vec![key.value.equals(Expr::column(WRK, &key.name))],
        None => {
            let never = cx.interval_literal(Moment::constant(1, 1, 1, 0, 0, 0, 0));
            let matches = |it: &Selected| {
                (cx.dialect.values.matches)(it.value.clone(), Expr::column(WRK, &it.name), never.clone())
            };
            marks.iter().map(matches).collect()
        }
    };
    let set =
        numbers.into_iter().map(|number| (number.name.clone(), Expr::column(WRK, &number.name))).collect();
    let update = Update::new("Store the numbers", (cx.temporary(NUMBERS), WRK), Vec::new(), set);
    // All of it is the join, because a MERGE fails if a row joins several others.
    let on = vec![all([cx.stored_has_key(TGT, cx.key(WRK))].into_iter().chain(is_same_row))];
    vec![
        Step::temporary(cx, "Number the stored rows", NUMBERS, query),
        statements::update_on(cx, &update, on),
    ]
}

/// New columns take the source's values, and new Type 6 second columns those of the latest version.
fn values(cx: &SqlContext, migration: &Migration) -> Vec<Step> {
    let model = cx.model;
    let having = |role: fn(usize) -> Role| {
        let columns = model.columns.iter().enumerate().filter(|&(at, _)| migration.adds(role(at)));
        columns.map(|(_, column)| column).collect_vec()
    };
    // A feed has no row for most members, and so fills nothing. Neither does a loader.
    let new =
        if model.feed.is_some() || model.loader.is_some() { Vec::new() } else { having(Role::Modelled) };
    let today = having(Role::Today);
    if new.is_empty() && today.is_empty() {
        return Vec::new();
    }
    let assign = |name: &str, column: &Column| (cx.quoted(name), cx.column(WRK, &column.name));
    let filled = |everywhere| {
        let columns = new.iter().filter(move |column| model.overwrites_history(column) == everywhere);
        columns.map(|column| assign(&column.name, column))
    };
    let everywhere = filled(true).chain(today.iter().map(|column| assign(&column.current_column, column)));
    let input = (work::table(cx), WRK);
    let fills = [
        Update::new("Fill every version", input.clone(), Vec::new(), everywhere.collect()),
        Update::new("Fill the latest version", input, Vec::from_iter(is_latest(cx)), filled(false).collect()),
    ];
    let fills = fills.iter().filter(|fill| !fill.set.is_empty()).map(|fill| statements::update(cx, fill));
    let query = latest_versions(cx, &new, &today);
    [Step::temporary(cx, "Find each member's latest version", work::WORK, query)]
        .into_iter()
        .chain(fills)
        .collect()
}

fn latest_versions(cx: &SqlContext, new: &[&Column], today: &[&Column]) -> Query {
    let selected = |value, column: &Column| Selected {
        value,
        name: cx.quoted(&column.name),
        value_type: column.value_type,
    };
    let own = |value, name| Selected { value, name: cx.own(name), value_type: ValueType::Integer };
    let mut columns = key_columns(cx);
    columns.extend(new.iter().map(|column| selected(cx.column(SRC, &column.name), column)));
    let stored = today.iter().filter(|column| !new.contains(column));
    columns.extend(stored.map(|column| selected(cx.stored(TGT, column), column)));
    columns.extend(last_mark(cx).map(|(name, value_type)| Selected {
        value: Expr::column(TGT, &name),
        name,
        value_type,
    }));
    let is_open = cx.is_current(TGT).map(|is_current| choose(is_current, "1", "0"));
    let order = is_open.iter().map(|flag| sql![flag.clone(), " DESC"]).chain(cx.latest_first(TGT));
    columns
        .push(own(window("ROW_NUMBER()", cx.by_stored_member(TGT), order.collect::<Vec<Sql>>()), "recency"));
    columns.extend(is_open.map(|flag| own(flag, "is_open")));

    let mut versions = Select::stacked(columns.iter().map(Selected::item)).from(cx.dimension(), TGT);
    if !new.is_empty() {
        versions =
            versions.join("LEFT JOIN", source::table(cx), SRC, vec![cx.stored_has_key(TGT, cx.key(SRC))]);
    }
    let name = cx.own("scd_versions");
    Query {
        select: Select::new(["WRK.*"]).from(&name, WRK).filter([cx.own_column(WRK, "recency").equals("1")]),
        with: vec![Cte::new(
            name,
            "Each member's versions, the latest first",
            versions.filter(cx.is_member(TGT)),
        )],
        columns: columns.iter().map(Selected::declaration).collect(),
    }
}

/// The column in which a closed member's latest version has the greatest value.
fn last_mark(cx: &SqlContext) -> Option<(String, ValueType)> {
    let time = [ValidFrom, ValidTo].into_iter().find_map(|purpose| cx.housekeeping_name(purpose));
    time.zip(Some(cx.model.timeline.stored_type())).or(cx.numbered_key().zip(Some(ValueType::Integer)))
}

fn is_latest(cx: &SqlContext) -> Option<Expr> {
    let is_last = last_mark(cx).map(|(name, _)| Expr::column(TGT, &name).equals(Expr::column(WRK, &name)));
    let is_closed = cx.own_column(WRK, "is_open").equals("0");
    Some(cx.is_current(TGT)?.or(all([is_closed].into_iter().chain(is_last))))
}

fn key_columns(cx: &SqlContext) -> Vec<Selected> {
    let key = cx.parts(cx.stored_key(TGT));
    key.map(|(key, value)| Selected { value, name: cx.key_name(key), value_type: key.value_type }).collect()
}
