//! Findings about the target on its own.

use super::examples::target_example;
use super::warnings::warning;
use crate::compare::RowSample;
use crate::model::HousekeepingColumn;
use crate::plan::finding::Finding;
use crate::plan::load::Plan;
use crate::words::{cell, count};

pub fn of(plan: &Plan) -> Vec<Finding> {
    let audit = &plan.comparison.audit;
    let end = plan.model.timeline.end;
    vec![
        seen(
            plan,
            "overlapping-history",
            &audit.overlaps,
            "starting before the version before it ends",
            "A fact dated in the overlap joins twice. Correct the intervals.",
        ),
        seen(
            plan,
            "inverted-history",
            &audit.inverted,
            "with an interval that is empty or ends before it starts",
            "No fact can join to such a row. Correct or remove it.",
        ),
        seen(
            plan,
            "end-convention",
            &audit.other_convention,
            &format!("following a version whose end is not {end}"),
            "Set `timeline.end` and `timeline.grain` to what the table uses.",
        ),
        seen(
            plan,
            "open-end",
            &audit.other_open_end,
            "whose end does not fit the model's open end",
            "Set `timeline.open_end` to what the table's current rows have.",
        ),
        repeated_keys(plan),
    ]
}

/// A member that left and returned has a gap by right, so only an audit reports them.
pub fn gaps(plan: &Plan) -> Option<Finding> {
    let remedy =
        "A fact dated in the gap finds no version. That is right for a member that left and returned.";
    Some(seen(plan, "history-gaps", &plan.comparison.audit.gaps, "starting after a gap", remedy))
        .filter(|gaps| gaps.count > 0)
}

fn seen(plan: &Plan, code: &'static str, sighting: &RowSample, what: &str, remedy: &str) -> Finding {
    let interval = |row: u32| {
        let [start, end] = [HousekeepingColumn::ValidFrom, HousekeepingColumn::ValidTo]
            .map(|purpose| cell(plan.stored(row as usize, purpose).as_deref()));
        format!("{start} to {end}")
    };
    warning(code, sighting.count, &format!("{} {what}", count(sighting.count, "stored row")), remedy)
        .with(sighting.rows.iter().map(|&row| target_example(plan, row).saying(interval(row))))
}

fn repeated_keys(plan: &Plan) -> Finding {
    let sighting = &plan.comparison.audit.repeated_keys;
    let message = format!("{} with the surrogate key of an earlier one", count(sighting.count, "stored row"));
    let key = |row: u32| format!("surrogate key {}", plan.comparison.surrogate_key(row as usize));
    warning(
        "repeated-surrogate-key",
        sighting.count,
        &message,
        "A fact with such a key joins twice. Give each row its own.",
    )
    .with(sighting.rows.iter().map(|&row| target_example(plan, row).saying(key(row))))
}
