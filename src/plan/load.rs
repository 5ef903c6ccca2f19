//! What one load would do: every member's route, the counts and the findings.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

use super::counted::Counted;
use super::finding::{Finding, Severity};
use super::hashes::HashAudit;
use super::routed::{Effect, Routed};
use super::router::Router;
use super::summary::Summary;
use crate::compare::{Comparison, MemberId, MemberStatus, Profile};
use crate::engine::Loaded;
use crate::hash::covers;
use crate::migration::{Migration, old_name};
use crate::model::{Change, HousekeepingColumn, Model, Role, Share};
use crate::progress::Progress;
use crate::rules::{Outcome, Route};
use crate::sql::{Drift, drift};
use crate::table::Table;
use crate::value::Moment;

/// Snapshots up to this many rows together go into SQLite whole.
const SAMPLE_ROWS: usize = 2_500;
const PROFILES_ON_A_CORE: usize = 8_192;

/// The snapshots of one load, as read for a model.
#[derive(Clone)]
pub struct Inputs {
    pub source: Option<Arc<Table>>,
    /// For a first load, the table as it is created.
    pub target: Arc<Table>,
    pub load_time: Moment,
}

pub struct Plan {
    pub model: Model,
    pub inputs: Inputs,
    pub comparison: Arc<Comparison>,
    pub migration: Migration,
    pub summary: Summary,
    /// Stops first.
    pub findings: Vec<Finding>,
    /// Where a live target is not as the model describes it.
    pub drift: Vec<Drift>,
    /// Set if the warehouse has done the counting. The plan then has no members.
    pub(super) counted: Option<Counted>,
    /// The model without what a snapshot lacks, so that the rest can still be previewed.
    pub(super) loadable: Model,
    pub(super) hashes: HashAudit,
    pub(super) whole_run: OnceLock<Arc<Loaded>>,
    by_profile: Vec<Routed>,
    /// The members that a stale hash sends another way than their profile.
    exceptions: BTreeMap<MemberId, Routed>,
}

/// What filling the new columns saves and leaves.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Fill {
    pub versions_without_fill: usize,
    pub members_unfilled: usize,
}

impl Plan {
    /// Routed as if no stored hash were stale, and without findings as yet.
    pub(super) fn new(model: &Model, inputs: Inputs, comparison: Arc<Comparison>) -> Self {
        let loadable = loadable(model, &inputs, &comparison);
        let stored = inputs
            .target
            .fields
            .iter()
            .map(|field| old_name(&inputs.target.origin.renamed, &field.name))
            .collect_vec();
        let mut plan = Self {
            model: model.clone(),
            migration: Migration::from_names(&loadable, &stored),
            drift: inputs.target.origin.declared.iter().flat_map(|table| drift(&loadable, table)).collect(),
            counted: None,
            loadable,
            inputs,
            comparison,
            summary: Summary::default(),
            findings: Vec::new(),
            hashes: HashAudit::default(),
            whole_run: OnceLock::new(),
            by_profile: Vec::new(),
            exceptions: BTreeMap::new(),
        };
        let router = plan.router(&[]);
        plan.by_profile = plan
            .comparison
            .profiles()
            .collect_vec()
            .into_par_iter()
            .with_min_len(PROFILES_ON_A_CORE)
            .map(|(profile, _)| router.route(profile, &plan.comparison.masks))
            .collect();
        plan.counted()
    }

    /// Hashes every source row, to learn which stored hashes the load would trust or replace.
    pub(super) fn rerouted_by_hashes(mut self, progress: &Progress) -> Result<Self> {
        self.hashes = HashAudit::of(&self.loadable, &self.comparison, progress)?;
        let seeing = self.router(&[]);
        for (purposes, members) in
            self.hashes.stale.iter().map(|(member, purposes)| (purposes, *member)).into_group_map()
        {
            let router = self.router(purposes).with_history_of(&seeing);
            let route =
                |member| (member, router.route(self.comparison.profile(member), &self.comparison.masks));
            self.exceptions.extend(members.into_iter().map(route));
        }
        Ok(self.counted())
    }

    /// The load sees no difference in a column that the migration has just filled, or behind a trusted hash.
    fn router(&self, trusted: &[HousekeepingColumn]) -> Router {
        Router::new(&self.loadable, |at, column| {
            (self.model.loader.is_some() || !self.migration.adds(Role::Modelled(at)))
                && !trusted.iter().any(|&purpose| covers(purpose, column))
        })
    }

