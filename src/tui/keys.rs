//! The one table of bindings. Dispatch, the footer, the help and `docs/keys.md` all read it.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use itertools::Itertools;

use super::command::Output;
use super::pane::Pane::{self, *};
use super::scroll::Motion;
use crate::model::Change;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Move(Motion),
    ScrollStatement(isize),
    CyclePane(isize),
    CycleTab(isize),
    Zoom,
    Back,
    Flip,
    Mark(Change),
    ColumnMenu,
    RulesMenu,
    TableMenu,
    Undo,
    Redo,
    Save,
    OpenEditor,
    Reload,
    CountExactly,
    Search,
    Next(isize),
    ShowRecord,
    ShowMember,
    ShowRepair,
    RepairMenu,
    OutcomeMenu,
    FilterByColumn,
    SortMenu,
    AllColumns,
    EditCell,
    DropRow,
    AskLoadTime,
    AskDate,
    AskQuery,
    CycleDialect(isize),
    CycleForm,
    CyclePart(isize),
    Copy,
    Write(Output),
    ModelsMenu,
    ToggleMouse,
    Help,
    Quit,
    Interrupt,
}

pub struct Binding {
    /// Separated by spaces. The footer shows the first.
    pub keys: &'static str,
    pub action: Action,
    pub help: &'static str,
    /// Where it works; empty for everywhere.
    panes: &'static [Pane],
    /// The footer's word for it, and the panes whose footer has it.
    hint: (&'static str, &'static [Pane]),
}

const fn key(keys: &'static str, action: Action, help: &'static str) -> Binding {
    Binding { keys, action, help, panes: &[], hint: ("", &[]) }
}

const fn mark(keys: &'static str, change: Change, help: &'static str) -> Binding {
    key(keys, Action::Mark(change), help).hint("set type", &[Columns])
}

impl Binding {
    const fn only(self, panes: &'static [Pane]) -> Self {
        Self { panes, ..self }
    }

    const fn hint(self, word: &'static str, panes: &'static [Pane]) -> Self {
        Self { hint: (word, panes), ..self }
    }

    fn first_key(&self) -> &'static str {
        self.keys.split(' ').next().unwrap_or_default()
    }

    /// The help, and where it works if that is not everywhere.
    pub fn description(&self) -> String {
        match self.panes {
            [] => self.help.to_owned(),
            panes => format!("{} (in {})", self.help, panes.iter().map(|pane| pane.title()).join(", ")),
        }
    }
}

const LISTS: &[Pane] = &[Rows, Diff];
const ON_A_MEMBER: &[Pane] = &[Rows, Diff, Member];
const EVERY: &[Pane] =
    &[Columns, Rows, Diff, Erased, Reports, Sql, Member, Findings, Repair, Override, Replay, AsOf, Query];

