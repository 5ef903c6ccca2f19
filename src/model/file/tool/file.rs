//! Tells a tool's file from a model file, picks one snapshot in it, and gathers that snapshot's settings.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use itertools::Itertools;

use super::address::Address;
use super::dbt::{DbtSnapshot, Settings};
use super::layer::{Layer, Source, Syntax};
use super::outline::{Outline, SeenColumn};
use super::project::{PROJECT_FILE, Project, folder_with};
use super::{block, manifest, sqlmesh, yaml};
use crate::model::file::mistake::choices;
use crate::model::file::stored::Reader;
use crate::model::file::tree::Node;
use crate::words::visible;

#[derive(Clone, Debug)]
pub struct ToolFile {
    /// The file that was opened.
    pub(super) own: Layer,
    pub(super) outline: Outline,
    /// Those of the snapshots, and those that the file named when it was opened.
    pub(super) columns: Vec<SeenColumn>,
    pub is_manifest: bool,
    project: Option<Arc<Project>>,
    /// SQLMesh's default.
    dialect: Option<String>,
}

pub enum Found {
    Tool(Box<ToolFile>),
    /// A tool's file, but without the wanted snapshot. It has these.
    Others(Vec<String>),
    ModelFile,
}

impl ToolFile {
    /// `read` gives the project's other files.
    pub fn find(address: &Address, text: &str, read: Reader) -> Result<Found> {
        let path = &address.file;
        if path.ends_with(PROJECT_FILE) {
            bail!(
                "{} holds only the project's settings; open a snapshot's own file, or its folder",
                path.display()
            );
        }
        let is_manifest = manifest::is_manifest(path);
        let compiled = is_manifest.then(|| manifest::snapshots(text)).transpose();
        let compiled = compiled.with_context(|| format!("cannot read {}", path.display()))?;
        let names = match &compiled {
            Some(snapshots) => snapshots.iter().map(|(name, _)| name.clone()).collect(),
            None => names(&Source::new(path, text))?,
        };
        let name = match (&address.name, names.as_slice()) {
            (_, []) if !is_manifest && !is_sql(path) => return Ok(Found::ModelFile),
            (Some(name), _) if names.contains(name) => name,
            (None, [only]) => only,
            _ => return Ok(Found::Others(names)),
        };
        let text = compiled.iter().flatten().find(|(own, _)| own == name).map_or(text, |(_, yaml)| yaml);
        let own = layer(&Source::new(path, text), name)?;
        let (project, dialect) = match own.syntax {
            Syntax::Model => (None, sqlmesh::default_dialect(path)),
            // It has every setting already.
            _ if is_manifest => (Project::around(&own, read)?.map(Project::without_settings), None),
            _ => (Project::around(&own, read)?, None),
        };
        let outline = outline(&own, project.as_ref(), dialect.as_deref())?;
        let (columns, project) = (outline.columns(&[]), project.map(Arc::new));
        Ok(Found::Tool(Box::new(Self { own, outline, columns, is_manifest, project, dialect })))
    }

    pub fn name(&self) -> &str {
        &self.own.name
    }

    /// For a manifest, the YAML that stands for its snapshot.
    pub fn text(&self) -> &str {
        &self.own.source.text
    }

    pub fn tree(&self) -> Result<Node> {
        self.outline.tree(&self.columns)
    }

    pub fn tracks_every_column(&self) -> bool {
        self.outline.tracked.is_none()
    }

    #[must_use]
    pub fn with_columns(&self, seen: &[SeenColumn]) -> Self {
        Self { columns: self.outline.columns(seen), ..self.clone() }
    }

    pub fn dbt(&self) -> Option<DbtSnapshot> {
        (self.own.syntax != Syntax::Model).then(|| self.dbt_settings().place())
    }

    /// The files that its settings come from, beside its own.
    pub fn other_files(&self) -> Vec<PathBuf> {
        let of_project = |project: &Arc<Project>| {
            let half = project.other_half.as_ref().map(|half| half.source.path.clone());
            [project.folder.join(PROJECT_FILE)].into_iter().chain(half)
        };
        self.project.iter().flat_map(of_project).collect()
    }

