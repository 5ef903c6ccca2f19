//! What a change to a model does to the same load.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::model_changes;
use crate::compare::MemberId;
use crate::migration::{Migration, former_positions};
use crate::model::Column;
use crate::plan::{Effect, PastValue, Plan, with_hashes_checked, without_hash_check};
use crate::progress::Progress;
use crate::rules::Outcome;
use crate::sql::{self, Part, Request};
use crate::words::column_list;

pub struct Diff {
    /// `None` for a model that is new since the base.
    pub base: Option<Arc<Plan>>,
    pub proposed: Arc<Plan>,
    /// In words, one a line.
    pub model_changes: Vec<String>,
    /// Every member of the proposed plan whose outcome changes, grouped as in `moves`.
    pub moved: Vec<Moved>,
    pub moves: Vec<Move>,
    /// For each proposed column, the expired rows at risk under the base and under the proposal.
    pub at_risk: Vec<(usize, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moved {
    /// In the proposed plan.
    pub member: MemberId,
    pub was: Effect,
    pub now: Effect,
}

/// The members that were one thing and now are another.
#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    pub was: Effect,
    pub now: Effect,
    /// Positions in `Diff::moved`.
    pub members: std::ops::Range<usize>,
}

const NOT_THERE: Effect = Effect {
    outcome: Outcome::Absent,
    only_history: false,
    erases_history: false,
    several_rows: None,
    has_late_rows: false,
};

impl Diff {
    pub fn new(base: Option<Arc<Plan>>, proposed: Arc<Plan>) -> Self {
        let model = &proposed.model;
        let mut at_risk = proposed.at_risk_by_column().into_iter().map(|now| (0, now)).collect_vec();
        if let Some(base) = &base {
            let rows = base.at_risk_by_column();
            for ((before, _), former) in at_risk.iter_mut().zip(former_positions(model, &base.model)) {
                *before = former.map_or(0, |at| rows[at]);
            }
        }
        let (mut moved, mut moves) = (Vec::new(), Vec::new());
        for ((was, now), members) in
            base.as_ref().map(|base| moved_members(base, &proposed)).unwrap_or_default()
        {
            moves.push(Move { was, now, members: moved.len()..moved.len() + members.len() });
            moved.extend(members.into_iter().map(|member| Moved { member, was, now }));
        }
        let model_changes = match &base {
            Some(base) => model_changes::between(&base.model, model),
            None => vec!["The model is new".to_owned()],
        };
        Self { base, proposed, model_changes, moved, moves, at_risk }
    }

    /// Whether it took stored hashes on trust.
    pub fn awaits_audit(&self) -> bool {
        self.base.iter().chain([&self.proposed]).any(|plan| !plan.is_sample_sized() && plan.trusts_hashes())
    }

    /// Checks the stored hashes, unless that has been done.
    pub fn exact(self, progress: &Progress) -> Result<Self> {
        if self.awaits_audit() { self.audited(progress) } else { Ok(self) }
    }

    /// The same diff with the stored hashes checked.
    pub fn audited(&self, progress: &Progress) -> Result<Self> {
        let audit = |plan: &Plan| {
            let unchecked =
                without_hash_check(&plan.model, plan.inputs.clone(), Arc::clone(&plan.comparison));
            with_hashes_checked(unchecked, progress).map(Arc::new)
        };
        let proposed = audit(&self.proposed)?;
        let base = self.base.as_ref().map(|base| match Arc::ptr_eq(base, &self.proposed) {
            true => Ok(Arc::clone(&proposed)),
            false => audit(base),
        });
        Ok(Self::new(base.transpose()?, proposed))
    }

    /// The past values that the proposal erases and the base keeps.
    pub fn lost_values(&self) -> impl Iterator<Item = PastValue> {
        self.proposed.past_values(|column| self.at_risk[column].1 > self.at_risk[column].0)
    }

    /// How many those are. One column's gain does not make up for another's loss.
    pub fn lost_value_count(&self) -> usize {
        self.at_risk.iter().map(|(before, now)| now.saturating_sub(*before)).sum()
    }

