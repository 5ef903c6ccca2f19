//! Runs a model's `sqlite` override, and holds its rows against those of the generated load.

use std::path::PathBuf;

use anyhow::{Context, Result};
use itertools::Itertools;

use super::damage::Damage;
use super::finding::{Finding, Severity};
use super::load::Plan;
use super::observed::{by_key, migrated_target, observe};
use super::page::{PageColumn, Record, page_columns, record};
use super::run::Run;
use super::summary::Summary;
use crate::compare::MemberKey;
use crate::engine::Loaded;
use crate::model::{DialectName, HousekeepingColumn, Role};
use crate::progress::Progress;
use crate::project::override_script;
use crate::table::{Row, Table};
use crate::words::{cell, count};

pub struct OverrideRun {
    pub path: PathBuf,
    /// What it was seen to do.
    pub summary: Summary,
    /// The dimension after it.
    pub table: Table,
    pub columns: Vec<PageColumn>,
    pub disagreements: Vec<Disagreement>,
    pub damage: Damage,
}

/// A member whose rows differ after the two loads, hashes and new surrogate keys aside.
pub struct Disagreement {
    pub key: String,
    /// The rows that only that load leaves.
    pub generated: Vec<Record>,
    pub overridden: Vec<Record>,
}

impl OverrideRun {
    /// `None` if the model has no `sqlite` override, or a stop means that no load would run.
    pub fn run(plan: &Plan, progress: &Progress) -> Result<Option<Self>> {
        match override_script(&plan.model, DialectName::Sqlite).transpose()? {
            Some(script) => Self::of_script(plan, &script, progress),
            None => Ok(None),
        }
    }

    /// As `run`, with another text in place of the override's file.
    pub fn of_script(plan: &Plan, script: &str, progress: &Progress) -> Result<Option<Self>> {
        let runs = !plan.stops() && plan.comparison.spec.has_source;
        let Some(path) = plan.model.overrides.get(&DialectName::Sqlite).filter(|_| runs) else {
            return Ok(None);
        };
        let loaded = Run::of(plan).loader(true)?.run_override(script, &Run::of(plan).whole_scope(), progress);
        let loaded = loaded.with_context(|| format!("the override {} failed", path.display()))?;
        let columns = page_columns(plan, &loaded.table.fields);
        let (before, generated) = (migrated_target(plan)?, Run::of(plan).whole_run()?);
        let disagreements = disagreements(plan, &columns, &generated, &loaded);
        Ok(Some(Self {
            path: path.clone(),
            summary: observe(plan, &before, &loaded),
            damage: Damage::of(plan, &columns, &before, &generated, &loaded.table),
            table: loaded.table,
            columns,
            disagreements,
        }))
    }

    pub fn finding(&self) -> Option<Finding> {
        let members = self.disagreements.len();
        let message = format!(
            "{} leaves {} with other rows than the generated load would",
            self.path.display(),
            count(members, "member")
        );
        let remedy = "Compare their rows, and correct the override or the model where that is not meant.";
        (members > 0).then(|| Finding::new(Severity::Warning, "override-differs", members, &message, remedy))
    }
}

fn disagreements(
    plan: &Plan,
    columns: &[PageColumn],
    generated: &Loaded,
    overridden: &Loaded,
) -> Vec<Disagreement> {
    let counts = |column: &PageColumn, is_inserted: bool| match column.role {
        Some(Role::Housekeeping(purpose)) => {
            !(HousekeepingColumn::HASHES.contains(&purpose)
                || (purpose == HousekeepingColumn::SurrogateKey && is_inserted))
        }
        _ => true,
    };
    let are_alike = |&(origin, a): &(Option<u32>, Row), &(other, b): &(Option<u32>, Row)| {
        let is_inserted = origin.is_none() && other.is_none();
        a.cells().zip(b.cells()).zip(columns).all(|((a, b), column)| a == b || !counts(column, is_inserted))
    };
    let (ours, theirs) = (by_key(plan, generated), by_key(plan, overridden));
    let of_key = |key: &MemberKey| {
        let [mut generated, mut only_theirs] =
            [&ours, &theirs].map(|rows| rows.get(key).cloned().unwrap_or_default());
        only_theirs.retain(|row| {
            generated.iter().position(|ours| are_alike(ours, row)).map(|at| generated.remove(at)).is_none()
        });
        let [generated, overridden] = [generated, only_theirs]
            .map(|rows| rows.iter().map(|&(_, row)| record(&overridden.table.fields, row)).collect_vec());
        let key = || key.cells().map(|part| cell(part.map(String::from_utf8_lossy).as_deref())).join(" | ");
        (!generated.is_empty() || !overridden.is_empty()).then(|| Disagreement {
            key: key(),
            generated,
            overridden,
        })
    };
    ours.keys().merge(theirs.keys()).dedup().filter_map(of_key).collect()
}
