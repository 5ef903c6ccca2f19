//! What the exports share: the rows of a query, under plain names for the tools that need them.

use std::collections::HashSet;

use itertools::Itertools;

use crate::model::{Change, Column, Fill, HousekeepingColumn, Missing, Model};
use crate::sql::Request;
use crate::sql::context::{STG, SqlContext};
use crate::sql::syntax::{Expr, Select, Sql};
use crate::value::ValueType;

pub struct Flow<'a> {
    pub model: &'a Model,
    pub cx: SqlContext<'a>,
    /// The name of each table column in the flow.
    plain: Vec<(String, String)>,
}

impl<'a> Flow<'a> {
    pub fn new(model: &'a Model) -> Self {
        let mut taken = HashSet::new();
        let plain = model.layout().into_iter().map(|column| {
            let mut plain = plain_name(&column.name);
            while !taken.insert(plain.to_lowercase()) {
                plain.push('_');
            }
            (column.name, plain)
        });
        Self {
            model,
            cx: SqlContext::new(model, &Request { dialect: model.dialect, ..Request::default() }),
            plain: plain.collect(),
        }
    }

    /// A table column's name in the flow.
    pub fn plain(&self, name: &str) -> &str {
        self.plain.iter().find(|(own, _)| own == name).map_or("", |(_, plain)| plain)
    }

    pub fn aliased(&self, value: Expr, alias: &str) -> Sql {
        value.named(&self.cx.quoted(alias))
    }

    /// The stage's rows, trimmed and rounded as the generated load has them, and then `more`.
    pub fn source_query(&self, more: impl IntoIterator<Item = Sql>) -> Select {
        let value =
            |column: &Column| self.aliased(self.cx.staged_column(STG, column), self.plain(&column.name));
        let columns = self.model.columns.iter().map(value).chain(more);
        Select::stacked(columns).from(self.cx.table_name(&self.model.stage), STG)
    }

    /// `label` and the columns that are `wanted`, if there are any.
    pub fn naming(&self, label: &str, wanted: impl Fn(&Column) -> bool) -> Option<String> {
        let names =
            self.model.columns.iter().filter(|column| wanted(column)).map(|column| &column.name).join(", ");
        (!names.is_empty()).then(|| format!("{label}: {names}"))
    }

    pub fn marked(&self, change: Change) -> Option<String> {
        self.naming(&change.to_string(), |column| column.change == change)
    }

    pub fn filling(&self, purposes: &[HousekeepingColumn]) -> Option<String> {
        let names = purposes.iter().filter_map(|&purpose| self.model.housekeeping.name(purpose)).join(", ");
        (!names.is_empty()).then(|| format!("housekeeping: {names}"))
    }

    /// The columns whose `fill` is `wanted`, if there are any.
    pub fn filled_with(&self, wanted: impl Fn(&Fill) -> bool) -> Option<String> {
        let columns = self.model.filled.iter().filter(|column| wanted(&column.fill));
        let names = columns.map(|column| format!("{} ({})", column.name, column.fill)).join(", ");
        (!names.is_empty()).then(|| format!("fill: {names}"))
    }

    /// The rules that need the whole load in view, and not one row at a time.
    pub fn unkept(&self) -> Vec<(Option<String>, &'static str)> {
        let rules = &self.model.rules;
        let missing = rules.missing.filter(|&missing| missing != Missing::Keep);
        vec![
            (
                missing.map(|missing| format!("rules.missing: {missing}, and rules.max_missing")),
                "Only incoming rows flow, so a member that the source lacks stays open.",
            ),
            (
                rules.ranking().map(|name| format!("rules.dedupe_by: {name}")),
                "Every row flows. Keep one for each key in the source query.",
            ),
            (
                self.naming("ignore_case", Column::ignores_case),
                "The flow tells case apart, so a key in another case is a new member. Settle on one case in the source query.",
            ),
            (
                self.naming("by value", |column| {
                    column.value_type.is_opaque() || column.value_type == ValueType::Binary
                }),
                "The flow cannot compare these types. Cast them to text in both queries.",
            ),
            (
                rules.other_columns.map(|rule| format!("rules.other_columns: {rule}")),
                "The flow writes only the columns that the model names.",
            ),
            (
                self.filling(&HousekeepingColumn::HASHES),
                "No hash is worked out; the columns themselves are compared.",
            ),
            (
                self.model
                    .overrides
                    .get(&self.model.dialect)
                    .map(|_| format!("override: {}", self.model.dialect)),
                "This sheet follows the generated load, and not the hand-written one.",
            ),
            (
                Some("the stops null-key, duplicate-key, two-current and similar-keys".to_owned()),
                "Nothing checks these, and a key that comes twice, even in equal rows, is loaded twice.",
            ),
            (
                Some("all or nothing".to_owned()),
                "Rows are written as they flow, so a failure leaves part of a load.",
            ),
        ]
    }
}

/// Both tools' expressions take ASCII letters, digits and `_`. The flow's own columns start with `LK_` and `SCD_`.
fn plain_name(name: &str) -> String {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let is_reserved = ["LK_", "SCD_"].iter().any(|prefix| plain.to_uppercase().starts_with(prefix));
    if is_reserved || !plain.starts_with(char::is_alphabetic) { format!("c_{plain}") } else { plain }
}
