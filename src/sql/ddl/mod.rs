//! The scripts that make and change tables.

mod columns;
mod create;
mod drift;
mod fill;
pub mod indexes;
pub mod migrate;
mod unknown_member;
mod zones;

pub use create::{create, create_from, stage};
pub use drift::{Drift, drift};
pub use migrate::migrate;
pub use unknown_member::unknown_value;
