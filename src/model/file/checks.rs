//! Mistakes that lie between the parts of a model.

use std::collections::hash_map::{Entry, HashMap};

use super::mistake::Mistakes;
use crate::model::{Change, Column, Fill, HousekeepingColumn, Missing, Model, Role};
use crate::value::ValueType;
use crate::words::same_name;

/// SQLite holds 2,000 columns, and the load's work table needs room beside the model's own.
const MAX_COLUMNS: usize = 1_000;

pub fn check(model: &Model, mistakes: &mut Mistakes) {
    check_name(&["name"], &model.name, mistakes);
    for column in model.layout() {
        check_name(&place_of(model, column.role), &column.name, mistakes);
    }
    if model.columns.len() + model.filled.len() > MAX_COLUMNS {
        mistakes.add(&["columns"], format!("a model has at most {MAX_COLUMNS} columns"), "");
    } else if model.keys().next().is_none() {
        mistakes.add(
            &["columns"],
            "no column is the key",
            "mark what identifies a member with `change: key`",
        );
    }
    if same_name(&model.table.to_string(), &model.stage.to_string()) {
        mistakes.add(&["stage"], "the stage table is the dimension itself", "give them different names");
    }
    distinct_names(model, mistakes);
    source_columns(model, mistakes);
    parameters(model, mistakes);
    renames(model, mistakes);
    accepted_losses(model, mistakes);
    if !mistakes.is_unreadable(&["housekeeping".to_owned()]) {
        housekeeping(model, mistakes);
    }
    timeline(model, mistakes);
    unknown_member(model, mistakes);
    super::feed::check(model, mistakes);
    super::loader::check(model, mistakes);
}

pub(super) fn check_name(place: &[impl ToString], name: &str, mistakes: &mut Mistakes) {
    if name.contains(char::is_control) {
        mistakes.add(place, "a name cannot hold a line break or a control character", "");
    } else if name.is_empty() {
        mistakes.add(place, "a name cannot be empty", "");
    }
}

fn in_column(model: &Model, at: usize, key: &str) -> Vec<String> {
    vec!["columns".to_owned(), model.position_in_file(at).to_string(), key.to_owned()]
}

fn filled_place(model: &Model, at: usize, key: &str) -> Vec<String> {
    vec!["columns".to_owned(), model.filled[at].position.unwrap_or_default().to_string(), key.to_owned()]
}

fn place_of(model: &Model, role: Role) -> Vec<String> {
    match role {
        Role::Modelled(at) => in_column(model, at, "name"),
        Role::Previous(at) => in_column(model, at, "previous_column"),
        Role::Today(at) => in_column(model, at, "current_column"),
        Role::Filled(at) => filled_place(model, at, "name"),
        Role::Housekeeping(purpose) => vec!["housekeeping".to_owned(), purpose.to_string()],
    }
}

fn distinct_names(model: &Model, mistakes: &mut Mistakes) {
    let mut seen = HashMap::new();
    for column in model.layout().into_iter().filter(|column| !column.name.is_empty()) {
        let Some(first) = seen.insert(column.name.to_lowercase(), column.role) else { continue };
        // The file need not mention the default housekeeping, so point at the other column.
        let (here, other) = match column.role {
            Role::Housekeeping(_) => (first, column.role),
            _ => (column.role, first),
        };
        let help = match (here, other) {
            (_, Role::Housekeeping(purpose)) => {
                format!("the load writes `housekeeping.{purpose}` itself, so rename or remove one of the two")
            }
            (Role::Previous(at), _) | (_, Role::Previous(at)) => {
                format!("give `{}` another `previous_column`", model.columns[at].name)
            }
            (Role::Today(at), _) | (_, Role::Today(at)) => {
                format!("give `{}` another `current_column`", model.columns[at].name)
            }
            _ => "rename one, and use `source_column` if both read the same source column".to_owned(),
        };
        mistakes.add(
            &place_of(model, here),
            format!("the table would have two columns named `{}`", column.name),
            help,
        );
    }
}

