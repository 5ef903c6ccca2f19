//! The `feed` block: how it is read, and what it needs of the rest of the model.

use super::mistake::Mistakes;
use super::ordering::staged;
use super::resolve::Resolver;
use super::spec::{DeleteSpec, FeedSpec, FlagValue};
use crate::model::HousekeepingColumn::{ChangedAt, Deleted, ValidFrom, ValidTo};
use crate::model::{Column, Deletes, Feed, Late, Model, Nulls, OnDelete, Operation, Rules, StageColumn};
use crate::value::{ValueType, canonical};

/// The word for `delete` that makes every value but NULL a delete.
const NOT_NULL: &str = "not_null";

impl Resolver<'_> {
    /// Rows that are slotted into history are events, whether or not the file calls them a feed.
    pub(super) fn feed(
        &mut self,
        spec: Option<FeedSpec>,
        rules: &mut Rules,
        columns: &[Column],
    ) -> Option<Feed> {
        let Some(spec) = spec else {
            return (rules.late == Late::Insert).then(|| Feed::of_snapshot(rules.missing));
        };
        // A member with no event is not missing.
        rules.missing = None;
        Some(Feed {
            is_snapshot: false,
            epoch_ms: spec.epoch_ms == Some(true),
            order_by: self.ordering(
                ["feed", "order_by"],
                spec.order_by.unwrap_or_default(),
                ValueType::Integer,
                columns,
            ),
            operation: self.operation(spec.operation, spec.delete, spec.skip, columns),
            on_delete: spec.on_delete.unwrap_or_default(),
            nulls: spec.nulls.unwrap_or_default(),
        })
    }

    fn operation(
        &mut self,
        name: Option<String>,
        delete: Option<DeleteSpec>,
        skip: Option<Vec<FlagValue>>,
        columns: &[Column],
    ) -> Option<Operation> {
        let Some(name) = name else {
            let given = [("delete", delete.is_some()), ("skip", skip.is_some())];
            for (key, _) in given.into_iter().filter(|&(_, is_given)| is_given) {
                let help = "name the source column that holds these values with `operation`";
                self.mistakes.add(&["feed", key], format!("`{key}` has no column to look at"), help);
            }
            return None;
        };
        let delete = match delete {
            Some(DeleteSpec::Text(word)) if word == NOT_NULL => None,
            Some(DeleteSpec::Text(value)) => Some(vec![FlagValue::Text(value)]),
            Some(DeleteSpec::List(values)) => Some(values),
            None => Some(Vec::new()),
        };
        let skip = skip.unwrap_or_default();
        let values = || delete.iter().flatten().chain(&skip);
        let value_type = match values().next() {
            Some(_) if values().all(|it| matches!(it, FlagValue::Boolean(_))) => ValueType::Boolean,
            Some(_) if values().all(|it| matches!(it, FlagValue::Integer(_))) => ValueType::Integer,
            _ => ValueType::TEXT,
        };
        let trim = value_type.is_text() && delete.is_some();
        let column = staged(StageColumn { trim, ..StageColumn::plain(name.trim(), value_type) }, columns);
        let mut canonical = |key, values: &[FlagValue]| -> Vec<String> {
            let parsed = values.iter().map(|value| canonical(column.value_type, &written(value)));
            parsed.filter_map(|value| self.mistakes.check(&["feed", key], value)).collect()
        };
        Some(Operation {
            delete: delete.map_or(Deletes::NotNull, |values| Deletes::Among(canonical("delete", &values))),
            skip: canonical("skip", &skip),
            column,
        })
    }
}

fn written(value: &FlagValue) -> String {
    match value {
        FlagValue::Text(text) => text.clone(),
        FlagValue::Boolean(flag) => flag.to_string(),
        FlagValue::Integer(number) => number.to_string(),
    }
}

pub fn check(model: &Model, mistakes: &mut Mistakes) {
    let Some(feed) = &model.feed else { return };
    let (place, subject) =
        if feed.is_snapshot { (&["rules", "late"][..], "`late: insert`") } else { (&["feed"][..], "a feed") };
    if model.timeline.change_time.is_none() {
        let help = "name the source column that dates each row with `timeline.change_time`";
        mistakes.add(place, format!("{subject} needs the time of each change"), help);
    }
    let tombstones = !feed.is_snapshot && feed.deletes() && feed.on_delete == OnDelete::Tombstone;
    let needed = [ValidFrom, ValidTo, ChangedAt].into_iter().chain(tombstones.then_some(Deleted));
    let lacking = needed.filter(|&purpose| !model.housekeeping.has(purpose));
    let lines: Vec<_> = lacking.map(|it| format!("`{it}: {}`", it.usual_name(&model.name))).collect();
    if !lines.is_empty() && !mistakes.is_unreadable(&["housekeeping".to_owned()]) {
        let help = format!("add {} under `housekeeping`", lines.join(" and "));
        mistakes.add(place, format!("{subject} needs housekeeping that the table lacks"), help);
    }
    if feed.columns().any(|column| column.name.is_empty()) {
        mistakes.add(place, "a name cannot be empty", "");
    }
    if !model.rules.dedupe_by.is_empty() {
        let help = "remove `dedupe_by`; `feed.order_by` breaks ties between the events of one time";
        mistakes.add(&["rules", "dedupe_by"], format!("with {subject}, every row is loaded"), help);
    }
    if model.hashes_surrogate_key() && model.rules.late == Late::Insert {
        let problem = "a late row can move a version's start, so a key that is a hash of it could repeat";
        mistakes.add(&["rules", "late"], problem, "give `surrogate_key` an integer or uuid type");
    }
    if feed.nulls == Nulls::Keep && model.rules.late == Late::Insert {
        let problem = "a late row with `nulls: keep` would change what the later versions hold";
        mistakes.add(&["feed", "nulls"], problem, "send whole rows, or use `late: stop` or `late: ignore`");
    }
}
