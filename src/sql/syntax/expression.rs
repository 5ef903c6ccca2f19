//! Expressions. Each knows how tightly it binds, so an operand gets brackets exactly where it needs them.

use std::fmt;

use itertools::Itertools;

use super::layout::{Sql, bracketed, indented, lines, list, sql};

#[derive(Clone)]
pub struct Expr {
    sql: Sql,
    precedence: Precedence,
    /// The quoted name, if this is a plain column.
    column: Option<String>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Collation,
    Atom,
}

/// A function of these arguments. A `&str` among them is a keyword or a literal.
macro_rules! call {
    ($function:expr $(, $argument:expr)* $(,)?) => {
        $crate::sql::syntax::Expr::call($function, [$($crate::sql::syntax::Expr::from($argument)),*])
    };
}
pub(crate) use call;

#[expect(clippy::wrong_self_convention, reason = "`is_null` and its like write SQL, and test nothing")]
impl Expr {
    fn new(precedence: Precedence, sql: Sql) -> Self {
        Self { sql, precedence, column: None }
    }

    /// A literal, a variable, or anything else that never needs brackets.
    pub fn atom(sql: impl Into<Sql>) -> Self {
        Self::new(Precedence::Atom, sql.into())
    }

    /// `name` is quoted. An empty `alias` leaves the column bare.
    pub fn column(alias: &str, name: &str) -> Self {
        let text = if alias.is_empty() { name.to_owned() } else { format!("{alias}.{name}") };
        Self { column: Some(name.to_owned()), ..Self::atom(text) }
    }

    pub fn call(function: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::atom(sql![function, bracketed(list(arguments))])
    }

    /// The terms of a long sum or concatenation, one a line.
    pub fn chain(first: Self, operator: &str, terms: impl IntoIterator<Item = Self>) -> Self {
        let terms = terms.into_iter().map(|term| sql![operator, " ", term.operand(Precedence::Sum)]);
        Self::new(Precedence::Sum, lines([first.operand(Precedence::Sum)].into_iter().chain(terms)))
    }

    #[must_use]
    pub fn cast(self, type_name: &str) -> Self {
        Self::atom(sql!["CAST", bracketed(sql![self, " AS ", type_name])])
    }

    #[must_use]
    pub fn collate(self, collation: &str) -> Self {
        Self::new(Precedence::Collation, sql![self.operand(Precedence::Atom), " COLLATE ", collation])
    }

    /// With a suffix that binds as tightly as a dot, such as `::text`.
    #[must_use]
    pub fn suffixed(self, suffix: &str) -> Self {
        Self::atom(sql![self.operand(Precedence::Atom), suffix])
    }

    /// `operator` is a comparison, such as `<=` or `IS DISTINCT FROM`.
    #[must_use]
    pub fn is(self, operator: &str, other: impl Into<Self>) -> Self {
        let right = sql![Sql::gap(), operator, " ", other.into().operand(Precedence::Sum)].nest();
        Self::new(Precedence::Comparison, sql![self.operand(Precedence::Sum), right].group())
    }

    #[must_use]
    pub fn equals(self, other: impl Into<Self>) -> Self {
        self.is("=", other)
    }

    #[must_use]
    pub fn is_null(self) -> Self {
        Self::new(Precedence::Comparison, sql![self.operand(Precedence::Sum), " IS NULL"])
    }

    #[must_use]
    pub fn is_not_null(self) -> Self {
        Self::new(Precedence::Comparison, sql![self.operand(Precedence::Sum), " IS NOT NULL"])
    }

    #[must_use]
    pub fn is_among(self, values: Vec<Self>) -> Self {
        match values.into_iter().exactly_one() {
            Ok(value) => self.equals(value),
            Err(values) => Self::new(
                Precedence::Comparison,
                sql![self.operand(Precedence::Sum), " IN ", bracketed(list(values))],
            ),
        }
    }

    /// `operator` binds as `+` does: `-`, `||` and the like.
    #[must_use]
    pub fn infix(self, operator: &str, other: impl Into<Self>) -> Self {
        let right = other.into().operand(Precedence::Product);
        Self::new(Precedence::Sum, sql![self.operand(Precedence::Sum), " ", operator, " ", right])
    }

    /// A sum of two long terms, which may take a line each.
    #[must_use]
    pub fn plus_long(self, other: Self) -> Self {
        let right = sql![Sql::gap(), "+ ", other.operand(Precedence::Product)].nest();
        Self::new(Precedence::Sum, sql![self.operand(Precedence::Sum), right].group())
    }

    #[must_use]
    pub fn times(self, other: impl Into<Self>) -> Self {
        self.product("*", other)
    }

    /// `operator` binds as `*` does.
    #[must_use]
    pub fn product(self, operator: &str, other: impl Into<Self>) -> Self {
        let right = other.into().operand(Precedence::Atom);
        Self::new(Precedence::Product, sql![self.operand(Precedence::Product), " ", operator, " ", right])
    }

    #[must_use]
    pub fn and(self, other: Self) -> Self {
        all([self, other])
    }

    #[must_use]
    pub fn or(self, other: Self) -> Self {
        any([self, other])
    }

    /// An item of a `SELECT`, with `AS` unless it already has this quoted name.
    pub fn named(self, name: &str) -> Sql {
        if self.column.as_deref() == Some(name) { self.sql } else { sql![self.sql, " AS ", name] }
    }

    /// Marks it as a row hash, which a diff can fold away.
    #[must_use]
    pub fn in_hash(self) -> Self {
        Self { sql: self.sql.in_hash(), ..self }
    }

