//! Live connections, which only read.
//!
//! `address` finds what a name stands for, and a driver runs queries there and gives their rows as text.
//! `engines` has what differs between warehouses, and `session` puts the two together.

mod address;
mod cancel;
mod catalog;
mod driver;
mod duckdb;
mod engines;
#[cfg(feature = "odbc")]
mod odbc;
mod postgres;
mod session;

pub use cancel::cancel_all;
pub use catalog::Located;
pub use session::Warehouse;
