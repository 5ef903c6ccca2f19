//! One change to one setting in a tool's file, with all else as it was.

use std::ops::Range;

use anyhow::Result;
use itertools::Itertools;

use super::layer::{Layer, Opening, Syntax};
use crate::model::file::text;
use crate::model::file::tree::Assignment;

/// Stands for a new setting's value until the next change replaces it.
const BLANK: &str = "blank";

impl Layer {
    /// The text with a setting that the layer lacks, and whose value is one word.
    pub fn with_new(&self, key: &str) -> Result<String> {
        let file = &self.source.text;
        let argument = format!("{key}{}{BLANK}", if self.syntax == Syntax::Block { "=" } else { " " });
        Ok(match &self.opening {
            Opening::Under(place) => {
                text::rewrite(file, &[Assignment::new(place.iter().map(String::as_str).chain([key]), BLANK)])?
            }
            Opening::After(last) => with_item_after(file, last, &argument),
            Opening::NewCall(at) => {
                replaced(file, *at..*at, &format!("{}{{{{ config({argument}) }}}}", line_end(file)))
            }
        })
    }

    /// A text as this file writes it. `beside` is a value of the same setting, whose quotes it takes.
    pub fn spelled(&self, value: &str, beside: Option<&Range<usize>>) -> String {
        let quote = beside
            .and_then(|span| self.source.text[span.clone()].chars().next())
            .filter(|c| "'\"".contains(*c));
        let is_word = value.chars().all(|c| c.is_alphanumeric() || c == '_')
            && !["null", "true", "false", "yes", "no", "on", "off"].contains(&&*value.to_lowercase());
        match (self.syntax, quote) {
            (Syntax::Model, _) => value.to_owned(),
            (Syntax::Yaml, None) if is_word => value.to_owned(),
            (_, Some('"')) if is_word => format!("\"{value}\""),
            (Syntax::Yaml, _) => format!("'{}'", value.replace('\'', "''")),
            (Syntax::Block, _) => format!("'{}'", value.replace('\\', "\\\\").replace('\'', "\\'")),
        }
    }

    pub fn spelled_list(&self, values: &[String], beside: Option<&Range<usize>>) -> String {
        let items = values.iter().map(|value| self.spelled(value, beside)).join(", ");
        if self.syntax == Syntax::Model { format!("({items})") } else { format!("[{items}]") }
    }
}

pub fn replaced(file: &str, span: Range<usize>, new: &str) -> String {
    [&file[..span.start], new, &file[span.end..]].concat()
}

fn line_end(file: &str) -> &'static str {
    if file.contains("\r\n") { "\r\n" } else { "\n" }
}

/// What stands on an item's line before it, and after it up to the line's end.
fn surroundings<'a>(file: &'a str, item: &Range<usize>) -> (&'a str, &'a str) {
    let before = file[..item.start].rsplit('\n').next().unwrap_or_default();
    (before, file[item.end..].split(['\r', '\n']).next().unwrap_or_default())
}

fn is_comment_or_blank(rest: &str) -> bool {
    let rest = rest.trim_start();
    rest.is_empty() || rest.starts_with('#') || rest.starts_with("--")
}

/// A list with one item on each line gets another line, and any other a comma and the item.
pub fn with_item_after(file: &str, last: &Range<usize>, item: &str) -> String {
    let (before, after) = surroundings(file, last);
    let (end, newline) = (last.end + after.len(), line_end(file));
    match (before.trim(), after.trim_start().strip_prefix(',')) {
        ("-", _) => replaced(file, end..end, &format!("{newline}{before}{item}")),
        ("", Some(rest)) if is_comment_or_blank(rest) => {
            replaced(file, end..end, &format!("{newline}{before}{item},"))
        }
        ("", None) if is_comment_or_blank(after) => {
            replaced(file, last.end..end, &format!(",{after}{newline}{before}{item}"))
        }
        _ => replaced(file, last.end..last.end, &format!(", {item}")),
    }
}

/// The list has at least one other item.
pub fn without_item(file: &str, items: &[Range<usize>], at: usize) -> String {
    let item = &items[at];
    let (before, after) = surroundings(file, item);
    let after_comma = after.trim_start().strip_prefix(',');
    let has_own_line =
        ["", "-"].contains(&before.trim()) && is_comment_or_blank(after_comma.unwrap_or(after));
    let previous = at.checked_sub(1).map(|previous| items[previous].end);
    if has_own_line {
        let start = (item.start - before.len()).saturating_sub(line_end(file).len());
        let shorter = replaced(file, start..item.end + after.len(), "");
        // The last item has no comma, so the one that is now last loses its own.
        let is_last = after_comma.is_none() && at + 1 == items.len();
        return match previous.filter(|&end| is_last && file[end..].starts_with(',')) {
            Some(comma) => replaced(&shorter, comma..comma + 1, ""),
            None => shorter,
        };
    }
    match (after_comma, previous) {
        (Some(rest), _) if !is_comment_or_blank(rest) => {
            replaced(file, item.start..item.end + after.len() - rest.trim_start().len(), "")
        }
        (_, Some(end)) => replaced(file, end..item.end, ""),
        (_, None) => replaced(file, item.start..items.get(1).map_or(item.end, |next| next.start), ""),
    }
}
