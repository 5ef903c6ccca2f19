//! The dimension as a fact of one date would join to it.

use rayon::prelude::*;

use super::search::Needle;
use crate::model::{End, HousekeepingColumn, Model};
use crate::table::{ROWS_FOR_A_THREAD, Table, sorted};
use crate::value::Moment;

/// The rows of `dimension` that are valid at `time` and mention `search`, in key order.
/// Without an interval, the current ones.
pub fn rows_as_of(model: &Model, dimension: &Table, time: Moment, search: &str) -> Vec<usize> {
    let field = |purpose| dimension.position(model.housekeeping.name(purpose)?);
    let [from, to, current] =
        [HousekeepingColumn::ValidFrom, HousekeepingColumn::ValidTo, HousekeepingColumn::Current].map(field);
    // Canonical times are in order as text.
    let time = model.timeline.stored_text(time);
    let needle = Needle::new(search);
    let is_shown = |&at: &usize| {
        let row = dimension.row(at);
        let text = |field: Option<usize>| row.text(field?);
        let has_not_ended = match (to, model.timeline.end) {
            (None, _) => current.is_none() || text(current) == Some(&model.housekeeping.current_values.yes),
            (Some(_), End::Exclusive) => text(to).is_none_or(|end| *time < *end),
            (Some(_), End::Inclusive) => text(to).is_none_or(|end| *time <= *end),
        };
        has_not_ended && text(from).is_none_or(|start| *start <= *time) && needle.is_in(row, usize::MAX)
    };
    let rows = (0..dimension.len()).into_par_iter().with_min_len(ROWS_FOR_A_THREAD).filter(is_shown);
    let keys = model.keys().filter_map(|key| dimension.position(&key.name));
    let (keys, types): (Vec<_>, Vec<_>) = keys.map(|key| (key, dimension.fields[key].value_type)).unzip();
    sorted(rows.collect(), &types, false, |at, part| dimension.row(at).cell(keys[part]))
}
