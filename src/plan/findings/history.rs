//! Findings about the target on its own.

use itertools::Itertools;

use super::examples::target_example;
use super::warnings::warning;
use crate::compare::RowSample;
use crate::model::HousekeepingColumn;
use crate::plan::finding::Finding;
use crate::plan::load::Plan;
use crate::plan::repair::{Defect, Inspector};
use crate::words::{cell, count};

pub fn of(plan: &Plan) -> Vec<Finding> {
    let audit = &plan.comparison.audit;
    let end = plan.model.timeline.end;
    vec![
        seen(
            plan,
            "overlapping-history",
            &audit.overlaps,
            "starting before the previous version ends",
            "A fact dated in the overlap joins twice. `scdtui repair` ends each version at the next start.",
        ),
        seen(
            plan,
            "inverted-history",
            &audit.inverted,
            "with an interval that is empty or ends before it starts",
            "No fact can join to such a row. `scdtui repair` gives it an end, or removes it with --remove-empty.",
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
            "Set `timeline.open_end` to what the table's current rows have. If they have several, or a flag \
            disagrees with its interval, `scdtui repair` corrects them.",
        ),
        repeated_keys(plan),
    ]
}

/// A member that left and returned has a gap by right, so only an audit reports them.
pub fn gaps(plan: &Plan) -> Option<Finding> {
    let remedy = "A fact dated in the gap finds no version. That is right for a member that left and returned; \
        otherwise `scdtui repair --close-gaps` closes it.";
    Some(seen(plan, "history-gaps", &plan.comparison.audit.gaps, "starting after a gap", remedy))
        .filter(|gaps| gaps.count > 0)
}

/// What only a look at every version shows, so that a preview of the load does without it.
pub fn needless_and_misnumbered(plan: &Plan) -> impl Iterator<Item = Finding> {
    let inspector = Inspector::new(&plan.model, &plan.comparison);
    let found = inspector.members_with(&[Defect::Identical, Defect::Number]);
    let finding = |defect: Defect, what: &str, remedy: &str| {
        let rows = found.iter().flat_map(|&member| inspector.defects(member)).filter(|(_, it)| *it == defect);
        let rows = rows.map(|(row, _)| row).collect_vec();
        warning(
            defect.code(),
            rows.len(),
            &format!("the table has {} {what}", count(rows.len(), "row")),
            remedy,
        )
        .with(rows.into_iter().map(|row| target_example(plan, row)))
    };
    let findings = [
        finding(
            Defect::Identical,
            "with the same tracked values as the previous version",
            "Such a version records no change. `scdtui repair --merge-identical` joins the two.",
        ),
        finding(
            Defect::Number,
            "whose version number is not its place in the history",
            "`scdtui repair` numbers the versions from 1.",
        ),
    ];
    findings.into_iter().filter(|finding| finding.count > 0)
}

fn seen(plan: &Plan, code: &'static str, sighting: &RowSample, what: &str, remedy: &str) -> Finding {
    let interval = |row: u32| {
        let [start, end] = [HousekeepingColumn::ValidFrom, HousekeepingColumn::ValidTo]
            .map(|purpose| cell(plan.stored(row as usize, purpose).as_deref()));
        format!("{start} to {end}")
    };
    warning(code, sighting.count, &format!("the table has {} {what}", count(sighting.count, "row")), remedy)
        .with(sighting.rows.iter().map(|&row| target_example(plan, row).saying(interval(row))))
}

fn repeated_keys(plan: &Plan) -> Finding {
    let sighting = &plan.comparison.audit.repeated_keys;
    let message =
        format!("the table has {} with the surrogate key of an earlier one", count(sighting.count, "row"));
    let key = |row: u32| format!("surrogate key {}", plan.comparison.surrogate_key(row as usize));
    warning(
        "repeated-surrogate-key",
        sighting.count,
        &message,
        "A fact with such a key joins twice. Give each row its own, since `scdtui repair` cannot know which row a fact means.",
    )
    .with(sighting.rows.iter().map(|&row| target_example(plan, row).saying(key(row))))
}
