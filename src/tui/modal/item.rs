//! What a menu offers, and what picking it does.

use std::path::PathBuf;

use ratatui::text::Line;

use super::prompt::Purpose;
use crate::browse::{Outcomes, Sort};
use crate::sql::Repairs;
use crate::table::Field;
use crate::tui::command::{Command, Output};
use crate::tui::document::Step;
use crate::tui::settings::Setting;
use crate::tui::{text, theme};

#[derive(Clone)]
pub enum MenuKind {
    Column,
    Rules,
    Table,
    /// What the table's column of this name could be.
    Parts(String),
    Values(Setting),
    Outcomes,
    Sort,
    Repairs,
    SourceCells {
        line: u32,
        cells: Vec<(Field, Option<String>)>,
    },
    Models,
    Quit,
    Replace(Output, PathBuf),
}

pub enum Choice {
    Step(Step),
    Menu(MenuKind),
    Prompt(Purpose),
    Outcomes(Outcomes),
    Sort(Option<Sort>),
    Repairs(Repairs),
    Command(Command),
    Stay,
}

impl Choice {
    pub fn to_change(setting: Setting) -> Self {
        match setting.words.is_empty() {
            true => Self::Prompt(Purpose::Setting(setting)),
            false => Self::Menu(MenuKind::Values(setting)),
        }
    }
}

pub struct Item {
    pub key: Option<char>,
    pub label: String,
    pub detail: Line<'static>,
    pub is_current: bool,
    pub choice: Choice,
}

impl Item {
    pub fn new(label: impl Into<String>, choice: Choice) -> Self {
        Self { key: None, label: label.into(), detail: Line::default(), is_current: false, choice }
    }

    pub fn key(self, key: char) -> Self {
        Self { key: Some(key), ..self }
    }

    pub fn saying(self, detail: impl AsRef<str>) -> Self {
        Self { detail: text::line(detail, theme::PLAIN), ..self }
    }

    pub fn current_if(self, is_current: bool) -> Self {
        Self { is_current, ..self }
    }
}
