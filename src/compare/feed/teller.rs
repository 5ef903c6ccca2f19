//! Compares the values along a member's timeline, and so makes its story.

use std::sync::Mutex;

use super::story::{Step, Story};
use super::timeline::{Kind, Sources, Timeline};
use super::values::Values;
use crate::compare::masks::{MaskId, Masks};
use crate::compare::time::cut;
use crate::rules::Stop;

pub struct Teller<'a> {
    from: Sources<'a>,
    timeline: Timeline,
    values: Values<'a>,
}

impl<'a> Teller<'a> {
    pub(in crate::compare) fn new(from: Sources<'a>, masks: &'a Mutex<Masks>) -> Self {
        Self { from, timeline: Timeline::default(), values: Values::new(from, masks) }
    }

    /// Returns the columns in which the latest version differs from the member's newest values.
    /// `loaded` is the source row that stands for the member's events.
    pub fn tell(&mut self, loaded: u32, rows: &[u32], story: &mut Story) -> MaskId {
        let Self { from, timeline, values } = self;
        timeline.lay_out(*from, from.events.of(&loaded), rows);
        values.begin(timeline, loaded);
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
                from_prior: from_prior.map_or(MaskId::EMPTY, |prior| values.between(timeline, prior, own)),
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
        let origin = origin.or_else(|| applied().next().map(|(at, _)| values.of_point[at]));
        story.from_origin = origin
            .map_or(MaskId::EMPTY, |origin| values.with_any(timeline, origin, applied().map(|(at, _)| at)));

        let values_at = with_values().map(|(_, it)| it.known_at).max();
        let Some((newest, _)) = applied().rfind(|(_, it)| Some(it.time) >= values_at) else {
            return MaskId::EMPTY;
        };
        let mut from_latest = MaskId::EMPTY;
        for (at, version) in timeline.stored.iter().enumerate() {
            from_latest = values.between(timeline, at, values.of_point[newest]);
            story
                .from_newest
                .extend((from_latest != MaskId::EMPTY).then_some((from_latest, version.is_current)));
        }
        from_latest
    }
}
