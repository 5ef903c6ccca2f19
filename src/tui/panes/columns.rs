//! The model's columns, what the marked one does, and how the snapshots were read.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::rows::is_compared;
use crate::model::{Change, Column};
use crate::report::how_read;
use crate::review::Evidence;
use crate::table::Table;
use crate::tui::canvas::{Canvas, Panel};
use crate::tui::grid::{Cells, Grid};
use crate::tui::pane::Pane;
use crate::tui::workspace::Workspace;
use crate::tui::{text, theme};
use crate::words::{count, grouped};

/// Of `Type 2→1`, which the list makes room for before there is one.
const MARKING_WIDTH: usize = 8;
const ADVICE_WIDTH: usize = 18;

fn name_width(workspace: &Workspace) -> usize {
    let names = workspace
        .document
        .model()
        .columns
        .iter()
        .map(|column| text::span(&column.name, theme::PLAIN).width());
    names.max().unwrap_or(0) + 1
}

/// The most members that differ in any column whose change type is `wanted`.
fn most_differing(workspace: &Workspace, wanted: fn(Change) -> bool) -> usize {
    let columns = workspace
        .preview
        .plan()
        .into_iter()
        .flat_map(|plan| plan.model.columns.iter().zip(&plan.comparison.differing));
    columns.filter(|(column, _)| wanted(column.change)).map(|(_, &members)| members).max().unwrap_or(0)
}

fn number_width(workspace: &Workspace) -> usize {
    grouped(most_differing(workspace, |_| true)).len()
}

/// Without the bar and the advice.
fn least_width(workspace: &Workspace) -> usize {
    name_width(workspace) + 1 + MARKING_WIDTH + 1 + number_width(workspace)
}

pub fn width(workspace: &Workspace, screen: u16) -> u16 {
    let wanted = least_width(workspace) + 4 + if screen >= 130 { ADVICE_WIDTH + 4 } else { 0 };
    wanted.clamp(usize::from(screen / 4).max(28), usize::from(screen) * 2 / 5) as u16
}

pub fn view(workspace: &Workspace, canvas: &mut Canvas, area: Rect) {
    let (columns, width) = (&workspace.document.model().columns, area.width - 2);
    let (about, files) = (about(workspace, width), files(workspace, width));
    let list = columns.len().min(usize::from(area.height) * 3 / 5);
    let has_room = list + about.len() + files.len() + 4 <= area.height.into();
    let heights = [Some(list as u16), None, Some(if has_room { files.len() as u16 } else { 0 })];
    let [list_panel, about_panel, files_panel] = Panel::stack(area, heights);
    if let Some(panel) = list_panel {
        let title = text::line(
            "Columns",
            if workspace.focus() == Pane::Columns { theme::ACCENT } else { theme::STRONG },
        );
        let has_advice = usize::from(width) >= least_width(workspace) + ADVICE_WIDTH + 6;
        let inside = canvas.panel(
            &panel,
            Pane::Columns,
            title,
            if has_advice { "differ · versions it alone causes" } else { "differ" },
        );
        let (most, spare) = (
            most_differing(workspace, is_compared),
            usize::from(width).saturating_sub(least_width(workspace)),
        );
        let markings =
            (0..columns.len()).map(|at| marking(workspace, at).width()).max().unwrap_or(0).max(MARKING_WIDTH);
        let names = name_width(workspace)
            .min(usize::from(width).saturating_sub(markings + number_width(workspace) + 4));
        let widths = Widths {
            names,
            markings,
            numbers: number_width(workspace),
            bar: spare.saturating_sub(1).clamp(1, 4),
            has_advice,
        };
        let grid = Grid { pane: Pane::Columns, header: Vec::new(), frozen: 1, rows: columns.len() };
        grid.draw(canvas, inside, |at| row(workspace, at, most, &widths));
    }
    let titled = [(about_panel, workspace.column().name.as_str(), about), (files_panel, "Snapshots", files)];
    for (panel, title, lines) in titled {
        let inside =
            panel.map(|panel| canvas.panel(&panel, Pane::Columns, text::line(title, theme::STRONG), ""));
        inside.inspect(|&inside| canvas.excerpt(inside, lines));
    }
}

struct Widths {
    names: usize,
    markings: usize,
    numbers: usize,
    bar: usize,
    has_advice: bool,
}

