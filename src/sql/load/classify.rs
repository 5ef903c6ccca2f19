//! Fills the work table: each member that needs a write, with its outcome and the values of its next version.

use itertools::Itertools;

use super::conditions::{self, latest_versions};
use super::source;
use super::work::{self, CHANGE_TIME, OUTCOME, STORED_ROWS, WORK};
use crate::model::HousekeepingColumn::{Inferred, ValidFrom, ValidTo, Version};
use crate::model::{Change, Column, Fill, FilledColumn, Missing};
use crate::rules::Route;
use crate::sql::context::{Alias, CUR, PAST, SRC, SqlContext, TGT, WRK};
use crate::sql::script::{Query, Selected, Step};
use crate::sql::syntax::{
    Cte, Expr, Select, Sql, all, bracketed, case, choose, comment, lines, list, union_all, window,
};
use crate::value::ValueType;

/// A column of the work table, and what it holds for a member that the source lacks.
struct WorkColumn {
    selected: Selected,
    when_missing: Expr,
}

pub fn step(cx: &SqlContext) -> Step {
    let columns = work_columns(cx);
    let closes = cx.model.rules.closes_missing();
    let (values, outcome) = columns.split_at(columns.len() - 1);
    let values = list(values.iter().map(|it| it.selected.item())).group();
    let (mut with, incoming) = beside_history(cx, Select::stacked([values, outcome[0].selected.item()]));
    let name = cx.own("scd_outcomes");
    let missing = columns.iter().map(|it| it.when_missing.clone().named(&it.selected.name));
    let missing = lines([
        comment("The members that the source lacks"),
        missing_members(cx, Select::stacked(missing)).into(),
    ]);
    with.push(Cte::new(
        name.clone(),
        "",
        if closes { union_all(incoming, missing) } else { incoming.into() },
    ));
    let next_key = work::held_key(cx).filter(|_| !work::lists_new_versions(cx));
    // A single MERGE has no other source, and may overwrite an unchanged member's history or hashes.
    let is_written =
        (!cx.fuses_writes()).then(|| cx.own_column(WRK, OUTCOME).is("<>", work::code(Route::Unchanged)));
    let variables =
        cx.clock().into_iter().filter(|_| cx.dialect.statements.hides_variables).map(|it| it.name);
    let items = ["WRK.*".to_owned()].into_iter().chain(variables).map(Sql::from).collect_vec();
    let mut select =
        Select::new(items.clone()).distinct(source::may_repeat(cx)).from(&name, WRK).filter(is_written);
    if let Some(next_key) = &next_key {
        let mut numbered = select.clone();
        if source::may_repeat(cx) {
            let name = cx.own("scd_members");
            with.push(Cte::new(name.clone(), "Equal rows count once", select));
            numbered = Select::default().from(name, WRK);
        }
        select = numbered.selecting(items.into_iter().chain([next_key.item()]));
    }
    let columns = columns.iter().map(|it| &it.selected).chain(&next_key).map(Selected::declaration).collect();
    Step::temporary(
        cx,
        "Decide what happens to each member. The first WHEN that fits decides",
        WORK,
        Query { with, select, columns },
    )
}

/// `select` from each incoming row beside its member's `CUR` and `PAST`, and the queries which that reads.
pub fn beside_history(cx: &SqlContext, select: Select) -> (Vec<Cte>, Select) {
    let (current, mut select) = with_current(cx, select.from(source::table(cx), SRC));
    let past = past(cx);
    if let Some(past) = &past {
        let is_last = [cx.own_column(PAST, "recency").equals("1"), cx.is_absent(CUR)];
        let on = vec![all(cx.has_exact_key(PAST, SRC)), all(is_last)];
        select = select.join("LEFT JOIN", &past.name, PAST, on);
    }
    (current.into_iter().chain(past).collect(), select)
}

