use scdtui::project::Adjustments;
use scdtui::tui::Launch;

use super::{Driver, launch};
use crate::loaders::{CHECK_CITY, SNAPSHOT, dbt_project, snapshot};
use crate::project::Project;

fn driver(project: &Project) -> Driver {
    let [source, target] = ["s.csv", "t.csv"].map(|name| Some(project.path(name)));
    let adjustments = Adjustments { source, target, ..Adjustments::default() };
    Driver::new(Launch { adjustments, ..launch(project.path(SNAPSHOT)) }, 160, 40)
}

#[test]
fn space_tracks_a_column_of_a_dbt_snapshot_and_s_saves_it_in_check_cols() {
    let project = dbt_project(CHECK_CITY);
    let mut driver = driver(&project);
    driver.press("j").shows(&["name untracked", "dbt does not check it", "Statement: customers.yml"]);
    driver.press("space").shows(&["name →Type 2", "- check_cols: [city]", "+ check_cols: [city, name]"]);
    driver.press("s").shows(&["Saved"]);
    assert_eq!(project.read(SNAPSHOT), snapshot(&CHECK_CITY.replace("city", "city, name")));
    driver.press("j space s");
    assert_eq!(project.read(SNAPSHOT), snapshot(&CHECK_CITY.replace("city", "name")));
}

#[test]
fn a_type_that_dbt_lacks_is_refused_with_the_way_out() {
    driver(&dbt_project(CHECK_CITY))
        .press("j 1")
        .shows(&["dbt has no Type 1 column", "export --to dbt"])
        .lacks("→Type 1");
}

#[test]
fn p_goes_from_the_snapshots_file_to_the_sql_and_back() {
    let project = dbt_project(CHECK_CITY);
    driver(&project)
        .press("p")
        .shows(&["Statement: sqlite script"])
        .press("P")
        .shows(&["Statement: customers.yml"]);
}

#[test]
fn a_change_to_the_project_or_to_the_sources_columns_is_taken_up() {
    let project = dbt_project("unique_key: id\nstrategy: check");
    project.write("dbt_project.yml", "snapshots: {+check_cols: [city]}");
    let mut driver = driver(&project);
    project.write("dbt_project.yml", "snapshots: {+check_cols: all}");
    driver.notice_files().shows(&["name Type 2"]);
    project.write("s.csv", "id,name,city,tier\n1,Ada,Riga,gold\n");
    driver.notice_files().shows(&["tier Type 2"]);
}
