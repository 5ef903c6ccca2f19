//! The menus that correct a draft: each column of the table, and the part that it plays in the load.

use itertools::Itertools;
use strum::VariantArray;

use super::item::{Choice, Item, MenuKind};
use super::prompt::Purpose;
use crate::model::{Change, Edit, Fill, FlagValues, HousekeepingColumn, Model, Part, Role};
use crate::table::{NameIndex, Table};
use crate::tui::document::Step;
use crate::tui::workspace::Workspace;
use crate::value::ValueType;
use crate::words::{cell, same_name};

/// How many rows are looked at for a column's values.
const ROWS: usize = 1_000;

const FILLS: [(&str, Fill, &str); 4] = [
    ("carry", Fill::Carry, "A new version keeps the value of the one before."),
    ("default", Fill::Default, "It gets the table's default."),
    ("null", Fill::Constant(None), "NULL on new rows."),
    ("load_time", Fill::LoadTime, "The time of the load."),
];

/// The model's columns, and then those that only the target has.
pub fn columns(workspace: &Workspace) -> Vec<Item> {
    let model = workspace.document.model();
    let layout = model.layout();
    let known = NameIndex::new(layout.iter().map(|column| column.name.as_str()));
    let stored = workspace.preview.plan().into_iter().flat_map(|plan| &plan.inputs.target.fields);
    let others = stored.filter(|field| known.position(&field.name).is_none());
    let item = |name: &String, part: String| {
        Item::new(name, Choice::Menu(MenuKind::Parts(name.clone()))).saying(part)
    };
    let listed = layout.iter().map(|column| item(&column.name, in_words(model, column.role)));
    listed.chain(others.map(|field| item(&field.name, Part::None.to_string()))).collect()
}

fn in_words(model: &Model, role: Role) -> String {
    match role {
        Role::Modelled(at) => format!(
            "{}, from the source's {}",
            model.columns[at].change.label(),
            model.columns[at].source_name
        ),
        Role::Previous(at) => format!("the old value of {}", model.columns[at].name),
        Role::Today(at) => format!("today's value of {}", model.columns[at].name),
        Role::Filled(at) => format!("fill: {}", model.filled[at].fill),
        Role::Housekeeping(purpose) => format!("housekeeping: {purpose}"),
    }
}

/// Every part that the column could play.
pub fn parts(workspace: &Workspace, name: &str) -> Vec<Item> {
    let model = workspace.document.model();
    let role =
        model.layout().into_iter().find(|column| same_name(&column.name, name)).map(|column| column.role);
    let inputs = workspace.preview.plan().map(|plan| &plan.inputs);
    let parts = Parts { model, name, role };
    let key = model.position(name).map(|at| parts.key(at));
    let sources = inputs.and_then(|it| it.source.as_deref()).map(|source| parts.sources(source));
    let stored = inputs.and_then(|it| Some(few_values(&it.target, it.target.position(name)?)));
    let housekeeping = HousekeepingColumn::VARIANTS
        .iter()
        .flat_map(|&it| parts.housekeeping(it, stored.as_deref().unwrap_or_default()));
    key.into_iter().chain(sources.into_iter().flatten()).chain(housekeeping).chain(parts.fills()).collect()
}

struct Parts<'a> {
    model: &'a Model,
    name: &'a str,
    role: Option<Role>,
}

