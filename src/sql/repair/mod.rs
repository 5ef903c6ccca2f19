//! The repair of a damaged history, and its rollback.

mod journal;
mod outcome;
mod script;
mod terms;
mod undo;
mod versions;
mod writes;

pub use script::{key_map, repair, rollback};
