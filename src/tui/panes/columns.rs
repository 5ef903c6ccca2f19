//! The model's columns, what the selected one does, and how the snapshots were read.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use crate::migration::former_positions;
use crate::model::{Change, Column};
use crate::report::how_read;
use crate::review::Evidence;
use crate::table::Table;
use crate::tui::canvas::{Canvas, Panel};
use crate::tui::grid::{Cells, Grid};
use crate::tui::pane::Pane;
use crate::tui::workspace::Workspace;
use crate::tui::{text, theme};
use crate::words::{bar, count, grouped, visible};

/// Of `Type 2→1`, which the list makes room for before there is one.
const TYPE_WIDTH: usize = 8;
const BAR_WIDTH: usize = 4;
const ADVICE_WIDTH: usize = 26;

/// The parts of a line. Names come first: each later part is there only if the whole names leave it room.
#[derive(Default)]
struct Widths {
    names: usize,
    types: usize,
    numbers: usize,
    bar: usize,
    has_advice: bool,
}

impl Widths {
    /// The names may take up to `most` with their types, the numbers up to `fair`, and the rest up to `modest`.
    fn new(workspace: &Workspace, changes: &[Edited], [most, fair, modest]: [usize; 3]) -> Self {
        let columns = &workspace.document.model().columns;
        let width = |(at, &edited): (usize, &Edited)| match edited {
            Edited::No => workspace.document.model().label(columns[at].change).len(),
            _ => change_type(workspace, at, edited).width(),
        };
        let types = changes.iter().enumerate().map(width).fold(TYPE_WIDTH, usize::max);
        let longest = columns.iter().map(|column| visible(&column.name).width()).max().unwrap_or(0);
        let mut widths =
            Self { names: longest.min(most.saturating_sub(types + 2)), types, ..Self::default() };
        let numbers = grouped(most_differing(workspace, |_| true)).len() + 1;
        if widths.total() + numbers <= fair {
            widths.numbers = numbers;
            widths.bar = modest.saturating_sub(widths.total() + 1).min(BAR_WIDTH);
            widths.has_advice = widths.total() + ADVICE_WIDTH < modest;
        }
        widths
    }

    fn total(&self) -> usize {
        let spaced = |width: usize| width + usize::from(width > 0);
        self.names
            + self.types
            + 2
            + self.numbers
            + spaced(self.bar)
            + spaced(usize::from(self.has_advice) * ADVICE_WIDTH)
    }
}

/// How a column differs from the baseline's.
#[derive(Clone, Copy, PartialEq)]
enum Edited {
    No,
    Added,
    Options,
    From(Change),
}

