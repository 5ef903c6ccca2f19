//! One thing that a modeler should know before the load runs.

use std::fmt;

use serde::Serialize;

use crate::listing::at_most;
use crate::words::{count, visible};

/// How many offenders a finding names.
pub const EXAMPLES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    /// The load would write nothing.
    Error,
    Warning,
}

/// Its texts are safe to print: users' control characters are spelt out.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub severity: Severity,
    pub code: &'static str,
    pub count: usize,
    pub message: String,
    pub examples: Vec<Example>,
    /// What to do about it.
    pub remedy: String,
    /// The model's columns whose options could mend it.
    pub columns: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Example {
    pub file: String,
    /// 0 for a row that was not read.
    pub line: u32,
    pub key: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub detail: String,
}

impl Finding {
    pub(crate) fn new(
        severity: Severity,
        code: &'static str,
        count: usize,
        message: &str,
        remedy: &str,
    ) -> Self {
        Self {
            severity,
            code,
            count,
            message: visible(message).into(),
            examples: Vec::new(),
            remedy: visible(remedy).into(),
            columns: Vec::new(),
        }
    }

    /// Only its code and its count, with `why` in place of the remedy.
    #[must_use]
    pub fn redacted(&self, why: &str) -> Self {
        Self::new(self.severity, self.code, self.count, &format!("found {}", count(self.count, "time")), why)
    }

    pub(super) fn about(self, columns: Vec<String>) -> Self {
        Self { columns, ..self }
    }

    pub(super) fn with(self, examples: impl IntoIterator<Item = Example>) -> Self {
        Self { examples: examples.into_iter().take(at_most(EXAMPLES)).collect(), ..self }
    }
}

impl Example {
    pub(super) fn saying(self, detail: impl AsRef<str>) -> Self {
        Self { detail: visible(detail.as_ref()).into(), ..self }
    }
}

impl fmt::Display for Example {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => write!(f, "{}, key {}", self.file, self.key)?,
            line => write!(f, "{} line {line}, key {}", self.file, self.key)?,
        }
        if self.detail.is_empty() { Ok(()) } else { write!(f, ": {}", self.detail) }
    }
}
