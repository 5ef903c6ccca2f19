//! Two plans, or many loads: the diff and its gate, a replay, a check.

mod check;
mod column_losses;
mod diff;
mod diffs;
mod drift;
mod evidence;
mod facts;
mod gate;
mod growth;
mod judgement;
mod loss;
mod model_changes;
mod override_losses;
mod proposal;
mod replay;
mod scenario;
mod shared_table;
mod statement_diff;

pub use check::{check, check_beside};
pub use diff::{Diff, Move, Moved};
pub use evidence::Evidence;
pub use facts::{
    ColumnReport, Ledger, Ledgers, Restatement, Restater, Shift, Total, Unread, keys as fact_keys,
};
pub use gate::{Gate, Review};
pub use growth::{Basis, Estimate, Growth, Size, StoredPace};
pub use judgement::Judgement;
pub use loss::{Loss, LossKind};
pub use proposal::Proposal;
pub use replay::{Replay, ReplayedLoad, Tradeoff};
pub use scenario::Scenario;
pub use shared_table::shared_table;
pub use statement_diff::{DiffLine, StatementDiff};
