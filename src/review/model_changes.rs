//! The differences between two models, in words.

use itertools::Itertools;
use strum::VariantArray;

use crate::migration::former_positions;
use crate::model::{Change, Column, Deletes, FlagValues, HousekeepingColumn, Missing, Model, Operation};
use crate::value::{Moment, ValueType, timestamp_text};
use crate::words::{cell, same_name, visible};

/// One line for each difference that matters to a load. Snapshots do not count.
pub fn between(base: &Model, proposed: &Model) -> Vec<String> {
    let mut changes = Vec::new();
    let former = former_positions(proposed, base);
    for (column, former) in proposed.columns.iter().zip(&former) {
        match former.map(|at| &base.columns[at]) {
            None => changes.push(format!(
                "{} is added, as {} {}",
                column.name,
                column.change.label(),
                column.value_type
            )),
            Some(old) => {
                changes.extend(
                    (!same_name(&old.name, &column.name))
                        .then(|| format!("{} is renamed to {}", old.name, column.name)),
                );
                let differences = differences(column_settings(base, old), column_settings(proposed, column));
                changes.extend(differences.map(|difference| format!("{}: {difference}", column.name)));
                if old.change != Change::Type1
                    && column.change == Change::Type1
                    && proposed.keeps_past_values(column)
                {
                    changes.push(format!(
                        "{}: only the current row is overwritten, so its past values stay",
                        column.name
                    ));
                }
            }
        }
    }
    let dropped =
        (0..base.columns.len()).filter(|&at| !former.contains(&Some(at))).map(|at| &base.columns[at]);
    changes.extend(
        dropped.map(|column| format!("{} is dropped; it was {}", column.name, column.change.label())),
    );
    changes.extend(filled_changes(base, proposed));
    changes.extend(differences(settings(base), settings(proposed)));
    let accepted =
        proposed.accept_loss.iter().filter(|&(name, reason)| base.accept_loss.get(name) != Some(reason));
    changes.extend(accepted.map(|(name, reason)| format!("accept_loss.{name}: {reason}")));
    changes.iter().map(|change| visible(change).into_owned()).collect()
}

fn filled_changes<'a>(base: &'a Model, proposed: &'a Model) -> impl Iterator<Item = String> {
    let described = |model: &Model, name: &str| {
        let column = model.filled.iter().find(|column| same_name(&column.name, name));
        column.map_or("none".to_owned(), |it| {
            format!(
                "{} as {}{}",
                it.fill,
                it.declared.describe(it.value_type),
                if it.is_audit { ", audit" } else { "" }
            )
        })
    };
    let names = proposed
        .filled
        .iter()
        .chain(&base.filled)
        .map(|column| &column.name)
        .unique_by(|it| it.to_lowercase());
    names.filter_map(move |name| {
        let (old, new) = (described(base, name), described(proposed, name));
        (old != new).then(|| format!("{name}: fill {old} → {new}"))
    })
}

/// A setting's name and its value; `None` where it has no effect.
type Setting = (String, Option<String>);

fn differences(old: Vec<Setting>, new: Vec<Setting>) -> impl Iterator<Item = String> {
    old.into_iter().zip(new).filter_map(|((name, old), (_, new))| {
        let (old, new) = old.zip(new).filter(|(old, new)| old != new)?;
        Some(format!("{name} {old} → {new}").trim_start().to_owned())
    })
}

fn column_settings(model: &Model, column: &Column) -> Vec<Setting> {
    let only_for = |change, value: String| (column.change == change).then_some(value);
    let settings = [
        ("", Some(model.label(column.change).to_owned())),
        ("type", Some(column.declared.describe(column.value_type))),
        ("not_null", Some(column.declared.not_null.to_string())),
        ("source_column", Some(column.source_name.to_lowercase())),
        ("compare", Some(column.compare.map_or("the default".to_owned(), |compare| compare.to_string()))),
        ("trim", Some(column.trim.to_string())),
        ("overwrite", only_for(Change::Type1, column.overwrite.unwrap_or(model.rules.overwrite).to_string())),
        ("previous_column", only_for(Change::Type3, column.previous_column.clone())),
        ("current_column", only_for(Change::Type6, column.current_column.clone())),
    ];
    settings.map(|(name, value)| (name.to_owned(), value)).into()
}

