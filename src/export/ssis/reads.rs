//! The part of the data flow before the split: the two queries, and the conditions that come of them.

use strum::VariantArray;

use super::expression::{any, column, compare, differs, is_set, literal};
use crate::export::flow::Flow;
use crate::model::{Change, Column, End, Fill, FilledColumn, HousekeepingColumn};
use crate::rules::Condition;
use crate::sql::context::{CUR, PAST, STG, TGT};
use crate::sql::syntax::{Expr, Select, Sql, any_column, bracketed, choose, exists, sql, window};
use crate::value::ValueType;
use crate::words::same_name;

pub const CHANGE_TIME: &str = "SCD_change_time";
pub const END_TIME: &str = "SCD_end_time";
pub const LOAD_TIME: &str = "SCD_load_time";
const IS_OLD: &str = "SCD_is_old";
const IS_CURRENT: &str = "SCD_is_current";
const IS_DELETED: &str = "SCD_is_deleted";
const IS_INFERRED: &str = "SCD_is_inferred";
const HAS_STALE_HISTORY: &str = "SCD_has_stale_history";

/// The times are worked out in SQL, where the clock is read once and `DATEADD` keeps every digit.
pub fn source_query(flow: &Flow) -> String {
    let (model, cx) = (flow.model, &flow.cx);
    let Some(now) = cx.default_load_time() else { return Sql::from(flow.source_query([])).to_string() };
    let has =
        |purposes: [HousekeepingColumn; 2]| purposes.iter().any(|&purpose| model.housekeeping.has(purpose));
    let stage = model.stage_columns();
    let stamp = model
        .timeline
        .change_time
        .as_ref()
        .and_then(|name| stage.iter().find(|it| same_name(name, &it.name)));
    let load_time = Expr::column("CLOCK", "load_time");
    let time = match stamp {
        Some(it) => cx.at_grain(cx.staged(cx.column(STG, &it.name), it.value_type), it.value_type),
        None => cx.at_grain(load_time.clone(), ValueType::Timestamp),
    };
    let filled =
        model.filled.iter().filter_map(|FilledColumn { name, value_type, declared, fill, .. }| {
            let (time, of) = match fill {
                Fill::LoadTime => (load_time.clone(), ValueType::Timestamp),
                Fill::ChangeTime => (time.clone(), model.timeline.grain.value_type()),
                _ => return None,
            };
            Some(flow.aliased(cx.time_as(time, of, *value_type, declared), flow.plain(name)))
        });
    let filled: Vec<Sql> = filled.collect();
    let times = [
        cx.routing.uses(Condition::ChangeIsOld).then(|| {
            flow.aliased(choose(cx.is_before_yesterday(time.clone(), load_time.clone()), "1", "0"), IS_OLD)
        }),
        has([HousekeepingColumn::ValidFrom, HousekeepingColumn::ValidTo])
            .then(|| flow.aliased(cx.as_stored(time.clone()), CHANGE_TIME)),
        cx.has(HousekeepingColumn::ValidTo).then(|| flow.aliased(cx.end_before(time), END_TIME)),
        has([HousekeepingColumn::InsertedAt, HousekeepingColumn::UpdatedAt])
            .then(|| flow.aliased(load_time, LOAD_TIME)),
    ];
    let clock = bracketed(Select::new([now.named("load_time")]));
    Sql::from(flow.source_query(times.into_iter().flatten().chain(filled)).join(
        "CROSS JOIN",
        clock,
        "CLOCK",
        Vec::new(),
    ))
    .to_string()
}

/// The name under which the lookup adds a table column to the flow.
pub fn looked_up(flow: &Flow, name: &str) -> String {
    format!("LK_{}", flow.plain(name))
}

/// Each member's latest version, current or not, so that one that returns is told from a new one.
pub fn lookup_query(flow: &Flow) -> String {
    let (model, cx) = (flow.model, &flow.cx);
    let compared = model.columns.iter().filter(|it| !matches!(it.change, Change::Audit | Change::InsertOnly));
    let compared = compared.map(|it| flow.aliased(cx.stored(CUR, it), &looked_up(flow, &it.name)));
    let previous =
        model.columns.iter().filter(|it| it.change == Change::Type3).map(|it| it.previous_column.as_str());
    let dated = [HousekeepingColumn::ValidFrom, HousekeepingColumn::ValidTo, HousekeepingColumn::Version]
        .map(|purpose| model.housekeeping.name(purpose));
    let filled = model.filled.iter().filter(|it| it.fill == Fill::Carry).map(|it| it.name.as_str());
    let carried = previous.chain(filled).chain(dated.into_iter().flatten());
    let carried = carried.map(|name| flow.aliased(cx.column(CUR, name), &looked_up(flow, name)));
    let flags = [
        (IS_CURRENT, cx.is_current(CUR)),
        (IS_DELETED, cx.is_flagged(CUR, HousekeepingColumn::Deleted, true)),
        (IS_INFERRED, cx.is_flagged(CUR, HousekeepingColumn::Inferred, true)),
        (HAS_STALE_HISTORY, has_stale_history(flow).filter(|_| cx.routing.uses(Condition::HistoryDiffers))),
    ];
    let flag = |condition| choose(condition, "1", "0");
    let flags = flags.into_iter().filter_map(|(name, condition)| Some(flow.aliased(flag(condition?), name)));
    let select = Select::stacked(compared.chain(carried).chain(flags));
    let Some(is_current) = cx.is_current(TGT) else {
        return Sql::from(select.from(cx.dimension(), CUR).filter(cx.is_member(CUR))).to_string();
    };
    let order = [sql![flag(is_current), " DESC"]].into_iter().chain(cx.latest_first(TGT));
    let recency = window("ROW_NUMBER()", cx.by_stored_member(TGT), order).named(&cx.own("recency"));
    let ranked =
        Select::stacked(["TGT.*".into(), recency]).from(cx.dimension(), TGT).filter(cx.is_member(TGT));
    Sql::from(select.from(bracketed(ranked), CUR).filter([cx.own_column(CUR, "recency").equals("1")]))
        .to_string()
}

