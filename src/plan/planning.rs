//! From a model and its snapshots to a plan with its findings.

use std::sync::Arc;

use anyhow::Result;

use super::findings;
use super::load::{Inputs, Plan};
use crate::compare::{CompareSpec, Comparison, Incoming};
use crate::model::Model;
use crate::progress::Progress;
use crate::table::Table;

impl Inputs {
    pub fn plan(self, model: &Model, progress: &Progress) -> Result<Plan> {
        let comparison = self.compare(model, &[], None, progress)?;
        with_hashes_checked(without_hash_check(model, self, comparison), progress)
    }

    /// The tables to compare. Without its key or its time, no row of a snapshot means anything.
    fn comparable(&self, model: &Model) -> (Option<Arc<Table>>, Arc<Table>) {
        let mut needed =
            model.keys().map(|key| key.source_name.clone()).chain(model.stamps().map(|it| it.name));
        let source = self.source.clone().filter(|source| needed.all(|name| source.position(&name).is_some()));
        match model.keys().all(|key| self.target.position(&key.name).is_some()) {
            true => (source, Arc::clone(&self.target)),
            false => (None, Arc::new(Table::new(self.target.fields.clone()))),
        }
    }

    /// Joins the snapshots, unless one of `earlier` has done just that. `indexed` is what reading them has left.
    pub(super) fn compare(
        &self,
        model: &Model,
        earlier: &[Arc<Comparison>],
        indexed: Option<Incoming>,
        progress: &Progress,
    ) -> Result<Arc<Comparison>> {
        let (source, target) = self.comparable(model);
        let spec = CompareSpec::new(model, source.as_deref(), &target, self.load_time);
        let is_same = |known: &&Arc<Comparison>| {
            known.spec == spec
                && Arc::ptr_eq(&known.target, &target)
                && source.as_ref().is_none_or(|source| Arc::ptr_eq(&known.source, source))
        };
        if let Some(known) = earlier.iter().find(is_same) {
            return Ok(Arc::clone(known));
        }
        let source = source.unwrap_or_default();
        let incoming =
            indexed.filter(|it| it.is_of(&source)).unwrap_or_else(|| Incoming::new(&spec, &source));
        Ok(Arc::new(Comparison::new(spec, incoming, target, progress)?))
    }
}

/// The plan as if no stored hash were stale. Takes no longer for a million members than for forty.
pub fn without_hash_check(model: &Model, inputs: Inputs, comparison: Arc<Comparison>) -> Plan {
    with_findings(Plan::new(model, inputs, comparison))
}

pub fn with_hashes_checked(plan: Plan, progress: &Progress) -> Result<Plan> {
    if plan.trusts_hashes() { plan.rerouted_by_hashes(progress).map(with_findings) } else { Ok(plan) }
}

fn with_findings(mut plan: Plan) -> Plan {
    plan.findings = findings::of(&plan);
    plan
}
