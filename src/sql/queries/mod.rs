//! Single queries that only read.

mod as_migrated;
mod counting;
mod facts;
mod lookup;
mod misfits;
mod preview;
mod sample;

pub use counting::{BadCells, Counting, Counts};
pub use facts::LiveFacts;
pub use lookup::lookup;
pub use preview::preview;
pub use sample::sample;
