//! Previews slowly changing dimension loads. `docs/architecture.md` has the map of these modules.

pub mod atomic;
pub mod browse;
pub mod cli;
pub mod compare;
pub mod demo;
pub mod engine;
pub mod export;
pub mod hash;
pub mod import;
pub mod listing;
pub mod migration;
pub mod model;
pub mod plan;
pub mod progress;
pub mod project;
pub mod report;
pub mod review;
pub mod rules;
pub mod sandbox;
pub mod snapshot;
pub mod sql;
pub mod table;
pub mod tui;
pub mod value;
pub mod warehouse;
pub mod words;