impl Parts<'_> {
    /// Picking what is already so changes nothing.
    fn item(&self, label: String, part: Part, is_current: bool) -> Item {
        let step = Choice::Step(Step::Model(Edit::Part { column: self.name.to_owned(), part }));
        Item::new(label, if is_current { Choice::Stay } else { step }).current_if(is_current)
    }

    /// The change type under which no value is lost.
    fn usual_change(&self) -> Change {
        if self.model.housekeeping.keeps_history() { Change::Type2 } else { Change::Type1 }
    }

    fn key(&self, at: usize) -> Item {
        let (label, change) = match self.model.columns[at].change {
            Change::Key => ("take out of the key", self.usual_change()),
            _ => ("add to the key", Change::Key),
        };
        let step = Step::Model(Edit::Change { column: self.name.to_owned(), change });
        let keys = self.model.keys().map(|column| &column.name).join(", ");
        Item::new(label, Choice::Step(step)).key('K').saying(format!("The key is now {keys}."))
    }

    fn sources(&self, source: &Table) -> Vec<Item> {
        let modelled = self.model.position(self.name).map(|at| &self.model.columns[at]);
        let first_row = source.rows().next().map(|row| row.texts().collect_vec()).unwrap_or_default();
        let item = |&at: &usize| {
            let field = &source.fields[at];
            let label = format!("from {}", field.name);
            let item = match modelled {
                Some(column) => {
                    let (option, value) = ("source_column".to_owned(), field.name.clone());
                    let edit = Edit::ColumnOption { column: column.name.clone(), option, value };
                    Item::new(label, Choice::Step(Step::Model(edit)))
                        .current_if(same_name(&column.source_name, &field.name))
                }
                None => self.item(
                    label,
                    Part::Source { column: field.name.clone(), change: self.usual_change() },
                    false,
                ),
            };
            let example = first_row.get(at).map(|text| cell(text.map(|it| field.value_type.display(it))));
            item.saying(format!(
                "The source's column{}",
                example.map(|it| format!(", as in {it}")).unwrap_or_default()
            ))
        };
        source.origin.file_order.iter().map(item).collect()
    }

    /// A flag is offered once for each value that could mean that it is set.
    fn housekeeping(&self, purpose: HousekeepingColumn, stored: &[Option<&str>]) -> Vec<Item> {
        let is_current = self.role == Some(Role::Housekeeping(purpose));
        let item = |label, values, is_current| {
            self.item(label, Part::Housekeeping(purpose, values), is_current).saying(meaning(purpose))
        };
        let is_boolean = stored.iter().flatten().all(|value| ["true", "false", "t", "f"].contains(value));
        if !purpose.is_flag() || is_boolean {
            return vec![item(purpose.to_string(), None, is_current)];
        }
        let is_number = stored.iter().flatten().all(|value| value.parse::<i8>().is_ok());
        let value_type = if is_number { ValueType::Integer } else { ValueType::TEXT };
        let flag = |&yes: &&str| {
            let no = stored.iter().find(|&&value| value != Some(yes)).copied().flatten();
            let values = FlagValues { value_type, yes: yes.to_owned(), no: no.map(str::to_owned) };
            item(
                format!("{purpose} if {yes}"),
                Some(values),
                is_current && self.model.housekeeping.values(purpose).yes == yes,
            )
        };
        stored.iter().flatten().filter(|_| stored.len() <= 2).map(flag).collect()
    }

    fn fills(&self) -> Vec<Item> {
        let now =
            if let Some(Role::Filled(at)) = self.role { Some(&self.model.filled[at].fill) } else { None };
        let words = FILLS.iter().map(|(word, fill, meaning)| {
            self.item(format!("fill: {word}"), Part::Fill(word), now == Some(fill)).saying(meaning)
        });
        let value = if let Some(Fill::Constant(Some(value))) = now { Some(value.clone()) } else { None };
        let (is_constant, column) = (value.is_some(), self.name.to_owned());
        let constant = Item::new(
            "fill: constant",
            Choice::Prompt(Purpose::Constant { column, value: value.unwrap_or_default() }),
        );
        let others = [
            constant.current_if(is_constant).saying("The same value on every new row."),
            self.item(Part::None.to_string(), Part::None, self.role.is_none())
                .saying("For a column that the table does not have."),
        ];
        words.chain(others).collect()
    }
}

fn meaning(purpose: HousekeepingColumn) -> &'static str {
    use HousekeepingColumn::*;
    match purpose {
        SurrogateKey => "Identifies a version.",
        ValidFrom => "When a version starts.",
        ValidTo => "When a version ends.",
        Current => "Marks a member's current version.",
        Version => "1, 2, 3 within a member.",
        Deleted => "Marks a tombstone.",
        Inferred => "Marks a placeholder that a fact load inserted.",
        KeyHash => "A hash of the key.",
        Type1Hash => "A hash of the Type 1 and Type 3 columns.",
        Type2Hash => "A hash of the Type 2 and Type 6 columns.",
        InsertedAt => "When the row was inserted.",
        _ => "When the row last changed.",
    }
}

/// Up to three, which is one more than a flag has.
fn few_values(table: &Table, at: usize) -> Vec<Option<&str>> {
    let rows = (0..table.len()).step_by(table.len().div_ceil(ROWS).max(1));
    rows.map(|row| table.row(row).text(at)).unique().take(3).collect()
}
