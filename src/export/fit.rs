//! What a model asks for beyond the Type 2 load that dbt and SQLMesh have built in.

use itertools::Itertools;

use super::flow::Flow;
use crate::model::{Change, End, Grain, HousekeepingColumn, Late, Missing, Model};
use crate::sql::context::STG;
use crate::sql::syntax::{Select, Sql};
use crate::value::ValueType;

pub fn when(holds: bool, rule: impl ToString) -> Option<String> {
    holds.then(|| rule.to_string())
}

/// The rules without which a load would make other versions, or keep other values.
/// The tool has the change types that are `known`.
pub fn of_rows(flow: &Flow, known: &[Change]) -> Vec<String> {
    let (model, rules) = (flow.model, &flow.model.rules);
    let changes = model.columns.iter().map(|column| column.change).unique();
    let others = changes.filter(|change| *change != Change::Key && !known.contains(change));
    let settings = [
        when(model.feed.is_some(), "feed"),
        when(rules.late != Late::Stop, format!("rules.late: {}", rules.late)),
        rules.ranking().map(|names| format!("rules.dedupe_by: {names}")),
        flow.naming("ignore_case", |column| column.ignores_case()),
        flow.naming("compared by value", |it| it.change.is_compared() && it.value_type.is_opaque()),
        model.overrides.get(&model.dialect).map(|_| format!("override: {}", model.dialect)),
    ];
    others.map(|change| flow.marked(change)).chain(settings).flatten().collect()
}

/// The columns and rows that the table would lack, if the tool fills only those that are `kept`.
pub fn of_table(flow: &Flow, kept: &[HousekeepingColumn]) -> Vec<String> {
    let (housekeeping, rules) = (&flow.model.housekeeping, &flow.model.rules);
    let others = housekeeping.names.keys().copied().filter(|purpose| !kept.contains(purpose)).collect_vec();
    let lacking = [
        flow.filling(&others),
        flow.filled_with(|_| true),
        rules.other_columns.map(|rule| format!("rules.other_columns: {rule}")),
        when(rules.unknown_member.is_some(), "rules.unknown_member"),
    ];
    lacking.into_iter().flatten().collect()
}

/// The ways of dating a version other than from one load's exact time to the next one's.
pub fn of_timeline(model: &Model) -> Vec<String> {
    let timeline = &model.timeline;
    let is_timestamp = timeline.stored_type() == ValueType::Timestamp;
    let settings = [
        when(
            timeline.grain != Grain::Microsecond || !is_timestamp,
            format!("timeline.grain: {}", timeline.grain),
        ),
        when(timeline.end == End::Inclusive, "timeline.end: inclusive"),
        when(timeline.first_start.is_some(), "timeline.first_start"),
        timeline.change_time.as_ref().map(|name| format!("timeline.change_time: {name}")),
    ];
    settings.into_iter().flatten().collect()
}

/// The stops of the generated load, which neither tool makes.
pub fn unkept_stops(model: &Model) -> [(Option<String>, &'static str); 2] {
    let closes = model.rules.missing.is_some_and(|missing| missing != Missing::Keep);
    [
        (
            Some("the stops null-key, duplicate-key, two-current and similar-keys".to_owned()),
            "Nothing checks these before the load. Test that the source's key is unique and never NULL.",
        ),
        (
            when(closes && !model.rules.max_missing.is_off(), "rules.max_missing"),
            "An empty or partial extract closes every member that it lacks.",
        ),
    ]
}

/// The distinct rows of the stage, under the dimension's names and types. `stage` is what the tool calls the stage table.
pub fn source_query(flow: &Flow, stage: &str) -> String {
    let cx = &flow.cx;
    let columns = flow.model.columns.iter().map(|column| {
        let value = match column.value_type {
            _ if column.declared.is_zoned => {
                cx.column(STG, &column.source_name).cast(&cx.type_name(column.value_type, &column.declared))
            }
            // The load's own conversion is a cast to this type already.
            ValueType::Decimal { .. } | ValueType::Timestamp => cx.staged_column(STG, column),
            _ => cx
                .staged_column(STG, column)
                .cast(&cx.temporary_type(&cx.quoted(&column.name), column.value_type)),
        };
        flow.aliased(value, &column.name)
    });
    let can_compare = !flow.model.columns.iter().any(|column| column.value_type.is_opaque());
    Sql::from(Select::stacked(columns).distinct(can_compare).from(stage, STG)).to_string()
}
