//! Acting on a finding: opening the member that it names, and applying its remedy.

use anyhow::{Context, Result};

use super::App;
use crate::model::Edit;
use crate::tui::command::Command;
use crate::tui::document::Step;
use crate::tui::modal::{Choice, MenuKind};
use crate::tui::pane::Pane;
use crate::tui::panes::erased::Erasure;
use crate::tui::panes::findings::{Kind, Paragraph};
use crate::tui::remedy::Remedy;
use crate::words::column_list;

impl App {
    fn selected_paragraph(&self) -> Option<Paragraph> {
        let paragraphs = self.panes.finding_paragraphs(&self.workspace);
        paragraphs.into_iter().take(self.workspace.cursor(Pane::Findings) + 1).next_back()
    }

    pub(super) fn open_finding(&mut self) -> Result<Option<Command>> {
        let Some(paragraph) = self.selected_paragraph() else { return Ok(None) };
        if paragraph.kind == Kind::Offer {
            return self.apply_remedy();
        }
        self.panes.member.choose_offender(paragraph.offender.context("This names no member to open.")?);
        self.workspace.scrolls.remove(&Pane::Member);
        self.workspace.show(Pane::Member);
        Ok(None)
    }

    /// That of the selected finding or, outside the findings, the one that the summary offers.
    pub(super) fn apply_remedy(&mut self) -> Result<Option<Command>> {
        let remedy = match self.workspace.focus() {
            Pane::Findings => (self.selected_paragraph().and_then(|paragraph| paragraph.remedy))
                .context("This has no remedy on a key. Press E to edit the model.")?,
            _ => (Erasure::on_screen(&self.workspace).and_then(|erasure| erasure.remedy(&self.workspace)))
                .context("No past value would be erased. Press ! for the findings and their remedies.")?,
        };
        match remedy {
            Remedy::Columns { names, option } => {
                for column in names.iter().cloned() {
                    let (option, value) = (option.name.to_owned(), option.value.to_owned());
                    self.take(Step::Model(Edit::ColumnOption { column, option, value }))?;
                }
                let names = column_list(&names, 3);
                self.tell(format!("Set `{}: {}` on {names}. Press s to save.", option.name, option.value));
            }
            Remedy::Setting(setting) => return self.choose(Choice::to_change(setting)),
            Remedy::Mapping => self.open_menu(MenuKind::Table),
            Remedy::Repair(repairs) => {
                self.panes.statement.repairs = repairs;
                self.workspace.show(Pane::Repair);
            }
            Remedy::Script(part) => {
                self.panes.statement.show_part(part);
                self.workspace.show(Pane::Sql);
            }
        }
        Ok(None)
    }
}
