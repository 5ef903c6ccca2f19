//! Runs a repair on some rows of the target.

use anyhow::{Context, Result};

use super::database::read;
use super::loader::{Loaded, Loader, Scope};
use crate::migration::Migration;
use crate::model::{HousekeepingColumn, Model, TableName};
use crate::sql::{self, Part, Repairs, Request};
use crate::table::{Field, Table};
use crate::value::Moment;

pub struct Repairer<'a> {
    loader: Loader<'a>,
    script: String,
    removed_keys: Option<String>,
    key_map: Table,
}

pub struct Repaired {
    pub rows: Loaded,
    /// Each removed key, and the one that its facts are to point at.
    pub key_map: Table,
}

impl<'a> Repairer<'a> {
    /// A repair reads no source, so `nothing` is an empty table.
    pub fn new(
        model: &Model,
        repairs: Repairs,
        now: Moment,
        nothing: &'a Table,
        target: &'a Table,
    ) -> Result<Self> {
        let request = Request { part: Part::Repair, load_time: Some(now), repairs, ..Request::default() };
        let script = |model| sql::generate(model, &request);
        // A refusal names the user's table.
        script(model)?;
        let [table, stage] = ["dimension", "stage"].map(|name| TableName(vec![name.to_owned()]));
        let model = Model { table, stage, facts: Vec::new(), ..model.clone() };
        let key = |name| Field::new(name, model.housekeeping_type(HousekeepingColumn::SurrogateKey));
        Ok(Self {
            loader: Loader::new(&model, &Migration::default(), now, nothing, target)?,
            script: script(&model)?,
            removed_keys: sql::removed_keys(&model, &request),
            key_map: Table::new(vec![key("old_key"), key("new_key")]),
        })
    }

    pub fn run(&self, target_rows: Vec<u32>) -> Result<Repaired> {
        let scope = Scope { target_rows, ..Scope::default() };
        let (database, mut key_map) = (self.loader.prepare(&scope)?, self.key_map.clone());
        database.connection.execute_batch(&self.script).context("the generated repair failed on SQLite")?;
        if let Some(query) = &self.removed_keys {
            read(&mut database.connection.prepare(query)?, &mut key_map, usize::MAX, |_, _| Ok(()))?;
        }
        Ok(Repaired { rows: self.loader.read_back(&database, &scope)?, key_map })
    }
}
