//! The dimension after the load, from running the generated script on SQLite.

use std::iter::repeat_n;
use std::sync::Arc;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;

use super::load::Plan;
use crate::compare::{MemberId, Place};
use crate::engine::{Loaded, Loader, Scope};
use crate::model::{Change, Compare, MaxMissing};
use crate::progress::Progress;
use crate::rules::Route;
use crate::table::{Cell, Table, sorted};

/// Members in one run of the script: few enough to stay in the processor's cache.
const MEMBERS_IN_A_RUN: usize = 4_096;
/// Rows that one core copies into the result at a time.
const ROWS_IN_A_COPY: usize = 32_768;

/// Runs a plan's script.
pub struct Run<'a> {
    plan: &'a Plan,
}

impl<'a> Run<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        Self { plan }
    }

    /// The whole dimension after the generated load. Stopped members are left as they are.
    pub fn after(&self, progress: &Progress) -> Result<Table> {
        self.after_on(|| self.written(), progress)
    }

    /// The same for a plan whose target is what `first` leaves. The script also runs on every member that
    /// `first` wrote, whatever the plan expects of it.
    pub(crate) fn after_repeating(&self, first: &Run, progress: &Progress) -> Result<Table> {
        let members = || {
            let mut is_untouched = vec![true; first.plan.comparison.target.len()];
            let rows =
                first.written().into_iter().flat_map(|member| first.plan.comparison.target_rows(member));
            rows.for_each(|&row| is_untouched[row as usize] = false);
            let comparison = &self.plan.comparison;
            let was_written = |&member: &MemberId| {
                comparison
                    .target_rows(member)
                    .iter()
                    .any(|&row| is_untouched.get(row as usize) != Some(&true))
            };
            comparison.members().filter(was_written).merge(self.written()).dedup().collect()
        };
        self.after_on(members, progress)
    }

    fn after_on(&self, members: impl FnOnce() -> Vec<MemberId>, progress: &Progress) -> Result<Table> {
        match self.plan.is_sample_sized() {
            true => Ok(self.merged(&[&*self.whole_run()?])),
            false => self.in_parts(members(), MEMBERS_IN_A_RUN, progress),
        }
    }

    /// As `after` does it for a large dimension.
    pub fn after_in_parts(&self, members_in_a_run: usize, progress: &Progress) -> Result<Table> {
        self.in_parts(self.written(), members_in_a_run, progress)
    }

    /// Runs the script on a few members at a time, on every core. In key order, and with each part
    /// told the keys that the earlier ones use up, that gives the surrogate keys of one whole run.
    fn in_parts(
        &self,
        members: Vec<MemberId>,
        members_in_a_run: usize,
        progress: &Progress,
    ) -> Result<Table> {
        let keys =
            self.plan.model.columns.iter().positions(|column| column.change == Change::Key).collect_vec();
        let members = self.in_key_order(members, |member, part| self.plan.value(member, keys[part]));
        let mut highest_key = self.plan.comparison.audit.highest_key;
        let mut scopes = vec![Scope {
            target_rows: self.plan.comparison.placeholder_rows().collect(),
            ..Scope::default()
        }];
        for members in members.chunks(members_in_a_run) {
            scopes.push(Scope { highest_key, ..self.scope(members) });
            highest_key +=
                members.iter().map(|&member| self.plan.routed(member).rows_inserted as i64).sum::<i64>();
        }
        progress.expect(scopes.len() as u64);
        let loader = self.loader(false)?;
        let parts = scopes.par_iter().map(|scope| progress.advance(1).and_then(|()| loader.run(scope)));
        let parts = parts.collect::<Result<Vec<Loaded>>>()?;
        let parts = parts.iter().collect_vec();
        self.confirm(&parts)?;
        Ok(self.merged(&parts))
    }

    /// One run on every row, with every guard, or on the members that no stop concerns.
    pub(super) fn whole_run(&self) -> Result<Arc<Loaded>> {
        if let Some(loaded) = self.plan.whole_run.get() {
            return Ok(Arc::clone(loaded));
        }
        let mut scope = self.whole_scope();
        if self.plan.stops() {
            scope = Scope {
                highest_key: self.plan.comparison.audit.highest_key,
                ..self.scope(&self.plan.comparison.members().collect_vec())
            };
            scope.target_rows.extend(self.plan.comparison.placeholder_rows());
        }
        let loaded = self.loader(!self.plan.stops())?.run(&scope)?;
        Ok(Arc::clone(self.plan.whole_run.get_or_init(|| Arc::new(loaded))))
    }

    pub fn whole_scope(&self) -> Scope {
        let rows = |table: &Table| (0..table.len() as u32).collect();
        Scope {
            source_rows: rows(&self.plan.comparison.source),
            target_rows: rows(&self.plan.comparison.target),
            highest_key: 0,
        }
    }

    /// A run on part of the members cannot judge which members are missing, so it leaves out those guards.
    pub fn loader(&self, is_whole: bool) -> Result<Loader<'a>> {
        let mut model = self.plan.loadable.clone();
        if !is_whole {
            model.rules.max_missing.basis_points = MaxMissing::WHOLE;
            let similar = model.columns.iter_mut().filter(|column| column.stops_on_similar());
            similar.for_each(|key| key.compare = Some(Compare::Exact));
        }
        if !self.plan.comparison.spec.has_source {
            model.rules.missing = None;
        }
        Loader::new(
            &model,
            &self.plan.migration.for_preview(),
            self.plan.inputs.load_time,
            &self.plan.comparison.source,
            &self.plan.comparison.target,
        )
    }

    pub(super) fn scope(&self, members: &[MemberId]) -> Scope {
        let mut scope = Scope::default();
        for &member in members.iter().filter(|&&member| !matches!(self.plan.route(member), Route::Stop(_))) {
            scope.source_rows.extend(self.plan.comparison.source_rows(member));
            scope.target_rows.extend(self.plan.comparison.target_rows(member));
        }
        scope
    }

    /// The members whose rows the script may change, in order.
    fn written(&self) -> Vec<MemberId> {
        let members = self.plan.comparison.members().collect_vec();
        if !self.plan.migration.for_preview().is_empty() {
            return members;
        }
        let target = &self.plan.comparison.target;
        let type6 = self
            .plan
            .loadable
            .columns
            .iter()
            .zip(&self.plan.comparison.spec.columns)
            .filter(|(column, _)| column.change == Change::Type6);
        let todays = type6
            .map(|(column, places)| {
                (places.source, Place { field: target.position(&column.current_column), ..places.target })
            })
            .collect_vec();
        let has_old_today = |member| {
            todays.iter().cartesian_product(self.plan.comparison.target_rows(member)).any(
                |((incoming, today), &row)| {
                    let incoming = self
                        .plan
                        .comparison
                        .source_row(member)
                        .map(|row| incoming.in_row(self.plan.comparison.source.row(row)));
                    incoming
                        .is_none_or(|incoming| !today.same(incoming, today.in_row(target.row(row as usize))))
                },
            )
        };
        let is_written = |&member: &MemberId| match self.plan.route(member) {
            Route::Stop(_) | Route::Late | Route::Kept | Route::Absent => false,
            // Its events move `changed_at`.
            Route::Unchanged if self.plan.model.feed.is_some() => true,
            Route::Unchanged => {
                self.plan.hashes.outdated.binary_search(&member).is_ok() || has_old_today(member)
            }
            _ => true,
        };
        members.into_par_iter().filter(is_written).collect()
    }

    fn in_key_order<'c, T: Copy + Send + Sync>(
        &self,
        items: Vec<T>,
        part: impl Fn(T, usize) -> Cell<'c> + Sync,
    ) -> Vec<T> {
        let types = self.plan.model.keys().map(|key| key.value_type).collect_vec();
        let places = &self.plan.comparison.spec.target_key;
        if !places.iter().any(|place| place.ignores_case) {
            return sorted(items, &types, false, part);
        }
        let key = |&item: &T| {
            places.iter().enumerate().map(|(at, place)| place.by_value(part(item, at))).collect_vec()
        };
        let keys = items.iter().map(key).collect_vec();
        let order = sorted((0..items.len()).collect(), &types, false, |item, at| keys[item][at].as_deref());
        order.into_iter().map(|at| items[at]).collect()
    }

    /// The parts were numbered by the plan's counts, so they had better agree.
    fn confirm(&self, parts: &[&Loaded]) -> Result<()> {
        let inserted = parts.iter().flat_map(|part| &part.origins).filter(|origin| origin.is_none()).count();
        let planned = self.plan.summary.rows_inserted;
        ensure!(
            inserted == planned,
            "the script inserted {inserted} rows where the preview counts {planned}; this is a fault in scdtui"
        );
        Ok(())
    }

    /// The target's rows in their order, each as a run left it, and then the inserted ones in key order.
    fn merged(&self, parts: &[&Loaded]) -> Table {
        let target = &self.plan.comparison.target;
        let (mut updated, mut inserted) = (Vec::new(), Vec::new());
        for (row, origin) in parts.iter().flat_map(|part| part.table.rows().zip(&part.origins)) {
            match origin {
                Some(origin) => updated.push((*origin as usize, row)),
                None => inserted.push(row),
            }
        }
        updated.par_sort_unstable_by_key(|&(origin, _)| origin);
        if self.plan.loadable.housekeeping.numbered_key().is_none() {
            // With no keys to hand out, the script inserts in any order.
            inserted = self
                .in_key_order(inserted, |row, part| self.plan.comparison.spec.target_key[part].in_row(row));
        }
        let mut after = Table::with_base_of(parts[0].table.fields.clone(), target);
        after.origin.clone_from(&parts[0].table.origin);
        let (rows, added) = (target.len() + inserted.len(), after.fields.len() - target.fields.len());
        let copy = |first: usize| {
            let mut run = Table::with_base_of(after.fields.clone(), target);
            let mut updated =
                updated[updated.partition_point(|&(origin, _)| origin < first)..].iter().peekable();
            let mut stored = target.rows_from(first);
            for at in first..rows.min(first + ROWS_IN_A_COPY) {
                let line = at as u32 + 2;
                match (stored.next(), updated.next_if(|&&(origin, _)| origin == at)) {
                    (None, _) => run.push_row(line, inserted[at - target.len()]),
                    (_, Some(&(_, row))) => run.push_row(line, row),
                    (Some(row), None) if added > 0 => {
                        run.push(line, row.cells().chain(repeat_n(None, added)))
                    }
                    (Some(row), None) => run.push_row(line, row),
                }
            }
            run
        };
        let runs: Vec<Table> = (0..rows).into_par_iter().step_by(ROWS_IN_A_COPY).map(copy).collect();
        runs.into_iter().for_each(|run| after.extend(run));
        after
    }
}
