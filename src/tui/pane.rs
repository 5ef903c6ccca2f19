//! The names of the panes, by which keys, the mouse and scrolling know them.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pane {
    Columns,
    Rows,
    Diff,
    Erased,
    Reports,
    Sql,
    Member,
    Findings,
    Repair,
    Override,
    Replay,
    AsOf,
    Query,
    /// The strip of SQL under a list of members.
    Statement,
    /// Whatever modal is open.
    Dialog,
}

/// A tab of the screen: one question about a load, and the panes that answer it.
#[derive(Clone, Copy, PartialEq)]
pub struct Topic {
    pub title: &'static str,
    pub panes: &'static [Pane],
}

pub const TOPICS: [Topic; 4] = [
    Topic { title: "Rows", panes: &[Pane::Rows, Pane::Diff, Pane::Findings] },
    Topic { title: "History", panes: &[Pane::Erased, Pane::Member, Pane::Replay, Pane::Repair] },
    Topic { title: "Reports", panes: &[Pane::Reports, Pane::AsOf, Pane::Query] },
    Topic { title: "SQL", panes: &[Pane::Sql, Pane::Override] },
];

impl Pane {
    pub fn topic(self) -> Option<Topic> {
        TOPICS.into_iter().find(|topic| topic.panes.contains(&self))
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Columns => "Columns",
            Self::Rows => "Load",
            Self::Diff => "Flip diff",
            Self::Erased => "Erased",
            Self::Reports => "Facts and growth",
            Self::Sql => "Statement",
            Self::Member => "Member",
            Self::Findings => "Findings",
            Self::Repair => "Repair",
            Self::Override => "Override",
            Self::Replay => "Replay",
            Self::AsOf => "As of",
            Self::Query => "Query",
            Self::Statement => "Statement",
            Self::Dialog => "",
        }
    }
}

/// The item `step` places on from `current`, going round.
pub fn cycled<T: Copy + PartialEq>(all: &[T], current: T, step: isize) -> T {
    let at = all.iter().position(|&item| item == current).unwrap_or(0);
    all[(at as isize + step).rem_euclid(all.len() as isize) as usize]
}