fn edited(workspace: &Workspace) -> Vec<Edited> {
    let model = workspace.document.model();
    let base = workspace.document.scenario.base.as_ref().unwrap_or(model);
    let edited = |(column, former): (&Column, Option<usize>)| match former.map(|at| &base.columns[at]) {
        None => Edited::Added,
        Some(old) if old.change != column.change => Edited::From(old.change),
        Some(old) if old != column => Edited::Options,
        Some(_) => Edited::No,
    };
    model.columns.iter().zip(former_positions(model, base)).map(edited).collect()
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

pub fn width(workspace: &Workspace, screen: u16) -> u16 {
    let limits = [55, 48, 36].map(|percent| usize::from(screen) * percent / 100 - 2);
    let wanted = Widths::new(workspace, &edited(workspace), limits).total() + 2;
    (wanted as u16).max((screen / 4).max(28))
}

pub fn view(workspace: &Workspace, canvas: &mut Canvas, area: Rect) {
    let (columns, width) = (&workspace.document.model().columns, area.width - 2);
    let (about, files) = (about(workspace, width), files(workspace, width));
    let spare = usize::from(area.height).saturating_sub(about.len().max(12) + 3);
    let list = columns.len().min(spare.max(usize::from(area.height) * 3 / 5));
    let has_room = list + about.len() + files.len() + 4 <= area.height.into();
    let heights = [Some(list as u16), None, Some(if has_room { files.len() as u16 } else { 0 })];
    let [list_panel, about_panel, files_panel] = Panel::stack(area, heights);
    if let Some(panel) = list_panel {
        let title = text::line(
            "Columns",
            if workspace.focus() == Pane::Columns { theme::ACCENT } else { theme::STRONG },
        );
        let edited = edited(workspace);
        let widths = Widths::new(workspace, &edited, [width.into(); 3]);
        let note = match (widths.has_advice, widths.numbers) {
            (true, _) => "members differ · versions added",
            (_, 0) => "",
            _ if width < 32 => "members differ",
            _ => "members that differ",
        };
        let inside = canvas.panel(&panel, Pane::Columns, title, note);
        let most = most_differing(workspace, Change::is_compared);
        let grid = Grid { pane: Pane::Columns, header: Vec::new(), frozen: 1, rows: columns.len() };
        grid.draw(canvas, inside, |at| row(workspace, at, edited[at], most, &widths));
    }
    let titled = [(about_panel, workspace.column().name.as_str(), about), (files_panel, "Snapshots", files)];
    for (panel, title, lines) in titled {
        let inside =
            panel.map(|panel| canvas.panel(&panel, Pane::Columns, text::line(title, theme::STRONG), ""));
        inside.inspect(|&inside| canvas.excerpt(inside, lines));
    }
}

/// One cell, so that nothing shifts when the list scrolls.
fn row(workspace: &Workspace, at: usize, edited: Edited, most: usize, widths: &Widths) -> Cells {
    let (columns, plan) = (&workspace.document.model().columns, workspace.preview.plan());
    let (column, counts) = (&columns[at], columns[at].change.is_compared());
    let mut line = text::line(if at == workspace.column_position() { "▸" } else { " " }, theme::PLAIN);
    let name = text::distinct(&column.name, columns.iter().map(|it| it.name.as_str()), widths.names);
    line.extend(text::padded(name, widths.names + 1).spans);
    line.extend(text::padded(change_type(workspace, at, edited), widths.types).spans);
    let differing =
        plan.and_then(|plan| plan.comparison.differing.get(plan.model.position(&column.name)?).copied());
    if widths.numbers > 0 {
        let number = differing.filter(|&members| members > 0).map(grouped).unwrap_or_default();
        let style = if counts { theme::PLAIN } else { theme::MUTED };
        line.push_span(text::span(format!("{number:>0$}", widths.numbers), style));
    }
    if widths.bar > 0 {
        let share = differing.filter(|_| counts).unwrap_or(0) as f64 / most.max(1) as f64;
        line.push_span(text::span(format!(" {}", bar(share, widths.bar)), theme::MUTED));
    }
    let evidence = workspace
        .preview
        .evidence(&column.name)
        .filter(|_| widths.has_advice && column.change != Change::Key);
    line.extend(evidence.map(|evidence| text::span(format!(" {}", advice(evidence, column)), theme::MUTED)));
    vec![line]
}

fn change_type(workspace: &Workspace, at: usize, edited: Edited) -> Line<'static> {
    let model = workspace.document.model();
    let (now, style) = (model.label(model.columns[at].change), theme::change(model.columns[at].change));
    let words = match edited {
        Edited::No => return text::line(now, style),
        Edited::Added => format!("{now} added"),
        Edited::Options => format!("{now} edited"),
        // A loader's column has only one other state, and the two words would crowd out its name.
        Edited::From(_) if model.loader.is_some() => format!("→{now}"),
        Edited::From(old) => {
            let short = now.strip_prefix("Type ").filter(|_| old.label().starts_with("Type "));
            format!("{}→{}", old.label(), short.unwrap_or(now))
        }
    };
    text::line(words, style.bold())
}

/// The evidence in a few words; `about` spells it out.
fn advice(evidence: &Evidence, column: &Column) -> String {
    let kinds = [
        (evidence.flaps, "often changes back"),
        (evidence.only_case_or_spaces, "mostly case or spaces"),
        (evidence.null_to_value, "mostly NULL to a value"),
    ];
    let usual = kinds.into_iter().find(|(changes, _)| changes * 2 > evidence.changes).map(|(_, word)| word);
    let added =
        (column.change.makes_version() && evidence.changes > 0).then(|| grouped(evidence.versions_alone));
    added.as_deref().into_iter().chain(usual).join(", ")
}

fn about(workspace: &Workspace, width: u16) -> Vec<Line<'static>> {
    let (model, column) = (workspace.document.model(), workspace.column());
    let at_risk = workspace
        .preview
        .diff()
        .and_then(|diff| diff.at_risk.get(diff.proposed.model.position(&column.name)?));
    let loss = at_risk.filter(|(_, now)| *now > 0);
    let loss = loss.map(|&(_, now)| format!("! It erases {}.", count(now, "past value")));
    let options = [
        (column.change == Change::Type1 && !model.overwrites_history(column))
            .then(|| "Only the current row is overwritten.".to_owned()),
        (column.change == Change::Type3).then(|| format!("That is {}.", column.previous_column)),
        (column.change == Change::Type6).then(|| format!("That is {}.", column.current_column)),
        column.ignores_case().then(|| "Case does not count.".to_owned()),
        column.trim.then(|| "Spaces at either end are cut.".to_owned()),
        (column.source_name != column.name).then(|| format!("It is read from {}.", column.source_name)),
    ];
    let meaning = [model.meaning(column.change)].into_iter().chain(options.into_iter().flatten()).join(" ");
    let evidence =
        workspace.preview.evidence(&column.name).map(|evidence| evidence.in_words(column.change).join(" "));
    let filled = model.filled.iter().map(|column| format!("{} ({})", column.name, column.fill)).join(", ");
    let filled = (!filled.is_empty()).then(|| format!("The load also writes {filled}."));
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
    let source = plan.inputs.source.as_deref().map_or("There is no source.".to_owned(), without_folder);
    let target = plan.model.snapshots.target.as_ref().map(|_| without_folder(&plan.inputs.target));
    text::wrapped(
        &format!("{source}\n{}", target.as_deref().unwrap_or("There is no target, so this is a first load.")),
        width,
        theme::MUTED,
    )
}
