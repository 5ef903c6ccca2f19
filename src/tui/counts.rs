//! A load's counts in a line, as `before → after` where a change has moved them.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::{text, theme};
use crate::plan::{Finding, SAMPLE, Severity, Summary};
use crate::report::stop_codes;
use crate::rules::Outcome;
use crate::words::{count, grouped};

struct Tally {
    mark: &'static str,
    word: &'static str,
    style: Style,
    of: fn(&Summary) -> usize,
    /// Whether it is shown even at zero.
    is_main: bool,
}

fn tallies() -> [Tally; 11] {
    let tally = |mark, word, outcome, of| {
        let is_main = matches!(outcome, Outcome::New | Outcome::Type2 | Outcome::Type1);
        Tally { mark, word, style: theme::outcome(outcome), of, is_main }
    };
    [
        tally("x ", "stopped", Outcome::Stopped, |counts: &Summary| counts.stopped),
        tally("+ ", "new", Outcome::New, |counts| counts.new),
        tally("+ ", "returned", Outcome::Returned, |counts| counts.returned),
        tally("- ", "expired", Outcome::Type2, |counts| counts.type2),
        tally("- ", "deleted", Outcome::Deleted, |counts| counts.deleted),
        tally("~ ", "Type 1", Outcome::Type1, |counts| counts.type1),
        tally("* ", "corrected", Outcome::Corrected, |counts| counts.corrected),
        tally("", "late rows", Outcome::Missing, |counts| counts.late_rows),
        tally("? ", "missing", Outcome::Missing, |counts| counts.missing),
        Tally {
            style: theme::PLAIN,
            ..tally("", "unchanged", Outcome::Unchanged, |counts| counts.unchanged)
        },
        Tally { style: theme::MUTED, ..tally("from ", "events", Outcome::Unchanged, |counts| counts.events) },
    ]
}

impl Tally {
    fn line(&self, before: &Summary, after: &Summary) -> Option<Line<'static>> {
        let (before, after, Self { mark, word, style, .. }) = ((self.of)(before), (self.of)(after), self);
        let word = if (before, after) == (1, 1) {
            &word.replace("rows", "row").replace("events", "event")
        } else {
            *word
        };
        match before == after {
            true if after == 0 && !self.is_main => None,
            true => Some(text::line(format!("{mark}{} {word}", grouped(after)), *style)),
            false => Some(text::line(
                format!("{mark}{} → {} {word}", grouped(before), grouped(after)),
                style.bold(),
            )),
        }
    }
}

pub fn compared(before: &Summary, after: &Summary) -> Vec<Line<'static>> {
    tallies().iter().filter_map(|tally| tally.line(before, after)).collect()
}

pub fn verdict(findings: &[Finding]) -> Option<Line<'static>> {
    if findings.iter().any(|finding| finding.severity == Severity::Error) {
        return Some(text::line(format!("x the load would stop: {}", stop_codes(findings)), theme::ERROR));
    }
    (!findings.is_empty()).then(|| text::line(count(findings.len(), "warning"), theme::WARNING))
}

/// For a list of models.
pub fn in_brief(summary: &Summary, findings: &[Finding]) -> Line<'static> {
    let tallies = tallies();
    let main = tallies.iter().filter(|tally| tally.is_main).filter_map(|tally| tally.line(summary, summary));
    let sample = findings.iter().any(|it| it.code == SAMPLE).then(|| text::line("sample:", theme::WARNING));
    sample
        .into_iter()
        .chain(main)
        .chain(verdict(findings))
        .flat_map(|line| line.spans.into_iter().chain([Span::raw("  ")]))
        .collect()
}
