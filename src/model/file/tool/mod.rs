//! A dbt snapshot or a SQLMesh model, read from the tool's own file and saved there.
//!
//! `yaml`, `block` and `sqlmesh` each read a file into a `Layer` of settings. `dbt` and `sqlmesh` say what those
//! mean, as an `Outline`, which takes the snapshots' columns and gives the tree of an ordinary model.

mod address;
mod block;
mod dbt;
mod file;
mod layer;
mod manifest;
mod outline;
mod project;
mod rewrite;
mod saving;
mod sqlmesh;
mod tokens;
mod yaml;

pub use address::Address;
pub use dbt::{DbtSnapshot, DbtSource};
pub use file::{Found, ToolFile, addresses_in, is_in_a_project, is_sql};
pub use manifest::{is_manifest, read as read_manifest};
pub use outline::SeenColumn;
pub use yaml::is_a_model;
