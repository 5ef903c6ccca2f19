//! The columns in which a member's stored versions and events differ from each other.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use itertools::Itertools;

use super::story::Difference;
use super::timeline::{Kind, Point, Sources, Timeline};
use crate::compare::masks::{Mask, MaskId, Masks};
use crate::table::Cell;

/// The rows of one member are numbered: its stored versions, and then its events.
pub struct Values<'a> {
    from: Sources<'a>,
    /// The row whose values each point has.
    pub of_point: Vec<usize>,
    /// Where each row differs from the member's loaded source row, if the join has found that already.
    from_loaded: Vec<Option<MaskId>>,
    /// The modelled cells of each row, which are read only if those masks do not tell.
    cells: Vec<Cell<'a>>,
    row: Vec<Cell<'a>>,
    mask: Mask,
    masks: &'a Mutex<Masks>,
    /// The masks that this core has seen, so that it seldom needs the lock.
    known: HashMap<Mask, MaskId>,
}

impl<'a> Values<'a> {
    pub fn new(from: Sources<'a>, masks: &'a Mutex<Masks>) -> Self {
        let (of_point, from_loaded, cells, row, known) = Default::default();
        Self {
            from,
            of_point,
            from_loaded,
            cells,
            row,
            mask: Mask::empty(from.spec.columns.len()),
            masks,
            known,
        }
    }

    /// Turns to another member.
    pub fn begin(&mut self, timeline: &Timeline, loaded: u32) {
        self.cells.clear();
        self.of_point.clear();
        self.from_loaded.clear();
        self.from_loaded
            .extend(timeline.stored.iter().map(|it| Some(self.from.versions[it.row as usize].differs)));
        for point in &timeline.points {
            if point.kind == Kind::Event {
                self.of_point.push(self.from_loaded.len());
                self.from_loaded
                    .push((point.row == loaded && !self.from.feed.keeps_nulls).then_some(MaskId::EMPTY));
            } else {
                self.of_point.push(point.last_started.unwrap_or_default());
            }
        }
    }

    pub fn difference(&mut self, timeline: &Timeline, point: &Point, own: usize) -> Difference {
        let held = timeline.held(point).filter(|it| it.is_live);
        match (point.kind, held.zip(point.last_started)) {
            (Kind::Event, Some((held, at))) if point.is_live => {
                Difference { in_kind: held.is_placeholder, in_values: self.between(timeline, at, own) }
            }
            (Kind::Event, held) => {
                Difference { in_kind: held.is_some() != point.is_live, ..Difference::default() }
            }
            _ => Difference::default(),
        }
    }

    #[inline]
    pub fn between(&mut self, timeline: &Timeline, a: usize, b: usize) -> MaskId {
        match (self.from_loaded[a], self.from_loaded[b]) {
            _ if a == b => MaskId::EMPTY,
            (Some(MaskId::EMPTY), Some(mask)) | (Some(mask), Some(MaskId::EMPTY)) => mask,
            _ => self.compared(timeline, a, &[b]),
        }
    }

    /// Where a row differs from any of these points.
    pub fn with_any(
        &mut self,
        timeline: &Timeline,
        row: usize,
        points: impl Iterator<Item = usize>,
    ) -> MaskId {
        match points.at_most_one() {
            Ok(only) => only.map_or(MaskId::EMPTY, |at| self.between(timeline, row, self.of_point[at])),
            Err(several) => self.compared(timeline, row, &several.map(|at| self.of_point[at]).collect_vec()),
        }
    }

    fn compared(&mut self, timeline: &Timeline, row: usize, others: &[usize]) -> MaskId {
        if self.cells.is_empty() {
            self.read(timeline);
        }
        let columns = &self.from.spec.columns;
        let cells = |row: usize| &self.cells[row * columns.len()..][..columns.len()];
        self.mask.clear();
        for &other in others {
            let pairs = columns.iter().zip(cells(row).iter().zip(cells(other)));
            let differing =
                pairs.positions(|(it, (a, b))| it.source.field.is_some() && !it.source.same(*a, *b));
            differing.for_each(|at| self.mask.insert(at));
        }
        self.known.get(&self.mask).copied().unwrap_or_else(|| {
            let id = self.masks.lock().unwrap_or_else(PoisonError::into_inner).intern(&self.mask);
            self.known.insert(self.mask.clone(), id);
            id
        })
    }

    fn read(&mut self, timeline: &Timeline) {
        let Sources { spec, feed, source, target, .. } = self.from;
        for version in &timeline.stored {
            self.row.clear();
            self.row.extend(target.row(version.row as usize).cells());
            self.cells.extend(spec.columns.iter().map(|column| column.target.in_cells(&self.row)));
        }
        for (at, point) in timeline.points.iter().enumerate().filter(|(_, it)| it.kind == Kind::Event) {
            self.row.clear();
            self.row
                .extend(point.is_live.then(|| source.row(point.row as usize).cells()).into_iter().flatten());
            let earlier = at
                .checked_sub(1)
                .filter(|_| feed.keeps_nulls)
                .map(|at| self.of_point[at] * spec.columns.len());
            for (at, column) in spec.columns.iter().enumerate() {
                let cell = column.source.in_cells(&self.row).or_else(|| self.cells[earlier? + at]);
                self.cells.push(cell);
            }
        }
    }
}
