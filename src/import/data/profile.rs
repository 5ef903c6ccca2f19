//! What one column's cells are like, taken together.

use std::borrow::Cow;

use itertools::Itertools;

use crate::model::{DeclaredColumn, FileOptions};
use crate::snapshot::{Guess, is_json, is_uuid};
use crate::table::Column;
use crate::value::{DateFormat, Misfit, Moment, Parser, ValueType, canonical};

/// A column with more values than this is no flag and no constant, even with a few odd rows.
const FEW: usize = 4;

pub struct Profile {
    pub name: String,
    /// The narrowest that fits every cell; of an empty column, the declared one.
    pub value_type: ValueType,
    /// The type if a cell such as `2,2` is known to be a number and not a list.
    pub as_numbers: ValueType,
    pub shape: Shape,
    /// How many cells are neither NULL nor empty.
    pub filled: usize,
    /// In bytes.
    pub longest: usize,
    /// Every value with its count, the commonest first; empty if there are many.
    pub few: Vec<(String, usize)>,
    pub ends_in_spaces: bool,
    /// Whether spaces fill every cell up to one length.
    pub is_padded: bool,
    pub declared: Option<DeclaredColumn>,
    parser: Parser,
}

/// How every cell is written, beyond what its type says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Plain,
    Uuid,
    Json,
    /// As a hash is: the same number of hexadecimal digits, behind `0x` or `\x` if it is binary.
    Hex {
        digits: usize,
        is_binary: bool,
    },
    /// `20260301`.
    DateNumber,
    /// Digits in three groups that could be a date in more than one way.
    UnclearDate,
    /// With a time of day, be it midnight.
    Clock {
        has_offset: bool,
    },
}

impl Profile {
    pub fn new(guess: Guess, declared: Option<DeclaredColumn>, options: &FileOptions) -> Self {
        let Guess { field, as_numbers, column } = guess;
        let (mut filled, mut longest, mut ends_in_spaces) = (0, 0, false);
        for cell in column.values() {
            (filled, longest) = (filled + 1, longest.max(cell.len()));
            ends_in_spaces |= cell.ends_with(b" ");
        }
        let value_type = match &declared {
            Some(declared) if filled == 0 => declared.value_type.unwrap_or(ValueType::TEXT),
            _ => field.value_type,
        };
        let parser = parser(value_type, &column, options);
        Self {
            name: field.name,
            value_type: parser.value_type,
            as_numbers,
            shape: if filled == 0 { Shape::Plain } else { shape(parser.value_type, &column) },
            filled,
            longest,
            few: few_values(&column).unwrap_or_default(),
            ends_in_spaces,
            is_padded: ends_in_spaces && texts(&column).map(|cell| cell.chars().count()).all_equal(),
            declared,
            parser,
        }
    }

    pub fn is_time(&self) -> bool {
        matches!(self.value_type, ValueType::Date | ValueType::Timestamp) || self.shape == Shape::DateNumber
    }

    pub fn is_whole_number(&self) -> bool {
        matches!(self.value_type, ValueType::Integer | ValueType::Decimal { scale: 0, .. })
    }

    /// Whether nothing tells its type.
    pub fn is_blank(&self) -> bool {
        self.filled == 0 && self.declared.is_none()
    }

    pub fn is_generated(&self) -> bool {
        self.declared.as_ref().is_some_and(DeclaredColumn::is_generated)
    }

    pub fn canonical(&self, cell: &str) -> Option<String> {
        let mut text = Vec::new();
        self.parser.parse(cell.as_bytes(), &mut text).ok()?;
        String::from_utf8(text).ok()
    }

    pub fn moment(&self, cell: &str) -> Option<Moment> {
        let text = match self.shape {
            Shape::DateNumber => canonical(ValueType::Date, cell).ok(),
            _ => self.canonical(cell),
        };
        text?.parse().ok()
    }

    /// A spelling that one value has in both files, however each writes its numbers, times and flags.
    pub fn plain<'a>(&self, cell: &'a str) -> Cow<'a, str> {
        let cell = cell.trim_ascii();
        let shortened =
            |cut: fn(&str) -> &str| self.canonical(cell).map_or(cell.into(), |it| cut(&it).to_owned().into());
        match self.value_type {
            ValueType::Integer if cell.bytes().all(|byte| byte.is_ascii_digit()) => cell.into(),
            ValueType::Decimal { scale: 1.., .. } => {
                shortened(|it| it.trim_end_matches('0').trim_end_matches('.'))
            }
            ValueType::Timestamp => shortened(|it| it.trim_end_matches(" 00:00:00.000000")),
            ValueType::Boolean => shortened(|it| if it == "true" { "1" } else { "0" }),
            ValueType::Text(_) if self.shape == Shape::Uuid => cell.to_ascii_lowercase().into(),
            ValueType::Text(_) => cell.into(),
            _ => shortened(|it| it.trim_end_matches(".0")),
        }
    }

    /// As `plain`, and also the same in any case, and for `Y` as for `true`.
    pub fn loose(&self, cell: &str) -> String {
        match self.shape {
            Shape::Json => canonical(ValueType::Json, cell).unwrap_or_default(),
            _ if self.holds_truths() => u8::from(truth(cell) == Some(true)).to_string(),
            _ => self.plain(cell).to_lowercase(),
        }
    }

    pub fn holds_truths(&self) -> bool {
        !self.few.is_empty() && self.few.iter().all(|(value, _)| truth(value).is_some())
    }
}

