//! A model's live tables, read together in one transaction and kept as text. Another type or name in the model
//! then needs no second read, which could find other rows.

use anyhow::{Context, Result, ensure};

use super::sampler::Sampler;
use crate::model::{Column, Extent, LiveTable, Model, SampleSize, SnapshotFile};
use crate::progress::Progress;
use crate::table::Table;
use crate::warehouse::{Located, Warehouse};

const USUAL_SAMPLE: SampleSize = SampleSize::Rows(200_000);

/// Each pair is the source's and the target's.
#[derive(Default)]
pub struct Download {
    tables: [Option<LiveTable>; 2],
    extent: Extent,
    key: Vec<Column>,
    /// `None` for a side that is a file, or is not there.
    pub texts: [Option<Table>; 2],
    pub sampler: Option<Sampler>,
    /// Still in its transaction, if it is to do the counting.
    pub warehouse: Option<Warehouse>,
}

pub type Sides<'a> = [Option<&'a SnapshotFile>; 2];

fn live_tables(sides: Sides) -> [Option<LiveTable>; 2] {
    sides.map(|file| file?.live.clone())
}

impl Download {
    /// With more rows than this in either table, `Extent::SampleIfLarge` takes a sample.
    pub const LARGE: u64 = 2_000_000;

    pub fn serves(&self, model: &Model, sides: Sides) -> bool {
        let has_key = self.sampler.is_none() || self.key == model.snapshots.sampled_by;
        self.tables == live_tables(sides) && self.extent == model.snapshots.extent && has_key
    }

    pub fn of(model: &Model, sides: Sides, progress: &Progress) -> Result<Self> {
        let (tables, extent) = (live_tables(sides), model.snapshots.extent);
        let (mut warehouses, mut found) = (Vec::<Warehouse>::new(), Vec::new());
        for (side, table) in tables.iter().enumerate() {
            let Some(table) = table else { continue };
            if warehouses.last().is_none_or(|open| *open.connection() != table.connection) {
                warehouses.push(Warehouse::open(&table.connection, progress)?);
            }
            let at = warehouses.len() - 1;
            let located = warehouses[at].locate(table, progress)?;
            found.push((side, at, size(&mut warehouses[at], &located, extent, progress)?, located));
        }
        let is_in_warehouse = extent == Extent::InWarehouse;
        ensure!(
            !is_in_warehouse
                || (warehouses.len() == 1
                    && tables[1].is_some()
                    && found.len() == sides.iter().flatten().count()),
            "--in-warehouse needs both tables in one warehouse; pass --connection, and neither --source nor --target"
        );
        let sampler = sampler(model, found.iter().map(|(_, _, rows, _)| *rows).max())?;
        let clauses = |side, located: &Located| sampler.as_ref()?.clauses(&located.declared, side == 0);
        for (side, _, rows, located) in found.iter().filter(|_| !is_in_warehouse) {
            progress
                .expect(clauses(*side, located).and(sampler.as_ref()).map_or(*rows, |it| it.share.of(*rows)));
        }
        let mut texts = [None, None];
        for (side, at, rows, located) in found {
            let sample = clauses(side, &located);
            let chosen = if is_in_warehouse { "WHERE 1 = 0" } else { sample.as_deref().unwrap_or_default() };
            let mut table = warehouses[at].download(&located, chosen, progress)?;
            table.origin.sample = sample.and(sampler.as_ref()).map(|sampler| sampler.share);
            table.origin.rows_in_warehouse = is_in_warehouse.then_some(rows as usize);
            table.origin.path = sides[side].map(|file| file.path.clone()).unwrap_or_default();
            texts[side] = Some(table);
        }
        let warehouse = warehouses.pop().filter(|_| is_in_warehouse);
        Ok(Self { tables, extent, key: model.snapshots.sampled_by.clone(), texts, sampler, warehouse })
    }
}

/// Exact wherever a user would notice that it is not.
fn size(warehouse: &mut Warehouse, table: &Located, extent: Extent, progress: &Progress) -> Result<u64> {
    match extent {
        Extent::InWarehouse | Extent::Sample(SampleSize::Rows(_)) => warehouse.count(table, progress),
        _ => warehouse.estimate(table, progress),
    }
}

/// `rows` are those of the larger live table, if there is one.
fn sampler(model: &Model, rows: Option<u64>) -> Result<Option<Sampler>> {
    let share = match model.snapshots.extent {
        Extent::Sample(SampleSize::Share(share)) => Some(share),
        Extent::Sample(size) => {
            size.share_of(rows.context("a sample of files is a share, as in --sample 10%")?)
        }
        Extent::SampleIfLarge => {
            rows.filter(|&rows| rows > Download::LARGE).and_then(|rows| USUAL_SAMPLE.share_of(rows))
        }
        Extent::Whole | Extent::InWarehouse => None,
    };
    share.map(|share| Sampler::new(model, share)).transpose()
}
