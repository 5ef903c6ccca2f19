//! Applies a model's change types to the profiles of a comparison.

use super::feed_router::FeedRouter;
use super::routed::Routed;
use crate::compare::{Mask, Masks, MemberStatus, Profile};
use crate::model::{Column, Model};
use crate::rules::{Condition, Route, Routing};

/// The change types as masks.
pub struct Router {
    routing: Routing,
    closes_missing: bool,
    /// Whether it also closes a version that starts at the load time or later.
    closes_unbegun: bool,
    adds_tombstones: bool,
    feed: Option<FeedRouter>,
    type2: Mask,
    type1: Mask,
    fixed: Mask,
    unchecked: Option<Mask>,
    pub history: Mask,
}

impl Router {
    /// `sees` says whether the load can notice a difference in a column of the latest version.
    pub fn new(model: &Model, sees: impl Fn(usize, &Column) -> bool) -> Self {
        let watched = |condition: Condition| {
            Mask::of(model.columns.len(), |at| {
                condition.watches(model, &model.columns[at]) && sees(at, &model.columns[at])
            })
        };
        Self {
            routing: Routing::of(model),
            closes_missing: model.rules.closes_missing(),
            closes_unbegun: model.loader.is_some(),
            adds_tombstones: Route::Missing.inserts(model),
            feed: model.feed.as_ref().map(|feed| FeedRouter::new(model, feed)),
            type2: watched(Condition::Type2Differs),
            type1: watched(Condition::Type1Differs),
            fixed: watched(Condition::FixedDiffers),
            unchecked: model.loader.map(|_| watched(Condition::UncheckedDiffers)),
            history: watched(Condition::HistoryDiffers),
        }
    }

    /// A hash can hide a difference on the current version, but never on an expired one.
    #[must_use]
    pub fn with_history_of(self, other: &Self) -> Self {
        Self { history: other.history.clone(), ..self }
    }

    #[inline]
    pub fn route(&self, profile: &Profile, masks: &Masks) -> Routed {
        let (mut differing, mut history_at_risk) = (0, 0);
        for expired in &profile.expired {
            differing += usize::from(masks.meets(expired.from_source, &self.history));
            history_at_risk += usize::from(masks.meets(expired.from_latest, &self.history));
        }
        if let Some((feed, story)) = self.feed.as_ref().zip(profile.story.as_ref()) {
            return Routed { history_at_risk, ..feed.route(story, masks) };
        }
        let (because, route) = match profile.status {
            MemberStatus::InSource => self.routing.decide(
                (profile.conditions)
                    .with(Condition::Type2Differs, masks.meets(profile.latest, &self.type2))
                    .with(Condition::Type1Differs, masks.meets(profile.latest, &self.type1))
                    .with(
                        Condition::FixedDiffers,
                        masks.meets(profile.latest, &self.fixed) && !profile.latest_is_inferred,
                    )
                    // The routing has a row with it only if it holds.
                    .with(Condition::ColumnIsNew, true)
                    .with(
                        Condition::UncheckedDiffers,
                        self.unchecked.as_ref().is_some_and(|it| masks.meets(profile.latest, it)),
                    )
                    .with(Condition::HistoryDiffers, differing > 0),
            ),
            MemberStatus::Missing { has_begun }
                if self.closes_missing && (has_begun || self.closes_unbegun) =>
            {
                (&[][..], Route::Missing)
            }
            MemberStatus::Missing { .. } => (&[][..], Route::Kept),
            MemberStatus::Absent => (&[][..], Route::Absent),
            MemberStatus::Broken(stop) => (&[][..], Route::Stop(stop)),
        };
        Routed {
            route,
            because,
            history_overwritten: if route.is_loaded() { differing } else { 0 },
            history_at_risk,
            rows_inserted: usize::from(
                route.adds_version() || (route == Route::Missing && self.adds_tombstones),
            ),
            rows_expired: usize::from(route.expires()),
            late_rows: usize::from(route == Route::Late),
            displaced: 0,
        }
    }
}
