//! The statement under a list of members: in a few lines, the part that says most.

use itertools::Itertools;
use ratatui::layout::{Constraint, Layout, Rect};
use similar::ChangeTag;

use super::statement::{Script, Statement, is_changed};
use crate::review::{DiffLine, Scenario};
use crate::tui::canvas::{Canvas, Panel};
use crate::tui::pane::Pane;
use crate::tui::workspace::Workspace;
use crate::tui::{text, theme};

/// What is kept of the start of a line that is cut in the middle.
const KEPT: usize = 12;

/// Only what has changed, if anything has; else the steps that write.
pub fn view(workspace: &Workspace, statement: &Statement, canvas: &mut Canvas, panel: &Panel) {
    let area = canvas.panel(panel, Pane::Statement, statement.title(workspace), "J K scroll");
    let Some(script) = statement.script_or_reason(canvas, area) else { return };
    if script.diff.is_empty() {
        let (lines, name) = (&script.diff.lines, &workspace.document.model().name);
        let start = if statement.shows_definition(&workspace.document) {
            own_entry(lines, name)
        } else {
            first_write(lines)
        };
        writes(statement, lines, start, canvas, area);
    } else {
        changes(statement, script, &changed_columns(&workspace.document.scenario), canvas, area);
    }
}

fn writes(statement: &Statement, lines: &[DiffLine], start: usize, canvas: &mut Canvas, area: Rect) {
    let outdent = lines.get(start).map_or(0, indent);
    canvas.long_text(Pane::Statement, area, (start, lines.len()), |at| {
        statement.line(&outdented(&lines[at], outdent))
    });
}

/// The words about the hashes stay in view below the changed lines.
fn changes(statement: &Statement, script: &Script, names: &[&str], canvas: &mut Canvas, area: Rect) {
    let height = usize::from(area.height);
    let hashes = text::wrapped(&script.hashes.sentences.join("; "), area.width, theme::STRONG);
    let hashes = text::at_most(hashes, (height / 3).max(1));
    let room = height.saturating_sub(hashes.len());
    let shown =
        Some(folded(script, 1)).filter(|shown| shown.len() <= room).unwrap_or_else(|| folded(script, 0));
    let [above, below] =
        Layout::vertical([Constraint::Length(shown.len().min(room) as u16), Constraint::Fill(1)]).areas(area);
    canvas.long_text(Pane::Statement, above, (0, shown.len()), |at| {
        let line = &shown[at];
        let text =
            with_name_in_view(&line.text, if is_changed(line) { names } else { &[] }, area.width.into());
        statement.line(&DiffLine { tag: line.tag, text })
    });
    canvas.lines(below, hashes);
}

fn changed_columns(Scenario { model, base, .. }: &Scenario) -> Vec<&str> {
    base.iter()
        .flat_map(|base| model.columns_changed_since(base))
        .map(|at| model.columns[at].name.as_str())
        .collect()
}

fn indent(line: &DiffLine) -> usize {
    line.text.len() - line.text.trim_start_matches(' ').len()
}

fn is_comment(line: &DiffLine) -> bool {
    line.text.trim_start().starts_with("--")
}

/// Where the steps that write to the dimension begin, with their comment.
fn first_write(lines: &[DiffLine]) -> usize {
    let writes =
        |line: &DiffLine| ["UPDATE ", "MERGE "].iter().any(|verb| line.text.trim_start().starts_with(verb));
    lines.iter().position(writes).map_or(0, |at| lines[..at].iter().rposition(is_comment).unwrap_or(at))
}

/// Where the snapshot begins, in a tool's file that may have several.
fn own_entry(lines: &[DiffLine], name: &str) -> usize {
    lines.iter().position(|line| line.text.split_whitespace().any(|word| word == name)).unwrap_or(0)
}

fn outdented(line: &DiffLine, by: usize) -> DiffLine {
    DiffLine { tag: line.tag, text: line.text[indent(line).min(by)..].to_owned() }
}

/// The changed lines with `context` around them, under the comments of their steps, and without the hashes.
fn folded(Script { diff, hashes, .. }: &Script, context: usize) -> Vec<DiffLine> {
    let is_blank = |line: &DiffLine| line.text.trim().is_empty();
    // The header only says again what the code does, so comments count only if nothing else has changed.
    let has_new_code = diff.lines.iter().any(|line| is_changed(line) && !is_comment(line) && !is_blank(line));
    let is_shown = |line: &DiffLine| !(hashes.covers(line) || (has_new_code && is_comment(line)));
    let mut shown = Vec::new();
    for step in diff.lines.split(is_blank) {
        let is_kept = |at: usize| {
            let near = &step[at.saturating_sub(context)..step.len().min(at + context + 1)];
            near.iter().any(|line| is_changed(line) && is_shown(line)) && is_shown(&step[at])
        };
        let kept = (0..step.len()).filter(|&at| is_kept(at)).collect_vec();
        let heading = step.first().filter(|line| has_new_code && is_comment(line) && !kept.is_empty());
        shown.extend(heading.map(|comment| outdented(comment, usize::MAX)));
        for (number, run) in kept.chunk_by(|at, next| at + 1 == *next).enumerate() {
            shown.extend(
                (number > 0 && context > 0).then(|| DiffLine { tag: ChangeTag::Equal, text: "⋮".into() }),
            );
            let outdent = run.iter().map(|&at| indent(&step[at])).min().unwrap_or(0);
            shown.extend(run.iter().map(|&at| outdented(&step[at], outdent)));
        }
    }
    shown
}

/// Cuts the middle out of a line whose first of `names` would be beyond the edge.
fn with_name_in_view(text: &str, names: &[&str], width: usize) -> String {
    let found = names.iter().filter_map(|name| text.find(name).map(|at| (at, at + name.len()))).min();
    let head = text.floor_char_boundary(text.len() - text.trim_start().len() + KEPT);
    match found.filter(|&(start, end)| end + 4 > width && start > head + KEPT) {
        Some((start, _)) => {
            format!("{}…{}", &text[..head], &text[text.floor_char_boundary(start - KEPT / 2)..])
        }
        None => text.to_owned(),
    }
}