fn with_current(cx: &SqlContext, select: Select) -> (Option<Cte>, Select) {
    let Some(hint) = cx.dialect.statements.materialize.filter(|_| cx.normalises_key()) else {
        let on = cx.versions_of(CUR, cx.key(SRC), cx.is_current(CUR));
        return (None, select.join("LEFT JOIN", cx.dimension(), CUR, on));
    };
    let names = (1..=cx.keys.len()).map(|at| cx.own(format!("scd_key{at}"))).collect_vec();
    let key = cx.stored_key(CUR).into_iter().zip(&names).map(|(part, name)| part.named(name));
    let current = Select::new([Sql::from("CUR.*")].into_iter().chain(key))
        .from(cx.dimension(), CUR)
        .filter(cx.is_current(CUR).into_iter().chain(cx.has_member_key(CUR)));
    let why = "The current versions, with a key that a join can look up";
    let current = Cte { hint: Some(hint), ..Cte::new(cx.own("scd_current"), why, current) };
    let on = cx.same_member(names.iter().map(|name| Expr::column(CUR, name)).collect(), cx.key(SRC));
    let select = select.join("LEFT JOIN", &current.name, CUR, on);
    (Some(current), select)
}

fn past(cx: &SqlContext) -> Option<Cte> {
    let is_expired = cx.is_expired(TGT)?;
    let key = cx.parts(cx.by_stored_member(TGT)).map(|(key, part)| part.named(&cx.key_name(key)));
    let inherited = cx.model.columns.iter().flat_map(|column| match column.change {
        Change::Type0 | Change::Fixed => vec![&column.name],
        Change::Type3 => vec![&column.name, &column.previous_column],
        _ => vec![],
    });
    let inherited =
        cx.keys_apart().map(|key| &key.name).chain(inherited).chain(carried(cx).map(|it| &it.name));
    let housekeeping = [ValidTo, Version, Inferred]
        .into_iter()
        .filter_map(|purpose| Some(cx.housekeeping(TGT, purpose)?.named(&cx.housekeeping_name(purpose)?)));
    let recency = window("ROW_NUMBER()", cx.by_stored_member(TGT), cx.latest_first(TGT));
    let columns = key.chain(inherited.map(|name| cx.column(TGT, name).into())).chain(housekeeping);
    let select = Select::stacked([list(columns).group(), recency.named(&cx.own("recency"))])
        .from(cx.dimension(), TGT)
        .filter([is_expired])
        .filter(cx.has_member_key(TGT));
    Some(Cte::new(cx.own("scd_past"), "", select))
}

/// `select` from the live members (`CUR`) that the source lacks.
pub fn missing_members(cx: &SqlContext, select: Select) -> Select {
    select
        .from(cx.dimension(), CUR)
        .join("LEFT JOIN", source::table(cx), SRC, vec![cx.stored_has_key(CUR, cx.key(SRC))])
        .filter([cx.is_absent(SRC)])
        .filter(cx.is_live_member(CUR))
}

/// A version that starts at the load time or later stays open, so that no interval is ever empty.
/// A loader closes it all the same.
pub fn missing_outcome(cx: &SqlContext) -> Expr {
    let (kept, closed) = (work::code(Route::Kept), work::code(Route::Missing));
    match cx.housekeeping(CUR, ValidFrom).filter(|_| cx.model.loader.is_none()) {
        _ if !cx.model.rules.closes_missing() => kept,
        Some(start) => choose(start.is(">=", cx.as_stored(cx.load_start())), kept, closed),
        None => closed,
    }
}

