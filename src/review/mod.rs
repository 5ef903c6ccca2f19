//! Two plans, or many loads: the diff and its gate, a replay, a check.

mod check;
mod column_losses;
mod diff;
mod diffs;
mod drift;
mod evidence;
mod gate;
mod judgement;
mod loss;
mod model_changes;
mod override_losses;
mod proposal;
mod replay;
mod scenario;
mod statement_diff;

pub use check::check;
pub use diff::{Diff, Move, Moved};
pub use evidence::Evidence;
pub use gate::{Gate, Review};
pub use judgement::Judgement;
pub use loss::{Loss, LossKind};
pub use proposal::Proposal;
pub use replay::{Replay, ReplayedLoad, Tradeoff};
pub use scenario::Scenario;
pub use statement_diff::{DiffLine, StatementDiff};
