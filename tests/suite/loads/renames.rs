//! A column with `renamed_from`, against a table that has either name.

use serde_json::json;

use crate::project::{COLUMNS, Project, codes};

const RENAMED: &str = "name: town, source_column: city, renamed_from: city";
const ROWS: &str = "1,K1,Ada,Riga,2025-06-01,2026-01-01,false\n2,K1,Ada,Oslo,2026-01-01,,true\n";

/// `base.yaml` has `city`, and `model.yaml` renames it to `town`. The target calls it `stored`.
fn renamed(stored: &str) -> Project {
    let project = Project::of_customers("timeline: {grain: day}", "K1,Ada,Bern\n", ROWS);
    project.write("base.yaml", &project.read("model.yaml"));
    project.write("model.yaml", &project.read("model.yaml").replace("name: city", RENAMED));
    project.write("target.csv", &project.read("target.csv").replace("city", stored));
    project
}

#[test]
fn the_history_stays_under_the_new_name() {
    for stored in ["city", "town"] {
        let project = renamed(stored);
        let plan = project.run("plan model.yaml --out after.csv --format json").expect(0, &[]).json();
        let expected = "customer_sk,code,name,town,valid_from,valid_to,is_current\n\
                        1,K1,Ada,Riga,2025-06-01,2026-01-01,false\n\
                        2,K1,Ada,Oslo,2026-01-01,2026-03-01,false\n\
                        3,K1,Ada,Bern,2026-03-01,,true\n";
        assert_eq!((&*project.read("after.csv"), codes(&plan)), (expected, vec![]));
        project.run("check model.yaml").expect(0, &["two runs of its load"]);
    }
}

#[test]
fn only_a_table_with_the_old_name_is_migrated() {
    assert_eq!(renamed("city").plan()["migration"]["renamed"], json!([{"from": "city", "to": "town"}]));
    renamed("town").run("sql model.yaml --part migrate").expect(0, &["Nothing to do"]);
}

#[test]
fn the_review_passes_and_no_member_fares_otherwise() {
    for stored in ["city", "town"] {
        let diff =
            renamed(stored).run("diff model.yaml --base base.yaml --format json").expect(0, &[]).json();
        assert_eq!(diff["changes"], json!(["city is renamed to town"]));
        assert_eq!((&diff["moves"], &diff["base"]), (&json!([]), &diff["proposed"]));
    }
}

#[test]
fn a_rename_does_not_hide_a_flip_that_erases_history() {
    for stored in ["city", "town"] {
        renamed(stored)
            .run("diff model.yaml --base base.yaml --set town=type1")
            .expect(1, &["1 past value of town"]);
    }
}

#[test]
fn a_replay_loses_nothing_by_it() {
    for start in ["", " --target target.csv"] {
        let replay = format!("replay model.yaml source.csv@2026-03-01 --base base.yaml{start}");
        renamed("city")
            .run(&replay)
            .expect(0, &["0 rows saved, 0 distinct past values lost over these loads."]);
    }
}

#[test]
fn a_second_column_with_the_default_name_is_renamed_too() {
    for (change, suffix, after) in [("type3", "previous", "Bern,Oslo"), ("type6", "current", "Oslo,Bern")] {
        let project = renamed("city");
        project.write("model.yaml", &project.read("model.yaml").replace("type2", change));
        let header = format!("customer_sk,code,name,city,city_{suffix},valid_from,valid_to,is_current");
        project.write("target.csv", &format!("{header}\n1,K1,Ada,Oslo,Oslo,2026-01-01,,true\n"));
        project
            .run("plan model.yaml --out after.csv")
            .expect(0, &[&format!("Rename city_{suffix} to town_")]);
        let expected = format!("{}\n1,K1,Ada,{after},", header.replace("city", "town"));
        assert!(project.read("after.csv").starts_with(&expected), "{}", project.read("after.csv"));
    }
}

#[test]
fn a_renamed_key_still_identifies_its_members() {
    let project = Project::of_customers("", "K1,Ada,Oslo\n", ROWS);
    project.write("base.yaml", &project.read("model.yaml"));
    let columns = COLUMNS.replace("name: code", "name: id, source_column: code, renamed_from: code");
    project.write("model.yaml", &Project::model(&columns));
    let diff = project.run("diff model.yaml --base base.yaml --format json").expect(0, &[]).json();
    assert_eq!((&diff["proposed"]["unchanged"], &diff["moves"]), (&json!(1), &json!([])));
}

#[test]
fn a_column_can_be_renamed_in_the_source_too() {
    let project = renamed("city");
    for name in ["base.yaml", "model.yaml"] {
        project
            .write(name, &project.read(name).replace("type2", "type1").replace("source_column: city, ", ""));
    }
    project.write("source.csv", "code,name,town\nK1,Ada,Bern\n");
    project.run("diff model.yaml --base base.yaml").expect(0, &["no more history is lost"]);
}
