//! The words that every step of a feed's load is written in.

use std::ops::Deref;

use itertools::Itertools;

use crate::model::{Change, Column, Feed, Fill, FilledColumn, OnDelete};
use crate::sql::context::{Alias, SqlContext};
use crate::sql::script::{Query, Selected};
use crate::sql::syntax::{Cte, Expr, Select, Sql, any_column, call, case, choose, list, sql, window};
use crate::value::ValueType;

/// The row of the query before.
pub const ROW: Alias = "PT";

/// A point's place on its member's timeline.
pub const POSITION: &str = "point_no";

/// A temporary table: what it is for, its name and its rows.
pub type Table = (&'static str, &'static str, Query);

pub struct FeedContext<'a> {
    pub cx: &'a SqlContext<'a>,
    pub feed: &'a Feed,
}

impl<'a> Deref for FeedContext<'a> {
    type Target = SqlContext<'a>;

    fn deref(&self) -> &Self::Target {
        self.cx
    }
}

impl<'a> FeedContext<'a> {
    /// What a delete does; `None` if no event is one.
    pub fn on_delete(&self) -> Option<OnDelete> {
        self.feed.deletes().then_some(self.feed.on_delete)
    }

    /// Whether the source is a snapshot, and a member that it lacks is deleted at the load time.
    pub fn closes_missing(&self) -> bool {
        self.model.rules.closes_missing()
    }

    /// The modelled columns but the key.
    pub fn attributes(&self) -> impl Iterator<Item = &'a Column> + Clone + use<'a> {
        self.cx.model.columns.iter().filter(|column| column.change != Change::Key)
    }

    pub fn marked(&self, change: Change) -> impl Iterator<Item = &'a Column> + Clone + use<'a> {
        self.attributes().filter(move |column| column.change == change)
    }

    /// Whether today's value of the column stands on every version, in it or in its second column.
    pub fn reaches_every_version(&self, column: &Column) -> bool {
        column.change == Change::Type6 || self.model.overwrites_history(column)
    }

    /// One of the script's own columns of `ROW`.
    pub fn at(&self, name: &str) -> Expr {
        self.own_column(ROW, name)
    }

    pub fn is_set(&self, alias: Alias, flag: &str) -> Expr {
        self.own_column(alias, flag).equals("1")
    }

    pub fn is_clear(&self, alias: Alias, flag: &str) -> Expr {
        self.own_column(alias, flag).equals("0")
    }

    pub fn typed(&self, name: &str, value_type: ValueType, value: Expr) -> Selected {
        Selected { value, name: self.own(name), value_type }
    }

    pub fn number(&self, name: &str, value: Expr) -> Selected {
        self.typed(name, ValueType::Integer, value)
    }

    /// 1 or 0, since not every engine can select a condition.
    pub fn bit(&self, name: &str, holds: impl Into<Option<Expr>>) -> Selected {
        self.number(name, holds.into().map_or("0".into(), |holds| choose(holds, "1", "0")))
    }

    /// A time as the source gave it.
    pub fn time(&self, name: &str, value: Expr) -> Selected {
        self.typed(name, ValueType::Timestamp, value)
    }

    /// A time at the grain.
    pub fn unit(&self, name: &str, value: Expr) -> Selected {
        self.typed(name, self.model.timeline.grain.value_type(), value)
    }

    /// A value of a modelled column's type, under one of the dimension's names.
    pub fn value(&self, name: &str, column: &Column, value: Expr) -> Selected {
        Selected { value, name: self.quoted(name), value_type: column.value_type }
    }

    /// The key as it is written, and the parts that are compared in another form.
    pub fn key_columns(&self, alias: Alias) -> Vec<Selected> {
        let written = self.keys.iter().map(|key| self.value(&key.name, key, self.column(alias, &key.name)));
        written
            .chain(self.keys_apart().map(|key| self.key_apart(key, Expr::column(alias, &self.key_name(key)))))
            .collect()
    }

    pub fn key_apart(&self, key: &Column, value: Expr) -> Selected {
        Selected { value, name: self.key_name(key), value_type: key.value_type }
    }

    /// The key columns of a query that groups rows by this comparable key.
    pub fn grouped_key(&self, key: Vec<Expr>) -> Vec<Selected> {
        let parts = || self.parts(self.grouped(key.clone()));
        let written = parts().map(|(key, part)| self.value(&key.name, key, part));
        written
            .chain(parts().map(|(key, part)| self.key_apart(key, part)))
            .unique_by(|it| it.name.clone())
            .collect()
    }

    /// The columns that the source lacks, and that a new version takes from the stored one before it.
    pub fn carried(&self) -> impl Iterator<Item = &'a FilledColumn> + use<'a> {
        self.cx.model.filled.iter().filter(|column| column.fill == Fill::Carry)
    }

