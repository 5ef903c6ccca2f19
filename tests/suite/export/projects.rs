//! The files for dbt and SQLMesh. The engine tests run them.

use scdtui::model::DialectName;
use strum::VariantArray;

use crate::project::{Project, repository, run_in};

const ONLY_TYPE_2: &str = "name: customer
dialect: duckdb
table: dim.Customer
columns: [{name: code, change: key}, {name: city, change: type2}, {name: tier, change: type2}]
housekeeping: {valid_from: since, valid_to: until}
";

fn project(model: &str) -> Project {
    let project = Project::empty();
    project.write("m.yaml", model);
    project
}

#[test]
fn a_model_that_fits_becomes_a_plain_snapshot() {
    insta::assert_snapshot!(project(ONLY_TYPE_2).run("export m.yaml --to dbt").expect(0, &[]).stdout);
}

#[test]
fn what_a_snapshot_cannot_do_is_named_and_the_load_is_carried() {
    for (old, new, why) in [
        ("tier, change: type2", "tier, change: type1", "type1: tier"),
        ("until}", "until, current: live}", "housekeeping: live"),
        ("until}", "until, surrogate_key: sk}", "housekeeping: sk"),
        ("until}", "until}\ntimeline: {grain: day}", "timeline.grain: day"),
        ("until}", "until}\nrules: {compare: ignore_case}", "ignore_case: code"),
        ("duckdb", "sqlserver", "only by case or trailing spaces: code"),
    ] {
        let run = project(&ONLY_TYPE_2.replace(old, new)).run("export m.yaml --to dbt");
        run.expect(0, &["{% materialization scdtui_customer", why]);
    }
    project(ONLY_TYPE_2).run("export m.yaml --to dbt --no-snapshot").expect(0, &["{% materialization"]);
}

#[test]
fn dbt_decides_every_name_in_a_carried_load() {
    for dialect in DialectName::VARIANTS.iter().filter(|&&dialect| dialect != DialectName::Sqlite) {
        for model in ["models/customer.yaml", "models/account.yaml"] {
            let line = format!("export {model} --to dbt --no-snapshot --dialect {dialect} --format json");
            let report = run_in(repository(), line.split(' ')).json();
            let files = report["files"].as_array().unwrap().iter().map(|file| file["text"].as_str().unwrap());
            let text = files.collect::<String>();
            assert!(text.contains("{{ sql }}") && text.contains("{{ load_time }}"), "{line}");
            for placeholder in ["scdtui_schema", "scdtui_stage", "scdtui_table", "1234-05"] {
                assert!(!text.contains(placeholder), "{placeholder} is left by {line}");
            }
            assert_eq!(text.matches("statement('main'").count() > 1, *dialect == DialectName::Databricks);
        }
    }
}

#[test]
fn a_second_export_replaces_its_own_files_and_keeps_the_users() {
    let project = project(ONLY_TYPE_2);
    project.write("dbt/dbt_project.yml", "name: shop\nmodel-paths: [sql]\n");
    project
        .run("export m.yaml --to dbt --out dbt")
        .expect(0, &["snapshots/customer.sql", "generate_schema_name"]);
    assert!(!project.path("dbt/macros").exists());
    project.write("dbt/sql/customer_source.sql", "select * from {{ ref('mine') }}");

    project
        .run("export m.yaml --to dbt --out dbt --set tier=type1")
        .expect(0, &["kept as you have it", "removed"]);
    assert!(
        project.path("dbt/sql/customer.sql").exists() && !project.path("dbt/snapshots/customer.sql").exists()
    );
    assert_eq!(project.read("dbt/sql/customer_source.sql"), "select * from {{ ref('mine') }}");
    assert_eq!(project.read("dbt/dbt_project.yml"), "name: shop\nmodel-paths: [sql]\n");
}

#[test]
fn nothing_is_written_where_someone_elses_file_is_in_the_way() {
    let project = project(ONLY_TYPE_2);
    project.write("dbt/snapshots/customer.sql", "-- mine");
    project.run("export m.yaml --to dbt --out dbt").expect(2, &["customer.sql is there already"]);
    assert!(!project.path("dbt/models").exists() && project.read("dbt/snapshots/customer.sql") == "-- mine");
}

#[test]
fn sqlmesh_gets_the_kind_that_fits_and_is_told_what_does_not() {
    let project = project(&ONLY_TYPE_2.replace("until}", "until, current: live}"));
    insta::assert_snapshot!(
        project.run("export m.yaml --to sqlmesh").expect(0, &["housekeeping: live"]).stdout
    );
    project
        .run("export m.yaml --to sqlmesh --set tier=type1 --out mesh")
        .expect(2, &["no kind", "type1: tier"]);
    assert!(!project.path("mesh").exists());
}

#[test]
fn an_export_that_cannot_run_is_refused_with_the_way_out() {
    let project = project(ONLY_TYPE_2);
    project.run("export m.yaml --to dbt --dialect sqlite").expect(2, &["--dialect"]);
    project.run("export m.yaml --to sqlmesh --dialect sqlite").expect(2, &["--dialect"]);
    project.run("export m.yaml --to ssis --out here").expect(2, &["leave out --out"]);
}

#[test]
fn a_carried_load_names_the_other_columns_of_the_target() {
    let project = project(&format!("{ONLY_TYPE_2}rules: {{other_columns: carry}}"));
    project.write("dim.csv", "code,city,tier,owner,since,until\n");
    project.run("export m.yaml --to dbt").expect(2, &["--target"]);
    project.run("export m.yaml --to dbt --target dim.csv").expect(0, &["\"owner\""]);
}

#[test]
fn an_exported_snapshot_or_sqlmesh_model_opens_with_the_same_preview() {
    let project = project(&format!("{ONLY_TYPE_2}rules: {{missing: close}}"));
    project.write("source.csv", "code,city,tier\nA,Riga,gold\nC,Lima,gold\nD,Rome,gold\n");
    let rows = ["A,Oslo", "B,Bern", "C,Lima"].map(|row| format!("{row},gold,2026-01-01 02:00:00,\n"));
    project.write("target.csv", &format!("code,city,tier,since,until\n{}", rows.concat()));
    let summary = |model: &str| {
        project.run(&format!("plan {model} --source source.csv --target target.csv --format json")).json()["summary"].clone()
    };
    for (tool, file) in [("dbt", "snapshots"), ("sqlmesh", "models")] {
        project.run(&format!("export m.yaml --to {tool} --out {tool}")).expect(0, &[]);
        assert_eq!(summary(&format!("{tool}/{file}/customer.sql")), summary("m.yaml"), "{tool}");
    }
}
