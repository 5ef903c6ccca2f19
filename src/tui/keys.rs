//! The one table of bindings. Dispatch, the footer, the list of commands and `docs/keys.md` all read it.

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
    CycleTopic(isize),
    CyclePane(isize),
    NextGroup(isize),
    Show(Pane),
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
    OpenFinding,
    ApplyRemedy,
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
    Commands,
    Quit,
    Interrupt,
}

pub struct Binding {
    /// Separated by spaces. The footer shows the first. Empty for one that only the list of commands offers.
    pub keys: &'static str,
    pub action: Action,
    pub help: &'static str,
    /// Where it works; empty for everywhere.
    pub panes: &'static [Pane],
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

    pub fn first_key(&self) -> &'static str {
        self.keys.split(' ').next().unwrap_or_default()
    }

    pub fn works_in(&self, pane: Pane) -> bool {
        self.panes.is_empty() || self.panes.contains(&pane)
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
        key("space", Action::Flip, "Flip the selected column between Type 1 and Type 2").hint("flip", &[Columns, Replay, Erased, Reports]),
        key("u", Action::Undo, "Undo the last change").hint("undo", &[Columns, Replay, Erased, Reports]),
        key("U ctrl-r", Action::Redo, "Redo the change that was undone"),
        key("s", Action::Save, "Save the model").hint("save", &[Columns]),
        key("W", Action::Write(Output::Review), "Write the review of the change to a file").hint("review", &[Columns, Diff, Erased, Reports]),
        key("A", Action::ApplyRemedy, "Apply a warning's remedy, such as the one that keeps history").hint("remedy", &[Findings]),
        key("t", Action::ColumnMenu, "Choose any change type or option for the selected column").hint("all types", &[Columns]),
        key("enter", Action::ColumnMenu, "Open the selected column's menu").only(&[Columns]),
        mark("0", Change::Type0, "Make the column Type 0, which keeps its first value"),
        mark("1", Change::Type1, "Make the column Type 1, which overwrites its value"),
        mark("2", Change::Type2, "Make the column Type 2, which keeps its history"),
        mark("3", Change::Type3, "Make the column Type 3, which keeps its previous value"),
        mark("6", Change::Type6, "Make the column Type 6, which keeps history and today's value"),
        key("r", Action::RulesMenu, "Change a rule: missing members, late rows, the grain or the dates"),
        key("T", Action::TableMenu, "Correct the key, the mapping or the housekeeping columns"),
        key("E", Action::OpenEditor, "Edit the model file in $VISUAL or $EDITOR").hint("editor", &[Findings]),
        key("R", Action::Reload, "Read every file and live table again").hint("run again", &[Override]),
    ]),
    ("Rows", &[
        key("enter", Action::ShowRecord, "Explain why the member has its outcome, column by column").only(ON_A_MEMBER).hint("why", ON_A_MEMBER),
        key("/", Action::Search, "Search for a column, a member, a value or a line of SQL").hint("search", &[Rows, Diff, AsOf]),
        key("", Action::Show(Rows), "Show the new, expired and Type 1 rows of the whole load"),
        key("", Action::Show(Diff), "Show the members whose outcome the flip changes"),
        key("!", Action::Show(Findings), "Show the findings: stops, warnings and what `check` finds"),
        key("enter", Action::OpenFinding, "Open the member that a finding names").only(&[Findings]).hint("open member", &[Findings]),
        key("o", Action::OutcomeMenu, "Filter the members by outcome"),
        key("c", Action::FilterByColumn, "Filter the members to those that differ in the selected column"),
        key("S", Action::SortMenu, "Sort the members"),
        key("a", Action::AllColumns, "Show or hide the other columns"),
        key("=", Action::CountExactly, "On a sample, have the warehouse count every member"),
    ]),
    ("History", &[
        key("v", Action::Show(Member), "Show the member's versions on a timeline").hint("versions", LISTS),
        key("", Action::Show(Erased), "Show the past values that would be erased"),
        key("", Action::Show(Replay), "Replay past snapshots, to see what a flip does over time"),
        key("F", Action::Show(Repair), "Show the damaged members, before and after a repair"),
        key("enter", Action::RepairMenu, "Choose the repairs that are made only on request").only(&[Repair]).hint("more fixes", &[Repair]),
    ]),
    ("Reports", &[
        key("", Action::Show(Reports), "Show the facts that a flip restates, and the table's growth"),
        key("@", Action::AskDate, "Show the dimension as of a date, as a fact would join to it"),
        key("enter", Action::AskDate, "Pick another date").only(&[AsOf]).hint("date", &[AsOf]),
        key(":", Action::AskQuery, "Query the source, the target and the loaded table in SQLite"),
        key("enter", Action::AskQuery, "Edit the query").only(&[Query]).hint("query", &[Query]),
    ]),
    ("SQL", &[
        key("", Action::Show(Sql), "Show the whole statement with its diff"),
        key("", Action::Show(Override), "Show where the model's sqlite override differs"),
        key("d", Action::CycleDialect(1), "Switch to the next dialect").hint("dialect", &[Columns, Sql]),
        key("D", Action::CycleDialect(-1), "Switch to the previous dialect"),
        key("p", Action::CyclePart(1), "Show the next script, such as create, backup or rollback").hint("script", &[Sql]),
        key("P", Action::CyclePart(-1), "Show the previous script, which from the load is the migration"),
        key("w", Action::Write(Output::Statement), "Write the statement to a file").hint("write", &[Sql]),
        key("y", Action::Copy, "Copy the statement to the clipboard").hint("copy", &[Sql]),
        key("f", Action::CycleForm, "Switch between a script, a procedure and a MERGE").hint("form", &[Sql]),
    ]),
    ("What if", &[
        key("e", Action::EditCell, "Try another value in the member's source row").only(ON_A_MEMBER).hint("edit cell", ON_A_MEMBER),
        key("x", Action::DropRow, "Try the source without the member's row").only(ON_A_MEMBER).hint("drop row", ON_A_MEMBER),
        key("L", Action::AskLoadTime, "Try another load time").hint("load time", &[Member]),
    ]),
    ("Move", &[
        key("j down", Action::Move(Motion::Lines(1)), "Move down"),
        key("k up", Action::Move(Motion::Lines(-1)), "Move up"),
        key("h left", Action::Move(Motion::Sideways(-1)), "Scroll left"),
        key("l right", Action::Move(Motion::Sideways(1)), "Scroll right"),
        key("pagedown ctrl-d ctrl-f", Action::Move(Motion::Pages(1)), "Move a page down"),
        key("pageup ctrl-u ctrl-b", Action::Move(Motion::Pages(-1)), "Move a page up"),
        key("g home", Action::Move(Motion::Top), "Go to the top"),
        key("G end", Action::Move(Motion::Bottom), "Go to the bottom"),
        key("}", Action::NextGroup(1), "Go to the next group of members, or the next finding").hint("next group", LISTS),
        key("{", Action::NextGroup(-1), "Go to the previous group or finding"),
        key("n", Action::Next(1), "Go to the next change or match in the SQL, or the next member").hint("next", &[Sql, Member]),
        key("N", Action::Next(-1), "Go to the previous change, match or member"),
        key("J", Action::ScrollStatement(3), "Scroll the statement down"),
        key("K", Action::ScrollStatement(-3), "Scroll the statement up"),
        key("tab", Action::CycleTopic(1), "Go to the next tab").hint("next tab", EVERY),
        key("shift-tab", Action::CycleTopic(-1), "Go to the previous tab"),
        key("]", Action::CyclePane(1), "Show the next pane, without leaving the columns").hint("pane", EVERY),
        key("[", Action::CyclePane(-1), "Show the previous pane"),
        key("z", Action::Zoom, "Zoom, so that the pane has the whole screen").hint("zoom", EVERY.split_at(1).1),
        key("esc", Action::Back, "Cancel a long job, clear the filters, or go back").hint("back", EVERY.split_at(1).1),
    ]),
    ("The app", &[
        key("m", Action::ModelsMenu, "Switch to another model of the folder"),
        key("M", Action::ToggleMouse, "Let the mouse select text, or scroll and click again"),
        key("? ctrl-p", Action::Commands, "Search the commands and their keys, and run one").hint("commands", EVERY),
        key("q", Action::Quit, "Quit, after a question if something is unsaved").hint("quit", EVERY),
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
    let fits =
        |binding: &&Binding| binding.keys.split(' ').contains(name.as_str()) && binding.works_in(focus);
    bindings().find(fits).map(|binding| binding.action)
}

/// The bindings in which every word of `search` occurs, each with the title of its group. One with that very key comes first.
pub fn matching(search: &str) -> Vec<(&'static str, &'static Binding)> {
    let words = search.to_lowercase();
    let fits = |(title, binding): &(&str, &Binding)| {
        let known = format!("{title} {} {}", binding.keys, binding.help).to_lowercase();
        words.split_whitespace().all(|word| known.contains(word))
    };
    let all = GROUPS.iter().flat_map(|&(title, bindings)| bindings.iter().map(move |it| (title, it)));
    all.filter(fits).sorted_by_key(|(_, it)| !it.keys.split_whitespace().contains(search.trim())).collect()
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
        let keys = binding.keys.split_whitespace().map(|key| format!("`{key}`")).join(" ");
        let keys = if keys.is_empty() { "In the list" } else { &keys };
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
            let here = bindings().filter(|binding| binding.works_in(*pane));
            let twice = here.flat_map(|binding| binding.keys.split_whitespace()).duplicates().collect_vec();
            assert!(twice.is_empty(), "{twice:?} in {pane:?}");
        }
    }
}
