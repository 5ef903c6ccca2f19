//! What is wrong with a stored history, and what the generated repair makes of it.

mod defects;
mod fixes;
mod preview;
mod words;

pub use defects::{Defect, Inspector};
pub use preview::{Repair, RepairedMember, RepairedRow};
