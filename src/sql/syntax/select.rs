//! Queries. One stands on a single line where that fits, and otherwise has a line for each clause.

use super::expression::{Expr, all};
use super::layout::{Sql, comment, indented, lines, list, sql, stacked};

#[derive(Clone, Default)]
pub struct Select {
    is_distinct: bool,
    columns: Sql,
    into: Option<String>,
    from: Sql,
    joins: Vec<Sql>,
    filter: Vec<Expr>,
    group_by: Vec<Expr>,
    having: Option<Expr>,
    order_by: Vec<Expr>,
}

/// One named query of a `WITH`.
#[derive(Clone)]
pub struct Cte {
    pub name: String,
    /// Empty where the comment on its statement says it all.
    pub why: &'static str,
    pub query: Sql,
    /// What follows `AS`, for an engine that must be told to keep the rows.
    pub hint: Option<&'static str>,
}

impl Select {
    pub fn new(columns: impl IntoIterator<Item = impl Into<Sql>>) -> Self {
        Self { columns: sql![Sql::gap(), list(columns)].nest().group(), ..Self::default() }
    }

    /// With one column a line.
    pub fn stacked(columns: impl IntoIterator<Item = impl Into<Sql>>) -> Self {
        Self { columns: indented(stacked(columns)), ..Self::default() }
    }

    /// For a query whose rows only need to exist.
    pub fn one() -> Self {
        Self::new(["1"])
    }

    /// The same rows with other columns.
    #[must_use]
    pub fn selecting(self, columns: impl IntoIterator<Item = impl Into<Sql>>) -> Self {
        Self { columns: Self::new(columns).columns, ..self }
    }

    /// The same, with one column a line.
    #[must_use]
    pub fn stacking(self, columns: impl IntoIterator<Item = impl Into<Sql>>) -> Self {
        Self { columns: Self::stacked(columns).columns, ..self }
    }

    #[must_use]
    pub fn distinct(self, is_distinct: bool) -> Self {
        Self { is_distinct, ..self }
    }

    #[must_use]
    pub fn into_table(self, name: &str) -> Self {
        Self { into: Some(name.to_owned()), ..self }
    }

    #[must_use]
    pub fn from(self, table: impl Into<Sql>, alias: &str) -> Self {
        Self { from: sql!["FROM ", table, " AS ", alias], ..self }
    }

    /// `kind` is `JOIN`, `LEFT JOIN` or `CROSS JOIN`.
    #[must_use]
    pub fn join(mut self, kind: &str, table: impl Into<Sql>, alias: &str, on: Vec<Expr>) -> Self {
        let on = (!on.is_empty()).then(|| sql![Sql::gap().nest().group(), clause("ON", on)]);
        self.joins.push(sql![kind, " ", table, " AS ", alias, on]);
        self
    }

    /// A join that is already written out.
    #[must_use]
    pub fn apply(mut self, join: Option<Sql>) -> Self {
        self.joins.extend(join);
        self
    }

    #[must_use]
    pub fn filter(mut self, conditions: impl IntoIterator<Item = Expr>) -> Self {
        self.filter.extend(conditions);
        self
    }

    #[must_use]
    pub fn group_by(self, group_by: Vec<Expr>) -> Self {
        Self { group_by, ..self }
    }

    #[must_use]
    pub fn having(self, condition: Expr) -> Self {
        Self { having: Some(condition), ..self }
    }

    #[must_use]
    pub fn order_by(self, order_by: Vec<Expr>) -> Self {
        Self { order_by, ..self }
    }

    /// From `FROM` on.
    pub fn clauses(self) -> Sql {
        let listed = |keyword, items: Vec<Expr>| {
            (!items.is_empty()).then(|| sql![keyword, sql![Sql::gap(), list(items)].nest()].group())
        };
        let grouping = [sql![listed("GROUP BY", self.group_by)], clause("HAVING", self.having)];
        let tail = [
            clause("WHERE", self.filter),
            Sql::join(grouping, &Sql::gap()).group(),
            sql![listed("ORDER BY", self.order_by)],
        ];
        Sql::join([self.from].into_iter().chain(self.joins).chain(tail), &Sql::gap())
    }

    /// On one line if it fits there, wherever it stands.
    pub fn compact(self) -> Sql {
        Sql::from(self).group()
    }
}

impl From<Select> for Sql {
    fn from(mut select: Select) -> Self {
        let head = [
            sql![if select.is_distinct { "SELECT DISTINCT" } else { "SELECT" }, &select.columns],
            sql![select.into.as_ref().map(|name| format!("INTO {name}"))],
            std::mem::take(&mut select.from),
        ];
        Self::join([Self::join(head, &Self::gap()).group(), select.clauses()], &Self::gap())
    }
}

impl Cte {
    pub fn new(name: String, why: &'static str, query: impl Into<Sql>) -> Self {
        Self { name, why, query: query.into(), hint: None }
    }
}

/// `keyword` and its conditions; nothing if there are none.
pub fn clause(keyword: &str, conditions: impl IntoIterator<Item = Expr>) -> Sql {
    let mut conditions = conditions.into_iter().peekable();
    if conditions.peek().is_none() { Sql::default() } else { sql![keyword, " ", all(conditions).in_clause()] }
}

/// `statement` after the queries that it reads, if there are any.
pub fn with(queries: &[Cte], statement: impl Into<Sql>) -> Sql {
    let named = |cte: &Cte| {
        let body = indented(lines([comment(cte.why), cte.query.clone().group()]));
        sql![&cte.name, " AS ", cte.hint.map(|hint| format!("{hint} ")), "(", body, Sql::newline(), ")"]
    };
    let queries =
        (!queries.is_empty()).then(|| sql!["WITH ", Sql::join(queries.iter().map(named), &", ".into())]);
    lines([queries.into(), statement.into().group()])
}

pub fn union_all(first: impl Into<Sql>, second: impl Into<Sql>) -> Sql {
    lines([first.into().group(), "UNION ALL".into(), second.into().group()])
}
