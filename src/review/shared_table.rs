//! Two models that load one table.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::model::{Address, Model};
use crate::plan::{Finding, Severity};

/// For the one of `models` that is at `path`. A model that is listed twice is one model.
pub fn shared_table(path: &Path, models: &[(PathBuf, Model)]) -> Option<Finding> {
    let identity = |path: &Path| {
        let Address { file, name } = Address::of(path);
        (file.canonicalize().unwrap_or(file), name)
    };
    let (_, model) = models.iter().find(|(own, _)| own == path)?;
    let sharing = models.iter().filter(|(_, other)| other.shares_table_with(model)).map(|(other, _)| other);
    let others =
        sharing.filter(|other| identity(other) != identity(path)).map(|it| it.display()).collect_vec();
    let message = format!("{} is also loaded by {}", model.table, others.iter().join(", "));
    let remedy =
        "Each load would undo or close what the other wrote. Keep one model, or give each its own `table`.";
    (!others.is_empty())
        .then(|| Finding::new(Severity::Error, "shared-table", others.len(), &message, remedy))
}
