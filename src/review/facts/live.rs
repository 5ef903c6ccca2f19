//! Fills a ledger from the sums that a warehouse works out.

use anyhow::{Context, Result};
use itertools::Itertools;

use super::ledger::{Dated, Entry, Ledger, Versions, no_column};
use crate::compare::{Micros, micros};
use crate::model::{Connection, FactTable, Model};
use crate::progress::Progress;
use crate::sql::LiveFacts;
use crate::table::Cell;
use crate::value::ValueType;
use crate::warehouse::Warehouse;
use crate::words::visible;

/// Few enough for any warehouse's limit on the length of a query.
const KEYS_IN_A_QUERY: usize = 10_000;

pub fn read(
    model: &Model,
    facts: &FactTable,
    connection: Connection,
    versions: &Versions,
    progress: &Progress,
) -> Result<Ledger> {
    let mut warehouse = Warehouse::open(&connection, progress)?;
    let located = warehouse.locate(&model.live_table(connection.clone(), &facts.table), progress)?;
    let column = |name: &String| {
        let lacks = || no_column(name, located.declared.columns.iter().map(|it| it.name.as_str()));
        located
            .declared
            .column(name)
            .cloned()
            .with_context(lacks)
            .with_context(|| format!("cannot read {}", facts.table))
    };
    let live = LiveFacts {
        dialect: warehouse.dialect,
        table: located.in_sql(),
        key: column(&facts.key)?,
        time: facts.time.as_ref().map(|time| column(&time.name)).transpose()?,
        measures: facts.measures.iter().map(column).try_collect()?,
    };
    let (query, columns) = live.sums(model);
    let table = warehouse.select(&query, &columns, progress)?;

    let (mut ledger, mut sums) =
        (Ledger::new(facts, visible(&facts.table.to_string()).into(), versions), Vec::new());
    for row in table.rows() {
        let mut cells = row.cells();
        let [key, rows] = [(); 2].map(|()| cells.next().flatten());
        let [first, last] = [(); 2].map(|()| live.time.as_ref().and_then(|_| cells.next()?));
        // A date key that is no date says nothing about the others of its version.
        let span = first.zip(last).map(|(first, last)| {
            [micros(first).unwrap_or(Micros::MIN / 2), micros(last).unwrap_or(Micros::MAX / 2)]
        });
        ledger.enter(
            Entry { key, version: versions.row(key), line: 0, rows: number(rows), span },
            cells,
            &mut sums,
        )?;
    }
    // The times between a version's first and last are unseen.
    ledger.has_only_dates = live.time_type() != ValueType::Timestamp;
    ledger.dated = Dated::InWarehouse(connection, live.into());
    Ok(ledger)
}

/// Shows each time at which one of these keys has facts, and how many it has then.
pub fn each_time(
    model: &Model,
    connection: &Connection,
    live: &LiveFacts,
    keys: &[&str],
    progress: &Progress,
    show: &mut dyn FnMut(&str, Micros, usize),
) -> Result<()> {
    let mut warehouse = Warehouse::open(connection, progress)?;
    for (query, columns) in keys.chunks(KEYS_IN_A_QUERY).filter_map(|keys| live.times_of(model, keys)) {
        for row in warehouse.select(&query, &columns, progress)?.rows() {
            if let Some((key, time)) = row.text(0).zip(row.cell(2).and_then(micros)) {
                show(key, time, number(row.cell(1)));
            }
        }
    }
    Ok(())
}

fn number(cell: Cell) -> usize {
    cell.and_then(atoi::atoi).unwrap_or_default()
}
