//! Loads dated snapshots one after another, each into the table that the last one left.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::drift::Drift;
use super::evidence::{Evidence, Witness};
use crate::compare::{MemberKey, Place};
use crate::migration::former_positions;
use crate::model::{Change, Column, Model, SnapshotFile};
use crate::plan::{Finding, Inputs, OverrideRun, Previewer, Run, Summary, source_fields};
use crate::progress::Progress;
use crate::project::Dated;
use crate::snapshot::{self};
use crate::table::{Cell, Table};
use crate::words::count;

pub struct ReplayedLoad {
    pub file: Dated,
    pub summary: Summary,
    pub findings: Vec<Finding>,
    /// A load that stops is the last, and writes nothing.
    pub stops: bool,
    /// The dimension's rows after it.
    pub rows: usize,
}

pub struct Replay {
    pub model: Model,
    pub loads: Vec<ReplayedLoad>,
    /// The dimension after the last load that ran.
    pub table: Arc<Table>,
    /// What the snapshots say about each column, whatever its change type.
    pub evidence: Vec<Evidence>,
}

/// One model against another over the same past.
#[derive(Clone, Debug, PartialEq)]
pub struct Tradeoff {
    /// Negative if the proposal takes more rows.
    pub rows_saved: i64,
    /// Values of a member that the base's table still has and the proposal's has not, by column.
    pub past_values_lost: Vec<(String, usize)>,
    pub past_values_gained: Vec<(String, usize)>,
}

/// Which of a member's values a column keeps. Only `Some` depends on what the other columns do.
#[derive(PartialEq)]
enum Keeps {
    Every,
    Some,
    First,
    Last,
    /// Nothing that the model cares about.
    Nothing,
}

impl Tradeoff {
    pub fn lost(&self) -> usize {
        self.past_values_lost.iter().map(|(_, values)| values).sum()
    }

    /// `56 rows saved, 61 distinct past values lost over these loads`. A value that several versions hold counts once.
    pub fn in_words(&self) -> String {
        let rows = count(self.rows_saved.unsigned_abs() as usize, "row");
        let gained: usize = self.past_values_gained.iter().map(|(_, values)| values).sum();
        let gained = (gained > 0).then(|| format!(", {} gained", count(gained, "past value")));
        let spent = if self.rows_saved < 0 { "more" } else { "saved" };
        format!(
            "{rows} {spent}, {} lost over these loads{}",
            count(self.lost(), "distinct past value"),
            gained.unwrap_or_default()
        )
    }
}

impl Replay {
    /// Starts from `start`, or from a dimension that was just created.
    pub fn run(
        model: &Model,
        files: &[Dated],
        start: Option<SnapshotFile>,
        progress: &Progress,
    ) -> Result<Self> {
        let mut model = model.clone();
        let options = model.snapshots.source.take().unwrap_or_default().options;
        model.snapshots.target = start;
        let (table, mut witness) =
            (Previewer::default().inputs(&model, progress)?.target, Witness::default());
        let mut replay = Self { model, loads: Vec::new(), table, evidence: Vec::new() };
        let mut drift = Drift::from(&replay.table);
        for file in files {
            let source = SnapshotFile::new(&file.path, options.clone());
            let source = snapshot::read(&source, &source_fields(&replay.model), progress)?;
            let (model, source) = drift.follow(&replay.model, source);
            let inputs = Inputs {
                source: Some(Arc::new(source)),
                target: Arc::clone(&replay.table),
                load_time: file.time,
            };
            let plan = inputs.plan(&model, progress)?;
            witness.watch(&plan);
            let (stops, mut summary) = (plan.stops(), plan.summary);
            if let Some(override_run) = OverrideRun::run(&plan, progress)? {
                (summary, replay.table) = (override_run.summary, Arc::new(override_run.table));
            } else if !stops {
                replay.table = Arc::new(Run::of(&plan).after(progress)?);
            }
            replay.loads.push(ReplayedLoad {
                file: file.clone(),
                summary,
                findings: plan.findings,
                stops,
                rows: replay.table.len(),
            });
            if stops {
                break;
            }
        }
        Ok(Self { evidence: witness.evidence, ..replay })
    }

    pub fn stops(&self) -> bool {
        self.loads.last().is_some_and(|load| load.stops)
    }

    pub fn against(&self, base: &Self) -> Tradeoff {
        let rows_saved = base.table.len() as i64 - self.table.len() as i64;
        let mut tradeoff =
            Tradeoff { rows_saved, past_values_lost: Vec::new(), past_values_gained: Vec::new() };
        let former = former_positions(&self.model, &base.model);
        let present = |old: usize| former.iter().position(|&at| at == Some(old));
        // Members are told apart by the base's key.
        let old_key =
            base.model.columns.iter().positions(|column| column.change == Change::Key).collect_vec();
        let old_names = old_key.iter().map(|&old| &*base.model.columns[old].name).collect_vec();
        let new_name = |(&old, &name)| present(old).map_or(name, |at| &*self.model.columns[at].name);
        let new_names = old_key.iter().zip(&old_names).map(new_name).collect_vec();
        let (old_places, new_places) = (base.places(&old_names), self.places(&new_names));

        let kept = (0..base.model.columns.len()).map(|old| (Some(old), present(old)));
        let added = former.iter().positions(Option::is_none).map(|at| (None, Some(at)));
        for (old, new) in kept.chain(added) {
            let (old, new) = (old.map(|at| &base.model.columns[at]), new.map(|at| &self.model.columns[at]));
            if self.keeps(new) == base.keeps(old) && self.keeps(new) != Keeps::Some {
                continue;
            }
            let (kept, had) = (self.values(new, &new_places), base.values(old, &old_places));
            let counted = |values: usize| Some((new.or(old)?.name.clone(), values)).filter(|_| values > 0);
            tradeoff.past_values_lost.extend(counted(had.difference(&kept).count()));
            tradeoff.past_values_gained.extend(counted(kept.difference(&had).count()));
        }
        tradeoff
    }

    fn keeps(&self, column: Option<&Column>) -> Keeps {
        let Some(column) = column else { return Keeps::Nothing };
        match column.change {
            Change::Type2 | Change::Type6 => Keeps::Every,
            Change::Key | Change::Type0 | Change::Fixed => Keeps::First,
            Change::Audit | Change::InsertOnly => Keeps::Nothing,
            _ if self.model.overwrites_history(column) => Keeps::Last,
            _ => Keeps::Some,
        }
    }

    /// Each member's distinct values of a column, with members told apart by `key`.
    fn values<'a>(&'a self, column: Option<&Column>, key: &'a [Place]) -> HashSet<(MemberKey<'a>, Cell<'a>)> {
        let Some(column) = column else { return HashSet::new() };
        let of = |name: &str| {
            let field = self.table.position(name);
            self.table
                .rows()
                .map(move |row| (MemberKey { row, places: key }, field.and_then(|field| row.cell(field))))
        };
        let previous = (column.change == Change::Type3).then(|| of(&column.previous_column));
        of(&column.name).chain(previous.into_iter().flatten().filter(|(_, value)| value.is_some())).collect()
    }

    fn places(&self, names: &[&str]) -> Vec<Place> {
        names.iter().map(|name| Place::exact(self.table.position(name))).collect()
    }
}
