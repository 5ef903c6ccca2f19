//! Draws the modal over the panes.

use ratatui::layout::{Constraint, Layout, Margin, Position, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Clear, Paragraph, Widget};
use tui_input::Input;

use super::{commands, record};
use crate::tui::app::App;
use crate::tui::canvas::{Canvas, Panel};
use crate::tui::grid::Grid;
use crate::tui::modal::{Item, Menu, Modal, Prompt};
use crate::tui::pane::Pane;
use crate::tui::{text, theme};

pub fn view(app: &App, modal: &Modal, canvas: &mut Canvas, area: Rect) {
    if !matches!(modal, Modal::Prompt(_)) {
        canvas.buffer.set_style(area, theme::MUTED.not_bold());
    }
    match modal {
        Modal::Commands(search) => {
            let area = area.centered_horizontally(Constraint::Max(100));
            let title = text::line("Commands", theme::ACCENT);
            let inside = dialog(canvas, area, title, "type to search · ↑ ↓ select · enter runs · esc closes");
            let [typed, list] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(inside);
            let [label, typed] =
                Layout::horizontal([Constraint::Length(10), Constraint::Fill(1)]).areas(typed);
            canvas.line(label, text::line("Search:", theme::STRONG));
            typing(search, canvas, typed);
            commands::view(search.value(), canvas, list);
        }
        Modal::Record => {
            let area = area.centered(Constraint::Max(130), Constraint::Max(40));
            let history = app.panes.member.history();
            let title = history.map(|history| history.title()).unwrap_or_default();
            let inside = dialog(canvas, area, title, "n N next member · esc closes");
            match history {
                Some(history) => record::view(history, canvas, inside),
                None => app.panes.member.explain_absence(canvas, inside),
            }
        }
        Modal::Menu(kind) => menu(&Menu::of(&app.workspace, &app.panes, kind), canvas, area),
        Modal::Prompt(asked) => prompt(asked, canvas, area),
    }
}

fn dialog(canvas: &mut Canvas, area: Rect, title: Line<'static>, note: &str) -> Rect {
    Clear.render(area, canvas.buffer);
    canvas.panel(&Panel::alone(area), Pane::Dialog, title, note)
}

fn menu(menu: &Menu, canvas: &mut Canvas, area: Rect) {
    const NOTE: &str = "enter picks · esc closes";
    let label = |item: &Item| {
        let key = text::span(item.key.map(|key| format!("{key} ")).unwrap_or_default(), theme::ACCENT);
        let mark = text::span(if item.is_current { "▸" } else { " " }, theme::STRONG);
        Line::from(vec![
            mark,
            key,
            text::span(&item.label, if item.is_current { theme::STRONG } else { theme::PLAIN }),
        ])
    };
    let widest = |line: &dyn Fn(&Item) -> usize| menu.items.iter().map(line).max().unwrap_or(0);
    let content = widest(&|item| label(item).width()) + 2 + widest(&|item| item.detail.width());
    let title = text::line(&menu.title, theme::ACCENT);
    let width = (content.max(title.width() + NOTE.len() + 3) + 2).min(area.width.into()) as u16;
    // The chosen item's detail is spelt out below if the list cuts it.
    let below = if content + 2 > width.into() { 2 } else { 0 };
    let height = (menu.items.len() + 2 + usize::from(below)).min(area.height.into()) as u16;
    let inside =
        dialog(canvas, area.centered(Constraint::Length(width), Constraint::Length(height)), title, NOTE);
    let list = Rect { height: inside.height.saturating_sub(below), ..inside };
    let grid = Grid { pane: Pane::Dialog, header: Vec::new(), frozen: 1, rows: menu.items.len() };
    grid.draw(canvas, list, |at| vec![label(&menu.items[at]), menu.items[at].detail.clone()]);
    if let Some(item) = menu.items.get(canvas.scroll(Pane::Dialog).cursor) {
        let rest = Rect { y: list.bottom(), height: inside.height - list.height, ..inside };
        canvas.remark(rest.inner(Margin::new(1, 0)), &item.detail.to_string());
    }
}

fn prompt(prompt: &Prompt, canvas: &mut Canvas, area: Rect) {
    let area = Rect { y: area.bottom().saturating_sub(3), height: 3, ..area };
    let inside = dialog(canvas, area, text::line(&prompt.label, theme::ACCENT), prompt.advice())
        .inner(Margin::new(1, 0));
    typing(&prompt.input, canvas, inside);
}

fn typing(input: &Input, canvas: &mut Canvas, inside: Rect) {
    let typed = input.value();
    let before: String = typed.chars().take(input.cursor()).collect();
    let caret = text::span(before, theme::PLAIN).width().min(u16::MAX.into()) as u16;
    let hidden = caret.saturating_sub(inside.width.saturating_sub(1));
    Paragraph::new(text::line(typed, theme::PLAIN)).scroll((0, hidden)).render(inside, canvas.buffer);
    canvas.drawn.caret = Some(Position::new(inside.x + (caret - hidden), inside.y));
}
