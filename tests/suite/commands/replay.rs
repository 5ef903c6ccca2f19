use serde_json::json;

use crate::project::{COLUMNS, Project, repository, run_in};

/// K1's city flaps, K2's changes only in case, and K3's is filled in.
fn project() -> Project {
    let project = Project::empty();
    project.write("model.yaml", &format!("name: customer\nsnapshots: {{history: past}}\n{COLUMNS}"));
    project.write("past/2026-01-01.csv", "code,name,city\nK1,Ada,Oslo\nK2,Bo,Bern\nK3,Cy,\n");
    project.write("past/c_20260201.csv", "code,name,city\nK1,Ada,Riga\nK2,Bo,BERN\nK3,Cy,Lima\n");
    project.write("past/2026-03-01.csv", "code,name,city\nK1,Ada,Oslo\nK2,Bob,BERN\nK3,Cy,Lima\n");
    project
}

#[test]
fn snapshots_load_in_date_order_and_give_evidence() {
    let replay = project().run("replay model.yaml --format json").expect(0, &[]).json();
    assert_eq!(
        replay["loads"]
            .as_array()
            .unwrap()
            .iter()
            .map(|load| load["rows"].as_u64().unwrap())
            .collect::<Vec<_>>(),
        [3, 6, 7]
    );
    let city = json!({"changes": 4, "members_changed": 3, "versions_alone": 4, "versions": 4, "only_case_or_spaces": 1, "null_to_value": 1, "flaps": 1});
    assert_eq!(replay["columns"][2]["evidence"], city);
    for change in ["type1", "type0", "audit"] {
        let project = project();
        project.write("model.yaml", &project.read("model.yaml").replace("type2", change));
        assert_eq!(
            project.run("replay model.yaml --format json").json()["columns"][2]["evidence"],
            city,
            "{change}"
        );
    }
}

#[test]
fn two_models_trade_rows_against_past_values() {
    project()
        .run("replay model.yaml --set city=type1")
        .expect(0, &["3 loads leave 3 rows, against 7 under the base: 4 rows saved, 3 distinct past values lost over these loads"]);
    project()
        .run("replay model.yaml --set name=type2")
        .expect(0, &["1 row more, 0 distinct past values lost over these loads, 1 past value gained"]);
}

#[test]
fn a_replay_can_start_from_a_target_and_name_its_times() {
    let project = project();
    project.run("replay model.yaml past/2026-01-01.csv --out first.csv").expect(0, &[]);
    project.write("b.csv", &project.read("past/c_20260201.csv"));
    project
        .run("replay model.yaml past/2026-03-01.csv b.csv@2026-02-01T00:00 --target first.csv --out rest.csv")
        .expect(0, &[]);
    project.run("replay model.yaml --out all.csv").expect(0, &[]);
    assert_eq!(project.read("rest.csv"), project.read("all.csv"));
}

#[test]
fn a_load_that_stops_ends_the_replay() {
    let project = project();
    project.write("past/2026-02-15.csv", "code,name,city\n,No,Key\n");
    let replay = project.run("replay model.yaml --format json --out all.csv").expect(1, &["null-key"]).json();
    assert_eq!((replay["loads"].as_array().unwrap().len(), project.path("all.csv").exists()), (3, false));
}

#[test]
fn files_need_one_date_each_and_are_never_overwritten() {
    let project = project();
    project.write("extract.csv", "code,name,city\n");
    project.run("replay model.yaml extract.csv").expect(2, &["extract.csv has no date in its name"]);
    project
        .run("replay model.yaml past extract.csv@2026-02-01")
        .expect(2, &["c_20260201.csv", "extract.csv", "one date"]);
    project.run("replay model.yaml --out past/2026-03-01.csv").expect(2, &["is an input"]);
}

#[test]
fn the_samples_replay_reads_well() {
    insta::assert_snapshot!(
        run_in(repository(), ["replay", "models/customer.yaml", "--set", "Tier=type1"]).expect(0, &[]).stdout
    );
}