    pub(super) fn dbt_settings(&self) -> Settings<'_> {
        settings(&self.own, self.project.as_deref())
    }

    /// Its own settings from another text. The outline stays, since that text may be half edited.
    pub(super) fn set_text(&mut self, text: &str) -> Result<()> {
        self.own = layer(&Source::new(&self.own.source.path, text), &self.own.name)?;
        Ok(())
    }

    pub(super) fn read_outline(&mut self) -> Result<()> {
        self.outline = outline(&self.own, self.project.as_deref(), self.dialect.as_deref())?;
        Ok(())
    }
}

impl Found {
    /// Why `address` opens nothing in a file with these snapshots.
    pub fn refusal(address: &Address, names: &[String]) -> anyhow::Error {
        let (file, listed) = (address.file.display(), || names.iter().map(String::as_str));
        let message = match (&address.name, names.first()) {
            (_, None) => format!(
                "{file} holds no dbt snapshot and no SQLMesh model; for a CREATE TABLE, run `scdtui init --ddl {file}`"
            ),
            (Some(name), _) => format!("{file} has no snapshot `{name}`; {}", choices(name, listed())),
            (None, Some(first)) => {
                format!(
                    "{file} has several snapshots, so name one, as in {file}#{first}; {}",
                    choices("", listed())
                )
            }
        };
        anyhow::anyhow!("{}", visible(&message))
    }
}

pub fn is_sql(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("sql"))
}

fn names(source: &Arc<Source>) -> Result<Vec<String>> {
    Ok(match is_sql(&source.path) {
        true => sqlmesh::layer(source)?.map_or_else(|| block::names(&source.text), |model| vec![model.name]),
        false => yaml::names(source)?,
    })
}

/// The snapshots that a file in a folder adds. An entry that only describes a block is left to that block.
pub fn addresses_in(path: &Path, text: &str) -> Vec<PathBuf> {
    let source = Source::new(path, text);
    // Opening a file that cannot be read says what is wrong with it.
    let Ok(names) = names(&source) else { return vec![path.to_owned()] };
    let entries =
        if is_in_a_project(path) { yaml::snapshots(&source).unwrap_or_default() } else { Vec::new() };
    let described: HashSet<_> =
        entries.iter().filter(|it| it.get("relation").is_none()).filter_map(yaml::name_of).collect();
    let has_no_history =
        matches!(sqlmesh::layer(&source), Ok(Some(model)) if sqlmesh::strategy(&model).is_none());
    let is_snapshot = |name: &&String| !has_no_history && !described.contains(name.as_str());
    let address =
        |name: &String| Address { file: path.to_owned(), name: (names.len() > 1).then(|| name.clone()) };
    names.iter().filter(is_snapshot).map(|name| address(name).to_path()).collect()
}

/// Whether the YAML around `path` is apt to be dbt's or SQLMesh's.
pub fn is_in_a_project(path: &Path) -> bool {
    folder_with(PROJECT_FILE, path).is_some() || sqlmesh::default_dialect(path).is_some()
}

fn layer(source: &Arc<Source>, name: &str) -> Result<Layer> {
    let layer = match is_sql(&source.path) {
        true => sqlmesh::layer(source)
            .transpose()
            .or_else(|| block::layer(source, name).transpose())
            .transpose()?,
        false => yaml::layer(source, name),
    };
    layer.with_context(|| format!("{} has no snapshot {}", source.path.display(), visible(name)))
}

fn settings<'a>(own: &'a Layer, project: Option<&'a Project>) -> Settings<'a> {
    let layers = [own].into_iter().chain(project.and_then(|project| project.other_half.as_ref()));
    Settings { layers: layers.sorted_by_key(|layer| layer.syntax != Syntax::Block).collect(), project }
}

fn outline(own: &Layer, project: Option<&Project>, dialect: Option<&str>) -> Result<Outline> {
    match own.syntax {
        Syntax::Model => sqlmesh::outline(own, dialect),
        _ => settings(own, project).outline(),
    }
}
