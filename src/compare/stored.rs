//! One pass over the target: each row's housekeeping, its source row, and the columns in which they differ.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::differ::Differ;
use super::key::{MemberKey, Tag};
use super::lookalike::Cosmetic;
use super::masks::{MaskId, Masks};
use super::member_id::MemberId;
use super::sample::RowSample;
use super::source::Incoming;
use super::spec::CompareSpec;
use super::time::{Micros, micros};
use crate::model::{FlagValues, NO_DLT_LOAD};
use crate::table::{Cell, Row, Table};

use super::tuning::{AHEAD, BATCH_ROWS, CHUNK_ROWS};

/// A row of the target.
#[derive(Clone, Copy, Debug, Default)]
pub struct Version {
    /// `NO_START` for NULL.
    pub start: Micros,
    /// `NO_END` for NULL.
    pub end: Micros,
    pub surrogate_key: i64,
    /// The columns in which it differs from its source row.
    pub differs: MaskId,
    pub(super) source_row: Option<u32>,
    /// False for the unknown member and its like.
    pub is_member: bool,
    pub is_current: bool,
    pub is_deleted: bool,
    pub is_inferred: bool,
    pub(super) is_bad: bool,
}

impl Version {
    pub(super) const NO_START: Micros = Micros::MIN;
    pub(super) const NO_END: Micros = Micros::MAX;

    pub fn source_row(&self) -> Option<usize> {
        self.source_row.map(|row| row as usize)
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
    /// A target row and a source row whose keys differ only in looks.
    pub lookalikes: Vec<(u32, u32)>,
    /// The members that the source lacks, but whose key some source row's may resemble.
    pub near_misses: Vec<MemberId>,
}

pub fn scan(
    spec: &CompareSpec,
    incoming: &Incoming,
    target: &Table,
    masks: &Mutex<Masks>,
) -> (Vec<Version>, StoredNotes) {
    let mut versions = Vec::new();
    versions.par_extend(rayon::iter::repeat_n(Version::default(), target.len()).with_min_len(CHUNK_ROWS));
    let scan_chunk = |(at, chunk): (usize, &mut [Version])| {
        let scan = Scan::new(spec, incoming, target).run(at * CHUNK_ROWS, chunk);
        let renumber = masks.lock().unwrap_or_else(PoisonError::into_inner).absorb(&scan.masks);
        chunk.iter_mut().for_each(|version| version.differs = renumber(version.differs));
        scan.notes
    };
    let scanned: Vec<StoredNotes> = versions.par_chunks_mut(CHUNK_ROWS).enumerate().map(scan_chunk).collect();

    let mut notes = StoredNotes::default();
    for StoredNotes { unusable, cosmetic, nulls_with_values, not_from_dlt, .. } in scanned {
        notes.not_from_dlt.absorb(not_from_dlt);
        notes.nulls_with_values.absorb(nulls_with_values);
        for (kind, sighting) in unusable {
            notes.unusable.entry(kind).or_default().absorb(sighting);
        }
        for (kind, sighting) in cosmetic {
            notes.cosmetic.entry(kind).or_default().absorb(sighting);
        }
    }
    for &row in target.flaws.iter().flat_map(|flaws| &flaws.bad) {
        versions[row as usize].is_bad = true;
    }
    (versions, notes)
}

/// A target row on its way to its source row.
#[derive(Clone, Copy)]
struct Probe<'a> {
    stored: Row<'a>,
    tag: Option<Tag>,
    /// The first source row with that tag, which is nearly always the one with that key.
    likely: Option<u32>,
    /// That row's cells; without one, the target row's own.
    incoming: Row<'a>,
}

struct Scan<'a> {
    spec: &'a CompareSpec,
    incoming: &'a Incoming<'a>,
    target: &'a Table,
    differ: Differ<'a>,
    masks: Masks,
    notes: StoredNotes,
    cells: Vec<Cell<'a>>,
}

impl<'a> Scan<'a> {
    fn new(spec: &'a CompareSpec, incoming: &'a Incoming<'a>, target: &'a Table) -> Self {
        Self {
            spec,
            incoming,
            target,
            differ: Differ::new(spec, |column| column.source),
            masks: Masks::new(spec.columns.len()),
            notes: StoredNotes::default(),
            cells: vec![None; target.fields.len()],
        }
    }

