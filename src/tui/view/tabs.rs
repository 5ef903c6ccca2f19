//! The tabs on the first line, and the titles of the open tab's panes on the edge of their box.

use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::tui::app::App;
use crate::tui::canvas::{Canvas, Panel};
use crate::tui::pane::{Pane, TOPICS};
use crate::tui::panes;
use crate::tui::{text, theme};
use crate::words::grouped;

const BETWEEN: &str = " · ";

pub fn topics_width() -> usize {
    1 + TOPICS.iter().map(|topic| topic.title.len() + 2).sum::<usize>()
}

/// Adds the tabs to `line`, which will be drawn in `area`.
pub fn topics(app: &App, canvas: &mut Canvas, area: Rect, line: &mut Line<'static>) {
    line.push_span(" ");
    for topic in TOPICS {
        let title = match app.workspace.tab.topic() == Some(topic) {
            true => text::span(format!("[{}]", topic.title), theme::STRONG),
            false => text::span(format!(" {} ", topic.title), theme::PLAIN),
        };
        let place = Rect::new(area.x + line.width() as u16, area.y, title.width() as u16, 1);
        canvas.drawn.targets.push((place, panes::entrance(&app.workspace, topic)));
        line.push_span(title);
    }
}

/// Returns the inside of the box.
pub fn view(app: &App, canvas: &mut Canvas, panel: &Panel) -> Rect {
    let panes =
        panes::offered(&app.workspace).into_iter().filter(|it| it.topic() == app.workspace.tab.topic());
    let titles: Vec<(Pane, String)> = panes.map(|pane| (pane, title(app, pane))).collect();
    let current = titles.iter().position(|(pane, _)| *pane == app.workspace.tab).unwrap_or(0);
    let room = usize::from(panel.area.width).saturating_sub(8);
    let fits = |titles: &[(Pane, String)]| {
        titles.iter().map(|(_, title)| title.len() + 3).sum::<usize>() <= room + 3
    };
    // One title ahead stays in view, to show where `]` leads.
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
    let number = if pane == Pane::Findings { app.panes.findings(&app.workspace).len() } else { 0 };
    if number == 0 { pane.title().to_owned() } else { format!("{} {}", pane.title(), grouped(number)) }
}
