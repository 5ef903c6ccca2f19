//! The menus. Each is worked out from the app's state whenever it is needed, so none goes stale.

use itertools::Itertools;
use strum::VariantArray;

use super::item::{Choice, Item, MenuKind};
use super::prompt::Purpose;
use super::table;
use crate::browse::{Outcomes, Sort};
use crate::model::{Change, Column, Compare, Edit, Model, Overwrite};
use crate::rules::Outcome;
use crate::sql::Repairs;
use crate::table::Field;
use crate::tui::command::{Command, Demand};
use crate::tui::document::Step;
use crate::tui::folder::Entry;
use crate::tui::panes::Panes;
use crate::tui::settings::{self, Setting};
use crate::tui::workspace::Workspace;
use crate::tui::{counts, text, theme};

pub struct Menu {
    pub title: String,
    pub items: Vec<Item>,
}

impl Menu {
    pub fn of(workspace: &Workspace, panes: &Panes, kind: &MenuKind) -> Self {
        let selection = &panes.list(workspace.list_pane()).selection;
        let (title, items) = match kind {
            MenuKind::Column => {
                (workspace.column().name.clone(), change_types(workspace).chain(options(workspace)).collect())
            }
            MenuKind::Rules => (
                "Rules and timeline".to_owned(),
                settings::all(workspace.document.model()).into_iter().map(rule).collect(),
            ),
            MenuKind::Table => {
                (format!("The columns of {}", workspace.document.model().table), table::columns(workspace))
            }
            MenuKind::Parts(column) => (format!("What is {column}?"), table::parts(workspace, column)),
            MenuKind::Values(setting) => (setting.path.to_owned(), values(setting)),
            MenuKind::Outcomes => ("Show".to_owned(), outcomes(selection.outcomes)),
            MenuKind::Sort => ("Sort by".to_owned(), sorts(workspace.document.model(), selection.sort)),
            MenuKind::Repairs => ("Fixes on request".to_owned(), repairs(panes.statement.repairs)),
            MenuKind::SourceCells { line, cells } => {
                (format!("Which cell of source line {line} should change?"), source_cells(*line, cells))
            }
            MenuKind::Models => {
                let models = workspace.folder.entries.iter().map(|entry| model(workspace, entry));
                (format!("Models in {}", workspace.folder.root.display()), models.collect())
            }
            MenuKind::Quit => ("Quit without saving?".to_owned(), quit(workspace)),
            MenuKind::Replace(output, path) => {
                let write = Command::Write { output: *output, path: path.clone(), may_replace: true };
                let items = [
                    Item::new("No, keep it", Choice::Stay).key('n'),
                    Item::new("Yes, replace it", Choice::Command(write)).key('y'),
                ];
                (format!("Replace {}?", path.display()), items.into())
            }
        };
        Self { title, items }
    }
}

fn repairs(now: Repairs) -> Vec<Item> {
    let Repairs { close_gaps, merge_identical, remove_empty } = now;
    let item = |key, option: &str, is_on, toggled, meaning: &str| {
        let detail = format!("Now {}. {meaning}", if is_on { "on" } else { "off" });
        Item::new(option, Choice::Repairs(toggled)).key(key).saying(detail)
    };
    vec![
        item(
            'c',
            "--close-gaps",
            close_gaps,
            Repairs { close_gaps: !close_gaps, ..now },
            "Extends a version to the next start.",
        ),
        item(
            'm',
            "--merge-identical",
            merge_identical,
            Repairs { merge_identical: !merge_identical, ..now },
            "Joins versions with the same tracked values.",
        ),
        item(
            'r',
            "--remove-empty",
            remove_empty,
            Repairs { remove_empty: !remove_empty, ..now },
            "Removes rows that are valid at no time.",
        ),
    ]
}

fn change_types(workspace: &Workspace) -> impl Iterator<Item = Item> {
    let column = workspace.column();
    Change::VARIANTS.iter().map(|&change| {
        let key = match change {
            Change::Key => 'K',
            Change::Type0 => '0',
            Change::Fixed => 'f',
            Change::Type1 => '1',
            Change::Type2 => '2',
            Change::Type3 => '3',
            Change::Type6 => '6',
            Change::Audit => 'a',
            Change::InsertOnly => 'i',
        };
        let step = Step::Model(Edit::Change { column: column.name.clone(), change });
        Item::new(workspace.document.model().label(change), Choice::Step(step))
            .key(key)
            .saying(workspace.document.model().meaning(change))
            .current_if(change == column.change)
    })
}

