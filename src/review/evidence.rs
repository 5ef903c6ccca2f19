//! What the stored history and the source say about each column. Evidence only; nothing is changed for it.

use std::collections::HashMap;
use std::hash::BuildHasher;

use anyhow::Result;
use foldhash::fast::FixedState;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use crate::compare::{Compared, Cosmetic, Kind, MaskId, MemberId, Place};
use crate::model::{Change, Nulls};
use crate::plan::Plan;
use crate::progress::Progress;
use crate::table::{Cell, Row};
use crate::words::{count, grouped};

/// Counts over every step of every member: from one version to the next, and from the latest to the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Evidence {
    pub changes: usize,
    pub members_changed: usize,
    /// Steps in which no other Type 2 or Type 6 column changes.
    pub versions_alone: usize,
    /// Steps that make a version, were this column Type 2.
    pub versions: usize,
    pub only_case_or_spaces: usize,
    pub null_to_value: usize,
    /// Changes back to the value before the last change.
    pub flaps: usize,
}

impl Evidence {
    /// One for each column. Reads every changed row, so a screen asks for it after the counts.
    pub fn of(plan: &Plan, progress: &Progress) -> Result<Vec<Self>> {
        let has_steps =
            plan.select(|profile, _| profile.latest != MaskId::EMPTY || !profile.expired.is_empty());
        let blank = || vec![Self::default(); plan.model.columns.len()];
        let members = has_steps.collect_vec();
        let parts = members.par_chunks(1_024).map(|members| {
            progress.advance(0)?;
            let mut evidence = blank();
            let mut tally = Tally::new(plan, &mut evidence);
            members.iter().for_each(|&member| tally.member(member));
            tally.finish();
            Ok(evidence)
        });
        parts.try_reduce(blank, |a, b| Ok(a.into_iter().zip(b).map(|(a, b)| a.plus(b)).collect()))
    }

    fn plus(self, other: Self) -> Self {
        Self {
            changes: self.changes + other.changes,
            members_changed: self.members_changed + other.members_changed,
            versions_alone: self.versions_alone + other.versions_alone,
            versions: self.versions + other.versions,
            only_case_or_spaces: self.only_case_or_spaces + other.only_case_or_spaces,
            null_to_value: self.null_to_value + other.null_to_value,
            flaps: self.flaps + other.flaps,
        }
    }

    /// A few sentences. None for a key.
    pub fn in_words(&self, change: Change) -> Vec<String> {
        if change == Change::Key {
            return Vec::new();
        }
        if self.changes == 0 {
            return vec!["It does not change in these snapshots.".to_owned()];
        }
        let (changes, members) = (count(self.changes, "change"), count(self.members_changed, "member"));
        let versions = match change.makes_version() {
            true => format!(
                "It is the only cause of {} of the {}.",
                grouped(self.versions_alone),
                count(self.versions, "new version")
            ),
            false => format!("As Type 2, it would add {}.", count(self.versions_alone, "version")),
        };
        let kinds = [
            (self.only_case_or_spaces, "only the case or the spaces differ"),
            (self.null_to_value, "a NULL gets a value"),
            (self.flaps, "the previous value comes back"),
        ];
        let kinds = kinds.into_iter().filter(|(changes, _)| *changes > 0).map(|(changes, kind)| {
            let share =
                if changes == self.changes { "every change".to_owned() } else { count(changes, "change") };
            format!("In {share}, {kind}.")
        });
        [format!("The snapshots show {changes} to it, in {members}."), versions]
            .into_iter()
            .chain(kinds)
            .collect()
    }
}

/// Gathers evidence load by load, so that it covers the values that a replay overwrites or disregards.
#[derive(Default)]
pub(super) struct Witness {
    pub evidence: Vec<Evidence>,
    /// By a hash of the member's key, each changed column's last change.
    last_changes: HashMap<u64, Vec<LastChange>, FixedState>,
}

struct LastChange {
    column: usize,
    old: Option<Box<[u8]>>,
    new: Option<Box<[u8]>>,
}

impl Witness {
    pub fn watch(&mut self, plan: &Plan) {
        let (comparison, columns) = (&plan.comparison, &plan.comparison.spec.columns);
        self.evidence.resize(columns.len(), Evidence::default());
        // A column that the load does not follow can change back to its stored value.
        let follows_all = plan
            .model
            .columns
            .iter()
            .all(|column| column.change == Change::Key || column.change.is_compared());
        let members = plan.select(|profile, routed| {
            routed.route.is_loaded()
                && (!follows_all || profile.latest != MaskId::EMPTY || profile.story.is_some())
        });
        let mut tally = Tally::new(plan, &mut self.evidence);
        for member in members {
            if comparison.profile(member).story.is_some() {
                tally.follow(along_timeline(plan, member, true).into_iter());
                continue;
            }
            let Some((latest, incoming)) = comparison.latest_row(member).zip(comparison.source_row(member))
            else {
                continue;
            };
            let key = FixedState::default().hash_one(plan.comparison.key(member));
            let known = self.last_changes.remove(&key).unwrap_or_default();
            if comparison.versions[latest].is_inferred
                || (known.is_empty() && comparison.versions[latest].differs == MaskId::EMPTY)
            {
                continue;
            }
            let (mut old, new) = (stored_values(plan, latest), incoming_values(plan, incoming));
            let mut before = vec![None; columns.len()];
            for change in &known {
                (before[change.column], old[change.column]) =
                    (Some(change.old.as_deref()), change.new.as_deref());
            }
            tally.step(&old, &new, &mut before);
            let remembered = before.iter().zip(new).enumerate().filter_map(|(column, (old, new))| {
                Some(LastChange { column, old: (*old)?.map(Box::from), new: new.map(Box::from) })
            });
            self.last_changes.insert(key, remembered.collect());
        }
        tally.finish();
    }
}