fn source_columns(model: &Model, mistakes: &mut Mistakes) {
    let mut readers: HashMap<String, &Column> = HashMap::new();
    for (at, column) in model.columns.iter().enumerate() {
        let Column { name, source_name, value_type, trim, compare, .. } = column;
        if *trim && !value_type.is_text() {
            let problem = format!("`{name}` is {value_type}, and only text can be trimmed");
            mistakes.add(&in_column(model, at, "trim"), problem, "remove `trim`");
        }
        if compare.is_some() && !value_type.is_text() {
            let problem = format!("`{name}` is {value_type}, and `compare` is only for text");
            mistakes.add(&in_column(model, at, "compare"), problem, "remove `compare`");
        }
        if column.change == Change::Key && value_type.is_opaque() {
            let problem = format!("a key cannot be {}", column.declared.describe(*value_type));
            mistakes.add(&in_column(model, at, "type"), problem, "give it the type `text`");
        }
        if column.change == Change::Key && model.hashes_surrogate_key() && !value_type.is_hashable() {
            let problem = format!(
                "a surrogate key cannot be a hash of `{name}`, since engines print {value_type} differently"
            );
            mistakes.add(
                &in_column(model, at, "type"),
                problem,
                "give the column another type, or make the surrogate key a `uuid`",
            );
        }
        if source_name.is_empty() && !name.is_empty() {
            mistakes.add(&in_column(model, at, "source_column"), "a name cannot be empty", "");
        }
        match readers.entry(source_name.to_lowercase()) {
            Entry::Vacant(free) => _ = free.insert(column),
            Entry::Occupied(taken) => {
                let first = taken.get();
                if (first.value_type, first.trim) != (*value_type, *trim) && !same_name(&first.name, name) {
                    let problem = format!("`{}` and `{name}` read `{source_name}` in two ways", first.name);
                    mistakes.add(
                        &in_column(model, at, "type"),
                        problem,
                        "give both the same `type` and `trim`",
                    );
                }
            }
        }
    }
    if model.timeline.change_time.as_deref() == Some("") {
        mistakes.add(&["timeline", "change_time"], "a name cannot be empty", "");
    }
    if model.rules.dedupe_by.iter().any(|column| column.name.is_empty()) {
        mistakes.add(&["rules", "dedupe_by"], "a name cannot be empty", "");
    }
}

fn parameters(model: &Model, mistakes: &mut Mistakes) {
    for (name, first) in model.parameters() {
        for (at, column) in model.filled.iter().enumerate() {
            let reads_it = matches!(&column.fill, Fill::Parameter(own, _) if same_name(own, name));
            if reads_it && column.value_type != first.value_type {
                let problem = format!("`{}` and `{}` read `{name}` in two ways", first.name, column.name);
                mistakes.add(&filled_place(model, at, "type"), problem, "give both the same `type`");
            }
        }
    }
}

fn renames(model: &Model, mistakes: &mut Mistakes) {
    let in_table: HashMap<String, Role> =
        model.layout().into_iter().map(|column| (column.name.to_lowercase(), column.role)).collect();
    let mut claimed = HashMap::new();
    for (at, Column { name, renamed_from, .. }) in model.columns.iter().enumerate() {
        let Some(old) = renamed_from else { continue };
        let place = in_column(model, at, "renamed_from");
        check_name(&place, old, mistakes);
        if old.is_empty() {
            continue;
        }
        if in_table.get(&old.to_lowercase()).is_some_and(|role| *role != Role::Modelled(at)) {
            let problem =
                format!("`{name}` cannot be renamed from `{old}`, which is still a column of the table");
            mistakes.add(&place, problem, "rename in one change, and use the old name again in a later one");
        } else if let Some(first) = claimed.insert(old.to_lowercase(), name) {
            let problem = format!("`{first}` and `{name}` are both renamed from `{old}`");
            mistakes.add(&place, problem, "keep `renamed_from` on the one that takes over its history");
        }
    }
}

