//! The wheel scrolls what is under the pointer; a click picks a pane, a tab or a line.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::App;
use crate::tui::pane::Pane;
use crate::tui::scroll::Motion;

impl App {
    pub(super) fn point(&mut self, mouse: &MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let under =
            self.drawn.targets.iter().rev().find(|(area, _)| area.contains(at)).map(|&(_, pane)| pane);
        let Some(pane) = under.filter(|&pane| self.modal.is_none() || pane == Pane::Dialog) else { return };
        let lines = if pane == Pane::Columns { 1 } else { 3 };
        match mouse.kind {
            MouseEventKind::ScrollDown => self.scroll(pane, Motion::Lines(lines)),
            MouseEventKind::ScrollUp => self.scroll(pane, Motion::Lines(-lines)),
            MouseEventKind::ScrollRight => self.scroll(pane, Motion::Sideways(1)),
            MouseEventKind::ScrollLeft => self.scroll(pane, Motion::Sideways(-1)),
            MouseEventKind::Down(MouseButton::Left) => self.click(pane, at),
            _ => {}
        }
    }

    fn click(&mut self, pane: Pane, at: Position) {
        self.notice = None;
        let item = self.drawn.items.iter().find(|(area, of, _)| *of == pane && area.contains(at));
        if let Some(&(_, _, line)) = item {
            self.workspace.scrolls.entry(pane).or_default().cursor = line;
        }
        match pane {
            Pane::Dialog => {}
            Pane::Statement => self.workspace.show(Pane::Sql),
            pane => self.workspace.show(pane),
        }
    }
}
