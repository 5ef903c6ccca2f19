//! What a warehouse has counted by itself, for a plan that holds no rows.

use anyhow::{Context, Result};
use itertools::Itertools;
use strum::VariantArray;

use super::summary::Summary;
use crate::progress::Progress;
use crate::rules::Stop;
use crate::sql::{BadCells, Counting, Counts};
use crate::value::ValueType;
use crate::warehouse::Warehouse;
use crate::words::cell;

#[derive(Clone, Default)]
pub struct Offenders {
    pub count: usize,
    /// Those of the first few members.
    pub keys: Vec<String>,
}

#[derive(Default)]
pub struct Counted {
    pub summary: Summary,
    pub stops: Vec<(Stop, Offenders)>,
    pub bad_values: Vec<(BadCells, Offenders)>,
    pub at_risk: Offenders,
    /// By position in `Model::columns`.
    pub at_risk_by_column: Vec<(usize, usize)>,
    /// The members whose next row would lack a value of the stored columns that the model lacks, and those columns.
    pub lost_values: (Offenders, Vec<String>),
    pub lacks_unknown_member: bool,
}

pub struct Counter<'a> {
    pub warehouse: &'a mut Warehouse,
    pub key_columns: usize,
    pub progress: &'a Progress,
}

impl Counter<'_> {
    /// `watched` are the stored columns whose values a new row must not lose.
    pub fn count(&mut self, mut counting: Counting, has_source: bool, watched: &[String]) -> Result<Counted> {
        let mut counted = Counted::default();
        if let Some(query) = counting.unknown_members() {
            counted.lacks_unknown_member = self.one(&query)? == 0;
        }
        for (column, found) in self.all(counting.history_at_risk())? {
            match column {
                Some(at) => counted.at_risk_by_column.push((at, found.count)),
                None => counted.at_risk = found,
            }
        }
        if has_source {
            self.count_load(&mut counting, &mut counted)?;
            for (name, found) in
                self.all(counting.lost_values(watched))?.into_iter().filter(|(_, it)| it.count > 0)
            {
                match name {
                    Some(name) => counted.lost_values.1.push(name),
                    None => counted.lost_values.0 = found,
                }
            }
        }
        counted
            .stops
            .extend(self.all(counting.undated_history())?.into_iter().filter(|(_, it)| it.count > 0));
        counted.summary.history_at_risk = counted.at_risk.count;
        Ok(counted)
    }

    fn count_load(&mut self, counting: &mut Counting, counted: &mut Counted) -> Result<()> {
        for counts in counting.bad_values() {
            counted
                .bad_values
                .extend(self.all(Some(counts))?.into_iter().filter(|(_, found)| found.count > 0));
        }
        let mut stopped =
            if counted.bad_values.is_empty() { 0 } else { self.one(&counting.set_bad_members_aside())? };
        let mut summary = serde_json::Map::new();
        for (name, found) in self.all(Some(counting.summary()))? {
            match Stop::VARIANTS.iter().find(|stop| stop.column() == name) {
                Some(&stop) => counted.stops.extend((found.count > 0).then_some((stop, found))),
                None => _ = summary.insert(name, found.count.into()),
            }
        }
        if !counted.stops.is_empty() {
            let without_key = counted.stops.iter().find(|(stop, _)| *stop == Stop::NullKey);
            stopped += without_key.map_or(0, |(_, rows)| rows.count) + self.one(&counting.stopped())?;
        }
        counted.summary = Summary { stopped, ..serde_json::from_value(summary.into())? };
        Ok(())
    }

    fn one(&mut self, query: &str) -> Result<usize> {
        self.warehouse.counts(query, 1, self.progress)?.pop().context("a count gave no column")
    }

    fn all<T>(&mut self, counts: Option<Counts<T>>) -> Result<Vec<(T, Offenders)>> {
        let Some(Counts { query, columns }) = counts else { return Ok(Vec::new()) };
        let numbers = self.warehouse.counts(&query, columns.len(), self.progress)?;
        let mut found = Vec::new();
        for ((about, examples), count) in columns.into_iter().zip(numbers) {
            let keys = examples.filter(|_| count > 0).map(|query| self.keys(&query)).transpose()?;
            found.push((about, Offenders { count, keys: keys.unwrap_or_default() }));
        }
        Ok(found)
    }

    fn keys(&mut self, query: &str) -> Result<Vec<String>> {
        let rows = self.warehouse.query(query, &vec![ValueType::TEXT; self.key_columns], self.progress)?;
        Ok(rows.rows().map(|row| row.texts().map(cell).join(" | ")).collect())
    }
}
