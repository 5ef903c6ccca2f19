//! The terminal app.
//!
//! An event goes to `App::update`, which only changes state and may return a command for the `Session`
//! to carry out. `App::catch_up` then starts the jobs that the new state needs, and `view` draws it.
//!
//! Imports point down this list: `terminal`; `session`; `view`; `app`; `modal` and `output`; `panes`; `workspace`;
//! the rest.

mod app;
mod canvas;
mod command;
mod counts;
mod document;
mod exact;
mod folder;
mod grid;
mod highlight;
mod input;
mod keys;
mod modal;
mod output;
mod pane;
mod panes;
mod paste;
mod preview;
mod remedy;
mod scroll;
mod session;
mod settings;
mod terminal;
mod text;
mod theme;
mod view;
mod watch;
mod worker;
mod workspace;

pub use keys::reference as key_reference;
pub use session::{Launch, Session, Start};
pub use terminal::{Ending, run};
