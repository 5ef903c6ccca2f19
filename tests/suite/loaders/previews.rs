use super::{CHECK_CITY, FILES, SNAPSHOT, after, dbt_project, plan};
use crate::project::{Project, codes, finding};

const BY_STAMP: &str = "unique_key: id\nstrategy: timestamp\nupdated_at: at";

fn dbt_after(project: &Project, columns: &str) -> String {
    after(project, &format!("plan {SNAPSHOT} {FILES}"), columns)
}

#[test]
fn an_unchecked_column_goes_stale() {
    let project = dbt_project(CHECK_CITY);
    assert_eq!(
        dbt_after(&project, "id,name,city,dbt_updated_at,dbt_valid_to"),
        "1,Ada,Oslo,2026-01-01,2026-03-01\n2,Bo,Bern,2026-01-01,\n3,Cy,Rome,2026-01-01,\n1,Ada,Riga,2026-03-01,\n4,Di,Lyon,2026-03-01,\n"
    );
    let report = plan(&project, SNAPSHOT);
    assert_eq!(codes(&report), ["stale-values"]);
    assert_eq!(finding(&report, "stale-values")["examples"][0]["detail"], "name: Bo → Bob");
}

#[test]
fn only_the_timestamp_decides_and_an_old_one_overlaps_a_member_that_returns() {
    let project = dbt_project(BY_STAMP);
    project.write("s.csv", "id,city,at\n1,Oslo,2026-02-01\n2,Kyiv,2026-01-01\n3,Rome,2026-01-05\n4,Lyon,\n");
    project.write(
        "t.csv",
        "id,city,at,dbt_scd_id,dbt_updated_at,dbt_valid_from,dbt_valid_to\n1,Oslo,2026-01-01,a,2026-01-01,2026-01-01,\n\
         2,Bern,2026-01-01,b,2026-01-01,2026-01-01,\n3,Rome,2026-01-01,c,2026-01-01,2026-01-01,2026-02-01\n",
    );
    assert_eq!(
        dbt_after(&project, "id,city,dbt_updated_at,dbt_valid_from,dbt_valid_to"),
        "1,Oslo,2026-01-01,2026-01-01,2026-02-01\n2,Bern,2026-01-01,2026-01-01,\n3,Rome,2026-01-01,2026-01-01,2026-02-01\n\
         1,Oslo,2026-02-01,2026-02-01,\n3,Rome,2026-01-05,2026-01-05,\n4,Lyon,,,\n"
    );
    assert_eq!(codes(&plan(&project, SNAPSHOT)), ["loader-damage", "loader-damage", "stale-values"]);
    project.run(&format!("check {SNAPSHOT} {FILES}")).expect(1, &["would overlap", "overlapping-history"]);
}

#[test]
fn a_new_checked_column_versions_every_member_and_an_unchecked_one_none() {
    let project = dbt_project("unique_key: id\nstrategy: check\ncheck_cols: all");
    project.write("s.csv", "id,name,city,tier\n1,Ada,Oslo,gold\n2,Bo,Bern,\n");
    assert_eq!(
        dbt_after(&project, "id,tier,dbt_valid_to"),
        "1,,2026-03-01\n2,,2026-03-01\n3,,\n1,gold,\n2,,\n"
    );
    let unchecked = format!("plan {SNAPSHOT} {FILES} --set tier=insert_only");
    assert_eq!(after(&project, &unchecked, "id,tier,dbt_valid_to"), "1,,\n2,,\n3,,\n");
}

#[test]
fn only_dlt_and_a_warehouses_own_type_compare_json_by_value() {
    let cases = [("dbt", "json", 1), ("sqlmesh", "json", 1), ("dbt", "jsonb", 0), ("dlt", "json", 0)];
    for (loader, type_name, versions) in cases {
        let columns =
            format!("columns: [{{name: id, change: key}}, {{name: doc, type: {type_name}, change: type2}}]");
        let project = Project::new(
            &format!("loader: {loader}\n{columns}\nhousekeeping: {{valid_from: a, valid_to: b}}"),
            "id,doc\n1,[ 1 ]\n",
            "id,doc,a,b,dbt_scd_id,_dlt_id\n1,[1],2026-01-01,,x,y\n",
        );
        assert_eq!(project.plan()["summary"]["type2"], versions, "{loader} {type_name}");
    }
}

#[test]
fn a_tombstone_has_dbts_flag_and_needs_its_column() {
    let project = dbt_project(&format!("{CHECK_CITY}\nhard_deletes: new_record"));
    project.run(&format!("plan {SNAPSHOT} {FILES}")).expect(1, &["lacks dbt_is_deleted, which dbt needs"]);
    project.write(
        "t.csv",
        &project.read("t.csv").replace("to\n", "to,dbt_is_deleted\n").replace(",\n", ",,False\n"),
    );
    assert!(
        dbt_after(&project, "id,dbt_updated_at,dbt_is_deleted")
            .ends_with("3,2026-03-01,True\n4,2026-03-01,False\n")
    );
}

#[test]
fn a_loader_closes_every_member_of_an_empty_source_with_a_warning() {
    let project = dbt_project(&format!("{CHECK_CITY}\nhard_deletes: invalidate"));
    project.write("s.csv", "id,name,city\n");
    project.run(&format!("plan {SNAPSHOT} {FILES}")).expect(0, &["dbt would close 3 of 3"]);
    project.run(&format!("plan {SNAPSHOT} {FILES} --max-missing 10%")).expect(1, &["too-many-missing"]);
}

