//! The facts that point at the dimension: how a change restates their reports, and which have the wrong key.
//!
//! A `ledger` sums a fact table by version, once. `readings` has the two values that a stored cell may have after
//! a load, and a `breakdown` sums the versions by those. A flip then only chooses between them.

mod breakdown;
mod file;
pub mod keys;
mod ledger;
mod ledgers;
mod live;
mod readings;
mod restatement;
mod restater;
mod totals;
mod validity;

pub use ledger::Ledger;
pub use ledgers::{Ledgers, Unread};
pub use restatement::{ColumnReport, Restatement, Shift};
pub use restater::Restater;
pub use totals::Total;
