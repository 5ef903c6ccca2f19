//! A fact table, summed by the version that its rows point at.

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use prefetch_index::prefetch_index;

use super::totals::{Total, Totals};
use crate::compare::{DAY, Micros};
use crate::listing::at_most;
use crate::model::{Connection, FactTable, HousekeepingColumn};
use crate::plan::{EXAMPLES, Example, Plan};
use crate::sql::LiveFacts;
use crate::table::{Cell, Field};
use crate::value::{Amount, ValueType};
use crate::words::{cell, nearest, visible};

pub struct Ledger {
    pub facts: FactTable,
    /// The file's name or the table's, for a finding.
    pub(super) origin: String,
    /// For each row of the target.
    pub(super) by_version: Totals,
    /// For each row of the target, the times of its first and its last fact.
    pub(super) spans: Vec<Option<[Micros; 2]>>,
    pub(super) has_only_dates: bool,
    /// The facts whose key no version has, and those whose key is NULL.
    pub(super) unmatched: Strays,
    pub(super) keyless: Strays,
    pub measures: Vec<Measure>,
    pub(super) dated: Dated,
}

#[derive(Clone, Debug, Default)]
pub struct Measure {
    pub name: String,
    /// The most that any of its values has.
    pub decimals: usize,
    /// No sum of some of its values is larger, so none can overflow.
    bound: Amount,
}

pub(super) struct Strays {
    pub total: Total,
    pub examples: Vec<Example>,
}

/// Where the time of each fact is to be found.
pub(super) enum Dated {
    Kept(Vec<DatedFact>),
    InWarehouse(Connection, Box<LiveFacts>),
}

/// A fact with a time, and the target's row that it points at.
#[derive(Clone, Copy)]
pub(super) struct DatedFact {
    pub row: u32,
    pub line: u32,
    pub time: Micros,
}

/// One fact, or all those with one key.
pub(super) struct Entry<'a> {
    pub key: Cell<'a>,
    /// The target's row with that key.
    pub version: Option<u32>,
    pub line: u32,
    pub rows: usize,
    pub span: Option<[Micros; 2]>,
}

/// The target's rows by their surrogate key.
pub(super) struct Versions<'a> {
    pub key: &'a Field,
    count: usize,
    /// An integer is held as one, so that a look-up need not fetch the target's row too.
    numbered: HashMap<i64, u32>,
    others: HashMap<&'a [u8], u32>,
}

impl<'a> Versions<'a> {
    pub fn of(plan: &'a Plan) -> Result<Self> {
        ensure!(plan.model.snapshots.target.is_some(), "there is no target for them to point at");
        ensure!(
            !plan.is_in_warehouse(),
            "--in-warehouse reads no versions for them to point at; leave it out"
        );
        let target = &plan.comparison.target;
        let name = plan.model.housekeeping.name(HousekeepingColumn::SurrogateKey).unwrap_or_default();
        let at = target
            .position(name)
            .with_context(|| format!("the target has no column {name} for facts to point at"))?;
        let (numbered, others) = Default::default();
        let mut versions = Self { key: &target.fields[at], count: target.len(), numbered, others };
        for (row, key) in (0..).zip(target.rows()).filter_map(|(row, cells)| Some((row, cells.cell(at)?))) {
            match versions.number(key) {
                Some(number) => versions.numbered.entry(number).or_insert(row),
                None => versions.others.entry(key).or_insert(row),
            };
        }
        Ok(versions)
    }

    #[inline]
    fn number(&self, key: &[u8]) -> Option<i64> {
        (self.key.value_type == ValueType::Integer).then(|| atoi::atoi(key)).flatten()
    }

    #[inline]
    pub fn row(&self, key: Cell) -> Option<u32> {
        let key = key?;
        self.number(key).map_or_else(|| self.others.get(key), |number| self.numbered.get(&number)).copied()
    }
}

