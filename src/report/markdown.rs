//! A document for a pull request. Users' text stays text, and the whole fits into one comment.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::document::{Block, Document, Section, shortened};
use crate::words::{count, visible};

/// GitHub takes 65,536 characters in a comment; a pipeline may want to add a few.
const COMMENT_BYTES: usize = 60_000;
const LONGEST_TEXT: usize = 400;

pub fn render(document: &Document) -> String {
    let with_lines = |most: usize| {
        let sections = document.sections.iter().map(|section| self::section(section, most));
        [format!("**{}**", escaped(&document.verdict))].into_iter().chain(sections).join("\n\n") + "\n"
    };
    let mut attempts = [usize::MAX, 400, 200, 100, 50].into_iter().map(with_lines);
    attempts.find(|text| text.len() <= COMMENT_BYTES).unwrap_or_else(|| abridged(document))
}

/// As many sections as fit, the open ones before any that is folded.
fn abridged(document: &Document) -> String {
    let verdict = format!("**{}**", escaped(&document.verdict));
    let note = |left_out| {
        format!("{} left out to fit a comment; the text format has them.", count(left_out, "section"))
    };
    let mut room = COMMENT_BYTES - verdict.len() - note(usize::MAX).len() - "\n\n\n".len();
    let mut kept = BTreeMap::new();
    for (at, part) in document.sections.iter().enumerate().sorted_by_key(|(_, part)| part.is_folded) {
        let mut attempts = [100, 10].into_iter().map(|most_lines| section(part, most_lines));
        if let Some(text) = attempts.find(|text| text.len() + "\n\n".len() <= room) {
            room -= text.len() + "\n\n".len();
            kept.insert(at, text);
        }
    }
    let left_out = Some(document.sections.len() - kept.len()).filter(|&left_out| left_out > 0);
    [verdict].into_iter().chain(kept.into_values()).chain(left_out.map(note)).join("\n\n") + "\n"
}

fn section(section: &Section, most_lines: usize) -> String {
    let body = section.blocks.iter().map(|block| self::block(block, most_lines)).join("\n\n");
    match (section.title.as_str(), section.is_folded) {
        ("", _) => body,
        (title, false) => format!("### {}\n\n{body}", escaped(title)),
        (title, true) => {
            format!("<details>\n<summary>{}</summary>\n\n{body}\n\n</details>", without_html(&visible(title)))
        }
    }
}

fn block(block: &Block, most_lines: usize) -> String {
    let row = |cells: &Vec<String>| format!("| {} |", cells.iter().map(|cell| escaped(cell)).join(" | "));
    let (opening, lines, closing) = match block {
        Block::Line(text) => return escaped(text),
        Block::List(items) => {
            let item = |(item, below): &(String, Vec<String>)| {
                format!(
                    "- {}{}",
                    escaped(item),
                    below.iter().map(|text| format!("\n  - {}", escaped(text))).join("")
                )
            };
            (None, items.iter().map(item).collect_vec(), None)
        }
        Block::Table(table) => {
            let mut rules =
                (0..table.header.len()).map(|at| if table.numeric.contains(&at) { "--:" } else { "---" });
            (
                Some(format!("{}\n|{}|", row(&table.header), rules.join("|"))),
                table.rows.iter().map(row).collect(),
                None,
            )
        }
        Block::Code { language, text } => {
            let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(3.max(longest_run + 1));
            let lines = text.lines().map(|line| visible(&line.replace('\t', "    ")).into_owned());
            (Some(format!("{fence}{language}")), lines.collect(), Some(fence))
        }
    };
    let left_out = lines.len().saturating_sub(most_lines);
    let note = (left_out > 0).then(|| {
        format!("\n{} left out to fit a comment; the text format has them.", count(left_out, "line"))
    });
    opening.into_iter().chain(lines.into_iter().take(most_lines)).chain(closing).chain(note).join("\n")
}

/// No markup, no link, and nobody is mentioned.
fn escaped(text: &str) -> String {
    let text = without_html(&shortened(&visible(text), LONGEST_TEXT));
    let mut escaped = String::new();
    let mut chars = text.chars().peekable();
    let mut is_in_opening_number = true;
    while let Some(c) = chars.next() {
        let is_in_word = escaped.ends_with(char::is_alphanumeric)
            && chars.peek().is_some_and(|next| next.is_alphanumeric());
        let is_markup = match c {
            '_' => !is_in_word,
            '-' | '+' | '=' => escaped.is_empty(),
            '.' | ')' => is_in_opening_number && chars.peek() == Some(&' '),
            _ => "\\`*[]|~#$".contains(c),
        };
        is_in_opening_number &= c.is_ascii_digit();
        escaped.extend(is_markup.then_some('\\'));
        escaped.push(c);
        // Links and mentions are found after unescaping, so they need something in between.
        if c == '@' || c == '#' || (c == ':' && chars.peek() == Some(&'/')) || escaped.ends_with("www") {
            escaped.push_str("<!-- -->");
        }
    }
    escaped
}

fn without_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_text_is_no_markup() {
        assert_eq!(
            escaped("a|b <i> *c* [d](e) valid_to _f_"),
            r"a\|b &lt;i&gt; \*c\* \[d\](e) valid_to \_f\_"
        );
        assert_eq!(escaped("@team\nhttp://x"), r"@<!-- -->team\\nhttp:<!-- -->//x");
        assert_eq!(escaped("1. first"), r"1\. first");
    }

    #[test]
    fn a_long_report_fits_a_comment_and_closes_its_fence() {
        let text = "+ ``` a line of SQL\n".repeat(10_000);
        let section = Section::new("Statement", [Block::Code { language: "diff", text }]).folded();
        let markdown = render(&Document::new("Pass".to_owned(), [section]));
        assert!(markdown.len() <= COMMENT_BYTES);
        assert!(markdown.ends_with(
            "````\n\n9,600 lines left out to fit a comment; the text format has them.\n\n</details>\n"
        ));
    }
}
