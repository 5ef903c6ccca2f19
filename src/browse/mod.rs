//! Ways to look through a plan: filters and search, one date, one member's timeline.

mod as_of;
mod search;
mod selection;
mod timeline;

pub use as_of::rows_as_of;
pub use selection::{Outcomes, Selection, Sort, same_member};
pub use timeline::{Cover, Period};
