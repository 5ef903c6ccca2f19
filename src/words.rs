//! Small pieces of wording that messages, reports and the screen share.

use std::borrow::Cow;

/// Whether two column names mean the same column: case and edge spaces do not count.
pub fn same_name(a: &str, b: &str) -> bool {
    let (a, b) = (a.trim(), b.trim());
    if a.is_ascii() && b.is_ascii() {
        a.eq_ignore_ascii_case(b)
    } else {
        a.to_lowercase() == b.to_lowercase()
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let likeness = |candidate: &str| strsim::jaro_winkler(&word, &candidate.to_lowercase());
    let scored = candidates.into_iter().map(|candidate| (likeness(candidate), candidate));
    let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.filter(|(score, _)| *score >= 0.7).map(|(_, candidate)| candidate)
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: usize) -> String {
    indicatif::HumanCount(number as u64).to_string()
}

/// `1 member`, `1,200 members`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// `A`, `A and B`, or `A, B and 3 more columns` if there are more than `most`.
pub fn column_list(names: &[impl AsRef<str>], most: usize) -> String {
    let mut parts: Vec<String> = names.iter().take(most).map(|name| visible(name.as_ref()).into()).collect();
    parts.extend((names.len() > most).then(|| count(names.len() - most, "more column")));
    match parts.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => parts.concat(),
    }
}

/// Spells out the characters that a terminal would obey or hide, so that users' text stays text.
pub fn visible(text: &str) -> Cow<'_, str> {
    let hidden = |c: char| {
        c.is_control()
            || matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
    };
    if !text.contains(hidden) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|c| if hidden(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// A cell in prose. NULL, empty text, edge spaces and the word NULL each look different.
pub fn cell(value: Option<&str>) -> String {
    match value {
        None => "NULL".to_owned(),
        Some(text) if text.is_empty() || text == "NULL" || text.trim() != text => {
            format!("\"{}\"", visible(text))
        }
        Some(text) => visible(text).into_owned(),
    }
}

/// `fraction` of `width` cells, in eighths of a cell. Anything above zero shows.
pub fn bar(fraction: f64, width: usize) -> String {
    let eighths = (fraction.clamp(0.0, 1.0) * width as f64 * 8.0).ceil() as usize;
    let rest = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
    format!("{:width$}", "█".repeat(eighths / 8) + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_a_word_that_is_close() {
        assert_eq!(nearest("ctiy", ["code", "name", "city"]), Some("city"));
        assert_eq!(nearest("zzz", ["code", "name", "city"]), None);
    }

    #[test]
    fn cells_that_look_alike_are_told_apart() {
        let shown = [None, Some("NULL"), Some(""), Some("a "), Some("a\u{1b}[2J")].map(cell);
        assert_eq!(shown, ["NULL", "\"NULL\"", "\"\"", "\"a \"", "a\\u{1b}[2J"]);
    }
}
