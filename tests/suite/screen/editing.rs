//! Flips and other steps, undo, saving, and what-ifs.

use super::{Driver, SOURCE, customers, launch};
use crate::project::Project;

#[test]
fn flips_add_up_and_are_undone_and_redone_one_by_one() {
    let mut app = Driver::on(&customers(""));
    app.press("j space j space").shows(&["2 unsaved changes", "name Type 1→2", "city Type 2→1"]);
    app.press("u").shows(&["Undid city as Type 1", "1 unsaved change"]).lacks("Type 2→1");
    app.press("U").shows(&["city Type 2→1"]);
    app.press("u u").lacks("unsaved").press("u").shows(&["nothing to undo"]);
}

#[test]
fn flipping_back_leaves_nothing_to_save_or_ask_about() {
    let mut app = Driver::on(&customers(""));
    app.press("j space space t o t o t t t t").lacks("unsaved").press("q");
    assert_eq!(app.demands, ["Quit"]);
}

#[test]
fn saving_changes_one_word_and_moves_the_baseline() {
    let project = customers("# a comment");
    let before = project.read("model.yaml");
    Driver::on(&project).press("G space s").shows(&["Saved"]).lacks("unsaved").lacks("Flip diff");
    assert_eq!(project.read("model.yaml"), before.replace("city, change: type2", "city, change: type1"));
}

#[test]
fn saving_refuses_a_file_that_has_just_changed() {
    let project = customers("");
    let mut app = Driver::on(&project);
    let edited = project.read("model.yaml") + "# edited elsewhere\n";
    project.write("model.yaml", &edited);
    app.press("j space s").shows(&["changed on disk", "1 unsaved change"]);
    assert_eq!(project.read("model.yaml"), edited);
}

#[test]
fn quitting_with_a_flip_asks_and_can_save() {
    let project = customers("");
    let mut app = Driver::on(&project);
    app.press("j space q").shows(&["Quit without saving?"]).press("enter").lacks("Quit without");
    assert!(app.demands.is_empty());
    app.press("q s");
    assert_eq!(app.demands, ["Quit"]);
    assert!(project.read("model.yaml").contains("{name: name, change: type2}"));
}

#[test]
fn every_change_type_and_option_can_be_set() {
    let types = [("0", "type0"), ("t f", "fixed"), ("1", "type1"), ("3", "type3"), ("6", "type6")];
    let others = [("t a", "audit"), ("t i", "insert_only"), ("t K", "key")];
    for (keys, word) in types.into_iter().chain(others) {
        let project = customers("");
        Driver::on(&project).press("G").press(keys).press("s");
        assert!(project.read("model.yaml").contains(&format!("city, change: {word}}}")), "{word}");
    }
    let project = customers("");
    let mut app = Driver::on(&project);
    app.press("j t o t t t s")
        .answer("title")
        .shows(&["Type 1 edited", "source_column name → title", "missing-column"])
        .press("s");
    let saved = project.read("model.yaml");
    assert!(
        ["overwrite: current", "trim: true", "source_column: title"].iter().all(|it| saved.contains(it)),
        "{saved}"
    );
}

#[test]
fn the_key_can_move_but_not_vanish() {
    let mut app = Driver::on(&customers(""));
    app.press("space")
        .shows(&["code is the key"])
        .press("1")
        .shows(&["no column is the key"])
        .lacks("unsaved");
    app.press("j t K k 1")
        .shows(&["code key→Type 1", "name Type 1→key"])
        .press("[")
        .shows(&["expired, with a new version", "Ada Oslo → Riga"]);
}

#[test]
fn type_2_on_a_table_without_history_shows_its_migration() {
    let columns = "columns: [{name: code, change: key}, {name: city, change: type1}]\nhousekeeping: {}";
    let mut app = Driver::on(&Project::new(columns, "code,city\nK1,Riga\n", "code,city\nK1,Oslo\n"));
    app.press("j space").shows(&[
        "Migration first",
        "Add valid_from",
        "1 member goes from Type 1 to expired",
        "K1 Oslo → Riga",
    ]);
    app.press("P").shows(&["sqlite migrate", "ALTER TABLE"]);
}

#[test]
fn a_what_if_changes_the_outcome_and_no_file() {
    let project = customers("");
    let (model, mut app) = (project.read("model.yaml"), Driver::on(&project));
    app.press("tab j e G enter").answer("Oslo").shows(&["K1 unchanged", "- 1 → 0 expired", "1 what-if"]);
    app.press("x").shows(&["K1 ? missing", "2 what-ifs"]).press("s").shows(&["nothing to save"]);
    app.press("u u L").answer("2025-12-01").shows(&["K1 x stopped", "would stop: late-data"]).press("q");
    assert_eq!(app.demands, ["Quit"]);
    assert_eq!(
        (project.read("model.yaml"), project.read("source.csv")),
        (model, format!("code,name,city\n{SOURCE}"))
    );
}

#[test]
fn a_what_if_load_time_stays_out_of_the_statement() {
    let mut app = Driver::on(&customers(""));
    app.press("L").answer("2031-04-05").shows(&["load 2031-04-05"]).press("y");
    assert!(app.demands[0].starts_with("Copy") && !app.demands[0].contains("2031"));
}

#[test]
fn a_refused_value_stays_in_the_prompt() {
    let mut app = Driver::sample(100, 30);
    app.press("tab e G enter").answer("many").shows(&["What if LoadBatch were", "many"]).lacks("what-if ");
    app.answer("7").shows(&["1 what-if"]);
}

#[test]
fn a_rule_is_tried_like_a_flip() {
    let project = Project::of_customers("", "K1,Ada,Oslo\n", super::TARGET);
    let mut app = Driver::on(&project);
    app.shows(&["? 1 missing from the source", "K2 kept as it is"])
        .press("r enter j enter")
        .shows(&["1 unsaved change"]);
    app.shows(&["rules.missing: keep → close"]).press("[").shows(&["valid_to NULL → 2026-03-01"]);
}

#[test]
fn set_opens_with_the_flip_made() {
    let project = customers("");
    let launch =
        scdtui::tui::Launch { edits: vec!["city=1".parse().unwrap()], ..launch(project.path("model.yaml")) };
    Driver::new(launch, 100, 30).shows(&[
        "1 unsaved change",
        "from unchanged to Type 1, losing history",
        "K2 Rome → Bern in the version of 2025-01-01",
    ]);
}

#[test]
fn the_menu_of_a_text_key_sets_how_it_is_compared() {
    let project = customers("");
    let mut app = Driver::on(&project);
    app.press("G t").shows(&["c compare Now exact"]).press("esc g t").shows(&["c compare Now unset"]);
    app.press("c")
        .shows(&["1 unsaved change"])
        .press("t")
        .press("c t")
        .shows(&["Now ignore_case"])
        .press("c")
        .lacks("unsaved")
        .press("t c s");
    assert!(project.read("model.yaml").contains("{name: code, change: key, compare: exact}"));
    app.press("t").shows(&["c compare Now exact"]);
}
