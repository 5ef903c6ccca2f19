//! A proposal beside its baseline, planned quickly first and exactly afterwards.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::diff::Diff;
use crate::migration::former_positions;
use crate::model::{Column, Model, Snapshots};
use crate::plan::{Previewer, SourceEdit, with_hashes_checked};
use crate::progress::Progress;
use crate::project::{Base, statement};
use crate::sql::Request;
use crate::value::Moment;

/// The what-ifs apply to the proposal alone, so that the diff shows what they do.
#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    pub model: Model,
    /// `None` for a model that is new since the base.
    pub base: Option<Model>,
    pub source_edits: Vec<SourceEdit>,
    pub load_time: Option<Moment>,
}

impl Scenario {
    pub fn what_ifs(&self) -> usize {
        self.source_edits.len() + usize::from(self.load_time.is_some())
    }

    pub fn without_what_ifs(&self) -> Self {
        Self { source_edits: Vec::new(), load_time: None, ..self.clone() }
    }

    /// Whether the two sides differ at all.
    pub fn is_change(&self) -> bool {
        self.what_ifs() > 0 || self.base.as_ref() != Some(&self.model)
    }

    /// Empty for a model that is new. `base` says where its override is to be found.
    pub fn base_statement(&self, base: Option<&Base>, request: &Request) -> Result<String> {
        let Some(model) = &self.base else { return Ok(String::new()) };
        base.map_or_else(|| statement(model, request), |base| base.statement(model, request))
    }

    /// The text of a tool's own file before and after the change, since that is what gets deployed.
    pub fn definitions(&self) -> Option<[&str; 2]> {
        let old = self.base.as_ref().and_then(|base| base.definition.as_ref());
        Some([old.map_or("", |it| &it.text), &self.model.definition.as_ref()?.text])
    }

    /// The same change on other snapshots.
    pub fn on(&self, snapshots: &Snapshots) -> Self {
        let on = |model: &Model| Model { snapshots: snapshots.clone(), ..model.clone() };
        Self { model: on(&self.model), base: self.base.as_ref().map(on), ..self.without_what_ifs() }
    }

    pub fn diff(&self, previewer: &mut Previewer, progress: &Progress) -> Result<Diff> {
        self.without_hash_check(previewer, progress)?.exact(progress)
    }

    /// Leaves the stored hashes unchecked where that would be slow; see `Diff::awaits_audit`.
    pub fn without_hash_check(&self, previewer: &mut Previewer, progress: &Progress) -> Result<Diff> {
        let mut plan = |model: &Model, edits: &[SourceEdit]| {
            let unchecked = previewer.without_hash_check(model, edits, progress)?;
            if unchecked.is_sample_sized() { with_hashes_checked(unchecked, progress) } else { Ok(unchecked) }
                .map(Arc::new)
        };
        let mut model = self.model.clone();
        model.snapshots.load_time = self.load_time.or(model.snapshots.load_time);
        let proposed = plan(&model, &self.source_edits)?;
        let base = match self.is_change() {
            true => self.base.as_ref().map(|base| plan(base, &[])).transpose()?,
            false => Some(Arc::clone(&proposed)),
        };
        Ok(Diff::new(base, proposed))
    }
}

impl Model {
    /// The column that `other`'s column `at` was in this model.
    pub fn counterpart(&self, other: &Self, at: usize) -> Option<&Column> {
        former_positions(other, self)[at].map(|at| &self.columns[at])
    }

    /// The positions of the columns that are new or otherwise than in `base`.
    pub fn columns_changed_since(&self, base: &Self) -> impl Iterator<Item = usize> {
        let columns = self.columns.iter().zip(former_positions(self, base));
        columns.positions(|(column, former)| former.is_none_or(|at| base.columns[at] != *column))
    }
}
