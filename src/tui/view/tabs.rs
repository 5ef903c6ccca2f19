//! The titles of the panes beside the columns, on the edge of their box.

use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::tui::app::App;
use crate::tui::canvas::{Canvas, Panel};
use crate::tui::pane::Pane;
use crate::tui::panes::{self, erased};
use crate::tui::{text, theme};
use crate::words::grouped;

const BETWEEN: &str = " · ";

/// Returns the inside of the box.
pub fn view(app: &App, canvas: &mut Canvas, panel: &Panel) -> Rect {
    let titles: Vec<(Pane, String)> =
        panes::tabs(&app.workspace).into_iter().map(|pane| (pane, title(app, pane))).collect();
    let current = titles.iter().position(|(pane, _)| *pane == app.workspace.tab).unwrap_or(0);
    let room = usize::from(panel.area.width).saturating_sub(8);
    let fits = |titles: &[(Pane, String)]| {
        titles.iter().map(|(_, title)| title.len() + 3).sum::<usize>() <= room + 3
    };
    // One title ahead stays in view, to show where Tab leads.
    let ahead = (current + 1).min(titles.len() - 1);
    let first = (0..current).find(|&first| fits(&titles[first..=ahead])).unwrap_or(current);
    let last = (current..titles.len()).rfind(|&last| fits(&titles[first..=last])).unwrap_or(current);

    let mut line = Line::from(text::span(if first > 0 { "‹ " } else { "" }, theme::MUTED));
    let mut targets = Vec::new();
    for (pane, title) in &titles[first..=last] {
        if !targets.is_empty() {
            line.push_span(text::span(BETWEEN, theme::MUTED));
        }
        let x = panel.area.x + 2 + line.width() as u16;
        targets.push((Rect::new(x, panel.area.y, title.len() as u16, 1), *pane));
        let style = match (*pane == app.workspace.tab, *pane == app.workspace.focus()) {
            (_, true) => theme::ACCENT.patch(theme::SELECTED),
            (true, _) => theme::STRONG.underlined(),
            _ => theme::MUTED,
        };
        line.push_span(text::span(title, style));
    }
    line.push_span(text::span(if last + 1 < titles.len() { " ›" } else { "" }, theme::MUTED));
    let inside = canvas.panel(panel, app.workspace.tab, line, "");
    canvas.drawn.targets.extend(targets);
    inside
}

fn title(app: &App, pane: Pane) -> String {
    let number = match pane {
        Pane::Diff => app.workspace.preview.diff().map_or(0, |diff| diff.moved.len()),
        Pane::Erased => erased::count(&app.workspace),
        Pane::Reports => app.panes.reports.facts.rows_restated(&app.workspace),
        Pane::Findings => app.panes.findings(&app.workspace).len(),
        _ => 0,
    };
    if number == 0 { pane.title().to_owned() } else { format!("{} {}", pane.title(), grouped(number)) }
}
