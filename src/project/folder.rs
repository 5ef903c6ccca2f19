//! The models of a folder, each beside the one that it was in the base.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::base::{Base, Baseline, at_revision};
use super::git::Committed;
use super::models::{any_models_in, is_searched, models_in};
use super::withheld::open_for_review;
use crate::model::{Address, ModelFile};

pub struct Entry {
    pub path: PathBuf,
    /// `None` for a deleted model, and an error if the model or its base cannot be read.
    pub found: Result<Option<Present>>,
}

pub struct Present {
    pub file: ModelFile,
    pub baseline: Option<Baseline>,
}

/// A model of the base, under the path that it would have in the folder.
struct Former {
    path: PathBuf,
    base: Base,
    file: Result<ModelFile>,
    table: Option<String>,
}

/// The folder's models and then the deleted ones. A base is a revision or another folder.
pub fn entries_in(folder: &Path, base: Option<&Base>) -> Result<Vec<Entry>> {
    let Some(base) = base else {
        let entry = |path: PathBuf| Entry {
            found: open_for_review(&path).map(|file| Some(Present { file, baseline: None })),
            path,
        };
        return Ok(models_in(folder)?.into_iter().map(entry).collect());
    };
    let paths = any_models_in(folder)?;
    let mut formers = formers(folder, base, &paths)?;
    if formers.is_empty() {
        models_in(folder)?;
    }
    let files = paths.iter().map(|path| open_for_review(path)).collect_vec();
    let tables = files.iter().map(table_of).collect_vec();

    // History belongs to a table, so a model whose file is moved or renamed is still held against its base.
    let mut partners = paths.iter().map(|_| None).collect_vec();
    for (needs_path, needs_table) in [(true, true), (false, true), (true, false)] {
        for at in 0..paths.len() {
            let fits = |former: &Former| {
                (!needs_path || former.path == paths[at])
                    && (!needs_table || (tables[at].is_some() && former.table == tables[at]))
            };
            if partners[at].is_none() {
                partners[at] = formers.iter().position(fits).map(|found| formers.remove(found));
            }
        }
    }
    let present = |(path, file, partner): (PathBuf, Result<ModelFile>, Option<Former>)| {
        let baseline = partner.map_or(Ok((base.clone(), None)), |it| Ok((it.base, Some(it.file?))));
        Entry {
            path,
            found: file.and_then(|file| baseline.map(|it| Some(Present { file, baseline: Some(it) }))),
        }
    };
    let deleted = formers.into_iter().map(|former| Entry { path: former.path, found: Ok(None) });
    Ok(itertools::izip!(paths, files, partners).map(present).chain(deleted).collect())
}

fn table_of(file: &Result<ModelFile>) -> Option<String> {
    Some(file.as_ref().ok()?.model(&[]).ok()?.table.to_string().to_lowercase())
}

fn formers(folder: &Path, base: &Base, present: &[PathBuf]) -> Result<Vec<Former>> {
    let places: Vec<(PathBuf, Base)> = match base {
        Base::File(other) => {
            ensure!(
                other.is_dir(),
                "the base of a folder is git:REV or another folder, and {base} is neither"
            );
            let place = |path: PathBuf| Ok((folder.join(path.strip_prefix(other)?), Base::File(path)));
            any_models_in(other)?.into_iter().map(place).collect::<Result<_>>()?
        }
        Base::Git(revision) => {
            let earlier = changed_models(folder, revision).with_context(|| format!("in the base, {base}"))?;
            present.iter().cloned().chain(earlier).unique().map(|path| (path, base.clone())).collect()
        }
    };
    let former = |(path, base): (PathBuf, Base)| {
        let file = base.open(&path).transpose()?;
        Some(Former { table: table_of(&file), path, base, file })
    };
    // A snapshot has another address once its file holds a second one.
    let identity = |it: &Former| {
        it.table.clone().map(|table| (Address::of(&it.path).file, table)).ok_or(it.path.clone())
    };
    Ok(places.into_iter().filter_map(former).unique_by(identity).collect())
}

/// The models that the revision has in the files which have changed or gone since.
fn changed_models(folder: &Path, revision: &str) -> Result<Vec<PathBuf>> {
    let files = Committed::changed_in(folder, revision)?.into_iter().filter(|path| is_searched(folder, path));
    Ok(files.flat_map(|path| ModelFile::addresses_when(&path, &|path| at_revision(path, revision))).collect())
}
