//! Reads an extract of a fact table into its ledger.

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use rayon::prelude::*;

use super::ledger::{Dated, DatedFact, Entry, Ledger, Versions, no_column};
use crate::compare::micros;
use crate::model::{FactTable, SnapshotFile};
use crate::progress::Progress;
use crate::snapshot;
use crate::table::{AHEAD, Field, Table};
use crate::value::ValueType;
use crate::words::visible;

/// The keys of this many rows are looked up on every core, and then their sums are added on one.
const ROWS_IN_A_STEP: usize = 1 << 16;

pub fn read(
    facts: &FactTable,
    file: &SnapshotFile,
    versions: &Versions,
    progress: &Progress,
) -> Result<Ledger> {
    let time = facts.time.iter().map(|it| Field::new(&it.name, it.stored_as.unwrap_or(ValueType::Timestamp)));
    let measures = facts.measures.iter().map(|name| Field::new(name, ValueType::Numeric));
    let key =
        Field { name: facts.key.clone(), trim: versions.key.trim, ..Field::new("", versions.key.value_type) };
    let wanted = [key].into_iter().chain(time).chain(measures).collect_vec();
    let table = snapshot::read(file, &wanted, progress)?;
    let summed = ensure_whole(&table, &wanted).and_then(|()| sum(facts, &table, versions, progress));
    progress.advance(0)?;
    summed.with_context(|| format!("cannot read {}", file.path.display()))
}

/// A sum that leaves out a cell would be wrong without a sign of it.
fn ensure_whole(table: &Table, wanted: &[Field]) -> Result<()> {
    if let Some(lacking) = wanted.iter().find(|field| table.position(&field.name).is_none()) {
        bail!(no_column(&lacking.name, table.fields.iter().map(|field| field.name.as_str())));
    }
    for (field, flaws) in wanted.iter().zip(&table.flaws) {
        if let Some(&row) = flaws.bad.first() {
            bail!("line {}, column {}: {}", table.line(row as usize), field.name, flaws.reason);
        }
    }
    Ok(())
}

/// The table's fields start with the key, the time if there is one, and the measures.
fn sum(facts: &FactTable, table: &Table, versions: &Versions, progress: &Progress) -> Result<Ledger> {
    let name = table.origin.path.file_name().unwrap_or_default().to_string_lossy();
    let (mut ledger, mut sums) = (Ledger::new(facts, visible(&name).into(), versions), Vec::new());
    let mut dated = Vec::with_capacity(if facts.time.is_some() { table.len() } else { 0 });
    let mut found = Vec::new();
    for first in (0..table.len()).step_by(ROWS_IN_A_STEP) {
        progress.advance(0)?;
        let step = (first..table.len().min(first + ROWS_IN_A_STEP)).into_par_iter();
        step.map(|at| versions.row(table.row(at).cell(0))).collect_into_vec(&mut found);
        for (at, (&version, row)) in found.iter().zip(table.rows_from(first)).enumerate() {
            found.get(at + AHEAD).copied().flatten().inspect(|&coming| ledger.prefetch(coming));
            let (mut cells, line) = (row.cells(), table.line(first + at));
            let key = cells.next().flatten();
            // A date key such as -1 stands for an unknown time.
            let time = facts.time.as_ref().and_then(|_| cells.next()?).filter(|it| !it.starts_with(b"-"));
            let time = time.and_then(micros);
            dated.extend(version.zip(time).map(|(row, time)| DatedFact { row, line, time }));
            let entry = Entry { key, version, line, rows: 1, span: time.map(|time| [time; 2]) };
            ledger.enter(entry, cells, &mut sums).with_context(|| format!("line {line}"))?;
        }
    }
    ledger.dated = Dated::Kept(dated);
    Ok(ledger)
}