    /// In brackets, which keep an engine from nesting a long chain any deeper.
    #[must_use]
    pub fn enclosed(self) -> Self {
        Self::atom(bracketed(self.sql))
    }

    /// After `WHERE`, `ON` or `WHEN`, where alternatives read best in brackets.
    pub(super) fn in_clause(self) -> Sql {
        if self.precedence == Precedence::And { self.sql.nest() } else { self.operand(Precedence::And) }
            .group()
    }

    fn operand(self, needed: Precedence) -> Sql {
        if self.precedence < needed { bracketed(self.sql) } else { self.sql }
    }
}

impl From<&'static str> for Expr {
    fn from(word: &'static str) -> Self {
        Self::atom(word)
    }
}

impl From<&Self> for Expr {
    fn from(expression: &Self) -> Self {
        expression.clone()
    }
}

impl From<usize> for Expr {
    fn from(number: usize) -> Self {
        Self::atom(number.to_string())
    }
}

impl From<Expr> for Sql {
    fn from(expression: Expr) -> Self {
        expression.sql.group()
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Sql::from(self.clone()).fmt(f)
    }
}

/// Each condition holds. Several stand on one line only if all of them fit, and so do those of an inner `all`.
pub fn all(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    match conditions.into_iter().at_most_one() {
        Ok(only) => only.unwrap_or_else(|| Expr::from("1").equals("1")),
        Err(conditions) => {
            let operands = conditions.map(|condition| condition.operand(Precedence::And).group());
            Expr::new(Precedence::And, Sql::join(operands, &sql![Sql::gap(), "AND "]))
        }
    }
}

pub fn any(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    alternatives(conditions.into_iter().collect(), &Sql::gap())
}

/// As `any`, with one line for each column's condition. `None` if there are none.
pub fn any_column(conditions: impl IntoIterator<Item = Expr>) -> Option<Expr> {
    /// Engines limit how deep an expression nests, and a chain is as deep as it is long.
    const IN_A_CHAIN: usize = 200;
    let chain = |conditions: &[Expr]| alternatives(conditions.to_vec(), &Sql::newline());
    match conditions.into_iter().collect_vec().as_slice() {
        [] => None,
        few if few.len() <= IN_A_CHAIN => Some(chain(few)),
        many => Some(chain(&many.chunks(IN_A_CHAIN).map(|run| chain(run).enclosed()).collect_vec())),
    }
}

fn alternatives(conditions: Vec<Expr>, gap: &Sql) -> Expr {
    match conditions.into_iter().exactly_one() {
        Ok(only) => only,
        Err(conditions) => {
            // An `AND` would need no brackets here, but its reader does.
            let operand = |condition: Expr| match condition.precedence {
                Precedence::And => bracketed(condition.sql),
                _ => condition.sql,
            };
            Expr::new(Precedence::Or, Sql::join(conditions.map(operand), &sql![" OR", gap]))
        }
    }
}

/// The value of the first branch whose condition holds. Several branches get a line each.
pub fn case(branches: impl IntoIterator<Item = (Expr, Expr)>, otherwise: impl Into<Option<Expr>>) -> Expr {
    let branch = |(when, then): (Expr, Expr)| {
        sql!["WHEN ", when.in_clause(), sql![Sql::gap().nest(), "THEN "].group(), then]
    };
    let branches = branches.into_iter().map(branch).collect_vec();
    let is_single = branches.len() == 1;
    let parts = branches.into_iter().chain(otherwise.into().map(|value| sql!["ELSE ", value]));
    Expr::atom(match is_single {
        true => {
            sql!["CASE", sql![Sql::gap(), Sql::join(parts, &Sql::gap())].nest(), Sql::gap(), "END"].group()
        }
        false => sql!["CASE", indented(lines(parts)), Sql::newline(), "END"],
    })
}

pub fn choose(condition: Expr, then: impl Into<Expr>, otherwise: impl Into<Expr>) -> Expr {
    case([(condition, then.into())], otherwise.into())
}

pub fn not(condition: Expr) -> Expr {
    Expr::new(Precedence::Comparison, sql!["NOT ", condition.operand(Precedence::Atom)])
}

pub fn exists(query: impl Into<Sql>) -> Expr {
    Expr::atom(sql!["EXISTS ", bracketed(query)])
}

pub fn window(
    function: impl Into<Sql>,
    partition: Vec<Expr>,
    order: impl IntoIterator<Item = impl Into<Sql>>,
) -> Expr {
    let part = |keyword, items: Sql| (!items.is_empty()).then(|| sql![keyword, items.nest()].group());
    let parts = [part("PARTITION BY ", list(partition)), part("ORDER BY ", list(order))];
    Expr::atom(sql![function, " OVER ", bracketed(Sql::join(parts, &Sql::gap()).group())])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_operand_gets_brackets_where_it_binds_less_tightly() {
        let [a, b, c] = ["a", "b", "c"].map(Expr::from);
        assert_eq!(a.clone().or(b.clone()).and(c.clone()).to_string(), "(a OR b) AND c");
        assert_eq!(a.clone().infix("-", b.clone().infix("-", &c)).to_string(), "a - (b - c)");
        assert_eq!(a.clone().infix("+", &b).collate("C").equals(&c).to_string(), "(a + b) COLLATE C = c");
        assert_eq!(a.equals(b).is_null().to_string(), "(a = b) IS NULL");
    }

    #[test]
    fn a_line_break_in_a_name_is_not_indented() {
        let name = Expr::column("SRC", "\"Sales\nRegion\"");
        assert!(indented(name).to_string().ends_with("SRC.\"Sales\nRegion\""));
    }
}
