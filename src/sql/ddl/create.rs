//! The dimension and its stage table.

use anyhow::Result;
use itertools::Itertools;

use super::zones;
use super::{columns, indexes, unknown_member};
use crate::model::HousekeepingColumn::SurrogateKey;
use crate::model::{Role, StageColumn, TableColumn, TableName};
use crate::sql::context::SqlContext;
use crate::sql::dialect::PrimaryKey;
use crate::sql::request::Request;
use crate::sql::script::{self, Step};
use crate::sql::syntax::{Select, Sql, indented, lines, sql, stacked};

pub fn create(cx: &SqlContext) -> Result<Sql> {
    let model = cx.model;
    let columns = cx.layout.iter().map(|column| (&*column.name, definition(cx, column)));
    let mut steps = vec![create_table(cx, &model.table, columns.collect())];
    if let (PrimaryKey::Added(before, after), Some(key)) =
        (&cx.dialect.tables.primary_key, cx.housekeeping_name(SurrogateKey))
    {
        let name = cx.quoted(&format!("pk_{}", model.table.bare()));
        steps.push(Step::define(
            "",
            format!("ALTER TABLE {} ADD CONSTRAINT {name} {before} ({key}) {after}", cx.dimension()),
        ));
    }
    steps.extend(indexes::create(cx)?);
    steps.extend(unknown_member::insert(cx));
    Ok(script::with_header(cx, &format!("Create {}", model.table), [], script::plain(&steps)))
}

pub fn stage(cx: &SqlContext, request: &Request) -> Sql {
    let (model, mut staged) = (cx.model, cx.model.stage_columns());
    let notes = zones::keep_offsets(&mut staged, request);
    let columns = staged.iter().map(|StageColumn { name, value_type, declared, .. }| {
        (&**name, cx.type_name(*value_type, declared) + if declared.not_null { " NOT NULL" } else { "" })
    });
    let title = format!("Create {}, which the load of {} reads", model.stage, model.table);
    script::with_header(
        cx,
        &title,
        notes,
        script::plain(&[create_table(cx, &model.stage, columns.collect())]),
    )
}

/// Makes a table of a query's rows, whose columns have these names.
pub fn create_from(cx: &SqlContext, table: &str, names: &[&str], select: Select) -> Sql {
    match cx.dialect.tables.create_as {
        Some(create) => lines([
            format!("{create} {table}{} AS", (cx.dialect.tables.options)(names)).into(),
            Sql::from(select),
        ]),
        None => select.into_table(table).into(),
    }
}

/// From each column's name and definition.
fn create_table(cx: &SqlContext, table: &TableName, columns: Vec<(&str, String)>) -> Step {
    let options = (cx.dialect.tables.options)(&columns.iter().map(|&(name, _)| name).collect_vec());
    let columns =
        stacked(columns.iter().map(|(name, definition)| format!("{} {definition}", cx.quoted(name))));
    Step::define(
        "",
        sql!["CREATE TABLE ", cx.table_name(table), " (", indented(columns), Sql::newline(), ")", options],
    )
}

fn definition(cx: &SqlContext, column: &TableColumn) -> String {
    let primary_key = match (&cx.dialect.tables.primary_key, column.role) {
        (PrimaryKey::Inline(words), Role::Housekeeping(SurrogateKey)) => Some((*words).to_owned()),
        _ => None,
    };
    let constraints =
        primary_key.into_iter().chain(columns::is_required(cx, column).then(|| "NOT NULL".to_owned()));
    [columns::type_name(cx, column)]
        .into_iter()
        .chain(columns::identity(cx, column))
        .chain(constraints)
        .join(" ")
}
