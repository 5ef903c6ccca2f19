//! A list of members: those that the load changes (Load), or those whose outcome a change alters (Flip diff).

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::groups;
use super::rows::{Columns, Listed};
use crate::browse::{Outcomes, Selection};
use crate::compare::MemberId;
use crate::plan::{Page, Plan};
use crate::review::{Diff, Moved};
use crate::tui::canvas::Canvas;
use crate::tui::grid::Grid;
use crate::tui::pane::Pane;
use crate::tui::worker::{Jobs, Pace, Same, Task, same};
use crate::tui::workspace::Workspace;
use crate::tui::{text, theme};
use crate::words::count;

/// The page starts at a multiple of this, so that most scrolling needs no new one.
const PAGE_STEP: usize = 32;

#[derive(Default)]
pub struct Members {
    pub selection: Selection,
    /// Whether the column under the cursor filters the list.
    pub follows_column: bool,
    pub has_all_columns: bool,
    listing: Task<(Same<Diff>, Selection), Listing>,
    page: Task<(Same<Plan>, Vec<MemberId>), Page>,
}

struct Listing {
    members: Vec<Moved>,
    /// Empty for a list that is not in groups, such as a sorted one.
    groups: Vec<Range<usize>>,
}

impl Listing {
    /// With a heading and a header for each group.
    fn grouped_height(&self) -> usize {
        self.members.len() + 2 * self.groups.len()
    }
}

impl Members {
    pub fn group_starts(&self) -> impl Iterator<Item = usize> {
        self.listing.last().into_iter().flat_map(|(_, listing)| &listing.groups).map(|group| group.start)
    }

    pub fn len(&self) -> usize {
        self.listing.last().map_or(0, |(_, listing)| listing.members.len())
    }

    pub fn member_at(&self, cursor: usize) -> Option<(&Arc<Plan>, MemberId)> {
        let ((diff, _), Listing { members, .. }) = self.listing.last()?;
        Some((&diff.0.proposed, members.get(cursor).or(members.last())?.member))
    }

    fn page_of(&self, plan: &Arc<Plan>) -> Option<&Page> {
        self.page.last().filter(|((of, _), _)| Arc::ptr_eq(&of.0, plan)).map(|(_, page)| page)
    }

    pub fn catch_up(&mut self, workspace: &Workspace, jobs: &mut Jobs) {
        let (pane, column, cursor, height) = (
            workspace.tab,
            workspace.column_position(),
            workspace.cursor(workspace.tab),
            workspace.screen_height,
        );
        let Some(diff) = workspace.preview.diff() else { return };
        self.selection.column = self.follows_column.then_some(column);
        let question = (same(diff), self.selection.clone());
        self.listing.ask(jobs, ("Listing", Pace::Frame), question, move |(diff, selection), progress| {
            let members = match pane {
                Pane::Diff => selection.moved(diff, progress)?,
                _ => selection.members(&diff.proposed, progress)?,
            };
            let groups =
                if selection.sort.is_none() { groups::of(&members, pane == Pane::Diff) } else { Vec::new() };
            Ok(Listing { members, groups })
        });
        let Some(Listing { members, groups }) = self.listing.fresh() else { return };
        let (start, reach) = (cursor.min(members.len()) / PAGE_STEP * PAGE_STEP, height.max(PAGE_STEP));
        let near = start.saturating_sub(reach)..members.len().min(start + PAGE_STEP + reach);
        // A group that is far from the cursor shares the screen with the cursor's, so it has less than half.
        let heads = groups.iter().flat_map(|group| group.clone().take(reach / 2));
        let wanted = near.chain(heads).sorted().dedup().map(|at| members[at].member);
        let question = (same(&diff.proposed), wanted.collect());
        self.page.ask(jobs, ("Running the script", Pace::Soon), question, |(plan, members), _| {
            Page::of(plan, members)
        });
    }

    /// The height that shows the whole list. `None` while it is narrowed, so that typing a search moves nothing.
    pub fn height(&self, workspace: &Workspace, area: Rect) -> Option<usize> {
        let ((_, selection), listing) = self.listing.last()?;
        // On a low screen, a short diff is one grid, which leaves the statement its room.
        let is_low = workspace.tab == Pane::Diff && area.height < 24;
        let lines = if is_low { listing.members.len() + 1 } else { listing.grouped_height().max(1) + 1 };
        (*selection == Selection::default())
            .then(|| model_changes(workspace, area.width - 2).len() + lines.max(2))
    }

