//! A first model for the table that someone already has.
//!
//! Whatever is imported becomes a `Draft`, which `write` turns into a model file and `proof` runs. `data` makes one
//! from exports, with the help of a `DeclaredTable` that `ddl` reads from a script.

mod data;
mod ddl;
mod draft;
mod foreign;
mod input;
mod live;
mod names;
mod proof;
mod write;
mod yaml;

pub use self::data::{Files, KeyPart};
pub use self::ddl::Ddl;
pub use self::draft::Draft;
pub use self::input::Input;
pub use self::live::inputs as live_inputs;
pub use self::proof::prove;
