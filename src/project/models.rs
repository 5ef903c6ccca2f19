//! Finds the models in a folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::model::ModelFile;

/// The model files, dbt snapshots and Type 2 models of SQLMesh in a folder and below it, in order.
pub fn models_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_shown = |entry: &walkdir::DirEntry| {
        // dbt compiles copies of the snapshots into one, and installs other projects into the other.
        let is_dbts = ["target", "dbt_packages"].iter().any(|name| entry.file_name() == *name)
            && entry.path().with_file_name("dbt_project.yml").exists();
        entry.depth() == 0 || !(entry.file_name().to_string_lossy().starts_with('.') || is_dbts)
    };
    let mut models = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let path = entry.with_context(|| format!("cannot read {}", folder.display()))?.into_path();
        models.extend(path.is_file().then(|| ModelFile::addresses_in(&path)).into_iter().flatten());
    }
    ensure!(
        !models.is_empty(),
        "{} has no model, which is a .yaml file; `scdtui init SOURCE` drafts one",
        folder.display()
    );
    Ok(models)
}
