//! What takes the keys for a while: the list of commands, a record, a menu or a prompt.

mod item;
mod menus;
mod prompt;
mod table;

use tui_input::Input;

pub use item::{Choice, Item, MenuKind};
pub use menus::Menu;
pub use prompt::{EMPTY_TEXT, Prompt, Purpose};

pub enum Modal {
    /// With the words that are searched for.
    Commands(Input),
    Record,
    Menu(MenuKind),
    Prompt(Prompt),
}
