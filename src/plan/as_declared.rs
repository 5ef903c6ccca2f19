//! A model's live tables under their own types, to be saved as files.

use anyhow::Result;
use itertools::Itertools;

use super::download::Download;
use crate::migration::possible_renames;
use crate::model::{DeclaredColumn, Model};
use crate::progress::Progress;
use crate::snapshot;
use crate::table::{Field, Table};
use crate::value::ValueType;
use crate::words::same_name;

/// The source and the target, where they are live. Read with the model, the files give what the tables do.
pub fn as_declared(model: &Model, progress: &Progress) -> Result<Vec<Option<Table>>> {
    let snapshots = &model.snapshots;
    let Download { texts, sampler, .. } =
        Download::of(model, [snapshots.source.as_ref(), snapshots.target.as_ref()], progress)?;
    let staged =
        model.stage_columns().into_iter().map(|column| (column.name, column.value_type)).collect_vec();
    let mut stored = model.layout().into_iter().map(|column| (column.name, column.value_type)).collect_vec();
    let former =
        possible_renames(model).filter_map(|(old, new)| Some((old, stored.iter().find(|it| it.0 == new)?.1)));
    stored.extend(former.collect_vec());

    let typed = |texts: Table, modelled: &[(String, ValueType)], is_stage| {
        let declared = texts.origin.declared.iter().flat_map(|table| &table.columns);
        let in_model =
            |name: &str| modelled.iter().find(|(modelled, _)| same_name(modelled, name)).map(|it| it.1);
        let fields =
            declared.map(|it| Field::new(&it.name, saved_type(it, in_model(&it.name)))).collect_vec();
        let table = snapshot::typed(None, &texts, &fields, progress)?;
        match &sampler {
            Some(sampler) => sampler.choose(table, is_stage),
            None => Ok(table),
        }
    };
    let sides = texts.into_iter().zip([(&staged, true), (&stored, false)]);
    sides
        .map(|(texts, (modelled, is_stage))| texts.map(|texts| typed(texts, modelled, is_stage)).transpose())
        .collect()
}

/// What the model compares as text keeps the engine's spelling.
fn saved_type(column: &DeclaredColumn, in_model: Option<ValueType>) -> ValueType {
    match (column.value_type, in_model) {
        (None, _) | (_, Some(ValueType::Text(_) | ValueType::Other)) | (Some(ValueType::Text(_)), _) => {
            ValueType::TEXT
        }
        (Some(declared), _) => declared,
    }
}
