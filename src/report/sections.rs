//! The parts that several reports have.

use itertools::Itertools;

use super::document::{Block, Section};
use crate::compare::MemberId;
use crate::listing::at_most;
use crate::migration::Migration;
use crate::model::{Change, Model};
use crate::plan::{Finding, PastValue, Plan, Severity};
use crate::review::Evidence;
use crate::table::Table;
use crate::value::{Moment, ValueType, timestamp_text};
use crate::words::{cell, count};

/// How many members or values a list shows.
pub fn examples() -> usize {
    at_most(10)
}

pub fn time(moment: Moment) -> String {
    ValueType::Timestamp.display(&timestamp_text(moment)).to_owned()
}

/// `customers.csv: 40 rows, CSV, semicolons`
pub fn how_read(table: &Table) -> String {
    let rows = count(table.rows_in_all(), "row");
    let rows = match (table.origin.sample, table.origin.rows_in_warehouse) {
        (Some(share), _) => format!("{rows} in a sample of {share}"),
        (None, Some(_)) => format!("{rows}, counted in the warehouse"),
        (None, None) => rows,
    };
    let notes = [rows].into_iter().chain(table.origin.notes.iter().cloned()).join(", ");
    format!("{}: {notes}", table.origin.path.display())
}

pub fn inputs(plan: &Plan) -> Block {
    let model = &plan.model;
    let source = plan
        .inputs
        .source
        .as_deref()
        .map_or("none, so only the stored history is reviewed".to_owned(), how_read);
    let target = model
        .snapshots
        .target
        .as_ref()
        .map_or("none, so this is a first load".to_owned(), |_| how_read(&plan.inputs.target));
    Block::list([
        format!(
            "Model {}: {} → {}, loaded{} at {}",
            model.name,
            model.stage,
            model.table,
            model.loader.map(|loader| format!(" by {}", loader.name.title())).unwrap_or_default(),
            time(plan.inputs.load_time)
        ),
        format!("Source {source}"),
        format!("Target {target}"),
    ])
}

/// The title of some counts, which says so if they are of a sample.
pub fn counts_title(title: &str, plan: &Plan) -> String {
    plan.sample().map_or(title.to_owned(), |share| format!("{title}, in a sample of {share} of the members"))
}

/// `null-key, two-current`
pub fn stop_codes<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    let errors = findings.into_iter().filter(|finding| finding.severity == Severity::Error);
    errors.map(|finding| finding.code).unique().join(", ")
}

pub fn findings<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Block {
    let item = |finding: &Finding| {
        let examples = finding.examples.iter().map(ToString::to_string);
        (
            format!("{} {}: {}", finding.severity, finding.code, finding.message),
            examples.chain([finding.remedy.clone()]).collect(),
        )
    };
    Block::List(findings.into_iter().map(item).collect())
}

/// What differs, or else why the member is routed so.
pub fn what_differs(plan: &Plan, member: MemberId) -> String {
    Some(plan.causes_in_words(member))
        .filter(|causes| !causes.is_empty())
        .unwrap_or_else(|| plan.reason(member))
}

pub fn past_values(values: impl Iterator<Item = PastValue>, total: usize) -> [Block; 2] {
    let row = |past: PastValue| {
        vec![past.key, past.column, past.since, cell(past.value.as_deref()), cell(past.latest.as_deref())]
    };
    let rows = values.take(examples()).map(row).collect_vec();
    // A warehouse gives only their number.
    let total = if rows.is_empty() { 0 } else { total };
    [
        Block::table(&["key", "column", "version of", "past value", "latest value"], 0..0, rows),
        Block::more(total, examples(), "value"),
    ]
}

pub fn migration(plan: &Plan, migration: &Migration) -> Block {
    Block::list(migration_steps(plan, migration))
}

pub fn migration_steps(plan: &Plan, migration: &Migration) -> Vec<String> {
    let renamed = migration.renamed.iter().map(|(old, new)| format!("Rename {old} to {new}"));
    let added =
        migration.added.iter().map(|column| format!("Add {}, {}", column.name, column.type_in_words()));
    let retyped = migration.retyped.iter().map(|(column, old)| {
        format!("Change {} from {} to {}", column.name, old.type_in_words(), column.type_in_words())
    });
    let fill = plan.fill().map(|fill| {
        let (versions, unfilled) = (count(fill.versions_without_fill, "new version"), count(fill.members_unfilled, "member"));
        format!("Copy the new columns' values from the source, which avoids {versions}, and leave NULL for {unfilled} that the source lacks")
    });
    renamed.chain(added).chain(retyped).chain(fill).collect()
}

pub fn evidence(model: &Model, evidence: &[Evidence]) -> Section {
    let columns = model.columns.iter().zip(evidence).filter(|(column, _)| column.change != Change::Key);
    let rows = columns.map(|(column, seen)| {
        vec![
            column.name.clone(),
            model.label(column.change).to_owned(),
            seen.in_words(column.change).join(" "),
        ]
    });
    Section::new("What the data says", [Block::table(&["column", "change", "evidence"], 0..0, rows)]).folded()
}