/// The values at each point of a feed's timeline; with `only_fresh`, from the last stored point on.
fn along_timeline(plan: &Plan, member: MemberId, only_fresh: bool) -> Vec<Vec<Cell<'_>>> {
    let keeps_nulls = plan.model.feed.as_ref().is_some_and(|feed| feed.nulls == Nulls::Keep);
    let mut steps: Vec<Vec<Cell>> = Vec::new();
    for point in plan.comparison.timeline(member).points.iter().filter(|point| point.stands && point.is_live)
    {
        let row = point.row as usize;
        if point.kind == Kind::Event {
            let mut values = incoming_values(plan, row);
            let earlier = steps.last().filter(|_| keeps_nulls).into_iter().flatten();
            values.iter_mut().zip(earlier).for_each(|(value, &earlier)| *value = value.or(earlier));
            steps.push(values);
        } else if !plan.comparison.versions[row].is_inferred {
            steps.truncate(if only_fresh { 0 } else { steps.len() });
            steps.push(stored_values(plan, row));
        }
    }
    steps
}

fn stored_values(plan: &Plan, row: usize) -> Vec<Cell<'_>> {
    values(plan, plan.comparison.target.row(row), |column| column.target)
}

fn incoming_values(plan: &Plan, row: usize) -> Vec<Cell<'_>> {
    values(plan, plan.comparison.source.row(row), |column| column.source)
}

fn values<'a>(plan: &Plan, row: Row<'a>, place: impl Fn(&Compared) -> Place) -> Vec<Cell<'a>> {
    let mut cells = Vec::with_capacity(plan.comparison.target.fields.len());
    cells.extend(row.cells());
    plan.comparison.spec.columns.iter().map(|column| place(column).in_cells(&cells)).collect()
}

struct Tally<'a> {
    plan: &'a Plan,
    evidence: &'a mut [Evidence],
    /// The columns that every compared snapshot has.
    known: Vec<usize>,
    versions: usize,
}

impl<'a> Tally<'a> {
    fn new(plan: &'a Plan, evidence: &'a mut [Evidence]) -> Self {
        let spec = &plan.comparison.spec;
        let known = spec.columns.iter().positions(|column| {
            column.target.field.is_some() && (column.source.field.is_some() || !spec.has_source)
        });
        Self { plan, evidence, known: known.collect(), versions: 0 }
    }

    fn member(&mut self, member: MemberId) {
        let (plan, comparison) = (self.plan, &self.plan.comparison);
        if comparison.profile(member).story.is_some() {
            return self.follow(along_timeline(plan, member, false).into_iter());
        }
        let rows = comparison.target_rows(member).iter().map(|&row| row as usize);
        let stored =
            rows.filter(|&row| !comparison.versions[row].is_inferred).map(|row| stored_values(plan, row));
        let incoming =
            comparison.source_row(member).filter(|_| comparison.profile(member).latest != MaskId::EMPTY);
        self.follow(stored.chain(incoming.map(|row| incoming_values(plan, row))));
    }

    fn follow(&mut self, mut steps: impl Iterator<Item = Vec<Cell<'a>>>) {
        let (Some(mut old), mut before) = (steps.next(), vec![None; self.evidence.len()]) else { return };
        for new in steps {
            self.step(&old, &new, &mut before);
            old = new;
        }
    }

    /// `before` holds each column's value before its last change, if it has had one.
    fn step<'v>(&mut self, old: &[Cell<'v>], new: &[Cell], before: &mut [Option<Cell<'v>>]) {
        let columns = &self.plan.model.columns;
        let changed = self.known.iter().copied().filter(|&at| old[at] != new[at]).collect_vec();
        let versioning = changed.iter().filter(|&&at| columns[at].change.makes_version()).count();
        self.versions += usize::from(versioning > 0);
        for at in changed {
            let (seen, column) = (&mut self.evidence[at], &columns[at]);
            seen.changes += 1;
            seen.members_changed += usize::from(before[at].is_none());
            seen.versions_alone += usize::from(versioning == usize::from(column.change.makes_version()));
            seen.versions += usize::from(versioning == 0);
            let cosmetic = column.value_type.is_text().then(|| Cosmetic::between(old[at], new[at])).flatten();
            seen.only_case_or_spaces +=
                usize::from(matches!(cosmetic, Some(Cosmetic::Case | Cosmetic::Spaces)));
            seen.null_to_value += usize::from(old[at].is_none());
            seen.flaps += usize::from(before[at] == Some(new[at]));
            before[at] = Some(old[at]);
        }
    }

    fn finish(self) {
        self.evidence.iter_mut().for_each(|seen| seen.versions += self.versions);
    }
}
