//! What a stored table lacks before a model can load it.

use itertools::Itertools;

use crate::model::{Column, HousekeepingColumn, Model, Role, TableColumn};
use crate::words::same_name;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Migration {
    pub added: Vec<TableColumn>,
    /// Stored columns under their old and their new name.
    pub renamed: Vec<(String, String)>,
    /// Columns whose past values the next load erases, so that the script offers a copy of them.
    pub erased: Vec<String>,
    /// With the column that each was.
    pub retyped: Vec<(TableColumn, TableColumn)>,
    /// Stored columns that the model no longer writes. They are never dropped for the user.
    pub unused: Vec<String>,
    /// Other columns identify a member than before.
    pub changes_key: bool,
    pub adds_unknown_member: bool,
    /// The model that the stored table follows, if one is known.
    pub base: Option<Box<Model>>,
    /// Clauses on what else differs in a live table. Only the user can tell which side is right.
    pub unsettled: Vec<String>,
}

impl Migration {
    /// From a table of which only the columns' names are known.
    pub fn from_names(model: &Model, stored: &[&str]) -> Self {
        let (layout, renamed) = (model.layout(), renames(model, stored));
        let stored = stored.iter().map(|name| new_name(&renamed, name)).collect_vec();
        let is_used = |name: &str| layout.iter().any(|column| same_name(&column.name, name));
        let unused = stored.iter().filter(|name| !is_used(name)).map(|&name| name.to_owned()).collect();
        let is_new = |column: &TableColumn| !stored.iter().any(|name| same_name(name, &column.name));
        let added = layout.into_iter().filter(is_new).collect();
        Self { added, renamed, unused, ..Self::default() }
    }

    /// From the table that an earlier model describes.
    pub fn from_base(model: &Model, base: &Model) -> Self {
        let stored = base.layout();
        let by_name = Self::from_names(model, &stored.iter().map(|column| &*column.name).collect_vec());
        let was = |old: &str, name: &str| same_name(new_name(&by_name.renamed, old), name);
        let with_old_type = |column: TableColumn| {
            let old = stored.iter().find(|old| was(&old.name, &column.name))?;
            let is_regrained = (model.timeline.grain, model.timeline.decimals())
                != (base.timeline.grain, base.timeline.decimals())
                && matches!(
                    column.role,
                    Role::Housekeeping(HousekeepingColumn::ValidFrom | HousekeepingColumn::ValidTo)
                );
            let spellings = old.declared.spelling.as_ref().zip(column.declared.spelling.as_ref());
            let is_respelled = spellings.is_some_and(|(old, new)| !same_name(old, new));
            // A type that is given for the first time says what the table already has.
            let is_described = matches!(column.role, Role::Housekeeping(purpose)
    if model.housekeeping.types.contains_key(&purpose) && !base.housekeeping.types.contains_key(&purpose));
            let differs = old.value_type != column.value_type || is_regrained || is_respelled;
            (differs && !is_described).then(|| (column, old.clone()))
        };
        let is_newly_overwritten = |column: &&Column| {
            let old = base.columns.iter().find(|old| was(&old.name, &column.name));
            model.overwrites_history(column) && old.is_some_and(|old| base.keeps_past_values(old))
        };
        let old_keys = base.keys().map(|key| new_name(&by_name.renamed, &key.name).to_lowercase());
        Self {
            erased: model.columns.iter().filter(is_newly_overwritten).map(|it| it.name.clone()).collect(),
            retyped: model.layout().into_iter().filter_map(with_old_type).collect(),
            changes_key: !old_keys.sorted().eq(model.keys().map(|key| key.name.to_lowercase()).sorted()),
            adds_unknown_member: model.rules.unknown_member.is_some() && base.rules.unknown_member.is_none(),
            base: Some(base.clone().into()),
            ..by_name
        }
    }

    /// With what only the earlier model can tell about the same table.
    #[must_use]
    pub fn since(self, from_base: Self) -> Self {
        Self { changes_key: from_base.changes_key, base: from_base.base, ..self }
    }

