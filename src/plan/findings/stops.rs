//! The findings that stop a load.

use std::collections::HashMap;

use itertools::Itertools;

use super::examples::{file_name, member_example, sides, source_example, stored_example, target_example};
use crate::compare::{MemberId, Profile};
use crate::model::{Column, HousekeepingColumn};
use crate::plan::finding::{Finding, Severity};
use crate::plan::load::Plan;
use crate::rules::{Route, Stop};
use crate::table::Table;
use crate::words::{cell, count, grouped, nearest, same_name};

pub(super) const TOO_MANY_MISSING: &str = "The extract may be empty or cut off. If the members are really gone, raise `rules.max_missing` or pass --max-missing.";

pub fn of(plan: &Plan) -> Vec<Finding> {
    let mut stops = missing_columns(plan);
    stops.extend(bad_values(plan));
    stops.extend(unusable_housekeeping(plan));
    stops.extend([null_key(plan), duplicate_key(plan), two_current(plan), open_but_not_current(plan)]);
    stops.extend(plan.model.feed.is_none().then(|| late_data(plan)));
    stops.extend([fixed_changed(plan), similar_keys(plan), undated_history(plan)]);

    stops.extend(too_many_missing(plan));
    stops
}

pub(super) fn stop(stop: Stop, count: usize, message: &str, remedy: &str) -> Finding {
    Finding::new(Severity::Error, stop.code(), count, message, remedy)
}

fn missing_columns(plan: &Plan) -> Vec<Finding> {
    let model = &plan.model;
    let lacks = |table: &Table, name: &String, known: &[String], remedy: &str| {
        table.position(name).is_none().then(|| {
            let names = table.fields.iter().map(|field| field.name.as_str());
            let spare = names.filter(|name| !known.iter().any(|known| same_name(known, name))).collect_vec();
            let hint = match (nearest(name, spare.iter().copied()), spare.is_empty()) {
                (Some(near), _) => format!("; did you mean {near}?"),
                (None, false) => format!("; its other columns are {}", spare.iter().take(8).join(", ")),
                (None, true) => String::new(),
            };
            stop(
                Stop::MissingColumn,
                1,
                &format!("the header of {} has no column {name}{hint}", file_name(table)),
                remedy,
            )
        })
    };
    let staged = model.stage_columns().into_iter().map(|column| column.name).collect_vec();
    let stored = model.layout().into_iter().map(|column| column.name).collect_vec();
    let in_source = plan.inputs.source.iter().cartesian_product(&staged).map(|(source, name)| {
        lacks(
            source,
            name,
            &staged,
            "Export the column, name it with `source_column`, or take it out of the model.",
        )
    });
    let target = &plan.inputs.target;
    let keys = model.keys().map(|key| {
        lacks(
            target,
            &key.name,
            &stored,
            "A key cannot be added to stored rows. Use the name that the table has.",
        )
    });
    let surrogate_key = model.housekeeping.names.get(&HousekeepingColumn::SurrogateKey).map(|name| {
        lacks(
            target,
            name,
            &stored,
            "Name the table's own columns under `housekeeping`; leave `surrogate_key` out if it has none.",
        )
    });
    in_source.chain(keys).chain(surrogate_key).flatten().collect()
}

fn bad_values(plan: &Plan) -> impl Iterator<Item = Finding> {
    sides(plan).into_iter().flat_map(move |(table, example)| {
        let flawed =
            table.fields.iter().zip(&table.flaws).enumerate().filter(|(_, (_, flaws))| !flaws.bad.is_empty());
        flawed.map(move |(at, (field, flaws))| {
            let cells = count(flaws.bad.len(), "cell");
            let message = format!(
                "column {} of {} is {}, and has {cells} that it cannot hold: {}",
                field.name,
                file_name(table),
                field.value_type,
                flaws.reason
            );
            let value = |row: u32| format!("{} is {}", field.name, cell(table.row(row as usize).text(at)));
            stop(
                Stop::BadValue,
                flaws.bad.len(),
                &message,
                "Correct the cell, or change the column's `type`.",
            )
            .with(flaws.bad.iter().map(|&row| example(plan, row).saying(value(row))))
        })
    })
}