    pub fn view(&self, workspace: &Workspace, canvas: &mut Canvas, area: Rect) {
        let pane = workspace.tab;
        let Some(((diff, selection), listing)) = self.listing.last() else { return };
        let (plan, members) = (&diff.proposed, &listing.members);
        let mut area = area;
        if let Some(failure) = self.page.failure() {
            area = canvas.lines(area, text::wrapped(failure, area.width, theme::ERROR));
        }
        let room =
            usize::from(area.height).saturating_sub(members.len() + 2).max(usize::from(area.height / 4));
        area = canvas.lines(area, text::at_most(model_changes(workspace, area.width), room.max(1)));
        let narrowing = narrowing(plan, selection);
        if members.is_empty() {
            return canvas.remark(area, &nothing(pane, &narrowing));
        }
        let height = usize::from(area.height);
        let is_short_diff =
            pane == Pane::Diff && (members.len() + 1..listing.grouped_height()).contains(&height);
        let is_grouped = !listing.groups.is_empty() && !is_short_diff && height >= listing.groups.len() + 2;
        let needed = if is_grouped { listing.grouped_height() } else { members.len() + 1 };
        let has_focus = canvas.focus == pane && height > listing.groups.len() + 4;
        if height > needed.min(14) || has_focus || !narrowing.is_empty() {
            let place = format!(
                "{} of {}",
                workspace.cursor(pane).min(members.len() - 1) + 1,
                count(members.len(), "member")
            );
            let hint = (!self.has_all_columns).then(|| "press a for all columns".to_owned());
            let status = [place].into_iter().chain(narrowing).chain(hint).join(" · ");
            area.height = area.height.saturating_sub(1);
            canvas.line(Rect { y: area.bottom(), height: 1, ..area }, text::line(status, theme::MUTED));
        }
        let (page, is_diff, has_all_columns) = (self.page_of(plan), pane == Pane::Diff, self.has_all_columns);
        let listed = Listed { diff, page, is_diff, selection, has_all_columns, width: area.width };
        if is_grouped {
            return groups::view(listed, members, &listing.groups, canvas, area);
        }
        let columns = Columns::new(listed, None);
        let grid = Grid { pane, header: columns.header(), frozen: columns.frozen(), rows: members.len() };
        grid.draw(canvas, area, |at| columns.cells(&members[at]));
    }
}

/// The changes in words, where the marks beside the columns may not be all of them.
fn model_changes(workspace: &Workspace, width: u16) -> Vec<Line<'static>> {
    let diff = workspace.preview.diff().filter(|diff| {
        workspace.tab == Pane::Diff && (workspace.document.base().is_some() || diff.moved.is_empty())
    });
    text::wrapped(&diff.map(|diff| diff.model_changes.join("; ")).unwrap_or_default(), width, theme::STRONG)
}

/// The filters, the search and the sort, in words.
fn narrowing(plan: &Plan, selection: &Selection) -> Vec<String> {
    let name = |at: usize| plan.model.columns.get(at).map_or("", |column| &column.name);
    let parts = [
        match selection.outcomes {
            Outcomes::Changed => None,
            Outcomes::All => Some("every member".to_owned()),
            Outcomes::Only(outcome) => Some(format!("only {}", outcome.label())),
        },
        selection.column.map(|at| format!("differing in {}", name(at))),
        (!selection.search.is_empty()).then(|| format!("with \"{}\"", selection.search)),
        selection
            .sort
            .map(|sort| format!("by {} {}", name(sort.column), if sort.is_descending { '↓' } else { '↑' })),
    ];
    parts.into_iter().flatten().collect()
}

fn nothing(pane: Pane, narrowing: &[String]) -> String {
    match pane {
        _ if !narrowing.is_empty() => format!("No member fits: {}. Esc clears that.", narrowing.join(", ")),
        Pane::Diff => "No member's outcome changes in this load.".to_owned(),
        _ => "The load changes no member. Press o to list the unchanged ones too.".to_owned(),
    }
}
