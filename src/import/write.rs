//! A draft as the text of a model file.

use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;

use super::draft::{Draft, DraftColumn, DraftFeed, DraftHousekeeping, DraftSnapshot, Supply};
use super::yaml::{self, Entry, flow_list, scalar};
use crate::model::{Change, Deletes, FlagValues, HousekeepingColumn, ModelFile, TableName, UnknownMember};
use crate::value::{Moment, ValueType, timestamp_text};
use crate::words::visible;

const COMMENT_WIDTH: usize = 110;

impl Draft {
    /// The model file that is to be saved at `path`.
    pub fn to_file(&self, path: &Path) -> Result<ModelFile> {
        ModelFile::from_text(path, self.text()).context("these files do not make a valid model")
    }

    fn text(&self) -> String {
        let snapshots = [("source", &self.source), ("target", &self.target)];
        let snapshots = snapshots.into_iter().filter_map(|(side, file)| Some(file.as_ref()?.entry(side)));
        let left_out = format!("Left out, since the table has no such column: {}", self.left_out.join(", "));
        let blocks = [
            self.names(),
            block("snapshots", snapshots, "paths are relative to this file"),
            block("columns", self.columns.iter().map(DraftColumn::entry), ""),
            (!self.left_out.is_empty()).then(|| Entry::remark(&left_out)).into_iter().collect(),
            self.housekeeping_block(),
            block("timeline", self.timeline_entries(), ""),
            self.feed.iter().map(DraftFeed::entry).collect(),
            block("rules", self.rule_entries(), ""),
        ];
        let wrapping = textwrap::Options::new(COMMENT_WIDTH).initial_indent("# - ").subsequent_indent("#   ");
        let questions =
            self.questions.iter().map(|it| textwrap::fill(&visible(it), &wrapping) + "\n").join("");
        format!(
            "# A draft: check the key and each column's change type.\n{questions}{}",
            yaml::document(&blocks)
        )
    }

    fn names(&self) -> Vec<Entry> {
        let entries = [
            Some(Entry::new("name", scalar(&self.name))),
            self.table.as_ref().map(|name| Entry::new("table", table_name(name))),
            self.stage.as_ref().map(|name| Entry::new("stage", table_name(name))),
            self.dialect.map(|dialect| Entry::new("dialect", dialect)),
            self.loader
                .map(|loader| Entry::new("loader", loader).because("the preview shows what that tool does")),
            self.connection.as_ref().map(|name| Entry::new("connection", scalar(&name.to_string()))),
            self.quote_names
                .then(|| Entry::new("quote_names", true).because("the table's names keep their case")),
        ];
        entries.into_iter().flatten().collect()
    }

    fn housekeeping_block(&self) -> Vec<Entry> {
        if self.housekeeping.is_empty() {
            return vec![Entry::new("housekeeping", "{}").because("the target has none")];
        }
        let entries = self.housekeeping.iter().map(|(&purpose, column)| column.entry(purpose));
        block("housekeeping", entries, "the load writes these itself")
    }

    fn timeline_entries(&self) -> impl Iterator<Item = Entry> {
        let timeline = &self.timeline;
        let change_time =
            |name: &String| Entry::new("change_time", scalar(name)).because("versions start at this time");
        let entries = [
            timeline.grain.map(|grain| Entry::new("grain", grain)),
            timeline.end.map(|end| Entry::new("end", end)),
            timeline.end_gap.map(|gap| Entry::new("end_gap", gap)),
            timeline.open_end.map(|end| Entry::new("open_end", short(end))),
            timeline.first_start.map(|start| Entry::new("first_start", short(start))),
            timeline.change_time.as_ref().map(change_time),
        ];
        entries.into_iter().flatten()
    }

    fn rule_entries(&self) -> impl Iterator<Item = Entry> {
        let rules = &self.rules;
        // Left unset, so that the preview asks as soon as a member is missing.
        let undecided =
            || Entry::remark("missing: close").because("if the source always has every member; else keep");
        let entries = [
            rules.compare.map(|compare| Entry::new("compare", compare).because("as the table compares text")),
            rules.surrogate_keys.map(|keys| Entry::new("surrogate_keys", keys)),
            match rules.missing {
                Some((missing, reason)) => Some(Entry::new("missing", missing).because(reason)),
                None => (self.keeps_history() && self.feed.is_none()).then(undecided),
            },
            rules.unknown_member.as_ref().map(unknown_member),
        ];
        entries.into_iter().flatten()
    }
}

/// Nothing at all if there are no entries.
fn block(key: &str, entries: impl Iterator<Item = Entry>, comment: &str) -> Vec<Entry> {
    let entries = entries.collect_vec();
    if entries.is_empty() { Vec::new() } else { vec![Entry::block(key, entries).because(comment)] }
}

