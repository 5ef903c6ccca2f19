//! Reads each of a model's fact tables from where the model says.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::ledger::{Ledger, Versions};
use super::{file, live};
use crate::model::{Connection, FactTable};
use crate::plan::Plan;
use crate::progress::Progress;

/// One for each of a model's fact tables.
pub struct Ledgers(pub Vec<(FactTable, Result<Arc<Ledger>, Unread>)>);

#[derive(Debug, strum::Display)]
pub enum Unread {
    #[strum(to_string = "the model names neither a `path` nor a connection to read them from")]
    NothingNamed,
    #[strum(to_string = "their file lies outside the model's repository, so a review does not quote it")]
    Withheld,
    #[strum(to_string = "{0:#}")]
    Failed(anyhow::Error),
}

impl Ledgers {
    /// Facts come from where the target does, if they can. Fails only if it is cancelled.
    pub fn read(plan: &Plan, may_quote: &dyn Fn(&Path) -> bool, progress: &Progress) -> Result<Self> {
        let is_live = plan.model.snapshots.target.as_ref().is_some_and(|target| !target.is_on_disk());
        let read = |facts: &FactTable| {
            let versions = || Versions::of(plan);
            let ledger = match (&facts.file, &plan.model.connection) {
                (file, Some(name)) if is_live || file.is_none() => {
                    let connection = Connection::Named(name.clone());
                    versions()
                        .and_then(|versions| live::read(&plan.model, facts, connection, &versions, progress))
                }
                (Some(file), _) if !may_quote(&file.path) => return Err(Unread::Withheld),
                (Some(file), _) => {
                    versions().and_then(|versions| file::read(facts, file, &versions, progress))
                }
                (None, _) => return Err(Unread::NothingNamed),
            };
            ledger.map_err(Unread::Failed)
        };
        let ledgers =
            plan.model.facts.iter().map(|facts| (facts.clone(), read(facts).map(Arc::new))).collect();
        progress.advance(0).map(|()| Self(ledgers))
    }

    /// For when no figures can be had from any of them.
    pub fn fail_with(&mut self, error: &anyhow::Error) {
        for (_, ledger) in self.0.iter_mut().filter(|(_, ledger)| ledger.is_ok()) {
            *ledger = Err(Unread::Failed(anyhow::anyhow!("{error:#}")));
        }
    }

    pub fn readable(&self) -> impl Iterator<Item = &Arc<Ledger>> {
        self.0.iter().filter_map(|(_, ledger)| ledger.as_ref().ok())
    }
}
