//! A script as a user gets it, printed or in a release.

use std::path::Path;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::output::with_progress;
use crate::migration::Migration;
use crate::model::{Extent, HousekeepingColumn, LoaderName, Model};
use crate::plan::Previewer;
use crate::project::statement;
use crate::snapshot;
use crate::sql::{Form, Part, Request};
use crate::words::same_name;

/// Refuses a load that would not run, or would do harm.
pub fn script(model: &Model, request: &Request) -> Result<String> {
    let override_path = model.overrides.get(&request.dialect).filter(|_| request.part == Part::Load);
    if request.part == Part::Load && override_path.is_none() {
        if request.form != Form::Procedure {
            model.ensure_parameters()?;
        }
        ensure_loader_can_go_on(model)?;
    }
    let script = statement(model, request)?;
    override_path.map_or(Ok(()), |path| ensure_printable(&script, path))?;
    Ok(script)
}

/// What the target's columns lack; `None` without a target. Of a live table, no row is read.
pub fn stored_migration(model: &Model) -> Result<Option<Migration>> {
    let mut model = model.clone();
    model.snapshots.source = None;
    let is_live = model.snapshots.target.as_ref().is_some_and(|target| target.live.is_some());
    model.snapshots.extent = if is_live { Extent::InWarehouse } else { Extent::Whole };
    let read = || {
        with_progress("Reading", |progress| Previewer::default().without_hash_check(&model, &[], progress))
    };
    Ok(model
        .snapshots
        .target
        .is_some()
        .then(read)
        .transpose()?
        .map(|plan| plan.live_migration().unwrap_or(plan.migration)))
}

/// The load does not need the target, so it is read only where the interval has dbt's or dlt's names.
fn ensure_loader_can_go_on(model: &Model) -> Result<()> {
    let start = model.housekeeping.name(HousekeepingColumn::ValidFrom).unwrap_or_default();
    let is_a_loaders = [LoaderName::Dbt, LoaderName::Dlt].iter().any(|it| same_name(it.interval()[0], start));
    let target = model.snapshots.target.as_ref().filter(|_| is_a_loaders && model.loader.is_none());
    let expected = model.layout().into_iter().map(|column| column.name).collect_vec();
    let stored = target.and_then(|target| snapshot::column_names(target, &expected).ok()).unwrap_or_default();
    match model.neglect_in_words(&stored.iter().map(String::as_str).collect_vec()) {
        Some((problem, remedy)) => bail!("{problem}. {remedy}"),
        None => Ok(()),
    }
}

/// A terminal would obey a control character, and spelling it out would change the SQL.
fn ensure_printable(script: &str, path: &Path) -> Result<()> {
    for (line, text) in (1..).zip(script.lines()) {
        if let Some((column, found)) = (1..).zip(text.chars()).find(|&(_, c)| c.is_control() && c != '\t') {
            bail!(
                "{} line {line}, column {column} has the control character {}; remove it, or write it as CHAR({})",
                path.display(),
                found.escape_unicode(),
                u32::from(found)
            );
        }
    }
    Ok(())
}
