//! Findings about a table that dbt, SQLMesh or dlt loads.

use itertools::Itertools;

use super::examples::{member_example, stored_example, target_example};
use super::stops::stop;
use super::warnings::warning;
use crate::compare::{MemberStatus, Profile};
use crate::model::HousekeepingColumn::{Deleted, ValidFrom, ValidTo};
use crate::model::{Change, Loader, LoaderName, MaxMissing, Role, Strategy};
use crate::plan::finding::Finding;
use crate::plan::load::Plan;
use crate::plan::member::shown;
use crate::plan::routed::Routed;
use crate::rules::{Condition, Route, Stop};
use crate::words::{cell, count, grouped};

const DAMAGE: &str = "loader-damage";
const DIFFERS: &str = "loader-differs";

pub fn of(plan: &Plan) -> Vec<Finding> {
    let mut findings = Vec::from_iter(neglected_columns(plan));
    let Some(loader) = plan.model.loader else { return findings };
    let tool = loader.name.title();
    findings.extend([lacking_columns(plan, tool), overlaps(plan, loader), inverted(plan, tool)]);
    findings.extend([undated(plan, tool), stale_values(plan, tool), closes_many(plan, tool)]);
    match loader.name {
        LoaderName::Dbt => {}
        LoaderName::SqlMesh => findings.extend([filled_nulls(plan), left_open(plan, loader)]),
        LoaderName::Dlt => findings.extend([foreign_rows(plan), unhashed_columns(plan)]),
    }
    findings
}

/// Our own findings, where their words would be untrue of a loader.
pub fn reworded(plan: &Plan, mut finding: Finding) -> Finding {
    let Some(loader) = plan.loadable.loader else { return finding };
    let tool = loader.name.title();
    let guards = [Stop::NullKey, Stop::DuplicateKey, Stop::TwoCurrent, Stop::LateData].map(Stop::code);
    if guards.contains(&finding.code) {
        finding.remedy = format!(
            "{tool} has no such guard: it would fail, or write rows that make no history. Correct these rows first."
        );
    } else if finding.code == "new-column" {
        let added = plan.migration.added.iter().filter(|it| !matches!(it.role, Role::Housekeeping(_)));
        let added = added.map(|column| &column.name).collect_vec();
        let (then, remedy) = match loader.meets_new_column {
            true => (
                ", and gives every member of the source a new version",
                "That happens once, to a member whose new value is NULL too.",
            ),
            false => ("", "Stored rows have NULL there."),
        };
        let message = format!("the target lacks {}, which {tool} adds{then}", added.iter().join(", "));
        finding = warning(finding.code, added.len(), &message, remedy);
    }
    finding
}

fn neglected_columns(plan: &Plan) -> Option<Finding> {
    let stored = plan.inputs.target.fields.iter().map(|field| field.name.as_str()).collect_vec();
    let (message, remedy) = plan.model.neglect_in_words(&stored)?;
    Some(stop(Stop::UnmodelledColumns, plan.summary.rows_inserted, &message, &remedy))
}

fn lacking_columns(plan: &Plan, tool: &str) -> Finding {
    let lacking =
        [ValidFrom, ValidTo, Deleted].into_iter().filter(|&it| plan.migration.adds_housekeeping(it));
    let names = lacking.filter_map(|purpose| plan.model.housekeeping.name(purpose)).collect_vec();
    let message = format!("the target lacks {}, which {tool} needs and does not add", names.join(" and "));
    let remedy =
        "Export every column of the table. If the table lacks it too, `scdtui sql --part migrate` adds it.";
    stop(Stop::MissingColumn, names.len(), &message, remedy)
}

/// A warning about the members that fit, each shown with its incoming timestamp and its latest interval.
fn dated(
    plan: &Plan,
    fits: fn(&Profile, &Routed) -> bool,
    message: impl Fn(String) -> String,
    remedy: &str,
) -> Finding {
    let (members, comparison) = (plan.count(fits), &plan.comparison);
    let stamp = plan.model.stamp_column().and_then(|column| plan.model.position(&column.name));
    let detail = |member| {
        let incoming = stamp.zip(comparison.source_row(member)).map(|(at, row)| {
            let value = shown(&comparison.source, row, comparison.spec.columns[at].source);
            format!("{} is {}", plan.model.columns[at].name, cell(value.as_deref()))
        });
        let stored = comparison.latest_row(member).map(|row| {
            let [start, end] = [ValidFrom, ValidTo].map(|purpose| cell(plan.stored(row, purpose).as_deref()));
            format!("its last version is from {start} to {end}")
        });
        member_example(plan, member).saying(incoming.into_iter().chain(stored).join(", and "))
    };
    let offenders = (members > 0).then(|| plan.select(fits)).into_iter().flatten();
    warning(DAMAGE, members, &message(count(members, "member")), remedy).with(offenders.map(detail))
}

fn overlaps(plan: &Plan, loader: Loader) -> Finding {
    let tool = loader.name.title();
    let merges = match loader.name {
        LoaderName::Dbt => {
            " Where dbt writes with MERGE, a timestamp that an earlier version starts at adds no row at all, and the member stays deleted."
        }
        _ => "",
    };
    dated(
        plan,
        |profile, routed| routed.route.adds_version() && profile.conditions.has(Condition::ReturnsEarly),
        |members| {
            format!(
                "{tool} would overlap the versions of {members} returning with a timestamp from before the deletion"
            )
        },
        &format!(
            "A fact dated in the overlap joins twice. Have the source stamp a row anew when it returns.{merges}"
        ),
    )
}

