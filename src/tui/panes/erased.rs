//! The past values that the load would erase for good.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::plan::PastValue;
use crate::review::Diff;
use crate::tui::canvas::{Canvas, Panel};
use crate::tui::grid::{Cells, Grid};
use crate::tui::pane::Pane;
use crate::tui::remedy::Remedy;
use crate::tui::worker::{Jobs, Pace, Same, Task, same};
use crate::tui::workspace::Workspace;
use crate::tui::{text, theme};
use crate::words;

#[derive(Default)]
pub struct Erased {
    /// The first so many.
    values: Task<(Same<Diff>, usize), Vec<PastValue>>,
}

/// The past values that the change erases or, if there are none, those that the baseline erases already.
pub struct Erasure {
    values: usize,
    pub columns: Vec<String>,
    is_new: bool,
}

impl Erasure {
    fn of(diff: &Diff) -> Option<Self> {
        let is_new = diff.lost_value_count() > 0;
        let erased = |&(before, now): &(usize, usize)| if is_new { now.saturating_sub(before) } else { now };
        let columns = diff.at_risk.iter().zip(&diff.proposed.model.columns).filter(|(it, _)| erased(it) > 0);
        let columns = columns.map(|(_, column)| column.name.clone()).collect();
        let values = diff.at_risk.iter().map(erased).sum();
        (values > 0).then_some(Self { values, columns, is_new })
    }

    pub fn on_screen(workspace: &Workspace) -> Option<Self> {
        Self::of(workspace.preview.diff()?)
    }

    pub fn in_words(&self) -> String {
        let values = words::count(self.values, "past value");
        let columns = words::column_list(&self.columns, 2);
        match self.is_new {
            true => format!("{values} of {columns} would be erased."),
            false => format!("The load already erases {values} of {columns}."),
        }
    }

    pub fn remedy(self, workspace: &Workspace) -> Option<Remedy> {
        Remedy::keeping_history(self.columns, workspace.document.model())
    }

    fn title(&self) -> Line<'static> {
        let values = words::count(self.values, "past value");
        text::line(format!("! {values} would be erased"), theme::HISTORY.bold())
    }
}

pub fn count(workspace: &Workspace) -> usize {
    Erasure::on_screen(workspace).map_or(0, |erasure| erasure.values)
}

impl Erased {
    pub fn catch_up(&mut self, workspace: &Workspace, jobs: &mut Jobs) {
        let Some(diff) = workspace.preview.diff().filter(|diff| Erasure::of(diff).is_some()) else { return };
        let wanted = (workspace.cursor(Pane::Erased) + workspace.screen_height.max(64)).next_power_of_two();
        self.values.ask(jobs, ("Listing", Pace::Frame), (same(diff), wanted), |(diff, wanted), _| {
            Ok(match diff.lost_value_count() {
                0 => diff.proposed.past_values(|_| true).take(*wanted).collect(),
                _ => diff.lost_values().take(*wanted).collect(),
            })
        });
    }

    /// The summary names the column, if there is only one.
    fn cells(&self, erasure: &Erasure, at: usize) -> Cells {
        let Some(past) = self.values.last().and_then(|(_, values)| values.get(at)) else {
            return Vec::new();
        };
        let mut cells = vec![
            text::line(text::shortened(&past.key, 200), theme::PLAIN),
            text::line(
                past.since.get(..10).filter(|_| !past.since.starts_with("line")).unwrap_or(&past.since),
                theme::MUTED,
            ),
            // No arrow: the load writes the incoming value, which need not be the latest one.
            Line::from(vec![
                text::value(past.value.as_deref(), theme::REMOVED),
                Span::styled(", now ", theme::MUTED),
                text::value(past.latest.as_deref(), theme::PLAIN),
            ]),
        ];
        cells.splice(1..1, (erasure.columns.len() > 1).then(|| text::line(&past.column, theme::MUTED)));
        cells
    }

    pub fn view(&self, workspace: &Workspace, canvas: &mut Canvas, area: Rect) {
        let Some((erasure, plan)) = Erasure::on_screen(workspace).zip(workspace.preview.plan()) else {
            return canvas.remark(area, "No past value would be erased.");
        };
        let updated = format!(
            "Only expired versions still hold them. For all its Type 1 columns together, this load updates {}.",
            words::count(plan.summary.history_overwritten, "expired row")
        );
        let area = canvas
            .lines(area, [vec![erasure.title()], text::wrapped(&updated, area.width, theme::MUTED)].concat());
        let header = match &erasure.columns[..] {
            [only] => vec!["key", "version of", only],
            _ => vec!["key", "column", "version of", "past value"],
        };
        self.grid(&erasure, header.into_iter().map(str::to_owned).collect(), canvas, area);
    }

    /// Under a list of members.
    pub fn strip(&self, workspace: &Workspace, canvas: &mut Canvas, panel: &Panel) {
        let Some(erasure) = Erasure::on_screen(workspace) else { return };
        let inside = canvas.panel(panel, Pane::Erased, erasure.title(), "");
        self.grid(&erasure, Vec::new(), canvas, inside);
    }

    fn grid(&self, erasure: &Erasure, header: Vec<String>, canvas: &mut Canvas, area: Rect) {
        let grid = Grid { pane: Pane::Erased, header, frozen: 1, rows: erasure.values };
        grid.draw(canvas, area, |at| self.cells(erasure, at));
    }
}
