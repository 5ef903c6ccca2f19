//! Names and texts as an engine reads them.

use super::description::Dialect;
use crate::value::ValueType;

impl Dialect {
    /// With `keeps_case`, it is quoted even where that fixes its case.
    pub fn quoted(&self, name: &str, keeps_case: bool) -> String {
        match self.identifier(name) {
            plain if keeps_case && plain == name => format!("\"{plain}\""),
            identifier => identifier,
        }
    }

    /// As a literal.
    pub fn text(&self, text: &str) -> String {
        (self.values.literal)(ValueType::TEXT, text).to_string()
    }
}
