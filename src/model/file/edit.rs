//! Changes to a model that are not, or not yet, in its file.

use std::str::FromStr;

use anyhow::{Context, Result, bail};
use strum::VariantArray;

use super::mistake::choices;
use super::recast::{Editor, Part};
use super::tree::{Assignment, Node};
use crate::model::{Change, Housekeeping, HousekeepingColumn, Missing};
use crate::words::{same_name, visible};

/// Of two edits to one thing, the later wins. A value is a single word or text as it would stand in the file,
/// without quotes; an empty one, or `null`, restores the default.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Change {
        column: String,
        change: Change,
    },
    /// Any other key of a column, such as `trim` or `type`.
    ColumnOption {
        column: String,
        option: String,
        value: String,
    },
    /// Another part in the load for any column of the table.
    Part {
        column: String,
        part: Part,
    },
    /// Any key outside `columns`, such as `rules.missing`.
    Setting {
        path: String,
        value: String,
    },
}

/// Reads `COLUMN=CHANGE`.
impl FromStr for Edit {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (column, word) = text.rsplit_once('=').context("expected COLUMN=CHANGE, such as city=type1")?;
        let word = word.trim().to_lowercase();
        let Ok(change) = word.parse().or_else(|_| format!("type{word}").parse()) else {
            let words: Vec<String> = Change::VARIANTS.iter().map(Change::to_string).collect();
            let help = choices(&word, words.iter().map(String::as_str));
            bail!("`{}` is not a change type; {help}", visible(&word));
        };
        Ok(Self::Change { column: column.trim().to_owned(), change })
    }
}

/// The edited tree, and the fewest assignments that make it.
pub fn apply(tree: &Node, edits: &[Edit]) -> Result<(Node, Vec<Assignment>)> {
    let mut editor = Editor { tree: tree.clone(), assignments: Vec::new() };
    let mut pending: Vec<Assignment> = Vec::new();
    let make = |editor: &mut Editor, mut pending: Vec<Assignment>| {
        pending.retain(|assignment| assignment.changes(&editor.tree));
        pending.into_iter().for_each(|assignment| editor.assign(assignment));
    };
    for edit in edits {
        let next = match edit {
            Edit::Change { column, change } => {
                Assignment::new(["columns", &position(&editor.tree, column)?, "change"], &change.to_string())
            }
            Edit::ColumnOption { column, option, value } => {
                Assignment::new(["columns", &position(&editor.tree, column)?, option], value)
            }
            Edit::Setting { path, value } => Assignment::new(path.split('.'), value),
            // It moves the columns, so what is meant for one by its position comes first.
            Edit::Part { column, part } => {
                make(&mut editor, std::mem::take(&mut pending));
                editor.recast(column, part);
                continue;
            }
        };
        pending.retain(|earlier| earlier.place != next.place);
        pending.push(next);
    }
    make(&mut editor, pending);
    // A loader brings its own.
    if !editor.assignments.is_empty() && !editor.has_loader() {
        let has_spelt_out = edits.iter().any(|edit| matches!(edit, Edit::Part { .. }));
        let proposed = proposed_housekeeping(if has_spelt_out { &editor.tree } else { tree }, &editor.tree);
        make(&mut editor, proposed);
    }
    Ok((editor.tree, editor.assignments))
}

fn columns(tree: &Node) -> &[Node] {
    tree.get("columns").and_then(Node::items).unwrap_or_default()
}

fn column_names(tree: &Node) -> impl Iterator<Item = &str> {
    columns(tree).iter().map(|column| column.get("name").and_then(Node::typed).unwrap_or_default())
}

fn position(tree: &Node, column: &str) -> Result<String> {
    match column_names(tree).position(|name| same_name(name, column)) {
        Some(at) => Ok(at.to_string()),
        None => bail!(
            "the model has no column `{}`; {}",
            visible(column),
            visible(&choices(column, column_names(tree)))
        ),
    }
}

/// The housekeeping columns that the edits need and the file lacks.
fn proposed_housekeeping(saved: &Node, edited: &Node) -> Vec<Assignment> {
    let word = |node: Option<&Node>| node.and_then(Node::typed).unwrap_or_default().to_owned();
    let missing = word(edited.at(&["rules", "missing"])).to_lowercase().parse::<Missing>().ok();
    let makes_version =
        |column: &Node| word(column.get("change")).to_lowercase().parse().is_ok_and(Change::makes_version);
    let has_block = |tree: &Node| tree.get("housekeeping").is_some_and(|block| !block.is_null());
    let lacks = |purpose: &HousekeepingColumn| {
        edited.at(&["housekeeping", &purpose.to_string()]).is_none_or(Node::is_null)
    };

    let mut wanted = Vec::new();
    if missing == Some(Missing::Tombstone) {
        wanted.push(HousekeepingColumn::Deleted);
    }
    let is_set = |place: &[&str], wanted: &str| word(edited.at(place)).eq_ignore_ascii_case(wanted);
    if is_set(&["rules", "late"], "insert") || edited.get("feed").is_some_and(|block| !block.is_null()) {
        wanted.extend([
            HousekeepingColumn::ValidFrom,
            HousekeepingColumn::ValidTo,
            HousekeepingColumn::ChangedAt,
        ]);
        wanted.extend(is_set(&["feed", "on_delete"], "tombstone").then_some(HousekeepingColumn::Deleted));
    }
    let needs_interval =
        missing.is_some_and(|it| it != Missing::Keep) || columns(edited).iter().any(makes_version);
    if !has_block(saved) && (has_block(edited) || !wanted.is_empty()) {
        // A block names every housekeeping column, so a new one must spell out the defaults.
        wanted.extend(Housekeeping::DEFAULT_COLUMNS);
    } else if has_block(saved)
        && needs_interval
        && lacks(&HousekeepingColumn::Current)
        && [HousekeepingColumn::ValidFrom, HousekeepingColumn::ValidTo].iter().any(lacks)
    {
        wanted.extend([
            HousekeepingColumn::ValidFrom,
            HousekeepingColumn::ValidTo,
            HousekeepingColumn::Current,
        ]);
    }
    wanted.sort();
    wanted.dedup();

    let is_taken = |name: &str| {
        let columns = HousekeepingColumn::VARIANTS
            .iter()
            .filter_map(|it| edited.at(&["housekeeping", &it.to_string()]));
        let filled = columns.map(|column| word(column.get("name").or(Some(column))));
        column_names(edited).any(|own| same_name(own, name)) || { filled }.any(|own| same_name(&own, name))
    };
    let propose = |purpose: HousekeepingColumn| {
        let name = purpose.usual_name(word(edited.get("name")).trim());
        let name = if is_taken(&name) { format!("scd_{name}") } else { name };
        Assignment::new(["housekeeping", &purpose.to_string()], &name)
    };
    wanted.into_iter().filter(lacks).map(propose).collect()
}
