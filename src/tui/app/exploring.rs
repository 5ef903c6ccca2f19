//! Searching, filtering, and moving from one member or change to the next.

use std::sync::Arc;

use anyhow::{Context, Result};
use itertools::Itertools;

use super::App;
use crate::browse::Selection;
use crate::compare::MemberId;
use crate::plan::Plan;
use crate::tui::document::Document;
use crate::tui::modal::{MenuKind, Modal};
use crate::tui::pane::{Pane, cycled};
use crate::tui::panes::findings::Kind;
use crate::tui::panes::members::Members;
use crate::tui::panes::statement::Statement;
use crate::tui::scroll::Scroll;

impl App {
    /// The member that a key is about.
    pub(super) fn subject(&self) -> Result<(&Arc<Plan>, MemberId)> {
        let subject = match self.workspace.tab {
            Pane::Member => self.panes.member.shown(),
            tab => self.panes.list(tab).member_at(self.workspace.cursor(self.workspace.list_pane())),
        };
        subject.context("no member is selected")
    }

    pub(super) fn show_record(&mut self) -> Result<()> {
        self.subject()?;
        self.open(Modal::Record);
        Ok(())
    }

    pub(super) fn open_list_menu(&mut self, kind: MenuKind) {
        self.workspace.tab = self.workspace.list_pane();
        self.open_menu(kind);
    }

    pub fn change_list(&mut self, change: impl FnOnce(&mut Members)) {
        self.workspace.tab = self.workspace.list_pane();
        change(self.panes.list_mut(self.workspace.tab));
        self.workspace.scrolls.remove(&self.workspace.tab);
    }

    pub(super) fn toggle_all_columns(&mut self) {
        self.workspace.tab = self.workspace.list_pane();
        let list = self.panes.list_mut(self.workspace.tab);
        list.has_all_columns = !list.has_all_columns;
    }

    pub(super) fn restate(&mut self, change: impl FnOnce(&mut Statement, &Document)) {
        change(&mut self.panes.statement, &self.workspace.document);
        if ![Pane::Rows, Pane::Diff].contains(&self.workspace.tab) {
            self.workspace.tab = Pane::Sql;
        }
    }

    /// From the columns it goes to a column of that name if there is one; else it looks in the pane in view.
    pub fn search(&mut self, text: &str) {
        let (columns, wanted) = (&self.workspace.document.model().columns, text.to_lowercase());
        let from_next =
            (1..=columns.len()).map(|step| (self.workspace.column_position() + step) % columns.len());
        let named = from_next.into_iter().find(|&at| columns[at].name.to_lowercase().contains(&wanted));
        match (self.workspace.tab, named.filter(|_| self.workspace.is_on_columns)) {
            (_, Some(_)) if text.is_empty() => return,
            (_, Some(column)) => {
                return self.workspace.scrolls.entry(Pane::Columns).or_default().cursor = column;
            }
            (Pane::Sql, _) => {
                text.clone_into(&mut self.panes.statement.search);
                let first = self.panes.statement.next_place(None, 1).filter(|_| !text.is_empty());
                self.workspace.scrolls.extend(first.map(|line| (Pane::Sql, Scroll::to(line))));
            }
            (Pane::AsOf, _) => text.clone_into(&mut self.panes.as_of.search),
            _ => self.change_list(|list| text.clone_into(&mut list.selection.search)),
        }
        self.workspace.show(self.workspace.tab);
    }

    /// True if the pane in view had any.
    pub(super) fn clear_filters(&mut self) -> bool {
        match self.workspace.tab {
            Pane::Rows | Pane::Diff => {
                let list = self.panes.list_mut(self.workspace.tab);
                std::mem::take(&mut list.follows_column)
                    | (std::mem::take(&mut list.selection) != Selection::default())
            }
            Pane::Sql => !std::mem::take(&mut self.panes.statement.search).is_empty(),
            Pane::AsOf => !std::mem::take(&mut self.panes.as_of.search).is_empty(),
            _ => false,
        }
    }

    pub(super) fn next_group(&mut self, step: isize) {
        let pane =
            if self.workspace.tab == Pane::Findings { Pane::Findings } else { self.workspace.list_pane() };
        let starts: Vec<usize> = match pane {
            Pane::Findings => self
                .panes
                .finding_paragraphs(&self.workspace)
                .iter()
                .positions(|it| it.kind == Kind::Heading)
                .collect(),
            _ => self.panes.list(pane).group_starts().collect(),
        };
        let cursor = self.workspace.cursor(pane);
        if let Some(&own) = starts.iter().rfind(|&&start| start <= cursor) {
            let next = cycled(&starts, own, step);
            self.workspace.scrolls.insert(pane, Scroll { top: next, ..Scroll::to(next) });
        }
        self.workspace.show(pane);
    }

    pub(super) fn next(&mut self, step: isize) {
        if self.workspace.tab == Pane::Member {
            return self.panes.step_member(&mut self.workspace, step);
        }
        let from = (self.workspace.tab == Pane::Sql).then(|| self.workspace.cursor(Pane::Sql));
        match self.panes.statement.next_place(from, step) {
            Some(line) => {
                self.workspace.scrolls.insert(Pane::Sql, Scroll::to(line));
                self.workspace.tab = Pane::Sql;
            }
            None => self.tell("The statement has no change or match to go to."),
        }
    }
}
