//! Finds the models in a folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::model::ModelFile;

/// The model files, dbt snapshots and Type 2 models of SQLMesh in a folder and below it, in order.
pub fn models_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let models = any_models_in(folder)?;
    ensure!(
        !models.is_empty(),
        "{} has no model, which is a .yaml file; `scdtui init SOURCE` drafts one",
        folder.display()
    );
    Ok(models)
}

/// The same, where there may be none.
pub(super) fn any_models_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_shown = |entry: &walkdir::DirEntry| entry.depth() == 0 || !is_passed_over(entry.path());
    let mut models = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let path = entry.with_context(|| format!("cannot read {}", folder.display()))?.into_path();
        models.extend(path.is_file().then(|| ModelFile::addresses_in(&path)).into_iter().flatten());
    }
    Ok(models)
}

/// Whether a search of `folder` would come to `path`, which need not exist.
pub(super) fn is_searched(folder: &Path, path: &Path) -> bool {
    !path.ancestors().take_while(|&step| step != folder).any(is_passed_over)
}

fn is_passed_over(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // dbt compiles copies of the snapshots into one, and installs other projects into the other.
    let is_dbts =
        ["target", "dbt_packages"].contains(&&*name) && path.with_file_name("dbt_project.yml").exists();
    name.starts_with('.') || is_dbts
}
