//! Joins source and target once, and records for each member which columns differ on which version.
//!
//! Nothing here depends on a change type other than the key, so a flip reuses the whole of it.

mod audit;
mod differ;
mod feed;
mod key;
mod lookalike;
mod masks;
mod member_id;
mod members;
mod profile;
mod repeats;
mod sample;
mod source;
mod spec;
mod stored;
mod time;
mod tuning;

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

pub use audit::Audit;
pub use feed::{Cut, Difference, Events, Kind, Point, Step, Story, Timeline};
pub use key::MemberKey;
pub use lookalike::Cosmetic;
pub use masks::{Mask, MaskId, Masks};
pub use member_id::MemberId;
pub use profile::{Expired, MemberStatus, Profile};
pub use repeats::SourceNotes;
pub use sample::RowSample;
pub use source::Incoming;
pub use spec::{CompareSpec, Compared, Place};
pub use stored::{StoredNotes, Version};
pub use time::{DAY, Micros, cut, micros, micros_of, moment};

use crate::progress::Progress;
use crate::table::{Row, Table};
use members::Members;
use profile::Profiles;

pub struct Comparison {
    pub spec: CompareSpec,
    pub source: Arc<Table>,
    pub target: Arc<Table>,
    pub masks: Masks,
    /// One for each row of the target.
    pub versions: Vec<Version>,
    pub source_notes: SourceNotes,
    pub stored_notes: StoredNotes,
    pub events: Events,
    pub audit: Audit,
    /// For each column, the members whose latest version differs from the source in it.
    pub differing: Vec<usize>,
    members: Members,
    profiles: Profiles,
}

impl Comparison {
    pub fn new(
        spec: CompareSpec,
        incoming: Incoming,
        target: Arc<Table>,
        progress: &Progress,
    ) -> Result<Self> {
        progress.advance(0)?;
        let masks = Mutex::new(Masks::new(spec.columns.len()));
        let (versions, matches, mut stored_notes) = stored::scan(&spec, &incoming, &target, &masks);
        progress.advance(0)?;
        let Incoming { index, fates, notes: source_notes, events, .. } = incoming;
        let source = Arc::clone(&index.table);
        drop(index);
        let (loaded, stored) = ((&*source, &fates[..]), (&*target, &versions[..]));
        let members = Members::group(&spec, loaded, stored, matches, &mut stored_notes);
        let (profiles, audit) = rayon::join(
            || Profiles::of(&spec, loaded, &events, stored, &members, &masks),
            || Audit::of(&spec, stored, &members, stored_notes.surrogate_keys),
        );
        let masks = masks.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut differing = vec![0; spec.columns.len()];
        for (profile, count) in profiles.counted() {
            masks.columns(profile.latest).for_each(|column| differing[column] += count);
        }
        Ok(Self {
            spec,
            source,
            target,
            masks,
            versions,
            source_notes,
            stored_notes,
            events,
            audit,
            differing,
            members,
            profiles,
        })
    }

    /// Every member: those of the target in its order, then the new ones in the source's.
    pub fn members(&self) -> impl Iterator<Item = MemberId> + Clone + use<> {
        self.members.all()
    }

    /// The source row that is loaded for a member.
    pub fn source_row(&self, member: MemberId) -> Option<usize> {
        self.members.source_row(member)
    }

    /// The same, or for a feed all of its events, the oldest first.
    pub fn source_rows(&self, member: MemberId) -> &[u32] {
        self.members.held_source_row(member).map_or(&[], |row| self.events.of(row))
    }

    /// Empty unless the source is a feed.
    pub fn timeline(&self, member: MemberId) -> Timeline {
        let (mut timeline, Self { spec, source, events, target, versions, .. }) = (Timeline::default(), self);
        if let Some(feed) = &spec.feed {
            let from = feed::Sources { spec, feed, source, events, target, versions };
            timeline.lay_out(from, self.source_rows(member), self.target_rows(member));
        }
        timeline
    }

    /// The time before which no load of these snapshots changes what the member's versions cover.
    pub fn untouched_until(&self, member: MemberId) -> Micros {
        let (spec, timeline) = (&self.spec, self.timeline(member));
        // A feed starts a placeholder anew, at its first event.
        if spec.feed.is_some() && self.profile(member).latest_is_inferred {
            return Micros::MIN;
        }
        let first_event = timeline.points.iter().find(|point| point.kind == Kind::Event);
        let stamp = || micros(spec.change_time?.in_row(self.source.row(self.source_row(member)?))?);
        let changes_at = first_event.map(|event| micros_of(event.happened_at())).or_else(stamp);
        cut(changes_at.unwrap_or(spec.load_time).min(spec.load_time), spec.unit)
            - (spec.gap - spec.unit).max(0)
    }

    /// A member's rows of the target, the earliest first.
    pub fn target_rows(&self, member: MemberId) -> &[u32] {
        self.members.target_rows(member)
    }

    /// The current version's row, else that of the one that starts last.
    pub fn latest_row(&self, member: MemberId) -> Option<usize> {
        profile::latest(self.target_rows(member), &self.versions)
    }

    /// Of a row of the target; 0 unless it is a number.
    pub fn surrogate_key(&self, row: usize) -> i64 {
        self.spec.surrogate_key(self.target.row(row))
    }

    pub fn source_key(&self, row: usize) -> MemberKey<'_> {
        MemberKey { row: self.source.row(row), places: &self.spec.source_key }
    }

    /// The key of a row that starts with the target's fields.
    pub fn stored_key<'a>(&'a self, row: Row<'a>) -> MemberKey<'a> {
        MemberKey { row, places: &self.spec.target_key }
    }

    pub fn key(&self, member: MemberId) -> MemberKey<'_> {
        match self.source_row(member) {
            Some(row) => self.source_key(row),
            None => self.stored_key(self.target.row(self.target_rows(member)[0] as usize)),
        }
    }

    /// The target's rows that belong to no member, such as the unknown member's.
    pub fn placeholder_rows(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.versions).filter(|(_, version)| !version.is_member()).map(|(row, _)| row)
    }

    pub fn has_expired_rows(&self) -> bool {
        self.profiles().any(|(profile, _)| !profile.expired.is_empty())
    }

    /// The distinct profiles, each with its number of members.
    pub fn profiles(&self) -> impl Iterator<Item = (&Profile, usize)> {
        self.profiles.counted()
    }

    /// The members whose profile fits, in order. `fits` has an entry for each of `profiles`.
    pub fn members_with(&self, fits: Vec<bool>) -> impl Iterator<Item = MemberId> {
        self.profiles.members_with(fits)
    }

    /// A member's position in `profiles`.
    #[inline]
    pub fn profile_id(&self, member: MemberId) -> usize {
        self.profiles.id(member)
    }

    pub fn profile(&self, member: MemberId) -> &Profile {
        self.profiles.get(self.profile_id(member))
    }
}
