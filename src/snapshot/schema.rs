//! Which of a file's columns goes into which field, and how its cells are parsed.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail};

use super::limits;
use super::request::Request;
use crate::model::FileOptions;
use crate::table::{BaseIndex, Field, NameIndex};
use crate::value::{Convention, DateFormat, Parser, ValueType};
use crate::words::visible;

pub struct Schema {
    /// In the table's order.
    pub columns: Vec<Column>,
    /// Whether the file comes from where `1.234` often means a thousand and more.
    pub doubts_point: bool,
    /// What the file's rows are counted in: `line` or `row`.
    pub unit: &'static str,
    /// Finds the rows that this file's are stored as patches of.
    pub base: Option<Arc<dyn BaseIndex>>,
}

pub struct Column {
    pub field: Field,
    /// Its position in the file.
    pub at: usize,
    /// False if the header has an empty cell for it.
    pub named: bool,
    pub parser: Parser,
    /// The convention that some cell has shown. A column that shows both is refused, so any one will do.
    pub shown: OnceLock<Convention>,
}

impl Schema {
    pub fn new(names: &[String], request: Request, unit: &'static str) -> Result<Self> {
        let Request { wanted, options, .. } = request;
        limits::check_columns(names.len())?;
        let spelled = spell(names)?;
        let date_format = options.date_format.as_deref().map(DateFormat::new).transpose()?;
        let column = |at: usize, like: &Field| {
            let field = Field { name: spelled[at].clone(), ..*like };
            let parser = parser(&field, options, date_format.as_ref());
            Column { field, at, named: !names[at].trim().is_empty(), parser, shown: OnceLock::new() }
        };
        let mut taken = vec![false; names.len()];
        let mut columns = Vec::new();
        let index = NameIndex::new(spelled.iter().map(String::as_str));
        for field in wanted {
            if let Some(at) = index.position(&field.name) {
                columns.push(Column { named: true, ..column(at, field) });
                taken[at] = true;
            }
        }
        columns.extend(
            (0..names.len()).filter(|&at| !taken[at]).map(|at| column(at, &Field::new("", ValueType::TEXT))),
        );
        let base = request.base.filter(|index| index.base().fits(columns.len())).cloned();
        Ok(Self { columns, doubts_point: false, unit, base })
    }
}

/// The names of a file that has no header.
pub fn supplied_names(wanted: &[Field], options: &FileOptions, width: usize) -> Vec<String> {
    let name = |at: usize| match options.names.is_empty() {
        true => wanted.get(at).map(|field| &field.name),
        false => options.names.get(at),
    };
    (0..width).map(|at| name(at).map_or_else(|| numbered(at), String::clone)).collect()
}

fn numbered(at: usize) -> String {
    format!("column_{}", at + 1)
}

/// Gives every column a name of its own.
fn spell(names: &[String]) -> Result<Vec<String>> {
    let mut seen = HashMap::new();
    let mut spelled = Vec::new();
    for (at, name) in names.iter().enumerate() {
        let name = if name.trim().is_empty() { numbered(at) } else { name.trim().to_owned() };
        if let Some(first) = seen.insert(name.to_lowercase(), at) {
            bail!(
                "columns {} and {} of the header are both named `{}`; rename one, or set `header: false` \
                 if the file has no header",
                first + 1,
                at + 1,
                visible(&name)
            );
        }
        spelled.push(name);
    }
    Ok(spelled)
}

fn parser(field: &Field, options: &FileOptions, date_format: Option<&DateFormat>) -> Parser {
    let parser = field.parser();
    match field.value_type {
        ValueType::Date | ValueType::Timestamp => Parser {
            convention: date_format.and_then(DateFormat::order),
            date_format: date_format.cloned(),
            ..parser
        },
        ValueType::Integer | ValueType::Decimal { .. } | ValueType::Numeric | ValueType::Float => {
            let convention =
                |mark| if mark == b',' { Convention::DecimalComma } else { Convention::DecimalPoint };
            Parser { convention: options.decimal_mark.map(convention), ..parser }
        }
        _ => parser,
    }
}
