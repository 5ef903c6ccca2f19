//! Tables that dbt, SQLMesh or dlt loads. `tests/engines/test_loaders.py` holds the same previews to the real tools.

mod opening;
mod previews;
mod reviews;
mod saving;

use serde_json::Value;

use crate::project::Project;

pub const SNAPSHOT: &str = "snapshots/customers.yml";
pub const FILES: &str = "--source s.csv --target t.csv --load-time 2026-03-01";
const DBT_COLUMNS: &str = "dbt_scd_id,dbt_updated_at,dbt_valid_from,dbt_valid_to";

pub fn snapshot(config: &str) -> String {
    let lines: String = config.lines().map(|line| format!("      {line}\n")).collect();
    format!("snapshots:\n  - name: customers\n    relation: ref('stg_customers')\n    config:\n{lines}")
}

/// Member 1 moves, member 2 gets another name, member 3 is gone, and member 4 is new.
pub fn dbt_project(config: &str) -> Project {
    let project = Project::empty();
    project.write("dbt_project.yml", "name: shop\nprofile: dw\n");
    project.write(SNAPSHOT, &snapshot(config));
    project.write("s.csv", "id,name,city\n1,Ada,Riga\n2,Bob,Bern\n4,Di,Lyon\n");
    let rows =
        ["1,Ada,Oslo,a", "2,Bo,Bern,b", "3,Cy,Rome,c"].map(|row| format!("{row},2026-01-01,2026-01-01,\n"));
    project.write("t.csv", &format!("id,name,city,{DBT_COLUMNS}\n{}", rows.concat()));
    project
}

pub const CHECK_CITY: &str = "unique_key: id\nstrategy: check\ncheck_cols: [city]";

fn plan(project: &Project, model: &str) -> Value {
    project.run(&format!("plan {model} {FILES} --format json")).json()
}

/// These columns of the table after the load, a row to a line. Midnight is left out.
fn after(project: &Project, arguments: &str, columns: &str) -> String {
    let csv = project.run(&format!("{arguments} --out -")).expect(0, &[]).stdout.replace(" 00:00:00", "");
    let rows: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
    let at: Vec<_> =
        columns.split(',').map(|name| rows[0].iter().position(|it| *it == name).unwrap()).collect();
    rows[1..].iter().map(|row| at.iter().map(|&at| row[at]).collect::<Vec<_>>().join(",") + "\n").collect()
}
