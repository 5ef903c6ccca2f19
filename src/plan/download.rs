//! A model's live tables, read together in one transaction and kept as text. Another type or name in the model
//! then needs no second read, which could find other rows.

use anyhow::{Context, Result, ensure};

use super::sampler::Sampler;
use crate::model::{Column, DeclaredTable, Extent, LiveTable, Model, SampleSize, SnapshotFile};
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

/// Work on the source while the target is on its way. It is told what the target's catalog declares.
pub type Meanwhile<'a> = &'a mut dyn FnMut(&Download, &DeclaredTable) -> Result<()>;

/// A live table that is yet to be read.
struct Found<'a> {
    file: &'a SnapshotFile,
    /// Its position among the open warehouses.
    warehouse: usize,
    located: Located,
    rows: u64,
    /// What chooses a sample's rows.
    clauses: Option<String>,
}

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
        Self::with(model, sides, &mut |_, _| Ok(()), progress)
    }

    pub fn with(model: &Model, sides: Sides, meanwhile: Meanwhile, progress: &Progress) -> Result<Self> {
        let (tables, extent, mut warehouses) = (live_tables(sides), model.snapshots.extent, Vec::new());
        let mut found = [
            find(sides[0], extent, &mut warehouses, progress)?,
            find(sides[1], extent, &mut warehouses, progress)?,
        ];
        let is_in_warehouse = extent == Extent::InWarehouse;
        let is_all_there =
            warehouses.len() == 1 && found[1].is_some() && found[0].is_some() == sides[0].is_some();
        ensure!(
            is_all_there || !is_in_warehouse,
            "--in-warehouse needs both tables in one warehouse; pass --connection, and neither --source nor --target"
        );
        let sampler = sampler(model, found.iter().flatten().map(|table| table.rows).max())?;
        for (table, is_stage) in found.iter_mut().zip([true, false]).filter(|_| !is_in_warehouse) {
            let Some(table) = table else { continue };
            table.clauses = sampler.as_ref().and_then(|it| it.clauses(&table.located.declared, is_stage));
            progress.expect(
                table.clauses.as_ref().and(sampler.as_ref()).map_or(table.rows, |it| it.share.of(table.rows)),
            );
        }

        let mut download =
            Self { tables, extent, key: model.snapshots.sampled_by.clone(), sampler, ..Self::default() };
        let [source, target] = found;
        download.texts[0] = source
            .map(|table| table.read(extent, download.sampler.as_ref(), &mut warehouses, progress))
            .transpose()?;
        if let Some(table) = target {
            let sampler = download.sampler.as_ref();
            let (texts, other_work) = std::thread::scope(|scope| {
                let reader = scope.spawn(|| table.read(extent, sampler, &mut warehouses, progress));
                let other_work = meanwhile(&download, &table.located.declared);
                (reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), other_work)
            });
            download.texts[1] = Some(other_work.and(texts)?);
        }
        download.warehouse = warehouses.pop().filter(|_| is_in_warehouse);
        Ok(download)
    }
}

/// Two tables behind one connection share its transaction.
fn find<'a>(
    file: Option<&'a SnapshotFile>,
    extent: Extent,
    open: &mut Vec<Warehouse>,
    progress: &Progress,
) -> Result<Option<Found<'a>>> {
    let Some((file, table)) = file.and_then(|file| Some((file, file.live.as_ref()?))) else {
        return Ok(None);
    };
    if open.last().is_none_or(|last| *last.connection() != table.connection) {
        open.push(Warehouse::open(&table.connection, progress)?);
    }
    let warehouse = open.len() - 1;
    let located = open[warehouse].locate(table, progress)?;
    // Exact wherever a user would notice that it is not.
    let rows = match extent {
        Extent::InWarehouse | Extent::Sample(SampleSize::Rows(_)) => {
            open[warehouse].count(&located, progress)?
        }
        _ => open[warehouse].estimate(&located, progress)?,
    };
    Ok(Some(Found { file, warehouse, located, rows, clauses: None }))
}

impl Found<'_> {
    fn read(
        &self,
        extent: Extent,
        sampler: Option<&Sampler>,
        open: &mut [Warehouse],
        progress: &Progress,
    ) -> Result<Table> {
        let is_in_warehouse = extent == Extent::InWarehouse;
        let chosen =
            if is_in_warehouse { "WHERE 1 = 0" } else { self.clauses.as_deref().unwrap_or_default() };
        let mut table = open[self.warehouse].download(&self.located, chosen, progress)?;
        table.origin.sample = self.clauses.as_ref().and(sampler).map(|sampler| sampler.share);
        table.origin.rows_in_warehouse = is_in_warehouse.then_some(self.rows as usize);
        table.origin.path.clone_from(&self.file.path);
        Ok(table)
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
