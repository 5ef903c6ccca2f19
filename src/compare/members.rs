//! Groups the rows of both tables into members.

use std::cmp::Ordering;

use itertools::Itertools;
use prefetch_index::prefetch_index;
use rayon::prelude::*;

use super::key::{KeyIndex, MemberKey};
use super::member_id::MemberId;
use super::repeats::Fate;
use super::spec::CompareSpec;
use super::stored::{NONE, StoredNotes, Version};
use super::tuning::CHUNK_ROWS;
use crate::table::{AHEAD, Table};

pub struct Members {
    source_rows: Vec<u32>,
    /// Where each member's part of `target_rows` begins, and where the last one ends.
    bounds: Vec<u32>,
    target_rows: Vec<u32>,
}

impl Members {
    /// `matches` has the source row of each target row.
    pub fn group(
        spec: &CompareSpec,
        (source, fates): (&Table, &[Fate]),
        (target, versions): (&Table, &[Version]),
        matches: Vec<u32>,
        notes: &mut StoredNotes,
    ) -> Self {
        let key = |row: u32| MemberKey { row: target.row(row as usize), places: &spec.target_key };
        let without_source = matches.iter().filter(|&&row| row == NONE).count();
        let mut unmatched = KeyIndex::with_capacity(without_source);
        let mut source_rows = Vec::with_capacity(fates.len() + without_source);
        let mut member_of_source = vec![NONE; fates.len()];
        // Each row's member takes the place of its source row.
        let mut member_of_row = matches;
        for row in 0..member_of_row.len() {
            member_of_row
                .get(row + AHEAD)
                .inspect(|&&coming| prefetch_index(&member_of_source, coming as usize));
            let (fresh, source_row) = (source_rows.len() as u32, member_of_row[row]);
            let member = if let Some(member) = member_of_source.get_mut(source_row as usize) {
                *member = fresh.min(*member);
                *member
            } else if let Some(tag) = key(row as u32).tag().filter(|_| versions[row].is_member()) {
                let first = *unmatched.find_or_add(tag, row as u32, key) as usize;
                if first == row { fresh } else { member_of_row[first] }
            } else {
                NONE
            };
            if member == fresh {
                source_rows.push(source_row);
            }
            member_of_row[row] = member;
        }
        for (row, near) in notes.near_rows.drain(..).unique_by(|&(row, _)| member_of_row[row as usize]) {
            let incoming = MemberKey { row: source.row(near as usize), places: &spec.source_key };
            notes.lookalikes.extend(key(row).looks_like(incoming).then_some((row, near)));
            notes.near_misses.push(MemberId(member_of_row[row as usize]));
        }
        let is_new =
            |&row: &u32| member_of_source[row as usize] == NONE && fates[row as usize] != Fate::Superseded;
        source_rows.extend((0..fates.len() as u32).filter(is_new));
        drop(member_of_source);
        let order = |a: u32, b: u32| {
            let interval = |row: u32| (versions[row as usize].start, versions[row as usize].end);
            let surrogate_key = |row: u32| spec.surrogate_key(target.row(row as usize));
            interval(a).cmp(&interval(b)).then_with(|| surrogate_key(a).cmp(&surrogate_key(b)))
        };
        Self::with_rows(source_rows, &member_of_row, &order)
    }

    /// A counting sort of the target's rows by member, and then by start.
    fn with_rows(
        source_rows: Vec<u32>,
        member_of_row: &[u32],
        order: &(impl Fn(u32, u32) -> Ordering + Sync),
    ) -> Self {
        let rows = || member_of_row.iter().enumerate().filter(|&(_, &member)| member != NONE);
        let mut bounds = vec![0; source_rows.len() + 1];
        rows().for_each(|(_, &member)| bounds[member as usize] += 1);
        let mut total = 0;
        for bound in &mut bounds {
            total += *bound;
            *bound = total;
        }
        let mut target_rows = vec![0; total as usize];
        for (row, &member) in rows().rev() {
            bounds[member as usize] -= 1;
            target_rows[bounds[member as usize] as usize] = row as u32;
        }
        sort_by_start(&mut target_rows, &bounds, order);
        Self { source_rows, bounds, target_rows }
    }

    /// Runs of members, a few for each core.
    pub fn in_parts(&self) -> impl ParallelIterator<Item = impl Iterator<Item = MemberId>> {
        let members = self.source_rows.len();
        let size = members.div_ceil(rayon::current_num_threads() * 4).max(CHUNK_ROWS);
        (0..members)
            .into_par_iter()
            .step_by(size)
            .map(move |first| (first as u32..members.min(first + size) as u32).map(MemberId))
    }

    pub fn all(&self) -> impl Iterator<Item = MemberId> + Clone + use<> {
        (0..self.source_rows.len() as u32).map(MemberId)
    }

    /// `None` also beyond the last member.
    #[inline]
    pub fn source_row(&self, member: MemberId) -> Option<usize> {
        self.held_source_row(member).map(|&row| row as usize)
    }

    #[inline]
    pub fn held_source_row(&self, member: MemberId) -> Option<&u32> {
        self.source_rows.get(member.index()).filter(|&&row| row != NONE)
    }

    #[inline]
    pub fn target_rows(&self, member: MemberId) -> &[u32] {
        &self.target_rows[self.bounds[member.index()] as usize..self.bounds[member.index() + 1] as usize]
    }
}

/// `rows` are those of the members that `bounds` delimits.
fn sort_by_start(rows: &mut [u32], bounds: &[u32], order: &(impl Fn(u32, u32) -> Ordering + Sync)) {
    let within = |bound: u32| (bound - bounds[0]) as usize;
    if bounds.len() > CHUNK_ROWS {
        let middle = bounds.len() / 2;
        let (early, late) = rows.split_at_mut(within(bounds[middle]));
        rayon::join(
            || sort_by_start(early, &bounds[..=middle], order),
            || sort_by_start(late, &bounds[middle..], order),
        );
        return;
    }
    for pair in bounds.windows(2).filter(|pair| pair[1] - pair[0] > 1) {
        rows[within(pair[0])..within(pair[1])].sort_by(|&a, &b| order(a, b));
    }
}
