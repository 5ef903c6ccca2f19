//! `diff`, `plan`, `check` and `sql` on a folder of models.

use itertools::Itertools;
use serde_json::Value;

use crate::project::{COLUMNS, Project, TARGET_HEADER, finding};

const ROWS: &str = "1,K1,Ada,Riga,2025-06-01,2026-01-01,false\n2,K1,Ada,Oslo,2026-01-01,,true\n";
const SHARED: &str = "housekeeping: {surrogate_key: customer_sk, valid_from: valid_from, valid_to: valid_to, current: is_current}\n";

fn model(name: &str) -> String {
    format!(
        "name: {name}\nsnapshots: {{source: ../source.csv, target: ../target.csv, load_time: 2026-03-01}}{COLUMNS}"
    )
}

/// A repository with the models `a`, `b` and `c`, in each of whose tables K1 has a past city.
fn warehouse() -> Project {
    let project = Project::empty();
    project.write("source.csv", "code,name,city\nK1,Ada,Oslo\n");
    project.write("target.csv", &format!("{TARGET_HEADER}{ROWS}"));
    project.write("models/scdtui.yaml", SHARED);
    ["a", "b", "c"].into_iter().for_each(|name| project.write(&format!("models/{name}.yaml"), &model(name)));
    ["init -q", "add .", "commit -qm first"].into_iter().for_each(|command| project.git(command));
    project
}

/// `c changed, a unchanged`
fn statuses(report: &Value) -> String {
    let status = |model: &Value| {
        let name =
            model["path"].as_str().unwrap().trim_start_matches("models").trim_start_matches(['/', '\\']);
        format!("{} {}", name.trim_end_matches(".yaml"), model["status"].as_str().unwrap())
    };
    report["models"].as_array().unwrap().iter().map(status).join(", ")
}

fn review(project: &Project, status: i32) -> String {
    statuses(&project.run("diff models --base git:HEAD --format json").expect(status, &[]).json())
}

fn files_in(project: &Project, folder: &str) -> String {
    let entries =
        walkdir::WalkDir::new(project.path(folder)).sort_by_file_name().into_iter().map(Result::unwrap);
    let name = |entry: walkdir::DirEntry| entry.path().strip_prefix(project.path(folder)).unwrap().to_owned();
    entries.filter(|it| it.path().is_file()).map(|it| name(it).to_string_lossy().replace('\\', "/")).join(" ")
}

#[test]
fn a_folder_has_one_verdict_and_its_changed_models_come_first() {
    let project = warehouse();
    project.run("diff models --base git:HEAD").expect(0, &["PASS. 3 models against git:HEAD: 3 unchanged."]);
    project.write("models/b.yaml", &model("b").replace("type1", "type2"));
    project.write("models/c.yaml", &model("c").replace("type2", "type1"));
    project.write("models/d.yaml", &model("d"));
    assert_eq!(review(&project, 1), "c changed, b changed, d new, a unchanged");
    let report =
        project.run("diff models --base git:HEAD").expect(1, &["c.yaml: Past values that would be erased"]);
    assert!(report.stdout.starts_with("FAIL models") && !report.stdout.contains("a.yaml: Snapshots"));
}

#[test]
fn a_deleted_model_is_a_change_even_if_it_was_the_last() {
    let project = warehouse();
    project.git("rm -q models/b.yaml");
    assert_eq!(review(&project, 0), "b deleted, a unchanged, c unchanged");
    project.run("diff models --base git:HEAD --fail-on any-change").expect(1, &["the model is deleted"]);
    project.git("rm -q models/a.yaml models/c.yaml");
    assert_eq!(review(&project, 0), "a deleted, b deleted, c deleted");
}

#[test]
fn moving_a_model_or_swapping_two_does_not_get_a_loss_past_the_gate() {
    let project = warehouse();
    project.git("rm -q models/b.yaml");
    project.write("models/moved.yaml", &model("b").replace("type2", "audit"));
    project.write("models/a.yaml", &model("c"));
    project.write("models/c.yaml", &model("a"));
    assert_eq!(review(&project, 1), "moved changed, a unchanged, c unchanged");
    project.run("diff models --base git:HEAD").expect(1, &["city would no longer be tracked"]);
}

#[test]
fn a_change_of_the_shared_settings_changes_each_model_that_takes_them() {
    let project = warehouse();
    project.write("models/b.yaml", &(model("b") + "quote_names: false"));
    project.write("models/scdtui.yaml", &format!("{SHARED}quote_names: true"));
    assert_eq!(review(&project, 0), "a changed, c changed, b unchanged");
    project.run("diff models --base git:HEAD --fail-on any-change").expect(1, &["quote_names: false → true"]);
}

#[test]
fn an_unreadable_model_fails_the_folder_and_the_others_are_still_reported() {
    let project = warehouse();
    project.write("models/b.yaml", &model("b").replace("type1", "typo"));
    assert_eq!(review(&project, 2), "b unreadable, a unchanged, c unchanged");
    project.run("plan models").expect(2, &["b.yaml:5:", "1 unreadable, 2 would write nothing"]);
}

#[test]
fn another_folder_can_be_the_base() {
    let project = warehouse();
    project.write("old/scdtui.yaml", SHARED);
    project.write("old/a.yaml", &model("a").replace("type1", "type2"));
    project.write("old/z.yaml", &model("z"));
    let report = project.run("diff models --base old --format json").json();
    assert_eq!(statuses(&report), "a changed, b new, c new, z deleted");
    project.run("diff models --base old/a.yaml").expect(2, &["git:REV or another folder"]);
    project.run("diff models --base git:nowhere").expect(2, &["git has no revision nowhere"]);
    project.run("diff models --base old --set city=type1").expect(2, &["about one model"]);
}

