//! Chooses whole members by the hash of their key, so that every table and engine gives the same ones.

use crate::model::HousekeepingColumn::KeyHash;
use crate::model::{Column, DialectName, Model, Share};
use crate::sql::context::{STG, SqlContext};
use crate::sql::load::hash;
use crate::sql::request::{Part, Request};
use crate::sql::syntax::{call, clause, lines};
use crate::value::ValueType;

/// What follows `FROM table AS STG`. The model has only the key, with its names in that table as `source_name`.
pub fn sample(key: &Model, dialect: DialectName, share: Share) -> String {
    let cx = &SqlContext::new(key, &Request { dialect, part: Part::Preview, ..Request::default() });
    let value = |column: &Column| cx.comparable(cx.staged_column(STG, column), column.value_type);
    let bound = share.bound();
    let start = call!("SUBSTRING", hash::expression(cx, KeyHash, value), "1", bound.len());
    let start = (cx.dialect.values.sortable)(start, ValueType::TEXT);
    let filter = clause("WHERE", [start.is("<", cx.literal(ValueType::TEXT, Some(&bound)))]);
    lines([hash::encoding(cx, value).into(), filter]).to_string()
}
