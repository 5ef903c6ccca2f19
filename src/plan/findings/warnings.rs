//! Findings about a load that would run, but perhaps not as its modeler expects.

use std::collections::HashSet;

use itertools::Itertools;

use super::examples::{file_name, member_example, sides, source_example, stored_example, target_example};
use super::stops::respelled_members;
use crate::compare::{Cosmetic, MemberKey, RowSample};
use crate::model::{Compare, DialectName};
use crate::plan::finding::{Example, Finding, Severity};
use crate::plan::load::Plan;
use crate::plan::member::shown;
use crate::rules::{Outcome, Route};
use crate::words::{cell, count};

pub fn of(plan: &Plan) -> Vec<Finding> {
    let mut warnings = vec![
        history_erased(plan),
        stale_hash(plan),
        new_columns(plan),
        missing_members(plan),
        corrections(plan),
    ];
    warnings.extend(cosmetic_changes(plan));
    warnings.extend([similar_keys(plan), repeated_rows(plan), dropped_rows(plan), foreign_hashes(plan)]);
    warnings.extend(rounded_decimals(plan));
    warnings.push(name_case(plan));
    warnings.push(overrides_not_previewed(plan));
    warnings
}

pub(super) fn warning(code: &'static str, count: usize, message: &str, remedy: &str) -> Finding {
    Finding::new(Severity::Warning, code, count, message, remedy)
}

fn history_erased(plan: &Plan) -> Finding {
    let rows = plan.summary.history_at_risk;
    let at_risk = plan.at_risk_by_column().into_iter().zip(&plan.model.columns);
    let at_risk = at_risk.filter(|(values, _)| *values > 0).collect_vec();
    let values =
        at_risk.iter().map(|(values, it)| format!("{} of {}", count(*values, "past value"), it.name));
    let message = format!("{} would be erased", values.format(" and "));
    let remedy = "That cannot be undone. To keep them, give the column `overwrite: current`, which overwrites the \
        current row only, or make it `type2`.";
    let members = (rows > 0).then(|| plan.select(|_, routed| routed.history_at_risk > 0));
    warning("history-erased", rows, &message, remedy)
        .about(at_risk.iter().map(|(_, column)| column.name.clone()).collect())
        .with(members.into_iter().flatten().map(|member| stored_example(plan, member)))
}

fn stale_hash(plan: &Plan) -> Finding {
    let members = &plan.hashes.stale;
    let message = format!(
        "the load would miss a change to {}, edited without a new hash",
        count(members.len(), "current row")
    );
    warning(
        "stale-hash",
        members.len(),
        &message,
        "Set the hash columns of these rows to NULL; the columns then decide.",
    )
    .with(
        members.iter().map(|&(member, _)| stored_example(plan, member).saying(plan.causes_in_words(member))),
    )
}

fn foreign_hashes(plan: &Plan) -> Finding {
    let members = &plan.hashes.foreign;
    let message = format!(
        "the table has {} with a hash that this model did not make; the load replaces the hash, and adds no version for that",
        count(members.len(), "current row")
    );
    warning(
        "foreign-hash",
        members.len(),
        &message,
        "That is usual after a flip. Any other loader that trusts these hashes must be retired first.",
    )
    .with(members.iter().map(|&member| stored_example(plan, member)))
}

fn new_columns(plan: &Plan) -> Finding {
    let added = &plan.migration.added;
    let mut message = format!(
        "the target lacks {}, so the preview migrates it first",
        added.iter().map(|column| &column.name).join(", ")
    );
    if let Some(fill) = plan.fill() {
        let (versions, unfilled) =
            (count(fill.versions_without_fill, "new version"), count(fill.members_unfilled, "member"));
        message += &format!(
            ". The migration copies the values from the source, which avoids {versions}, and leaves NULL for {unfilled} that the source lacks"
        );
    }
    warning("new-column", added.len(), &message, "Run `scdtui sql --part migrate` before the first load.")
}

