//! Finds rows by business key.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher};
use std::num::NonZeroU32;

use foldhash::HashSet;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use prefetch_index::prefetch_index;

use super::lookalike::{Cosmetic, hash_of_looks};
use super::spec::Place;
use crate::table::{Cell, Row};

/// A hash of a key that is the same for keys which look alike, so that they meet in the index.
pub type Tag = NonZeroU32;

/// A row's business key. Two rows are of one member exactly if their keys are equal.
#[derive(Clone, Copy)]
pub struct MemberKey<'a> {
    pub row: Row<'a>,
    pub places: &'a [Place],
}

impl<'a> MemberKey<'a> {
    #[inline]
    pub fn cells(self) -> impl Iterator<Item = Cell<'a>> {
        self.places.iter().map(move |place| place.in_row(self.row))
    }

    fn by_value(self) -> impl Iterator<Item = Option<Cow<'a, [u8]>>> {
        self.places.iter().map(move |place| place.by_value(place.in_row(self.row)))
    }

    /// `None` if any part is NULL.
    #[inline]
    pub(super) fn tag(self) -> Option<Tag> {
        let hash = self.cells().try_fold(0, |seed, cell| Some(hash_of_looks(cell?, seed)))?;
        Some(Tag::new(hash as u32).unwrap_or(Tag::MIN))
    }

    pub(super) fn looks_like(self, other: MemberKey) -> bool {
        let alike = |(a, b): (Cell, Cell)| a == b || Cosmetic::between(a, b).is_some();
        self.cells().zip(other.cells()).all(alike)
    }

    /// Its parts, with those that are `wanted` in lower case and without edge spaces.
    pub fn folded(self, wanted: &[bool]) -> Vec<String> {
        let fold = |(cell, &is_wanted): (Cell, &bool)| {
            let text = String::from_utf8_lossy(cell.unwrap_or_default());
            if is_wanted {
                text.trim_matches(' ').chars().flat_map(char::to_lowercase).collect()
            } else {
                text.into()
            }
        };
        self.cells().zip(wanted).map(fold).collect()
    }
}

impl PartialEq for MemberKey<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.places.iter().zip(other.cells()).all(|(place, cell)| place.same(place.in_row(self.row), cell))
    }
}

impl Eq for MemberKey<'_> {}

impl Hash for MemberKey<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.by_value().for_each(|cell| cell.hash(state));
    }
}

impl Ord for MemberKey<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.by_value().cmp(other.by_value())
    }
}

impl PartialOrd for MemberKey<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Rows by key. `key_of` gives the key of a row that it holds.
///
/// A probe of a large table is mostly a wait for memory. Unlike a library's table, `slots` can fetch ahead.
pub struct KeyIndex {
    /// The first key of each tag.
    slots: Vec<Option<(Tag, u32)>>,
    /// Any other key, of which there can be many that look alike.
    others: HashTable<u32>,
    /// The tags of those.
    shared: HashSet<Tag>,
}

impl KeyIndex {
    /// It takes no more than this many keys.
    pub fn with_capacity(keys: usize) -> Self {
        Self { slots: vec![None; keys + keys / 2 + 1], others: HashTable::new(), shared: HashSet::default() }
    }

    #[inline]
    pub fn prefetch(&self, tag: Tag) {
        prefetch_index(&self.slots, self.home(tag));
    }

    /// The first row with this tag, which nearly always has the key that was meant.
    #[inline]
    pub fn likely(&self, tag: Tag) -> Option<u32> {
        self.slots[self.slot(tag)].map(|(_, row)| row)
    }

    /// Whether several keys have this tag.
    pub fn is_shared(&self, tag: Tag) -> bool {
        self.shared.contains(&tag)
    }

    pub fn find<'a>(
        &self,
        tag: Tag,
        key: MemberKey<'a>,
        key_of: impl Fn(u32) -> MemberKey<'a>,
    ) -> Option<u32> {
        let (likely, has_key) = (self.likely(tag)?, |&row: &u32| key_of(row) == key);
        if has_key(&likely) { Some(likely) } else { self.others.find(exact_hash(key), has_key).copied() }
    }

    /// The row stored for the key of `row`, which is `row` itself if the key is new.
    #[inline]
    pub fn find_or_add<'a>(&mut self, tag: Tag, row: u32, key_of: impl Fn(u32) -> MemberKey<'a>) -> &mut u32 {
        let slot = self.slot(tag);
        match &mut self.slots[slot].get_or_insert((tag, row)).1 {
            first if *first == row || key_of(*first) == key_of(row) => first,
            _ => {
                self.shared.insert(tag);
                let (key, hash_of) = (key_of(row), |&row: &u32| exact_hash(key_of(row)));
                self.others
                    .entry(exact_hash(key), |&other| key_of(other) == key, hash_of)
                    .or_insert(row)
                    .into_mut()
            }
        }
    }

    /// The tag's own, or else the first free one.
    #[inline]
    fn slot(&self, tag: Tag) -> usize {
        let mut slot = self.home(tag);
        while self.slots[slot].is_some_and(|(other, _)| other != tag) {
            slot = if slot + 1 == self.slots.len() { 0 } else { slot + 1 };
        }
        slot
    }

    /// The tag's high bits have picked the shard, so they are mixed again.
    #[inline]
    fn home(&self, tag: Tag) -> usize {
        scaled(tag.get().wrapping_mul(0x9e37_79b9), self.slots.len())
    }

    /// The rows in `others`, each after the first row with its tag.
    pub fn sharing_tags<'a>(&self, key_of: impl Fn(u32) -> MemberKey<'a>) -> Vec<(u32, u32)> {
        self.others.iter().filter_map(|&row| Some((self.likely(key_of(row).tag()?)?, row))).collect()
    }
}

fn exact_hash(key: MemberKey) -> u64 {
    FixedState::default().hash_one(key)
}

/// Maps all of `u32` evenly onto `0..count`.
#[inline]
pub fn scaled(hash: u32, count: usize) -> usize {
    ((u64::from(hash) * count as u64) >> 32) as usize
}