/// The first binding that fits wins. The footer keeps this order, and drops from the end what does not fit.
#[rustfmt::skip]
pub const GROUPS: &[(&str, &[Binding])] = &[
    ("Change the model", &[
        key("space", Action::Flip, "Flip the marked column: Type 1 or Type 2, or tracked or not").hint("flip", &[Columns, Replay, Erased, Reports]),
        mark("0", Change::Type0, "Make it Type 0"),
        mark("1", Change::Type1, "Make it Type 1"),
        mark("2", Change::Type2, "Make it Type 2"),
        mark("3", Change::Type3, "Make it Type 3"),
        mark("6", Change::Type6, "Make it Type 6"),
        key("u", Action::Undo, "Undo").hint("undo", &[Columns, Replay, Erased, Reports]),
        key("U ctrl-r", Action::Redo, "Redo"),
        key("s", Action::Save, "Save the model").hint("save", &[Columns]),
        key("t", Action::ColumnMenu, "Every change type, the key, and the column's options").hint("all types", &[Columns]),
        key("enter", Action::ColumnMenu, "The same").only(&[Columns]),
        key("r", Action::RulesMenu, "Change a rule or the timeline"),
        key("T", Action::TableMenu, "Correct the key, the mapping or the housekeeping"),
        key("E", Action::OpenEditor, "Open the model in $VISUAL or $EDITOR").hint("editor", &[Findings]),
        key("R", Action::Reload, "Read every file and live table again").hint("run again", &[Override]),
    ]),
    ("Explore", &[
        key("enter", Action::ShowRecord, "The member before and after, and why").only(ON_A_MEMBER).hint("why", ON_A_MEMBER),
        key("v", Action::ShowMember, "The member's versions on a timeline").hint("versions", LISTS),
        key("F", Action::ShowRepair, "The damaged members, before and after a repair").hint("repair", &[Findings]),
        key("enter", Action::RepairMenu, "Choose the fixes that are made only on request").only(&[Repair]).hint("more fixes", &[Repair]),
        key("enter", Action::AskDate, "Pick the date").only(&[AsOf]).hint("date", &[AsOf]),
        key("enter", Action::AskQuery, "Edit the query").only(&[Query]).hint("query", &[Query]),
        key("/", Action::Search, "Search the columns, members, rows or statement").hint("search", &[Rows, Diff, AsOf]),
        key("n", Action::Next(1), "Next change or match in the statement; next member in Member").hint("next", &[Sql, Member]),
        key("N", Action::Next(-1), "The one before"),
        key("o", Action::OutcomeMenu, "Filter the members by outcome").hint("outcome", LISTS),
        key("c", Action::FilterByColumn, "Only members that differ in the marked column").hint("by column", LISTS),
        key("S", Action::SortMenu, "Sort the members").hint("sort", LISTS),
        key("a", Action::AllColumns, "Show or hide the other columns").hint("all columns", LISTS),
        key("=", Action::CountExactly, "On a sample, have the warehouse count every member"),
        key("@", Action::AskDate, "The dimension as a fact of some date would join to it"),
        key(":", Action::AskQuery, "Query source, target and after in SQLite"),
    ]),
    ("What if", &[
        key("e", Action::EditCell, "Edit a source cell of the member, in memory").only(ON_A_MEMBER).hint("edit cell", ON_A_MEMBER),
        key("x", Action::DropRow, "Drop its source row, in memory").only(ON_A_MEMBER).hint("drop row", ON_A_MEMBER),
        key("L", Action::AskLoadTime, "Try another load time").hint("load time", &[Member]),
    ]),
    ("The statement and the review", &[
        key("d", Action::CycleDialect(1), "Next dialect").hint("dialect", &[Columns, Sql]),
        key("D", Action::CycleDialect(-1), "The dialect before"),
        key("f", Action::CycleForm, "Next form: script, procedure, merge").hint("form", &[Sql]),
        key("p", Action::CyclePart(1), "Next part of the SQL, such as create, migrate or backup").hint("part", &[Sql]),
        key("P", Action::CyclePart(-1), "The part before, so from the load to its migration"),
        key("y", Action::Copy, "Copy the statement").hint("copy", &[Sql]),
        key("w", Action::Write(Output::Statement), "Write the statement to a file").hint("write", &[Sql]),
        key("W", Action::Write(Output::Review), "Write the review of the change to a file").hint("review", &[Columns, Diff, Erased, Reports]),
    ]),
    ("Move", &[
        key("j down", Action::Move(Motion::Lines(1)), "Down"),
        key("k up", Action::Move(Motion::Lines(-1)), "Up"),
        key("h left", Action::Move(Motion::Sideways(-1)), "Left"),
        key("l right", Action::Move(Motion::Sideways(1)), "Right"),
        key("pagedown ctrl-d ctrl-f", Action::Move(Motion::Pages(1)), "A page down"),
        key("pageup ctrl-u ctrl-b", Action::Move(Motion::Pages(-1)), "A page up"),
        key("g home", Action::Move(Motion::Top), "To the top"),
        key("G end", Action::Move(Motion::Bottom), "To the bottom"),
        key("J", Action::ScrollStatement(3), "Scroll the statement down"),
        key("K", Action::ScrollStatement(-3), "Scroll the statement up"),
        key("tab", Action::CyclePane(1), "Next pane").hint("pane", EVERY),
        key("shift-tab", Action::CyclePane(-1), "The pane before"),
        key("]", Action::CycleTab(1), "Show the next pane, and stay on the columns"),
        key("[", Action::CycleTab(-1), "Show the pane before"),
        key("z", Action::Zoom, "Give the pane the whole screen").hint("zoom", EVERY.split_at(1).1),
        key("esc", Action::Back, "Cancel a long job, clear the filters, or go back to the columns").hint("back", EVERY.split_at(1).1),
    ]),
    ("The app", &[
        key("m", Action::ModelsMenu, "Switch to another model of the folder"),
        key("M", Action::ToggleMouse, "Give the mouse to the terminal, to select text, or take it back"),
        key("?", Action::Help, "Show the keys").hint("help", EVERY),
        key("q", Action::Quit, "Quit; asks first if something is unsaved").hint("quit", EVERY),
        key("ctrl-c", Action::Interrupt, "Quit at once"),
    ]),
];

