//! The commands as a user or a pipeline runs them.

mod check;
mod connections;
mod diff;
mod folder;
mod gate;
mod out;
mod pipeline;
mod plan;
mod replay;
mod untrusted;
