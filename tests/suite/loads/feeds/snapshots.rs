//! A snapshot with `late: insert`, which may lack members. Every load is on the 1st of March, an hour apart.

use itertools::Itertools;

use super::dimension::Dimension;
use super::scenario::{Scenario, scenarios};
use crate::loads::properties::for_random;

fn dimension(missing: &str, late: &str, grain: &str) -> Dimension {
    Dimension::new(&format!(
        "name: m\ncolumns: [{{name: k, change: key}}, {{name: v, change: type2}}]\n\
         housekeeping: {{surrogate_key: sk, valid_from: vf, valid_to: vt, deleted: del, changed_at: seen}}\n\
         timeline: {{grain: {grain}, change_time: at}}\nrules: {{missing: {missing}, late: {late}}}\n"
    ))
}

/// Each row is a key, a value and a day of January, as in `Aa1`.
fn source(rows: &str) -> String {
    let line = |row: &str| format!("{},{},2026-01-0{}\n", &row[..1], &row[1..2], &row[2..]);
    format!("k,v,at\n{}", rows.split_whitespace().map(line).format(""))
}

fn history(dimension: &Dimension) -> Vec<String> {
    let cell = |row: &super::dimension::Row, name: &str| row.get(name).cloned().unwrap_or_default();
    dimension
        .rows
        .iter()
        .map(|row| ["sk", "k", "v", "del", "vf", "vt"].map(|name| cell(row, name)).join(" "))
        .collect()
}

#[test]
fn members_leave_and_return_as_they_do_without_late_rows() {
    for missing in ["keep", "close", "tombstone"] {
        let [mut plain, mut inserting] = ["stop", "insert"].map(|late| dimension(missing, late, "second"));
        for rows in ["Aa1 Ba1 Ca1", "Aa1 Cb2", "Ab3 Ba1 Cb2 Da3", "Ab3 Ba1", "Ab3 Ba1 Da3"] {
            let [expected, found] = [&mut plain, &mut inserting].map(|it| it.load(&source(rows)).summary);
            assert_eq!(history(&inserting), history(&plain), "{missing}, {rows}");
            assert_eq!((found.missing, found.returned), (expected.missing, expected.returned));
        }
    }
}

#[test]
fn a_member_that_returns_with_a_late_row_has_it_slotted_in_too() {
    let mut dimension = dimension("close", "insert", "second");
    ["Aa1 Ba1", "Ba1", "Ab3 Ba1"].iter().for_each(|rows| drop(dimension.load(&source(rows))));
    let expected = [
        "1 A a false 2026-01-01 00:00:00.000000 2026-01-03 00:00:00.000000",
        "3 A b false 2026-01-03 00:00:00.000000 2026-03-01 01:00:00.000000",
        "4 A b false 2026-03-01 02:00:00.000000 ",
    ];
    assert_eq!(history(&dimension)[..3], expected);
}

#[test]
fn an_empty_extract_or_a_respelled_key_stops_the_load() {
    for (rows, code) in [("", "too-many-missing"), ("aa1 Ba1", "similar-keys")] {
        let mut dimension = dimension("close", "insert", "day");
        dimension.load(&source("Aa1 Ba1"));
        assert_eq!(dimension.load(&source(rows)).findings[0].code, code);
    }
}

#[test]
fn after_any_snapshots_the_live_members_are_those_of_the_last() {
    for_random(scenarios(true), 10, |scenario: &Scenario| {
        let missing = if scenario.on_delete == "close" { "close" } else { "tombstone" };
        let model = scenario.model("insert");
        let model = model.lines().filter(|line| !line.starts_with("feed")).join("\n");
        let rules = format!("late: insert, missing: {missing}, max_missing: 100%");
        let mut dimension = Dimension::new(&model.replace("late: insert", &rules));
        for load in 0..4 {
            let rows = scenario.events.iter().filter(|it| it.load == load && it.values.is_some());
            let rows = rows.unique_by(|it| it.member).collect_vec();
            dimension.load(&scenario.source(rows.iter().copied()));
            let is_open =
                |row: &&super::dimension::Row| row.get("vt").is_none_or(|end| end.starts_with("9999"));
            let live = dimension.rows.iter().filter(is_open).filter(|row| row["del"] == "false");
            // A version that starts at the load time is never closed.
            let (kept, live): (Vec<_>, Vec<_>) =
                live.partition(|row| scenario.grain == "day" && row["vf"].starts_with("2026-03-01"));
            let expected = rows.iter().map(|it| format!("m{}", it.member)).sorted().dedup();
            let expected = expected.filter(|key| kept.iter().all(|row| row["k"] != *key)).collect_vec();
            assert_eq!(live.iter().map(|row| row["k"].clone()).collect_vec(), expected, "{scenario:?}");
        }
    });
}