fn unusable_housekeeping(plan: &Plan) -> impl Iterator<Item = Finding> {
    let target = &plan.comparison.target;
    plan.comparison.stored_notes.unusable.iter().filter(|((at, _), _)| target.flaws[*at].bad.is_empty()).map(
        move |(&(at, why), seen)| {
            let field = &target.fields[at];
            let message = format!(
                "column {} of {} has {} that the load cannot use: {why}",
                field.name,
                file_name(target),
                count(seen.count, "cell")
            );
            let value =
                |row: u32| cell(target.row(row as usize).text(at).map(|text| field.value_type.display(text)));
            stop(
                Stop::BadValue,
                seen.count,
                &message,
                "Correct the rows, or make the model describe the table as it is.",
            )
            .with(
                seen.rows.iter().map(|&row| {
                    target_example(plan, row).saying(format!("{} is {}", field.name, value(row)))
                }),
            )
        },
    )
}

fn null_key(plan: &Plan) -> Finding {
    let rows = &plan.comparison.source_notes.null_keys;
    let keys = plan.model.keys().map(|key| &key.name).join(", ");
    let message = format!("the source has {} with a NULL in the key ({keys})", count(rows.len(), "row"));
    stop(Stop::NullKey, rows.len(), &message, "Filter these rows out of the extract, or give them a key.")
        .with(rows.iter().map(|&row| source_example(plan, row)))
}

fn duplicate_key(plan: &Plan) -> Finding {
    let pairs = &plan.comparison.source_notes.duplicates;
    let remedy = match plan.model.rules.ranking() {
        _ if plan.model.feed.is_some() => {
            "They tie on their time. Name a column that orders them in `feed.order_by`."
        }
        None => {
            "Add a column to the key. If the rows are changes, load them as a `feed`; if only the newest counts, set `rules.dedupe_by`."
        }
        Some(name) => &format!("They tie on {name}. Remove one, or add a column to `rules.dedupe_by`."),
    };
    let other = |row: u32| format!("line {} differs", plan.comparison.source.line(row as usize));
    stop(
        Stop::DuplicateKey,
        pairs.len(),
        &format!("the source has two differing rows for {}", count(pairs.len(), "key")),
        remedy,
    )
    .with(pairs.iter().map(|&(first, second)| source_example(plan, first).saying(other(second))))
}

fn two_current(plan: &Plan) -> Finding {
    let seen = &plan.comparison.audit.two_current;
    let message = format!("the table has more than one current version for {}", count(seen.count, "member"));
    let remedy = match plan.model.housekeeping.keeps_history() {
        true => {
            "Check the key and `housekeeping`. If they are right, `scdtui repair` expires all but the latest version."
        }
        false => "Remove all but one of its rows from the table, or check the key and `housekeeping`.",
    };
    stop(Stop::TwoCurrent, seen.count, &message, remedy)
        .with(seen.rows.iter().map(|&row| target_example(plan, row).saying("a second current row")))
}

fn routed_to(
    plan: &Plan,
    stopped: Stop,
    message: &str,
    remedy: &str,
    detail: impl Fn(MemberId) -> String,
) -> Finding {
    let members = plan.count(|_, routed| routed.route == Route::Stop(stopped));
    let offenders = (members > 0).then(|| plan.select(move |_, routed| routed.route == Route::Stop(stopped)));
    stop(stopped, members, &format!("the source has {} {message}", count(members, "member")), remedy).with(
        offenders.into_iter().flatten().map(|member| member_example(plan, member).saying(detail(member))),
    )
}

fn open_but_not_current(plan: &Plan) -> Finding {
    let message = "whose last version has an open end but is not flagged as current";
    let remedy = "The load would open a second row. `scdtui repair` flags that version as current. If the member has left, give it an end.";
    routed_to(plan, Stop::OpenButNotCurrent, message, remedy, |member| {
        let line = plan.comparison.latest_row(member).map_or(0, |row| plan.comparison.target.line(row));
        format!("the version is on line {line} of {}", file_name(&plan.comparison.target))
    })
}

