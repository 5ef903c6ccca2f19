//! A fact table's sums by the values of one column, ready for any load to choose between their readings.

use std::borrow::Cow;

use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::ledger::Ledger;
use super::readings::{Plans, Readings};
use super::restatement::{ColumnReport, Shift, ValueTotals};
use super::totals::{Total, Totals};

/// How many values a report shows, and how many shifts between them.
const VALUES: usize = 8;
const SHIFTS: usize = 5;

pub(super) struct Breakdown {
    /// Those that facts can move between, and the largest of the others, as people write them.
    values: Vec<Option<String>>,
    /// For each of them, the facts that have it after any load.
    settled: Totals,
    /// Positions in `values`, by the size of their facts as they are stored.
    largest: Vec<usize>,
    /// The versions whose value depends on the load: their kind, and the positions of both readings.
    open: Vec<(usize, [usize; 2])>,
    open_totals: Totals,
    all: Total,
}

impl Breakdown {
    pub fn of(ledger: &Ledger, readings: &Readings, column: usize) -> Option<Self> {
        let place = readings.place(column)?;
        // By its form for comparing, the first spelling of each value.
        let mut values = IndexMap::<Option<Cow<[u8]>>, (usize, usize), FixedState>::default();
        let (mut settled, mut stored, mut all) = (ledger.totals(), ledger.totals(), ledger.zero());
        let (mut open, mut open_totals) = (IndexSet::<_, FixedState>::default(), ledger.totals());
        let mut number = |side, row| {
            let value = readings.value(side, row, column);
            let entry = values.entry(match place.ignores_case {
                true => place.by_value(value.as_deref()).map(|lower| lower.into_owned().into()),
                false => value,
            });
            (entry.index(), entry.or_insert((side, row))).0
        };
        let differs = readings.kinds.iter().map(|kind| kind.columns.contains(&column)).collect_vec();
        for (row, sums) in ledger.sums() {
            let first = number(0, row);
            all.add(sums);
            stored.add(first, sums);
            match readings.second(row).filter(|&(kind, _)| differs[kind]) {
                Some((kind, row)) => {
                    open_totals.add(open.insert_full((kind, [first, number(1, row)])).0, sums)
                }
                None => settled.add(first, sums),
            }
        }

        // A column such as an address has a million values, of which few can ever be shown.
        let mut kept = IndexSet::<usize, FixedState>::default();
        let mut keep = |value| kept.insert_full(value).0;
        let largest = stored.largest(VALUES).into_iter().map(&mut keep).collect();
        let open = open.into_iter().map(|(kind, both)| (kind, both.map(&mut keep))).collect();
        let (mut kept_totals, zero) = (ledger.totals(), ledger.zero());
        settled.add(values.len(), zero.sums());
        kept.iter().enumerate().for_each(|(at, &value)| kept_totals.add(at, settled.get(value)));
        let written = |value: usize| {
            let text = readings.value(values[value].0, values[value].1, column)?;
            Some(readings.value_type(column).display(&String::from_utf8_lossy(&text)).to_owned())
        };
        let values = kept.into_iter().map(written).collect();
        Some(Self { values, settled: kept_totals, largest, open, open_totals, all })
    }

    pub fn report(&self, ledger: &Ledger, readings: &Readings, plans: Plans, column: usize) -> ColumnReport {
        let mut left_by_kind = vec![None; readings.kinds.len()];
        let mut left = |&(kind, values): &(usize, [usize; 2])| {
            let sides = left_by_kind[kind].get_or_insert_with(|| readings.kinds[kind].left_by(plans, column));
            sides.map(|side| values[side])
        };
        let left = self.open.iter().map(&mut left).collect_vec();
        let groups = || left.iter().copied().zip(self.open_totals.iter());

        let mut shifts = IndexSet::with_capacity_and_hasher(self.open.len(), FixedState::default());
        let mut shifted = ledger.totals();
        let mut restated = ledger.zero();
        for (values, sums) in groups().filter(|([before, after], _)| before != after) {
            shifted.add(shifts.insert_full(values).0, sums);
            restated.add(sums);
        }
        let largest_shifts = shifted.largest(SHIFTS);

        let moving = largest_shifts.iter().flat_map(|&at| shifts[at]);
        let shown = moving.chain(self.largest.iter().copied()).unique().take(VALUES).sorted().collect_vec();
        let mut totals =
            shown.iter().map(|&value| [(); 2].map(|()| Total::of(self.settled.get(value)))).collect_vec();
        for (values, sums) in groups() {
            for (side, value) in values.iter().enumerate() {
                shown.binary_search(value).into_iter().for_each(|at| totals[at][side].add(sums));
            }
        }
        let others =
            [0, 1].map(|side| totals.iter().fold(self.all.clone(), |rest, it| rest.without(&it[side])));
        let has_rows = |totals: &[Total; 2]| totals.iter().any(|total| total.rows() > 0);
        let values = shown.iter().zip(totals).filter(|(_, totals)| has_rows(totals));
        let shift = |at: usize| {
            let [from, to] = shifts[at].map(|value| self.values[value].clone());
            Shift { from, to, total: Total::of(shifted.get(at)) }
        };
        ColumnReport {
            column,
            values: values
                .map(|(&at, totals)| ValueTotals { value: self.values[at].clone(), totals })
                .collect(),
            other_values: Some(others).filter(has_rows),
            more_shifts: shifts.len() - largest_shifts.len(),
            shifts: largest_shifts.into_iter().map(shift).collect(),
            restated,
        }
    }
}
