//! The earlier model that a change is held against: a file, or the model at a git revision.

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempPath;

use super::git::Committed;
use super::statement::{decode, override_script};
use crate::model::{Address, DialectName, Model, ModelFile};
use crate::sql::{Part, Request};

#[derive(Clone, Debug, PartialEq)]
pub enum Base {
    File(PathBuf),
    Git(String),
}

/// `--base`, and the model that it names; `None` if the model is new since then.
pub type Baseline = (Base, Option<ModelFile>);

impl Base {
    /// `None` if the model is new since that revision.
    pub fn open(&self, model_path: &Path) -> Result<Option<ModelFile>> {
        let Address { file, name } = Address::of(model_path);
        // The base may have more snapshots in that file than the one that is left.
        let name = name.or_else(|| Some(ModelFile::open(&file).ok()?.tools_name()?.to_owned()));
        let file = match self {
            Self::File(path) => {
                let given = Address::of(path);
                ModelFile::open(Address { name: given.name.or(name), ..given }.to_path()).map(Some)
            }
            Self::Git(revision) => match at_revision(&file, revision)? {
                Some(text) => ModelFile::earlier(&Address { file, name }.to_path(), text, &|path| {
                    settings_at(path, revision)
                }),
                None if ModelFile::is_manifest(&file) => {
                    bail!(
                        "git has no {} at {revision}; run `dbt parse` there, and give that manifest as the base",
                        file.display()
                    )
                }
                None => Ok(None),
            },
        };
        file.and_then(|file| file.map(|file| file.model(&[]).map(|_| file)).transpose())
            .with_context(|| format!("in the base, {self}"))
    }

    pub fn baseline(&self, model_path: &Path) -> Result<Baseline> {
        Ok((self.clone(), self.open(model_path)?))
    }

    pub fn file(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// A copy of a file as the base's revision has it, if git tracks the file and it has changed since.
    pub fn earlier_copy(&self, path: &Path) -> Result<Option<TempPath>> {
        let Self::Git(revision) = self else { return Ok(None) };
        // A snapshot may well lie in no repository, or in one without this revision.
        let Ok(Some(file)) = Committed::find(path, revision) else { return Ok(None) };
        if !file.has_changed()? {
            return Ok(None);
        }
        // The ending of the name tells the format.
        let mut copy = tempfile::Builder::new().suffix(path.file_name().unwrap_or_default()).tempfile()?;
        copy.write_all(&file.bytes()?)?;
        Ok(Some(copy.into_temp_path()))
    }

    /// The base model's SQL, with its override as it was then.
    pub fn statement(&self, model: &Model, request: &Request) -> Result<String> {
        let script = (request.part == Part::Load).then(|| self.override_script(model, request.dialect));
        script.flatten().unwrap_or_else(|| super::statement::generated(model, request))
    }

    /// The base model's override as it was then.
    pub fn override_script(&self, model: &Model, dialect: DialectName) -> Option<Result<String>> {
        match self {
            Self::File(_) => override_script(model, dialect),
            Self::Git(revision) => {
                Some(at_revision(model.overrides.get(&dialect)?, revision).map(Option::unwrap_or_default))
            }
        }
    }
}

pub(super) fn at_revision(path: &Path, revision: &str) -> Result<Option<String>> {
    Committed::find(path, revision)?.map(|file| decode(&file.bytes()?, path)).transpose()
}

/// A model can be a link into a repository from a folder that is in none.
fn settings_at(path: &Path, revision: &str) -> Result<Option<String>> {
    let is_in_repository = ModelFile::shared_places(path).any(|it| it.with_file_name(".git").exists());
    if is_in_repository || path.exists() { at_revision(path, revision) } else { Ok(None) }
}

impl FromStr for Base {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        ensure!(text != "git:", "name a revision, as in git:main");
        Ok(text
            .strip_prefix("git:")
            .map_or_else(|| Self::File(text.into()), |revision| Self::Git(revision.to_owned())))
    }
}

impl fmt::Display for Base {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Git(revision) => write!(f, "git:{revision}"),
        }
    }
}
