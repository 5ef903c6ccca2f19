//! The files around a model: other models, its base, its overrides and its dated snapshots.

mod adjustments;
mod base;
mod boundary;
mod columns;
mod dated;
mod dbt_tables;
mod folder;
mod git;
mod inputs;
mod models;
mod statement;
mod withheld;

pub use adjustments::Adjustments;
pub use base::{Base, Baseline};
pub use dated::Dated;
pub use folder::{Entry, Present, entries_in};
pub use inputs::{ensure_not_an_input, facts_and_history};
pub use models::models_in;
pub use statement::{override_script, statement};
pub use withheld::{Withheld, open_for_review};
