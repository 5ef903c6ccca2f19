//! Reads a snapshot with a model's names and types, and keeps it for the next plan.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::capacity;
use crate::migration::{new_name, old_name, possible_renames, renames};
use crate::model::{HousekeepingColumn, Model, Role, SnapshotFile, TableColumn};
use crate::progress::Progress;
use crate::snapshot;
use crate::table::{BaseIndex, Field, Table};
use crate::value::{Capacity, ValueType};
use crate::words::same_name;

/// Enough for a baseline, the model on screen and one step back.
pub(super) const KEPT: usize = 3;

/// The tables that were read last, the newest first.
#[derive(Default)]
pub(super) struct Snapshots {
    known: Vec<(SnapshotFile, Arc<Table>)>,
    /// A file that is read in place of the target, and under its name.
    pub stand_in: Option<PathBuf>,
}

impl Snapshots {
    pub fn source(&mut self, model: &Model, file: &SnapshotFile, progress: &Progress) -> Result<Arc<Table>> {
        let wanted = source_fields(model);
        self.known_or(file, |table| has_types(table, &wanted), || snapshot::read(file, &wanted, progress))
    }

    /// A renamed column has its new name in the table, whichever name the file has.
    /// `base` is asked only if the file has to be read.
    pub fn target(
        &mut self,
        model: &Model,
        file: &SnapshotFile,
        base: &mut dyn FnMut() -> Option<Arc<dyn BaseIndex>>,
        progress: &Progress,
    ) -> Result<Arc<Table>> {
        let wanted = target_fields(model, file);
        let fits =
            |table: &Table| has_types(table, &wanted) && renames_in(table, model) == table.origin.renamed;
        let actual =
            SnapshotFile { path: self.stand_in.as_ref().unwrap_or(&file.path).clone(), ..file.clone() };
        self.known_or(file, fits, || {
            let mut table = read_target(model, &actual, &wanted, base().as_ref(), progress)?;
            table.origin.path.clone_from(&file.path);
            Ok(table)
        })
    }

    fn known_or(
        &mut self,
        file: &SnapshotFile,
        fits: impl Fn(&Table) -> bool,
        read: impl FnOnce() -> Result<Table>,
    ) -> Result<Arc<Table>> {
        if let Some((_, table)) = self.known.iter().find(|(known, table)| known == file && fits(table)) {
            return Ok(Arc::clone(table));
        }
        let table = Arc::new(read()?);
        self.known.insert(0, (file.clone(), Arc::clone(&table)));
        self.known.truncate(KEPT);
        Ok(table)
    }
}

fn read_target(
    model: &Model,
    file: &SnapshotFile,
    wanted: &[Field],
    base: Option<&Arc<dyn BaseIndex>>,
    progress: &Progress,
) -> Result<Table> {
    let named = |field: &Field, name: &str| Field { name: name.to_owned(), ..field.clone() };
    let possible = possible_renames(model).filter(|_| !file.options.headerless).collect_vec();
    let either =
        wanted.iter().flat_map(|field| [field.clone(), named(field, old_name(&possible, &field.name))]);
    let either = either.unique_by(|field| field.name.to_lowercase()).collect_vec();
    let mut table = snapshot::read_over(base, file, &either, progress)?;

    let renamed = renames_in(&table, model);
    if possible.iter().any(|(old, new)| table.position(old).and(table.position(new)).is_some()) {
        // Beside the new name, the old one is a column that the model lacks, and so it is text.
        let stored = wanted.iter().map(|field| named(field, old_name(&renamed, &field.name))).collect_vec();
        table = snapshot::read_over(base, file, &stored, progress)?;
    }
    for field in &mut table.fields {
        field.name = new_name(&renamed, &field.name).to_owned();
    }
    table.origin.renamed = renamed;
    Ok(table)
}

/// The renames that the table's file needs.
fn renames_in(table: &Table, model: &Model) -> Vec<(String, String)> {
    renames(
        model,
        &table.fields.iter().map(|field| old_name(&table.origin.renamed, &field.name)).collect_vec(),
    )
}

fn has_types(table: &Table, wanted: &[Field]) -> bool {
    table.fields.iter().all(|field| match wanted.iter().find(|wanted| same_name(&wanted.name, &field.name)) {
        Some(wanted) => {
            (wanted.value_type, wanted.trim, wanted.capacity)
                == (field.value_type, field.trim, field.capacity)
        }
        None => field.value_type == ValueType::TEXT && field.capacity == Capacity::default(),
    })
}

pub(crate) fn source_fields(model: &Model) -> Vec<Field> {
    let columns = model.stage_columns().into_iter();
    columns
        .map(|column| {
            field(&column.name, column.value_type, column.trim, capacity::of_staged(model, &column))
        })
        .collect()
}

/// The modelled columns come first, as in the source, so that an unchanged row is a matter of equal bytes.
fn target_fields(model: &Model, file: &SnapshotFile) -> Vec<Field> {
    let mut layout = model.layout();
    if !file.options.headerless {
        layout.sort_by_key(|column| !matches!(column.role, Role::Modelled(_)));
    }
    layout.iter().map(|column| stored_field(model, column)).collect()
}

pub(super) fn stored_field(model: &Model, column: &TableColumn) -> Field {
    let trim = match column.role {
        Role::Modelled(at) | Role::Previous(at) | Role::Today(at) => model.columns[at].trim,
        Role::Filled(_) | Role::Housekeeping(_) => column.declared.is_padded && column.value_type.is_text(),
    };
    // Another loader's hashes have any length.
    let is_hash =
        matches!(column.role, Role::Housekeeping(purpose) if HousekeepingColumn::HASHES.contains(&purpose));
    let value_type = if is_hash && column.value_type.is_text() { ValueType::TEXT } else { column.value_type };
    field(&column.name, value_type, trim, capacity::of_stored(model, column))
}

/// In a file, a type that is compared as text is text.
fn field(name: &str, value_type: ValueType, trim: bool, capacity: Capacity) -> Field {
    Field {
        name: name.to_owned(),
        value_type: if value_type == ValueType::Other { ValueType::TEXT } else { value_type },
        trim,
        capacity,
    }
}