/// A column here need not be in the model, since removing one is a loss too.
fn accepted_losses(model: &Model, mistakes: &mut Mistakes) {
    for (column, reason) in &model.accept_loss {
        let place = ["accept_loss", column];
        check_name(&place, column, mistakes);
        if reason.is_empty() {
            let help = format!("say why its history may go, as in `{column}: Agreed with Sales`");
            mistakes.add(&place, format!("the loss of `{column}` has no reason"), help);
        }
    }
}

fn housekeeping(model: &Model, mistakes: &mut Mistakes) {
    let mut needs = |place: &[String], subject: String, purposes: &[HousekeepingColumn]| {
        let lacking = purposes.iter().filter(|purpose| !model.housekeeping.has(**purpose));
        let lines: Vec<String> =
            lacking.map(|purpose| format!("`{purpose}: {}`", purpose.usual_name(&model.name))).collect();
        if !lines.is_empty() {
            let help = format!("add {} under `housekeeping`", lines.join(" and "));
            mistakes.add(place, format!("{subject} needs housekeeping that the table lacks"), help);
        }
    };
    // A flag alone is enough to tell a current version from an expired one.
    let dates = [HousekeepingColumn::ValidFrom, HousekeepingColumn::ValidTo];
    let interval = if model.housekeeping.has(HousekeepingColumn::Current) { &[][..] } else { &dates };
    if let Some((at, column)) = model.columns.iter().enumerate().find(|(_, it)| it.change.makes_version()) {
        needs(&in_column(model, at, "change"), format!("`change: {}`", column.change), interval);
    }
    let missing = ["rules", "missing"].map(str::to_owned);
    match model.rules.missing {
        Some(Missing::Close) => needs(&missing, "`missing: close`".into(), interval),
        Some(Missing::Tombstone) => {
            needs(
                &missing,
                "`missing: tombstone`".into(),
                &[interval, &[HousekeepingColumn::Deleted]].concat(),
            );
        }
        Some(Missing::Keep) | None => {}
    }
    if model.rules.unknown_member.is_some() {
        needs(
            &["rules", "unknown_member"].map(str::to_owned),
            "the unknown member".into(),
            &[HousekeepingColumn::SurrogateKey],
        );
    }
}

fn timeline(model: &Model, mistakes: &mut Mistakes) {
    let timeline = &model.timeline;
    if let Some(open_end) = timeline.open_from()
        && timeline.grain.text(open_end) <= timeline.grain.text(timeline.earliest_start())
    {
        let problem =
            format!("`open_end` is not after the first start, {}", timeline.earliest_start().date());
        mistakes.add(&["timeline", "open_end"], problem, "the open end is a far date, such as 9999-12-31");
    }
    let Some(name) = &timeline.change_time else { return };
    let Some(column) = model.columns.iter().find(|column| column.source_name == *name) else { return };
    let (fits, help) = match model.change_time_type() {
        ValueType::Integer => {
            (column.value_type == ValueType::Integer, "with `feed.epoch_ms`, give it the type `integer`")
        }
        _ => (
            matches!(column.value_type, ValueType::Date | ValueType::Timestamp),
            "give it the type `date` or `timestamp`",
        ),
    };
    if !fits {
        let problem = format!("`{}` is {}, so it cannot date a change", column.name, column.value_type);
        mistakes.add(&["timeline", "change_time"], problem, help);
    }
}

fn unknown_member(model: &Model, mistakes: &mut Mistakes) {
    let housekeeping = &model.housekeeping;
    if model.rules.unknown_member.is_some()
        && housekeeping.numbered_key() != housekeeping.name(HousekeepingColumn::SurrogateKey)
    {
        let problem = "the unknown member needs a surrogate key that is an integer";
        mistakes.add(
            &["rules", "unknown_member"],
            problem,
            "insert that row yourself, with a NULL business key",
        );
    }
    if let Some(unknown) = model.rules.unknown_member.as_ref().filter(|unknown| unknown.key > 0) {
        let problem = format!("the key {} could be a real member's", unknown.key);
        mistakes.add(
            &["rules", "unknown_member", "key"],
            problem,
            "real keys count up from 1; write -1 or 0",
        );
    }
}
