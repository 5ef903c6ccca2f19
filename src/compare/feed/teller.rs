//! Compares the values along a member's timeline, and so makes its story.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::story::{Difference, Step, Story};
use super::timeline::{Kind, Point, Sources, Timeline};
use crate::compare::masks::{Mask, MaskId, Masks};
use crate::compare::spec::Compared;
use crate::compare::time::cut;
use crate::rules::Stop;
use crate::table::Cell;

pub struct Teller<'a> {
    from: Sources<'a>,
    timeline: Timeline,
    values: Values<'a>,
}

/// The modelled cells of each stored version, and then of each event.
struct Values<'a> {
    cells: Vec<Cell<'a>>,
    columns: &'a [Compared],
    width: usize,
    /// Where each point's cells are, counted in rows.
    of_point: Vec<usize>,
    row: Vec<Cell<'a>>,
    mask: Mask,
    masks: &'a Mutex<Masks>,
    /// The masks that this core has seen, so that it seldom needs the lock.
    known: HashMap<Mask, MaskId>,
}

impl<'a> Teller<'a> {
    pub(in crate::compare) fn new(from: Sources<'a>, masks: &'a Mutex<Masks>) -> Self {
        let width = from.spec.columns.len();
        let (cells, of_point, row, known) = Default::default();
        let values = Values {
            cells,
            columns: &from.spec.columns,
            width,
            of_point,
            row,
            mask: Mask::empty(width),
            masks,
            known,
        };
        Self { from, timeline: Timeline::default(), values }
    }

    /// Returns the columns in which the latest version differs from the member's newest values.
    pub fn tell(&mut self, events: &[u32], rows: &[u32], story: &mut Story) -> MaskId {
        let Self { from, timeline, values } = self;
        timeline.lay_out(*from, events, rows);
        values.read(*from, timeline);
        story.fault = timeline.fault;
        story.was_stored = !rows.is_empty();
        story.was_live = timeline.stored.iter().any(|it| it.is_current && it.is_live);
        story.steps.clear();
        story.old_events.clear();
        story.from_newest.clear();

        let (mut prior, mut last_held) = (None, None);
        for (at, point) in timeline.points.iter().enumerate().filter(|(_, it)| it.stands || it.wins) {
            let (own, held) = (values.of_point[at], timeline.held(point));
            let from_held = values.difference(timeline, point, own);
            story.old_events.extend(point.is_old.then_some(from_held));
            if !point.stands {
                continue;
            }
            let from_prior = point.is_live.then(|| prior.replace(own)).flatten();
            let (is_event, started) =
                (point.kind == Kind::Event, point.last_started.map(|it| &timeline.stored[it]));
            story.steps.push(Step {
                from_held,
                from_prior: from_prior.map_or(MaskId::EMPTY, |prior| values.between(prior, own)),
                is_live: point.is_live,
                is_gap: point.kind == Kind::Gap,
                is_boundary: started
                    .is_some_and(|it| it.starts == point.unit || it.closes == Some(point.unit)),
                is_fresh: is_event && !point.is_old && held.is_none_or(|it| point.time > it.known_at),
                is_news: is_event && held.is_some_and(|it| point.time >= it.known_at),
                opens_held: held.is_some_and(|it| last_held.replace(it.row) != Some(it.row)),
                is_known_to_held: held.is_some_and(|it| point.unit <= cut(it.known_at, from.spec.unit)),
                held_is_live: held.is_some_and(|it| it.is_live && !it.is_placeholder),
                held_is_current: held.is_some_and(|it| it.is_current),
            });
        }
        self.compare_with_newest(story)
    }

    /// Why the load cannot close a member that a snapshot lacks, if it would.
    pub fn fault_in_closing(&mut self, rows: &[u32]) -> Option<Stop> {
        self.from.feed.on_delete?;
        self.timeline.lay_out(self.from, &[], rows);
        self.timeline.fault
    }

    fn compare_with_newest(&mut self, story: &mut Story) -> MaskId {
        let Self { timeline, values, .. } = self;
        let with_values =
            || timeline.stored.iter().enumerate().filter(|(_, it)| it.is_live && !it.is_placeholder);
        let applied = || {
            let points = timeline.points.iter().enumerate();
            points.filter(|(_, it)| it.kind == Kind::Event && it.stands && it.is_live)
        };
        let origin = with_values().next_back().map(|(at, _)| at);
        values.mask.clear();
        if let Some(origin) = origin.or_else(|| applied().next().map(|(at, _)| values.of_point[at])) {
            applied().for_each(|(at, _)| values.note_differences(origin, values.of_point[at]));
        }
        story.from_origin = values.interned();

        let values_at = with_values().map(|(_, it)| it.known_at).max();
        let Some((newest, _)) = applied().rfind(|(_, it)| Some(it.time) >= values_at) else {
            return MaskId::EMPTY;
        };
        let mut from_latest = MaskId::EMPTY;
        for (at, version) in timeline.stored.iter().enumerate() {
            from_latest = values.between(at, values.of_point[newest]);
            story
                .from_newest
                .extend((from_latest != MaskId::EMPTY).then_some((from_latest, version.is_current)));
        }
        from_latest
    }
}

impl<'a> Values<'a> {
    fn read(&mut self, Sources { spec, feed, source, target, .. }: Sources<'a>, timeline: &Timeline) {
        self.cells.clear();
        self.of_point.clear();
        for version in &timeline.stored {
            self.row.clear();
            self.row.extend(target.row(version.row as usize).cells());
            self.cells.extend(spec.columns.iter().map(|column| column.target.in_cells(&self.row)));
        }
        for point in &timeline.points {
            if point.kind != Kind::Event {
                self.of_point.push(point.last_started.unwrap_or_default());
                continue;
            }
            self.row.clear();
            self.row
                .extend(point.is_live.then(|| source.row(point.row as usize).cells()).into_iter().flatten());
            let earlier = self.of_point.last().filter(|_| feed.keeps_nulls).map(|at| at * self.width);
            self.of_point.push(self.cells.len() / self.width);
            for (at, column) in spec.columns.iter().enumerate() {
                let cell = column.source.in_cells(&self.row).or_else(|| self.cells[earlier? + at]);
                self.cells.push(cell);
            }
        }
    }

    fn difference(&mut self, timeline: &Timeline, point: &Point, own: usize) -> Difference {
        let held = timeline.held(point).filter(|it| it.is_live);
        match (point.kind, held.zip(point.last_started)) {
            (Kind::Event, Some((held, at))) if point.is_live => {
                Difference { in_kind: held.is_placeholder, in_values: self.between(at, own) }
            }
            (Kind::Event, held) => {
                Difference { in_kind: held.is_some() != point.is_live, ..Difference::default() }
            }
            _ => Difference::default(),
        }
    }

    fn note_differences(&mut self, a: usize, b: usize) {
        let [a, b] = [a, b].map(|row| &self.cells[row * self.width..][..self.width]);
        (0..self.width)
            .filter(|&at| !self.columns[at].source.same(a[at], b[at]))
            .for_each(|at| self.mask.insert(at));
    }

    fn between(&mut self, a: usize, b: usize) -> MaskId {
        self.mask.clear();
        self.note_differences(a, b);
        self.interned()
    }

    fn interned(&mut self) -> MaskId {
        self.known.get(&self.mask).copied().unwrap_or_else(|| {
            let id = self.masks.lock().unwrap_or_else(PoisonError::into_inner).intern(&self.mask);
            self.known.insert(self.mask.clone(), id);
            id
        })
    }
}
