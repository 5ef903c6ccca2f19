//! Finds the damaged members, so that the repair needs to run on those alone. It mends nothing.

use std::borrow::Cow;
use std::cmp::Ordering;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use rayon::prelude::*;
use strum::VariantArray;

use crate::compare::{Comparison, MemberId, Micros, Place, Version, cut, micros, micros_of};
use crate::model::{End, HousekeepingColumn, Model};
use crate::sql::Repairs;
use crate::table::Row;

const MEMBERS_ON_A_CORE: usize = 8_192;

/// Something that is wrong with a stored row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, VariantArray)]
pub enum Defect {
    /// It ends after the next version has started.
    Overlap,
    /// It is current, as is a later version, in a table without an interval.
    TwoCurrent,
    Flag,
    Empty,
    OpenEnd,
    Number,
    /// It ends before the next version starts.
    Gap,
    /// It has the tracked values of the version before it.
    Identical,
    /// The next version starts with it.
    SameStart,
    /// Its surrogate key is NULL, or is another row's too.
    RepeatedKey,
}

impl Defect {
    /// Whether a repair is to fix it, or else to list it.
    pub fn is_wanted(self, asked: Repairs) -> bool {
        match self {
            Self::Gap => asked.close_gaps,
            Self::Identical => asked.merge_identical,
            _ => true,
        }
    }
}

pub struct Inspector<'a> {
    model: &'a Model,
    pub(super) comparison: &'a Comparison,
    pub(super) has_interval: bool,
    flag: Option<Place>,
    number: Option<usize>,
    tracked: Vec<Place>,
    open_from: Micros,
    open_end: Micros,
    badly_keyed: HashSet<u32>,
}

impl<'a> Inspector<'a> {
    pub fn new(model: &'a Model, comparison: &'a Comparison) -> Self {
        use HousekeepingColumn::{Current, SurrogateKey, ValidFrom, ValidTo, Version};
        let (target, timeline) = (&comparison.target, &model.timeline);
        let field = |purpose| target.position(model.housekeeping.name(purpose)?);
        let columns = model.columns.iter().zip(&comparison.spec.columns);
        // The audit has looked for repeated numbers, and the scan for NULL.
        let has_sound_keys = model.housekeeping.numbered_key().is_some()
            && comparison.audit.repeated_keys.count == 0
            && comparison.stored_notes.unusable.keys().all(|&(at, _)| Some(at) != field(SurrogateKey));
        let doubtful_keys = field(SurrogateKey).filter(|_| !has_sound_keys);
        Self {
            model,
            comparison,
            has_interval: field(ValidFrom).and(field(ValidTo)).is_some(),
            flag: field(Current).map(|at| Place { trim: target.fields[at].trim, ..Place::exact(Some(at)) }),
            number: field(Version),
            tracked: columns
                .filter(|(column, _)| model.sets_versions_apart(column))
                .map(|(_, it)| it.target)
                .collect(),
            open_from: micros_of(timeline.any_open_from()),
            open_end: timeline.open_end_text().and_then(|end| micros(end.as_bytes())).unwrap_or(Micros::MAX),
            badly_keyed: doubtful_keys.map(|at| badly_keyed(comparison, at)).unwrap_or_default(),
        }
    }

    /// In the comparison's order.
    pub fn members_with(&self, wanted: &[Defect]) -> Vec<MemberId> {
        let members =
            self.comparison.members().filter(|_| self.model.housekeeping.keeps_history()).collect_vec();
        let has_any =
            |&member: &MemberId| self.defects(member).iter().any(|(_, defect)| wanted.contains(defect));
        members.into_par_iter().with_min_len(MEMBERS_ON_A_CORE).filter(has_any).collect()
    }

