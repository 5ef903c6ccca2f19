//! A member with several source rows: its events in order, its timeline, and the masks along it.
//!
//! This follows the steps of `sql::load::feed`, but only far enough to count what they do.

mod events;
mod story;
mod teller;
mod timeline;
mod values;

pub use events::Events;
pub use story::{Cut, Difference, Step, Story};
pub(super) use teller::Teller;
pub(super) use timeline::Sources;
pub use timeline::{Kind, Point, Timeline};
