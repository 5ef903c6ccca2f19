//! A draft from exports of a source and its dimension, and from what the dimension declares.
//!
//! Each file becomes an `export` with a `profile` of every column. `key` tries the `candidates`: each one groups
//! the rows into `members`, and on a `sample` of those finds the `housekeeping` and the `mapping`, which together
//! are an `explanation`. The best one then writes the draft, block by block.

mod candidates;
mod changes;
mod columns;
mod connector;
mod conventions;
mod dlt;
mod explanation;
mod export;
mod files;
mod fills;
mod header;
mod housekeeping;
mod key;
mod mapping;
mod members;
mod profile;
mod sample;
mod timeline;
mod types;

pub use self::files::Files;
pub use self::key::KeyPart;
