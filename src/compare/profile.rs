//! Boils each member down to what any change types need to route it. Members with equal profiles are
//! counted together, so a flip looks at a few thousand profiles and not at a million members.

use std::sync::{Mutex, PoisonError};

use foldhash::fast::FixedState;
use indexmap::IndexSet;
use rayon::prelude::*;

use super::differ::Differ;
use super::feed::{Events, Sources, Story, Teller};
use super::masks::{MaskId, Masks, ones};
use super::member_id::MemberId;
use super::members::Members;
use super::repeats::Fate;
use super::spec::CompareSpec;
use super::stored::{Standing, Version};
use super::time::{Micros, cut, micros};
use crate::rules::{Condition, Conditions, Stop};
use crate::table::{AHEAD, Table};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum MemberStatus {
    InSource,
    /// A current member that the source lacks. It can be closed only if it began before the load time.
    Missing {
        has_begun: bool,
    },
    #[default]
    Absent,
    /// Stopped under any change types.
    Broken(Stop),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Profile {
    pub status: MemberStatus,
    /// The conditions that do not depend on change types.
    pub conditions: Conditions,
    /// Whether its current version is neither a tombstone nor a placeholder.
    pub is_live: bool,
    pub latest_is_inferred: bool,
    /// Where its latest version differs from the source.
    pub latest: MaskId,
    pub expired: Vec<Expired>,
    /// Of a member that has events in a feed.
    pub story: Option<Box<Story>>,
}

impl Profile {
    fn tell(&mut self, teller: &mut Teller, loaded: Option<usize>, rows: &[u32]) {
        match loaded.filter(|_| self.status == MemberStatus::InSource) {
            Some(row) => self.latest = teller.tell(row as u32, rows, self.story.get_or_insert_default()),
            None => self.story = None,
        }
        if self.status == (MemberStatus::Missing { has_begun: true })
            && let Some(stop) = teller.fault_in_closing(rows)
        {
            self.status = MemberStatus::Broken(stop);
        }
    }
}

/// Where an expired version differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Expired {
    pub from_source: MaskId,
    pub from_latest: MaskId,
}

#[derive(Default)]
pub struct Profiles {
    distinct: IndexSet<Profile, FixedState>,
    counts: Vec<usize>,
    of_member: Vec<u32>,
}

impl Profiles {
    pub fn of(
        spec: &CompareSpec,
        (source, fates): (&Table, &[Fate]),
        events: &Events,
        (target, versions): (&Table, &[Version]),
        members: &Members,
        masks: &Mutex<Masks>,
    ) -> Self {
        let parts = members.in_parts().map(|part| {
            let mut profiler = Profiler {
                spec,
                source,
                fates,
                target,
                versions,
                masks,
                source_lacks_a_column: spec.columns.iter().any(|column| column.source.field.is_none()),
                differ: Differ::new(spec, |column| column.target),
            };
            let from =
                spec.feed.as_ref().map(|feed| Sources { spec, feed, source, events, target, versions });
            let mut teller = from.map(|from| Teller::new(from, masks));
            let (mut profiles, mut profile) = (Self::default(), Profile::default());
            for member in part {
                profiler.describe(members.source_row(member), members.target_rows(member), &mut profile);
                if let Some(teller) = &mut teller {
                    members
                        .source_row(MemberId(member.0 + AHEAD as u32))
                        .inspect(|&row| events.prefetch(row));
                    profile.tell(teller, members.source_row(member), members.target_rows(member));
                }
                let id = profiles.count(&profile, 1);
                profiles.of_member.push(id);
            }
            profiles
        });
        parts.reduce_with(Self::followed_by).unwrap_or_default()
    }

    #[inline]
    fn count(&mut self, profile: &Profile, members: usize) -> u32 {
        let id = self.distinct.get_index_of(profile).unwrap_or_else(|| {
            self.counts.push(0);
            self.distinct.insert_full(profile.clone()).0
        });
        self.counts[id] += members;
        id as u32
    }

    fn followed_by(mut self, next: Self) -> Self {
        let ids: Vec<u32> = next.counted().map(|(profile, members)| self.count(profile, members)).collect();
        self.of_member.extend(next.of_member.iter().map(|&id| ids[id as usize]));
        self
    }

    pub fn counted(&self) -> impl Iterator<Item = (&Profile, usize)> {
        self.distinct.iter().zip(self.counts.iter().copied())
    }

    #[inline]
    pub fn id(&self, member: MemberId) -> usize {
        self.of_member[member.index()] as usize
    }

    /// Tests 64 members at a time, since which of them fit is hard for the processor to guess.
    pub fn members_with(&self, fits: Vec<bool>) -> impl Iterator<Item = MemberId> {
        let members = if fits.contains(&true) { &self.of_member[..] } else { &[] };
        members.chunks(64).enumerate().flat_map(move |(run, ids)| {
            let bits = ids.iter().rfold(0, |bits, &id| bits << 1 | u64::from(fits[id as usize]));
            ones(bits).map(move |at| MemberId((run * 64 + at) as u32))
        })
    }

    pub fn get(&self, id: usize) -> &Profile {
        &self.distinct[id]
    }
}

/// Of a member's rows, which are in order of start.
#[inline]
pub fn latest(rows: &[u32], versions: &[Version]) -> Option<usize> {
    let current = rows.iter().rfind(|&&row| versions[row as usize].is_current);
    current.or(rows.last()).map(|&row| row as usize)
}