/// The routing asks about history only once the source agrees with the current version, so that can stand in for it.
fn has_stale_history(flow: &Flow) -> Option<Expr> {
    let cx = &flow.cx;
    let differs = any_column(watched(flow, Condition::HistoryDiffers).map(|it| {
        cx.differs(cx.stored(PAST, it), cx.comparable(cx.stored(CUR, it), it.value_type), it.value_type)
    }))?;
    let versions =
        Select::one().from(cx.dimension(), PAST).filter(cx.versions_of(PAST, cx.stored_key(CUR), None));
    Some(exists(versions.filter([differs])))
}

fn watched<'a>(flow: &'a Flow, condition: Condition) -> impl Iterator<Item = &'a Column> {
    flow.model.columns.iter().filter(move |column| condition.watches(flow.model, column))
}

pub fn condition_name(condition: Condition) -> String {
    format!("SCD_{condition}")
}

/// A boolean column for each condition that the routing reads.
pub fn conditions(flow: &Flow) -> Vec<(String, String)> {
    let used = Condition::VARIANTS.iter().filter(|&&condition| flow.cx.routing.uses(condition));
    used.map(|&condition| (condition_name(condition), condition_expression(flow, condition))).collect()
}

fn condition_expression(flow: &Flow, condition: Condition) -> String {
    let (housekeeping, timeline) = (&flow.model.housekeeping, &flow.model.timeline);
    let time = column(CHANGE_TIME);
    let time_is = |operator, purpose| match housekeeping.name(purpose) {
        Some(name) => compare(&time, operator, &column(&looked_up(flow, name))),
        None => "FALSE".to_owned(),
    };
    let any_differs = || any(watched(flow, condition).map(|it| column_differs(flow, it)));
    let is_closed = format!("!({})", is_set(&column(IS_CURRENT)));
    match condition {
        Condition::BadTime => match timeline.open_from().map(|end| timeline.stored_text(end)) {
            Some(end) => {
                format!("(ISNULL({time}) ? TRUE : {time} >= {})", literal(timeline.stored_type(), Some(&end)))
            }
            None => format!("ISNULL({time})"),
        },
        Condition::OpenButNotCurrent => {
            let end =
                column(&looked_up(flow, housekeeping.name(HousekeepingColumn::ValidTo).unwrap_or_default()));
            let is_open = match timeline.open_from().map(|end| timeline.stored_text(end)) {
                Some(open) => format!(
                    "(ISNULL({end}) ? TRUE : {end} >= {})",
                    literal(timeline.stored_type(), Some(&open))
                ),
                None => format!("ISNULL({end})"),
            };
            format!("!({}) && {is_closed} && {is_open}", has_no_version(flow))
        }
        // Only a `loader` routes by these.
        Condition::StampIsNewer | Condition::ColumnIsNew | Condition::UncheckedDiffers => "FALSE".to_owned(),
        Condition::ChangeIsOld => is_set(&column(IS_OLD)),
        Condition::ReturnsEarly => {
            let before = if timeline.end == End::Inclusive { "<=" } else { "<" };
            let deleted = housekeeping.has(HousekeepingColumn::Deleted).then(|| is_set(&column(IS_DELETED)));
            let deleted = deleted
                .map(|deleted| format!("({deleted} && {})", time_is("<", HousekeepingColumn::ValidFrom)));
            any([format!("({is_closed} && {})", time_is(before, HousekeepingColumn::ValidTo))]
                .into_iter()
                .chain(deleted))
        }
        Condition::FixedDiffers => format!("!({}) && ({})", has_no_values(flow), any_differs()),
        Condition::NoVersion => has_no_version(flow),
        Condition::NoCurrentVersion => is_closed,
        Condition::Tombstone => is_set(&column(IS_DELETED)),
        Condition::Placeholder => is_set(&column(IS_INFERRED)),
        Condition::StartsAtChange => time_is("==", HousekeepingColumn::ValidFrom),
        Condition::StartsAfterChange => time_is("<", HousekeepingColumn::ValidFrom),
        Condition::Type2Differs | Condition::Type1Differs => any_differs(),
        Condition::HistoryDiffers => is_set(&column(HAS_STALE_HISTORY)),
    }
}

pub fn column_differs(flow: &Flow, modelled: &Column) -> String {
    differs(&column(flow.plain(&modelled.name)), &column(&looked_up(flow, &modelled.name)))
}

pub fn has_no_version(flow: &Flow) -> String {
    let key = flow.model.keys().next().map_or("", |key| &key.name);
    format!("ISNULL({})", column(&looked_up(flow, key)))
}

/// The member has nothing to inherit: no version, or only a placeholder.
pub fn has_no_values(flow: &Flow) -> String {
    match flow.model.housekeeping.has(HousekeepingColumn::Inferred) {
        true => format!("{} || {}", has_no_version(flow), is_set(&column(IS_INFERRED))),
        false => has_no_version(flow),
    }
}
