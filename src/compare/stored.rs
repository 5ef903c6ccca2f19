//! One pass over the target: each row's housekeeping, its source row, and the columns in which they differ.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;
use rayon::prelude::*;

use super::differ::Differ;
use super::key::MemberKey;
use super::lookalike::Cosmetic;
use super::masks::{MaskId, Masks};
use super::member_id::MemberId;
use super::repeats::Fate;
use super::sample::RowSample;
use super::source::Incoming;
use super::spec::CompareSpec;
use super::time::{Micros, micros};
use super::tuning::{BATCH_ROWS, CHUNK_ROWS};
use crate::model::{FlagValues, NO_DLT_LOAD};
use crate::table::{Cell, Row, Table};

/// A row of the target.
#[derive(Clone, Copy, Debug, Default)]
pub struct Version {
    /// `NO_START` for NULL.
    pub start: Micros,
    /// `NO_END` for NULL.
    pub end: Micros,
    /// The columns in which it differs from its source row.
    pub differs: MaskId,
    pub(super) standing: Standing,
    pub is_current: bool,
    pub is_deleted: bool,
    pub is_inferred: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Standing {
    /// The unknown member and its like.
    #[default]
    NoMember,
    Sound,
    /// It has a cell that cannot be used.
    Bad,
}

/// In place of a row's or a member's number.
pub(super) const NONE: u32 = u32::MAX;

impl Version {
    pub(super) const NO_START: Micros = Micros::MIN;
    pub(super) const NO_END: Micros = Micros::MAX;

    pub fn is_member(&self) -> bool {
        self.standing != Standing::NoMember
    }
}

/// Target rows, in order.
#[derive(Debug, Default)]
pub struct StoredNotes {
    /// By field and reason, the rows with a housekeeping cell that cannot be used.
    pub unusable: BTreeMap<(usize, &'static str), RowSample>,
    /// By column, the current rows whose text differs from the source's in little more than looks.
    pub cosmetic: BTreeMap<(Cosmetic, usize), RowSample>,
    /// The current rows that have a NULL where the source has a value.
    pub nulls_with_values: RowSample,
    /// The current rows of a table of dlt's that the generated load wrote.
    pub not_from_dlt: RowSample,
    /// Each of those rows with its source row.
    pub cosmetic_sources: Vec<(u32, u32)>,
    /// The rows that have no source row, but whose key may resemble that of this one.
    pub(super) near_rows: Vec<(u32, u32)>,
    pub(super) surrogate_keys: KeyRun,
    /// A target row and a source row whose keys differ only in looks.
    pub lookalikes: Vec<(u32, u32)>,
    /// The members that the source lacks, but whose key some source row's may resemble.
    pub near_misses: Vec<MemberId>,
}

/// The surrogate keys of some rows. Most tables are exported in their order, and then none can repeat.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct KeyRun {
    /// The first and the highest.
    pub range: Option<(i64, i64)>,
    pub is_unsorted: bool,
}

impl KeyRun {
    #[inline]
    fn absorb(&mut self, next: Self) {
        let Some((first, highest)) = next.range else { return };
        self.is_unsorted |= next.is_unsorted || self.range.is_some_and(|(_, so_far)| first <= so_far);
        self.range =
            Some(self.range.map_or((first, highest), |(first, so_far)| (first, so_far.max(highest))));
    }
}

/// Returns each row's version, and its source row or `NONE`.
pub fn scan(
    spec: &CompareSpec,
    incoming: &Incoming,
    target: &Table,
    masks: &Mutex<Masks>,
) -> (Vec<Version>, Vec<u32>, StoredNotes) {
    let (mut versions, mut source_rows) = (Vec::new(), vec![0; target.len()]);
    versions.par_extend(rayon::iter::repeat_n(Version::default(), target.len()).with_min_len(CHUNK_ROWS));
    let scan_chunk = |(at, (chunk, source_rows)): (usize, (&mut [Version], &mut [u32]))| {
        let scan = Scan::new(spec, incoming, target).run(at * CHUNK_ROWS, chunk, source_rows);
        let renumber = masks.lock().unwrap_or_else(PoisonError::into_inner).absorb(&scan.masks);
        chunk.iter_mut().for_each(|version| version.differs = renumber(version.differs));
        scan.notes
    };
    let chunks = versions.par_chunks_mut(CHUNK_ROWS).zip(source_rows.par_chunks_mut(CHUNK_ROWS));
    let scanned: Vec<StoredNotes> = chunks.enumerate().map(scan_chunk).collect();

    let mut notes = StoredNotes::default();
    for chunk in scanned {
        notes.not_from_dlt.absorb(chunk.not_from_dlt);
        notes.nulls_with_values.absorb(chunk.nulls_with_values);
        notes.cosmetic_sources.extend(chunk.cosmetic_sources);
        notes.near_rows.extend(chunk.near_rows);
        notes.surrogate_keys.absorb(chunk.surrogate_keys);
        for (kind, sample) in chunk.unusable {
            notes.unusable.entry(kind).or_default().absorb(sample);
        }
        for (kind, sample) in chunk.cosmetic {
            notes.cosmetic.entry(kind).or_default().absorb(sample);
        }
    }
    for &row in target.flaws.iter().flat_map(|flaws| &flaws.bad) {
        let version = &mut versions[row as usize];
        if version.is_member() {
            version.standing = Standing::Bad;
        }
    }
    (versions, source_rows, notes)
}

struct Scan<'a> {
    spec: &'a CompareSpec,
    incoming: &'a Incoming,
    target: &'a Table,
    /// Whether the target's patches are of this source's rows, and so say where the two differ.
    trusts_patches: bool,
    differ: Differ<'a>,
    masks: Masks,
    notes: StoredNotes,
    cells: Vec<Cell<'a>>,
}

