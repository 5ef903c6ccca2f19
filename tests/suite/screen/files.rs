//! Files that change on disk, files that the screen writes, baselines and folders.

use scdtui::model::ModelFile;
use scdtui::project::Base;
use scdtui::tui::{Launch, Start};

use super::{Driver, customers, launch};
use crate::project::Project;

impl Project {
    fn shown_path(&self, name: &str) -> String {
        self.path(name).display().to_string()
    }
}

#[test]
fn a_changed_model_is_reloaded_under_the_unsaved_flips() {
    let project = customers("");
    let mut app = Driver::on(&project);
    app.press("G space");
    project.write(
        "model.yaml",
        &project.read("model.yaml").replace("name, change: type1", "name, change: audit "),
    );
    app.notice_files().shows(&["reloaded", "name audit", "city Type 2→1"]).press("s");
    assert!(project.read("model.yaml").contains("audit }\n  - {name: city, change: type1}"));
}

#[test]
fn a_broken_edit_keeps_the_last_preview_and_the_flips() {
    let project = customers("");
    let (good, mut app) = (project.read("model.yaml"), Driver::on(&project));
    app.press("G space");
    project.write("model.yaml", &good.replace("type1", "typo11"));
    app.notice_files().shows(&["last good one", "typo11", "K1 Oslo → Riga", "1 unsaved change"]);
    project.write("model.yaml", &good);
    app.notice_files().lacks("last good one").shows(&["city Type 2→1"]);
}

#[test]
fn a_flip_of_a_column_that_is_gone_waits_to_be_undone() {
    let project = customers("");
    let mut app = Driver::on(&project);
    app.press("G space");
    project.write("model.yaml", &project.read("model.yaml").replace("  - {name: city, change: type2}\n", ""));
    app.notice_files().shows(&["no longer takes the unsaved changes", "city Type 2→1"]);
    app.press("u").lacks("last good one").shows(&["▸name"]);
}

#[test]
fn a_rewritten_source_is_read_again_and_ends_its_what_ifs() {
    let project = customers("");
    let mut app = Driver::on(&project);
    app.press("tab x esc esc").shows(&["1 what-if"]);
    project.write("source.csv", "code,name,city\nK1,\"Ada\n");
    app.notice_files().shows(&["last good one", "what-if edits of its rows are gone"]);
    project.write("source.csv", "code;name;city\nK9;Zoe;Cork\n");
    app.notice_files().press("[").lacks("last good one").shows(&["K9 Zoe Cork", "semicolons"]);
}

#[test]
fn a_snapshot_that_cannot_be_read_leaves_the_columns_and_the_statement() {
    let project = customers("");
    std::fs::remove_file(project.path("source.csv")).unwrap();
    let mut app = Driver::on(&project);
    app.shows(&["There is no preview", "cannot read", "city Type 2"]).press("y");
    assert!(app.demands[0].contains("INSERT"));
}

#[test]
fn the_written_statement_is_that_of_the_command() {
    let project = customers("");
    let mut app = Driver::on(&project);
    app.press("G space d w").shows(&["model.load.sqlserver.sql"]).answer(&project.shown_path("load.sql"));
    assert_eq!(
        project.read("load.sql"),
        project.run("sql model.yaml --set city=1 --dialect sqlserver").stdout
    );
}

#[test]
fn no_input_is_written_over_and_no_other_file_without_asking() {
    let project = customers("");
    project.write("mine.sql", "mine");
    let mut app = Driver::on(&project);
    for (key, input) in [("w", "source.csv"), ("w", "model.yaml"), ("W", "target.csv")] {
        let before = project.read(input);
        app.press(key).answer(&project.shown_path(input)).shows(&["is an input"]);
        assert_eq!(project.read(input), before);
    }
    app.press("w").answer(&project.shown_path("mine.sql")).shows(&["Replace"]).press("enter");
    assert_eq!(project.read("mine.sql"), "mine");
    app.press("w").answer(&project.shown_path("mine.sql")).press("y");
    assert!(project.read("mine.sql").contains("INSERT"));
}

#[test]
fn the_written_review_is_that_of_the_command_whatever_the_what_ifs() {
    let project = customers("");
    let mut app = Driver::on(&project);
    app.press("G space tab x W").answer(&project.shown_path("review.md")).shows(&["Wrote the review"]);
    let command =
        project.run(&format!("diff {} --set city=1 --format markdown", project.shown_path("model.yaml")));
    assert_eq!(project.read("review.md"), command.stdout);
}

