//! The files that a model reads.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::dated::Dated;
use crate::model::{Address, Model};

/// Refuses to write where the user keeps a model, a snapshot or an override.
pub fn ensure_not_an_input<'a>(
    out: &Path,
    model: &Model,
    others: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    let snapshots =
        [&model.snapshots.source, &model.snapshots.target].into_iter().flatten().map(|file| &file.path);
    let named = snapshots
        .chain(model.overrides.values())
        .cloned()
        .chain(others.into_iter().map(|path| Address::of(path).file));
    let is_input = named.chain(facts_and_history(model)).any(|input| is_same_regular_file(&input, out));
    ensure!(
        !is_input,
        "{} is an input of this model, and inputs are never written to; choose another name",
        out.display()
    );
    Ok(())
}

/// The extracts of a model's fact tables, and its dated snapshots.
pub fn facts_and_history(model: &Model) -> Vec<PathBuf> {
    let facts = model.facts.iter().filter_map(|facts| Some(facts.file.as_ref()?.path.clone()));
    facts
        .chain(Dated::list(&model.snapshots.history).unwrap_or_default().into_iter().map(|it| it.path))
        .collect()
}

/// Hard links count. Only regular files are opened to tell, since opening a pipe would wait for its writer.
fn is_same_regular_file(a: &Path, b: &Path) -> bool {
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}
