//! Counts what the load of a feed does to a member, from its story.

use super::routed::Routed;
use crate::compare::{Cut, Mask, Masks, Story};
use crate::model::{Change, Column, Feed, Late, Model, OnDelete};
use crate::rules::{Route, Stop};

/// The change types as masks.
pub struct FeedRouter {
    type2: Mask,
    fixed: Mask,
    /// The columns that are overwritten on every version, and those that are on one.
    everywhere: Mask,
    in_place: Mask,
    late: Late,
    adds_tombstones: bool,
}

/// What the versions after the load come to.
#[derive(Default)]
struct Tally {
    inserted: usize,
    expired: usize,
    displaced: usize,
    is_moved: bool,
    is_corrected: bool,
    is_overwritten: bool,
}

impl FeedRouter {
    pub fn new(model: &Model, feed: &Feed) -> Self {
        let mask =
            |has: &dyn Fn(&Column) -> bool| Mask::of(model.columns.len(), |at| has(&model.columns[at]));
        Self {
            type2: mask(&|it| it.change.makes_version()),
            fixed: mask(&|it| it.change == Change::Fixed),
            everywhere: mask(&|it| model.overwrites_history(it)),
            in_place: mask(&|it| model.keeps_last_value(it)),
            late: model.rules.late,
            adds_tombstones: feed.deletes() && feed.on_delete == OnDelete::Tombstone,
        }
    }

    pub fn route(&self, story: &Story, masks: &Masks) -> Routed {
        let late_rows = story.old_events.iter().filter(|it| it.disagrees(masks, &self.type2)).count();
        let stop = (story.fault)
            .or((late_rows > 0 && self.late == Late::Stop).then_some(Stop::LateData))
            .or(masks.meets(story.from_origin, &self.fixed).then_some(Stop::FixedChanged));
        if let Some(stop) = stop {
            return Routed::by(Route::Stop(stop));
        }
        let mut tally = Tally::default();
        story.cut(masks, &self.type2, |cut| {
            self.count(story, masks, &cut, &mut tally);
            if late_rows > 0 && self.late == Late::Insert {
                tally.displaced += story.displaced(&cut).count();
            }
        });
        let mut history_overwritten = 0;
        for (_, is_current) in
            story.from_newest.iter().filter(|(mask, _)| masks.meets(*mask, &self.everywhere))
        {
            tally.is_overwritten = true;
            history_overwritten += usize::from(!is_current);
        }
        let route = match (story.was_live, story.steps.last().is_some_and(|step| step.is_live)) {
            _ if !story.was_stored && tally.inserted > 0 => Route::New,
            (true, false) => Route::Deleted,
            (false, true) => Route::Returned,
            _ if tally.inserted > 0 || tally.is_moved => Route::Type2,
            _ if tally.is_corrected => Route::Corrected,
            _ if tally.is_overwritten => Route::Type1,
            _ => Route::Unchanged,
        };
        Routed {
            rows_inserted: tally.inserted,
            rows_expired: tally.expired,
            displaced: tally.displaced,
            history_overwritten,
            late_rows,
            ..Routed::by(route)
        }
    }

    fn count(&self, story: &Story, masks: &Masks, cut: &Cut, tally: &mut Tally) {
        let steps = &story.steps[cut.steps.clone()];
        let (first, last) = (&steps[0], &steps[steps.len() - 1]);
        tally.is_moved |=
            (!first.is_boundary && cut.steps.start > 0) || steps[1..].iter().any(|it| it.is_boundary);

        match cut.anchor.map(|at| &story.steps[at]) {
            None => tally.inserted += usize::from(first.is_live || self.adds_tombstones),
            Some(anchor) if anchor.is_gap => {}
            Some(anchor) => {
                tally.expired += usize::from(anchor.held_is_current && cut.steps.end < story.steps.len());
                tally.is_corrected |= anchor.from_held.disagrees(masks, &self.type2);
                tally.is_overwritten |= last.is_news && masks.meets(last.from_held.in_values, &self.in_place);
            }
        }
    }
}
