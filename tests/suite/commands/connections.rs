//! Connections and samples, as far as they need no server. `tests/engines` has the rest.

use crate::project::{Project, finding};

/// No user has it in the environment.
const NAME: &str = "only_in_tests";

fn project(settings: &str) -> Project {
    let source: String = (0..400).map(|at| format!("K{at},Ada,Oslo\n")).collect();
    let target: String = (0..400).map(|at| format!("{at},K{at},Ada,Rome,2026-01-01,,true\n")).collect();
    Project::of_customers(settings, &source, &target)
}

#[test]
fn a_name_without_an_address_says_where_to_put_one_unless_files_stand_in() {
    let project = project(&format!("connection: {NAME}"));
    project.run("plan model.yaml").expect(2, &["SCDTUI_CONNECTION_ONLY_IN_TESTS", "connections.yaml"]);
    project.run("plan model.yaml --source source.csv --target target.csv").expect(0, &["expire 400"]);
    project.run("sql model.yaml").expect(0, &["Load dim_customer"]);
}

#[test]
fn an_address_in_the_wrong_place_is_refused_and_not_repeated() {
    let address = "postgresql://me:hunter2@nowhere.invalid/dw";
    let in_model = [format!("connection: {address}"), format!("connection: {{url: '{address}'}}")];
    let broken = format!("connection: '{address}");
    let mut runs: Vec<_> =
        in_model.iter().chain([&broken]).map(|it| project(it).run("plan model.yaml")).collect();
    let project = project("");
    runs.push(project.run(&format!("plan model.yaml --connection {address}")));
    runs.push(project.run(&format!("init --table a --connection {address}")));
    for listed in ["[hunter2", "mysql://me:hunter2@nowhere.invalid"] {
        project.write("config/scdtui/connections.yaml", &format!("{NAME}: {listed}"));
        runs.push(project.run(&format!("plan model.yaml --connection {NAME}")));
    }
    for run in runs {
        let said = run.expect(2, &["error"]).stderr;
        assert!(!said.contains("hunter2"), "{said}");
    }
}

#[cfg(not(feature = "odbc"))]
#[test]
fn a_build_without_odbc_says_how_to_get_it() {
    let project = project("");
    project.write("config/scdtui/connections.yaml", &format!("{NAME}: 'odbc:DSN=dw'"));
    project.run(&format!("plan model.yaml --connection {NAME}")).expect(2, &["--features odbc"]);
}

#[test]
fn files_cannot_be_counted_in_a_warehouse_or_saved_from_one() {
    let project = project("");
    project.run("plan model.yaml --in-warehouse").expect(2, &["pass --connection"]);
    project.run("snapshot model.yaml --out saved").expect(2, &["names no live table"]);
}

#[test]
fn a_sample_of_files_has_whole_members_and_passes_no_gate() {
    let project = project("");
    let plan = project.run("plan model.yaml --sample 25% --format json").json();
    let members = plan["source"]["rows"].as_u64().unwrap();
    assert!((70..130).contains(&members), "{members}");
    assert_eq!([&plan["summary"]["type2"], &plan["target"]["rows"]], [members; 2]);
    assert_eq!(finding(&plan, "sample")["severity"], "warning");
    project.run("plan . --sample 25%").expect(1, &["FAIL", "In a sample of 25%"]);
    project.run("diff model.yaml --set name=type2").expect(0, &["PASS"]);
    project.run("diff model.yaml --set name=type2 --sample 25%").expect(1, &["FAIL", "only a sample of 25%"]);
}

#[test]
fn a_dimension_that_is_written_as_parquet_reads_back_with_nothing_to_load() {
    let project = project("");
    project.run("plan model.yaml --out after.parquet").expect(0, &[]);
    project.run("plan model.yaml --target after.parquet").expect(0, &["insert 0 rows", "800 rows, Parquet"]);
}
