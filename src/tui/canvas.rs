//! What panes draw on: boxes and scrolling text. It notes where things went, for the keys and the mouse.

use std::collections::HashMap;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::symbols::border;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Paragraph, Widget};

use super::pane::Pane;
use super::scroll::{Scroll, Viewport};
use super::{text, theme};

/// Display columns for one step sideways in a text.
const SIDE_STEP: usize = 8;

#[derive(Default)]
pub struct Drawn {
    pub height: u16,
    pub viewports: HashMap<Pane, Viewport>,
    /// Boxes and tab titles, the topmost last.
    pub targets: Vec<(Rect, Pane)>,
    /// The lines that a click selects, each with its position in its pane's list.
    pub items: Vec<(Rect, Pane, usize)>,
    pub caret: Option<Position>,
}

pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub scrolls: &'a HashMap<Pane, Scroll>,
    pub focus: Pane,
    pub drawn: Drawn,
}

/// A box in a stack, whose neighbours share its upper and lower edges.
pub struct Panel {
    pub area: Rect,
    pub is_first: bool,
    pub is_last: bool,
}

impl Panel {
    pub fn alone(area: Rect) -> Self {
        Self { area, is_first: true, is_last: true }
    }

    /// A panel for each height that is not zero. The heights are of the insides, and `None` takes the rest.
    pub fn stack<const N: usize>(area: Rect, heights: [Option<u16>; N]) -> [Option<Self>; N] {
        let shown = heights.iter().filter(|&&height| height != Some(0)).count() as u16;
        let rest = area.height.saturating_sub(heights.iter().flatten().sum::<u16>() + shown + 1);
        let (mut y, mut left) = (area.y, shown);
        heights.map(|height| {
            (height != Some(0)).then(|| {
                left -= 1;
                let height = height.unwrap_or(rest) + 1 + u16::from(left == 0);
                let own = Rect { y, height, ..area }.intersection(area);
                y += height;
                Self { area: own, is_first: own.y == area.y, is_last: left == 0 }
            })
        })
    }
}

impl Canvas<'_> {
    pub fn scroll(&self, pane: Pane) -> Scroll {
        self.scrolls.get(&pane).copied().unwrap_or_default()
    }

    /// Draws the box of `pane` with a title and, if there is room, a note on the right. Returns the inside.
    pub fn panel(&mut self, panel: &Panel, pane: Pane, title: Line<'static>, note: &str) -> Rect {
        let mut corners = border::ROUNDED;
        if !panel.is_first {
            (corners.top_left, corners.top_right) = ("├", "┤");
        }
        let block = Block::new()
            .borders(if panel.is_last { Borders::ALL } else { Borders::ALL - Borders::BOTTOM })
            .border_set(corners)
            .border_style(if self.focus == pane { theme::FOCUS } else { theme::MUTED });
        let inside = block.inner(panel.area);
        block.render(panel.area, self.buffer);
        let edge = Rect { y: panel.area.y, height: 1, ..inside };
        if title.width() + Span::raw(note).width() + 4 <= usize::from(edge.width) && !note.is_empty() {
            self.label(edge, text::line(note, theme::MUTED).right_aligned());
        }
        self.label(edge, title);
        self.drawn.targets.push((panel.area, pane));
        inside
    }

    /// Words on the edge of a box.
    pub fn label(&mut self, edge: Rect, words: Line<'static>) {
        let mut label = text::clipped(words, usize::from(edge.width.saturating_sub(2)));
        label.spans.insert(0, Span::raw(" "));
        label.spans.push(Span::raw(" "));
        for span in &mut label.spans {
            span.style = Style::reset().patch(span.style);
        }
        label.render(edge, self.buffer);
    }

    pub fn line(&mut self, area: Rect, line: Line<'static>) {
        text::clipped(line, area.width.into()).render(area, self.buffer);
    }

    /// Draws as many lines as fit, and returns what is left of the area.
    pub fn lines(&mut self, area: Rect, lines: Vec<Line<'static>>) -> Rect {
        let used = area.height.min(lines.len().try_into().unwrap_or(u16::MAX));
        area.rows().zip(lines).for_each(|(row, line)| self.line(row, line));
        Rect { y: area.y + used, height: area.height - used, ..area }
    }

    pub fn excerpt(&mut self, area: Rect, lines: Vec<Line<'static>>) {
        self.lines(area, text::at_most(lines, area.height.into()));
    }

    /// Words in place of a pane's content.
    pub fn remark(&mut self, area: Rect, words: &str) {
        self.lines(area, text::wrapped(words, area.width, theme::MUTED));
    }

    pub fn failure(&mut self, area: Rect, words: &str) {
        self.lines(area, text::wrapped(words, area.width, theme::REMOVED));
    }

    pub fn text(&mut self, pane: Pane, area: Rect, mut lines: Vec<Line<'static>>) {
        self.long_text(pane, area, (0, lines.len()), |at| std::mem::take(&mut lines[at]));
    }

    /// A text that scrolls both ways, and is at line `start` until it is scrolled. Only the lines in view are made.
    pub fn long_text(
        &mut self,
        pane: Pane,
        area: Rect,
        (start, lines): (usize, usize),
        line: impl FnMut(usize) -> Line<'static>,
    ) {
        let scroll = self.scrolls.get(&pane).copied().unwrap_or(Scroll::to(start));
        let height = usize::from(area.height);
        let last = lines.saturating_sub(height);
        let top = scroll.cursor.min(last);
        let shown: Vec<Line> = (top..lines.min(top + height)).map(line).collect();
        let widest = shown.iter().map(Line::width).max().unwrap_or(0).min(u16::MAX.into());
        let rightmost = widest.saturating_sub(area.width.into()).div_ceil(SIDE_STEP);
        let left = (scroll.left.min(rightmost) * SIDE_STEP) as u16;
        let reach = usize::from(left) + usize::from(area.width);
        let shown: Vec<Line> = shown.into_iter().map(|line| text::clipped(line, reach)).collect();
        Paragraph::new(shown).scroll((0, left)).render(area, self.buffer);
        self.note_viewport(pane, Viewport { area, top, last, rightmost }, lines);
    }

    /// Also draws a scroll bar on the box's right edge.
    pub fn note_viewport(&mut self, pane: Pane, viewport: Viewport, lines: usize) {
        self.scroll_bar(viewport.area, viewport.top, lines);
        self.drawn.viewports.insert(pane, viewport);
    }

    pub fn scroll_bar(&mut self, area: Rect, top: usize, lines: usize) {
        let height = usize::from(area.height);
        if lines > height && height > 0 {
            let length = (height * height / lines).max(1);
            let start = ((height - length) * top.min(lines - height)).div_ceil(lines - height);
            for y in (area.y..area.bottom()).skip(start).take(length) {
                self.buffer.cell_mut((area.right(), y)).map(|cell| cell.set_symbol("┃"));
            }
        }
    }
}
