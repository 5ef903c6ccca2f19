//! Checks a model for a pipeline: audits its target, runs its load twice, and audits the result.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::facts::{Ledgers, Unread, keys};
use crate::plan::{
    Finding, Inputs, OverrideRun, Plan, Run, SAMPLE, Severity, TABLE_MISFIT, gaps, needless_and_misnumbered,
};
use crate::progress::Progress;
use crate::table::Table;
use crate::words::count;

/// In a preview these warn of damage that is already there. A check is run to find it.
const DAMAGE: [&str; 3] = ["overlapping-history", "inverted-history", "repeated-surrogate-key"];

/// The plan's findings and the check's own, errors first.
pub fn check(plan: &Plan, progress: &Progress) -> Result<Vec<Finding>> {
    check_beside(plan, fact_keys(plan, progress)?, progress)
}

/// For a caller that has already looked at the facts, which are slow to read.
pub fn check_beside(plan: &Plan, of_facts: Vec<Finding>, progress: &Progress) -> Result<Vec<Finding>> {
    let mut found = plan.findings.clone();
    found.extend(awaited_migration(plan));
    found
        .iter_mut()
        .filter(|finding| {
            DAMAGE.contains(&finding.code) || ["name-case", TABLE_MISFIT, SAMPLE].contains(&finding.code)
        })
        .for_each(|finding| finding.severity = Severity::Error);
    found.extend(gaps(plan).into_iter().chain(needless_and_misnumbered(plan)));
    found.extend(of_facts);
    if plan.comparison.spec.has_source && !plan.stops() {
        let first = Arc::new(load(plan, None, &mut found, progress)?);
        let again =
            Inputs { target: Arc::clone(&first), ..plan.inputs.clone() }.plan(&plan.model, progress)?;
        found.extend(new_damage(plan, &again));
        if !again.stops() {
            found.extend(changed_again(&first, &load(&again, Some(plan), &mut Vec::new(), progress)?));
        }
    }
    found.sort_by_key(|finding| finding.severity);
    Ok(found)
}

/// Facts that the model names and that cannot be read are an error, as a snapshot is.
fn fact_keys(plan: &Plan, progress: &Progress) -> Result<Vec<Finding>> {
    let ledgers = Ledgers::read(plan, &|_| true, progress)?;
    for (facts, ledger) in &ledgers.0 {
        if let Err(why @ Unread::Failed(_)) = ledger {
            bail!("the keys of {} cannot be checked: {why}", facts.name);
        }
    }
    let mut found =
        [keys::as_stored(plan, &ledgers, progress)?, keys::after_the_load(plan, &ledgers, progress)?]
            .concat();
    found
        .iter_mut()
        .filter(|it| keys::WRONG_KEYS.contains(&it.code))
        .for_each(|it| it.severity = Severity::Error);
    Ok(found)
}

/// A file may be an old export, but a live table is what the next load will meet.
fn awaited_migration(plan: &Plan) -> Option<Finding> {
    let migration = plan.live_migration().filter(|_| plan.model.loader.is_none())?;
    let names =
        migration.added.iter().map(|it| &*it.name).chain(migration.renamed.iter().map(|(_, new)| &**new));
    let lacking: Vec<_> =
        names.chain(migration.adds_unknown_member.then_some("the unknown member")).collect();
    let message = format!("{} lacks {}", plan.model.table, lacking.join(", "));
    let remedy = "Run the script of `scdtui sql --part migrate` before the next load.";
    (!lacking.is_empty())
        .then(|| Finding::new(Severity::Error, TABLE_MISFIT, lacking.len(), &message, remedy))
}

/// `first` is the plan whose load this one repeats.
fn load(plan: &Plan, first: Option<&Plan>, found: &mut Vec<Finding>, progress: &Progress) -> Result<Table> {
    let Some(override_run) = OverrideRun::run(plan, progress)? else {
        let run = Run::of(plan);
        return first
            .map_or_else(|| run.after(progress), |first| run.after_repeating(&Run::of(first), progress));
    };
    found.extend(override_run.finding());
    Ok(override_run.table)
}

/// What is wrong with the loaded table and was not wrong before.
fn new_damage(before: &Plan, after: &Plan) -> impl Iterator<Item = Finding> {
    let count_before = |code| {
        before
            .findings
            .iter()
            .filter(|finding| finding.code == code)
            .map(|finding| finding.count)
            .sum::<usize>()
    };
    let damage = after
        .findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error || DAMAGE.contains(&finding.code));
    damage.filter(move |finding| finding.count > count_before(finding.code)).map(|finding| Finding {
        severity: Severity::Error,
        message: format!("after the load: {}", finding.message),
        ..finding.clone()
    })
}

fn changed_again(first: &Table, second: &Table) -> Option<Finding> {
    let rows =
        first.rows().zip(second.rows()).filter(|(a, b)| a != b).count() + first.len().abs_diff(second.len());
    let message = format!("a second run of the same load changes {}", count(rows, "row"));
    let remedy = "A retry would damage the table. Make the load write only what differs.";
    (rows > 0).then(|| Finding::new(Severity::Error, "not-repeatable", rows, &message, remedy))
}
