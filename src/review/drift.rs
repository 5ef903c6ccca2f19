//! Columns that come and go between the days of a replay, which a tool's own file takes as they come.

use std::collections::HashSet;

use crate::model::{Change, Model};
use crate::plan::source_fields;
use crate::table::Table;

pub struct Drift {
    /// In lower case, the columns that the tool's table would have by now; `None` before it exists.
    stored: Option<HashSet<String>>,
}

impl Drift {
    pub fn from(start: &Table) -> Self {
        let names = start.fields.iter().map(|field| field.name.to_lowercase());
        Self { stored: (!start.is_empty()).then(|| names.collect()) }
    }

    /// The model and the source of one day. A column that the day lacks is NULL, and is not checked.
    pub fn follow(&mut self, model: &Model, source: Table) -> (Model, Table) {
        let mut day = model.clone();
        let Some(loader) = day.loader.as_mut().filter(|_| model.definition.is_some()) else {
            return (day, source);
        };
        let mut lacking = Vec::new();
        for (column, field) in day.columns.iter_mut().zip(source_fields(model)) {
            let is_needed = column.change == Change::Key || model.stamp_column() == Some(column);
            if source.position(&column.name).is_none() && !is_needed {
                column.change = Change::InsertOnly;
                lacking.push(field);
            }
            let is_new =
                self.stored.as_ref().is_some_and(|stored| !stored.contains(&column.name.to_lowercase()));
            loader.meets_new_column |= is_new && column.change.makes_version();
        }
        self.stored
            .get_or_insert_default()
            .extend(source.fields.iter().map(|field| field.name.to_lowercase()));
        (day, if lacking.is_empty() { source } else { source.widened(&lacking) })
    }
}
