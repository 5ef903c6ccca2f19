//! What a repair does to a row, or why it leaves it, in a modeler's words.

use itertools::Itertools;

use super::defects::Defect;
use super::preview::{Repair, RepairedMember, RepairedRow};
use crate::model::HousekeepingColumn::{SurrogateKey, ValidFrom};
use crate::words::cell;

impl Defect {
    /// Its name in JSON, which is the code of its finding where it has one.
    pub fn code(self) -> &'static str {
        match self {
            Self::Overlap => "overlapping-history",
            Self::TwoCurrent => "two-current",
            Self::Flag => "wrong-flag",
            Self::Empty => "inverted-history",
            Self::OpenEnd => "open-end",
            Self::Number => "version-numbers",
            Self::Gap => "history-gaps",
            Self::Identical => "identical-versions",
            Self::SameStart => "same-start",
            Self::RepeatedKey => "repeated-surrogate-key",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Overlap => "overlap",
            Self::TwoCurrent => "several current versions",
            Self::Flag => "wrong current flag",
            Self::Empty => "empty or inverted interval",
            Self::OpenEnd => "other open end",
            Self::Number => "wrong version number",
            Self::Gap => "gap",
            Self::Identical => "identical versions",
            Self::SameStart => "two versions with one start",
            Self::RepeatedKey => "repeated or NULL surrogate key",
        }
    }

    /// Whether it keeps the repair away from its whole member.
    fn blocks(self) -> bool {
        matches!(self, Self::SameStart | Self::RepeatedKey)
    }
}

impl RepairedMember {
    /// The defects that stay. Where one blocks the repair, the others only wait for it.
    fn reasons_left(&self) -> impl Iterator<Item = (&RepairedRow, Defect)> {
        let left = || self.rows.iter().flat_map(|row| row.left.iter().map(move |&defect| (row, defect)));
        let is_blocked = left().any(|(_, defect)| defect.blocks());
        left().filter(move |(_, defect)| !is_blocked || defect.blocks())
    }

    /// `overlap, gap; left: wrong current flag`
    pub fn in_brief(&self) -> String {
        let fixed = self
            .rows
            .iter()
            .flat_map(|row| row.fixed.iter().map(|defect| defect.label()))
            .unique()
            .join(", ");
        let left = self.reasons_left().map(|(_, defect)| defect.label()).unique().join(", ");
        [fixed, if left.is_empty() { left } else { format!("left: {left}") }]
            .iter()
            .filter(|it| !it.is_empty())
            .join("; ")
    }
}

impl Repair {
    /// Each column that changes in a row, with its old and its new value.
    pub fn changes(&self, row: &RepairedRow) -> Vec<(&str, Option<String>, Option<String>)> {
        let (before, after) = self.records(row);
        let cells = self.plan.comparison.target.fields.iter().zip(before).zip(after.into_iter().flatten());
        cells
            .filter(|((_, old), new)| old != new)
            .map(|((field, old), new)| (&*field.name, old, new))
            .collect()
    }

    /// A sentence for each of the member's rows that is changed, and for each defect that is left.
    pub fn sentences(&self, member: &RepairedMember) -> Vec<String> {
        let fixes = member.rows.iter().filter_map(|row| self.fix_in_words(row));
        let left = member
            .reasons_left()
            .map(|(row, defect)| format!("{} {}", self.row_name(row), self.why_left(defect)));
        fixes.chain(left).collect()
    }

    fn row_name(&self, row: &RepairedRow) -> String {
        let stored = |purpose| self.plan.stored(row.row as usize, purpose);
        match (stored(SurrogateKey), stored(ValidFrom)) {
            (Some(key), _) => format!("The row with key {}", cell(Some(&key))),
            (None, Some(start)) => format!("The row from {start}"),
            (None, None) => format!("The row on line {}", self.plan.comparison.target.line(row.row as usize)),
        }
    }

    fn fix_in_words(&self, row: &RepairedRow) -> Option<String> {
        let why = match (row.fixed.first()?, row.is_removed()) {
            (Defect::Empty, true) => "is valid at no time, and is removed",
            (_, true) => "is identical to the version before it, and is removed",
            (Defect::Identical, _) => "takes in the identical versions after it",
            (Defect::Overlap, _) => "overlaps the next version, and now ends where that starts",
            (Defect::TwoCurrent, _) => "is expired, since a later version is current",
            (Defect::Flag, _) => "has a flag that disagrees with its interval",
            (Defect::Empty, _) => "is valid at no time, and gets a new end",
            (Defect::OpenEnd, _) => "gets the model's open end",
            (Defect::Gap, _) => "is followed by a gap, and now ends where the next version starts",
            (Defect::Number | Defect::SameStart | Defect::RepeatedKey, _) => {
                "is numbered by its place in the history"
            }
        };
        let arrow = |(name, old, new): (&str, Option<String>, Option<String>)| {
            format!("{name} {} → {}", cell(old.as_deref()), cell(new.as_deref()))
        };
        let changes = self.changes(row).into_iter().map(arrow).join(", ");
        let detail = match &row.new_key {
            Some(key) => format!(". Its facts belong to key {}", cell(Some(key))),
            None if changes.is_empty() => changes,
            None => format!(": {changes}"),
        };
        Some(format!("{} {why}{detail}.", self.row_name(row)))
    }

    fn why_left(&self, defect: Defect) -> &'static str {
        match defect {
            Defect::SameStart if !self.asked.merge_identical => {
                "starts together with the next one, so neither wins and the member is left as it is. \
                Remove one of the two, or try --merge-identical if they agree."
            }
            Defect::SameStart => {
                "starts together with the next one, so neither wins and the member is left as it is. \
                Remove one of the two."
            }
            Defect::RepeatedKey => {
                "has a surrogate key that is NULL or is another row's too, so the member is left as it is. \
                Give each row its own."
            }
            Defect::Empty if !self.asked.remove_empty => {
                "is valid at no time, and the history has no place for it. --remove-empty removes it."
            }
            Defect::Empty => "is valid at no time, and no other version can take its facts. Give it an end.",
            Defect::Flag => "is current and ends in the future, which may be right.",
            Defect::Identical
                if !self.asked.remove_empty && self.plan.comparison.audit.inverted.count > 0 =>
            {
                "is identical to an earlier version, and an empty one lies between them. --remove-empty removes that."
            }
            _ => {
                "is left as it is, since nothing tells two of the member's rows apart or says which came first."
            }
        }
    }
}
