//! A table with frozen columns on the left. Only the rows in view are made.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::canvas::Canvas;
use super::pane::Pane;
use super::scroll::Viewport;
use super::{text, theme};
use crate::table::Table;

pub type Cells = Vec<Line<'static>>;

pub struct Grid {
    pub pane: Pane,
    /// Empty for none.
    pub header: Vec<String>,
    pub frozen: usize,
    pub rows: usize,
}

impl Grid {
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, row: impl FnMut(usize) -> Cells) {
        let window = canvas.scroll(self.pane).window(self.rows, self.body(area).height.into());
        let viewport = self.draw_window(canvas, area, window, row);
        canvas.note_viewport(self.pane, viewport, self.rows);
    }

    fn body(&self, area: Rect) -> Rect {
        let header_height = u16::from(!self.header.is_empty()).min(area.height);
        Rect { y: area.y + header_height, height: area.height - header_height, ..area }
    }

    /// Draws just these rows, for a pane that has several grids.
    pub fn draw_window(
        &self,
        canvas: &mut Canvas,
        area: Rect,
        window: Range<usize>,
        row: impl FnMut(usize) -> Cells,
    ) -> Viewport {
        let (body, scroll) = (self.body(area), canvas.scroll(self.pane));
        let rows: Vec<Cells> = window.clone().map(row).collect();
        let header: Cells = self.header.iter().map(|name| text::line(name, theme::STRONG)).collect();
        let placement = Placement::new(&header, &rows, self.frozen, area.width.into());
        let (rightmost, places) = (placement.rightmost(), placement.places(scroll.left));

        if body.y > area.y {
            let line = Rect { height: 1, ..area };
            draw_row(canvas, line, &places, header);
            let marks = [
                (scroll.left.min(rightmost) > 0, area.x.saturating_sub(1), "‹"),
                (scroll.left < rightmost, area.right(), "›"),
            ];
            for (_, x, mark) in marks.into_iter().filter(|(has_more, ..)| *has_more) {
                canvas.buffer.cell_mut((x, line.y)).map(|cell| cell.set_symbol(mark));
            }
        }
        let cursor = scroll.cursor.min(self.rows.saturating_sub(1));
        for ((at, cells), line) in window.clone().zip(rows).zip(body.rows()) {
            draw_row(canvas, line, &places, cells);
            canvas.drawn.items.push((line, self.pane, at));
            if at == cursor && canvas.focus == self.pane {
                canvas.buffer.set_style(line, theme::SELECTED_LINE);
            }
        }
        Viewport { area: body, top: window.start, last: self.rows.saturating_sub(1), rightmost }
    }
}

/// The cells of a table's row, in the order of `fields`.
pub fn table_cells(table: &Table, row: usize, fields: &[usize]) -> Cells {
    let texts: Vec<Option<&str>> = table.row(row).texts().collect();
    let shown = |field: usize| texts[field].map(|text| table.fields[field].value_type.display(text));
    fields.iter().map(|&field| text::value(shown(field), theme::PLAIN).into()).collect()
}

/// A column's position among the cells, and its offset and width on screen.
struct Place {
    column: usize,
    x: usize,
    width: usize,
}

fn draw_row(canvas: &mut Canvas, line: Rect, places: &[Place], mut cells: Cells) {
    for place in places {
        let area = Rect { x: line.x + place.x as u16, width: place.width as u16, ..line };
        if let Some(cell) = cells.get_mut(place.column) {
            canvas.line(area, std::mem::take(cell));
        }
    }
}

struct Placement {
    widths: Vec<usize>,
    frozen: usize,
    gap: usize,
    room: usize,
}

impl Placement {
    fn new(header: &[Line], rows: &[Cells], frozen: usize, room: usize) -> Self {
        let columns = rows.iter().map(Vec::len).max().unwrap_or(0).max(header.len());
        let width = |cells: &[Line], at: usize| cells.get(at).map_or(0, Line::width);
        let values: Vec<usize> =
            (0..columns).map(|at| rows.iter().map(|row| width(row, at)).max().unwrap_or(0)).collect();
        let whole = |at: usize| values[at].max(width(header, at));
        let is_tight = (0..columns).map(|at| whole(at) + 2).sum::<usize>() > room + 2;
        let fitted = |at: usize| match at {
            _ if !is_tight || at + 1 == columns => whole(at),
            _ if at < frozen => whole(at).min(room / (frozen + 1) + 4),
            _ => values[at].min(room * 2 / 3).max(width(header, at)),
        };
        let gap = if is_tight && room < 70 { 1 } else { 2 };
        Self { widths: (0..columns).map(fitted).collect(), frozen: frozen.min(columns), gap, room }
    }

    /// The least scrolling at which the last column is as whole as it can be.
    fn rightmost(&self) -> usize {
        let (frozen, scrolling) = self.widths.split_at(self.frozen);
        let mut used = frozen.iter().map(|width| width + self.gap).sum::<usize>();
        let fitting = scrolling.iter().rev().take_while(|&&width| {
            used += width + self.gap;
            used <= self.room + self.gap
        });
        scrolling.len().saturating_sub(fitting.count().max(1))
    }

    fn places(&self, left: usize) -> Vec<Place> {
        let columns = (0..self.frozen).chain(self.frozen + left.min(self.rightmost())..self.widths.len());
        let mut x = 0;
        let place = |column: usize| {
            let width = self.widths[column].min(self.room.checked_sub(x).filter(|&room| room > 0)?);
            let place = Place { column, x, width };
            x += width + self.gap;
            Some(place)
        };
        columns.map_while(place).collect()
    }
}
