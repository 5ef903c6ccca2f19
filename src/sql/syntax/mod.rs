//! SQL as values: expressions that know their precedence, queries, and their layout. Knows no dialect.

mod expression;
mod layout;
mod select;

pub(crate) use expression::call;
pub use expression::{Expr, all, any, any_column, case, choose, exists, not, window};
pub(crate) use layout::sql;
pub use layout::{Sql, bracketed, comment, indented, lines, list, paragraphs, quoted, stacked};
pub use select::{Cte, Select, clause, union_all, with};