struct Profiler<'a> {
    spec: &'a CompareSpec,
    source: &'a Table,
    fates: &'a [Fate],
    target: &'a Table,
    versions: &'a [Version],
    masks: &'a Mutex<Masks>,
    source_lacks_a_column: bool,
    differ: Differ<'a>,
}

impl Profiler<'_> {
    #[inline]
    fn describe(&mut self, source_row: Option<usize>, rows: &[u32], profile: &mut Profile) {
        let versions = self.versions;
        let latest_row = latest(rows, versions);
        let latest = latest_row.map(|row| &versions[row]);
        let current = latest.filter(|version| version.is_current);
        profile.is_live = current.is_some_and(|version| !version.is_deleted && !version.is_inferred);
        profile.latest_is_inferred = latest.is_some_and(|version| version.is_inferred);
        profile.latest = latest.map_or(MaskId::EMPTY, |version| version.differs);
        profile.conditions = source_row
            .filter(|_| self.spec.feed.is_none())
            .map_or_else(Conditions::default, |row| self.conditions(row, latest_row));

        profile.expired.clear();
        let (mut current_rows, mut is_bad) = (0, false);
        for (row, version) in rows.iter().map(|&row| (row as usize, &versions[row as usize])) {
            is_bad |= version.standing == Standing::Bad;
            if version.is_current {
                current_rows += 1;
                continue;
            }
            // If the latest version equals the source, then differing from one is differing from the other.
            let from_latest = match latest_row {
                Some(latest_row)
                    if source_row.is_none()
                        || profile.latest != MaskId::EMPTY
                        || self.source_lacks_a_column =>
                {
                    self.between(row, latest_row)
                }
                _ => version.differs,
            };
            profile.expired.push(Expired { from_source: version.differs, from_latest });
        }
        profile.status = match (source_row.map(|row| self.fates[row]), current) {
            (Some(Fate::Stopped(stop)), _) => MemberStatus::Broken(stop),
            _ if is_bad => MemberStatus::Broken(Stop::BadValue),
            _ if current_rows > 1 => MemberStatus::Broken(Stop::TwoCurrent),
            (Some(_), _) => MemberStatus::InSource,
            (None, Some(current)) if profile.is_live && self.spec.lacks_members() => {
                MemberStatus::Missing { has_begun: current.start < self.spec.load_time }
            }
            (None, _) => MemberStatus::Absent,
        };
    }

    #[inline]
    fn conditions(&self, source_row: usize, latest_row: Option<usize>) -> Conditions {
        let spec = self.spec;
        let stamp = match spec.change_time {
            Some(place) => place.in_row(self.source.row(source_row)).and_then(micros),
            None => Some(spec.load_time),
        };
        let time = stamp.map_or(spec.load_time, |stamp| {
            if spec.change_time.is_some() { cut(stamp, spec.unit) } else { stamp }
        });
        let is_bad_time = stamp.is_none() || spec.open_end.is_some_and(|open_end| time >= open_end);
        let conditions = Conditions::default().with(Condition::BadTime, is_bad_time);
        let Some(latest_row) = latest_row else { return conditions.with(Condition::NoVersion, true) };
        let latest = &self.versions[latest_row];
        let is_early = |time: Micros| match latest.is_current {
            true => latest.is_deleted && time < latest.start,
            false => latest.end != Version::NO_END && spec.is_before_closing(time, latest.end),
        };
        let time = if is_early(time) && spec.loader.is_none() { spec.load_time } else { time };
        let conditions = match spec.loader {
            None => conditions.with(Condition::ReturnsEarly, is_early(time)),
            Some(_) if stamp.is_none() => conditions,
            Some(loader) => conditions
                .with(Condition::ReturnsEarly, is_early(time) && !loader.returns_after_closing())
                .with(Condition::StampIsNewer, self.stamp_of(latest_row).is_some_and(|stored| time > stored)),
        };
        if !latest.is_current {
            let is_open = latest.end >= spec.open_end.unwrap_or(Version::NO_END);
            return conditions
                .with(Condition::NoCurrentVersion, true)
                .with(Condition::OpenButNotCurrent, is_open);
        }
        conditions
            .with(Condition::Tombstone, latest.is_deleted)
            .with(Condition::Placeholder, latest.is_inferred)
            .with(Condition::StartsAtChange, latest.start == time)
            .with(Condition::StartsAfterChange, latest.start > time)
            .with(Condition::ChangeIsOld, latest.start == time && time < spec.yesterday)
    }

    /// What a loader holds an incoming timestamp against.
    fn stamp_of(&self, row: usize) -> Option<Micros> {
        match self.spec.stored_stamp {
            Some(place) => Some(cut(micros(place.in_row(self.target.row(row))?)?, self.spec.unit)),
            None => Some(self.versions[row].start).filter(|&start| start != Version::NO_START),
        }
    }

    fn between(&mut self, row: usize, other: usize) -> MaskId {
        if row == other {
            return MaskId::EMPTY;
        }
        let mask = self.differ.mask(self.target.row(row), self.target.row(other), |_, _, _| {});
        self.masks.lock().unwrap_or_else(PoisonError::into_inner).intern(mask)
    }
}
