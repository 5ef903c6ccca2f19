//! The live tables in the shape that a model expects, so that a change can be counted before it is deployed.

use itertools::Itertools;

use crate::migration::{old_name, renames};
use crate::model::HousekeepingColumn::{Current, Deleted, Inferred, ValidFrom, ValidTo};
use crate::model::{DeclaredColumn, DeclaredTable, Role, TableColumn};
use crate::sql::context::{STG, SqlContext, TGT};
use crate::sql::syntax::{Expr, Select, choose};
use crate::value::ValueType;
use crate::words::same_name;

/// `None` if the stage table will do as it is.
pub fn stage(cx: &SqlContext, stored: &DeclaredTable) -> Option<Select> {
    let columns = cx.model.stage_columns().into_iter().map(|column| match stored.column(&column.name) {
        Some(found) => read(cx, STG, found, &column.name, Some(column.value_type)),
        None => (null(cx, &column.name, column.value_type), column.name, false),
    });
    Some(unless_plain(cx, columns.collect())?.from(cx.table_name(&cx.model.stage), STG))
}

/// `None` if the dimension will do as it is.
pub fn dimension(cx: &SqlContext, stored: &DeclaredTable) -> Option<Select> {
    let renamed = renames(cx.model, &stored.columns.iter().map(|column| &*column.name).collect_vec());
    let is_laid_out = |name: &str| cx.layout.iter().any(|it| same_name(old_name(&renamed, &it.name), name));
    let others = stored.columns.iter().filter(|column| !is_laid_out(&column.name));
    let others = others.map(|column| read(cx, TGT, column, &column.name, None));
    let columns = cx.layout.iter().map(|column| match stored.column(old_name(&renamed, &column.name)) {
        Some(found) => {
            let is_retyped = matches!(column.role, Role::Modelled(_) | Role::Previous(_) | Role::Today(_));
            read(cx, TGT, found, &column.name, is_retyped.then_some(column.value_type))
        }
        None => (added(cx, column, stored), column.name.clone(), false),
    });
    Some(unless_plain(cx, columns.chain(others).collect())?.from(cx.dimension(), TGT))
}

/// A value, its name in the model, and whether the table has just that.
type Item = (Expr, String, bool);

fn unless_plain(cx: &SqlContext, items: Vec<Item>) -> Option<Select> {
    let is_plain = items.iter().all(|(.., is_plain)| *is_plain);
    (!is_plain)
        .then(|| Select::stacked(items.into_iter().map(|(value, name, _)| value.named(&cx.quoted(&name)))))
}

fn read(
    cx: &SqlContext,
    alias: &str,
    stored: &DeclaredColumn,
    name: &str,
    wanted: Option<ValueType>,
) -> Item {
    let value = Expr::column(alias, &cx.dialect.quoted(&stored.name, true));
    // An engine with no types of its own holds each value as its canonical text.
    let has_types = !cx.dialect.types.native.is_empty();
    let differs = |&(has, wanted): &(ValueType, ValueType)| {
        has_types && has != wanted && !(has.is_text() && wanted.is_text()) && wanted != ValueType::Other
    };
    match stored.value_type.zip(wanted).filter(differs) {
        Some((_, wanted)) => (cast(cx, value, name, wanted), name.to_owned(), false),
        None => (value, name.to_owned(), same_name(&stored.name, name)),
    }
}

fn cast(cx: &SqlContext, value: Expr, name: &str, value_type: ValueType) -> Expr {
    match value_type {
        ValueType::Decimal { .. } => cx.staged(value, value_type),
        _ => value.cast(&cx.temporary_type(&cx.quoted(name), value_type)),
    }
}

fn null(cx: &SqlContext, name: &str, value_type: ValueType) -> Expr {
    cast(cx, "NULL".into(), name, value_type)
}

/// What a migration puts there, as far as any count depends on it.
fn added(cx: &SqlContext, column: &TableColumn, stored: &DeclaredTable) -> Expr {
    let end = cx.model.housekeeping.name(ValidTo).and_then(|name| stored.column(name));
    match column.role {
        Role::Housekeeping(ValidFrom) => cx.interval_literal(cx.model.timeline.earliest_start()),
        Role::Housekeeping(Current) => match end.and(cx.housekeeping(TGT, ValidTo)) {
            Some(end) => choose(cx.is_open_end(end), cx.current_flag(true), cx.current_flag(false)),
            None => cx.current_flag(true),
        },
        Role::Housekeeping(flag @ (Deleted | Inferred))
            if cx.model.housekeeping.values(flag).no.is_some() =>
        {
            cx.flag(flag, false)
        }
        _ => null(cx, &column.name, column.value_type),
    }
}