fn options(workspace: &Workspace) -> Vec<Item> {
    // A tool's own file has no place for them.
    if workspace.document.model().definition.is_some() {
        return Vec::new();
    }
    let (column, usual) = (workspace.column(), workspace.document.model().rules.overwrite);
    let set = |option: &str, value: String| {
        Choice::Step(Step::Model(Edit::ColumnOption {
            column: column.name.clone(),
            option: option.to_owned(),
            value,
        }))
    };
    let ask = |option, value| Choice::Prompt(Purpose::ColumnOption { option, value });
    let (other, overwrite) = match column.overwrite.unwrap_or(usual) {
        Overwrite::AllVersions => {
            (Overwrite::Current, "Now all_versions: as Type 1 it rewrites expired rows too.")
        }
        Overwrite::Current => {
            (Overwrite::AllVersions, "Now current: as Type 1 it leaves expired rows alone.")
        }
    };
    let (other_trim, trim) = match column.trim {
        true => (false, "Now on: spaces at either end are cut, and do not count."),
        false => (true, "Now off: a space at either end is a change."),
    };
    // Going back to what the file has must leave nothing unsaved.
    let saved = workspace.document.saved();
    let saved = saved.position(&column.name).and_then(|at| saved.columns[at].overwrite);
    let other = if other == usual && saved.is_none() { String::new() } else { other.to_string() };
    let mut items = vec![
        Item::new("overwrite", set("overwrite", other)).key('o').saying(overwrite),
        Item::new("trim", set("trim", other_trim.to_string())).key('t').saying(trim),
        Item::new("source", ask("source_column", column.source_name.clone()))
            .key('s')
            .saying(format!("Now read from the source's column {}.", column.source_name)),
        Item::new("data type", ask("type", column.declared.describe(column.value_type)))
            .key('d')
            .saying(format!("Now stored and compared as {}.", column.value_type)),
    ];
    if column.value_type.is_text() {
        let (other, compare) = match (column.compare, column.change) {
            (None, Change::Key) => {
                ("exact", "Now unset: a key that changes only its case or spaces stops the load.")
            }
            (Some(Compare::Exact), Change::Key) => {
                ("ignore_case", "Now exact: keys that differ only by case or spaces are two members.")
            }
            (Some(Compare::IgnoreCase), _) => (
                if workspace.document.saved().rules.compare == column.compare { "exact" } else { "" },
                "Now ignore_case: Oslo and OSLO are one value.",
            ),
            _ => ("ignore_case", "Now exact: OSLO for Oslo is a change."),
        };
        let other = other.to_owned();
        items.push(Item::new("compare", set("compare", other)).key('c').saying(compare));
    }
    items
}

fn rule(setting: Setting) -> Item {
    let value = if setting.value.is_empty() { "unset" } else { &setting.value };
    let (path, detail) = (setting.path, format!("{value}: {}", setting.meaning));
    Item::new(path, Choice::to_change(setting)).saying(detail)
}

fn values(setting: &Setting) -> Vec<Item> {
    let item =
        |word: &String| Item::new(word, Choice::Step(setting.step(word))).current_if(*word == setting.value);
    setting.words.iter().map(item).collect()
}

fn outcomes(current: Outcomes) -> Vec<Item> {
    let each = Outcome::VARIANTS.iter().map(|&outcome| (outcome.label(), Outcomes::Only(outcome)));
    let all = [("every change", Outcomes::Changed), ("every member", Outcomes::All)].into_iter().chain(each);
    all.map(|(label, outcomes)| Item::new(label, Choice::Outcomes(outcomes)).current_if(outcomes == current))
        .collect()
}

fn sorts(model: &Model, current: Option<Sort>) -> Vec<Item> {
    let columns = model.columns.iter().enumerate().map(|(column, Column { name, .. })| {
        let sorted = current.filter(|sort| sort.column == column);
        let sort = Sort { column, is_descending: sorted.is_some_and(|sort| !sort.is_descending) };
        let item = Item::new(name, Choice::Sort(Some(sort))).current_if(sorted.is_some());
        item.saying(if sorted.is_some() { "again to reverse" } else { "" })
    });
    [Item::new("outcome", Choice::Sort(None)).current_if(current.is_none())]
        .into_iter()
        .chain(columns)
        .collect()
}

fn source_cells(line: u32, cells: &[(Field, Option<String>)]) -> Vec<Item> {
    let item = |(field, value): &(Field, Option<String>)| {
        let purpose = Purpose::SourceCell { line, field: field.clone(), value: value.clone() };
        Item {
            detail: text::value(value.as_deref(), theme::PLAIN).into(),
            ..Item::new(&field.name, Choice::Prompt(purpose))
        }
    };
    cells.iter().map(item).collect()
}

fn model(workspace: &Workspace, entry: &Entry) -> Item {
    let name = entry.path.strip_prefix(&workspace.folder.root).unwrap_or(&entry.path).display();
    let is_unsaved =
        workspace.documents().any(|document| document.path() == entry.path && document.is_unsaved());
    let detail = match (entry.overview.failure(), entry.overview.last()) {
        (Some(failure), _) => {
            text::line(format!("x {}", failure.lines().next().unwrap_or_default()), theme::ERROR)
        }
        (None, Some((_, (summary, findings)))) => counts::in_brief(summary, findings),
        (None, None) => text::line("…", theme::MUTED),
    };
    let label = format!("{name}{}", if is_unsaved { " ●" } else { "" });
    let item = Item::new(label, Choice::Command(Command::Open(entry.path.clone())));
    Item { detail, ..item.current_if(workspace.document.path() == entry.path) }
}

fn quit(workspace: &Workspace) -> Vec<Item> {
    let unsaved = workspace.documents().filter(|document| document.is_unsaved());
    let names = unsaved.map(|document| document.path().file_name().unwrap_or_default().display()).join(", ");
    vec![
        Item::new("No, stay", Choice::Stay).key('n'),
        Item::new("Yes, drop the unsaved changes", Choice::Command(Command::Demand(Demand::Quit))).key('y'),
        Item::new(format!("Save {names} and quit"), Choice::Command(Command::SaveAllAndQuit)).key('s'),
    ]
}