fn missing_members(plan: &Plan) -> Finding {
    let members = if plan.model.rules.missing.is_none() { plan.summary.missing } else { 0 };
    let message =
        format!("the source lacks {}, and the load keeps them open", count(members, "current member"));
    warning(
        "missing-members",
        members,
        &message,
        "Set `rules.missing`: `keep` for a delta, `close` or `tombstone` for a full extract.",
    )
    .with(plan.members(Outcome::Missing, None).take(members).map(|member| member_example(plan, member)))
}

fn corrections(plan: &Plan) -> Finding {
    let members = plan.summary.corrected;
    let message = format!(
        "the load rewrites {} in place, and keeps no trace of the old values",
        count(members, "current row")
    );
    let offenders = plan.select(|_, routed| routed.route == Route::Corrected);
    warning(
        "corrections",
        members,
        &message,
        "That is right for a placeholder or a rerun. A finer `timeline.grain` keeps every change.",
    )
    .with(offenders.map(|member| member_example(plan, member).saying(plan.reason(member))))
}

fn cosmetic_changes(plan: &Plan) -> impl Iterator<Item = Finding> {
    let comparison = &plan.comparison;
    let compared = comparison
        .stored_notes
        .cosmetic
        .iter()
        .filter(move |((_, at), _)| plan.model.columns[*at].change.is_compared());
    compared.map(move |(&(kind, at), RowSample { count: rows, rows: first })| {
        let (code, what, remedy) = match kind {
            Cosmetic::Spaces => {
                ("space-only-change", "spaces", "Give the column `trim: true`, or clean it in the stage.")
            }
            Cosmetic::Case => (
                "case-only-change",
                "case",
                "If that is no real change, give the column `compare: ignore_case`, or settle on one spelling in the stage.",
            ),
            Cosmetic::Glyphs => (
                "glyph-only-change",
                "the form of an accent, a quote or a letter",
                "An editor may have changed them. Export both snapshots in the same way, or normalise them in the stage.",
            ),
            Cosmetic::Zeros => (
                "zero-only-change",
                "leading zeros or a closing .0",
                "A spreadsheet or pandas may have read it as a number. Export it as text, or make it an integer.",
            ),
        };
        let (name, places) = (&plan.model.columns[at].name, &comparison.spec.columns[at]);
        let example = |&row: &u32| {
            let sources = &comparison.stored_notes.cosmetic_sources;
            let source_row = sources[sources.binary_search_by_key(&row, |&(row, _)| row).ok()?].1 as usize;
            let old = cell(shown(&comparison.target, row as usize, places.target).as_deref());
            let new = cell(shown(&comparison.source, source_row, places.source).as_deref());
            Some(source_example(plan, source_row as u32).saying(format!("{old} → {new}")))
        };
        let message =
            format!("{name} differs only by {what} in {}, which counts as a change", count(*rows, "member"));
        warning(code, *rows, &message, remedy).about(vec![name.clone()]).with(first.iter().filter_map(example))
    })
}

fn similar_keys(plan: &Plan) -> Finding {
    let comparison = &plan.comparison;
    // The model says that these are different members, or a stop has named them.
    let is_exact = plan.model.keys().map(|key| key.compare == Some(Compare::Exact)).collect_vec();
    let is_news = |a: MemberKey, b: MemberKey| a.folded(&is_exact) != b.folded(&is_exact);
    let stopped: HashSet<_> =
        respelled_members(plan).into_iter().map(|(old, _)| comparison.key(old)).collect();
    let (source_key, stored_key) = (
        |row: u32| comparison.source_key(row as usize),
        |row: u32| comparison.stored_key(comparison.target.row(row as usize)),
    );
    let in_source =
        comparison.source_notes.lookalikes.iter().filter(|&&(a, b)| is_news(source_key(a), source_key(b)));
    let stored = (comparison.stored_notes.lookalikes.iter()).filter(|&&(old, new)| {
        is_news(stored_key(old), source_key(new)) && !stopped.contains(&stored_key(old))
    });
    let (in_source, stored) = (in_source.collect_vec(), stored.collect_vec());
    let like = |other: Example| format!("like {} on line {} of {}", other.key, other.line, other.file);
    let examples = (in_source.iter().map(|&&(other, row)| (row, source_example(plan, other))))
        .chain(stored.iter().map(|&&(other, row)| (row, target_example(plan, other))))
        .map(|(row, other)| source_example(plan, row).saying(like(other)));
    let keys = in_source.len() + stored.len();
    let message = format!(
        "the source has {} differing from another only in case, spaces, accents, quotes or zeros; the load takes them for different members",
        count(keys, "key")
    );
    warning(
        "similar-keys",
        keys,
        &message,
        "Export the key as text, give it `trim: true`, or settle on one spelling in the stage.",
    )
    .with(examples)
}

