//! Opening menus and prompts, and acting on what is chosen or typed in them.

use anyhow::{Result, ensure};
use crossterm::event::{Event, KeyCode, KeyModifiers};
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

use super::App;
use crate::model::{Edit, Part};
use crate::plan::SourceEdit;
use crate::tui::command::Command;
use crate::tui::document::Step;
use crate::tui::keys::{self, Action, Binding};
use crate::tui::modal::{Choice, EMPTY_TEXT, Menu, MenuKind, Modal, Prompt, Purpose};
use crate::tui::pane::Pane;
use crate::tui::scroll::Scroll;
use crate::value::{canonical, parse_moment};

impl App {
    pub fn open(&mut self, modal: Modal) {
        self.workspace.scrolls.remove(&Pane::Dialog);
        self.modal = Some(modal);
    }

    /// With the cursor on what is now the case.
    pub fn open_menu(&mut self, kind: MenuKind) {
        let current =
            Menu::of(&self.workspace, &self.panes, &kind).items.iter().position(|item| item.is_current);
        self.open(Modal::Menu(kind));
        self.workspace.scrolls.insert(Pane::Dialog, Scroll::to(current.unwrap_or(0)));
    }

    pub fn open_prompt(&mut self, purpose: Purpose) {
        self.open(Modal::Prompt(Prompt::new(&self.workspace, &self.panes, purpose)));
    }

    pub fn update_modal(&mut self, event: &Event, action: Option<Action>) -> Result<Option<Command>> {
        let is_plain = |modifiers: KeyModifiers| (modifiers - KeyModifiers::SHIFT).is_empty();
        let key = event.as_key_event().filter(|key| is_plain(key.modifiers)).map(|key| key.code);
        match &self.modal {
            None => return Ok(None),
            Some(Modal::Prompt(_)) => return self.update_prompt(event, key),
            Some(Modal::Menu(kind)) => {
                let mut items = Menu::of(&self.workspace, &self.panes, kind).items;
                let chosen = match key {
                    Some(KeyCode::Enter) => {
                        Some(self.workspace.cursor(Pane::Dialog)).filter(|&at| at < items.len())
                    }
                    Some(KeyCode::Char(typed)) => items.iter().position(|item| item.key == Some(typed)),
                    _ => None,
                };
                if let Some(at) = chosen {
                    return self.choose(items.swap_remove(at).choice);
                }
            }
            Some(Modal::Commands(_)) => return self.update_commands(event, key, action),
            Some(Modal::Record) if key == Some(KeyCode::Enter) => self.modal = None,
            Some(Modal::Record) => {}
        }
        match action {
            Some(Action::Move(motion)) => self.scroll(Pane::Dialog, motion),
            Some(Action::Next(step)) if matches!(self.modal, Some(Modal::Record)) => {
                self.panes.step_member(&mut self.workspace, step)
            }
            Some(Action::Back | Action::Quit | Action::Commands) => self.modal = None,
            _ => {}
        }
        Ok(None)
    }

    /// Letters go to the search, so only the other keys move.
    fn update_commands(
        &mut self,
        event: &Event,
        key: Option<KeyCode>,
        action: Option<Action>,
    ) -> Result<Option<Command>> {
        let Some(Modal::Commands(search)) = &mut self.modal else { return Ok(None) };
        match (key, action) {
            (Some(KeyCode::Esc), _) => self.modal = None,
            (Some(KeyCode::Enter), _) => {
                let found = keys::matching(search.value());
                if let Some((_, binding)) = found.get(self.workspace.cursor(Pane::Dialog)) {
                    return self.run(binding);
                }
            }
            (
                Some(KeyCode::Up | KeyCode::Down | KeyCode::PageUp | KeyCode::PageDown),
                Some(Action::Move(motion)),
            ) => self.scroll(Pane::Dialog, motion),
            _ => {
                type_into(search, event);
                self.workspace.scrolls.remove(&Pane::Dialog);
            }
        }
        Ok(None)
    }

