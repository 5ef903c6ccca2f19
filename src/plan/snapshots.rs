//! Reads a snapshot with a model's names and types, and keeps it for the next plan.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::capacity;
use super::download::{Download, Sides};
use super::sampler::Sampler;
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
}

/// Where one side's rows come from.
pub(super) struct Supply<'a> {
    /// It may stand in for the one that the model names.
    file: &'a SnapshotFile,
    /// Set for a live table.
    texts: Option<&'a Table>,
    sampler: Option<&'a Sampler>,
    progress: &'a Progress,
}

impl<'a> Supply<'a> {
    pub fn of(download: &'a Download, sides: Sides<'a>, side: usize, progress: &'a Progress) -> Option<Self> {
        Some(Self {
            file: sides[side]?,
            texts: download.texts[side].as_ref(),
            sampler: download.sampler.as_ref(),
            progress,
        })
    }

    fn read(&self, base: Option<&Arc<dyn BaseIndex>>, wanted: &[Field]) -> Result<Table> {
        match self.texts {
            Some(texts) => snapshot::typed(base, texts, wanted, self.progress),
            None => snapshot::read_over(base, self.file, wanted, self.progress),
        }
    }

    fn sampled(&self, table: Table, is_stage: bool) -> Result<Table> {
        match self.sampler {
            Some(sampler) => sampler.choose(table, is_stage),
            None => Ok(table),
        }
    }
}

impl Snapshots {
    pub fn source(&mut self, model: &Model, supply: &Supply) -> Result<Arc<Table>> {
        let wanted = source_fields(model);
        self.known_or(
            supply.file,
            |table| has_types(table, &wanted),
            || supply.sampled(supply.read(None, &wanted)?, true),
        )
    }

    /// A renamed column has its new name in the table, whichever name the file has.
    /// `base` is asked only if the file has to be read.
    pub fn target(
        &mut self,
        model: &Model,
        file: &SnapshotFile,
        base: &mut dyn FnMut() -> Option<Arc<dyn BaseIndex>>,
        supply: &Supply,
    ) -> Result<Arc<Table>> {
        let wanted = target_fields(model, file);
        let fits =
            |table: &Table| has_types(table, &wanted) && renames_in(table, model) == table.origin.renamed;
        self.known_or(file, fits, || {
            let mut table = supply.sampled(read_target(model, supply, &wanted, base().as_ref())?, false)?;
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
    supply: &Supply,
    wanted: &[Field],
    base: Option<&Arc<dyn BaseIndex>>,
) -> Result<Table> {
    let named = |field: &Field, name: &str| Field { name: name.to_owned(), ..field.clone() };
    let possible = possible_renames(model).filter(|_| !supply.file.options.headerless).collect_vec();
    let either =
        wanted.iter().flat_map(|field| [field.clone(), named(field, old_name(&possible, &field.name))]);
    let either = either.unique_by(|field| field.name.to_lowercase()).collect_vec();
    let mut table = supply.read(base, &either)?;

    let renamed = renames_in(&table, model);
    if possible.iter().any(|(old, new)| table.position(old).and(table.position(new)).is_some()) {
        // Beside the new name, the old one is a column that the model lacks, and so it is text.
        let stored = wanted.iter().map(|field| named(field, old_name(&renamed, &field.name))).collect_vec();
        table = supply.read(base, &stored)?;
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