    /// Each pass over a batch starts to fetch what the next one reads, so that none waits for memory.
    fn run(mut self, first_row: usize, versions: &mut [Version]) -> Self {
        let (mut rows, mut batch) = (self.target.rows_from(first_row), Vec::with_capacity(BATCH_ROWS));
        for (first_row, versions) in (first_row..).step_by(BATCH_ROWS).zip(versions.chunks_mut(BATCH_ROWS)) {
            batch.clear();
            for stored in rows.by_ref().take(versions.len()) {
                let tag = self.key(stored).tag().inspect(|&tag| self.incoming.index_of(tag).prefetch(tag));
                batch.push(Probe { stored, tag, likely: None, incoming: stored });
            }
            for probe in &mut batch {
                probe.likely = probe.tag.and_then(|tag| self.incoming.index_of(tag).likely(tag));
                probe.likely.inspect(|&row| self.incoming.table.prefetch_place(row as usize));
            }
            for probe in &mut batch {
                probe.incoming = probe.likely.map_or(probe.stored, |row| self.incoming.key(row).row);
            }
            batch.iter().take(AHEAD).for_each(|probe| probe.incoming.prefetch());
            for (at, version) in versions.iter_mut().enumerate() {
                batch.get(at + AHEAD).inspect(|coming| coming.incoming.prefetch());
                *version = self.version((first_row + at) as u32, batch[at]);
            }
        }
        self
    }

    #[inline]
    fn key(&self, stored: Row<'a>) -> MemberKey<'a> {
        MemberKey { row: stored, places: &self.spec.target_key }
    }

    #[inline]
    fn version(&mut self, row: u32, Probe { stored, tag, likely, incoming }: Probe<'a>) -> Version {
        if likely.is_some() && self.split_if_equal(stored, incoming) {
            let version = self.housekeeping(row, true);
            return Version { source_row: likely.filter(|_| version.is_member), ..version };
        }
        split(stored.cells(), &mut self.cells);
        let (version, key) = (self.housekeeping(row, tag.is_some()), self.key(stored));
        let Some((tag, likely)) = tag.zip(likely).filter(|_| version.is_member) else { return version };
        let found = match key == (MemberKey { row: incoming, places: &self.spec.source_key }) {
            true => Some((likely, incoming)),
            false => self.incoming.index_of(tag).unlikely(key).map(|row| (row, self.incoming.key(row).row)),
        };
        let Some((source_row, incoming)) = found else { return version };
        let mut has_null = false;
        let mask = self.differ.mask(stored, incoming, |at, old, new| {
            has_null |= old.is_none();
            if version.is_current
                && self.spec.columns[at].value_type.is_text()
                && let Some(kind) = Cosmetic::between(old, new)
            {
                self.notes.cosmetic.entry((kind, at)).or_default().note(row);
            }
        });
        if has_null && version.is_current {
            self.notes.nulls_with_values.note(row);
        }
        Version { source_row: Some(source_row), differs: self.masks.intern(mask), ..version }
    }

    /// Most rows have not changed, and one comparison of bytes shows it. Only their housekeeping is split.
    #[inline]
    fn split_if_equal(&mut self, row: Row<'a>, incoming: Row) -> bool {
        if !self.differ.is_aligned {
            return false;
        }
        let (modelled, fields) = (self.spec.columns.len(), self.incoming.table.fields.len());
        let incoming = if fields > modelled { incoming.leading(modelled) } else { incoming };
        row.after(incoming).map(|rest| split(rest, &mut self.cells[modelled..])).is_some()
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

        let mut version = Version {
            start,
            end,
            surrogate_key: surrogate_key.unwrap_or_default(),
            is_member: has_key
                && surrogate_key.is_none_or(|key| key >= 0 && Some(key) != self.spec.unknown_key),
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
        let is_member = version.is_member;
        let mut check = |field: Option<usize>, is_faulty: bool, why| {
            if is_faulty
                && is_member
                && let Some(field) = field
            {
                version.is_bad = true;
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