    /// A command that belongs to some panes goes to one of them first.
    fn run(&mut self, binding: &Binding) -> Result<Option<Command>> {
        self.modal = None;
        if !binding.works_in(self.workspace.focus()) {
            let tab = self.workspace.tab;
            self.workspace.show(if binding.works_in(tab) { tab } else { binding.panes[0] });
        }
        self.act(binding.action)
    }

    pub(super) fn choose(&mut self, choice: Choice) -> Result<Option<Command>> {
        self.modal = None;
        match choice {
            Choice::Step(step) => self.take(step)?,
            Choice::Menu(kind) => self.open_menu(kind),
            Choice::Prompt(purpose) => self.open_prompt(purpose),
            Choice::Outcomes(outcomes) => self.change_list(|list| list.selection.outcomes = outcomes),
            Choice::Sort(sort) => self.change_list(|list| list.selection.sort = sort),
            Choice::Repairs(repairs) => self.panes.statement.repairs = repairs,
            Choice::Command(command) => return Ok(Some(command)),
            Choice::Stay => {}
        }
        Ok(None)
    }

    /// A text that is refused stays in the prompt, to be corrected.
    fn update_prompt(&mut self, event: &Event, key: Option<KeyCode>) -> Result<Option<Command>> {
        let is_on_columns = self.workspace.focus() == Pane::Columns;
        let Some(Modal::Prompt(prompt)) = &mut self.modal else { return Ok(None) };
        type_into(&mut prompt.input, event);
        let (purpose, text) = (prompt.purpose.clone(), prompt.input.value().to_owned());
        if key == Some(KeyCode::Enter) {
            let command = self.submit(purpose, &text)?;
            self.modal = None;
            return Ok(command);
        }
        let is_cancelled = key == Some(KeyCode::Esc);
        self.modal.take_if(|_| is_cancelled);
        if matches!(purpose, Purpose::Search) && !is_on_columns {
            self.search(if is_cancelled { "" } else { &text });
        }
        Ok(None)
    }

    fn submit(&mut self, purpose: Purpose, text: &str) -> Result<Option<Command>> {
        match purpose {
            Purpose::Search => self.search(text),
            Purpose::AsOf => {
                self.panes.as_of.time = Some(parse_moment(text.trim())?);
                self.workspace.show(Pane::AsOf);
            }
            Purpose::Query => {
                text.trim().clone_into(&mut self.panes.query.sql);
                self.workspace.scrolls.remove(&Pane::Query);
                self.workspace.show(Pane::Query);
            }
            Purpose::LoadTime => self.take(Step::LoadTime(parse_moment(text.trim())?))?,
            Purpose::Setting(setting) => self.take(setting.step(text.trim()))?,
            Purpose::ColumnOption { option, .. } => {
                let (column, option, value) =
                    (self.workspace.column().name.clone(), option.to_owned(), text.trim().to_owned());
                self.take(Step::Model(Edit::ColumnOption { column, option, value }))?;
            }
            Purpose::Constant { column, .. } => {
                self.take(Step::Model(Edit::Part { column, part: Part::Constant(text.to_owned()) }))?;
            }
            Purpose::SourceCell { line, field, .. } => {
                let value = (!text.is_empty()).then_some(if text == EMPTY_TEXT { "" } else { text });
                value.map(|value| canonical(field.value_type, value)).transpose()?;
                self.take(Step::Source(SourceEdit::Set {
                    line,
                    column: field.name,
                    value: value.map(str::to_owned),
                }))?;
            }
            Purpose::Write(output) => {
                ensure!(!text.trim().is_empty(), "name a file");
                return Ok(Some(Command::Write { output, path: text.trim().into(), may_replace: false }));
            }
        }
        Ok(None)
    }
}

/// Pasted text is put on one line.
fn type_into(input: &mut Input, event: &Event) {
    if let Event::Paste(text) = event {
        let on_one_line =
            text.trim_end_matches(['\r', '\n']).chars().map(|c| if c.is_control() { ' ' } else { c });
        on_one_line.for_each(|character| _ = input.handle(InputRequest::InsertChar(character)));
    }
    input.handle_event(event);
}
