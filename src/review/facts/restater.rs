//! Restates the reports of every fact table, and keeps what the next flip can use again.

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use itertools::Itertools;

use super::breakdown::Breakdown;
use super::ledger::Ledger;
use super::ledgers::Ledgers;
use super::readings::{Plans, Readings};
use super::restatement::Restatement;
use super::totals::Totals;
use crate::compare::{Comparison, Expired, Mask};
use crate::migration::former_positions;
use crate::model::{Change, Column};
use crate::progress::Progress;
use crate::review::diff::Diff;

pub struct Restater {
    readings: Readings,
    tables: Vec<Summed>,
}

struct Summed {
    ledger: Arc<Ledger>,
    by_kind: Totals,
    /// For each column, once it has been asked for.
    by_column: Vec<OnceLock<Option<Breakdown>>>,
}

impl Restater {
    /// One that serves this diff, by running both loads if it must.
    pub fn of(diff: &Diff, ledgers: &Ledgers, progress: &Progress) -> Result<Self> {
        if Self::follows_routes(diff) {
            return Ok(Self::for_flips(&diff.proposed.comparison, ledgers));
        }
        Ok(Self::new(
            Readings::after_both(plans(diff), progress)?,
            ledgers,
            diff.proposed.model.columns.len(),
        ))
    }

    /// One that serves every diff on this comparison that `follows_routes`.
    pub fn for_flips(comparison: &Comparison, ledgers: &Ledgers) -> Self {
        Self::new(Readings::stored_and_incoming(comparison), ledgers, comparison.spec.columns.len())
    }

    /// Whether the routes tell which cells the two loads write, so that neither has to be run.
    pub fn follows_routes(diff: &Diff) -> bool {
        let plans @ [base, proposed] = plans(diff);
        let is_audit = |at: usize| plans.iter().any(|plan| plan.model.columns[at].change == Change::Audit);
        std::ptr::eq(base, proposed)
            || (Arc::ptr_eq(&base.comparison, &proposed.comparison)
                && plans.iter().all(|plan| plan.routes_tell_overwrites())
                && !flipped(plans).into_iter().any(is_audit))
    }

    fn new(readings: Readings, ledgers: &Ledgers, columns: usize) -> Self {
        let summed = |ledger: &Arc<Ledger>| {
            let mut by_kind = Totals::new(ledger.measures.len(), 0);
            for (row, sums) in ledger.sums() {
                readings.second(row).inspect(|&(kind, _)| by_kind.add(kind, sums));
            }
            Summed {
                ledger: Arc::clone(ledger),
                by_kind,
                by_column: (0..columns).map(|_| OnceLock::new()).collect(),
            }
        };
        Self { tables: ledgers.readable().map(summed).collect(), readings }
    }

    /// Does the slow part of a flip of this column ahead of it.
    pub fn prepare(&self, column: usize) {
        self.tables.iter().for_each(|table| _ = self.breakdown(table, column));
    }

    fn breakdown<'a>(&self, table: &'a Summed, column: usize) -> Option<&'a Breakdown> {
        table
            .by_column
            .get(column)?
            .get_or_init(|| Breakdown::of(&table.ledger, &self.readings, column))
            .as_ref()
    }

    /// One for each ledger that could be read.
    pub fn restate(&self, diff: &Diff) -> Vec<Restatement> {
        let (plans, columns) = (plans(diff), &diff.proposed.model.columns);
        let flipped = flipped(plans);
        // Nobody reports by a batch number, and a flip of any other column changes which rows get it.
        let is_reported = |at: usize| columns[at].change != Change::Audit || flipped.contains(&at);
        let restate = |table: &Summed| {
            let (ledger, mut restated) = (&table.ledger, table.ledger.zero());
            let mut is_restated = vec![false; columns.len()];
            for (kind, sums) in self.readings.kinds.iter().zip(table.by_kind.iter()) {
                let differs = |&&at: &&usize| {
                    let is_known = self.readings.place(at).is_some() && is_reported(at);
                    is_known && !kind.left_by(plans, at).iter().all_equal()
                };
                let differing = kind.columns.iter().filter(differs).filter(|_| sums[0].as_count() > 0);
                if differing.inspect(|&&at| is_restated[at] = true).count() > 0 {
                    restated.add(sums);
                }
            }
            let shown = flipped.iter().copied().chain(is_restated.iter().positions(|&is| is)).unique();
            let report = |at| Some(self.breakdown(table, at)?.report(ledger, &self.readings, plans, at));
            Restatement {
                columns: shown.filter_map(report).collect(),
                rows_waiting: rows_waiting(ledger, plans, &flipped),
                ledger: Arc::clone(ledger),
                restated,
            }
        };
        self.tables.iter().map(restate).collect()
    }
}

/// A new model restates nothing.
fn plans(diff: &Diff) -> Plans<'_> {
    [diff.base.as_ref().unwrap_or(&diff.proposed), &diff.proposed]
}

/// The proposal's columns that the base has too, and treats in another way.
fn flipped([base, proposed]: Plans) -> Vec<usize> {
    let (base, proposed) = (&base.model, &proposed.model);
    let columns = proposed.columns.iter().zip(former_positions(proposed, base));
    let is_flipped = |(new, former): (&Column, Option<usize>)| {
        former.map(|at| &base.columns[at]).is_some_and(|old| {
            let is_other =
                (old.change, base.overwrites_history(old)) != (new.change, proposed.overwrites_history(new));
            is_other && old.change != Change::Key && new.change != Change::Key
        })
    };
    columns.positions(is_flipped).collect()
}

/// The facts on past values that the proposal overwrites as soon as their member arrives again.
fn rows_waiting(ledger: &Ledger, [_, plan]: Plans, flipped: &[usize]) -> usize {
    let (model, comparison) = (&plan.model, &plan.comparison);
    let erased = Mask::of(model.columns.len(), |at| {
        flipped.contains(&at) && model.overwrites_history(&model.columns[at])
    });
    let has_erased = |past: &Expired| comparison.masks.meets(past.from_latest, &erased);
    let members =
        plan.select(|profile, routed| !routed.route.is_loaded() && profile.expired.iter().any(has_erased));
    let rows = members.filter(|&member| !plan.is_loaded(member)).flat_map(|member| {
        let expired = comparison
            .target_rows(member)
            .iter()
            .filter(|&&row| !comparison.versions[row as usize].is_current);
        expired.zip(&comparison.profile(member).expired).filter(|(_, past)| has_erased(past))
    });
    rows.map(|(&row, _)| ledger.by_version.get(row as usize)[0].as_count()).sum()
}
