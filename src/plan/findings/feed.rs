//! Findings about late rows.

use super::examples::{member_example, target_example};
use super::stops::stop;
use super::warnings::warning;
use crate::compare::MemberId;
use crate::model::{HousekeepingColumn, Late};
use crate::plan::feed::EventFate;
use crate::plan::finding::{Example, Finding};
use crate::plan::load::Plan;
use crate::rules::{Route, Stop};
use crate::words::count;

pub fn of(plan: &Plan) -> Vec<Finding> {
    let stop = plan.model.feed.is_some().then(|| late_data(plan));
    stop.into_iter().chain([ignored_rows(plan), displaced_facts(plan)]).collect()
}

/// At the member's first late event, if it has one.
fn late_example(plan: &Plan, member: MemberId) -> Option<Example> {
    let late = plan.events(member).into_iter().find(|event| event.fate == EventFate::Late)?;
    let detail = format!("the stored history says otherwise at {}", crate::value::moment_in_words(late.time));
    Some(Example { line: late.line, ..member_example(plan, member) }.saying(detail))
}

fn late_data(plan: &Plan) -> Finding {
    let is_stopped = |route| route == Route::Stop(Stop::LateData);
    let members = plan.count(|_, routed| is_stopped(routed.route));
    let offenders = (members > 0).then(|| plan.select(move |_, routed| is_stopped(routed.route)));
    let undated = "an event has no time before the open end, a version has no start, or the current one is not the last";
    let example =
        |member| late_example(plan, member).unwrap_or_else(|| member_example(plan, member).saying(undated));
    stop(
        Stop::LateData,
        members,
        &format!(
            "the feed has {} with an event that does not follow the stored history",
            count(members, "member")
        ),
        "Set `rules.late` to `insert` to slot late events into the history, or to `ignore` to skip them.",
    )
    .with(offenders.into_iter().flatten().map(example))
}

fn ignored_rows(plan: &Plan) -> Finding {
    let rows = if plan.model.rules.late == Late::Ignore { plan.summary.late_rows } else { 0 };
    let members = (rows > 0).then(|| plan.select(|_, routed| routed.late_rows > 0));
    let example = |member| late_example(plan, member).unwrap_or_else(|| member_example(plan, member));
    warning(
        "late-rows-ignored",
        rows,
        &format!("the load skips {}", count(rows, "late row")),
        "Their values never reach the history. With `rules.late: insert` they would.",
    )
    .with(members.into_iter().flatten().map(example))
}

fn displaced_facts(plan: &Plan) -> Finding {
    let intervals = plan.groups().map(|(_, routed, members)| routed.displaced * members).sum();
    let members = (intervals > 0).then(|| plan.select(|_, routed| routed.displaced > 0));
    let examples = members.into_iter().flatten().flat_map(|member| plan.displaced(member)).map(|displaced| {
        let key = plan.stored(displaced.row, HousekeepingColumn::SurrogateKey);
        let key = key.map(|key| format!("surrogate key {key}, ")).unwrap_or_default();
        target_example(plan, displaced.row as u32).saying(format!("{key}{displaced}"))
    });
    warning(
        "displaced-facts",
        intervals,
        &format!("late rows take {} from a stored version", count(intervals, "interval")),
        "Facts dated in them still point at that version. Look their keys up again after the load.",
    )
    .with(examples)
}
