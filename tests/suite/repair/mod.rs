//! The repair of a damaged history.

mod command;
mod properties;
