//! A copy of the dimension before a release, and the way back to it.

pub mod copies;
mod rollback;
mod stops;
mod whole;

pub use rollback::rollback;
pub use whole::backup;
