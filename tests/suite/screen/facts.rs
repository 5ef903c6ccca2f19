use super::Driver;
use crate::facts::{FACTS, SALES, shop};
use crate::project::Project;

#[test]
fn the_first_flip_of_the_sample_says_what_moves() {
    let mut driver = Driver::sample(80, 24);
    driver.lacks("of Amount").press("j j space");
    driver.shows(&["17,835 of Amount moves from Retail to Online, in 48 sales."]);
    insta::assert_snapshot!(driver.press("tab tab tab").screen());
    driver.press("G").shows(&["Growth", "In a year"]).press("u").lacks("of Amount");
    Driver::sample(160, 50).press("j j space").shows(&["109 sales would be restated", "Amount by Segment"]);
}

#[test]
fn wrong_keys_are_findings_that_stop_no_load_and_follow_the_file() {
    let project = shop(FACTS, &format!("{SALES}2,2025-08-01,1\n"));
    let mut driver = Driver::on(&project);
    driver.press("!").shows(&["warning facts-on-wrong-version", "sales.csv line 9"]).lacks("would stop");
    driver.notice_files();
    project.write("sales.csv", &format!("customer_sk,day,amount\n{SALES}"));
    driver.notice_files().lacks("facts-on-wrong-version");
}

#[test]
fn facts_that_cannot_be_read_leave_the_preview_whole() {
    let project = shop(&FACTS.replace("sales.csv", "gone.csv"), "");
    let mut driver = Driver::on(&project);
    driver
        .press("j j space")
        .shows(&["1 → 0 expired"])
        .run("facts growth")
        .shows(&["There are no figures for sales", "Growth"]);
}

#[test]
fn a_what_if_is_restated_by_running_both_loads() {
    let project = shop(FACTS, SALES);
    let mut driver = Driver::on(&project);
    driver.press("j j space L").answer("2026-04-01").shows(&["moves from Rome to Bern"]);
}

#[test]
fn in_a_large_dimension_both_loads_are_run_only_for_the_pane() {
    let rows = |row: fn(usize) -> String| (1..1500).map(row).collect::<String>();
    let target = rows(|at| format!("{at},K{at},Ada,Oslo,2025-01-01,,true\n"));
    let project = Project::of_customers(FACTS, &rows(|at| format!("K{at},Ada,Riga\n")), &target);
    project.write("sales.csv", "customer_sk,day,amount\n7,2025-02-01,5\n");
    let mut driver = Driver::on(&project);
    driver.press("j j space").shows(&["5 of amount moves from Oslo to Riga"]);
    driver.press("L").answer("2026-04-01").shows(&["Open Reports to see"]).lacks("5 of amount");
    driver.run("facts growth").shows(&["5 of amount moves from Oslo to Riga"]);
}