fn feed_settings(model: &Model) -> impl Iterator<Item = (String, String)> {
    let (feed, none) = (model.change_feed().cloned().unwrap_or_default(), || "none".to_owned());
    let listed = |values: &[String]| format!("[{}]", values.join(", "));
    let of_operation = |part: &dyn Fn(&Operation) -> String| feed.operation.as_ref().map_or_else(none, part);
    let deletes = |operation: &Operation| match &operation.delete {
        Deletes::Among(values) => listed(values),
        Deletes::NotNull => "not_null".to_owned(),
    };
    let settings = [
        ("The source:", if model.change_feed().is_some() { "a feed" } else { "a snapshot" }.to_owned()),
        ("feed.order_by:", listed(&feed.order_by.iter().map(|it| it.name.clone()).collect_vec())),
        ("feed.operation:", of_operation(&|it| it.column.name.clone())),
        ("feed.delete:", of_operation(&deletes)),
        ("feed.skip:", of_operation(&|it| listed(&it.skip))),
        ("feed.on_delete:", feed.on_delete.to_string()),
        ("feed.nulls:", feed.nulls.to_string()),
        ("feed.epoch_ms:", feed.epoch_ms.to_string()),
    ];
    settings.into_iter().map(|(name, value)| (name.to_owned(), value))
}

/// The column's name, and what else the model says of it.
fn housekeeping_in_words(model: &Model, purpose: HousekeepingColumn) -> String {
    let housekeeping = &model.housekeeping;
    let Some(name) = housekeeping.name(purpose) else { return "none".to_owned() };
    let typed =
        housekeeping.types.get(&purpose).map(|(of, declared)| format!("as {}", declared.describe(*of)));
    let is_other_flag = purpose.is_flag() && purpose != HousekeepingColumn::Current;
    let values = Some(housekeeping.values(purpose))
        .filter(|&values| is_other_flag && *values != FlagValues::default());
    let values = values.map(|flag| format!("[{}, {}]", flag.yes, cell(flag.no.as_deref())));
    [name.to_owned()].into_iter().chain(typed).chain(values).join(" ")
}

fn settings(model: &Model) -> Vec<Setting> {
    let (timeline, rules, flag) = (&model.timeline, &model.rules, &model.housekeeping.current_values);
    let time = |moment: Option<Moment>, otherwise: &str| {
        let text = moment.map(timestamp_text);
        text.as_deref()
            .map_or(otherwise, |text| ValueType::Timestamp.display(text).trim_end_matches(" 00:00:00"))
            .to_owned()
    };
    let or = |value: Option<String>, otherwise: &str| value.unwrap_or_else(|| otherwise.to_owned());
    let unknown = rules.unknown_member.as_ref().map(|unknown| {
        let values =
            unknown.values.iter().map(|(name, value)| format!(", {name} {}", cell(value.as_deref())));
        format!("key {}{}", unknown.key, values.format(""))
    });
    let overrides = model
        .overrides
        .iter()
        .map(|(dialect, path)| format!("{dialect} {}", path.file_name().unwrap_or_default().display()));
    let settings = [
        ("The key:", model.keys().map(|key| &key.name).join(" + ")),
        ("loader:", or(model.loader.map(|loader| loader.name.to_string()), "none")),
        ("strategy:", or(model.loader.map(|loader| loader.strategy.to_string()), "none")),
        ("table:", model.table.to_string()),
        ("stage:", model.stage.to_string()),
        ("dialect:", model.dialect.to_string()),
        ("quote_names:", model.quote_names.to_string()),
        ("connection:", or(model.connection.as_ref().map(ToString::to_string), "none")),
        ("housekeeping.current_values:", format!("[{}, {}]", flag.yes, cell(flag.no.as_deref()))),
        ("rules.other_columns:", or(rules.other_columns.map(|it| it.to_string()), "unset")),
        ("timeline.end_gap:", or(timeline.end_gap.map(|it| it.to_string()), "unset")),
        ("timeline.grain:", timeline.grain.to_string()),
        ("timeline.end:", timeline.end.to_string()),
        ("timeline.open_end:", time(timeline.open_end, "NULL")),
        ("timeline.first_start:", time(timeline.first_start, "the change time")),
        ("timeline.change_time:", or(timeline.change_time.clone(), "the load time")),
        ("timeline.clock:", timeline.clock.to_string()),
        ("rules.missing:", rules.missing.unwrap_or(Missing::Keep).to_string()),
        ("rules.max_missing:", rules.max_missing.to_string()),
        ("rules.dedupe_by:", or(rules.ranking(), "none")),
        ("rules.late:", rules.late.to_string()),
        (
            "rules.surrogate_keys:",
            or(rules.surrogate_keys.map(|keys| keys.to_string()), "the dialect's choice"),
        ),
        ("rules.unknown_member:", or(unknown, "none")),
        ("override:", or(Some(overrides.format(", ").to_string()).filter(|list| !list.is_empty()), "none")),
    ];
    let purposes = HousekeepingColumn::VARIANTS
        .iter()
        .map(|&purpose| (format!("housekeeping.{purpose}:"), housekeeping_in_words(model, purpose)));
    settings
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value))
        .chain(feed_settings(model))
        .chain(purposes)
        .map(|(name, value)| (name, Some(value)))
        .collect()
}
