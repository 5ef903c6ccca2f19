//! The target's columns that are neither in the source nor housekeeping, and what a load should put there.

use itertools::Itertools;

use super::columns::stored_as;
use super::explanation::Explanation;
use super::profile::Shape;
use crate::import::draft::{Draft, DraftColumn, Supply};
use crate::import::names;
use crate::model::Filler;
use crate::model::HousekeepingColumn::{InsertedAt, UpdatedAt, ValidFrom};

const CARRY: Supply = Supply::Fill("carry");

impl Explanation<'_> {
    pub fn add_filled_columns(&self, draft: &mut Draft) {
        let mut unexplained = Vec::new();
        for &at in &self.housekeeping.spare {
            let (supply, reason) = self.fill(at);
            let column =
                DraftColumn { reason: reason.to_owned(), ..stored_as(self.sample.column(at), None, supply) };
            match &column.supply {
                Supply::Fill("carry") if column.not_null => draft.questions.push(format!(
                    "What should `{}` hold for a new member? It is NOT NULL, and nothing in the source feeds it.",
                    column.name
                )),
                Supply::Fill("carry") => unexplained.push(format!("`{}`", column.name)),
                _ => {}
            }
            draft.columns.push(column);
        }
        if !unexplained.is_empty() {
            draft.questions.push(format!(
                "Where does {} come from? The source has no such column, so a new version keeps the value and a new member gets NULL.",
                unexplained.join(", ")
            ));
        }
    }

    fn fill(&self, at: usize) -> (Supply, &'static str) {
        let (sample, column) = (&self.sample, self.sample.column(at));
        let declared = column.declared.as_ref();
        let default = match declared.and_then(|it| it.filler.as_ref()) {
            Some(Filler::Default(expression)) => Some(expression),
            Some(Filler::Identity | Filler::Computed) => {
                return (Supply::Fill("default"), "the table makes it");
            }
            None => None,
        };
        let not_null = declared.is_some_and(|it| it.not_null);
        let constant = self.single_value(at);
        let has_history = sample.steps().next().is_some();
        // A value that stays with its member was put there for that member.
        let stays = has_history && sample.variation(at) < 0.5;
        let is_members_own = column.filled > 0 && constant.is_none() && stays;
        let is_stamp =
            column.is_time() && [InsertedAt, UpdatedAt].iter().any(|&it| names::suggests(&column.name, it));
        // A load has been writing the column itself if every row holds another value than the default's.
        let explains =
            |default: &String| !is_literal(default) || constant.is_none_or(|value| default.contains(value));
        match constant {
            _ if default.is_some_and(explains) && (not_null || !is_members_own) => {
                (Supply::Fill("default"), "the table has a default")
            }
            _ if names::suggests_batch(&column.name) && !column.is_time() => self.parameter(at),
            _ if column.filled == 0
                && !not_null
                && !sample.target.table.is_empty()
                && at < sample.target.table.fields.len() =>
            {
                (Supply::Fill("null"), "NULL on every row")
            }
            _ if has_history && self.equals_every_start(at) => {
                (Supply::Fill("change_time"), "equals each version's start")
            }
            _ if is_stamp && !stays => (Supply::Fill("load_time"), ""),
            Some(value) => (Supply::Constant(value.to_owned()), "the same on every row"),
            None if column.shape == Shape::Uuid && has_history && sample.is_distinct(at) => {
                (Supply::Fill("uuid"), "new on each version")
            }
            None if has_history && !stays && self.tells_the_load(at) => match column.is_time() {
                true => (Supply::Fill("load_time"), "the same on all rows of one load"),
                false => self.parameter(at),
            },
            None => (CARRY, "not in the source"),
        }
    }

    fn parameter(&self, at: usize) -> (Supply, &'static str) {
        (Supply::Parameter(names::parameter(self.target().name(at))), "given to each load")
    }

    /// The value of every row but the unknown member and its like.
    fn single_value(&self, at: usize) -> Option<&str> {
        let (value, rows) = self.sample.column(at).few.first()?;
        let table = &self.target().table;
        let others = || table.rows().filter(|&row| self.special_key(row).is_none());
        let fits_sample = || self.sample.rows().all(|row| self.sample.cells(at)[row] == Some(value));
        (*rows == table.len() || (fits_sample() && others().all(|row| row.text(at) == Some(value))))
            .then_some(value)
    }

    /// Whether versions that start together share its value, and some do start together.
    fn tells_the_load(&self, at: usize) -> bool {
        let later = self.sample.steps().map(|(_, row)| {
            (self.housekeeping.moment(&self.sample, ValidFrom, row), self.sample.cells(at)[row])
        });
        let loads = later.filter(|(start, _)| start.is_some()).into_group_map();
        loads.values().any(|values| values.len() > 1)
            && loads.values().all(|values| values.iter().all_equal())
    }
}

fn is_literal(expression: &str) -> bool {
    expression
        .trim_start_matches(['(', 'N'])
        .starts_with(|c: char| c == '\'' || c == '-' || c.is_ascii_digit())
}
