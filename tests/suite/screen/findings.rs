//! Findings on the screen: what is listed, the members that they name, and their remedies.

use super::{Driver, SOURCE, customers};
use crate::facts::{FACTS, SALES, shop};
use crate::project::Project;

/// K1 has a gap, K2 two identical versions, and K3 an overlap.
const FLAWED: &str = "1,K1,Ada,Oslo,2025-01-01,2025-02-01,false\n2,K1,Ada,Riga,2025-03-01,,true\n\
                      3,K2,Bo,Bern,2025-01-01,2025-06-01,false\n4,K2,Bo,Bern,2025-06-01,,true\n\
                      5,K3,Cy,Rome,2025-01-01,2025-05-01,false\n6,K3,Cy,Lima,2025-04-01,,true\n";

fn tall(project: &Project) -> Driver {
    Driver::new(super::launch(project.path("model.yaml")), 160, 70)
}

#[test]
fn the_pane_lists_every_finding_of_check() {
    let project = Project::of_customers("override: {sqlite: load.sql}", SOURCE, FLAWED);
    project.write("load.sql", "UPDATE dim_customer SET name = name || '!' WHERE code = 'K3';");
    let report = project.run("check model.yaml --format json").json();
    let findings = report["models"][0]["findings"].as_array().unwrap();
    let codes: Vec<&str> = findings.iter().map(|finding| finding["code"].as_str().unwrap()).collect();
    assert!(["history-gaps", "identical-versions", "not-repeatable"].iter().all(|code| codes.contains(code)));
    let mut app = tall(&project);
    app.press("!").shows(&codes).shows(&["overlapping-history, which fails `check`"]).lacks("would stop");
}

#[test]
fn a_large_dimension_is_checked_when_its_findings_are_opened() {
    let stored: String = (7..50_010).map(|at| format!("{at},M{at},Ada,Oslo,2025-01-01,,true\n")).collect();
    let project = Project::of_customers("rules: {missing: keep}", SOURCE, &format!("{FLAWED}{stored}"));
    tall(&project).shows(&["1 warning"]).press("!").shows(&["history-gaps", "3 warnings"]);
}

#[test]
fn enter_opens_the_member_that_a_finding_names_and_esc_goes_back() {
    let mut app = tall(&Project::of_customers("rules: {missing: keep}", SOURCE, FLAWED));
    app.press("! enter").shows(&["K3 ? missing", "2025-04-01 2025-05-01 overlap"]);
    app.press("esc } j j enter").shows(&["K1 unchanged", "2025-02-01 2025-03-01 gap"]);
    app.press("esc").shows(&["warning history-gaps"]);
}

#[test]
fn a_fact_with_a_wrong_key_opens_the_member_of_that_key() {
    let mut app = tall(&shop(FACTS, &format!("{SALES}2,2025-08-01,1\n")));
    app.press("!").shows(&["sales.csv line 9, key 2"]).press("} enter").shows(&["K2 unchanged", "Before"]);
}

#[test]
fn one_key_makes_an_erasing_flip_safe() {
    let project = customers("");
    let mut app = Driver::on(&project);
    app.press("G space")
        .shows(&["1 past value of city would be erased. Press A to overwrite the current row only"]);
    app.press("A").lacks("erased").shows(&["city Type 2→1", "Set `overwrite: current` on city"]);
    app.press("s W").answer(&project.path("review.txt").display().to_string());
    assert!(project.read("model.yaml").contains("change: type1, overwrite: current"));
    assert!(project.read("review.txt").starts_with("PASS customer: no history is lost"));
    app.press("A").shows(&["No past value would be erased"]);
}

#[test]
fn a_finding_s_remedy_changes_the_model_or_opens_what_does() {
    let stored = "1,K1,Ada,Oslo,2026-01-01,,true\n2,K2,Bo,Bern,2026-01-01,,true\n";
    let project = Project::of_customers("", "K1,Ada,OSLO\n", stored);
    let mut app = tall(&project);
    app.press("!").shows(&["Press A here to set rules.missing.", "Press A here to ignore case"]);
    app.press("} A").lacks("case-only-change").shows(&["1 → 0 expired", "warning missing-members"]);
    app.press("g A j enter s").lacks("missing-members");
    let saved = project.read("model.yaml");
    assert!(saved.contains("compare: ignore_case") && saved.contains("missing: close"), "{saved}");
}

#[test]
fn the_remedy_for_a_gap_is_the_repair_that_closes_it() {
    let mut app = tall(&Project::of_customers("rules: {missing: keep}", SOURCE, FLAWED));
    app.press("! } A").shows(&["[History]", "K1 gap"]).press("enter").shows(&["--close-gaps Now on"]);
}
