//! From what a user names on the command line to the models that are reviewed.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::boundary::Boundary;
use crate::migration::former_positions;
use crate::model::{Connection, Edit, Extent, Fill, Model, ModelFile, SnapshotFile, Snapshots, TableName};
use crate::value::{Moment, canonical};
use crate::words::same_name;

/// Settings for one run, which are never saved in the model.
#[derive(Clone, Debug, Default)]
pub struct Adjustments {
    pub source: Option<PathBuf>,
    pub target: Option<PathBuf>,
    /// As it was typed.
    pub connection: Option<String>,
    pub extent: Extent,
    pub load_time: Option<Moment>,
    pub max_missing: Option<String>,
    /// Names and values, as they were typed.
    pub parameters: Vec<(String, String)>,
}

impl Adjustments {
    /// Refuses an override outside the model's repository, since its text would be printed.
    pub fn model(&self, file: &ModelFile, edits: &[Edit]) -> Result<Model> {
        let model = self.apply(file, edits)?;
        for (dialect, path) in &model.overrides {
            let boundary = Boundary::around(file.path());
            ensure!(
                !boundary.excludes(path),
                "{}: the {dialect} override {} lies outside {boundary}, once links are resolved; \
                 move it beside the model",
                file.path().display(),
                path.display()
            );
        }
        Ok(model)
    }

    fn apply(&self, file: &ModelFile, edits: &[Edit]) -> Result<Model> {
        let limit = self
            .max_missing
            .clone()
            .map(|value| Edit::Setting { path: "rules.max_missing".to_owned(), value });
        let mut model = file.model(&limit.into_iter().chain(edits.iter().cloned()).collect::<Vec<_>>())?;
        if let Some(name) = &self.connection {
            model.connection = Some(name.parse()?);
        }
        model.snapshots = Snapshots {
            source: snapshot(&model, &model.stage, &model.snapshots.source, &self.source)?,
            target: snapshot(&model, &model.table, &model.snapshots.target, &self.target)?,
            load_time: self.load_time.or(model.snapshots.load_time),
            history: std::mem::take(&mut model.snapshots.history),
            extent: self.extent,
        };
        for column in &mut model.filled {
            let Fill::Parameter(name, value) = &mut column.fill else { continue };
            if let Some((_, given)) = self.parameters.iter().rfind(|(given, _)| same_name(given, name)) {
                *value =
                    Some(canonical(column.value_type, given).with_context(|| format!("--param {name}"))?);
            }
        }
        Ok(model)
    }

    /// The snapshots that `file` would name if it were at `path`.
    pub fn snapshots(&self, file: &ModelFile, path: &Path) -> Result<Snapshots> {
        Ok(self.apply(&ModelFile::from_text(path, file.text())?, &[])?.snapshots)
    }

    /// The other side of a diff. It has the proposal's snapshots, facts and load time, and so it knows the
    /// new name of a renamed column too.
    pub fn base_model(&self, file: &ModelFile, proposed: &Model) -> Result<Model> {
        let (snapshots, facts) = (proposed.snapshots.clone(), proposed.facts.clone());
        let mut base = Model { snapshots, facts, ..self.apply(file, &[])? };
        // An error would also refuse the change that moves such an override inside.
        base.overrides.retain(|_, path| !Boundary::around(file.path()).excludes(path));
        for (column, former) in proposed.columns.iter().zip(former_positions(proposed, &base)) {
            if let Some(old) =
                former.map(|at| &mut base.columns[at]).filter(|old| !same_name(&old.name, &column.name))
            {
                old.renamed_from.get_or_insert_with(|| column.name.clone());
            }
        }
        Ok(base)
    }
}

/// A file on the command line comes first, then the connection's table, and then the model's own file.
fn snapshot(
    model: &Model,
    table: &TableName,
    own: &Option<SnapshotFile>,
    given: &Option<PathBuf>,
) -> Result<Option<SnapshotFile>> {
    let mut file = match (given, &model.connection, own) {
        (Some(path), ..) => SnapshotFile::new(path, own.clone().unwrap_or_default().options),
        (None, Some(name), _) => {
            SnapshotFile::of_table(model.live_table(Connection::Named(name.clone()), table))
        }
        (None, None, Some(own)) => own.clone(),
        (None, None, None) => return Ok(None),
    };
    if file.is_duckdb() {
        let chosen = file.options.table.as_deref().map(str::parse).transpose()?;
        file.live =
            Some(model.live_table(Connection::File(file.path.clone()), chosen.as_ref().unwrap_or(table)));
    }
    Ok(Some(file))
}