/// Whether a start is a stand-in for "always", such as 1900-01-01 or 1970-01-01.
pub fn is_long_ago(start: Moment) -> bool {
    start.year() < 1971
}

pub fn truth(text: &str) -> Option<bool> {
    canonical(ValueType::Boolean, text).ok().map(|text| text == "true")
}

fn texts(column: &Column) -> impl Iterator<Item = &str> {
    column.values().filter_map(|cell| str::from_utf8(cell).ok())
}

/// One that reads the cells as the file's reader does, which has the file's options and sees every cell.
fn parser(value_type: ValueType, column: &Column, options: &FileOptions) -> Parser {
    let date_format = options.date_format.as_deref().and_then(|format| DateFormat::new(format).ok());
    let parse = |parser: &Parser, cell| parser.parse(cell, &mut Vec::new());
    if date_format.is_some() && value_type.is_text() && column.values().next().is_some() {
        let with_format = |value_type| Parser { date_format: date_format.clone(), ..Parser::new(value_type) };
        let fits = |parser: &Parser| column.values().all(|cell| parse(parser, cell).is_ok());
        if let Some(parser) = [ValueType::Date, ValueType::Timestamp].map(with_format).into_iter().find(fits)
        {
            return parser;
        }
    }
    let parser = Parser::new(value_type);
    let is_ambiguous = column.values().take(1_000).any(|cell| parse(&parser, cell) == Err(Misfit::Ambiguous));
    let shown = || column.values().find_map(|cell| parse(&parser, cell).ok()?.shows);
    Parser { convention: is_ambiguous.then(shown).flatten(), ..parser }
}

fn few_values(column: &Column) -> Option<Vec<(String, usize)>> {
    let mut counts: Vec<(&[u8], usize)> = Vec::new();
    for cell in column.values() {
        match counts.iter().position(|(value, _)| *value == cell) {
            Some(at) => counts[at].1 += 1,
            None if counts.len() == FEW => return None,
            None => counts.push((cell, 1)),
        }
    }
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    Some(
        counts
            .into_iter()
            .map(|(value, count)| (String::from_utf8_lossy(value).into_owned(), count))
            .collect(),
    )
}

fn shape(value_type: ValueType, column: &Column) -> Shape {
    let all = |fits: fn(&str) -> bool| texts(column).all(fits);
    match value_type {
        ValueType::Integer if all(is_date_number) => Shape::DateNumber,
        ValueType::Date | ValueType::Timestamp => {
            // The open end may be written in a way of its own.
            let mut clocks =
                texts(column).take(1_000).filter_map(|cell| Some(cell.split_once(':')?.1)).peekable();
            match clocks.peek() {
                Some(_) => {
                    Shape::Clock { has_offset: clocks.any(|rest| rest.contains(['+', '-', 'Z', 'U'])) }
                }
                None => Shape::Plain,
            }
        }
        ValueType::Text(_) if all(is_uuid) => Shape::Uuid,
        ValueType::Text(_) if all(is_json) => Shape::Json,
        ValueType::Text(_) if all(could_be_date) => Shape::UnclearDate,
        ValueType::Text(_) => texts(column).map(hex).all_equal_value().ok().flatten().unwrap_or(Shape::Plain),
        _ => Shape::Plain,
    }
}

fn is_date_number(cell: &str) -> bool {
    let is_likely_year =
        |year: &str| ["18", "19", "2", "99", "47"].iter().any(|start| year.starts_with(start));
    cell.len() == 8 && is_likely_year(cell) && canonical(ValueType::Date, cell).is_ok()
}

fn could_be_date(cell: &str) -> bool {
    cell.starts_with(|c: char| c.is_ascii_digit()) && cell.split(['/', '.', '-']).count() >= 3
}

fn hex(cell: &str) -> Option<Shape> {
    let binary = cell.strip_prefix("0x").or_else(|| cell.strip_prefix("\\x"));
    let digits = binary.unwrap_or(cell);
    let is_hash =
        [16, 32, 40, 64, 128].contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hash.then_some(Shape::Hex { digits: digits.len(), is_binary: binary.is_some() })
}
