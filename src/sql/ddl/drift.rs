//! Where a live table is not what `--part create` would make of the model. Its names are compared elsewhere.

use itertools::Itertools;

use super::columns;
use crate::migration::{old_name, renames};
use crate::model::HousekeepingColumn::{SurrogateKey, ValidFrom, ValidTo};
use crate::model::{Declared, DeclaredColumn, DeclaredTable, Fill, Filler, Limit, Model, Role, TableColumn};
use crate::sql::context::SqlContext;
use crate::sql::request::Request;
use crate::value::ValueType;

#[derive(Clone, Debug, PartialEq)]
pub struct Drift {
    /// A clause, such as `city is varchar(20) in the table and text(50) in the model`.
    pub words: String,
    /// Whether a load could fail, or write other values than the preview's.
    pub is_harmful: bool,
    /// The model's column and the stored one, if a change of type settles it.
    pub retype: Option<(TableColumn, TableColumn)>,
}

pub fn drift(model: &Model, table: &DeclaredTable) -> Vec<Drift> {
    // Another tool makes and changes its own table.
    if model.loader.is_some() {
        return Vec::new();
    }
    let cx = &SqlContext::new(model, &Request { dialect: table.dialect, ..Request::default() });
    let renamed = renames(model, &table.columns.iter().map(|column| &*column.name).collect_vec());
    let of_column = |column: &TableColumn| {
        let name = old_name(&renamed, &column.name);
        let stored = table.column(name)?;
        let spelled = if cx.quoted(name) == name { table.dialect.folded(name) } else { name.to_owned() };
        let is_misspelt = spelled != stored.name && table.dialect.would_fold("aA");
        let case = is_misspelt
            .then(|| (format!("is spelt {} in the table, so check `quote_names`", stored.name), true));
        let others =
            [case, nullability(cx, column, stored), filling(cx, column, stored)].into_iter().flatten();
        let other =
            |(words, is_harmful)| Drift { words: format!("{name} {words}"), is_harmful, retype: None };
        Some(type_drift(cx, table, column, stored).into_iter().chain(others.map(other)).collect_vec())
    };
    cx.layout.iter().filter_map(of_column).flatten().collect()
}

fn type_drift(
    cx: &SqlContext,
    table: &DeclaredTable,
    column: &TableColumn,
    stored: &DeclaredColumn,
) -> Option<Drift> {
    // An engine with no types of its own takes any value anywhere. A model gives no type for the table's other columns.
    if cx.dialect.types.native.is_empty()
        || matches!(column.role, Role::Filled(at) if cx.model.filled[at].position.is_none())
    {
        return None;
    }
    let Some((spelling, value_type)) = stored.type_name.clone().zip(stored.value_type) else {
        let words = format!("{} has a type that the catalog does not tell", column.name);
        return Some(Drift { words, is_harmful: true, retype: None });
    };
    let declaration = columns::type_name(cx, column);
    let mut wanted = DeclaredColumn::typed(&column.name, &declaration, table.dialect).ok()?;
    let is_typed = match column.role {
        Role::Housekeeping(purpose) => cx.model.housekeeping.types.contains_key(&purpose),
        _ => true,
    };
    if !is_typed && !matches!(column.role, Role::Housekeeping(ValidFrom | ValidTo)) {
        // The load asks only for a column of that kind.
        wanted.limit = stored.limit;
    }
    let is_harmful =
        !holds(stored, &wanted) && (is_typed || !(value_type.is_text() && column.value_type.is_text()));
    let is_same =
        holds(&wanted, stored) && (stored.is_zoned, stored.is_padded) == (wanted.is_zoned, wanted.is_padded);
    let words =
        format!("{} is {spelling} in the table and {} in the model", column.name, declaration.to_lowercase());
    let declared = Declared {
        spelling: Some(spelling),
        is_zoned: stored.is_zoned,
        limit: stored.limit,
        ..Declared::default()
    };
    let retype = Some((column.clone(), TableColumn { value_type, declared, ..column.clone() }));
    (is_harmful || (is_typed && !is_same)).then_some(Drift { words, is_harmful, retype })
}

/// Whether a column takes every value of another as it is.
fn holds(wide: &DeclaredColumn, narrow: &DeclaredColumn) -> bool {
    let is_single = |column: &DeclaredColumn| {
        column.type_name.as_ref().is_some_and(|name| ["real", "float4"].contains(&&*name.to_lowercase()))
    };
    let is_within_limit = match (wide.limit, narrow.limit) {
        (None, _) => true,
        (Some(Limit::Range(least, most)), Some(Limit::Range(from, to))) => least <= from && to <= most,
        (Some(Limit::Decimals(most)), Some(Limit::Decimals(needed))) => needed <= most,
        (Some(Limit::Bytes(most)), Some(Limit::Bytes(needed))) => needed <= most,
        (Some(Limit::Ticks), Some(Limit::Decimals(0))) => true,
        (limit, other) => limit == other || narrow.value_type == Some(ValueType::Date),
    };
    let types = wide.value_type.zip(narrow.value_type);
    is_within_limit
        && types.is_some_and(|(wide, narrow)| wide.holds(narrow))
        && (is_single(narrow) || !is_single(wide))
}

fn nullability(cx: &SqlContext, column: &TableColumn, stored: &DeclaredColumn) -> Option<(String, bool)> {
    let (words, is_harmful) = match (stored.not_null, column.role) {
        (true, Role::Housekeeping(ValidTo)) if cx.model.timeline.open_end.is_none() => {
            ("cannot be NULL in the table, but the model has no `timeline.open_end`", true)
        }
        (true, Role::Previous(_)) => {
            ("cannot be NULL in the table, but a new member has no previous value", true)
        }
        (true, Role::Modelled(_)) if !column.declared.not_null && !columns::is_key(cx, column) => {
            ("cannot be NULL in the table, but the model lacks `not_null`", false)
        }
        (false, _) if column.declared.not_null => {
            ("may be NULL in the table, but the model has `not_null`", false)
        }
        _ => return None,
    };
    Some((words.to_owned(), is_harmful))
}

fn filling(cx: &SqlContext, column: &TableColumn, stored: &DeclaredColumn) -> Option<(String, bool)> {
    let is_key = column.role == Role::Housekeeping(SurrogateKey);
    let words = match &stored.filler {
        None if is_key && cx.uses_identity() => {
            "is no identity in the table, so set `rules.surrogate_keys: max`"
        }
        Some(Filler::Identity) if is_key && !cx.uses_identity() && cx.dialect.tables.identity.is_some() => {
            return Some((
                "is an identity in the table, which `rules.surrogate_keys: max` does not advance".to_owned(),
                false,
            ));
        }
        Some(Filler::Computed) if !matches!(column.role, Role::Filled(at) if cx.model.filled[at].fill == Fill::Default) => {
            "is computed in the table, so no load can write it"
        }
        _ => return None,
    };
    Some((words.to_owned(), true))
}
