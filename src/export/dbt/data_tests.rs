//! dbt's tests of a dimension. Each is a query for the members that fail it.

use super::template::{escaped, placeholder};
use crate::model::HousekeepingColumn::{ValidFrom, ValidTo};
use crate::model::{End, Model, TableName};
use crate::sql::Request;
use crate::sql::context::{CUR, SqlContext, TGT};
use crate::sql::syntax::{Expr, Select, Sql, bracketed, call, choose, window};

/// Each test's name, and its text if the table has the columns for it.
pub fn all(model: &Model, node: &str) -> [(&'static str, Option<String>); 2] {
    let model = Model { table: TableName(vec![placeholder(model, "table")]), ..model.clone() };
    let cx = SqlContext::new(&model, &Request { dialect: model.dialect, ..Request::default() });
    let text = |about: &str, query: Select| {
        let query = escaped(&Sql::from(query).to_string());
        format!("-- {about}\n{}", query.replace(&cx.dimension(), &format!("{{{{ ref('{node}') }}}}")))
    };
    [
        ("one_current_row", Some(text("The members that have several current rows", several_current(&cx)))),
        ("no_overlap", overlapping(&cx).map(|query| text("The versions that the next one overlaps", query))),
    ]
}

fn key(cx: &SqlContext) -> impl Iterator<Item = Sql> {
    cx.parts(cx.stored_key(TGT)).map(|(key, part)| part.named(&cx.quoted(&key.name)))
}

/// Without rows like the unknown member, which may share a key.
fn versions(cx: &SqlContext, further: impl IntoIterator<Item = Sql>) -> Select {
    Select::stacked(key(cx).chain(further)).from(cx.dimension(), TGT).filter(cx.is_member(TGT))
}

fn several_current(cx: &SqlContext) -> Select {
    let rows = window("COUNT(*)", cx.by_stored_member(TGT), Vec::<Sql>::new()).named(&cx.own("current_rows"));
    let current = versions(cx, [rows]).filter(cx.is_current(TGT));
    Select::new(["*"]).from(bracketed(current), CUR).filter([cx.own_column(CUR, "current_rows").is(">", "1")])
}

fn overlapping(cx: &SqlContext) -> Option<Select> {
    let (start, end) = (cx.housekeeping(TGT, ValidFrom)?, cx.housekeeping(TGT, ValidTo)?);
    let order = [start.clone(), choose(end.clone().is_null(), "1", "0"), end.clone()];
    let next = window(call!("LEAD", &start), cx.by_stored_member(TGT), order);
    let times = [("version_start", start), ("version_end", end), ("next_start", next)];
    let dated = versions(cx, times.map(|(name, time)| time.named(&cx.own(name))));
    let [end, next]: [Expr; 2] = ["version_end", "next_start"].map(|name| cx.own_column(CUR, name));
    let within = if cx.model.timeline.end == End::Inclusive { "<=" } else { "<" };
    let overlaps = [next.clone().is_not_null(), end.clone().is_null().or(next.is(within, end))];
    Some(Select::new(["*"]).from(bracketed(dated), CUR).filter(overlaps))
}
