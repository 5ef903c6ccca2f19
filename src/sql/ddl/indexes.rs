//! The dimension's indexes, where the engine has any.

use anyhow::{Result, bail};

use crate::model::HousekeepingColumn::{Current, ValidFrom, ValidTo};
use crate::model::{Column, Compare};
use crate::sql::context::{BARE, SqlContext};
use crate::sql::dialect::Index;
use crate::sql::script::Step;
use crate::sql::syntax::{Sql, sql};
use crate::value::ValueType;

pub fn create(cx: &SqlContext) -> Result<Vec<Step>> {
    let Some((syntax, create)) = cx.dialect.tables.indexes.as_ref().and_then(|it| Some((it, it.create?)))
    else {
        return Ok(Vec::new());
    };
    let longest = syntax.text_key.map_or(u32::MAX, |(_, longest)| longest);
    let is_too_long =
        |key: &&&Column| matches!(key.value_type, ValueType::Text(Some(length)) if length > longest);
    if let Some(Column { name, value_type, .. }) = cx.keys.iter().find(is_too_long) {
        bail!(
            "{} cannot index the key {name}, which is {value_type}; give it at most {longest} characters",
            cx.dialect.title
        );
    }
    let is_unique = !syntax.blurs_text || cx.keys.iter().all(|key| key.compare != Some(Compare::Exact));
    let why = match (is_unique, cx.keeps_history()) {
        (false, _) => "Not unique, since the collation may take two of these keys for one",
        (true, true) => "A member has one current version",
        (true, false) => "A member has one row",
    };
    let versions = cx.keeps_history().then(|| ("Finds all the versions of a member", versions(cx)));
    let indexes = [(why, Index { is_unique, ..members(cx) })].into_iter().chain(versions);
    Ok(indexes.map(|(why, index)| Step::define(why, create(&index))).collect())
}

/// The names are the same with and without history, so this drops those of any earlier model.
pub fn drop(cx: &SqlContext) -> Option<Step> {
    let syntax = cx.dialect.tables.indexes.as_ref()?;
    let drops = Sql::join([members(cx), versions(cx)].iter().map(syntax.drop), &sql![";", Sql::newline()]);
    Some(Step::define("These indexes would not fit the changed table", drops))
}

fn on_key(cx: &SqlContext, prefix: &str, suffix: &str) -> Index {
    let table = cx.model.table.bare();
    Index {
        name: cx.quoted(&format!("{prefix}_{table}_{suffix}")),
        schema: cx.schema(),
        table: cx.quoted(table),
        is_unique: false,
        columns: cx.keys.iter().map(|key| cx.quoted(&key.name)).collect(),
        marker: None,
        conditions: Vec::new(),
    }
}

fn members(cx: &SqlContext) -> Index {
    let open_end = cx.model.timeline.open_from();
    // SQL Server's filters have no OR, and every row that a load opens has the open end.
    let is_current = match (cx.has(Current), cx.housekeeping(BARE, ValidTo), open_end) {
        (false, Some(end), Some(open_end)) => {
            let zoned = cx
                .dialect
                .tables
                .indexes
                .as_ref()
                .filter(|_| cx.model.housekeeping.declared(ValidTo).is_zoned);
            let open_end = cx.interval_literal(open_end);
            Some(end.is(">=", zoned.map_or(open_end.clone(), |syntax| (syntax.instant)(open_end))))
        }
        _ => cx.is_current(BARE),
    };
    Index {
        marker: cx
            .housekeeping_name(Current)
            .or_else(|| cx.housekeeping_name(ValidTo).filter(|_| open_end.is_none())),
        // Rows like the unknown member may share a key, and to SQL Server a NULL is one.
        conditions: is_current.into_iter().chain(cx.is_member(BARE)).collect(),
        ..on_key(cx, "ux", "member")
    }
}

fn versions(cx: &SqlContext) -> Index {
    let mut index = on_key(cx, "ix", "versions");
    index.columns.extend(cx.housekeeping_name(ValidFrom));
    index
}