    fn counted(mut self) -> Self {
        let events = &self.comparison.events;
        let mut summary = Summary { events: events.count, deletes: events.deletes, ..Summary::default() };
        for (_, routed, members) in self.groups() {
            summary.count(routed.route.outcome(), members);
            summary.rows_inserted += members * routed.rows_inserted;
            summary.rows_expired += members * routed.rows_expired;
            summary.late_rows += members * routed.late_rows;
            summary.history_overwritten += members * routed.history_overwritten;
            summary.history_at_risk += members * routed.history_at_risk;
        }
        self.summary = self.counted.as_ref().map_or(summary, |counted| counted.summary);
        let at_risk = self.at_risk_by_column().into_iter().zip(&self.model.columns);
        self.migration.erased =
            at_risk.filter(|(rows, _)| *rows > 0).map(|(_, it)| it.name.clone()).collect();
        self
    }

    pub(super) fn with_counted(self, counted: Counted) -> Self {
        Self { counted: Some(counted), ..self }.counted()
    }

    /// Whether it has only counts, and no rows.
    pub fn is_in_warehouse(&self) -> bool {
        self.counted.is_some()
    }

    /// The share of the members that it is about, unless that is all of them.
    pub fn sample(&self) -> Option<Share> {
        self.inputs.source.iter().chain([&self.inputs.target]).find_map(|table| table.origin.sample)
    }

    /// `migration`, with all else that the catalog of a live target shows. `None` for a file.
    pub fn live_migration(&self) -> Option<Migration> {
        self.inputs.target.origin.declared.as_ref()?;
        let lacks_unknown_member = match (&self.counted, &self.loadable.rules.unknown_member) {
            (Some(counted), _) => counted.lacks_unknown_member,
            (None, Some(unknown)) if self.sample().is_none() => {
                let mut others = self.comparison.versions.iter().positions(|version| !version.is_member());
                !others.any(|row| self.comparison.surrogate_key(row) == unknown.key)
            }
            _ => false,
        };
        Some(Migration {
            retyped: self.drift.iter().filter_map(|drift| drift.retype.clone()).collect(),
            unsettled: self
                .drift
                .iter()
                .filter(|it| it.retype.is_none())
                .map(|it| it.words.clone())
                .collect(),
            adds_unknown_member: lacks_unknown_member,
            ..self.migration.clone()
        })
    }

    /// Members with the same route, and how many they are.
    pub(crate) fn groups(&self) -> impl Iterator<Item = (&Profile, &Routed, usize)> {
        let excepted = self.exceptions.keys().counts_by(|&member| self.comparison.profile_id(member));
        let by_profile = self.comparison.profiles().zip(&self.by_profile).enumerate();
        let usual = by_profile.map(move |(id, ((profile, members), routed))| {
            (
                profile,
                routed,
                if excepted.is_empty() { members } else { members - excepted.get(&id).unwrap_or(&0) },
            )
        });
        usual.chain(
            self.exceptions.iter().map(|(&member, routed)| (self.comparison.profile(member), routed, 1)),
        )
    }

    /// The load of a feed writes hashes, and trusts none.
    pub(crate) fn trusts_hashes(&self) -> bool {
        self.model.feed.is_none()
            && !self.is_in_warehouse()
            && HousekeepingColumn::HASHES.iter().any(|&purpose| self.model.housekeeping.has(purpose))
    }

    pub(crate) fn is_sample_sized(&self) -> bool {
        self.comparison.source.len() + self.comparison.target.len() <= SAMPLE_ROWS
    }

    pub(crate) fn has_exceptions(&self) -> bool {
        !self.exceptions.is_empty()
    }

    pub(super) fn count(&self, wanted: impl Fn(&Profile, &Routed) -> bool) -> usize {
        self.groups()
            .filter(|(profile, routed, _)| wanted(profile, routed))
            .map(|(_, _, members)| members)
            .sum()
    }

    #[inline]
    pub(super) fn routed(&self, member: MemberId) -> &Routed {
        self.exceptions.get(&member).unwrap_or_else(|| &self.by_profile[self.comparison.profile_id(member)])
    }

