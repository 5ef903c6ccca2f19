//! Finds the models in a folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::model::ModelFile;

/// The `.yaml` and `.yml` files in a folder and below it, in order.
pub fn models_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let mut models = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let path = entry.with_context(|| format!("cannot read {}", folder.display()))?.into_path();
        let is_yaml = path
            .extension()
            .is_some_and(|ending| ["yaml", "yml"].iter().any(|yaml| ending.eq_ignore_ascii_case(yaml)));
        models.extend((is_yaml && path.is_file() && !ModelFile::is_shared_settings(&path)).then_some(path));
    }
    ensure!(
        !models.is_empty(),
        "{} has no model, which is a .yaml file; `scdtui init SOURCE` drafts one",
        folder.display()
    );
    Ok(models)
}
