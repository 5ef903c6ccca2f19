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

impl Pane {
    pub fn title(self) -> &'static str {
        match self {
            Self::Columns => "Columns",
            Self::Rows => "Rows",
            Self::Diff => "Flip diff",
            Self::Erased => "Erased",
            Self::Reports => "Reports",
            Self::Sql => "SQL",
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