    /// Whether two rows of the script's own tables differ in one of these columns; `None` if there are none.
    pub fn any_differs<'c>(
        &self,
        stored: Alias,
        incoming: Alias,
        columns: impl IntoIterator<Item = &'c Column>,
    ) -> Option<Expr> {
        any_column(columns.into_iter().map(|column| self.differs_in(stored, &column.name, incoming, column)))
    }

    /// Whether `name` of `stored` differs from `column` of `incoming`.
    pub fn differs_in(&self, stored: Alias, name: &str, incoming: Alias, column: &Column) -> Expr {
        self.value_differs(self.like_staged(self.column(stored, name), column), incoming, column)
    }

    /// Looks up the row of `ROW`'s member in `table` whose own column `number` is `wanted`.
    pub fn look_up(&self, select: Select, table: &str, alias: Alias, number: &str, wanted: Expr) -> Select {
        let mut on = self.same_member(self.key(alias), self.key(ROW));
        on.push(self.own_column(alias, number).equals(wanted));
        select.join("LEFT JOIN", self.temporary(table), alias, on)
    }

    /// Over the rows of `ROW`'s member that agree in `also`.
    pub fn over(&self, function: Expr, also: &[&str], order: Vec<Sql>) -> Expr {
        let partition = self.by_member(self.key(ROW)).into_iter().chain(also.iter().map(|it| self.at(it)));
        window(function, partition.collect(), order)
    }

    pub fn over_member(&self, function: Expr) -> Expr {
        self.over(function, &[], Vec::new())
    }

    /// Along the member's timeline.
    pub fn in_order(&self, function: Expr) -> Expr {
        self.over(function, &[], vec![self.position().into()])
    }

    /// Over the timeline up to and with this row.
    pub fn so_far(&self, function: Expr) -> Expr {
        self.over(function, &[], vec![sql![self.position(), " ROWS UNBOUNDED PRECEDING"]])
    }

    pub fn before_here(&self, function: Expr) -> Expr {
        let order = sql![self.position(), " ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING"];
        self.over(function, &[], vec![order])
    }

    pub fn position(&self) -> Expr {
        self.at(POSITION)
    }

    /// The position of the last row that fits, for a window.
    pub fn last(&self, fits: Expr) -> Expr {
        call!("MAX", only_if(fits, self.position()))
    }

    pub fn first(&self, fits: Expr) -> Expr {
        call!("MIN", only_if(fits, self.position()))
    }
}

pub fn only_if(condition: Expr, value: Expr) -> Expr {
    case([(condition, value)], None)
}

pub fn word(word: &str) -> Expr {
    Expr::atom(format!("'{word}'"))
}

/// A query that is built up in named steps, each of which reads the one before as `ROW`.
impl Query {
    pub(super) fn of(with: Vec<Cte>, columns: Vec<Selected>, from: impl FnOnce(Select) -> Select) -> Self {
        let select = from(Select::stacked(columns.iter().map(Selected::item)));
        Self { with, select, columns: columns.iter().map(Selected::declaration).collect() }
    }

    /// Names the query so far.
    pub(super) fn named(mut self, cx: &SqlContext, name: &str, why: &'static str) -> Named {
        self.with.push(Cte::new(cx.own(name), why, self.select));
        Named { with: self.with, name: cx.own(name), columns: self.columns }
    }

    pub(super) fn with_clauses(self, clauses: impl FnOnce(Select) -> Select) -> Self {
        Self { select: clauses(self.select), ..self }
    }

    pub(super) fn filter(self, conditions: impl IntoIterator<Item = Expr>) -> Self {
        self.with_clauses(|select| select.filter(conditions))
    }
}

/// Rows that a further step can read.
pub struct Named {
    pub with: Vec<Cte>,
    pub name: String,
    pub columns: Vec<(String, ValueType)>,
}

impl Named {
    /// All of its columns, and these.
    pub fn adding(mut self, further: impl IntoIterator<Item = Selected>) -> Query {
        let further = further.into_iter().collect_vec();
        self.columns.extend(further.iter().map(Selected::declaration));
        let items = [sql![ROW, ".*"]].into_iter().chain(further.iter().map(Selected::item));
        Query { with: self.with, select: Select::stacked(items).from(self.name, ROW), columns: self.columns }
    }

    /// Its columns in their order, with these in the place of those of the same name.
    pub fn replacing(self, others: impl IntoIterator<Item = Selected>) -> Query {
        let others = others.into_iter().map(|it| (it.name.clone(), it)).into_group_map();
        let runs = self.columns.iter().chunk_by(|(name, _)| others.contains_key(name));
        let items = runs.into_iter().flat_map(|(is_replaced, run)| match is_replaced {
            true => run.map(|(name, _)| others[name][0].item()).collect(),
            false => vec![list(run.map(|(name, _)| Expr::column(ROW, name))).group()],
        });
        let select = Select::stacked(items.collect_vec()).from(&self.name, ROW);

        Query { with: self.with, select, columns: self.columns }
    }

    /// Only these columns.
    pub fn selecting(self, columns: Vec<Selected>) -> Query {
        Query::of(self.with, columns, |select| select.from(self.name, ROW))
    }
}
