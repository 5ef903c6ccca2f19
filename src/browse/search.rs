//! Looks for a text in rows, whatever its case.

use memchr::memmem::Finder;
use rayon::prelude::*;

use crate::compare::{Comparison, MaskId, MemberId};
use crate::table::Row;

pub(super) struct Needle {
    text: String,
    finder: Finder<'static>,
}

impl Needle {
    pub(super) fn new(text: &str) -> Self {
        let text = text.to_lowercase();
        Self { finder: Finder::new(&text).into_owned(), text }
    }

    /// Whether one of the row's first `fields` cells has it.
    pub(super) fn is_in(&self, row: Row, fields: usize) -> bool {
        let may_have_it = row.base_row().is_some() || self.may_be_in(row.own_bytes());
        self.text.is_empty()
            || may_have_it && row.cells().take(fields).flatten().any(|cell| self.is_in_cell(cell))
    }

    /// One look at many cells together rules most rows out.
    fn may_be_in(&self, bytes: &[u8]) -> bool {
        if self.text.is_ascii() {
            self.finder.find(&bytes.to_ascii_lowercase()).is_some()
        } else {
            !bytes.is_ascii()
        }
    }

    fn is_in_cell(&self, cell: &[u8]) -> bool {
        self.may_be_in(cell)
            && (self.text.is_ascii() || String::from_utf8_lossy(cell).to_lowercase().contains(&self.text))
    }
}

/// Finds the members that have a text in their source row or in a stored version.
pub(super) struct Search<'a> {
    comparison: &'a Comparison,
    needle: Needle,
    /// Reading the source in its own order is several times quicker than in the members'.
    in_source: Vec<bool>,
    /// How many of the target's fields hold the members' values.
    modelled: usize,
    has_source_as_base: bool,
}

impl<'a> Search<'a> {
    pub(super) fn new(comparison: &'a Comparison, text: &str) -> Self {
        let (needle, columns) = (Needle::new(text), &comparison.spec.columns);
        Self {
            in_source: comparison.source.par_rows().map(|row| needle.is_in(row, usize::MAX)).collect(),
            modelled: columns
                .iter()
                .filter_map(|column| column.target.field)
                .max()
                .map_or(0, |last| last + 1),
            has_source_as_base: comparison.target.has_base(&comparison.source, columns.len()),
            comparison,
            needle,
        }
    }

    pub(super) fn finds(&self, member: MemberId) -> bool {
        let (comparison, incoming) = (self.comparison, self.comparison.source_row(member));
        // A version that equals the source row has no other values to find.
        let has_own_values =
            |&row: &usize| incoming.is_none() || comparison.versions[row].differs != MaskId::EMPTY;
        let mut stored =
            comparison.target_rows(member).iter().map(|&row| row as usize).filter(has_own_values);
        incoming.is_some_and(|row| self.in_source[row])
            || stored.any(|row| self.is_in_stored(comparison.target.row(row)))
    }

    fn is_in_stored(&self, row: Row) -> bool {
        let base_lacks_it =
            self.has_source_as_base && row.base_row().is_some_and(|base| !self.in_source[base as usize]);
        (!base_lacks_it || self.needle.may_be_in(row.own_bytes())) && self.needle.is_in(row, self.modelled)
    }
}
