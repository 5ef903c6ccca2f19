//! `scdtui repair`, and the findings that lead to it.

use itertools::Itertools;

use crate::project::{Project, TARGET_HEADER, codes};

/// From each row's key, member, city, start and end, and flag. A time is a month of 2025.
fn damaged(settings: &str, rows: &[&str]) -> Project {
    Project::of_customers(&format!("timeline: {{grain: day}}\n{settings}"), "K1,Ada,Riga\n", &spelled(rows))
}

fn spelled(rows: &[&str]) -> String {
    let row = |row: &&str| {
        let [key, code, city, start, end, flag] = row.split(' ').collect_array().unwrap();
        let day = |month: &str| match month {
            "open" => String::new(),
            _ if month.len() == 1 => format!("2025-0{month}-01"),
            _ => month.to_owned(),
        };
        format!("{key},{code},Ada,{city},{},{},{}\n", day(start), day(end), flag == "Y")
    };
    rows.iter().map(row).join("")
}

#[track_caller]
fn assert_repairs(options: &str, before: &[&str], status: i32, after: &[&str]) -> String {
    let run =
        damaged("", before).run(format!("repair model.yaml --out - {options}").trim()).expect(status, &[]);
    assert_eq!(run.stdout, format!("{TARGET_HEADER}{}", spelled(after)));
    run.stderr.split_whitespace().join(" ")
}

#[test]
fn the_later_start_wins_an_overlap_also_where_the_earlier_version_ran_on_past_it() {
    assert_repairs(
        "",
        &["1 K1 Oslo 1 open Y", "2 K1 Riga 3 open Y"],
        0,
        &["1 K1 Oslo 1 3 N", "2 K1 Riga 3 open Y"],
    );
    assert_repairs("", &["1 K1 Oslo 1 9 N", "2 K1 Riga 3 4 N"], 0, &["1 K1 Oslo 1 3 N", "2 K1 Riga 3 4 N"]);
}

#[test]
fn a_flag_follows_its_interval_unless_the_version_ends_in_the_future() {
    assert_repairs(
        "",
        &["1 K1 Oslo 1 open N", "2 K2 Riga 1 3 Y"],
        0,
        &["1 K1 Oslo 1 open Y", "2 K2 Riga 1 3 N"],
    );
    let contract = ["1 K1 Oslo 1 2028-01-01 Y"];
    assert!(assert_repairs("", &contract, 1, &contract).contains("ends in the future"));
}

#[test]
fn every_high_date_becomes_the_models_open_end() {
    let before = ["1 K1 Oslo 1 9999-12-31 Y", "2 K2 Oslo 1 2099-12-31 Y", "3 K3 Oslo 1 2079-06-06 Y"];
    assert_repairs("", &before, 0, &["1 K1 Oslo 1 open Y", "2 K2 Oslo 1 open Y", "3 K3 Oslo 1 open Y"]);
}

#[test]
fn an_inverted_interval_ends_at_the_next_start_or_stays_open_if_it_is_current() {
    assert_repairs(
        "",
        &["1 K1 Oslo 2 1 N", "2 K1 Riga 5 5 Y"],
        0,
        &["1 K1 Oslo 2 5 N", "2 K1 Riga 5 open Y"],
    );
}

#[test]
fn an_empty_version_with_no_place_is_removed_only_on_request_and_ends_no_other() {
    let before =
        ["1 K1 Oslo 1 open Y", "2 K1 Riga 3 3 N", "3 K2 Oslo 1 5 N", "4 K2 Bern 3 2 N", "5 K2 Riga 5 open Y"];
    assert!(assert_repairs("", &before, 1, &before).contains("--remove-empty removes it"));
    let said = assert_repairs("--remove-empty", &before, 0, &[before[0], before[2], before[4]]);
    assert!(said.contains("key 4 is valid at no time, and is removed. Its facts belong to key 3."), "{said}");
    assert_repairs("--remove-empty", &before[1..2], 1, &before[1..2]);
}

#[test]
fn a_gap_is_closed_only_on_request_and_keeps_identical_versions_apart() {
    let before = ["1 K1 Oslo 1 2 N", "2 K1 Oslo 4 open Y"];
    assert!(
        assert_repairs("--merge-identical", &before, 0, &before).contains("--close-gaps would close 1 gap")
    );
    assert_repairs("--close-gaps", &before, 0, &["1 K1 Oslo 1 4 N", before[1]]);
    assert_repairs("--close-gaps --merge-identical", &before, 0, &["1 K1 Oslo 1 open Y"]);
}