fn repeated_rows(plan: &Plan) -> Finding {
    let rows = &plan.comparison.source_notes.repeated;
    let message = format!(
        "the source has {} equal to an earlier one, and the load counts each once",
        count(rows.len(), "row")
    );
    warning(
        "repeated-source-rows",
        rows.len(),
        &message,
        "Look for a join in the extract that multiplies rows.",
    )
    .with(rows.iter().map(|&row| source_example(plan, row)))
}

fn dropped_rows(plan: &Plan) -> Finding {
    let rows = &plan.comparison.source_notes.dropped;
    let by = plan.model.rules.ranking().unwrap_or_default();
    let message =
        format!("the load drops {} in favour of a row with a greater {by}", count(rows.len(), "source row"));
    warning(
        "deduped-rows",
        rows.len(),
        &message,
        "Their values never reach the history. Load more often to keep them.",
    )
    .with(rows.iter().map(|&row| source_example(plan, row)))
}

fn rounded_decimals(plan: &Plan) -> impl Iterator<Item = Finding> {
    sides(plan).into_iter().flat_map(move |(table, example)| {
        table.fields.iter().zip(&table.flaws).filter(|(_, flaws)| !flaws.rounded.is_empty()).map(
            move |(field, flaws)| {
                let values = count(flaws.rounded.len(), "value");
                let message = format!(
                    "the load rounds {values} of {} in {} to {}",
                    field.name,
                    file_name(table),
                    field.value_type
                );
                warning(
                    "rounded-decimals",
                    flaws.rounded.len(),
                    &message,
                    "Raise the column's scale if those digits matter.",
                )
                .with(flaws.rounded.iter().map(|&row| example(plan, row)))
            },
        )
    })
}

/// Fabric alone tells names apart by case even in brackets.
fn name_case(plan: &Plan) -> Finding {
    let (model, inputs) = (&plan.model, &plan.inputs);
    let staged =
        model.stage_columns().into_iter().filter_map(|column| Some((inputs.source.as_ref()?, column.name)));
    let stored = model.layout().into_iter().map(|column| (&inputs.target, column.name));
    let misspelt =
        staged.chain(stored).filter(|_| model.dialect == DialectName::Fabric).filter_map(|(table, name)| {
            let header = &table.fields[table.position(&name)?].name;
            (*header != name).then(|| format!("{name} is {header} in {}", file_name(table)))
        });
    let misspelt = misspelt.collect_vec();
    let message = format!("names on Fabric are case-sensitive, and {}", misspelt.iter().take(8).join(", "));
    warning(
        "name-case",
        misspelt.len(),
        &message,
        "Spell `name` and `source_column` as the tables do, or the load will fail.",
    )
}

fn overrides_not_previewed(plan: &Plan) -> Finding {
    let others = plan.model.overrides.keys().filter(|&&dialect| dialect != DialectName::Sqlite).collect_vec();
    let previewed = if plan.model.overrides.contains_key(&DialectName::Sqlite) {
        "sqlite override"
    } else {
        "generated load"
    };
    let message = format!(
        "the override for {} cannot run here; this is a preview of the {previewed}",
        others.iter().join(", ")
    );
    warning(
        "override-not-previewed",
        others.len(),
        &message,
        "Keep a `sqlite` override with the same logic, to see where it differs.",
    )
}
