//! A history rebuilt from dated snapshots, under one model or two.

use itertools::Itertools;
use serde_json::{Value, json};

use super::document::{Block, Document, Section};
use super::{Report, json, sections};
use crate::plan::{Finding, Severity};
use crate::review::{Replay, ReplayedLoad, Tradeoff};
use crate::words::{count, grouped};

pub struct ReplayReport<'a> {
    pub replay: &'a Replay,
    /// The same past under the model that the model is held against.
    pub base: Option<(&'a Replay, Tradeoff)>,
}

fn date(load: &ReplayedLoad) -> String {
    sections::time(load.file.time).trim_end_matches(" 00:00:00").to_owned()
}

fn stop(replay: &Replay) -> Option<String> {
    let last = replay.loads.last().filter(|load| load.stops)?;
    Some(format!("the load of {} would stop ({})", date(last), sections::stop_codes(&last.findings)))
}

impl ReplayReport<'_> {
    fn verdict(&self) -> String {
        let built = count(self.replay.table.len(), "row");
        if let Some(stop) = stop(self.replay) {
            return format!("The replay ends at {built}: {stop}.");
        }
        let loads = format!(
            "{} leave{} {built}",
            count(self.replay.loads.len(), "load"),
            if self.replay.loads.len() == 1 { "s" } else { "" }
        );
        match &self.base {
            None => format!("{loads}."),
            Some((base, tradeoff)) => match stop(base) {
                Some(stop) => format!("{loads}. Under the base, {stop}."),
                None => format!(
                    "{loads}, against {} under the base: {}.",
                    grouped(base.table.len()),
                    tradeoff.in_words()
                ),
            },
        }
    }

    fn loads(&self) -> Block {
        let mut header = vec![
            "load",
            "new",
            "returned",
            "corrected",
            "Type 2",
            "Type 1",
            "missing",
            "unchanged",
            "inserted",
            "rows",
        ];
        header.extend(self.base.as_ref().map(|_| "base rows"));
        let rows = self.replay.loads.iter().enumerate().map(|(at, load)| {
            let counts = load.summary;
            let counts = [
                counts.new,
                counts.returned,
                counts.corrected,
                counts.type2,
                counts.type1,
                counts.missing,
                counts.unchanged,
                counts.rows_inserted,
                load.rows,
            ];
            let base = self
                .base
                .as_ref()
                .map(|(base, _)| base.loads.get(at).map(|load| grouped(load.rows)).unwrap_or_default());
            [date(load) + if load.stops { " (stops)" } else { "" }]
                .into_iter()
                .chain(counts.map(grouped))
                .chain(base)
                .collect()
        });
        Block::table(&header, 1..header.len(), rows)
    }

    fn tradeoff(&self) -> Section {
        let changes = self.base.iter().flat_map(|(_, tradeoff)| {
            let lost = tradeoff
                .past_values_lost
                .iter()
                .map(|(name, values)| format!("{name} loses {}", count(*values, "past value")));
            lost.chain(
                tradeoff
                    .past_values_gained
                    .iter()
                    .map(|(name, values)| format!("{name} gains {}", count(*values, "past value"))),
            )
        });
        Section::new("Against the base", [Block::list(changes)])
    }

    /// Every stop, and each kind of warning once, where it first comes up.
    fn findings(&self) -> Vec<Finding> {
        let dated = self.replay.loads.iter().flat_map(|load| {
            load.findings.iter().map(|finding| Finding {
                message: format!("on {}, {}", date(load), finding.message),
                ..finding.clone()
            })
        });
        let (stops, warnings): (Vec<_>, Vec<_>) =
            dated.partition(|finding| finding.severity == Severity::Error);
        stops.into_iter().chain(warnings.into_iter().unique_by(|finding| finding.code)).collect()
    }

    /// The evidence is about the model that a change is held against.
    fn observed(&self) -> &Replay {
        self.base.as_ref().map_or(self.replay, |(base, _)| base)
    }
}

impl Report for ReplayReport<'_> {
    fn document(&self) -> Document {
        let sections = [
            Section::new("Loads", [self.loads()]),
            self.tradeoff(),
            sections::evidence(&self.observed().model, &self.observed().evidence),
            Section::new("Findings", [sections::findings(&self.findings())]).folded(),
        ];
        Document::new(self.verdict(), sections)
    }

    fn json(&self) -> Value {
        let columns = self.observed().model.columns.iter().zip(&self.observed().evidence);
        let mut report = loads(self.replay);
        report["columns"] = columns
            .map(|(column, seen)| json!({ "name": column.name, "change": column.change, "evidence": seen }))
            .collect();
        if let Some((base, tradeoff)) = &self.base {
            let by_column = |values: &[(String, usize)]| {
                values.iter().map(|(name, values)| json!({ "column": name, "values": values })).collect_vec()
            };
            json::extend(
                &mut report,
                json!({
                    "base": loads(base),
                    "rows_saved": tradeoff.rows_saved,
                    "past_values_lost": tradeoff.lost(),
                    "lost_by_column": by_column(&tradeoff.past_values_lost),
                    "gained_by_column": by_column(&tradeoff.past_values_gained),
                }),
            );
        }
        report
    }
}

fn loads(replay: &Replay) -> Value {
    let load = |load: &ReplayedLoad| {
        json!({
            "file": load.file.path.to_string_lossy(),
            "load_time": sections::time(load.file.time),
            "summary": load.summary,
            "rows": load.rows,
            "stops": load.stops,
            "findings": json::findings(&load.findings),
        })
    };
    json!({ "loads": replay.loads.iter().map(load).collect_vec(), "rows": replay.table.len(), "stops": replay.stops() })
}
