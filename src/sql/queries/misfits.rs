//! The cells that the preview would call bad values, as conditions on a row of a live table.

use crate::model::HousekeepingColumn::{Current, Deleted, Inferred, SurrogateKey, ValidFrom};
use crate::model::{Change, Column, DeclaredColumn, DeclaredTable, Limit};
use crate::sql::context::{Alias, STG, SqlContext, TGT};
use crate::sql::syntax::{Expr, Select, all, call};
use crate::value::ValueType;

pub struct Misfit {
    /// `STG` or `TGT`.
    pub alias: Alias,
    pub column: String,
    /// What is wrong with such a cell.
    pub why: String,
    pub condition: Expr,
}

impl Misfit {
    /// The rows that have it, and their comparable key.
    pub fn rows(&self, cx: &SqlContext) -> (Select, Vec<Expr>) {
        let (table, key) = match self.alias {
            STG => (&cx.model.stage, staged_key(cx)),
            _ => (&cx.model.table, cx.stored_key(TGT)),
        };
        (Select::one().from(cx.table_name(table), self.alias).filter([self.condition.clone()]), key)
    }
}

pub fn staged_key(cx: &SqlContext) -> Vec<Expr> {
    cx.keys.iter().map(|key| cx.key_part(cx.staged_column(STG, key), key)).collect()
}

/// Leaves out those that a column's own declaration rules out.
pub fn in_stage(cx: &SqlContext, stage: &DeclaredTable) -> Vec<Misfit> {
    let mut misfits = Vec::new();
    for column in &cx.model.columns {
        let Some(stored) = stage.column(&column.source_name) else { continue };
        let value = cx.column(STG, &stored.name);
        let is_required = column.declared.not_null && column.change != Change::Key && !stored.not_null;
        let null = is_required.then(|| ("it cannot be NULL".to_owned(), value.clone().is_null()));
        let range = match column.declared.limit {
            Some(Limit::Range(least, most)) if stored.limit != column.declared.limit => {
                let [below, above] = [("<", least), (">", most)]
                    .map(|(is, end)| value.clone().is(is, Expr::atom(end.to_string())));
                Some((format!("it lies outside {least} to {most}"), below.or(above)))
            }
            _ => None,
        };
        let found = [null, range, too_long(cx, value, column, stored)].into_iter().flatten();
        misfits.extend(found.map(|(why, condition)| Misfit {
            alias: STG,
            column: stored.name.clone(),
            why,
            condition,
        }));
    }
    misfits
}

pub fn in_dimension(cx: &SqlContext, dimension: &DeclaredTable) -> Vec<Misfit> {
    let (model, mut misfits) = (cx.model, Vec::new());
    for column in &model.columns {
        let stored =
            dimension.column(&column.name).or_else(|| dimension.column(column.renamed_from.as_ref()?));
        let found = stored.and_then(|stored| too_long(cx, cx.column(TGT, &column.name), column, stored));
        misfits.extend(found.map(|(why, condition)| Misfit {
            alias: TGT,
            column: column.name.clone(),
            why,
            condition,
        }));
    }
    for (&purpose, name) in &model.housekeeping.names {
        let Some((stored, value)) = dimension.column(name).zip(cx.housekeeping(TGT, purpose)) else {
            continue;
        };
        let of = model.housekeeping_type(purpose);
        let (why, condition) = match purpose {
            SurrogateKey if !stored.not_null => ("a surrogate key cannot be NULL", value.is_null()),
            ValidFrom if of == ValueType::Timestamp && model.timeline.stored_as.is_none() => {
                ("it is finer than `timeline.grain`", value.clone().is("<>", cx.at_grain(value, of)))
            }
            ValidFrom if of == ValueType::Date && stored.value_type == Some(ValueType::Timestamp) => (
                "it is finer than `timeline.grain`",
                value.clone().is("<>", cx.at_grain(value, ValueType::Timestamp)),
            ),
            Current | Deleted | Inferred if of != ValueType::Boolean => {
                let known = [true, false]
                    .into_iter()
                    .filter(|&is_set| model.housekeeping.values(purpose).text(is_set).is_some());
                (
                    "it is not one of the flag's values",
                    all(known.map(|is_set| value.clone().is("<>", cx.flag(purpose, is_set)))),
                )
            }
            _ => continue,
        };
        let of_members = if purpose == SurrogateKey { cx.has_key(TGT) } else { cx.is_member(TGT) };
        let condition = all(of_members.into_iter().chain([condition]));
        misfits.push(Misfit { alias: TGT, column: name.clone(), why: why.to_owned(), condition });
    }
    misfits
}

fn too_long(
    cx: &SqlContext,
    value: Expr,
    column: &Column,
    stored: &DeclaredColumn,
) -> Option<(String, Expr)> {
    let ValueType::Text(Some(most)) = column.value_type else { return None };
    if matches!(stored.value_type, Some(ValueType::Text(Some(length))) if length <= most) {
        return None;
    }
    // Unlike a function for the length, this one has the same name everywhere.
    let text = cx.comparable(cx.trimmed(column, value), column.value_type);
    let excess = call!("SUBSTRING", text, most as usize + 1, "1");
    Some((format!("it is longer than {most} characters"), excess.is("<>", "''")))
}
