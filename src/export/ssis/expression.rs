//! The SSIS expression language. A NULL operand makes a comparison NULL, which fails a Conditional Split,
//! so every condition here is true or false.

use itertools::Itertools;

use crate::value::ValueType;

/// The longest `DT_WSTR`.
pub const MAX_TEXT: u32 = 4000;

pub fn column(name: &str) -> String {
    format!("[{name}]")
}

pub fn choose(condition: &str, then: &str, otherwise: &str) -> String {
    format!("({condition} ? {then} : {otherwise})")
}

pub fn differs(a: &str, b: &str) -> String {
    choose(
        &format!("ISNULL({a}) || ISNULL({b})"),
        &format!("ISNULL({a}) != ISNULL({b})"),
        &format!("{a} != {b}"),
    )
}

/// False if either side is NULL.
pub fn compare(a: &str, operator: &str, b: &str) -> String {
    choose(&format!("ISNULL({a}) || ISNULL({b})"), "FALSE", &format!("{a} {operator} {b}"))
}

/// For a 1 or 0 from the lookup.
pub fn is_set(flag: &str) -> String {
    format!("REPLACENULL({flag}, 0) == 1")
}

pub fn any(conditions: impl IntoIterator<Item = String>) -> String {
    conditions.into_iter().join(" || ")
}

pub fn literal(value_type: ValueType, canonical: Option<&str>) -> String {
    let type_name = match value_type {
        ValueType::Text(length) => format!("DT_WSTR,{}", length.unwrap_or(MAX_TEXT).min(MAX_TEXT)),
        ValueType::Integer => "DT_I8".to_owned(),
        ValueType::Decimal { precision, scale } => format!("DT_NUMERIC,{precision},{scale}"),
        ValueType::Float => "DT_R8".to_owned(),
        ValueType::Boolean => "DT_BOOL".to_owned(),
        ValueType::Date => "DT_DBDATE".to_owned(),
        ValueType::Timestamp => "DT_DBTIMESTAMP2,6".to_owned(),
        _ => format!("DT_WSTR,{MAX_TEXT}"),
    };
    let Some(text) = canonical else { return format!("NULL({type_name})") };
    match value_type {
        ValueType::Text(_) => format!("\"{}\"", text.chars().map(escaped).join("")),
        ValueType::Boolean => text.to_uppercase(),
        ValueType::Date | ValueType::Timestamp => format!("({type_name})\"{text}\""),
        _ => text.to_owned(),
    }
}

/// The editor may take only the first line of a pasted expression, so a line break is spelt out too.
fn escaped(c: char) -> String {
    match c {
        '\\' | '"' => format!("\\{c}"),
        _ if c.is_control() => format!("\\x{:04x}", u32::from(c)),
        _ => c.to_string(),
    }
}
