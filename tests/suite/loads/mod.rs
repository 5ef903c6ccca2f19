//! What a load means: the worked examples, the findings, and the properties of random histories.

mod cases;
mod facts;
mod feeds;
mod findings;
mod growth;
mod hashes;
mod migrations;
mod overrides;
mod own_table;
pub mod properties;
mod renames;
mod scenario;
