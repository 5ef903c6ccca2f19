//! Findings about columns and values that the model says nothing about.

use std::collections::HashSet;

use itertools::Itertools;

use super::examples::target_example;
use super::stops::stop;
use super::warnings::warning;
use crate::migration::new_name;
use crate::model::{Fill, Model};
use crate::plan::finding::Finding;
use crate::plan::load::Plan;
use crate::plan::routed::Routed;
use crate::rules::{Route, Stop};
use crate::table::Required;
use crate::words::{cell, count, grouped, same_name};

const MOST_NAMED: usize = 8;

pub fn of(plan: &Plan) -> Vec<Finding> {
    let (lost, mut harmless) = lost_values(plan);
    let (refused, required) = refused_nulls(plan);
    harmless.retain(|name| plan.counted.iter().all(|counted| !counted.lost_values.1.contains(name)));
    harmless.retain(|name| !required.contains(name));
    let staged = plan.model.stage_columns();
    let in_source = plan.inputs.source.iter().flat_map(|source| &source.fields).map(|field| &field.name);
    let in_source =
        in_source.filter(|name| !staged.iter().any(|column| same_name(&column.name, name))).collect_vec();
    let lacks = |side, names: &[&String], then| {
        let message = format!("the model lacks the {side}'s {}; {then}", listed(names));
        let remedy = "Add to `columns` or `housekeeping` what the load should write.";
        warning(Stop::UnmodelledColumns.code(), names.len(), &message, remedy)
    };
    vec![
        lost,
        refused,
        nothing_to_carry(plan),
        lacks("source", &in_source, "the load does not read them"),
        lacks("target", &harmless, "stored rows keep them, and inserted rows get NULL"),
        unset_parameters(plan),
    ]
}

fn listed(names: &[&String]) -> String {
    let more = names.len().checked_sub(MOST_NAMED).filter(|&more| more > 0);
    let more = more.map(|more| format!(" and {} more", grouped(more))).unwrap_or_default();
    names.iter().take(MOST_NAMED).join(", ") + &more
}

/// The stop for the members whose next version would lack a value that their last one has, and the target's
/// other columns that the model lacks.
fn lost_values(plan: &Plan) -> (Finding, Vec<&String>) {
    let (comparison, unused) = (&plan.comparison, &plan.migration.unused);
    let watched = columns_not_to_lose(plan).into_iter();
    let watched = watched.filter_map(|name| Some((name, comparison.target.position(name)?))).collect_vec();
    let mut is_lost = vec![false; watched.len()];
    let (mut rows, mut cells) = (Vec::new(), Vec::new());
    let has_successor =
        |routed: &Routed| !watched.is_empty() && routed.route != Route::New && routed.rows_inserted > 0;
    for row in plan.select(|_, routed| has_successor(routed)).filter_map(|it| comparison.latest_row(it)) {
        cells.clear();
        cells.extend(comparison.target.row(row).cells());
        let filled = watched.iter().positions(|&(_, field)| cells[field].is_some());
        rows.extend(filled.inspect(|&at| is_lost[at] = true).min().map(|at| (row, watched[at])));
    }
    let lost = watched.iter().zip(is_lost).filter(|(_, is_lost)| *is_lost).map(|(it, _)| it.0).collect_vec();
    let message = format!(
        "the model lacks the target's {}, so the new version of {} would have NULL in place of a value",
        listed(&lost),
        count(rows.len(), "member")
    );
    let remedy = "Add each to `columns` with a `fill`, such as `carry`, or set `rules.other_columns` to `carry`, `default` or `null`.";
    let example = |&(row, (name, field)): &(usize, (&String, usize))| {
        target_example(plan, row as u32)
            .saying(format!("{name} is {}", cell(comparison.target.row(row).text(field))))
    };
    let finding = stop(Stop::UnmodelledColumns, rows.len(), &message, remedy).with(rows.iter().map(example));
    (finding, unused.iter().filter(|name| !lost.contains(name)).collect())
}

/// The target's columns that the model lacks, and says nothing about.
pub fn columns_not_to_lose(plan: &Plan) -> Vec<&String> {
    let unused = &plan.migration.unused;
    let lapsing = if unused.is_empty() { HashSet::new() } else { meant_to_lapse(&plan.model) };
    unused.iter().filter(|name| !lapsing.contains(&name.to_lowercase())).collect()
}

/// In lower case, the columns whose loss the model accepts, and those that a flip or a rename leaves behind.
fn meant_to_lapse(model: &Model) -> HashSet<String> {
    let accepted = model.accept_loss.keys();
    let owners = accepted.clone().chain(model.columns.iter().map(|column| &column.name));
    let left_behind = model
        .columns
        .iter()
        .flat_map(|it| [&it.previous_column, &it.current_column].into_iter().chain(&it.renamed_from));
    let seconds = owners.flat_map(|owner| ["_previous", "_current"].map(|suffix| format!("{owner}{suffix}")));
    accepted.chain(left_behind).cloned().chain(seconds).map(|name| name.to_lowercase()).collect()
}

/// The stop for the columns that a database declares NOT NULL and an inserted row would leave NULL.
fn refused_nulls(plan: &Plan) -> (Finding, Vec<&String>) {
    let (model, origin) = (&plan.loadable, &plan.inputs.target.origin);
    let is_left_null = |column: &&Required| {
        let name = new_name(&origin.renamed, &column.name);
        match model.filled.iter().find(|filled| same_name(&filled.name, name)).map(|filled| &filled.fill) {
            Some(Fill::Constant(None)) => true,
            Some(Fill::Default) => !column.has_default,
            Some(_) => false,
            None => !column.has_default && plan.migration.unused.iter().any(|unused| same_name(unused, name)),
        }
    };
    let mut names = origin.required.iter().filter(is_left_null).map(|column| &column.name).collect_vec();
    let members = match plan.counted {
        _ if names.is_empty() => 0,
        Some(_) => plan.summary.rows_inserted,
        None => plan.count(|_, routed| routed.route.inserts(&plan.model)),
    };
    names.retain(|_| members > 0);
    let message = format!(
        "the target's {} cannot be NULL, and the load has no value to insert there for {}",
        listed(&names),
        count(members, "member")
    );
    let remedy =
        "Add each to `columns` with a `change`, or with a `fill` that gives a value, such as a constant.";
    (stop(Stop::UnmodelledColumns, members, &message, remedy), names)
}

fn nothing_to_carry(plan: &Plan) -> Finding {
    let is_required =
        |name: &str| plan.inputs.target.origin.required.iter().any(|it| same_name(&it.name, name));
    let carried = plan.loadable.filled.iter().filter(|column| column.fill == Fill::Carry);
    let required = carried.filter(|column| column.declared.not_null || is_required(&column.name));
    let names = required.map(|column| &column.name).collect_vec();
    let members = if names.is_empty() { 0 } else { plan.summary.new };
    let message = format!(
        "{} cannot be NULL, and {} no version to carry it from",
        listed(&names),
        match members {
            1 => "1 new member has".to_owned(),
            _ => format!("{} have", count(members, "new member")),
        }
    );
    stop(
        Stop::UnmodelledColumns,
        members,
        &message,
        "Give it another `fill`, such as `default` or a constant.",
    )
}

fn unset_parameters(plan: &Plan) -> Finding {
    let names = plan.model.unset_parameters().collect_vec();
    let message = format!("the preview has no value for {}, and shows NULL", names.join(", "));
    let remedy = format!("Pass one, as in `--param {}=7`.", names.first().unwrap_or(&""));
    warning("unset-parameter", names.len(), &message, &remedy)
}
