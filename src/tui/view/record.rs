//! One member before and after the load, column by column, and why it has its outcome.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use crate::model::{HousekeepingColumn, Role};
use crate::plan::RowChange;
use crate::tui::canvas::Canvas;
use crate::tui::pane::Pane;
use crate::tui::panes::rows::LatestRows;
use crate::tui::panes::timeline::MemberHistory;
use crate::tui::{text, theme};
use crate::words::cell;

/// A longer value is cut even here.
const LONGEST: usize = 2_000;

pub fn view(history: &MemberHistory, canvas: &mut Canvas, area: Rect) {
    let mut lines = text::wrapped(&history.plan.reason(history.member), area.width, theme::PLAIN);
    lines.push(Line::default());
    let [changed, others] = columns(history, area.width);
    lines.extend(changed);
    let written =
        history.rows().rows.iter().flat_map(|row| written_row(history, row, area.width)).collect_vec();
    if !written.is_empty() {
        lines.extend([Line::default(), text::line("Stored rows that the load updates", theme::STRONG)]);
        lines.extend(written);
    }
    if !others.is_empty() {
        lines.extend([Line::default(), text::line("The other columns", theme::STRONG)]);
        lines.extend(others);
    }
    canvas.text(Pane::Dialog, area, lines);
}

/// The header with the columns that change, and the other columns. A changed hash explains nothing, so it is among those.
fn columns(history: &MemberHistory, width: u16) -> [Vec<Line<'static>>; 2] {
    let (page, rows) = (&history.page, history.rows());
    let latest = LatestRows::of(&history.plan, rows);
    let names = page.columns.iter().map(|column| text::span(&column.field.name, theme::PLAIN).width());
    let name_width = (names.max().unwrap_or(0) as u16 + 1).min(width * 2 / 5);
    let value_width = ((width - name_width) / 3).saturating_sub(1);
    let widths = [name_width, value_width, value_width, value_width];
    let source =
        rows.source.as_ref().map_or("no source row".to_owned(), |(line, _)| format!("source, line {line}"));
    let stored = if latest.before.is_some() { "stored" } else { "not stored" };
    let after = if latest.is_inserted { "new row" } else { "after" };
    let header =
        side_by_side(["", stored, &source, after].map(|title| (title.to_owned(), theme::STRONG)), widths);
    let causes = history.plan.causes(history.member);
    let is_changed = |at: usize| latest.before.zip(latest.after).is_some_and(|(old, new)| old[at] != new[at]);
    let causes =
        causes.iter().filter(|cause| cause.in_version.is_none()).map(|cause| cause.column).collect_vec();
    // The causes come first, in the order in which they decide. A new member has only new values.
    let rank = |at: usize| {
        let role = page.columns[at].role;
        let cause = causes.iter().position(|&column| role == Some(Role::Modelled(column)));
        let is_news = cause.is_some() || latest.before.is_none() || (is_changed(at) && !is_hash(role));
        (!is_news, cause.unwrap_or(usize::MAX))
    };
    let mut parts = [header, Vec::new()];
    for at in (0..page.columns.len()).sorted_by_cached_key(|&at| rank(at)) {
        let column = &page.columns[at];
        let incoming = match (column.role, &rows.source) {
            (Some(Role::Modelled(modelled)), Some((_, record))) => Some(&record[modelled]),
            _ => None,
        };
        let [before, after] = [latest.before, latest.after].map(|record| record.map(|record| &record[at]));
        let is_changed = is_changed(at);
        let shown = |value: Option<&Option<String>>, style| {
            let shown = value
                .map(|value| cell(value.as_deref().map(|text| text::shortened(text, LONGEST)).as_deref()));
            (shown.unwrap_or_default(), if value == Some(&None) { theme::NULL } else { style })
        };
        let [old, new] = if is_changed { [theme::REMOVED, theme::ADDED] } else { [theme::PLAIN; 2] };
        let name = (column.field.name.clone(), if is_changed { theme::STRONG } else { theme::MUTED });
        parts[usize::from(rank(at).0)].extend(side_by_side(
            [name, shown(before, old), shown(incoming, theme::PLAIN), shown(after, new)],
            widths,
        ));
    }
    parts
}

fn is_hash(role: Option<Role>) -> bool {
    matches!(role, Some(Role::Housekeeping(purpose)) if HousekeepingColumn::HASHES.contains(&purpose))
}

/// Each cell is wrapped in its own column.
fn side_by_side(cells: [(String, Style); 4], widths: [u16; 4]) -> Vec<Line<'static>> {
    let mut lines: Vec<Line> = Vec::new();
    let mut x = 0;
    for ((words, style), width) in cells.into_iter().zip(widths) {
        let parts = text::wrapped(&words, width, style);
        lines.resize(lines.len().max(parts.len()), Line::default());
        for (line, part) in lines.iter_mut().zip(parts) {
            line.push_span(" ".repeat(usize::from(x).saturating_sub(line.width())));
            line.extend(part.spans);
        }
        x += width + 1;
    }
    lines
}

fn written_row(history: &MemberHistory, row: &RowChange, width: u16) -> Vec<Line<'static>> {
    let Some(before) = row.before.as_ref().filter(|&before| *before != row.after) else { return Vec::new() };
    let start = history
        .page
        .position(Role::Housekeeping(HousekeepingColumn::ValidFrom))
        .and_then(|at| row.after[at].as_deref());
    let name =
        start.map_or("The row".to_owned(), |start| format!("The version of {}", text::brief_time(start)));
    let changes = history
        .page
        .columns
        .iter()
        .zip(before.iter().zip(&row.after))
        .filter(|(column, (old, new))| old != new && !is_hash(column.role));
    let changes = changes.map(|(column, (old, new))| {
        let name = text::span(format!("  {} ", column.field.name), theme::MUTED);
        text::clipped(
            [name].into_iter().chain(text::arrow(old.as_deref(), new.as_deref())).collect(),
            width.into(),
        )
    });
    let mut lines = changes.collect_vec();
    if lines.is_empty() {
        lines.push(text::line("  Only its hashes change.", theme::MUTED));
    }
    [vec![text::line(name, theme::PLAIN)], lines].concat()
}
