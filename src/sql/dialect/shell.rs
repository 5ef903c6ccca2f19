//! What holds a load's statements: a script, or a procedure.

use std::fmt;

use crate::rules::Stop;
use crate::sql::syntax::{Expr, Sql};
use crate::value::ValueType;

pub struct Shell {
    /// Reads the variable with this name.
    pub variable: fn(&str) -> Expr,
    /// What starts the name of each argument, if a caller can pass any.
    pub argument_prefix: Option<&'static str>,
    /// Statements that fail at the first guard whose query has a row.
    pub guards: fn(&[Guard]) -> Sql,
    /// A statement that notes, under this name, how many rows the one before it wrote.
    /// `None` where each statement returns that itself.
    pub count: Option<fn(&str) -> String>,
    /// Runs the statements whole or not at all, one load at a time, and in UTC.
    pub wrap: fn(&Body) -> Sql,
}

/// A script's statements, for a shell to wrap.
pub struct Body {
    /// The dimension, quoted.
    pub table: String,
    /// Quoted names beside the dimension, for an engine that needs such an object.
    pub procedure: String,
    pub lock_table: String,
    /// The dimension's first key column, quoted.
    pub key: String,
    /// A procedure's arguments before the load time, each with its type and its comma.
    pub parameters: String,
    /// To be set in this order, after any lock is taken and before the session's zone is changed.
    pub variables: Vec<Variable>,
    /// Whether the statements read or write times, which a session's zone could shift.
    pub has_times: bool,
    /// The statements that come first and that no transaction can hold. May be empty.
    pub before: Sql,
    pub statements: Sql,
    /// The statements that follow the commit. May be empty.
    pub after: Sql,
    /// The statements that drop what is temporary.
    pub drops: Sql,
    /// The guards among the statements.
    pub failures: Vec<Failure>,
    /// The names under which they note their row counts.
    pub counts: Vec<String>,
}

pub struct Variable {
    pub name: String,
    pub value_type: ValueType,
    pub value: Expr,
}

pub struct Guard {
    pub failure: Failure,
    pub offenders: Sql,
}

/// Why a guard stops a script. Neither part holds a quote or a percent sign.
#[derive(Clone, Copy)]
pub struct Failure {
    pub code: &'static str,
    pub cause: &'static str,
}

impl Guard {
    pub fn new(failure: impl Into<Failure>, offenders: impl Into<Sql>) -> Self {
        Self { failure: failure.into(), offenders: offenders.into() }
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Self { code: stop.code(), cause: stop.cause() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code, self.cause)
    }
}
