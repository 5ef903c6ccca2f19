//! Indexes the source by key.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::feed::Events;
use super::key::{KeyIndex, MemberKey, Tag, scaled};
use super::repeats::{Fate, Settler, SourceNotes};
use super::spec::{CompareSpec, Place};
use super::tuning::CHUNK_ROWS;
use crate::rules::Stop;
use crate::table::{AHEAD, Base, BaseIndex, Row, Table};

/// All that a comparison needs of the source alone.
pub struct Incoming {
    pub(super) index: SourceIndex,
    pub(super) fates: Vec<Fate>,
    pub(super) notes: SourceNotes,
    pub(super) events: Events,
    /// If the source begins with the model's columns in order, as a target does.
    base: Option<Base>,
}

/// Finds the row that stands for a key.
#[derive(Clone)]
pub(super) struct SourceIndex {
    pub table: Arc<Table>,
    key: Vec<Place>,
    /// One for each core, by tag.
    shards: Arc<[KeyIndex]>,
}

struct Shard {
    index: KeyIndex,
    /// The later rows of a key, by its first.
    repeats: BTreeMap<u32, Vec<u32>>,
}

impl Incoming {
    /// Only what `spec` says about the source matters.
    pub fn new(spec: &CompareSpec, source: &Arc<Table>) -> Self {
        let table = &**source;
        let key_of = |row: u32| MemberKey { row: table.row(row as usize), places: &spec.source_key };
        let is_read = |row| spec.feed.as_ref().is_none_or(|feed| feed.reads(row));
        let mut tags: Vec<Option<Tag>> = vec![None; table.len()];
        tags.par_chunks_mut(CHUNK_ROWS).enumerate().for_each(|(chunk, tags)| {
            for (tag, row) in tags.iter_mut().zip(table.rows_from(chunk * CHUNK_ROWS)) {
                *tag = MemberKey { row, places: &spec.source_key }.tag().filter(|_| is_read(row));
            }
        });
        let count = table.len().div_ceil(CHUNK_ROWS).clamp(1, rayon::current_num_threads());
        let shards: Vec<Shard> =
            (0..count).into_par_iter().map(|at| Shard::new(&tags, at, count, &key_of)).collect();

        let events = spec.feed.as_ref().map(|feed| Events::read(spec, feed, table)).unwrap_or_default();
        let (fates, notes) = (vec![Fate::Loaded; table.len()], SourceNotes::default());
        let mut settler = Settler { spec, table, fates, notes, events };
        for row in tags.iter().positions(Option::is_none) {
            let is_read = is_read(table.row(row));
            settler.fates[row] = if is_read { Fate::Stopped(Stop::NullKey) } else { Fate::Superseded };
            settler.notes.null_keys.extend(is_read.then_some(row as u32));
        }
        let bad = table.flaws.iter().flat_map(|flaws| &flaws.bad).map(|&row| row as usize);
        bad.filter(|&row| is_read(table.row(row)))
            .for_each(|row| settler.fates[row] = Fate::Stopped(Stop::BadValue));
        let settle = |Shard { mut index, repeats }| {
            let sharing = index.sharing_tags(key_of).into_iter();
            settler.notes.lookalikes.extend(sharing.filter(|&(a, b)| key_of(a).looks_like(key_of(b))));
            for (first, later) in repeats {
                let rows = [first].into_iter().chain(later).collect();
                let loaded = match &spec.feed {
                    Some(feed) => settler.line_up(feed, rows),
                    None => settler.settle(rows),
                };
                if let Some(tag) = tags[first as usize] {
                    *index.find_or_add(tag, first, key_of) = loaded;
                }
            }
            index
        };
        let shards = shards.into_iter().map(settle).collect();
        let Settler { fates, mut notes, events, .. } = settler;
        [&mut notes.duplicates, &mut notes.lookalikes].into_iter().for_each(|rows| rows.sort_unstable());
        [&mut notes.repeated, &mut notes.dropped].into_iter().for_each(|rows| rows.sort_unstable());
        let is_aligned = spec.columns.iter().enumerate().all(|(at, column)| column.source.field == Some(at));
        Self {
            index: SourceIndex { table: Arc::clone(source), key: spec.source_key.clone(), shards },
            base: table.as_base(spec.columns.len()).filter(|_| is_aligned),
            fates,
            notes,
            events,
        }
    }

    pub fn is_of(&self, source: &Arc<Table>) -> bool {
        Arc::ptr_eq(&self.index.table, source)
    }

    /// For reading a target as patches of the source's rows.
    pub fn base_index(&self) -> Option<Arc<dyn BaseIndex>> {
        Some(Arc::new(IndexedBase { index: self.index.clone(), base: self.base.clone()? }))
    }
}

impl SourceIndex {
    #[inline]
    pub fn key(&self, row: u32) -> MemberKey<'_> {
        MemberKey { row: self.table.row(row as usize), places: &self.key }
    }

    #[inline]
    pub fn shard(&self, tag: Tag) -> &KeyIndex {
        &self.shards[scaled(tag.get(), self.shards.len())]
    }

    pub fn find(&self, tag: Tag, key: MemberKey) -> Option<u32> {
        self.shard(tag).find(tag, key, |row| self.key(row))
    }

    /// For each of some hundreds of keys, the first row with its tag, which nearly always has that key.
    #[inline]
    pub fn likely_rows<'k>(&self, keys: impl Iterator<Item = MemberKey<'k>>) -> Vec<Option<u32>> {
        let tags = keys.map(|key| key.tag().inspect(|&tag| self.shard(tag).prefetch(tag))).collect_vec();
        tags.into_iter().map(|tag| self.shard(tag?).likely(tag?)).collect()
    }
}

struct IndexedBase {
    index: SourceIndex,
    base: Base,
}

impl BaseIndex for IndexedBase {
    fn base(&self) -> Base {
        self.base.clone()
    }

    fn likely_rows(&self, rows: &[Row]) -> Vec<Option<u32>> {
        self.index.likely_rows(rows.iter().map(|&row| MemberKey { row, places: &self.index.key }))
    }
}

impl Shard {
    fn new<'a>(
        tags: &[Option<Tag>],
        number: usize,
        count: usize,
        key_of: &impl Fn(u32) -> MemberKey<'a>,
    ) -> Self {
        let is_own = |tag: &Tag| scaled(tag.get(), count) == number;
        let index = KeyIndex::with_capacity(tags.iter().flatten().copied().filter(is_own).count());
        let mut shard = Self { index, repeats: BTreeMap::new() };
        let mut own = Vec::new();
        for (first_row, tags) in (0..).step_by(CHUNK_ROWS).zip(tags.chunks(CHUNK_ROWS)) {
            // Whose a row is cannot be guessed, so every row is written and only the own ones are kept.
            own.resize(tags.len(), (0, Tag::MIN));
            let mut kept = 0;
            for (row, tag) in (first_row..).zip(tags) {
                own[kept] = (row, tag.unwrap_or(Tag::MIN));
                kept += usize::from(tag.as_ref().is_some_and(is_own));
            }
            for (at, &(row, tag)) in own[..kept].iter().enumerate() {
                own.get(at + AHEAD).inspect(|&&(_, coming)| shard.index.prefetch(coming));
                let first = *shard.index.find_or_add(tag, row, key_of);
                if first != row {
                    shard.repeats.entry(first).or_default().push(row);
                }
            }
        }
        shard
    }
}
