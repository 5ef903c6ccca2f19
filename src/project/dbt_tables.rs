//! Where a dbt snapshot and its source are in the warehouse of a profile's target.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::model::{Connection, ConnectionName, DbtSnapshot, DbtSource, Model, SnapshotFile, TableName};
use crate::snapshot::Remembered;
use crate::warehouse::{self, Output};

pub struct DbtTables {
    pub connection: Connection,
    pub stage: TableName,
    pub table: TableName,
}

#[derive(Deserialize)]
struct Manifest {
    nodes: BTreeMap<String, Relation>,
    sources: BTreeMap<String, Relation>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Relation {
    name: String,
    source_name: Option<String>,
    schema: Option<String>,
    alias: Option<String>,
    identifier: Option<String>,
    config: Config,
}

#[derive(Clone, Default, Deserialize)]
struct Config {
    schema: Option<String>,
}

impl DbtTables {
    /// `None` if the user has an address under that name, or the profile has no such target.
    pub fn of(
        snapshot: &DbtSnapshot,
        model: &Model,
        name: &ConnectionName,
        is_given: bool,
    ) -> Result<Option<Self>> {
        let found = snapshot
            .project
            .as_ref()
            .zip(snapshot.profile.as_ref())
            .filter(|_| !warehouse::has_address(name));
        let target = found.map(|(project, profile)| warehouse::find_target(project, profile, name, is_given));
        let Some(target) = target.transpose()?.flatten() else { return Ok(None) };
        let usual = Output::of(&target)?.schema()?;
        let schema = |custom: &Option<String>| {
            custom.as_ref().map_or(usual.clone(), |custom| format!("{usual}_{custom}"))
        };
        // A name that has its schema already was given under `meta`, or by `target_schema`.
        let stage = match (&snapshot.source, &model.stage.0[..]) {
            (Some(DbtSource::Source(source, table)), [first, second])
                if [source, table] == [first, second] =>
            {
                let node = relation(&target.project, Some(source), table)?;
                vec![node.schema.unwrap_or(source.clone()), node.identifier.unwrap_or(table.clone())]
            }
            (_, [bare]) => {
                let node = relation(&target.project, None, bare)?;
                vec![schema(&node.config.schema), node.alias.unwrap_or(bare.clone())]
            }
            (_, parts) => parts.to_vec(),
        };
        let table = match &model.table.0[..] {
            [bare] => vec![schema(&snapshot.custom_schema), bare.clone()],
            parts => parts.to_vec(),
        };
        Ok(Some(Self {
            stage: TableName(stage),
            table: TableName(table),
            connection: Connection::Dbt(target),
        }))
    }
}

/// What the project's manifest says of a model or a source's table. Without one, dbt's defaults hold.
fn relation(project: &Path, source: Option<&String>, name: &str) -> Result<Relation> {
    static KNOWN: Remembered<(Option<String>, String), Relation> = Remembered::keeping(64);
    let file = SnapshotFile::new(project.join("target/manifest.json"), Default::default());
    if !file.path.is_file() {
        return Ok(Relation::default());
    }
    KNOWN.get(&file, (source.cloned(), name.to_owned()), || {
        let manifest = std::fs::read(&file.path)
            .map_err(anyhow::Error::from)
            .and_then(|it| Ok(serde_json::from_slice(&it)?));
        let Manifest { nodes, sources } =
            manifest.with_context(|| format!("cannot read {}", file.path.display()))?;
        let mut relations = nodes.into_values().chain(sources.into_values());
        Ok(relations.find(|it| it.name == name && it.source_name.as_ref() == source).unwrap_or_default())
    })
}