#[test]
fn sqlmesh_dates_back_its_first_load_by_column_and_every_new_member_by_time() {
    let project = Project::empty();
    project.write("days/2026-01-01.csv", "id,updated_at\n1,2025-12-01\n");
    project.write("days/2026-02-01.csv", "id,updated_at\n2,2026-01-20\n");
    project.write("days/2026-03-01.csv", "id,updated_at\n1,2025-12-01\n2,2026-01-20\n");
    let kinds = [
        ("COLUMN (columns *,", "1,1970-01-01,2026-02-01\n2,2026-02-01,\n1,2026-03-01,\n"),
        ("TIME (", "1,1970-01-01,2026-02-01\n2,1970-01-01,\n1,2026-02-01,\n"),
    ];
    for (kind, rows) in kinds {
        project.write(
            "a.sql",
            &format!(
                "MODEL (name a, kind SCD_TYPE_2_BY_{kind} unique_key id, invalidate_hard_deletes true))"
            ),
        );
        assert_eq!(after(&project, "replay a.sql days", "id,valid_from,valid_to"), rows);
    }
}

/// Beyond the size at which the script runs on a few members at a time.
#[test]
fn a_large_table_is_not_taken_for_a_first_load() {
    let rows =
        |members: std::ops::Range<u32>, rest| members.map(|id| format!("{id}{rest}\n")).collect::<String>();
    let project = Project::new(
        "loader: sqlmesh\ncolumns: [{name: id, type: integer, change: key}]",
        &format!("id\n{}", rows(0..3_001, "")),
        &format!("id,valid_from,valid_to\n{}", rows(0..3_000, ",1970-01-01,")),
    );
    assert!(after(&project, "plan model.yaml", "id,valid_from").ends_with("3000,2026-03-01\n"));
}

#[test]
fn a_fault_of_sqlmeshs_is_named_and_not_copied() {
    let model = "loader: sqlmesh\ncolumns: [{name: id, change: key}, {name: city, change: type2}]";
    let project = Project::new(model, "id,city\n1,Oslo\n", "id,city,valid_from,valid_to\n1,,1970-01-01,\n");
    assert_eq!(after(&project, "plan model.yaml", "city,valid_to"), ",2026-03-01\nOslo,\n");
    assert_eq!(codes(&project.plan()), ["loader-differs"]);
}

#[test]
fn a_replay_takes_columns_as_they_come_and_go() {
    let project = dbt_project("unique_key: id\nstrategy: check\ncheck_cols: all");
    project.write("days/2026-01-01.csv", "id,old\n1,a\n");
    project.write("days/2026-02-01.csv", "id\n1\n");
    project.write("days/2026-03-01.csv", "id,new\n1,\n");
    project.write("days/2026-04-01.csv", "id,new\n1,\n");
    assert_eq!(
        after(&project, &format!("replay {SNAPSHOT} days"), "old,dbt_valid_from"),
        "a,2026-01-01\n,2026-03-01\n"
    );
}

#[test]
fn a_model_that_names_a_loader_gets_its_columns_and_none_of_the_types_that_it_lacks() {
    let project = dbt_project(CHECK_CITY);
    let model = "name: c\nloader: dbt\ncolumns: [{name: id, change: key}, {name: name, change: insert_only}, {name: city, change: type2}]";
    project.write("model.yaml", model);
    assert_eq!(plan(&project, "model.yaml")["summary"], plan(&project, SNAPSHOT)["summary"]);
    project.run("sql model.yaml").expect(0, &["dbt_scd_id", "dbt_updated_at"]);
    project
        .run("sql model.yaml --set name=type1")
        .expect(2, &["dbt has no Type 1 column", "export --to dbt"]);
    project.write(
        "model.yaml",
        &format!("{model}\nhousekeeping: {{current: is_current}}\nrules: {{late: ignore}}"),
    );
    project
        .run("sql model.yaml")
        .expect(2, &["dbt writes no `current` column", "dbt cannot tell that a row is late"]);
}

#[test]
fn a_load_that_would_leave_dbts_id_empty_is_refused() {
    let project = dbt_project(CHECK_CITY);
    project.write("s.csv", "id\n9\n");
    let model = |column: &str, rule: &str| {
        let housekeeping = "housekeeping: {valid_from: dbt_valid_from, valid_to: dbt_valid_to}";
        project.write(
            "model.yaml",
            &format!("name: c\ncolumns: [{{name: id, change: key}}{column}]\n{housekeeping}\n{rule}"),
        );
    };
    for (column, rule) in
        [("", ""), ("", "rules: {other_columns: carry}"), (", {name: dbt_scd_id, fill: carry}", "")]
    {
        model(column, rule);
        project.run(&format!("plan model.yaml {FILES}")).expect(1, &["two current rows", "loader: dbt"]);
        project.run("sql model.yaml --target t.csv").expect(2, &["two current rows"]);
    }
    model(", {name: dbt_scd_id, fill: null}", "");
    project.run(&format!("plan model.yaml {FILES}")).expect(0, &[]);
}