fn bindings() -> impl Iterator<Item = &'static Binding> {
    GROUPS.iter().flat_map(|(_, bindings)| *bindings)
}

/// A key as the table spells it.
fn name(key: &KeyEvent) -> String {
    // Windows reports AltGr, which many keyboards need for `@` and `[`, as Ctrl and Alt together.
    let modifier = match key.modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT) {
        KeyModifiers::CONTROL => "ctrl-",
        KeyModifiers::ALT => "alt-",
        _ => "",
    };
    let name = match key.code {
        KeyCode::Char(' ') => "space".to_owned(),
        KeyCode::Char(character) => character.to_string(),
        KeyCode::BackTab => "shift-tab".to_owned(),
        other => format!("{other:?}").to_lowercase(),
    };
    format!("{modifier}{name}")
}

pub fn action(key: &KeyEvent, focus: Pane) -> Option<Action> {
    let name = name(key);
    let fits = |binding: &&Binding| {
        binding.keys.split(' ').contains(name.as_str())
            && (binding.panes.is_empty() || binding.panes.contains(&focus))
    };
    bindings().find(fits).map(|binding| binding.action)
}

pub struct Hint {
    pub keys: String,
    pub word: &'static str,
    /// Whether it stays in a footer that is too short for all.
    pub is_vital: bool,
}

pub fn hints(focus: Pane) -> Vec<Hint> {
    let shown = bindings().filter(|binding| binding.hint.1.contains(&focus)).collect_vec();
    let hint = |alike: &[&Binding]| Hint {
        keys: alike.iter().map(|binding| binding.first_key()).join(" "),
        word: alike[0].hint.0,
        is_vital: alike[0].hint.1 == EVERY,
    };
    shown.chunk_by(|a, b| a.hint.0 == b.hint.0).map(hint).collect()
}

/// The tables of `docs/keys.md`.
pub fn reference() -> String {
    let row = |binding: &Binding| {
        let keys = binding.keys.split(' ').map(|key| format!("`{key}`")).join(" ");
        format!("| {keys} | {} |\n", binding.description())
    };
    let table = |(title, bindings): &(&str, &[Binding])| {
        format!("## {title}\n\n| Key | Does |\n|---|---|\n{}", bindings.iter().map(row).join(""))
    };
    GROUPS.iter().map(table).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_means_two_things_in_one_pane() {
        for pane in EVERY {
            let here = bindings().filter(|binding| binding.panes.is_empty() || binding.panes.contains(pane));
            let twice = here.flat_map(|binding| binding.keys.split(' ')).duplicates().collect_vec();
            assert!(twice.is_empty(), "{twice:?} in {pane:?}");
        }
    }
}
