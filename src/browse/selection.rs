//! Which members to list and in what order: filters, search and sort.

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use strum::VariantArray;

use super::search::Search;
use crate::compare::{MemberId, Profile};
use crate::plan::Plan;
use crate::progress::Progress;
use crate::review::{Diff, Moved};
use crate::rules::Outcome;
use crate::table::{ROWS_FOR_A_THREAD, sorted};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    pub outcomes: Outcomes,
    /// Only members whose latest version differs from the source in this column.
    pub column: Option<usize>,
    pub search: String,
    /// `None` groups the members by outcome.
    pub sort: Option<Sort>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Outcomes {
    /// A search or a column filter still looks at every member.
    #[default]
    Changed,
    All,
    Only(Outcome),
}

/// By a column's incoming value, else its latest stored one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sort {
    pub column: usize,
    pub is_descending: bool,
}

impl Selection {
    /// Of a plan's members. Each was what it now is.
    pub fn members(&self, plan: &Plan, progress: &Progress) -> Result<Vec<Moved>> {
        let takes_all = !self.search.is_empty() || self.column.is_some();
        let members = plan.select(|profile, routed| {
            let outcome = routed.route.outcome();
            let is_changed = !matches!(outcome, Outcome::Unchanged | Outcome::Absent);
            self.admits(plan, profile, outcome)
                && (is_changed || takes_all || self.outcomes != Outcomes::Changed)
        });
        let mut by_outcome = vec![Vec::new(); Outcome::VARIANTS.len()];
        for member in members {
            let now = plan.effect(member);
            by_outcome[now.outcome as usize].push(Moved { member, was: now, now });
        }
        self.searched_and_sorted(plan, by_outcome.concat(), progress)
    }

    /// Of the members whose outcome is not the base's.
    pub fn moved(&self, diff: &Diff, progress: &Progress) -> Result<Vec<Moved>> {
        let plan = &diff.proposed;
        let mut moved = diff.moved.clone();
        if self.column.is_some() || matches!(self.outcomes, Outcomes::Only(_)) {
            moved.retain(|moved| self.admits(plan, plan.comparison.profile(moved.member), moved.now.outcome));
        }
        self.searched_and_sorted(plan, moved, progress)
    }

    fn admits(&self, plan: &Plan, profile: &Profile, outcome: Outcome) -> bool {
        let differs =
            |column| column < plan.model.columns.len() && plan.comparison.masks.has(profile.latest, column);
        self.column.is_none_or(differs) && !matches!(self.outcomes, Outcomes::Only(only) if only != outcome)
    }

    fn searched_and_sorted(
        &self,
        plan: &Plan,
        mut members: Vec<Moved>,
        progress: &Progress,
    ) -> Result<Vec<Moved>> {
        if !self.search.is_empty() {
            let search = Search::new(&plan.comparison, &self.search);
            let is_found = |moved: &Moved| !progress.is_cancelled() && search.finds(moved.member);
            members = members.into_par_iter().with_min_len(ROWS_FOR_A_THREAD).filter(is_found).collect();
        }
        progress.advance(0)?;
        let Some(sort) = self.sort.filter(|sort| sort.column < plan.model.columns.len()) else {
            return Ok(members);
        };
        let value_type = plan.model.columns[sort.column].value_type;
        Ok(sorted(members, &[value_type], sort.is_descending, |moved, _| {
            plan.value(moved.member, sort.column)
        }))
    }
}

/// The member of `plan` with the key that `member` has in an earlier plan.
pub fn same_member(plan: &Plan, earlier: &Plan, member: MemberId) -> Option<MemberId> {
    if Arc::ptr_eq(&plan.comparison, &earlier.comparison) {
        return Some(member);
    }
    let key = earlier.comparison.key(member);
    plan.comparison.members().find(|&candidate| plan.comparison.key(candidate) == key)
}
