//! The searchable list of commands, from the table of bindings.

use itertools::Itertools;
use ratatui::layout::Rect;

use crate::tui::canvas::Canvas;
use crate::tui::grid::Grid;
use crate::tui::keys;
use crate::tui::pane::Pane;
use crate::tui::{text, theme};

/// The last line has every key of the selected command, and says where they work.
pub fn view(search: &str, canvas: &mut Canvas, area: Rect) {
    let found = keys::matching(search);
    let Some((_, selected)) = found.get(canvas.scroll(Pane::Dialog).cursor).or(found.last()) else {
        return canvas.remark(area, "No command has those words.");
    };
    let list = Rect { height: area.height.saturating_sub(1), ..area };
    Grid { pane: Pane::Dialog, header: Vec::new(), frozen: 1, rows: found.len() }.draw(canvas, list, |at| {
        let (group, binding) = found[at];
        let mut line = text::line(format!("{:9} ", binding.first_key()), theme::ACCENT);
        line.push_span(text::span(format!("{:66}", binding.help), theme::PLAIN));
        line.extend((area.width > 92).then(|| text::span(group, theme::MUTED)));
        vec![line]
    });
    let keys = selected.keys.split_whitespace().join(" or ");
    let words = match selected.panes {
        _ if keys.is_empty() => "This command has no key of its own.".to_owned(),
        [] => format!("Outside this list, press {keys}."),
        panes => {
            format!("Outside this list, press {keys} in {}.", panes.iter().map(|it| it.title()).join(", "))
        }
    };
    canvas.remark(Rect { y: list.bottom(), height: area.height - list.height, ..area }, &words);
}