fn work_columns(cx: &SqlContext) -> Vec<WorkColumn> {
    let model = cx.model;
    let mut columns = model.columns.iter().flat_map(|column| modelled(cx, column)).collect_vec();
    let mut add = |name, value_type, value, when_missing| {
        columns.push(WorkColumn { selected: Selected { value, name, value_type }, when_missing });
    };
    for key in cx.keys_apart() {
        let name = cx.key_name(key);
        add(name.clone(), key.value_type, Expr::column(SRC, &name), cx.key_part(cx.stored(CUR, key), key));
    }
    for FilledColumn { name, value_type, .. } in carried(cx) {
        let kept = |(alias, _)| (cx.is_found(alias), cx.comparable(cx.column(alias, name), *value_type));
        add(
            cx.quoted(name),
            *value_type,
            case(latest_versions(cx).map(kept), None),
            on_tombstone(cx, name, *value_type),
        );
    }
    for (purpose, name) in cx.hashes() {
        let value_type = model.housekeeping_type(purpose);
        add(cx.quoted(name), value_type, cx.column(SRC, name), on_tombstone(cx, name, value_type));
    }
    if let Some(name) = model.housekeeping.name(Version) {
        let next = |aliases: Vec<Alias>| {
            let versions = aliases.into_iter().map(|alias| cx.column(alias, name));
            Expr::call("COALESCE", versions.chain(["0".into()])).infix("+", "1")
        };
        let latest = latest_versions(cx).map(|(alias, _)| alias).collect();
        add(cx.quoted(name), ValueType::Integer, next(latest), next(vec![CUR]));
    }
    if model.timeline.change_time.is_some() && cx.dates_changes() {
        let value_type = model.timeline.grain.value_type();
        add(cx.own(CHANGE_TIME), value_type, conditions::change_time(cx), cx.load_start());
    }
    if work::counts_stored_rows(cx) {
        let rows = Expr::atom(bracketed(Select::new(["COUNT(*)"]).from(cx.dimension(), TGT)));
        add(cx.own(STORED_ROWS), ValueType::Integer, rows, "1".into());
    }
    add(cx.own(OUTCOME), ValueType::Text(Some(20)), conditions::outcome(cx, None), missing_outcome(cx));
    columns
}

/// What a new version would hold in a column, and in its second column if it is Type 3.
fn modelled(cx: &SqlContext, column: &Column) -> Vec<WorkColumn> {
    let value_type = column.value_type;
    let work_column = |name: &str, value| WorkColumn {
        selected: Selected { value, name: cx.quoted(name), value_type },
        when_missing: match column.change {
            Change::Key => cx.comparable(cx.stored(CUR, column), value_type),
            _ => on_tombstone(cx, name, value_type),
        },
    };
    let (incoming, name) = (cx.column(SRC, &column.name), &column.name);
    let kept = |alias, name| cx.comparable(cx.column(alias, name), value_type);
    match column.change {
        // A member keeps the spelling that it has.
        Change::Key if column.ignores_case() => {
            let stored =
                latest_versions(cx).map(|(alias, _)| cx.comparable(cx.stored(alias, column), value_type));
            vec![work_column(name, Expr::call("COALESCE", stored.chain([incoming])))]
        }
        Change::Type0 => {
            let inherited = latest_versions(cx).map(|(alias, has_values)| (has_values, kept(alias, name)));
            vec![work_column(name, case(inherited, incoming))]
        }
        Change::Type3 => {
            let previous = latest_versions(cx).map(|(alias, has_values)| {
                let differs = cx.column_differs(alias, SRC, column);
                (has_values, choose(differs, kept(alias, name), kept(alias, &column.previous_column)))
            });
            vec![work_column(name, incoming), work_column(&column.previous_column, case(previous, None))]
        }
        _ => vec![work_column(name, incoming)],
    }
}

fn carried<'a>(cx: &SqlContext<'a>) -> impl Iterator<Item = &'a FilledColumn> + use<'a> {
    cx.model.filled.iter().filter(|column| column.fill == Fill::Carry)
}

/// Only a tombstone needs a missing member's values.
fn on_tombstone(cx: &SqlContext, name: &str, value_type: ValueType) -> Expr {
    match cx.model.rules.missing {
        Some(Missing::Tombstone) => cx.comparable(cx.column(CUR, name), value_type),
        _ => "NULL".into(),
    }
}
