use super::{CHECK_CITY, FILES, SNAPSHOT, dbt_project, snapshot};
use crate::project::Project;

fn committed(config: &str) -> Project {
    let project = dbt_project(config);
    commit(&project);
    project
}

fn commit(project: &Project) {
    ["init -q -b main", "add .", "commit -q -m base"].into_iter().for_each(|command| project.git(command));
}

fn diff() -> String {
    format!("diff {SNAPSHOT} --base git:main {FILES}")
}

#[test]
fn untracking_a_column_fails_the_gate_until_the_loss_is_accepted() {
    let project = committed("unique_key: id\nstrategy: check\ncheck_cols: all");
    project.run(&diff()).expect(0, &["has not changed"]);
    project.write(SNAPSHOT, &snapshot(CHECK_CITY));
    project
        .run(&diff())
        .expect(1, &["name would no longer be tracked", "+      check_cols: [city]", "scdtui:"]);
    project.run(&format!("diff {SNAPSHOT} --base git:main")).expect(1, &["is not verified"]);
    project.write(
        SNAPSHOT,
        &snapshot(&format!("{CHECK_CITY}\nmeta: {{scdtui: {{accept_loss: {{name: Agreed}}}}}}")),
    );
    project.run(&diff()).expect(0, &["1 loss is accepted"]);
}

#[test]
fn the_base_has_the_projects_settings_as_they_were() {
    let project = dbt_project("unique_key: id\nstrategy: check");
    project.write("dbt_project.yml", "name: shop\nsnapshots: {+check_cols: [name, city]}");
    commit(&project);
    project.write("dbt_project.yml", "name: shop\nsnapshots: {+check_cols: [city]}");
    project.run(&diff()).expect(1, &["name would no longer be tracked"]);
}

#[test]
fn a_sqlmesh_model_accepts_a_loss_with_the_comment_that_the_review_gives() {
    let project = dbt_project("");
    let model =
        |columns| format!("MODEL (name a, kind SCD_TYPE_2_BY_COLUMN (unique_key id, columns {columns}));\n");
    project.write("old.sql", &model("*"));
    project.write("a.sql", &model("(city)"));
    let diff = "diff a.sql --base old.sql --source s.csv";
    let said = project.run(diff).expect(1, &[]).stdout;
    project
        .write("a.sql", &(model("(city)") + said.lines().find(|line| line.contains("-- scdtui")).unwrap()));
    project.run(diff).expect(0, &["1 loss is accepted"]);
}

#[test]
fn going_by_a_timestamp_is_a_loss() {
    let project = committed(CHECK_CITY);
    project.write(SNAPSHOT, &snapshot("unique_key: id\nstrategy: timestamp\nupdated_at: at"));
    project.write("s.csv", "id,name,city,at\n1,Ada,Riga,2025-01-01\n");
    project.run(&diff()).expect(1, &["without a newer at", "strategy: check → timestamp"]);
}

#[test]
fn a_snapshot_is_found_in_the_base_by_its_name() {
    let other =
        "  - {name: other, relation: x, config: {unique_key: id, strategy: check, check_cols: all}}\n";
    let project = dbt_project("");
    project.write(SNAPSHOT, &(snapshot(CHECK_CITY) + other));
    commit(&project);
    project.write(SNAPSHOT, &snapshot(&CHECK_CITY.replace("city", "name")));
    project.run(&diff()).expect(1, &["city would no longer be tracked"]);
    project.write(SNAPSHOT, &(snapshot(CHECK_CITY) + &other.replace("other", "third")));
    project.run(&diff().replace(".yml", ".yml#third")).expect(0, &["the model is new"]);
}

#[test]
fn a_manifest_that_git_lacks_is_no_base() {
    let project = committed(CHECK_CITY);
    project.write(
        "target/manifest.json",
        r#"{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json"}, "nodes":
        {"snapshot.shop.a": {"name": "a", "config": {"strategy": "check", "unique_key": "id", "check_cols": "all"}}}}"#,
    );
    project
        .run(&diff().replace(SNAPSHOT, "target/manifest.json"))
        .expect(2, &["give that manifest as the base"]);
}
