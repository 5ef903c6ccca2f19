//! Reads a model's snapshots and plans their load, redoing only what a change to the model outdates.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use itertools::Itertools;

use super::download::Download;
use super::in_warehouse;
use super::load::{Inputs, Plan};
use super::planning::{with_hashes_checked, without_hash_check};
use super::snapshots::{KEPT, Snapshots, Supply, stored_field};
use crate::compare::{CompareSpec, Comparison, Incoming};
use crate::model::{DeclaredTable, Model};
use crate::progress::Progress;
use crate::snapshot::takes_every_core;
use crate::sql::unknown_value;
use crate::table::{BaseIndex, Table};
use crate::value::Moment;

/// A what-if change to the source, in memory. Rows are known by their line.
#[derive(Clone, Debug, PartialEq)]
pub enum SourceEdit {
    /// The value is as the user typed it; `None` is NULL.
    Set {
        line: u32,
        column: String,
        value: Option<String>,
    },
    Drop {
        line: u32,
    },
}

#[derive(Default)]
pub struct Previewer {
    /// The clock is read once, so that every plan of a sitting has one load time.
    now: Option<Moment>,
    /// A file that is read in place of the target, and under its name.
    stand_in: Option<PathBuf>,
    download: Download,
    sources: Snapshots,
    targets: Snapshots,
    edited: Option<(Arc<Table>, Vec<SourceEdit>, Arc<Table>)>,
    comparisons: Vec<Arc<Comparison>>,
}

impl Previewer {
    /// One that reads `copy` in place of a model's target.
    pub fn with_target_from(copy: &Path) -> Self {
        Self { stand_in: Some(copy.to_owned()), ..Self::default() }
    }

    pub fn plan(&mut self, model: &Model, edits: &[SourceEdit], progress: &Progress) -> Result<Plan> {
        with_hashes_checked(self.without_hash_check(model, edits, progress)?, progress)
    }

    /// As `plan`, but without hashing the source. It differs only where stored hashes are stale or foreign.
    pub fn without_hash_check(
        &mut self,
        model: &Model,
        edits: &[SourceEdit],
        progress: &Progress,
    ) -> Result<Plan> {
        let (mut inputs, indexed) = self.read(model, progress)?;
        if let Some(source) = inputs.source.as_mut().filter(|_| !edits.is_empty()) {
            *source = self.edited(source, edits)?;
        }
        let comparison = inputs.compare(model, &self.comparisons, indexed, progress)?;
        self.comparisons.retain(|known| !Arc::ptr_eq(known, &comparison));
        self.comparisons.insert(0, Arc::clone(&comparison));
        self.comparisons.truncate(KEPT);
        let plan = without_hash_check(model, inputs, comparison);
        match &mut self.download.warehouse {
            Some(warehouse) => in_warehouse::count(plan, warehouse, progress),
            None => Ok(plan),
        }
    }

    pub(crate) fn inputs(&mut self, model: &Model, progress: &Progress) -> Result<Inputs> {
        Ok(self.read(model, progress)?.0)
    }

    /// A target that is read after its source is stored as patches of that, by an index which is returned too.
    fn read(&mut self, model: &Model, progress: &Progress) -> Result<(Inputs, Option<Incoming>)> {
        let snapshots = &model.snapshots;
        let copy = snapshots.target.as_ref().zip(self.stand_in.as_ref()).map(|(file, copy)| file.at(copy));
        let sides = [snapshots.source.as_ref(), copy.as_ref().or(snapshots.target.as_ref())];
        if !self.download.serves(model, sides) {
            (self.download, self.sources, self.targets) = Default::default();
            let mut type_source = |download: &Download, dimension: &DeclaredTable| {
                let supply = Supply::of(download, sides, 0, progress);
                supply.map_or(Ok(()), |it| self.sources.source(&model.held_to(dimension), &it).map(drop))
            };
            self.download = Download::with(model, sides, &mut type_source, progress)?;
        }
        let Self { sources, targets, now, download, .. } = self;
        let load_time =
            snapshots.load_time.unwrap_or_else(|| *now.get_or_insert_with(|| model.timeline.clock.now()));
        let [incoming, stored] = [0, 1].map(|side| Supply::of(download, sides, side, progress));
        let dimension = download.texts[1].as_ref().and_then(|texts| texts.origin.declared.as_deref());
        let held = dimension.map(|dimension| model.held_to(dimension));
        let mut source =
            || incoming.as_ref().map(|it| sources.source(held.as_ref().unwrap_or(model), it)).transpose();
        let mut target = |base: &mut dyn FnMut() -> Option<Arc<dyn BaseIndex>>| {
            let named = snapshots.target.as_ref().zip(stored.as_ref());
            named.map(|(file, supply)| targets.target(model, file, base, supply)).transpose()
        };
        let mut indexed = None;
        let (source, target) =
            if download.sampler.is_none() && sides.into_iter().flatten().any(takes_every_core) {
                let source = source()?;
                let target = target(&mut || {
                    let spec = CompareSpec::new(model, source.as_deref(), &Table::default(), load_time);
                    indexed.insert(Incoming::new(&spec, source.as_ref()?)).base_index()
                });
                (Ok(source), target)
            } else {
                rayon::join(source, || target(&mut || None))
            };
        let (source, target) = (source?, target?);
        ensure_same_members(source.iter().chain(&target))?;
        let target = target.unwrap_or_else(|| self.as_created(model));
        Ok((Inputs { source, target, load_time }, indexed))
    }

