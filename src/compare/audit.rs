//! Checks the target's history on its own: intervals, open ends and surrogate keys.

use foldhash::HashMap;
use itertools::Itertools;

use super::members::Members;
use super::sample::RowSample;
use super::spec::CompareSpec;
use super::stored::{KeyRun, Version};
use super::time::{Micros, micros_of};
use crate::model::Timeline;
use crate::table::Table;

#[derive(Debug, Default)]
pub struct Audit {
    /// The second current row of each member that has one.
    pub two_current: RowSample,
    /// Rows that begin before the version before them has ended.
    pub overlaps: RowSample,
    /// Rows that begin after a time in which their member had no version.
    pub gaps: RowSample,
    /// Rows that are valid at no time.
    pub inverted: RowSample,
    /// Rows whose end meets the next start in another way than the model says.
    pub other_convention: RowSample,
    /// Current rows whose end is not the model's open end, and expired ones whose end is open.
    pub other_open_end: RowSample,
    pub repeated_keys: RowSample,
    pub highest_key: i64,
}

/// The steps by which inclusive ends commonly fall short; SQL Server's `datetime` needs 3 ms.
const USUAL_STEPS: [Micros; 5] = [0, 1, 1_000, 3_000, 1_000_000];

impl Audit {
    pub(super) fn of(
        spec: &CompareSpec,
        (target, versions): (&Table, &[Version]),
        members: &Members,
        keys: KeyRun,
    ) -> Self {
        let mut audit = Self::default();
        let (mut joints, far_future) = (Joints::default(), micros_of(Timeline::FAR_FUTURE));
        for rows in members.all().map(|member| members.target_rows(member)) {
            if let Some(&second) = rows.iter().filter(|&&row| versions[row as usize].is_current).nth(1) {
                audit.two_current.note(second);
            }
            if spec.stored.end.is_some() {
                rows.iter()
                    .for_each(|&row| audit.check_interval(spec, row, &versions[row as usize], far_future));
            }
            if spec.stored.start.is_some() && spec.stored.end.is_some() {
                rows.windows(2).for_each(|pair| joints.check(spec, versions, pair[0], pair[1], &mut audit));
            }
        }
        joints.conclude(&mut audit);
        if spec.stored.surrogate_key.is_some() {
            audit.highest_key = keys.range.map_or(0, |(_, highest)| highest.max(0));
            if keys.is_unsorted {
                audit.find_repeated_keys(spec, target);
            }
        }
        audit
    }

    /// Whether a repair has anything to fix or to list. Gaps may be right.
    pub fn finds_damage(&self) -> bool {
        let samples =
            [&self.two_current, &self.overlaps, &self.inverted, &self.other_open_end, &self.repeated_keys];
        samples.iter().any(|sample| sample.count > 0)
    }

    #[inline]
    fn check_interval(&mut self, spec: &CompareSpec, row: u32, version: &Version, far_future: Micros) {
        if spec.stored.start.is_some() && !spec.is_before_closing(version.start, version.end) {
            self.inverted.note(row);
        }
        let is_as_modelled = match version.is_current {
            true => version.end == spec.written_open_end.unwrap_or(Version::NO_END),
            false => version.end < far_future,
        };
        if !is_as_modelled {
            self.other_open_end.note(row);
        }
    }

    fn find_repeated_keys(&mut self, spec: &CompareSpec, target: &Table) {
        let keys = || target.rows().map(|row| spec.surrogate_key(row));
        let repeated = keys().sorted_unstable().tuple_windows().filter(|(a, b)| a == b);
        let mut is_seen: HashMap<i64, bool> = repeated.map(|(key, _)| (key, false)).collect();
        if is_seen.is_empty() {
            return;
        }
        let is_repeat =
            |(key, _): &(i64, u32)| is_seen.get_mut(key).is_some_and(|seen| std::mem::replace(seen, true));
        keys().zip(0..).filter(is_repeat).sorted_unstable().for_each(|(_, row)| self.repeated_keys.note(row));
    }
}

/// The places where one version ends and the next starts.
#[derive(Default)]
struct Joints {
    as_modelled: usize,
    /// Those that another end convention would explain; a few are mere overlaps or gaps.
    near_overlaps: RowSample,
    near_gaps: RowSample,
}

impl Joints {
    fn check(
        &mut self,
        spec: &CompareSpec,
        versions: &[Version],
        earlier: u32,
        later: u32,
        audit: &mut Audit,
    ) {
        let step = versions[later as usize].start.saturating_sub(versions[earlier as usize].end);

        let is_near = step == spec.unit || USUAL_STEPS.contains(&step);
        match (step.cmp(&spec.gap), is_near) {
            (std::cmp::Ordering::Equal, _) => self.as_modelled += 1,
            (std::cmp::Ordering::Less, true) => self.near_overlaps.note(later),
            (std::cmp::Ordering::Less, false) => audit.overlaps.note(later),
            (std::cmp::Ordering::Greater, true) => self.near_gaps.note(later),
            (std::cmp::Ordering::Greater, false) => audit.gaps.note(later),
        }
    }

    fn conclude(self, audit: &mut Audit) {
        if self.near_overlaps.count + self.near_gaps.count > self.as_modelled {
            audit.other_convention.absorb(self.near_overlaps);
            audit.other_convention.absorb(self.near_gaps);
        } else {
            audit.overlaps.absorb(self.near_overlaps);
            audit.gaps.absorb(self.near_gaps);
        }
    }
}