/// Each live member that the source lacks, with a new member whose key differs only by case or edge spaces.
pub(super) fn respelled_members(plan: &Plan) -> Vec<(MemberId, MemberId)> {
    let comparison = &plan.comparison;
    let folds = plan.model.keys().map(Column::stops_on_similar).collect_vec();
    let folded = |member| comparison.key(member).folded(&folds);
    let missing =
        comparison.stored_notes.near_misses.iter().filter(|&&member| plan.route(member).is_missing());
    let missing = missing.map(|&member| (folded(member), member)).collect_vec();
    if missing.is_empty() {
        return Vec::new();
    }
    let new: HashMap<_, _> =
        plan.select(|_, routed| routed.route == Route::New).map(|it| (folded(it), it)).collect();
    missing.into_iter().filter_map(|(key, member)| Some((member, *new.get(&key)?))).collect()
}

fn similar_keys(plan: &Plan) -> Finding {
    let pairs = respelled_members(plan);
    let message = format!(
        "the source has {} only under a key that differs by case or edge spaces, and the load would take that for a new member",
        count(pairs.len(), "current member")
    );
    let remedy = "Settle on one spelling in the stage, or give the key `trim: true`. If they are different members, give it `compare: exact`.";
    let example = |&(old, new): &(MemberId, MemberId)| {
        let old = stored_example(plan, old);
        member_example(plan, new).saying(format!("like {} on line {} of {}", old.key, old.line, old.file))
    };
    stop(Stop::SimilarKeys, pairs.len(), &message, remedy).with(pairs.iter().map(example))
}

fn undated_history(plan: &Plan) -> Finding {
    let dates = [HousekeepingColumn::ValidFrom, HousekeepingColumn::ValidTo];
    let undated = dates.into_iter().filter(|&purpose| !plan.loadable.housekeeping.has(purpose));
    let names = undated.filter_map(|purpose| plan.model.housekeeping.name(purpose)).join(" and ");
    let has_history = |profile: &Profile, _: &_| !names.is_empty() && !profile.expired.is_empty();
    let members = plan.count(has_history);
    let message = format!(
        "the target lacks {names}, and nothing says when the expired rows of {} were valid",
        count(members, "member")
    );
    let remedy = "Take the dates out of `housekeeping`, since a flag alone is enough for Type 2. Or add and fill the columns yourself.";
    stop(Stop::UndatedHistory, members, &message, remedy)
        .with(plan.select(has_history).map(|it| stored_example(plan, it)))
}

fn late_data(plan: &Plan) -> Finding {
    let detail = |member| {
        let why = plan.routed(member).because.iter().map(|condition| condition.in_words()).join(", and ");
        let stored = |purpose| {
            cell(plan.comparison.latest_row(member).and_then(|row| plan.stored(row, purpose)).as_deref())
        };
        format!(
            "{why} (stored: {} to {})",
            stored(HousekeepingColumn::ValidFrom),
            stored(HousekeepingColumn::ValidTo)
        )
    };
    let remedy = "Check the load time, `timeline.open_end`, and that `timeline.change_time` moves with each change. Older snapshots need `scdtui replay`, in order, or `rules.late`.";
    routed_to(plan, Stop::LateData, "whose change does not follow the stored history", remedy, detail)
}

fn fixed_changed(plan: &Plan) -> Finding {
    let remedy = "Correct the source, or make the column `type0` to disregard the change, or `type1` or `type2` to load it.";
    routed_to(plan, Stop::FixedChanged, "with a changed fixed value", remedy, |member| {
        plan.causes_in_words(member)
    })
}

fn too_many_missing(plan: &Plan) -> Option<Finding> {
    let closing = plan.count(|_, routed| routed.route == Route::Missing);
    let (current, limit) = (plan.count(|profile, _| profile.is_live), plan.model.rules.max_missing);
    limit.is_exceeded(closing, current).then(|| {
        let message = format!(
            "the load would close {} of {}; the limit is {limit}",
            grouped(closing),
            count(current, "current member")
        );
        let members = plan.select(|_, routed| routed.route == Route::Missing);
        stop(Stop::TooManyMissing, closing, &message, TOO_MANY_MISSING)
            .with(members.map(|member| member_example(plan, member)))
    })
}