#[test]
fn a_dbt_project_is_a_folder_of_its_snapshots() {
    let project = warehouse();
    let snapshot = |name: &str| {
        format!(
            "  - {{name: {name}, relation: ref('x'), config: {{unique_key: code, strategy: check, check_cols: [city]}}}}\n"
        )
    };
    project.write("shop/dbt_project.yml", "name: shop\n");
    project.write("shop/models/x.sql", "select 1\n");
    project.write("shop/models/schema.yml", "models: [{name: x}]\n");
    project.write("shop/snapshots/all.yml", &format!("snapshots:\n{}", snapshot("one")));
    project.write("shop/snapshots/old.yml", &format!("snapshots:\n{}", snapshot("old")));
    ["add .", "commit -qm dbt", "rm -q shop/snapshots/old.yml shop/models/schema.yml"]
        .into_iter()
        .for_each(|it| project.git(it));
    project.write("shop/snapshots/all.yml", &format!("snapshots:\n{}{}", snapshot("one"), snapshot("two")));
    let run = project.run("diff shop --base git:HEAD");
    run.expect(0, &["3 models against git:HEAD: 1 changed, 1 new, 1 deleted", "all.yml#two: new"]);
    project
        .run("sql shop --base git:HEAD --out release")
        .expect(0, &["nothing to run", "dbt runs this load"]);
}

#[test]
fn the_loads_that_would_stop_or_write_come_first() {
    let project = warehouse();
    project.write("moved.csv", "code,name,city\nK1,Ada,Bern\n");
    project.write("twice.csv", "code,name,city\nK1,Ada,Bern\nK1,Ada,Rome\n");
    project.write("models/b.yaml", &model("b").replace("source.csv", "moved.csv"));
    project.write("models/c.yaml", &model("c").replace("source.csv", "twice.csv"));
    let report = project.run("plan models --format json").expect(1, &[]).json();
    assert_eq!(statuses(&report), "c stops, b changed, a unchanged");
    assert_eq!(report["models"][1]["summary"]["type2"], 1);
    project.run("plan models --out after.csv").expect(2, &["about one model"]);
}

#[test]
fn the_review_of_many_changed_models_fits_a_comment() {
    let project = warehouse();
    (0..70).for_each(|at| project.write(&format!("models/m{at}.yaml"), &model(&format!("m{at}"))));
    let markdown =
        project.run("diff models --base git:HEAD --format markdown").expect(0, &["m69.yaml: new"]).stdout;
    assert!(markdown.len() <= 60_000 && markdown.contains("left out to fit a comment"), "{}", markdown.len());
}

#[test]
fn two_models_that_load_one_table_fail_the_check_and_the_release() {
    let project = warehouse();
    project.run("check models ./models/a.yaml").expect(0, &[]);
    project.write("models/c.yaml", &(model("c") + "table: DIM_A"));
    let report = project.run("check models --format json").expect(1, &[]).json();
    assert_eq!(statuses(&report), "a failed, b ok, c failed");
    assert!(finding(&report["models"][0], "shared-table")["message"].as_str().unwrap().contains("c.yaml"));
    project.run("sql models --out release").expect(2, &["both load DIM_A"]);
    project.write("models/c.yaml", &(model("c") + "table: dim_a\ndialect: postgres"));
    project.run("check models").expect(0, &[]);
}

#[test]
fn a_release_has_the_scripts_of_each_changed_model_in_order() {
    let project = warehouse();
    project.write("models/a.yaml", &(model("a") + "accept_loss: {city: no script changes}"));
    project.write("models/b.yaml", &(model("b") + "  - {name: région, change: type2}"));
    project.write("models/d.yaml", &format!("name: ../d\ntable: d{COLUMNS}"));
    project.git("rm -q models/c.yaml");
    let notes =
        ["deploys 2 models", "give stg_b these columns of the source: région", "The model is deleted"];
    project.run("sql models --base git:HEAD --out out/first").expect(0, &notes);
    assert_eq!(
        files_in(&project, "out/first"),
        "README.txt ___d/1-create.sql ___d/2-load.sql b/1-backup.sql b/2-migrate.sql b/3-load.sql b/rollback.sql"
    );
    for (file, part) in
        [("1-backup", "backup"), ("2-migrate", "migrate"), ("3-load", "load"), ("rollback", "rollback")]
    {
        let printed = project.run(&format!("sql models/b.yaml --base git:HEAD --part {part}")).stdout;
        assert_eq!(project.read(&format!("out/first/b/{file}.sql")), printed);
    }
    project.run("sql models --base git:HEAD --out out/first").expect(2, &["is not empty"]);
}

#[test]
fn a_release_is_written_whole_or_not_at_all() {
    let project = warehouse();
    project.write("models/a.yaml", &model("a").replace("type1", "type2"));
    project.write("models/c.yaml", &(model("c") + "  - {name: part, change: key}"));
    project.run("sql models --base git:HEAD --out release").expect(2, &["c.yaml", "new key column part"]);
    assert!(!project.path("release").exists());
    project.run("sql models").expect(2, &["--out"]);
}

#[test]
fn one_model_goes_to_a_file_or_to_a_release() {
    let project = warehouse();
    project.run("sql models/a.yaml --out load.sql").expect(0, &[]);
    assert_eq!(project.read("load.sql"), project.run("sql models/a.yaml").stdout);
    project.run("sql models/a.yaml --part create --out models/scdtui.yaml").expect(2, &["is an input"]);
    project
        .run("sql models/a.yaml --set name=type2 --dialect postgres --form procedure --out release")
        .expect(0, &[]);
    let earlier = project.run("sql models/a.yaml --dialect postgres --form procedure").stdout;
    assert_eq!(project.read("release/a/rollback_procedure.sql"), earlier);
}
