//! The names and conditions that a repair's statements share.

use std::ops::Deref;

use crate::model::HousekeepingColumn::{
    self, ChangedAt, Current, SurrogateKey, Type1Hash, Type2Hash, UpdatedAt, ValidFrom, ValidTo,
};
use crate::model::{Change, End, Fill, Role, TableColumn};
use crate::sql::context::{Alias, SqlContext};
use crate::sql::request::Repairs;
use crate::sql::syntax::{Cte, Expr, Select, Sql, all, case, choose, sql, window};

/// A version, in the queries that work out the repair.
pub const VER: Alias = "VER";

pub struct RepairContext<'a> {
    pub cx: &'a SqlContext<'a>,
    pub asked: Repairs,
}

impl<'a> Deref for RepairContext<'a> {
    type Target = SqlContext<'a>;

    fn deref(&self) -> &Self::Target {
        self.cx
    }
}

pub fn is_set(flag: Expr) -> Expr {
    flag.equals("1")
}

pub fn is_clear(flag: Expr) -> Expr {
    flag.equals("0")
}

/// A condition as 1 or 0, which every engine can select and add up. NULL is 0.
pub fn as_flag(condition: Expr) -> Expr {
    choose(condition, "1", "0")
}

pub fn equal_or_null(a: Expr, b: Expr) -> Expr {
    a.clone().equals(&b).or(a.is_null().and(b.is_null()))
}

impl RepairContext<'_> {
    pub fn has_interval(&self) -> bool {
        self.has(ValidFrom) && self.has(ValidTo)
    }

    pub fn removes_empty(&self) -> bool {
        self.asked.remove_empty && self.has_interval()
    }

    pub fn removes_rows(&self) -> bool {
        self.asked.merge_identical || self.removes_empty()
    }

    /// What the queries before this one know of a version.
    pub fn known(&self, name: &str) -> Expr {
        self.own_column(VER, name)
    }

    pub fn is(&self, flag: &str) -> Expr {
        is_set(self.known(flag))
    }

    pub fn is_not(&self, flag: &str) -> Expr {
        is_clear(self.known(flag))
    }

    /// Adds a query with the last one's columns and these.
    pub fn add(&self, queries: &mut Vec<Cte>, name: &str, why: &'static str, columns: Vec<(&str, Expr)>) {
        let columns = columns.into_iter().map(|(name, value)| value.named(&self.own(name)));
        let select = Select::stacked([sql![VER, ".*"]].into_iter().chain(columns));
        let last = queries.last().map(|query| query.name.clone());
        queries.push(Cte::new(self.own(name), why, select.from(last, VER)));
    }

    /// A function over the versions of a member that agree in the columns `within`.
    pub fn over(&self, function: Expr, within: &[&str], order: Vec<Sql>) -> Expr {
        let within = within.iter().map(|name| self.known(name));
        window(function, self.by_member(self.key(VER)).into_iter().chain(within).collect(), order)
    }

    /// The same, the earliest first.
    pub fn in_order(&self, function: Expr, within: &[&str]) -> Expr {
        self.over(function, within, vec![self.known("place").into()])
    }

    /// Whether an end is anybody's open end.
    pub fn is_open(&self, end: Expr) -> Expr {
        end.clone().is_null().or(end.is(">=", self.interval_literal(self.model.timeline.any_open_from())))
    }

    /// Whether a version could be valid from `start`, which may be NULL for always, until `end`.
    pub fn has_room(&self, start: Expr, end: Expr) -> Expr {
        let operator = if self.model.timeline.end == End::Inclusive { "<=" } else { "<" };
        end.clone().is_not_null().and(start.clone().is_null().or(start.is(operator, end)))
    }

    /// 1 for a current row and 0 for an expired one. A flag that says neither is -1, if an interval can correct it.
    pub fn flag_state(&self, alias: Alias) -> Option<Expr> {
        let flag = self.housekeeping(alias, Current)?;
        if !self.has_interval() {
            return self.is_current(alias).map(as_flag);
        }
        let is_expired = match self.model.housekeeping.current_values.no {
            Some(_) => flag.equals(self.current_flag(false)),
            None => flag.is_null(),
        };
        Some(case([(self.is_current(alias)?, "1".into()), (is_expired, "0".into())], Expr::from("-1")))
    }

    /// The columns that tell a member's versions apart.
    pub fn marks(&self) -> Vec<HousekeepingColumn> {
        match self.has(SurrogateKey) {
            true => vec![SurrogateKey],
            false => [ValidFrom, ValidTo].into_iter().filter(|&purpose| self.has(purpose)).collect(),
        }
    }

    /// Whether the row `alias` has these `marks`. `key` is its member's, in comparable form.
    pub fn is_row(
        &self,
        alias: Alias,
        key: Vec<Expr>,
        mark: impl Fn(HousekeepingColumn) -> Option<Expr>,
    ) -> Expr {
        let pairs = self.marks().into_iter().filter_map(|it| self.housekeeping(alias, it).zip(mark(it)));
        match self.has(SurrogateKey) {
            true => all(pairs.map(|(stored, mark)| stored.equals(mark))),
            false => all([self.stored_has_key(alias, key)]
                .into_iter()
                .chain(pairs.map(|(a, b)| equal_or_null(a, b)))),
        }
    }

    /// Whether two whole rows of the dimension, or copies of them, are the same version.
    pub fn is_same_row(&self, a: Alias, b: Alias) -> Expr {
        self.is_row(a, self.stored_key(b), |purpose| self.housekeeping(b, purpose))
    }

    /// The columns in which a merged version gets the values of the last of its rows, as if each change had
    /// been overwritten in place. Otherwise the next load would find the member changed.
    pub fn latest_values(&self) -> impl Iterator<Item = &TableColumn> {
        self.layout.iter().filter(|column| match column.role {
            Role::Modelled(at) => {
                let change = self.model.columns[at].change;
                !(change.makes_version() || matches!(change, Change::Key | Change::InsertOnly))
            }
            Role::Previous(_) | Role::Today(_) => true,
            Role::Filled(at) => self.model.filled[at].is_audit || self.model.filled[at].fill == Fill::Carry,
            Role::Housekeeping(purpose) => [Type1Hash, Type2Hash, UpdatedAt, ChangedAt].contains(&purpose),
        })
    }
}
