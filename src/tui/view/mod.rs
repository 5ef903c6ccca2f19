//! Lays the screen out. Only reads the app.

mod bars;
mod commands;
mod dialog;
mod record;
mod summary;
mod tabs;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};

use super::app::App;
use super::canvas::{Canvas, Drawn, Panel};
use super::pane::Pane;
use super::panes::{columns, erased, strip};
use super::{text, theme};
use crate::report::migration_steps;

const SMALLEST: (u16, u16) = (80, 24);
/// Where long names leave less, the pane that has the cursor takes the whole width.
const NARROWEST_PANE: u16 = 48;

pub fn draw(app: &App, frame: &mut Frame) -> Drawn {
    let area = frame.area();
    let focus = if app.modal.is_some() { Pane::Dialog } else { app.workspace.focus() };
    let drawn = Drawn { height: area.height, ..Drawn::default() };
    let mut canvas = Canvas { buffer: frame.buffer_mut(), scrolls: &app.workspace.scrolls, focus, drawn };
    if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
        let (size, smallest) =
            (format!("{}x{}", area.width, area.height), format!("{}x{}", SMALLEST.0, SMALLEST.1));
        let words =
            format!("This window is {size}. Please make it at least {smallest}; nothing is lost meanwhile.");
        canvas.lines(area, text::wrapped(&words, area.width, theme::PLAIN));
    } else {
        screen(app, &mut canvas, area);
    }
    let drawn = canvas.drawn;
    drawn.caret.inspect(|&caret| frame.set_cursor_position(caret));
    drawn
}

fn screen(app: &App, canvas: &mut Canvas, area: Rect) {
    let width = area.width - 2;
    let (summary, footer) = (summary::lines(app, width), bars::footer(app, width));
    let [top, bottom] =
        [1 + summary.len().min(6), footer.len().min(8)].map(|lines| Constraint::Length(lines as u16));
    let [top, body, bottom] = Layout::vertical([top, Constraint::Fill(1), bottom]).areas(area);
    let indented = |area: Rect| area.inner(Margin::new(1, 0));
    let [header, below] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(indented(top));
    bars::header(app, canvas, header);
    canvas.lines(below, summary);
    canvas.lines(indented(bottom), footer);
    let left = columns::width(&app.workspace, body.width);
    let is_cramped = !app.workspace.is_on_columns && body.width - left < NARROWEST_PANE;
    match (app.is_zoomed || is_cramped, app.workspace.focus()) {
        (true, Pane::Columns) => columns::view(&app.workspace, canvas, body),
        (true, _) => beside_columns(app, canvas, body),
        (false, _) => {
            let [left, right] =
                Layout::horizontal([Constraint::Length(left), Constraint::Fill(1)]).areas(body);
            columns::view(&app.workspace, canvas, left);
            beside_columns(app, canvas, right);
        }
    }
    if let Some(modal) = &app.modal {
        dialog::view(app, modal, canvas, body);
    }
}

/// The tab and, under a list of members, the other things that the load does.
fn beside_columns(app: &App, canvas: &mut Canvas, area: Rect) {
    let (width, height) = (area.width - 2, area.height);
    let is_overview = [Pane::Rows, Pane::Diff].contains(&app.workspace.tab) && !app.is_zoomed;
    let has_preview = app.workspace.preview.diff().is_some();
    let problem = app
        .workspace
        .problem()
        .filter(|_| has_preview && app.workspace.tab != Pane::Findings)
        .unwrap_or_default();
    let problem = text::wrapped(problem, width, theme::REMOVED);
    let is_calm = is_overview && problem.is_empty();
    let migration = app
        .workspace
        .preview
        .diff()
        .filter(|_| is_calm)
        .map(|diff| migration_steps(&diff.proposed, &diff.migration()));
    let migration = text::wrapped(&migration.unwrap_or_default().join(". "), width, theme::PLAIN);
    let erased = if is_calm { erased::count(&app.workspace) } else { 0 };
    // A chart is shown whole, and only where it leaves the other strips their room.
    let restated = is_calm.then(|| app.panes.reports.strip_lines(&app.workspace, width)).flatten();
    let restated = restated.filter(|chart| chart.len() * 3 <= height.into()).unwrap_or_default();

    let at_most = |lines: usize, most: u16| lines.min(most.into()) as u16;
    let strips = u16::from(erased > 0) + u16::from(!migration.is_empty()) + u16::from(!restated.is_empty());
    // Where a third line of summary leaves less than the usual room, the statement still shows an assignment.
    let strip_room = if height < SMALLEST.1 - 4 { 1 } else { height / (4 + 2 * strips) };
    let [migration_height, erased_height] = [migration.len(), erased].map(|lines| at_most(lines, strip_room));
    let restated_height = at_most(restated.len(), height);
    // The statement gets what a short list leaves over.
    let list_height =
        at_most(app.panes.list(app.workspace.tab).height(&app.workspace, area).unwrap_or(usize::MAX), height);
    let others = list_height + migration_height + erased_height + restated_height;
    let is_changed = app.workspace.tab == Pane::Diff;
    let least = height / if height < SMALLEST.1 && !is_changed { 5 } else { 3 + strips / 2 };
    let statement_height = height.saturating_sub(others + strips + 3).max(least);
    let heights = [
        Some(at_most(problem.len(), height / 2)),
        None,
        Some(migration_height),
        Some(erased_height),
        Some(restated_height),
        Some(if is_calm { statement_height } else { 0 }),
    ];
    let [problem_panel, tab_panel, migration_panel, erased_panel, restated_panel, statement_panel] =
        Panel::stack(area, heights);
    if let Some(panel) = problem_panel {
        let title = text::line("x The preview below is the last good one", theme::ERROR);
        let inside = canvas.panel(&panel, Pane::Findings, title, "");
        canvas.excerpt(inside, problem);
    }
    if let Some(panel) = tab_panel {
        let inside = tabs::view(app, canvas, &panel);
        app.panes.view(&app.workspace, canvas, inside);
    }
    if let Some(panel) = migration_panel {
        let inside = canvas.panel(
            &panel,
            Pane::Findings,
            text::line("Migration first", theme::WARNING),
            "P shows its script",
        );
        canvas.excerpt(inside, migration);
    }
    erased_panel.inspect(|panel| app.panes.erased.strip(&app.workspace, canvas, panel));
    restated_panel.inspect(|panel| app.panes.reports.strip(&app.workspace, canvas, panel, restated));
    statement_panel.inspect(|panel| strip::view(&app.workspace, &app.panes.statement, canvas, panel));
    if is_calm || app.workspace.tab == Pane::Sql {
        let edge = Rect { x: area.x + 1, y: area.bottom() - 1, width, height: 1 };
        app.panes
            .statement
            .provenance(&app.workspace)
            .inspect(|words| canvas.label(edge, text::line(words, theme::MUTED).right_aligned()));
    }
}