#[test]
fn a_review_right_after_a_save_is_of_what_was_saved() {
    let project = customers("");
    Driver::on(&project).press("G space s W").answer(&project.shown_path("review.txt"));
    assert!(project.read("review.txt").starts_with("FAIL customer: 1 past value of city would be erased"));
}

#[test]
fn a_base_stays_the_baseline_after_a_save() {
    let project = customers("");
    ["init -q", "add .", "commit -qm first"].iter().for_each(|arguments| project.git(arguments));
    project.write("model.yaml", &project.read("model.yaml").replace("type2", "type1"));
    let launch = Launch { base: Some(Base::Git("HEAD".into())), ..launch(project.path("model.yaml")) };
    let mut app = Driver::new(launch, 120, 30);
    app.shows(&["against git:HEAD", "city: Type 2 → Type 1", "1 past value would be erased"])
        .lacks("unsaved");
    app.press("j 0 s").shows(&["name Type 1→0", "city Type 2→1"]).lacks("unsaved");
}

#[test]
fn switching_models_keeps_their_flips_and_quitting_saves_them_all() {
    let project = customers("");
    project.write("other.yaml", &project.read("model.yaml").replace("name: customer", "name: other"));
    project.write("broken.yaml", "name: [");
    let mut app = Driver::new(Launch::new(Start::Folder(project.path(""))), 120, 30);
    app.shows(&["broken.yaml x", "▸model.yaml + 1 new - 1 expired"]).press("enter j space");
    app.press("m j enter").shows(&["other [Rows]"]).lacks("unsaved").press("G 6");
    app.press("m").shows(&["model.yaml ●"]).press("k enter").shows(&["name Type 1→2"]);
    assert_eq!(app.press("q s").demands, ["Quit"]);
    assert!(project.read("other.yaml").contains("type6") && !project.read("model.yaml").contains("type1"));
}

#[test]
fn a_draft_is_unsaved_until_it_is_saved() {
    let project = customers("");
    let draft = ModelFile::from_text(project.path("draft.yaml"), project.read("model.yaml")).unwrap();
    let mut app = Driver::new(Launch::new(Start::File(draft)), 120, 30);
    app.shows(&["unsaved draft"])
        .press("E")
        .shows(&["s saves it"])
        .press("q")
        .shows(&["Quit without saving?"]);
    app.press("esc s").notice_files().lacks("unsaved");
    assert_eq!(project.read("draft.yaml"), project.read("model.yaml"));
}

#[test]
fn without_a_terminal_the_app_points_to_plan() {
    customers("").run("model.yaml").expect(2, &["needs a terminal", "scdtui plan"]);
}

#[test]
fn the_screen_and_its_review_fail_what_the_command_fails() {
    let model = customers("").read("model.yaml");
    for (changed, loss) in [
        (model.replace("type2", "audit"), "city would no longer be tracked"),
        (model.replace("type2", "type1").replace(" target: target.csv,", ""), "1 past value of city"),
        (format!("{model}override: {{sqlite: load.sql}}"), "the sqlite override would delete"),
    ] {
        let project = customers("");
        ["init -q", "add .", "commit -qm first"].iter().for_each(|arguments| project.git(arguments));
        project.write("load.sql", "DELETE FROM dim_customer WHERE NOT is_current;");
        project.write("model.yaml", &changed);
        let launch = Launch { base: Some(Base::Git("HEAD".into())), ..launch(project.path("model.yaml")) };
        let mut app = Driver::new(launch, 120, 30);
        app.shows(&[&format!("! {loss}")])
            .press("W")
            .answer(&project.shown_path("review.md"))
            .shows(&["which fails"]);
        let command = format!("diff {} --base git:HEAD --format markdown", project.shown_path("model.yaml"));
        assert_eq!(project.read("review.md"), project.run(&command).expect(1, &[]).stdout);
    }
}

#[test]
fn shared_settings_hold_on_the_screen_and_stay_out_of_a_saved_model() {
    let project = customers("");
    let (saved, mut app) = (project.read("model.yaml"), Driver::on(&project));
    project.write("scdtui.yaml", "dialect: postgres\nrules: {overwrite: current}\n");
    app.notice_files().shows(&["reloaded", "postgres script"]).press("G space s");
    assert_eq!(project.read("model.yaml"), saved.replace("type2", "type1"));
    project.write("scdtui.yaml", "dialect: postgress\n");
    app.notice_files().shows(&["last good one", "scdtui.yaml:1:10"]);
}
