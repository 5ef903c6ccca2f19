//! A sample of whole members: those whose key has a hash below a bound, in any table and on any engine.

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;

use crate::hash::RowHash;
use crate::model::HousekeepingColumn::KeyHash;
use crate::model::{Column, DeclaredTable, DialectName, Housekeeping, Model, Share};
use crate::sql;
use crate::table::Table;

pub struct Sampler {
    /// Only the columns of the key that can be hashed.
    key: Model,
    pub share: Share,
}

impl Sampler {
    pub fn new(model: &Model, share: Share) -> Result<Self> {
        let columns = model
            .snapshots
            .sampled_by
            .iter()
            .filter(|key| key.value_type.is_hashable())
            .cloned()
            .collect_vec();
        ensure!(
            !columns.is_empty(),
            "a sample needs a key of text, integers, decimals, dates, timestamps or UUIDs; pass --sample 100% to read every row"
        );
        let housekeeping =
            Housekeeping { names: [(KeyHash, "scd_hash".to_owned())].into(), ..Housekeeping::default() };
        Ok(Self { key: Model { columns, housekeeping, filled: Vec::new(), ..model.clone() }, share })
    }

    /// What chooses the rows in a query. `None` where the engine cannot hash, so that `choose` has to.
    pub fn clauses(&self, table: &DeclaredTable, is_stage: bool) -> Option<String> {
        let mut key = Model { quote_names: true, ..self.key.clone() };
        for column in &mut key.columns {
            let stored = names(column, is_stage).find_map(|name| table.column(name))?;
            column.source_name.clone_from(&stored.name);
        }
        (table.dialect != DialectName::Sqlite).then(|| sql::sample(&key, table.dialect, self.share))
    }

    /// The sample of a table that has the model's types.
    pub fn choose(&self, table: Table, is_stage: bool) -> Result<Table> {
        if let Some(share) = table.origin.sample {
            ensure!(
                share == self.share,
                "{} is already a sample of {share}; pass that to --sample",
                table.origin.path.display()
            );
            return Ok(table);
        }
        let (hash, bound) = (RowHash::of(&self.key, KeyHash), self.share.bound());
        let fields = self
            .key
            .columns
            .iter()
            .map(|key| names(key, is_stage).find_map(|name| table.position(name)))
            .collect_vec();
        let is_chosen = table.par_rows().map_init(Vec::new, |payload, row| {
            let cells = fields.iter().map(|&field| row.cell(field?)).collect_vec();
            hash.value(&self.key, &cells, payload)[..] < *bound.as_bytes()
        });
        let mut sample = table.filtered(&is_chosen.collect::<Vec<_>>());
        sample.origin.sample = Some(self.share);
        Ok(sample)
    }
}

fn names(column: &Column, is_stage: bool) -> impl Iterator<Item = &String> {
    let former = column.renamed_from.iter().filter(move |_| !is_stage);
    [if is_stage { &column.source_name } else { &column.name }].into_iter().chain(former)
}
