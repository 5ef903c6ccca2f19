//! From an event to a change of state.

use anyhow::{Result, bail, ensure};
use crossterm::event::{Event, KeyEventKind};
use itertools::Itertools;

use super::App;
use crate::model::Address;
use crate::sql::Part;
use crate::tui::command::{Command, Demand};
use crate::tui::keys::{self, Action};
use crate::tui::modal::{MenuKind, Modal, Purpose};
use crate::tui::pane::{Pane, TOPICS, cycled};
use crate::tui::panes;
use crate::tui::scroll::Motion;
use crate::tui::workspace::Workspace;
use crate::words::count;

impl App {
    pub fn update(&mut self, event: &Event) -> Option<Command> {
        let action = match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                keys::action(key, if self.modal.is_some() { Pane::Dialog } else { self.workspace.focus() })
            }
            Event::Paste(_) if self.modal.is_none() => {
                self.tell(
                    "Pasted text is ignored here. Press : before you paste a query, or / before a search.",
                );
                return None;
            }
            Event::Paste(_) => None,
            Event::Mouse(mouse) => {
                self.point(mouse);
                return None;
            }
            _ => return None,
        };
        self.notice = None;
        let outcome = match action {
            Some(action) if action == Action::Interrupt || self.modal.is_none() => self.act(action),
            _ => self.update_modal(event, action),
        };
        outcome.unwrap_or_else(|error| {
            self.complain(&error);
            None
        })
    }

    pub(super) fn act(&mut self, action: Action) -> Result<Option<Command>> {
        let demand = |demand| Ok(Some(Command::Demand(demand)));
        match action {
            Action::Move(motion) => self.scroll(self.workspace.focus(), motion),
            Action::ScrollStatement(lines) => {
                self.scroll(
                    if self.workspace.tab == Pane::Sql { Pane::Sql } else { Pane::Statement },
                    Motion::Lines(lines),
                );
            }
            Action::CycleTopic(step) => self.cycle_topic(step),
            Action::NextGroup(step) => self.next_group(step),
            Action::CyclePane(step) => {
                self.workspace.tab = cycled(&panes::offered(&self.workspace), self.workspace.tab, step)
            }
            Action::Zoom => self.is_zoomed = !self.is_zoomed,
            Action::Back => self.back(),
            Action::Flip => self.flip()?,
            Action::Mark(change) => self.mark(change)?,
            Action::ColumnMenu => self.open_menu(MenuKind::Column),
            Action::TableMenu => self.open_menu(MenuKind::Table),
            Action::RulesMenu => self.open_menu(MenuKind::Rules),
            Action::Undo => return self.undo(),
            Action::Redo => self.redo()?,
            Action::Save if self.workspace.document.is_unsaved() => return Ok(Some(Command::Save)),
            Action::Save => self.tell("There is nothing to save."),
            Action::OpenEditor => {
                ensure!(!self.workspace.document.file.is_draft(), "this draft is in no file yet; s saves it");
                return demand(Demand::Edit(Address::of(self.workspace.document.path()).file));
            }
            Action::Reload => {
                self.reread_snapshots(false);
                return Ok(Some(Command::ReloadModel));
            }
            Action::CountExactly => {
                let Workspace { document, preview, .. } = &mut self.workspace;
                let shown = preview.plan().cloned();
                preview.exact.request(&document.scenario, shown.as_deref())?;
            }
            Action::Search => self.open_prompt(Purpose::Search),
            Action::Next(step) => self.next(step),
            Action::ShowRecord => self.show_record()?,
            Action::Show(pane) => self.workspace.show(pane),
            Action::OpenFinding => return self.open_finding(),
            Action::ApplyRemedy => return self.apply_remedy(),
            Action::RepairMenu => self.open_menu(MenuKind::Repairs),
            Action::OutcomeMenu => self.open_list_menu(MenuKind::Outcomes),
            Action::FilterByColumn => self.change_list(|list| list.follows_column = !list.follows_column),
            Action::SortMenu => self.open_list_menu(MenuKind::Sort),
            Action::AllColumns => self.toggle_all_columns(),
            Action::EditCell => self.choose_cell()?,
            Action::DropRow => self.drop_row()?,
            Action::AskLoadTime => self.open_prompt(Purpose::LoadTime),
            Action::AskDate => self.open_prompt(Purpose::AsOf),
            Action::AskQuery => self.open_prompt(Purpose::Query),
            Action::CycleDialect(step) => {
                self.restate(|statement, document| statement.cycle_dialect(document, step))
            }
            Action::CycleForm => self.restate(|statement, _| statement.cycle_form()),
            Action::CyclePart(_) if self.workspace.tab == Pane::Repair => {
                self.restate(|statement, _| statement.show_part(Part::Repair))
            }
            Action::CyclePart(step) => {
                self.restate(|statement, document| statement.cycle_part(document, step))
            }
            Action::Copy => {
                let text = self.panes.statement.text()?.to_owned();
                self.tell(format!(
                    "Sent {} to the terminal's clipboard. If it has none, w writes a file.",
                    count(text.lines().count(), "line")
                ));
                return demand(Demand::Copy(text));
            }
            Action::Write(output) => self.open_prompt(Purpose::Write(output)),
            Action::ModelsMenu => {
                ensure!(
                    !self.workspace.folder.entries.is_empty(),
                    "only this model is open; `scdtui FOLDER` opens several"
                );
                self.open_menu(MenuKind::Models);
            }
            Action::ToggleMouse => {
                self.has_mouse = !self.has_mouse;
                self.tell(if self.has_mouse {
                    "The mouse scrolls and clicks."
                } else {
                    "The mouse selects text."
                });
                return demand(Demand::Mouse(self.has_mouse));
            }
            Action::Commands => self.open(Modal::Commands(Default::default())),
            Action::Quit if self.review.is_some() => {
                bail!("the review is still being written; esc cancels it")
            }
            Action::Quit if self.workspace.documents().any(|document| document.is_unsaved()) => {
                self.open_menu(MenuKind::Quit)
            }
            Action::Quit => return demand(Demand::Quit),
            Action::Interrupt => return demand(Demand::Interrupt),
        }
        Ok(None)
    }

    pub fn scroll(&mut self, pane: Pane, motion: Motion) {
        if let Some(viewport) = self.drawn.viewports.get(&pane) {
            self.workspace.scrolls.entry(pane).or_default().go(motion, viewport);
        }
    }

    /// The columns come before the first tab.
    fn cycle_topic(&mut self, step: isize) {
        let workspace = &mut self.workspace;
        let all = [None].into_iter().chain(TOPICS.map(Some)).collect_vec();
        match cycled(&all, workspace.focus().topic(), step) {
            // From the columns, the pane that is already in view comes first.
            _ if workspace.is_on_columns && step > 0 => workspace.show(workspace.tab),
            Some(topic) => workspace.show(panes::entrance(workspace, topic)),
            None => (workspace.is_on_columns, workspace.tab) = (true, workspace.home_tab()),
        }
    }

    /// Undoes one level of whatever the user has got into.
    fn back(&mut self) {
        if self.jobs.stop() {
            return;
        }
        if self.clear_filters() {
            self.workspace.scrolls.remove(&self.workspace.tab);
        } else if self.workspace.focus() == Pane::Member && self.panes.member.is_from_a_finding() {
            self.workspace.show(Pane::Findings);
        } else if self.is_zoomed {
            self.is_zoomed = false;
        } else if self.workspace.is_on_columns {
            self.workspace.tab = self.workspace.home_tab();
        } else {
            self.workspace.is_on_columns = true;
        }
    }
}
