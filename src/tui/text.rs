//! Users' text as styled spans: spelt out where a terminal would obey it, and measured in display widths.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use similar::{Algorithm, ChangeTag};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::theme;
use crate::plan::Effect;
use crate::words::{cell, visible};

/// No line of a pane is wider, so a value of a megabyte costs no more than one of this many characters.
const LONGEST: usize = 400;

pub fn span(text: impl AsRef<str>, style: Style) -> Span<'static> {
    Span::styled(visible(text.as_ref()).into_owned(), style)
}

pub fn line(text: impl AsRef<str>, style: Style) -> Line<'static> {
    span(text, style).into()
}

pub fn shortened(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

pub fn value(value: Option<&str>, style: Style) -> Span<'static> {
    let shown = cell(value.map(|text| shortened(text, LONGEST)).as_deref());
    Span::styled(shown, if value.is_some() { style } else { style.patch(theme::NULL) })
}

/// `old → new`, with the words that differ standing out.
pub fn arrow(old: Option<&str>, new: Option<&str>) -> Vec<Span<'static>> {
    let between = Span::styled(" → ", theme::MUTED);
    let Some((old, new)) = old.zip(new) else {
        return vec![value(old, theme::REMOVED), between, value(new, theme::ADDED)];
    };
    let [old, new] = around_first_difference(old, new).map(|text| cell(Some(&text)));
    let words = similar::utils::diff_words(Algorithm::Myers, old.as_str(), new.as_str());
    let side = |own: ChangeTag, style: Style| {
        let words = words.iter().filter(move |(tag, _)| [own, ChangeTag::Equal].contains(tag));
        words.map(move |&(tag, word)| {
            Span::styled(word.to_owned(), if tag == own { style } else { theme::PLAIN })
        })
    };
    side(ChangeTag::Delete, theme::REMOVED)
        .chain([between])
        .chain(side(ChangeTag::Insert, theme::ADDED))
        .collect()
}

/// Two long values would look alike if only their beginnings were in view.
fn around_first_difference(old: &str, new: &str) -> [String; 2] {
    let shared = old.chars().zip(new.chars()).take_while(|(old, new)| old == new).count();
    let skipped = if shared > 30 { shared - 10 } else { 0 };
    [old, new].map(|text| {
        let rest = text.char_indices().nth(skipped).map_or("", |(at, _)| &text[at..]);
        format!("{}{}", if skipped > 0 { "…" } else { "" }, shortened(rest, 48))
    })
}

/// If room is short, a member that loses history shows only that.
pub fn effect(effect: Effect, is_short: bool) -> Line<'static> {
    let outcome = span(effect.outcome_label(), theme::outcome(effect.outcome));
    match (effect.erases_history, is_short) {
        (false, _) => outcome.into(),
        (true, true) => line("erases history", theme::HISTORY),
        (true, false) => vec![outcome, span(", erases history", theme::HISTORY)].into(),
    }
}

/// Cuts a name to `width`, and keeps the part that tells it from the `others`.
pub fn distinct<'a>(name: &str, others: impl Iterator<Item = &'a str>, width: usize) -> Line<'static> {
    const HEAD: usize = 4;
    if name.width() <= width {
        return clipped(line(name, theme::PLAIN), width);
    }
    let shared = |other: &str| name.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
    let shared = others.filter(|&other| other != name).map(shared).max().unwrap_or(0);
    let (characters, room) = (name.chars().collect::<Vec<_>>(), width.saturating_sub(HEAD + 1));
    let start = shared.saturating_sub(room / 2).min(characters.len().saturating_sub(room));
    let kept = match shared + 2 > width && start > HEAD {
        true => characters[..HEAD].iter().chain(&['…']).chain(&characters[start..]).collect(),
        false => name.to_owned(),
    };
    clipped(line(kept, theme::PLAIN), width)
}

/// A time without a midnight.
pub fn brief_time(time: &str) -> &str {
    time.trim_end_matches(" 00:00:00")
}

/// Cuts a line to `width`, with an ellipsis if something is lost.
pub fn clipped(line: Line<'static>, width: usize) -> Line<'static> {
    if line.width() <= width {
        return line;
    }
    let mut spans = Vec::new();
    let mut room = width.saturating_sub(1);
    for span in line.spans {
        let mut fits = |grapheme: &&str| room.checked_sub(grapheme.width()).map(|left| room = left).is_some();
        let kept: String = span.content.graphemes(true).take_while(&mut fits).collect();
        let is_cut = kept.len() < span.content.len();
        spans.push(Span::styled(kept, span.style));
        if is_cut {
            spans.extend((width > 0).then(|| Span::styled("…", span.style)));
            break;
        }
    }
    Line { spans, ..line }
}

/// Exactly `width` wide.
pub fn padded(line: Line<'static>, width: usize) -> Line<'static> {
    let mut line = clipped(line, width);
    line.push_span(" ".repeat(width.saturating_sub(line.width())));
    line
}

/// Each line of `text` in as many lines as `width` needs, keeping its indent.
pub fn wrapped(text: &str, width: u16, style: Style) -> Vec<Line<'static>> {
    let wrap = |line: &str| -> Vec<Line<'static>> {
        let line = visible(line);
        let words = line.trim_start_matches(' ');
        let indent = &line[..(line.len() - words.len()).min(usize::from(width / 2))];
        let options = textwrap::Options::new(usize::from(width.max(2)))
            .initial_indent(indent)
            .subsequent_indent(indent)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        textwrap::wrap(words, options)
            .into_iter()
            .map(|part| Span::styled(part.into_owned(), style).into())
            .collect()
    };
    text.lines().flat_map(wrap).collect()
}

/// The first `most` lines, and an ellipsis if there are more.
pub fn at_most(mut lines: Vec<Line<'static>>, most: usize) -> Vec<Line<'static>> {
    if let Some([last, _, ..]) = lines.get_mut(most.saturating_sub(1)..) {
        last.push_span(span(" …", theme::MUTED));
    }
    lines.truncate(most);
    lines
}

/// Puts whole items side by side, on as many lines as they need.
pub fn flowed(
    items: impl IntoIterator<Item = Line<'static>>,
    width: u16,
    gap: &'static str,
) -> Vec<Line<'static>> {
    let mut lines: Vec<Line> = Vec::new();
    for item in items {
        match lines.last_mut().filter(|last| last.width() + gap.len() + item.width() <= usize::from(width)) {
            Some(last) => last.extend([Span::raw(gap)].into_iter().chain(item.spans)),
            None => lines.push(item),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clips_by_display_width_and_never_inside_a_character() {
        let clip = |text, width| clipped(line(text, theme::PLAIN), width).to_string();
        assert_eq!(clip("東京都港区", 6), "東京…");
        assert_eq!(clip("ab👩‍👩‍👧cd", 5), "ab👩‍👩‍👧…");
        assert_eq!(clip("fits", 4), "fits");
    }

    #[test]
    fn an_arrow_shows_where_long_values_part() {
        let [old, new] = ["red", "blue"].map(|end| format!("{}the paint is {end}", "and so on ".repeat(99)));
        assert_eq!(Line::from(arrow(Some(&old), Some(&new))).to_string(), "… paint is red → … paint is blue");
    }

    #[test]
    fn only_the_words_that_differ_stand_out() {
        let spans = arrow(Some("12 Elm Road"), Some("12 Oak Road"));
        let marked = spans.iter().filter(|span| span.style.fg.is_some()).map(|span| span.content.as_ref());
        assert_eq!(marked.collect::<Vec<_>>(), ["Elm", "Oak"]);
    }
}
