//! From what a user names on the command line to the models that are reviewed.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::boundary::Boundary;
use super::columns;
use super::dated::Dated;
use super::dbt_tables::DbtTables;
use crate::migration::former_positions;
use crate::model::{
    Connection, DbtSource, Edit, Extent, Fill, LiveTable, Model, ModelFile, SnapshotFile, Snapshots,
    TableName,
};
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
    /// The dated snapshots of a replay.
    pub history: Vec<PathBuf>,
    pub load_time: Option<Moment>,
    pub max_missing: Option<String>,
    /// Names and values, as they were typed.
    pub parameters: Vec<(String, String)>,
}

impl Adjustments {
    /// Refuses an override outside the model's repository, since its text would be printed.
    pub fn model(&self, file: &ModelFile, edits: &[Edit]) -> Result<Model> {
        let model = self.apply(&*self.fitted(file)?, edits)?;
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

    /// A tool's own file with the columns of its snapshots, and any other as it is.
    pub fn fitted<'a>(&self, file: &'a ModelFile) -> Result<Cow<'a, ModelFile>> {
        match file.tools_name() {
            Some(_) => self.fitted_to(file, &self.apply(file, &[])?.snapshots),
            None => Ok(Cow::Borrowed(file)),
        }
    }

    fn fitted_to<'a>(&self, file: &'a ModelFile, snapshots: &Snapshots) -> Result<Cow<'a, ModelFile>> {
        if file.tools_name().is_none() {
            return Ok(Cow::Borrowed(file));
        }
        let source = snapshots.source.clone();
        let sources = match &source {
            Some(source) if self.history.is_empty() => vec![source.clone()],
            _ if snapshots.history.is_empty() => Vec::new(),
            _ => {
                let like_source =
                    |dated: Dated| SnapshotFile::new(dated.path, source.clone().unwrap_or_default().options);
                Dated::list(&snapshots.history)?.into_iter().map(like_source).collect()
            }
        };
        // A file's header becomes the model's columns, which every report prints.
        let boundary = Boundary::around(file.path());
        let is_given =
            |path: &PathBuf| [&self.source, &self.target].into_iter().flatten().any(|it| it == path);
        let mut paths = sources
            .iter()
            .filter(|_| self.history.is_empty())
            .chain(&snapshots.target)
            .filter(|file| file.is_on_disk())
            .map(|file| &file.path);
        if let Some(path) = paths.find(|path| !is_given(path) && boundary.excludes(path)) {
            bail!("{} lies outside {boundary}; to read it, name it on the command line", path.display());
        }
        Ok(Cow::Owned(file.with_columns(&columns::seen_in(&sources, snapshots.target.as_ref())?)?))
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
        let [stage, table] = self.connected_tables(file, &model)?;
        model.snapshots = Snapshots {
            source: snapshot(&model, &model.stage, stage, &model.snapshots.source, &self.source)?,
            target: snapshot(&model, &model.table, table, &model.snapshots.target, &self.target)?,
            load_time: self.load_time.or(model.snapshots.load_time),
            history: if self.history.is_empty() { &model.snapshots.history } else { &self.history }.clone(),
            extent: self.extent,
            sampled_by: model.keys().cloned().collect(),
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

    /// The stage and the dimension, if the model has a connection.
    fn connected_tables(&self, file: &ModelFile, model: &Model) -> Result<[Option<LiveTable>; 2]> {
        let Some(name) = &model.connection else { return Ok([None, None]) };
        let snapshot = file.dbt_snapshot();
        let in_profile =
            snapshot.as_ref().map(|it| DbtTables::of(it, model, name, self.connection.is_some()));
        let (connection, stage, table) = match in_profile.transpose()?.flatten() {
            Some(DbtTables { connection, stage, table }) => (connection, stage, table),
            None => (Connection::Named(name.clone()), model.stage.clone(), model.table.clone()),
        };
        let has_query = snapshot.is_some_and(|it| matches!(it.source, Some(DbtSource::Query(_))));
        let names_a_stage = model.stage.0 != [format!("stg_{}", model.name)];
        ensure!(
            !has_query || names_a_stage || self.source.is_some() || !self.history.is_empty(),
            "only dbt can run this snapshot's query; pass --source, or name a table with its rows as `stage` under `meta.scdtui`"
        );
        Ok([&stage, &table].map(|it| Some(model.live_table(connection.clone(), it))))
    }

    /// The snapshots that `file` would name if it were at `path`.
    pub fn snapshots(&self, file: &ModelFile, path: &Path) -> Result<Snapshots> {
        Ok(self.as_if_at(file, path)?.snapshots)
    }

    pub fn as_if_at(&self, file: &ModelFile, path: &Path) -> Result<Model> {
        self.apply(&file.moved_to(path), &[])
    }

    /// The other side of a diff. It has the proposal's snapshots, facts and load time, and so it knows the
    /// new name of a renamed column too.
    pub fn base_model(&self, file: &ModelFile, proposed: &Model) -> Result<Model> {
        let (snapshots, facts) = (proposed.snapshots.clone(), proposed.facts.clone());
        let mut base =
            Model { snapshots, facts, ..self.apply(&*self.fitted_to(file, &proposed.snapshots)?, &[])? };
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
    connected: Option<LiveTable>,
    own: &Option<SnapshotFile>,
    given: &Option<PathBuf>,
) -> Result<Option<SnapshotFile>> {
    let mut file = match (given, connected, own) {
        (Some(path), ..) => SnapshotFile::new(path, own.clone().unwrap_or_default().options),
        (None, Some(live), _) => SnapshotFile::of_table(live),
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