impl DraftSnapshot {
    pub(super) fn entry(&self, side: &str) -> Entry {
        let path = scalar(&self.path.clone().unwrap_or_else(|| format!("{side}.csv")));
        let is_replaced = |key: &str| key == "header" && !self.header.is_empty();
        let options = self.options.iter().filter(|(key, _)| !is_replaced(key));
        let mut options =
            options.map(|(key, value)| Entry::new(scalar(key), option_value(key, value))).collect_vec();
        if !self.header.is_empty() {
            options.push(Entry::new("header", flow_list(self.header.iter().map(|name| scalar(name)))));
        }
        let entry = match options.is_empty() {
            true => Entry::new(side, path),
            false => Entry::block(side, [Entry::new("path", path)].into_iter().chain(options)),
        };
        entry.because(if self.path.is_none() { "read from a pipe: name its file" } else { "" })
    }
}

/// These two options are not text.
fn option_value(key: &str, value: &str) -> String {
    let is_plain = ["header", "skip_footer"].contains(&key) && value.chars().all(char::is_alphanumeric);
    if is_plain { value.to_owned() } else { scalar(value) }
}

impl DraftColumn {
    fn entry(&self) -> Entry {
        let (supply, source_column) = match &self.supply {
            Supply::Source { column, change } => (Entry::new("change", change), Some(column)),
            Supply::Constant(value) => (Entry::new("fill", format!("{{constant: {}}}", scalar(value))), None),
            Supply::Parameter(name) => (Entry::new("fill", format!("{{parameter: {}}}", scalar(name))), None),
            Supply::Fill(word) => (Entry::new("fill", word), None),
        };
        let source_column = source_column.filter(|column| !crate::words::same_name(column, &self.name));
        let is_type3 = matches!(self.supply, Supply::Source { change: Change::Type3, .. });
        let second_key = if is_type3 { "previous_column" } else { "current_column" };
        let lines = [
            source_column.map(|column| Entry::new("source_column", scalar(column))),
            Some(Entry::new("type", yaml::block_scalar(&self.type_name))),
            self.not_null.then(|| Entry::new("not_null", true)),
            Some(supply.because(&self.reason)),
            self.second_column.as_ref().map(|name| Entry::new(second_key, scalar(name))),
            self.trim.then(|| Entry::new("trim", true).because("the target pads it with spaces")),
            self.compare.map(|compare| Entry::new("compare", compare)),
        ];
        Entry::new("- name", scalar(&self.name)).with(lines.into_iter().flatten())
    }
}

impl DraftFeed {
    fn entry(&self) -> Entry {
        let typed = |(name, of): &(String, String)| match of.as_str() {
            "integer" => scalar(name),
            _ => format!("{{name: {}, type: {}}}", scalar(name), scalar(of)),
        };
        let delete = match &self.delete {
            Deletes::Among(values) => flow_list(values.clone()),
            Deletes::NotNull => "not_null".to_owned(),
        };
        let entries = [
            (!self.order_by.is_empty())
                .then(|| Entry::new("order_by", flow_list(self.order_by.iter().map(typed)))),
            Some(Entry::new("operation", scalar(&self.operation))),
            Some(Entry::new("delete", delete)),
            (!self.skip.is_empty()).then(|| Entry::new("skip", flow_list(self.skip.clone()))),
            self.epoch_ms.then(|| Entry::new("epoch_ms", "true")),
        ];
        Entry::block("feed", entries.into_iter().flatten()).because(&self.reason)
    }
}

impl DraftHousekeeping {
    fn entry(&self, purpose: HousekeepingColumn) -> Entry {
        let values = self.values.as_ref().map(|FlagValues { value_type, yes, no }| {
            let flag = |text: &str| if value_type.is_text() { scalar(text) } else { text.to_owned() };
            flow_list([flag(yes), no.as_deref().map_or("null".into(), flag)])
        });
        let details = [("type", self.type_name.as_deref().map(scalar)), ("values", values)];
        let details =
            details.into_iter().filter_map(|(key, value)| Some(format!(", {key}: {}", value?))).join("");
        let name = scalar(&self.name);
        Entry::new(purpose, if details.is_empty() { name } else { format!("{{name: {name}{details}}}") })
            .because(&self.reason)
    }
}

fn unknown_member(unknown: &UnknownMember) -> Entry {
    if unknown.key == -1 && unknown.values.is_empty() {
        return Entry::new("unknown_member", true);
    }
    let values = unknown.values.iter();
    let values =
        values.map(|(name, value)| Entry::new(scalar(name), value.as_deref().map_or("null".into(), scalar)));
    Entry::block(
        "unknown_member",
        [Entry::new("key", unknown.key)].into_iter().chain(block("values", values, "")),
    )
}

fn table_name(name: &TableName) -> String {
    let is_plain = |part: &str| !part.contains(['.', '[', '"', '`']);
    let spelled =
        |part: &String| if is_plain(part) { part.clone() } else { format!("[{}]", part.replace(']', "]]")) };
    scalar(&name.0.iter().map(spelled).join("."))
}

/// A moment as people write it.
fn short(moment: Moment) -> String {
    let text = timestamp_text(moment);
    ValueType::Timestamp.display(&text).trim_end_matches(" 00:00:00").to_owned()
}
