//! The dbt project around a snapshot's file.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::layer::{Layer, Setting, Source, Syntax};
use super::{block, yaml};
use crate::model::file::stored::{Reader, on_disk};
use crate::model::file::tree::Node;

pub const PROJECT_FILE: &str = "dbt_project.yml";

#[derive(Clone, Debug)]
pub struct Project {
    pub folder: PathBuf,
    pub profile: Option<String>,
    /// The kind of warehouse, if the project keeps its `profiles.yml` beside it.
    pub adapter: Option<String>,
    /// Those of `dbt_project.yml` that reach the snapshot, the most general first.
    pub settings: Vec<Setting>,
    /// The YAML entry of a block, or the block of an entry that has no `relation`.
    pub other_half: Option<Layer>,
}

/// The nearest folder above `path` that has a file of this name.
pub fn folder_with(name: &str, path: &Path) -> Option<PathBuf> {
    let whole = Path::new(".").join(path).with_file_name(".").canonicalize().ok()?;
    // A short path reads better in a message.
    let is_plain = !path.components().any(|part| part == Component::ParentDir);
    let written = path.ancestors().skip(1).filter(|_| is_plain);
    written.chain(whole.ancestors()).find(|folder| folder.join(name).is_file()).map(Path::to_owned)
}

impl Project {
    pub fn around(own: &Layer, read: Reader) -> Result<Option<Self>> {
        let Some(folder) = folder_with(PROJECT_FILE, &own.source.path) else { return Ok(None) };
        let Some(source) = Source::read(&folder.join(PROJECT_FILE), read)? else { return Ok(None) };
        let document =
            yaml::parse(&source.text).with_context(|| format!("cannot read {}", source.path.display()))?;
        let text = |key| document.get(key).and_then(Node::text).map(str::to_owned);
        let folders = [("snapshot-paths", "snapshots"), ("model-paths", "models")].map(|(key, usual)| {
            let given = document.get(key).and_then(Node::items);
            let names = given.map_or(vec![usual], |items| items.iter().filter_map(Node::text).collect());
            let is_inside = |name: &&str| {
                Path::new(name)
                    .components()
                    .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
            };
            names.into_iter().filter(is_inside).map(|name| folder.join(name)).collect::<Vec<_>>()
        });
        let folders = folders.concat();
        let other_half = other_half(own, &folders, read)?;
        let defining = other_half.as_ref().filter(|other| other.syntax == Syntax::Block).unwrap_or(own);
        let path: Vec<_> = text("name").into_iter().chain(names_within(defining, &folders)).collect();
        let profile = text("profile");
        Ok(Some(Self {
            adapter: profile.as_ref().and_then(|profile| adapter(&folder, profile)),
            settings: yaml::project_settings(&source, document, &path),
            folder,
            profile,
            other_half,
        }))
    }

    #[must_use]
    pub fn without_settings(self) -> Self {
        Self { settings: Vec::new(), other_half: None, ..self }
    }
}

/// How `dbt_project.yml` reaches a snapshot: by its folders, by the file of a block, and by its name.
fn names_within(layer: &Layer, folders: &[PathBuf]) -> Vec<String> {
    let real = |path: &Path| path.canonicalize().ok();
    let file = &layer.source.path;
    let parent = real(&Path::new(".").join(file).with_file_name("."));
    let within =
        folders.iter().find_map(|folder| Some(parent.as_ref()?.strip_prefix(real(folder)?).ok()?.to_owned()));
    let stem = file.file_stem().filter(|_| layer.syntax == Syntax::Block);
    let names = within.iter().flatten().chain(stem).map(|name| name.to_string_lossy().into_owned());
    names.chain([layer.name.clone()]).collect()
}

fn other_half(own: &Layer, folders: &[PathBuf], read: Reader) -> Result<Option<Layer>> {
    let endings: &[&str] = match own.syntax {
        Syntax::Block => &["yml", "yaml"],
        _ if own.get("relation").is_none() => &["sql"],
        _ => return Ok(None),
    };
    let names = |source: &Source| match own.syntax {
        Syntax::Block => yaml::names(source).unwrap_or_default(),
        _ => block::names(&source.text),
    };
    let entries = folders.iter().flat_map(|folder| WalkDir::new(folder).sort_by_file_name()).flatten();
    let mut paths = entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
    let has_it = |path: &PathBuf| {
        let text =
            endings.iter().any(|ending| path.extension() == Some(ending.as_ref())).then(|| on_disk(path));
        matches!(text, Some(Ok(Some(text))) if text.contains(&own.name) && names(&Source::new(path, &text)).contains(&own.name))
    };
    match paths.find(has_it).map(|path| Source::read(&path, read)).transpose()?.flatten() {
        Some(source) if own.syntax == Syntax::Block => Ok(yaml::layer(&source, &own.name)),
        Some(source) => block::layer(&source, &own.name),
        None => Ok(None),
    }
}

/// A profile holds passwords, so nothing else of it is kept, and no mistake in it is quoted.
fn adapter(folder: &Path, profile: &str) -> Option<String> {
    let profiles = yaml::parse(&on_disk(&folder.join("profiles.yml")).ok()??).ok()?;
    let outputs = profiles.at(&[profile, "outputs"])?;
    let target = profiles.at(&[profile, "target"]).and_then(|target| outputs.get(target.text()?));
    Some(target.or(Some(&outputs.entries()?.first()?.1))?.get("type")?.text()?.to_owned())
}
