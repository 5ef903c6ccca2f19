//! The events: the stage's rows in comparable form, each with its time and its rank within its member.

use itertools::Itertools;

use super::terms::{FeedContext, ROW, Table, only_if};
use crate::model::{Deletes, Feed, OnDelete, StageColumn};
use crate::sql::context::STG;
use crate::sql::load::source::{self, SOURCE};
use crate::sql::script::{Query, Selected};
use crate::sql::syntax::{Expr, call, choose, sql};
use crate::value::ValueType;

/// The uncut time of an event.
pub const HAPPENED_AT: &str = "happened_at";
/// The unit of the grain that it falls in.
pub const STARTS: &str = "starts";
/// 0 for a delete.
pub const IS_LIVE: &str = "is_live";
/// 1 for the member's newest event. Events that tie share theirs.
pub const RECENCY: &str = "recency";
pub const ENDS_UNIT: &str = "ends_unit";

pub fn table(cx: &FeedContext) -> Table {
    let is_delete = is_delete(cx);
    let deletes = is_delete.clone().filter(|_| cx.on_delete().is_some());
    let unless_deleted = |value: Expr| match &deletes {
        Some(is_delete) => choose(is_delete.clone(), "NULL", value),
        None => value,
    };
    let staged = |column| cx.comparable(cx.staged_column(STG, column), column.value_type);
    let time = cx.model.stamp(cx.model.timeline.change_time.as_deref().unwrap_or_default());
    let (happened_at, time_type) = match read(cx, &time) {
        millis if cx.feed.epoch_ms => (after_epoch(cx, millis), ValueType::Timestamp),
        stamp => (cx.unzoned(stamp, &time.declared), time.value_type),
    };
    let mut columns = cx.keys.iter().map(|key| cx.value(&key.name, key, staged(key))).collect_vec();
    columns
        .extend(cx.keys_apart().map(|key| cx.key_apart(key, cx.key_part(cx.staged_column(STG, key), key))));
    columns.extend(cx.attributes().map(|it| cx.value(&it.name, it, unless_deleted(staged(it)))));
    let values = columns.len();
    columns.extend([
        cx.time(HAPPENED_AT, cx.as_timestamp(happened_at.clone(), time_type)),
        cx.unit(STARTS, cx.at_grain(happened_at, time_type)),
        cx.number(IS_LIVE, deletes.clone().map_or("1".into(), |is_delete| choose(is_delete, "0", "1"))),
    ]);
    let again = |it: &Selected| Selected { value: Expr::column(ROW, &it.name), ..it.clone() };
    let mut kept = columns.iter().map(again).collect_vec();

    let sequence = (1..).zip(&cx.feed.order_by);
    let sequence = sequence.map(|(at, it)| cx.typed(&format!("sequence_{at}"), it.value_type, read(cx, it)));
    let sequence = sequence.collect_vec();
    let order = sequence.iter().map(again).flat_map(|it| cx.sorted(it.value, it.value_type));
    let order = [cx.at(HAPPENED_AT)].into_iter().chain(order);
    let newest_first = order.map(|value| sql![value, " ", cx.dialect.values.descending]).collect_vec();
    kept.extend([
        cx.number(RECENCY, cx.over(call!("RANK"), &[], newest_first.clone())),
        cx.bit(ENDS_UNIT, cx.over(call!("RANK"), &[STARTS], newest_first).equals("1")),
    ]);
    columns.extend(sequence);
    let copy = source::numbers_equal_rows(cx).then(|| source::copy_number(cx, &columns[values..]));
    let lengths = source::lengths(cx).filter(|_| copy.is_none());
    columns.extend(lengths.map(|it| Selected { value: unless_deleted(it.value.clone()), ..it }));

    let disregarded = is_delete.filter(|_| cx.feed.on_delete == OnDelete::Keep);
    let is_read = is_skipped(cx).into_iter().chain(disregarded).map(|it| only_if(it, "1".into()).is_null());
    let is_first_copy = copy.as_ref().map(|copy| Expr::column(ROW, &copy.name).equals("1"));
    let mut query = Query::of(Vec::new(), columns, |select| {
        select.distinct(copy.is_none()).from(cx.table_name(&cx.model.stage), STG).filter(is_read)
    });
    if let Some(copy) = copy {
        query = query.read_as(cx.own("scd_read"), "", vec![copy]);
    }
    let query = query
        .named(cx, "scd_staged", "Equal rows count once, and a delete's other cells are not read")
        .selecting(kept)
        .filter(is_first_copy);
    ("The events, in the form in which they are compared", SOURCE, query)
}

fn read(cx: &FeedContext, column: &StageColumn) -> Expr {
    let modelled = cx.model.columns.iter().find(|it| it.source_name == column.name);
    if let Some(modelled) = modelled {
        return cx.comparable(cx.staged_column(STG, modelled), column.value_type);
    }
    let value = cx.staged(cx.column(STG, &column.name), column.value_type);
    cx.comparable(if column.trim { (cx.dialect.text.trim)(value) } else { value }, column.value_type)
}

/// NULL for a number that is no time, which a guard then reports.
fn after_epoch(cx: &FeedContext, millis: Expr) -> Expr {
    let last = Expr::atom(Feed::LAST_EPOCH_MS.to_string());
    only_if(
        millis.clone().is(">=", "0").and(millis.clone().is("<=", last)),
        (cx.dialect.time.after_epoch)(millis),
    )
}

fn is_among(cx: &FeedContext, column: &StageColumn, values: &[String]) -> Option<Expr> {
    let values = values.iter().map(|value| cx.literal(column.value_type, Some(value))).collect_vec();
    (!values.is_empty()).then(|| read(cx, column).is_among(values))
}

/// Of a row of the stage.
pub fn is_delete(cx: &FeedContext) -> Option<Expr> {
    let operation = cx.feed.operation.as_ref()?;
    match &operation.delete {
        Deletes::NotNull => Some(cx.column(STG, &operation.column.name).is_not_null()),
        Deletes::Among(values) => is_among(cx, &operation.column, values),
    }
}

pub fn is_skipped(cx: &FeedContext) -> Option<Expr> {
    let operation = cx.feed.operation.as_ref()?;
    is_among(cx, &operation.column, &operation.skip)
}
