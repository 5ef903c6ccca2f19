//! Live connections, which only read.
//!
//! `address` finds what a name stands for, and a driver runs queries there and gives their rows as text.
//! `engines` has what differs between warehouses, and `session` puts the two together.

mod address;
mod cancel;
mod catalog;
mod dbt_profile;
mod driver;
mod duckdb;
mod engines;
#[cfg(feature = "odbc")]
mod odbc;
mod postgres;
mod session;

pub use address::has_address;
pub use cancel::cancel_all;
pub use catalog::Located;
pub use dbt_profile::{Output, find_target};
pub use session::Warehouse;
