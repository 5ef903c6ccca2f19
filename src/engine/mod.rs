//! Embedded SQLite: takes rows in, runs SQL on them, and gives the rows back.

mod console;
mod database;
mod loader;
mod repairer;

pub use console::Console;
pub use loader::{Loaded, Loader, Scope};
pub use repairer::{Repaired, Repairer};
