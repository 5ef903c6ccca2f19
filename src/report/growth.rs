//! The estimate of a year's growth, in words and figures that the screen shares.

use indicatif::DecimalBytes;
use serde_json::{Value, json};

use super::document::{Block, Section};
use crate::review::{Basis, Estimate, Growth, Size};
use crate::words::{count, grouped};

/// The estimate, what it rests on, and what it leaves out. `is_change` adds the base's beside the proposal's.
pub fn in_words(growth: &Growth, is_change: bool) -> Vec<String> {
    let estimate = match growth {
        Ok(estimate) => estimate,
        Err(why) => return vec![why.clone()],
    };
    let Estimate { now, in_a_year: [base, proposed], unseen_columns, lacks_arrivals, .. } = estimate;
    let size = |size: &Size, rows| format!("{} ({})", count(rows, "row"), DecimalBytes(size.bytes));
    let about = if unseen_columns.is_empty() && !lacks_arrivals { "about" } else { "at least" };
    let in_a_year = |later: &Size| size(later, rounded(later.rows).max(now.rows));
    let (now, later) = (size(now, now.rows), in_a_year(proposed));
    let against = match (is_change, base == proposed) {
        (false, _) => String::new(),
        (true, true) => ", with or without this change".to_owned(),
        (true, false) => format!(" with this change, and {} without it", in_a_year(base)),
    };
    let table =
        estimate.sample.map_or("The table".to_owned(), |share| format!("A sample of {share} of the members"));
    let outlook = format!("{table} has {now}. In a year it would have {about} {later}{against}.");
    let unseen = (!unseen_columns.is_empty()).then(|| {
        format!(
            "The stored versions do not show how often {} changes, so its versions are not counted. \
             A replay of past snapshots under `snapshots.history` would count them.",
            unseen_columns.join(" or ")
        )
    });
    let arrivals = lacks_arrivals.then(|| {
        "New members are not counted, since a first version's start does not say when its member arrived."
            .to_owned()
    });
    [outlook, rests_on(estimate)].into_iter().chain(unseen).chain(arrivals).collect()
}

fn rests_on(estimate: &Estimate) -> String {
    let [from, until] = estimate.period.map(|moment| moment.date());
    let basis = match estimate.basis {
        Basis::StartDates(rows) => format!("the {} stored rows that start after {from}", grouped(rows)),
        Basis::Replay(loads) => format!("a replay of {loads} snapshots from {from}"),
    };
    format!(
        "This rests on {basis}, up to {until}, and on the same pace from now on. Sizes are of uncompressed text."
    )
}

/// More than four digits would claim a precision that an estimate lacks.
fn rounded(rows: usize) -> usize {
    let unit = 10usize.pow(rows.max(1).ilog10().saturating_sub(3));
    (rows + unit / 2) / unit * unit
}

pub(super) fn section(growth: &Growth) -> Section {
    Section::new("Growth", in_words(growth, true).into_iter().map(Block::Line))
}

pub(super) fn json(growth: &Growth) -> Value {
    match growth {
        Err(why) => json!({ "basis": null, "reason": why }),
        Ok(estimate) => json!({
            "basis": if matches!(estimate.basis, Basis::Replay(_)) { "replay" } else { "start_dates" },
            "from": estimate.period[0].date().to_string(),
            "until": estimate.period[1].date().to_string(),
            "sample": estimate.sample.map(|share| share.to_string()),
            "now": estimate.now,
            "base": estimate.in_a_year[0],
            "proposed": estimate.in_a_year[1],
            "columns_not_counted": estimate.unseen_columns,
            "counts_new_members": !estimate.lacks_arrivals,
        }),
    }
}