impl<'a> Scan<'a> {
    fn new(spec: &'a CompareSpec, incoming: &'a Incoming, target: &'a Table) -> Self {
        let differ = Differ::new(spec, |column| column.source);
        Self {
            spec,
            incoming,
            target,
            trusts_patches: differ.is_aligned && target.has_base(&incoming.index.table, spec.columns.len()),
            differ,
            masks: Masks::new(spec.columns.len()),
            notes: StoredNotes::default(),
            cells: vec![None; target.fields.len()],
        }
    }

    fn run(mut self, first_row: usize, versions: &mut [Version], source_rows: &mut [u32]) -> Self {
        let (mut rows, mut batch) = (self.target.rows_from(first_row), Vec::with_capacity(BATCH_ROWS));
        for first in (0..versions.len()).step_by(BATCH_ROWS) {
            batch.clear();
            batch.extend(rows.by_ref().take(BATCH_ROWS.min(versions.len() - first)));
            let unknown = batch.iter().filter(|&&row| self.base_row(row).is_none()).map(|&row| self.key(row));
            let mut probed = self.incoming.index.likely_rows(unknown).into_iter();
            let unread = |&row: &Row| match self.base_row(row) {
                Some(base_row) => (!row.equals_base()).then_some(base_row),
                None => probed.next().flatten(),
            };
            let likely = batch.iter().map(unread).collect_vec();
            for (at, incoming) in self.incoming.index.table.fetched(&likely).enumerate() {
                let (version, source_row) =
                    self.version((first_row + first + at) as u32, batch[at], likely[at].zip(incoming));
                versions[first + at] = version;
                source_rows[first + at] = source_row.filter(|_| version.is_member()).unwrap_or(NONE);
            }
        }
        self
    }

    /// The source row that a stored one is a patch of, if that row is loaded.
    #[inline]
    fn base_row(&self, stored: Row) -> Option<u32> {
        stored
            .base_row()
            .filter(|&row| self.trusts_patches && self.incoming.fates[row as usize] == Fate::Loaded)
    }

