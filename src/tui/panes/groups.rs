//! A list of members in groups. Every group's heading stays in view, and the groups share the lines that are left.

use std::ops::Range;

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::rows::{Columns, Listed};
use crate::review::Moved;
use crate::rules::Outcome;
use crate::tui::canvas::Canvas;
use crate::tui::grid::Grid;
use crate::tui::pane::Pane;
use crate::tui::scroll::{Scroll, Viewport};
use crate::tui::{text, theme};
use crate::words::{count, grouped};

/// A feed can move members in more ways, and those are read better as one list.
const MOST_GROUPS: usize = 10;
/// A lower list leaves out the headers that it can do without.
const ROOMY: u16 = 16;

/// The runs of members with one outcome or, in a diff, with one pair of them. Empty if there are too many.
pub fn of(members: &[Moved], is_diff: bool) -> Vec<Range<usize>> {
    let is_alike = |a: &Moved, b: &Moved| {
        if is_diff { (a.was, a.now) == (b.was, b.now) } else { a.now.outcome == b.now.outcome }
    };
    let lengths = members.chunk_by(is_alike).take(MOST_GROUPS + 1).map(<[Moved]>::len);
    let groups =
        lengths.scan(0, |end, length| Some(std::mem::replace(end, *end + length)..*end)).collect_vec();
    if groups.len() > MOST_GROUPS { Vec::new() } else { groups }
}

/// `101 members go from expired to Type 1, and lose history`
fn move_heading(Moved { was, now, .. }: &Moved, members: usize, is_narrow: bool) -> Line<'static> {
    let [from, to] =
        [was, now].map(|it| it.outcome_label().trim_start_matches(|c: char| !c.is_alphabetic()).to_owned());
    let (who, one) = (if is_narrow { grouped(members) } else { count(members, "member") }, members == 1);
    let what = match (from == to, is_narrow) {
        (true, true) => format!("{to} either way"),
        (true, false) => format!("{} {to} either way", if one { "is" } else { "are" }),
        (false, true) => format!("{from} → {to}"),
        (false, false) => format!("{} from {from} to {to}", if one { "goes" } else { "go" }),
    };
    let (history, style) = match (was.erases_history, now.erases_history) {
        (_, true) => (", losing history", theme::HISTORY),
        (true, false) => (", keeping history", theme::ADDED),
        (false, false) => ("", theme::outcome(now.outcome)),
    };
    text::line(format!("{who} {what}{history}"), style.bold())
}

fn heading(outcome: Outcome, members: usize) -> Line<'static> {
    let number = grouped(members);
    let words = match outcome {
        Outcome::Stopped => format!("x {number} stopping the load"),
        Outcome::New => format!("+ {}", count(members, "new member")),
        Outcome::Returned => format!("+ {number} returned, with a new version"),
        Outcome::Corrected => format!("* {number} corrected in place"),
        Outcome::Type2 => format!("- {number} expired, with a new version"),
        Outcome::Type1 => format!("~ {number} updated in place (Type 1)"),
        Outcome::Deleted => format!("- {number} deleted"),
        Outcome::Missing => format!("? {number} missing from the source"),
        Outcome::Unchanged => format!("{number} unchanged"),
        Outcome::Absent => format!("{number} not current, and not in the source"),
    };
    text::line(words, theme::outcome(outcome).bold())
}

struct Group<'a> {
    members: Range<usize>,
    columns: Columns<'a>,
    has_header: bool,
    /// How many rows it asks for, each time that the lines go round.
    weight: usize,
    rows: usize,
}

/// Shares `room` lines, starting with the groups in `order`. A group's first row also costs its header.
fn share(groups: &mut [Group], order: &[usize], mut room: usize) {
    loop {
        let before = room;
        for &at in order {
            let group = &mut groups[at];
            for _ in 0..group.weight {
                let cost = 1 + usize::from(group.rows == 0 && group.has_header);
                if group.rows < group.members.len() && cost <= room {
                    (group.rows, room) = (group.rows + 1, room - cost);
                }
            }
        }
        if room == before {
            return;
        }
    }
}

pub fn view(listed: Listed, members: &[Moved], ranges: &[Range<usize>], canvas: &mut Canvas, area: Rect) {
    let pane = if listed.is_diff { Pane::Diff } else { Pane::Rows };
    let (scroll, has_focus) = (canvas.scroll(pane), canvas.focus == pane);
    let cursor = scroll.cursor.min(members.len() - 1);
    let own = ranges.iter().position(|range| range.contains(&cursor)).unwrap_or(0);
    let group = |(at, range): (usize, &Range<usize>)| {
        let outcome = members[range.start].now.outcome;
        let columns = Columns::new(listed, Some(outcome));
        let is_main = matches!(outcome, Outcome::Stopped | Outcome::New | Outcome::Type2 | Outcome::Type1);
        let weight = if has_focus && at == own { 6 } else { 1 + usize::from(is_main && !listed.is_diff) };
        let has_header = area.height >= ROOMY || !(columns.names_itself() || listed.is_diff);
        Group { members: range.clone(), columns, has_header, weight, rows: 0 }
    };
    let mut groups = ranges.iter().enumerate().map(group).collect_vec();
    let room = usize::from(area.height).saturating_sub(groups.len());
    let order = (0..groups.len()).sorted_by_key(|&at| std::cmp::Reverse(groups[at].weight)).collect_vec();
    share(&mut groups, &order, room);

    let (mut rest, mut viewport, mut rightmost) = (area, None, 0);
    for (at, Group { members: range, columns, has_header, rows, .. }) in groups.into_iter().enumerate() {
        canvas.drawn.items.push((Rect { height: rest.height.min(1), ..rest }, pane, range.start));
        let title = match listed.is_diff {
            true => move_heading(&members[range.start], range.len(), area.width < 60),
            false => heading(members[range.start].now.outcome, range.len()),
        };
        rest = canvas.lines(rest, vec![title]);
        let [cursor, top] = [cursor, scroll.top].map(|line| line.saturating_sub(range.start));
        let window =
            if at == own { Scroll { cursor, top, left: 0 }.window(range.len(), rows) } else { 0..rows };
        let header = if has_header && rows > 0 { columns.header() } else { Vec::new() };
        let height = ((rows + usize::from(!header.is_empty())) as u16).min(rest.height);
        let grid = Grid { pane, header, frozen: columns.frozen(), rows: members.len() };
        let window = range.start + window.start..range.start + window.end;
        let drawn =
            grid.draw_window(canvas, Rect { height, ..rest }, window, |at| columns.cells(&members[at]));
        (viewport, rightmost) =
            (if at == own { Some(drawn) } else { viewport }, drawn.rightmost.max(rightmost));
        rest = Rect { y: rest.y + height, height: rest.height - height, ..rest };
    }
    canvas.drawn.viewports.extend(viewport.map(|own| (pane, Viewport { rightmost, ..own })));
}
