//! Periods as bars along one axis of time.

use itertools::Itertools;
use ratatui::style::Style;
use ratatui::text::Line;

use crate::browse::{Cover, Period};
use crate::report::time;
use crate::tui::{text, theme};
use crate::value::Moment;

/// Every start and end, in order. They are drawn evenly spaced, so that a gap of a millisecond shows.
pub struct Axis(Vec<Moment>);

impl Axis {
    pub fn new(bounds: impl Iterator<Item = Moment>) -> Self {
        Self(bounds.sorted().dedup().collect())
    }

    pub fn bar(&self, period: Period, fill: &str, width: usize) -> String {
        let x =
            |time: Moment| self.0.partition_point(|&bound| bound < time) * width / (self.0.len() - 1).max(1);
        let start = x(period.start).min(width - 1);
        let length = x(period.end).saturating_sub(start).max(1);
        let tip = if period.end == Moment::MAX { "▶" } else { fill };
        format!("{}{}{tip}", " ".repeat(start), fill.repeat(length - 1))
    }
}

/// The mark, the fill, the style and the word of a period that is not one version's.
pub fn flaw(cover: Cover) -> (char, &'static str, Style, &'static str) {
    match cover {
        Cover::Overlap => ('x', "▒", theme::ERROR, "overlap"),
        _ => (' ', "·", theme::WARNING, "gap"),
    }
}

/// The record and the columns further right have the exact times.
pub fn date(moment: Moment) -> Line<'static> {
    let is_bound = moment != Moment::MIN && moment != Moment::MAX;
    text::line(if is_bound { time(moment)[..10].to_owned() } else { String::new() }, theme::MUTED)
}