    #[inline]
    fn key(&self, stored: Row<'a>) -> MemberKey<'a> {
        MemberKey { row: stored, places: &self.spec.target_key }
    }

    /// `likely` is a source row that nearly always has the stored row's key.
    #[inline]
    fn version(
        &mut self,
        row: u32,
        stored: Row<'a>,
        likely: Option<(u32, Row<'a>)>,
    ) -> (Version, Option<u32>) {
        let first_read = if self.differ.is_aligned { self.spec.columns.len() } else { 0 };
        split(stored.cells_from(first_read), &mut self.cells[first_read..]);
        if likely.is_none()
            && let Some(base_row) = self.base_row(stored)
        {
            return (self.housekeeping(row, true), Some(base_row));
        }
        let (key, places) = (self.key(stored), &self.spec.source_key);
        let found = likely.filter(|&(_, row)| key == MemberKey { row, places });
        let version = self.housekeeping(row, found.is_some() || key.cells().all(|cell| cell.is_some()));
        if !version.is_member() || likely.is_none() {
            return (version, None);
        }
        let Some((source_row, incoming)) = found.or_else(|| self.look_up(row, key)) else {
            return (version, None);
        };
        let mut has_null = false;
        let mask = self.differ.mask(stored, incoming, |at, old, new| {
            has_null |= old.is_none();
            if version.is_current
                && self.spec.columns[at].value_type.is_text()
                && let Some(kind) = Cosmetic::between(old, new)
            {
                self.notes.cosmetic.entry((kind, at)).or_default().note(row);
                self.notes.cosmetic_sources.push((row, source_row));
            }
        });
        if has_null && version.is_current {
            self.notes.nulls_with_values.note(row);
        }
        (Version { differs: self.masks.intern(mask), ..version }, Some(source_row))
    }

    #[cold]
    fn look_up(&mut self, row: u32, key: MemberKey) -> Option<(u32, Row<'a>)> {
        let (index, tag) = (&self.incoming.index, key.tag()?);
        if let Some(found) = index.find(tag, key) {
            return Some((found, index.table.row(found as usize)));
        }
        // Among a million keys some tags meet by chance, and every flip would then look into them.
        let near = index.shard(tag).likely(tag)?;
        let may_be_alike = index.shard(tag).is_shared(tag) || key.looks_like(index.key(near));
        self.notes.near_rows.extend(may_be_alike.then_some((row, near)));
        None
    }

    #[inline]
    fn housekeeping(&mut self, row: u32, has_key: bool) -> Version {
        let CompareSpec { stored, flags: [current, deleted, inferred], .. } = self.spec;
        let cell = |field: Option<usize>| self.cells[field?];
        let is_set = |field, flag: &FlagValues| cell(field) == Some(flag.yes.as_bytes());
        let is_stray = |field, flag: &FlagValues| {
            cell(field).is_some_and(|text| {
                text != flag.yes.as_bytes() && Some(text) != flag.no.as_ref().map(String::as_bytes)
            })
        };
        let key_cell = cell(stored.surrogate_key);
        let surrogate_key = key_cell.and_then(atoi::atoi::<i64>);
        let start = match stored.start {
            Some(_) => cell(stored.start).and_then(micros).unwrap_or(Version::NO_START),
            None => self.spec.earliest_start,
        };
        let end = cell(stored.end).and_then(micros).unwrap_or(Version::NO_END);

        let is_member =
            has_key && surrogate_key.is_none_or(|key| key >= 0 && Some(key) != self.spec.unknown_key);
        let number = surrogate_key.unwrap_or_default();
        self.notes.surrogate_keys.absorb(KeyRun { range: Some((number, number)), is_unsorted: false });

        let mut version = Version {
            start,
            end,
            standing: if is_member { Standing::Sound } else { Standing::NoMember },
            is_current: if stored.current.is_some() {
                is_set(stored.current, current)
            } else {
                end >= self.spec.open_end.unwrap_or(Version::NO_END)
            },
            is_deleted: is_set(stored.deleted, deleted),
            is_inferred: is_set(stored.inferred, inferred),
            ..Version::default()
        };

        if version.is_current && cell(stored.dlt_load_id) == Some(NO_DLT_LOAD.as_bytes()) {
            self.notes.not_from_dlt.note(row);
        }
        let mut check = |field: Option<usize>, is_faulty: bool, why| {
            if is_faulty
                && is_member
                && let Some(field) = field
            {
                version.standing = Standing::Bad;
                note_unusable(&mut self.notes, field, why, row);
            }
        };
        let is_too_fine =
            start != Version::NO_START && start % self.spec.unit != 0 && !self.spec.allows_finer_starts;
        check(stored.surrogate_key, key_cell.is_none(), "a surrogate key cannot be NULL");
        check(stored.start, is_too_fine, "it is finer than `timeline.grain`");
        check(stored.start, start == Version::NO_START && cell(stored.start).is_some(), "it is not a date");
        check(stored.end, end == Version::NO_END && cell(stored.end).is_some(), "it is not a date");
        check(
            stored.current,
            is_stray(stored.current, current),
            "it is not one of `housekeeping.current_values`",
        );
        check(stored.deleted, is_stray(stored.deleted, deleted), "it is not one of the flag's `values`");
        check(stored.inferred, is_stray(stored.inferred, inferred), "it is not one of the flag's `values`");
        version
    }
}

#[cold]
fn note_unusable(notes: &mut StoredNotes, field: usize, why: &'static str, row: u32) {
    notes.unusable.entry((field, why)).or_default().note(row);
}

#[inline]
fn split<'a>(cells: impl Iterator<Item = Cell<'a>>, into: &mut [Cell<'a>]) {
    into.iter_mut().zip(cells).for_each(|(slot, cell)| *slot = cell);
}
