//! The SQL that a model deploys: its override, or else the generated script.

use std::path::Path;

use anyhow::{Context, Result};

use crate::model::{DialectName, Model, OtherColumns, Role, TableColumn};
use crate::snapshot;
use crate::sql::{self, Part, Request};

/// The model's own load for the dialect if it has one, else the generated script.
pub fn statement(model: &Model, request: &Request) -> Result<String> {
    match override_script(model, request.dialect).filter(|_| request.part == Part::Load) {
        Some(script) => script,
        None => generated(model, request),
    }
}

/// Only the target's header says which columns `rules.other_columns` is about.
pub(super) fn generated(model: &Model, request: &Request) -> Result<String> {
    let names_them = matches!(model.rules.other_columns, Some(OtherColumns::Carry | OtherColumns::Null));
    let request = &match request.part {
        // The script itself stops where it would need a column that it does not know.
        Part::Rollback | Part::RepairRollback => Request {
            stored_columns: stored_columns(model).and_then(Result::ok).unwrap_or_default(),
            ..request.clone()
        },
        _ => request.clone(),
    };
    if !names_them || !(request.part == Part::Load || request.part.is_about_repair()) {
        return sql::generate(model, request);
    }
    let names = stored_columns(model).context(
        "`rules.other_columns` needs the table's columns; add `snapshots.target` or pass --target, with a header at least",
    )??;
    sql::generate(
        &model.clone().with_other_columns(&names.iter().map(String::as_str).collect::<Vec<_>>()),
        request,
    )
}

/// `None` without a target.
fn stored_columns(model: &Model) -> Option<Result<Vec<String>>> {
    let target = model.snapshots.target.as_ref()?;
    // A flip changes the other columns of the layout, which only a file without a header needs.
    let is_expected = |it: &TableColumn| target.options.headerless || matches!(it.role, Role::Modelled(_));
    let expected: Vec<_> = model.layout().into_iter().filter(is_expected).map(|column| column.name).collect();
    Some(snapshot::column_names(target, &expected))
}

pub fn override_script(model: &Model, dialect: DialectName) -> Option<Result<String>> {
    let path = model.overrides.get(&dialect)?;
    let bytes = std::fs::read(path)
        .with_context(|| format!("cannot read {}, the {dialect} override", path.display()));
    Some(bytes.and_then(|bytes| decode(&bytes, path)))
}

pub(super) fn decode(bytes: &[u8], path: &Path) -> Result<String> {
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(bytes);
    anyhow::ensure!(!is_garbled, "{} is not UTF-8; save it in that encoding", path.display());
    Ok(text.into_owned())
}
