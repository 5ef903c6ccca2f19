//! The sums of some facts, and many such sums side by side.

use std::cmp::Reverse;

use itertools::Itertools;
use prefetch_index::prefetch_index;

use crate::value::Amount;

/// The number of facts, and then the sum of each measure.
#[derive(Clone, Debug, PartialEq)]
pub struct Total(Vec<Amount>);

impl Total {
    pub(super) fn zero(measures: usize) -> Self {
        Self(vec![Amount::ZERO; 1 + measures])
    }

    pub(super) fn of(sums: &[Amount]) -> Self {
        Self(sums.to_vec())
    }

    pub fn rows(&self) -> usize {
        self.0[0].as_count()
    }

    pub fn measures(&self) -> &[Amount] {
        &self.0[1..]
    }

    /// The rows as an amount, and then the measures.
    pub fn sums(&self) -> &[Amount] {
        &self.0
    }

    pub(super) fn add(&mut self, sums: &[Amount]) {
        add(&mut self.0, sums);
    }

    #[must_use]
    pub fn without(&self, part: &Self) -> Self {
        Self(self.0.iter().zip(&part.0).map(|(&whole, &part)| whole - part).collect())
    }
}

/// Numbered totals in one block of memory, which grows as they are added to.
pub(super) struct Totals {
    width: usize,
    sums: Vec<Amount>,
}

impl Totals {
    pub fn new(measures: usize, totals: usize) -> Self {
        Self { width: 1 + measures, sums: vec![Amount::ZERO; (1 + measures) * totals] }
    }

    #[inline]
    pub fn get(&self, at: usize) -> &[Amount] {
        &self.sums[at * self.width..][..self.width]
    }

    #[inline]
    pub fn add(&mut self, at: usize, sums: &[Amount]) {
        let end = (at + 1) * self.width;
        self.sums.resize(end.max(self.sums.len()), Amount::ZERO);
        add(&mut self.sums[end - self.width..end], sums);
    }

    #[inline]
    pub fn prefetch(&self, at: usize) {
        prefetch_index(&self.sums, at * self.width);
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Amount]> {
        self.sums.chunks(self.width)
    }

    /// The numbers of the totals that matter most to a reader: by the first measure, and then by the rows.
    pub fn largest(&self, how_many: usize) -> Vec<usize> {
        let size = |sums: &[Amount]| (sums.get(1).map(|first| first.abs()), sums[0]);
        let ranked = self.iter().enumerate().map(|(at, sums)| (Reverse(size(sums)), at));
        ranked.k_smallest(how_many).map(|(_, at)| at).collect()
    }
}

#[inline]
fn add(totals: &mut [Amount], sums: &[Amount]) {
    totals.iter_mut().zip(sums).for_each(|(total, &sum)| *total += sum);
}
