//! The customer sample, built into the program.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

macro_rules! embedded {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../", $path)))),*]
    };
}

/// Each file's path and text. The model is first.
const FILES: &[(&str, &str)] = embedded![
    "models/customer.yaml",
    "sample-data/customer/source.csv",
    "sample-data/customer/target.csv",
    "sample-data/customer/sales.csv",
    "sample-data/customer/history/2025-07-01.csv",
    "sample-data/customer/history/2025-08-01.csv",
    "sample-data/customer/history/2025-09-01.csv",
    "sample-data/customer/history/2025-10-01.csv",
    "sample-data/customer/history/2025-11-01.csv",
    "sample-data/customer/history/2025-12-01.csv",
    "sample-data/customer/history/2026-01-01.csv",
    "sample-data/customer/history/2026-02-01.csv",
];

/// Writes the sample under `folder` and returns the model's path. If any of its files is there, writes none.
pub fn write_to(folder: &Path) -> Result<PathBuf> {
    let path_of = |name: &str| name.split('/').fold(folder.to_owned(), |path, part| path.join(part));
    for path in FILES.iter().map(|(name, _)| path_of(name)) {
        ensure!(path.symlink_metadata().is_err(), "{} already exists; choose another folder", path.display());
    }
    for (name, text) in FILES {
        let path = path_of(name);
        let parent = path.parent().unwrap_or(folder);
        fs::create_dir_all(parent).with_context(|| format!("cannot make the folder {}", parent.display()))?;
        crate::atomic::write_text(&path, text)?;
    }
    Ok(path_of(FILES[0].0))
}