    /// The dimension before its first load. An equal one is reused, so that its comparison is too.
    fn as_created(&self, model: &Model) -> Arc<Table> {
        let layout = model.layout();
        let mut table = Table::new(layout.iter().map(|column| stored_field(model, column)).collect());
        if let Some(unknown) = &model.rules.unknown_member {
            let values = layout.iter().map(|column| unknown_value(model, unknown, column)).collect_vec();
            table.push(0, values.iter().map(|value| value.as_ref().map(String::as_bytes)));
        }
        let is_equal = |known: &&Arc<Table>| {
            known.origin.path == table.origin.path
                && known.fields == table.fields
                && known.rows().eq(table.rows())
        };
        let known = self.comparisons.iter().map(|comparison| &comparison.target).find(is_equal).cloned();
        known.unwrap_or_else(|| Arc::new(table))
    }

    fn edited(&mut self, source: &Arc<Table>, edits: &[SourceEdit]) -> Result<Arc<Table>> {
        match &self.edited {
            Some((from, known, edited)) if Arc::ptr_eq(from, source) && known == edits => {
                Ok(Arc::clone(edited))
            }
            _ => Ok(Arc::clone(
                &self.edited.insert((Arc::clone(source), edits.to_vec(), Arc::new(apply(source, edits)?))).2,
            )),
        }
    }
}

/// Against a whole table, every member that a sample lacks would seem new or missing.
fn ensure_same_members<'a>(tables: impl Iterator<Item = &'a Arc<Table>> + Clone) -> Result<()> {
    let sampled = tables.clone().find_map(|table| Some((table, table.origin.sample?)));
    match sampled.filter(|_| !tables.map(|table| table.origin.sample).all_equal()) {
        Some((table, share)) => bail!(
            "{} is a sample of {share}, and the other snapshot is not; pass --sample {share}, or save both again",
            table.origin.path.display()
        ),
        None => Ok(()),
    }
}

fn apply(source: &Table, edits: &[SourceEdit]) -> Result<Table> {
    let mut table = Table::new(source.fields.clone());
    table.origin = source.origin.clone();
    table.origin.notes.push(format!("{} in memory", crate::words::count(edits.len(), "what-if edit")));
    let line_of = |edit: &SourceEdit| match *edit {
        SourceEdit::Set { line, .. } | SourceEdit::Drop { line } => line,
    };
    let by_line = edits.iter().into_group_map_by(|edit| line_of(edit));
    for (at, row) in source.rows().enumerate() {
        let (line, mut replaced) = (source.line(at), Vec::new());
        match by_line.get(&line) {
            None => table.push_row(line, row),
            Some(edits) if edits.iter().any(|edit| matches!(edit, SourceEdit::Drop { .. })) => continue,
            Some(edits) => {
                let mut cells = row.texts().map(|text| text.map(str::to_owned)).collect_vec();
                for edit in edits {
                    let SourceEdit::Set { column, value, .. } = edit else { continue };
                    let field = source
                        .position(column)
                        .with_context(|| format!("the source has no column {column}"))?;
                    cells[field] = source.fields[field].canonical(value.as_deref())?;
                    replaced.push(field);
                }
                table.push(line, cells.iter().map(|cell| cell.as_ref().map(String::as_bytes)));
            }
        }
        let new_row = table.len() as u32 - 1;
        for (field, (kept, flaws)) in table.flaws.iter_mut().zip(&source.flaws).enumerate() {
            let remains =
                |rows: &[u32]| rows.binary_search(&(at as u32)).is_ok() && !replaced.contains(&field);
            if remains(&flaws.bad) {
                kept.bad.push(new_row);
                kept.reason.clone_from(&flaws.reason);
            }
            kept.rounded.extend(remains(&flaws.rounded).then_some(new_row));
        }
    }
    Ok(table)
}
