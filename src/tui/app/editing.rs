//! Steps: flips, other changes to the model, and what-ifs.

use anyhow::{Context, Result, bail};

use super::App;
use crate::model::{Change, Edit};
use crate::plan::SourceEdit;
use crate::tui::command::Command;
use crate::tui::document::Step;
use crate::tui::modal::MenuKind;
use crate::tui::pane::Pane;

impl App {
    pub(super) fn flip(&mut self) -> Result<()> {
        match self.workspace.column().change {
            Change::Key => bail!(
                "{} is the key. Move to another column with j, or change it with t.",
                self.workspace.column().name
            ),
            change if !change.makes_version() => self.mark(Change::Type2),
            _ if self.workspace.document.model().loader.is_some() => self.mark(Change::InsertOnly),
            _ => self.mark(Change::Type1),
        }
    }

    pub(super) fn mark(&mut self, change: Change) -> Result<()> {
        self.take(Step::Model(Edit::Change { column: self.workspace.column().name.clone(), change }))
    }

    pub fn take(&mut self, step: Step) -> Result<()> {
        let is_on_a_row = matches!(step, Step::Source(_));
        self.workspace.document.take(step)?;
        if is_on_a_row {
            self.workspace.show(Pane::Member)
        } else {
            self.show_the_change()
        }
        Ok(())
    }

    /// A pane that shows the change in its own way stays in view.
    fn show_the_change(&mut self) {
        self.workspace.scrolls.retain(|pane, _| ![Pane::Diff, Pane::Erased].contains(pane));
        if [Pane::Rows, Pane::Diff, Pane::Erased].contains(&self.workspace.tab) {
            self.workspace.tab = self.workspace.home_tab();
        }
    }

    /// With a step gone, a model on disk that did not take it may fit after all.
    pub(super) fn undo(&mut self) -> Result<Option<Command>> {
        let step = self.workspace.document.undo()?;
        self.tell(
            step.map_or("There is nothing to undo.".to_owned(), |step| format!("Undid {}.", step.in_words())),
        );
        self.show_the_change();
        Ok(self.workspace.disk_problem.is_some().then_some(Command::ReloadModel))
    }

    pub(super) fn redo(&mut self) -> Result<()> {
        let step = self.workspace.document.redo()?;
        self.tell(
            step.map_or("There is nothing to redo.".to_owned(), |step| format!("Redid {}.", step.in_words())),
        );
        self.show_the_change();
        Ok(())
    }

    pub fn saved(&mut self) {
        let what_ifs =
            if self.workspace.document.scenario.what_ifs() > 0 { " What-ifs are never saved." } else { "" };
        self.tell(format!("Saved {}.{what_ifs}", self.workspace.document.path().display()));
        self.workspace.folder.outdate();
        // The save has emptied the flip diff, so its search and its filters go on among the load's members.
        if self.workspace.tab == Pane::Diff && self.workspace.home_tab() == Pane::Rows {
            self.panes.move_selection_to_rows();
            self.workspace.tab = Pane::Rows;
        }
    }

    /// The position of the chosen member's row in its plan's source, and that row's line.
    fn source_row(&self) -> Result<(usize, u32)> {
        let (plan, member) = self.subject()?;
        let row = plan.comparison.source_row(member).context("this member has no source row")?;
        Ok((row, plan.comparison.source.line(row)))
    }

    pub(super) fn choose_cell(&mut self) -> Result<()> {
        let (row, line) = self.source_row()?;
        let (plan, _) = self.subject()?;
        let source = &plan.comparison.source;
        let read = plan.model.stage_columns().into_iter().filter_map(|column| source.position(&column.name));
        let cell = |field: usize| {
            let value = source.row(row).text(field).map(|text| source.fields[field].value_type.display(text));
            (source.fields[field].clone(), value.map(str::to_owned))
        };
        self.open_menu(MenuKind::SourceCells { line, cells: read.map(cell).collect() });
        Ok(())
    }

    pub(super) fn drop_row(&mut self) -> Result<()> {
        let (_, line) = self.source_row()?;
        self.take(Step::Source(SourceEdit::Drop { line }))
    }
}