    /// The members that fit, in the comparison's order.
    pub(crate) fn select<W: Fn(&Profile, &Routed) -> bool>(
        &self,
        wanted: W,
    ) -> impl Iterator<Item = MemberId> + use<'_, W> {
        let profiles = self.comparison.profiles().zip(&self.by_profile);
        let mut may_fit = profiles.map(|((profile, _), routed)| wanted(profile, routed)).collect_vec();
        self.exceptions.keys().for_each(|&member| may_fit[self.comparison.profile_id(member)] = true);
        self.comparison.members_with(may_fit).filter(move |&member| {
            !self.has_exceptions() || wanted(self.comparison.profile(member), self.routed(member))
        })
    }

    pub fn route(&self, member: MemberId) -> Route {
        self.routed(member).route
    }

    pub fn effect(&self, member: MemberId) -> Effect {
        self.routed(member).effect()
    }

    /// The members with one outcome; with `column`, only those whose latest version differs in it.
    pub fn members(&self, outcome: Outcome, column: Option<usize>) -> impl Iterator<Item = MemberId> {
        self.select(move |profile, routed| {
            routed.route.outcome() == outcome
                && column.is_none_or(|column| self.comparison.masks.has(profile.latest, column))
        })
    }

    /// Whether the load would write nothing at all.
    pub fn stops(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Error)
    }

    /// For each column, the expired rows whose own value the load would overwrite.
    pub fn at_risk_by_column(&self) -> Vec<usize> {
        let mut rows = vec![0; self.model.columns.len()];
        self.counted.iter().flat_map(|it| &it.at_risk_by_column).for_each(|&(at, count)| rows[at] = count);
        // The routes know nothing of a column that the source lacks.
        let is_routed = self.loadable.columns == self.model.columns;
        for (profile, _, members) in
            self.groups().filter(|(_, routed, _)| !is_routed || routed.history_at_risk > 0)
        {
            let columns =
                profile.expired.iter().flat_map(|expired| self.comparison.masks.columns(expired.from_latest));
            columns
                .filter(|&at| self.model.overwrites_history(&self.model.columns[at]))
                .for_each(|at| rows[at] += members);
        }
        rows
    }

    /// A feed cannot fill a column that a migration adds, and a loader does not.
    pub(super) fn fills_new_columns(&self) -> bool {
        self.model.feed.is_none() && self.model.loader.is_none()
    }

    /// `None` unless the migration adds a modelled column and fills it.
    pub fn fill(&self) -> Option<Fill> {
        self.migration
            .added
            .iter()
            .find(|column| matches!(column.role, Role::Modelled(_)))
            .filter(|_| self.fills_new_columns() && !self.is_in_warehouse())?;
        let unfilled = Router::new(&self.loadable, |_, _| true);
        let would_version =
            |profile: &Profile| unfilled.route(profile, &self.comparison.masks).route == Route::Type2;
        Some(Fill {
            versions_without_fill: self
                .count(|profile, routed| routed.route != Route::Type2 && would_version(profile)),
            members_unfilled: self.count(|profile, _| {
                matches!(profile.status, MemberStatus::Missing { .. } | MemberStatus::Absent)
            }),
        })
    }
}

fn loadable(model: &Model, inputs: &Inputs, comparison: &Comparison) -> Model {
    let stored = inputs.target.fields.iter().map(|field| field.name.as_str()).collect_vec();
    let mut loadable = model.clone().with_other_columns(&stored);
    let lacks = |name: &str| inputs.source.as_ref().is_some_and(|source| source.position(name).is_none());
    for column in loadable
        .columns
        .iter_mut()
        .filter(|column| column.change != Change::Key && lacks(&column.source_name))
    {
        column.change = Change::Type0;
    }
    let is_stored = |name: &str| inputs.target.position(name).is_some();
    loadable
        .housekeeping
        .names
        .retain(|&purpose, name| purpose != HousekeepingColumn::SurrogateKey || is_stored(name));
    if comparison.has_expired_rows() && Migration::from_names(&loadable, &stored).dates_history(&loadable) {
        let dates = [HousekeepingColumn::ValidFrom, HousekeepingColumn::ValidTo];
        loadable.housekeeping.names.retain(|purpose, name| !dates.contains(purpose) || is_stored(name));
        loadable.feed = None;
    }
    // A run on a few members cannot tell these two from its own rows.
    if let Some(loader) = &mut loadable.loader {
        let mut checked = loadable.columns.iter().filter(|column| column.change.makes_version());
        loader.meets_new_column = loader.versions_all_for_new_column()
            && (loader.meets_new_column || checked.any(|it| !is_stored(&it.name)));
        if loader.backdates_only_first_load() && !inputs.target.is_empty() {
            loadable.timeline.first_start = None;
        }
    }
    loadable
}