fn inverted(plan: &Plan, tool: &str) -> Finding {
    dated(
        plan,
        |profile, routed| match routed.route {
            Route::Missing => profile.status == MemberStatus::Missing { has_begun: false },
            Route::Type2 => [Condition::StartsAtChange, Condition::StartsAfterChange]
                .iter()
                .any(|&it| profile.conditions.has(it)),
            _ => false,
        },
        |members| format!("{tool} would end the current version of {members} at or before its start"),
        "No fact can join to such a row. Check the load time, and that the timestamp moves with each change.",
    )
}

fn undated(plan: &Plan, tool: &str) -> Finding {
    dated(
        plan,
        |profile, routed| routed.route.adds_version() && profile.conditions.has(Condition::BadTime),
        |members| format!("{tool} would insert {members} with no usable timestamp"),
        "No later timestamp counts as newer than that. Give these rows one in the query.",
    )
}

fn stale_values(plan: &Plan, tool: &str) -> Finding {
    let is_stale = |_: &Profile, routed: &Routed| routed.because == [Condition::UncheckedDiffers];
    let members = plan.count(is_stale);
    let kept = count(members, "member");
    let (message, remedy) = match plan
        .model
        .timeline
        .change_time
        .as_ref()
        .filter(|_| plan.model.goes_by_stamp())
    {
        Some(stamp) => (
            format!("{tool} would miss a change to {kept}, since {stamp} is no newer"),
            "The table keeps the old values until the timestamp moves. Checking the columns would see them.",
        ),
        None => (
            format!("{tool} would keep the old values of {kept}, in columns that it does not check"),
            "That is not Type 1: they stay stale until the member's next version. Track a column to keep it up to date.",
        ),
    };
    let offenders = (members > 0).then(|| plan.select(is_stale)).into_iter().flatten();
    warning("stale-values", members, &message, remedy)
        .with(offenders.map(|member| member_example(plan, member).saying(plan.causes_in_words(member))))
}

fn closes_many(plan: &Plan, tool: &str) -> Finding {
    let closing = plan.count(|_, routed| routed.route == Route::Missing);
    let current = plan.count(|profile, _| profile.is_live);
    let is_many =
        plan.model.rules.max_missing.is_off() && MaxMissing::default().is_exceeded(closing, current);
    let message = format!("{tool} would close {} of {}", grouped(closing), count(current, "current member"));
    let remedy = format!("The extract may be empty or cut off, and {tool} has no guard against that.");
    warning(Stop::TooManyMissing.code(), if is_many { closing } else { 0 }, &message, &remedy)
}

fn filled_nulls(plan: &Plan) -> Finding {
    let rows = &plan.comparison.stored_notes.nulls_with_values;
    let message = format!(
        "SQLMesh 0.236 would fill a NULL on {} with the source's value, even where it expires the row",
        count(rows.count, "stored row")
    );
    warning(DIFFERS, rows.count, &message, "That is a fault of SQLMesh's, so the preview keeps the NULL.")
        .with(rows.rows.iter().map(|&row| target_example(plan, row)))
}

fn left_open(plan: &Plan, loader: Loader) -> Finding {
    let has_no_time = loader.strategy == Strategy::Check && plan.model.timeline.change_time.is_some();
    let is_closed = |_: &Profile, routed: &Routed| has_no_time && routed.route == Route::Missing;
    let members = plan.count(is_closed);
    let message = format!(
        "SQLMesh 0.236 would leave {} open, since it takes the end from a source row that is not there",
        count(members, "missing member")
    );
    warning(
        DIFFERS,
        members,
        &message,
        "That is a fault of SQLMesh's, so the preview closes them at the load time.",
    )
    .with(plan.select(is_closed).map(|member| stored_example(plan, member)))
}

/// No SQL can work out dlt's hash of a row. A replay's own rows stand for dlt's, and come from no file.
fn foreign_rows(plan: &Plan) -> Finding {
    let ours = &plan.comparison.stored_notes.not_from_dlt;
    let rows = if plan.comparison.target.origin.path.as_os_str().is_empty() { 0 } else { ours.count };
    let message = format!(
        "the generated load wrote {}, to which dlt gives a new version even if nothing differs",
        count(rows, "current row")
    );
    warning(
        DIFFERS,
        rows,
        &message,
        "That happens once, since dlt knows a row only by its own hash. The preview does not show it.",
    )
    .with(ours.rows.iter().map(|&row| target_example(plan, row)))
}

fn unhashed_columns(plan: &Plan) -> Finding {
    let untracked =
        plan.model.columns.iter().filter(|it| matches!(it.change, Change::InsertOnly | Change::Audit));
    let names = untracked.map(|column| &column.name).collect_vec();
    let message =
        format!("dlt compares every column, so by itself it would track {} too", names.iter().join(", "));
    let remedy = "Give the resource a hash of the tracked columns, and name it in `row_version_column_name`.";
    warning(DIFFERS, names.len(), &message, remedy)
}
