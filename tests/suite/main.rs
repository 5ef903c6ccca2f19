//! The integration tests, in one binary to keep link time down.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod commands;
mod docs;
mod export;
mod facts;
mod imports;
mod init;
mod loaders;
mod loads;
mod model_file;
mod project;
mod repair;
mod samples;
mod screen;
mod snapshot;
mod sql;