#[test]
fn a_member_with_no_single_right_answer_is_listed_and_left_whole() {
    let before = [
        "1 K1 Oslo 1 open Y",
        "2 K1 Riga 3 open Y",
        "3 K1 Bern 3 open Y",
        "4 K2 Oslo 1 open N",
        "4 K3 Oslo 1 open Y",
    ];
    let said = assert_repairs("--merge-identical --remove-empty", &before, 1, &before);
    for words in
        ["leaves damage in 3 members", "key 2 starts together with the next one", "another row's too"]
    {
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn a_flip_to_type_1_leaves_versions_that_check_reports_and_a_merge_joins() {
    let project = damaged("", &["7 K1 Oslo 1 2 N", "3 K1 Bern 2 3 N", "10 K1 Riga 3 open Y"]);
    let checked = |options: &str| {
        project.run(&format!("check model.yaml --format json{options}")).json()["models"][0].take()
    };
    assert!(codes(&checked("")).is_empty());
    assert!(codes(&checked(" --set city=type1")).contains(&"identical-versions"));
    project
        .run("repair model.yaml --set city=type1 --merge-identical --out repaired.csv --key-map keys.csv")
        .expect(0, &["changes 1 row and removes 2, in 1 member", "lists no facts to repoint"]);
    assert_eq!(project.read("keys.csv"), "old_key,new_key\n3,7\n10,7\n");
    assert_eq!(project.read("repaired.csv"), format!("{TARGET_HEADER}{}", spelled(&["7 K1 Riga 1 open Y"])));
}

#[test]
fn versions_whose_past_values_a_flip_has_kept_are_not_identical() {
    let rows = ["7 K1 Oslo 1 2 N", "3 K1 Bern 2 3 N", "10 K1 Riga 3 open Y"];
    let project = damaged("rules: {missing: keep, overwrite: current}", &rows);
    let checked = project.run("check model.yaml --set city=type1 --format json").json();
    assert!(!codes(&checked["models"][0]).contains(&"identical-versions"));
    // A wrong flag has the script run on the member too.
    project.write("target.csv", &project.read("target.csv").replacen("false", "true", 1));
    project.run("repair model.yaml --set city=type1 --merge-identical --out repaired.csv").expect(0, &[]);
    assert_eq!(project.read("repaired.csv"), format!("{TARGET_HEADER}{}", spelled(&rows)));
    project.run("diff model.yaml --set city=type1 --target repaired.csv").expect(0, &["past values stay"]);
}

#[test]
fn the_json_has_each_change_and_all_lists_every_member() {
    let rows = (1..=30).map(|key| format!("{key} K{key} Oslo 1 open N")).collect_vec();
    let project = damaged("", &rows.iter().map(String::as_str).collect_vec());
    project.run("repair model.yaml").expect(0, &["and 10 more members"]);
    let report = project.run("repair model.yaml --all --format json").json();
    assert_eq!(
        (&report["summary"]["rows_changed"], &report["members"][29]["key"]),
        (&30.into(), &"K30".into())
    );
    let change = serde_json::json!([{ "column": "is_current", "from": "false", "to": "true" }]);
    assert_eq!(report["members"][0]["rows"][0]["changes"], change);
}

#[test]
fn each_finding_about_damage_names_the_repair() {
    let rows = [
        "1 K1 Oslo 1 open N",
        "2 K2 Oslo 1 open Y",
        "3 K2 Riga 3 open Y",
        "4 K3 Oslo 2 1 N",
        "4 K3 Oslo 5 6 N",
        "6 K3 Oslo 6 7 N",
    ];
    let report = damaged("", &rows).run("check model.yaml --format json").json()["models"][0].take();
    let names_it = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["remedy"].as_str().unwrap().contains("scdtui repair"));
    assert_eq!(
        names_it.map(|it| it["code"].as_str().unwrap()).sorted().join(" "),
        "history-gaps identical-versions inverted-history open-end open-not-current overlapping-history \
         repeated-surrogate-key two-current"
    );
}

#[test]
fn the_script_removes_no_row_unasked_and_says_when_it_has_no_facts_to_repoint() {
    let project = damaged("", &[]);
    assert!(
        !project.run("sql model.yaml --part repair --close-gaps").expect(0, &[]).stdout.contains("DELETE")
    );
    project.run("sql model.yaml --part repair --merge-identical").expect(0, &["lists no facts to repoint"]);
    project.run("sql model.yaml --merge-identical").expect(2, &["need --part repair"]);
    let script =
        damaged("facts: [{name: sales}]", &[]).run("sql model.yaml --part repair --merge-identical").stdout;
    let steps =
        ["back up each row", "UPDATE OR ROLLBACK \"fact_sales\"", "DELETE FROM \"dim_customer\"", "COMMIT"];
    assert!(steps.map(|words| script.find(words).unwrap()).is_sorted(), "{script}");
}

#[test]
fn what_cannot_be_repaired_or_written_is_refused_with_the_way_out() {
    let project = damaged("", &["1 K1 Oslo 1 open Y"]);
    project.run("repair model.yaml --key-map target.csv").expect(2, &["is an input"]);
    project.run("repair model.yaml --key-map a.csv --out ./a.csv").expect(2, &["choose two files"]);
    project.run("repair model.yaml --set city=type3").expect(2, &["lacks city_previous; migrate"]);
    damaged("", &["1 K1 Oslo 1 soon Y"])
        .run("repair model.yaml")
        .expect(2, &["line 2, column valid_to: soon"]);
    let flat = damaged("housekeeping: {surrogate_key: customer_sk}", &[]);
    flat.write("model.yaml", &flat.read("model.yaml").replace("type2", "type1"));
    flat.run("repair model.yaml").expect(2, &["dim_customer keeps no history"]);
}
