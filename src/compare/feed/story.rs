//! A timeline without its times and values: all that the change types need to cut it into versions.

use std::ops::Range;

use crate::compare::masks::{Mask, MaskId, Masks};
use crate::rules::Stop;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Story {
    /// Why the member stops the load under any change types.
    pub fault: Option<Stop>,
    /// One for each point that stands.
    pub steps: Vec<Step>,
    /// For each old event that wins its unit.
    pub old_events: Vec<Difference>,
    /// Where the applied events differ from the values that new versions inherit.
    pub from_origin: MaskId,
    /// Where the stored versions differ from the newest values, if they do, and whether each is current.
    pub from_newest: Vec<(MaskId, bool)>,
    pub was_stored: bool,
    pub was_live: bool,
}

/// How a point differs from the stored history of its time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Difference {
    /// Whether one of the two has the member alive and the other does not, or only awaits it.
    pub in_kind: bool,
    pub in_values: MaskId,
}

impl Difference {
    #[inline]
    pub fn disagrees(self, masks: &Masks, type2: &Mask) -> bool {
        self.in_kind || masks.meets(self.in_values, type2)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Step {
    pub from_held: Difference,
    /// Where it differs from the last step before it that had values.
    pub from_prior: MaskId,
    pub is_live: bool,
    pub is_gap: bool,
    /// Whether the table has a version or a gap start in its unit.
    pub is_boundary: bool,
    /// Whether it is an event newer than every stored one.
    pub is_fresh: bool,
    /// Whether it is an event no older than the newest that the version in force has seen.
    pub is_news: bool,
    /// Of the stored version in force: whether this is its first step, and whether it has seen this unit.
    pub opens_held: bool,
    pub is_known_to_held: bool,
    pub held_is_live: bool,
    pub held_is_current: bool,
}

/// A version or a gap after the load.
#[derive(Clone, Debug)]
pub struct Cut {
    pub steps: Range<usize>,
    /// The step at which it keeps a stored row or a stored gap.
    pub anchor: Option<usize>,
}

impl Story {
    /// Shows each version and gap in order.
    pub fn cut(&self, masks: &Masks, type2: &Mask, mut show: impl FnMut(Cut)) {
        let (mut cut, mut next_anchor) = (Cut { steps: 0..0, anchor: None }, None);
        for (at, step) in self.steps.iter().enumerate() {
            if step.opens_held {
                let known = self.steps[at..].iter().enumerate();
                let mut known =
                    known.take_while(|(after, it)| it.is_known_to_held && (*after == 0 || !it.opens_held));
                let agreeing = known.find(|(_, it)| !it.from_held.disagrees(masks, type2));
                next_anchor = Some(at + agreeing.map_or(0, |(after, _)| after));
            }
            let is_anchor = step.is_gap || next_anchor == Some(at);
            let changes =
                || self.steps[at - 1].is_live != step.is_live || masks.meets(step.from_prior, type2);
            if at > 0 && (changes() || (is_anchor && cut.anchor.is_some())) {
                show(std::mem::replace(&mut cut, Cut { steps: at..at, anchor: None }));
            }
            cut.steps.end = at + 1;
            cut.anchor = cut.anchor.or(is_anchor.then_some(at));
        }
        if !self.steps.is_empty() {
            show(cut);
        }
    }

    /// The runs of a cut's steps whose time a live stored row loses to it, because of an old event.
    pub fn displaced(&self, cut: &Cut) -> impl Iterator<Item = Range<usize>> {
        let (steps, anchor) = (cut.steps.clone(), cut.anchor);
        let is_edge = move |&at: &usize| at == steps.start || self.steps[at].is_boundary;
        let starts = cut.steps.clone().filter(is_edge);
        let ends = starts.clone().skip(1).chain([steps.end]);
        starts.zip(ends).map(|(start, end)| start..end).filter(move |run| {
            let first = &self.steps[run.start];
            first.held_is_live && !first.is_fresh && anchor.is_none_or(|anchor| !run.contains(&anchor))
        })
    }
}