    /// Says so if a column starts to make versions, and its stored ones hold no true history.
    pub fn overwritten_history_in_words(&self) -> Option<String> {
        let base = &self.base.as_ref().filter(|_| !self.proposed.inputs.target.is_empty())?.model;
        let model = &self.proposed.model;
        let starts = |(column, former): &(&Column, Option<usize>)| {
            column.change.makes_version() && former.is_some_and(|at| base.columns[at].change.overwrites())
        };
        let columns = model.columns.iter().zip(former_positions(model, base)).filter(starts);
        let names = columns.map(|(column, _)| &column.name).collect_vec();
        (!names.is_empty()).then(|| {
            format!(
                "Old versions hold overwritten values of {}, so true history starts now.",
                column_list(&names, 3)
            )
        })
    }

    /// What the deployed table needs: against the target if there is one, and against the base for types.
    pub fn migration(&self) -> Migration {
        let from_base = self
            .base
            .as_ref()
            .map(|base| Migration::from_base(&self.proposed.model, &base.model))
            .unwrap_or_default();
        if let Some(live) = self.proposed.live_migration() {
            return live.since(from_base);
        }
        match self.proposed.model.snapshots.target {
            Some(_) => Migration { retyped: from_base.retyped, ..self.proposed.migration.clone() },
            None => from_base,
        }
    }

    /// The script of that migration, if one is needed. Where the dialect has none, the review still goes on.
    pub fn migration_script(&self, request: &Request) -> Option<String> {
        let request = Request {
            part: Part::Migrate,
            migration: self.migration(),
            dialect: request.dialect,
            ..Request::default()
        };
        let has_steps = !request.migration.is_empty() || !request.migration.erased.is_empty();
        // A loader adds new columns itself.
        let script = (has_steps && self.proposed.model.loader.is_none())
            .then(|| sql::generate(&self.proposed.model, &request))?;
        Some(script.unwrap_or_else(|refusal| format!("-- There is no script: {refusal}\n")))
    }
}

fn moved_members(base: &Plan, proposed: &Plan) -> BTreeMap<(Effect, Effect), Vec<MemberId>> {
    if Arc::ptr_eq(&base.comparison, &proposed.comparison)
        && !base.has_exceptions()
        && !proposed.has_exceptions()
    {
        return moved_by_profile(base, proposed);
    }
    let counterpart = counterparts(base, proposed);
    let mut moved = BTreeMap::<_, Vec<_>>::new();
    for member in proposed.comparison.members() {
        let (was, now) =
            (counterpart(member).map_or(NOT_THERE, |member| base.effect(member)), proposed.effect(member));
        if was != now {
            moved.entry((was, now)).or_default().push(member);
        }
    }
    moved
}

/// After a flip both plans have the same members, and a member's profile says where it goes.
fn moved_by_profile(base: &Plan, proposed: &Plan) -> BTreeMap<(Effect, Effect), Vec<MemberId>> {
    let mut kinds = indexmap::IndexSet::new();
    let effects =
        base.groups().zip(proposed.groups()).map(|((_, was, _), (_, now, _))| (was.effect(), now.effect()));
    let kind_of =
        effects.map(|(was, now)| (was != now).then(|| kinds.insert_full((was, now)).0 as u16)).collect_vec();
    let mut members = vec![Vec::new(); kinds.len()];
    for member in proposed.comparison.members_with(kind_of.iter().map(Option::is_some).collect()) {
        if let Some(kind) = kind_of[proposed.comparison.profile_id(member)] {
            members[usize::from(kind)].push(member);
        }
    }
    kinds.into_iter().zip(members).collect()
}

/// The base's member with the same stored row or, if the key has changed or there is none, the same source line.
fn counterparts<'a>(base: &'a Plan, proposed: &'a Plan) -> impl Fn(MemberId) -> Option<MemberId> + 'a {
    let (old, new) = (&base.comparison, &proposed.comparison);
    let has_same_key = !Migration::from_base(&proposed.model, &base.model).changes_key;
    let mut by_row = vec![None; old.target.len()];
    let mut by_line = HashMap::<_, _, foldhash::fast::FixedState>::default();
    for member in old.members() {
        old.target_rows(member).iter().for_each(|&row| by_row[row as usize] = Some(member));
        if !has_same_key || old.target_rows(member).is_empty() {
            by_line.extend(old.source_row(member).map(|row| (old.source.line(row), member)));
        }
    }
    move |member| {
        let stored = || *by_row.get(new.latest_row(member)?)?;
        let incoming = || by_line.get(&new.source.line(new.source_row(member)?)).copied();
        if has_same_key { stored().or_else(incoming) } else { incoming().or_else(stored) }
    }
}