    /// Each with its row of the target.
    pub fn defects(&self, member: MemberId) -> Vec<(u32, Defect)> {
        let (rows, mut found) = (self.in_order(member), Vec::new());
        let mut note = |row: u32, defect: Defect, holds: bool| found.extend(holds.then_some((row, defect)));
        let live = || rows.iter().copied().filter(|&row| !self.is_empty(row));
        let last = live().rfind(|&row| self.has_interval || self.version(row).is_current);
        for (&row, place) in rows.iter().zip(1..) {
            let (version, is_last) = (self.version(row), Some(row) == last);
            note(row, Defect::RepeatedKey, self.badly_keyed.contains(&row));
            note(row, Defect::Empty, self.is_empty(row));
            note(row, Defect::Number, self.number.is_some() && self.number(row) != Some(place));
            if self.has_interval {
                let is_open = is_last && self.is_open(version.end);
                note(row, Defect::OpenEnd, is_open && version.end != self.open_end);
                note(row, Defect::Flag, !self.is_flagged(row, is_open));
            } else {
                note(row, Defect::TwoCurrent, version.is_current && !is_last);
            }
        }
        for (earlier, later) in live().tuple_windows() {
            let joint = self.joint(earlier, later).filter(|_| self.has_interval);
            joint.inspect(|&defect| note(earlier, defect, true));
            note(later, Defect::Identical, joint != Some(Defect::Gap) && self.agree(earlier, later));
        }
        found
    }

    /// A member's rows, the earliest first. Their numbers count where nothing else tells.
    pub(super) fn in_order(&self, member: MemberId) -> Cow<'a, [u32]> {
        let rows = self.comparison.target_rows(member);
        let interval = |row: u32| (self.version(row).start, self.version(row).end);
        let rank =
            |&row: &u32| (interval(row), self.comparison.surrogate_key(row as usize), self.number(row));
        match rows.is_sorted_by(|&a, &b| interval(a) < interval(b)) {
            true => rows.into(),
            false => rows.iter().copied().sorted_by_cached_key(rank).collect(),
        }
    }

    pub(super) fn version(&self, row: u32) -> &Version {
        &self.comparison.versions[row as usize]
    }

    fn cells(&self, row: u32) -> Row<'a> {
        self.comparison.target.row(row as usize)
    }

    pub(super) fn number(&self, row: u32) -> Option<i64> {
        atoi::atoi(self.cells(row).cell(self.number?)?)
    }

    pub(super) fn flag(&self, row: u32) -> Option<&'a [u8]> {
        self.flag?.in_row(self.cells(row))
    }

    fn is_flagged(&self, row: u32, is_current: bool) -> bool {
        let expected = self.model.housekeeping.current_values.text(is_current);
        self.flag.is_none() || self.flag(row) == expected.map(str::as_bytes)
    }

    fn has_room(&self, start: Micros, end: Micros) -> bool {
        start < end || (start == end && self.model.timeline.end == End::Inclusive)
    }

    pub(super) fn is_empty(&self, row: u32) -> bool {
        self.has_interval && !self.has_room(self.version(row).start, self.version(row).end)
    }

    pub(super) fn is_open(&self, end: Micros) -> bool {
        end >= self.open_from
    }

    /// What is wrong with the way in which one version ends and the next starts.
    fn joint(&self, earlier: u32, later: u32) -> Option<Defect> {
        let (timeline, earlier, next_start) =
            (&self.model.timeline, self.version(earlier), self.version(later).start);
        if next_start == earlier.start {
            return Some(Defect::SameStart);
        }
        let due_end = timeline.gap().map_or(next_start, |gap| {
            cut(next_start, timeline.grain.unit().as_micros() as Micros)
                - gap.duration().as_micros() as Micros
        });
        match earlier.end.cmp(&due_end) {
            _ if !self.has_room(earlier.start, due_end) => Some(Defect::SameStart),
            Ordering::Equal => None,
            Ordering::Less if !self.is_open(earlier.end) => Some(Defect::Gap),
            _ => Some(Defect::Overlap),
        }
    }

    fn agree(&self, a: u32, b: u32) -> bool {
        let state = |row| (self.version(row).is_deleted, self.version(row).is_inferred);
        let is_same = |place: &Place| place.same(place.in_row(self.cells(a)), place.in_row(self.cells(b)));
        state(a) == state(b) && self.tracked.iter().all(is_same)
    }
}

/// The rows whose key in this field is NULL or repeated.
fn badly_keyed(comparison: &Comparison, field: usize) -> HashSet<u32> {
    let (mut first_rows, mut rows) = (HashMap::default(), HashSet::default());
    for (row, key) in (0..).zip(comparison.target.rows().map(|row| row.cell(field))) {
        let first = *first_rows.entry(key).or_insert(row);
        rows.extend([first, row].into_iter().filter(|_| first != row || key.is_none()));
    }
    rows
}