impl Ledger {
    pub(super) fn new(facts: &FactTable, origin: String, versions: &Versions) -> Self {
        let strays = || Strays { total: Total::zero(facts.measures.len()), examples: Vec::new() };
        let measure = |name: &String| Measure { name: name.clone(), ..Measure::default() };
        Self {
            facts: facts.clone(),
            origin,
            by_version: Totals::new(facts.measures.len(), versions.count),
            spans: vec![None; versions.count],
            has_only_dates: true,
            unmatched: strays(),
            keyless: strays(),
            measures: facts.measures.iter().map(measure).collect(),
            dated: Dated::Kept(Vec::new()),
        }
    }

    /// As in SQL, a NULL among the `measures` adds nothing. `sums` is room to work in.
    #[inline]
    pub(super) fn enter<'a>(
        &mut self,
        entry: Entry,
        measures: impl Iterator<Item = Cell<'a>>,
        sums: &mut Vec<Amount>,
    ) -> Result<()> {
        sums.clear();
        sums.push(Amount::of_count(entry.rows));
        for (measure, value) in self.measures.iter_mut().zip(measures) {
            sums.push(value.map_or(Ok(Amount::ZERO), |text| measure.take(text))?);
        }
        let Some(row) = entry.version.map(|row| row as usize) else {
            let strays = if entry.key.is_some() { &mut self.unmatched } else { &mut self.keyless };
            strays.total.add(sums);
            if strays.examples.len() < at_most(EXAMPLES) {
                let key = cell(entry.key.map(String::from_utf8_lossy).as_deref());
                strays.examples.push(Example {
                    file: self.origin.clone(),
                    line: entry.line,
                    key,
                    detail: String::new(),
                });
            }
            return Ok(());
        };
        self.by_version.add(row, sums);
        if let Some([first, last]) = entry.span {
            let span = self.spans[row].get_or_insert([first, last]);
            *span = [first.min(span[0]), last.max(span[1])];
            self.has_only_dates &= first % DAY == 0 && last % DAY == 0;
        }
        Ok(())
    }

    /// Starts to fetch from memory what an entry for this row of the target adds to.
    #[inline]
    pub(super) fn prefetch(&self, row: u32) {
        self.by_version.prefetch(row as usize);
        prefetch_index(&self.spans, row as usize);
    }

    /// The facts that point at no version, which a report's join leaves out.
    pub fn rows_without_version(&self) -> usize {
        self.unmatched.total.rows() + self.keyless.total.rows()
    }

    pub(super) fn versions(&self) -> usize {
        self.spans.len()
    }

    pub(super) fn zero(&self) -> Total {
        Total::zero(self.measures.len())
    }

    pub(super) fn totals(&self) -> Totals {
        Totals::new(self.measures.len(), 0)
    }

    /// The target's rows that facts point at, each with their sums.
    pub(super) fn sums(&self) -> impl Iterator<Item = (usize, &[Amount])> {
        self.by_version.iter().enumerate().filter(|(_, sums)| sums[0] != Amount::ZERO)
    }
}

impl Measure {
    #[inline]
    fn take(&mut self, text: &[u8]) -> Result<Amount> {
        let parsed = Amount::parse(text).and_then(|it| Some((it, self.bound.checked_add(it.0.abs())?)));
        let ((amount, decimals), bound) = parsed.with_context(|| {
            format!("{} adds up to more than twenty digits; take it out of `measures`", self.name)
        })?;
        (self.bound, self.decimals) = (bound, decimals.max(self.decimals));
        Ok(amount)
    }

    pub fn is_rounded(&self) -> bool {
        self.decimals > Amount::DECIMALS
    }
}

pub(super) fn no_column<'a>(name: &str, columns: impl Iterator<Item = &'a str>) -> String {
    match nearest(name, columns) {
        Some(meant) => format!("it has no column {name}; did you mean {}?", visible(meant)),
        None => format!("it has no column {name}; name one of its columns under `facts`"),
    }
}