/// One cell, so that nothing shifts when the list scrolls.
fn row(workspace: &Workspace, at: usize, most: usize, widths: &Widths) -> Cells {
    let column = &workspace.document.model().columns[at];
    let mark = if at == workspace.column_position() { '▸' } else { ' ' };
    let mut line = text::padded(text::line(format!("{mark}{}", column.name), theme::PLAIN), widths.names);
    line.push_span(" ");
    line.extend(text::padded(marking(workspace, at), widths.markings).spans);
    let plan = workspace.preview.plan();
    let differing =
        plan.and_then(|plan| plan.comparison.differing.get(plan.model.position(&column.name)?).copied());
    let number = differing.filter(|&members| members > 0).map(grouped).unwrap_or_default();
    let counts = is_compared(column.change);
    line.push_span(text::span(
        format!(" {number:>0$} ", widths.numbers),
        if counts { theme::PLAIN } else { theme::MUTED },
    ));
    let share = differing.filter(|_| counts).unwrap_or(0) as f64 / most.max(1) as f64;
    line.push_span(text::span(crate::words::bar(share, widths.bar), theme::MUTED));
    let evidence = workspace
        .preview
        .evidence(&column.name)
        .filter(|_| widths.has_advice && column.change != Change::Key);
    line.extend(evidence.map(|evidence| text::span(format!(" {}", advice(evidence, column)), theme::MUTED)));
    vec![line]
}

/// `Type 2→1` where the baseline has another, and `*` where it has other options.
fn marking(workspace: &Workspace, at: usize) -> Line<'static> {
    let (column, base) = (&workspace.document.model().columns[at], &workspace.document.scenario.base);
    let (now, style) = (workspace.document.model().label(column.change), theme::change(column.change));
    match base.as_ref().map(|base| base.counterpart(workspace.document.model(), at)) {
        Some(None) => text::line(format!("+{now}"), style.bold()),
        // A loader's column has only one other state, and the two words would crowd out its name.
        Some(Some(old)) if old.change != column.change && workspace.document.model().loader.is_some() => {
            text::line(format!("→{now}"), style.bold())
        }
        Some(Some(old)) if old.change != column.change => {
            let was = old.change.label();
            let now = now.strip_prefix("Type ").filter(|_| was.starts_with("Type ")).unwrap_or(now);
            text::line(format!("{was}→{now}"), style.bold())
        }
        Some(Some(old)) if old != column => text::line(format!("{now}*"), style.bold()),
        _ => text::line(now, style),
    }
}

/// The evidence in a word or two; `about` spells it out.
fn advice(evidence: &Evidence, column: &Column) -> String {
    let kinds = [
        (evidence.flaps, "flaps"),
        (evidence.only_case_or_spaces, "case"),
        (evidence.null_to_value, "fills"),
    ];
    let usual = kinds.into_iter().find(|(changes, _)| changes * 2 > evidence.changes).map(|(_, word)| word);
    let alone = (column.change.makes_version() && evidence.changes > 0)
        .then(|| format!("{} of {}", grouped(evidence.versions_alone), grouped(evidence.versions)));
    alone.as_deref().into_iter().chain(usual).join(", ")
}

fn about(workspace: &Workspace, width: u16) -> Vec<Line<'static>> {
    let (model, column) = (workspace.document.model(), workspace.column());
    let at_risk = workspace
        .preview
        .diff()
        .and_then(|diff| diff.at_risk.get(diff.proposed.model.position(&column.name)?));
    let loss = at_risk
        .filter(|(_, now)| *now > 0)
        .map(|&(_, now)| format!("! Erases {}.", count(now, "past value")));
    let options = [
        (column.change == Change::Type1 && !model.overwrites_history(column))
            .then(|| "Expired rows keep theirs.".to_owned()),
        (column.change == Change::Type3).then(|| format!("That is {}.", column.previous_column)),
        (column.change == Change::Type6).then(|| format!("That is {}.", column.current_column)),
        column.ignores_case().then(|| "Case does not count.".to_owned()),
        column.trim.then(|| "Spaces at either end are cut.".to_owned()),
        (column.source_name != column.name).then(|| format!("Read from {}.", column.source_name)),
    ];
    let meaning = [model.meaning(column.change)].into_iter().chain(options.into_iter().flatten()).join(" ");
    let evidence =
        workspace.preview.evidence(&column.name).map(|evidence| evidence.in_words(column.change).join("; "));
    let filled = model.filled.iter().map(|column| format!("{} ({})", column.name, column.fill)).join(", ");
    let filled = (!filled.is_empty()).then(|| format!("The load also fills {filled}."));
    let parts = [
        (Some(meaning), theme::PLAIN),
        (loss, theme::HISTORY),
        (evidence, theme::MUTED),
        (filled, theme::MUTED),
    ];
    parts
        .into_iter()
        .flat_map(|(words, style)| text::wrapped(&words.unwrap_or_default(), width, style))
        .collect()
}

fn files(workspace: &Workspace, width: u16) -> Vec<Line<'static>> {
    let Some(plan) = workspace.preview.plan() else { return Vec::new() };
    let without_folder = |table: &Table| {
        let (path, read) = (&table.origin.path, how_read(table));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        read.replacen(&*path.to_string_lossy(), &name, 1)
    };
    let source = plan.inputs.source.as_deref().map_or("no source".to_owned(), without_folder);
    let target = plan.model.snapshots.target.as_ref().map(|_| without_folder(&plan.inputs.target));
    text::wrapped(
        &format!("{source}\n{}", target.as_deref().unwrap_or("no target: a first load")),
        width,
        theme::MUTED,
    )
}