    /// Whether the table can be loaded as it is.
    pub fn is_empty(&self) -> bool {
        self.added.is_empty()
            && self.renamed.is_empty()
            && self.retyped.is_empty()
            && !self.changes_key
            && !self.adds_unknown_member
    }

    /// A model of the table as it is stored, which tells its rows apart and names its indexes.
    pub fn stored_model(&self, model: &Model) -> Model {
        let mut stored = self.base.as_deref().unwrap_or(model).clone();
        stored.table = model.table.clone();
        if self.base.is_none() {
            stored.housekeeping.names.retain(|&purpose, _| !self.adds_housekeeping(purpose));
            for column in &mut stored.columns {
                column.name = old_name(&self.renamed, &column.name).to_owned();
            }
        }
        stored
    }

    /// What is left to do in a preview, which reads its target under the new names and needs no copy.
    pub fn for_preview(&self) -> Self {
        Self { renamed: Vec::new(), erased: Vec::new(), ..self.clone() }
    }

    pub fn adds(&self, role: Role) -> bool {
        self.added.iter().any(|column| column.role == role)
    }

    pub fn adds_housekeeping(&self, purpose: HousekeepingColumn) -> bool {
        self.adds(Role::Housekeeping(purpose))
    }

    /// Whether the stored table can already hold rows that are not current.
    pub fn had_history(&self, model: &Model) -> bool {
        let was_stored = |purpose| model.housekeeping.has(purpose) && !self.adds_housekeeping(purpose);
        was_stored(HousekeepingColumn::ValidTo) || was_stored(HousekeepingColumn::Current)
    }

    /// Whether it adds a start or an end to such a table, and so would have to date any expired row.
    pub fn dates_history(&self, model: &Model) -> bool {
        let dates = [HousekeepingColumn::ValidFrom, HousekeepingColumn::ValidTo];
        self.had_history(model) && dates.into_iter().any(|purpose| self.adds_housekeeping(purpose))
    }
}

/// The old and the new name of each column of the table that may still have its old one.
pub fn possible_renames(model: &Model) -> impl Iterator<Item = (String, String)> {
    let renamed = model.columns.iter().filter_map(|column| Some((column, column.renamed_from.as_ref()?)));
    renamed.flat_map(|(column, old)| {
        // A second column is named after its column, unless the model names it.
        let suffix = column.second_column().and_then(|second| second.strip_prefix(&column.name));
        let suffixes = [""].into_iter().chain(suffix);
        suffixes.map(move |suffix| (format!("{old}{suffix}"), format!("{}{suffix}", column.name)))
    })
}

/// The renames that a table with these columns needs.
pub fn renames(model: &Model, stored: &[&str]) -> Vec<(String, String)> {
    let has = |name: &str| stored.iter().any(|stored| same_name(stored, name));
    possible_renames(model).filter(|(old, new)| has(old) && !has(new)).collect()
}

/// What a stored column is called after the renames.
pub fn new_name<'a>(renames: &'a [(String, String)], stored: &'a str) -> &'a str {
    renames.iter().find(|(old, _)| same_name(old, stored)).map_or(stored, |(_, new)| new)
}

/// What a column was called before the renames.
pub fn old_name<'a>(renames: &'a [(String, String)], name: &'a str) -> &'a str {
    renames.iter().find(|(_, new)| same_name(new, name)).map_or(name, |(old, _)| old)
}

/// For each column of `model`, the position of the column that it was in `base`.
pub fn former_positions(model: &Model, base: &Model) -> Vec<Option<usize>> {
    let renames = renames(model, &base.columns.iter().map(|column| &*column.name).collect_vec());
    let names = base.columns.iter().map(|column| new_name(&renames, &column.name)).collect_vec();
    let position = |(at, column): (usize, &Column)| match names.get(at) {
        Some(&name) if name == column.name => Some(at),
        _ => names.iter().position(|name| same_name(name, &column.name)),
    };
    model.columns.iter().enumerate().map(position).collect()
}
