use itertools::Itertools;
use jiff::ToSpan;
use serde_json::{Value, json};

use crate::project::Project;

/// Each of `loads` loads, five days apart, brings a new member and gives K0 a version: in turn for its city and,
/// as a return after a day away, for nothing.
fn steady(settings: &str, loads: i32) -> Project {
    let day = |load: i32| jiff::civil::date(2024, 1, 1) + (5 * load).days();
    let rows = (0..=loads).map(|load| {
        let end = day(load + 1) - (load % 2).days();
        let end = if load == loads { ",true".to_owned() } else { format!("{end},false") };
        let versioned = format!("{},K0,Ada,c{},{},{end}\n", 2 * load + 1, (load + 1) / 2, day(load));
        format!("{versioned}{},N{load},Bo,Oslo,{},,true\n", 2 * load + 2, day(load))
    });
    Project::of_customers(settings, "", &rows.format("").to_string())
}

fn growth(project: &Project, flip: &str) -> Value {
    project.run(&format!("diff model.yaml --set {flip} --format json")).json()["growth"].take()
}

fn rows(growth: &Value) -> Value {
    json!([growth["now"]["rows"], growth["base"]["rows"], growth["proposed"]["rows"]])
}

#[test]
fn the_pace_since_the_first_load_goes_on_for_a_year_under_both_sets_of_change_types() {
    let project = steady("", 20);
    let growth = growth(&project, "city=type1");
    // In 100 days: 20 new members, 10 returns and 10 changes of the city.
    assert_eq!(rows(&growth), json!([42, 42 + 146, 42 + 110]));
    assert!(growth["proposed"]["bytes"].as_u64() < growth["base"]["bytes"].as_u64());
    let words =
        ["about 152 rows", "188 rows", "the 40 stored rows that start after 2024-01-01, up to 2024-04-10"];
    project.run("diff model.yaml --set city=type1").expect(1, &words);
}

#[test]
fn only_the_last_year_sets_the_pace() {
    let growth = growth(&steady("", 150), "city=type1");
    assert_eq!(growth["base"]["rows"], 302 + 146);
    assert_eq!(growth["from"], "2025-01-20");
}

#[test]
fn a_second_column_adds_bytes_and_no_rows() {
    let growth = growth(&steady("", 20), "city=type6");
    assert_eq!(growth["base"]["rows"], growth["proposed"]["rows"]);
    assert!(growth["proposed"]["bytes"].as_u64() > growth["base"]["bytes"].as_u64());
}

#[test]
fn too_little_history_gives_no_estimate() {
    let project = steady("", 5);
    assert_eq!(growth(&project, "city=type1")["basis"], Value::Null);
    project.run("diff model.yaml --set city=type1").expect(1, &["too little history", "10 rows in 25 days"]);
}

#[test]
fn what_the_start_dates_cannot_show_makes_the_estimate_a_lower_bound() {
    let project = steady("", 20);
    project
        .run("diff model.yaml --set name=type2")
        .expect(0, &["at least 188 rows", "how often name changes"]);
    let undated = project
        .read("target.csv")
        .lines()
        .map(|line| match line.split_once("Oslo,") {
            Some((start, _)) => format!("{start}Oslo,1900-01-01,,true"),
            None => line.to_owned(),
        })
        .join("\n");
    project.write("target.csv", &undated);
    project
        .run("diff model.yaml --set city=type6")
        .expect(0, &["at least 115 rows", "New members are not counted"]);
}

#[test]
fn a_replay_counts_the_changes_that_the_table_has_overwritten() {
    let project = steady("", 20);
    project.write("model.yaml", &project.read("model.yaml").replace("load_time", "history: past, load_time"));
    for (day, name) in [("01-01", "Ada"), ("02-01", "Eve"), ("03-15", "Ida")] {
        project.write(&format!("past/2025-{day}.csv"), &format!("code,name,city\nK0,{name},Oslo\n"));
    }
    let growth = growth(&project, "name=type2");
    // Two versions in 73 days.
    assert_eq!((rows(&growth), &growth["basis"]), (json!([42, 42, 52]), &json!("replay")));
}
