use scdtui::model::{Change, DbtSource, DialectName, HousekeepingColumn, Missing, Model, ModelFile};
use serde_json::json;

use super::{CHECK_CITY, FILES, SNAPSHOT, dbt_project, plan, snapshot};
use crate::project::Project;

fn opened(project: &Project, path: &str) -> Model {
    ModelFile::open(project.path(path)).and_then(|file| file.model(&[])).unwrap()
}

fn marked(model: &Model, change: Change) -> Vec<&str> {
    model.columns.iter().filter(|column| column.change == change).map(|column| &*column.name).collect()
}

fn block(name: &str, config: &str) -> String {
    format!(
        "{{% snapshot {name} %}}\n{{{{ config({config}) }}}}\nselect * from {{{{ source('crm', 'people') }}}}\n{{% endsnapshot %}}\n"
    )
}

#[test]
fn a_snapshot_takes_its_columns_and_types_from_the_files() {
    let project = dbt_project(CHECK_CITY);
    project.write("s.csv", "id,name,city\n1.0,Ada,Oslo\n");
    let report = plan(&project, SNAPSHOT);
    let changes: Vec<_> = report["columns"].as_array().unwrap().iter().map(|it| &it["change"]).collect();
    assert_eq!(changes, ["key", "insert_only", "type2"]);
    assert_eq!(report["summary"]["unchanged"], 1);
}

#[test]
fn a_flag_may_be_spelled_otherwise_in_each_file() {
    let project = dbt_project(CHECK_CITY);
    project.write("s.csv", "id,name,city\n1,Ada,True\n2,Bo,True\n");
    project.write(
        "t.csv",
        &project.read("t.csv").replace("Oslo", "t").replace("Bern", "f").replace("Rome", "f"),
    );
    assert_eq!(plan(&project, SNAPSHOT)["summary"]["type2"], 1);
}

#[test]
fn a_declared_type_wins_over_the_guessed_one() {
    let project = dbt_project(CHECK_CITY);
    project.write("s.csv", "id,name,city\n1,Ada,1.10\n");
    project.write(
        "t.csv",
        &project.read("t.csv").replace("Oslo", "1.1").replace("Bern", "2").replace("Rome", "3"),
    );
    assert_eq!(plan(&project, SNAPSHOT)["summary"]["type2"], 0);
    project.write(SNAPSHOT, &(snapshot(CHECK_CITY) + "    columns: [{name: city, data_type: varchar}]\n"));
    assert_eq!(plan(&project, SNAPSHOT)["summary"]["type2"], 1);
}

#[test]
fn a_block_is_read_with_all_its_settings() {
    let project = dbt_project(CHECK_CITY);
    let config = r#"target_schema='history', unique_key="id || '-' || region", strategy='check',
        check_cols=['"Home City"', "name"], invalidate_hard_deletes=True, tags=var('tags'),
        dbt_valid_to_current="to_date('9999-12-31')", meta={'owner': {'team': 'crm'}},
        snapshot_meta_column_names={'dbt_valid_from': 'starts'},"#;
    project
        .write("snapshots/people.sql", &format!("{{# {{% snapshot old %}} #}}\n{}", block("people", config)));
    let model = opened(&project, "snapshots/people.sql");
    assert_eq!(
        (marked(&model, Change::Key), marked(&model, Change::Type2)),
        (vec!["id", "region"], vec!["Home City", "name"])
    );
    assert_eq!(
        (model.table.to_string(), model.stage.to_string()),
        ("history.people".into(), "crm.people".into())
    );
    assert_eq!(
        (model.rules.missing, model.timeline.open_end),
        (Some(Missing::Close), "9999-12-31".parse().ok())
    );
    assert_eq!(model.housekeeping.name(HousekeepingColumn::ValidFrom), Some("starts"));
}

#[test]
fn the_nearest_of_a_block_its_entry_and_the_projects_folders_decides() {
    let project = dbt_project(CHECK_CITY);
    project.write(
        "dbt_project.yml",
        "name: shop\nprofile: dw\nsnapshots:\n  +strategy: timestamp\n  shop:\n    +hard_deletes: invalidate\n    crm:\n      \
         strategy: check\n      +check_cols: all\n      +unique_key: wrong\n      file: {people: {+alias: persons}}\n    erp: {+hard_deletes: ignore}\n",
    );
    project
        .write("profiles.yml", "dw: {target: prod, outputs: {dev: {type: duckdb}, prod: {type: snowflake}}}");
    project.write("snapshots/crm/file.sql", &block("people", "unique_key='id'"));
    project.write(
        "snapshots/docs.yml",
        "snapshots:\n  - {name: people, config: {check_cols: [city], unique_key: other}}\n",
    );
    for path in ["snapshots/crm/file.sql", "snapshots/docs.yml"] {
        let model = opened(&project, path);
        assert_eq!((marked(&model, Change::Key), marked(&model, Change::Type2)), (vec!["id"], vec!["city"]));
        assert_eq!(
            (model.rules.missing, model.table.bare(), model.dialect),
            (Some(Missing::Close), "persons", DialectName::Snowflake)
        );
    }
    let place = ModelFile::open(project.path(SNAPSHOT)).map(|file| file.dbt_snapshot().unwrap()).unwrap();
    assert_eq!(
        (place.profile.as_deref(), place.source),
        (Some("dw"), Some(DbtSource::Ref("stg_customers".into())))
    );
    assert!(place.project.unwrap().join("dbt_project.yml").is_file());
}

#[test]
fn a_name_picks_one_of_several_snapshots() {
    let project = dbt_project(CHECK_CITY);
    let config = |column| format!("unique_key='id', strategy='check', check_cols=['{column}']");
    project.write("snapshots/all.sql", &(block("by_city", &config("city")) + &block("by_id", &config("id"))));
    project
        .run(&format!("plan snapshots/all.sql {FILES}"))
        .expect(2, &["`by_city`, `by_id`", "snapshots/all.sql#by_city"]);
    project.run(&format!("plan snapshots/all.sql#by_cty {FILES}")).expect(2, &["did you mean `by_city`"]);
    assert_eq!(plan(&project, "snapshots/all.sql#by_city")["summary"]["type2"], 1);
    assert_eq!(plan(&project, "snapshots/all.sql#by_id")["summary"]["type2"], 0);
    project
        .run(&format!("plan snapshots/all.sql#by_id {FILES} --out snapshots/all.sql"))
        .expect(2, &["is an input"]);
}

#[test]
fn checking_a_project_finds_its_snapshots_and_no_other_file() {
    let project = dbt_project(CHECK_CITY);
    let config = "unique_key='id', strategy='check', check_cols='all'";
    project.write("snapshots/all.sql", &(block("first", config) + &block("second", config)));
    project.write("target/run/all.sql", &block("first", config));
    project.write(
        "models/schema.yml",
        "models:\n  - name: stg_customers\nsnapshots:\n  - {name: first, description: Ours}\n",
    );
    project.write("models/stg_customers.sql", "select 1");
    let said = project.run("check .").expect(0, &["all.sql#first", "all.sql#second", "customers.yml"]).stdout;
    assert!(
        !["target", "schema.yml", "dbt_project", "stg_customers"].iter().any(|other| said.contains(other)),
        "{said}"
    );
}

#[test]
fn a_setting_that_cannot_be_read_is_shown_with_the_way_out() {
    let cases = [
        ("unique_key: id\nstrategy: check\ncheck_cols: \"{{ var('columns') }}\"", "target/manifest.json"),
        ("unique_key: {{ var('key') }}\nstrategy: check\ncheck_cols: all", "target/manifest.json"),
        ("unique_key: id\nstrategy: check\ncheck_cols: ['lower(city)']", "give it a name in the query"),
        ("unique_key: id\nstrategy: check\ncheck_cols: []", "at least one column"),
        ("unique_key: id\nstrategy: check\ncheck_cols: city", "write ['city']"),
        ("unique_key: id\nstrategy: ours\ncheck_cols: all", "is a macro"),
        ("unique_key: id\n  strategy: check", "check the indentation"),
        ("unique_key: id\nstrategy: timestamp", "has no `updated_at`"),
        (
            "unique_key: id\nstrategy: check\ncheck_cols: all\nhard_deletes: invalidat",
            "did you mean `invalidate`",
        ),
        (
            "unique_key: id\nstrategy: check\ncheck_cols: all\ndbt_valid_to_current: max_date()",
            "no date stands",
        ),
    ];
    for (config, help) in cases {
        dbt_project(config)
            .run(&format!("plan {SNAPSHOT} {FILES}"))
            .expect(2, &["snapshots/customers.yml:", help]);
    }
    let project = dbt_project(CHECK_CITY);
    let blocks = [
        (block("a", "unique_key='id', strategy='check', check_cols=columns()"), "target/manifest.json"),
        (block("a", "**shared"), "target/manifest.json"),
        (block("a", "unique_key='id'").replace("{{ config", "{% if x %}{{ config"), "target/manifest.json"),
        (block("a", "unique_key=['id'"), "nothing closes this"),
        (block("a", &"[".repeat(9_000)), "nothing closes this"),
        ("{% snapshot a %} select 1".to_owned(), "does not end"),
        ("MODEL (name a, kind FULL); select 1".to_owned(), "SCD_TYPE_2_BY_COLUMN"),
    ];
    for (text, help) in blocks {
        project.write("snapshots/a.sql", &text);
        project.run(&format!("plan snapshots/a.sql {FILES}")).expect(2, &["snapshots/a.sql:", help]);
    }
}

#[test]
fn a_manifest_opens_but_is_never_written() {
    let project = dbt_project(CHECK_CITY);
    let config = json!({"strategy": "check", "unique_key": "id", "check_cols": ["name"], "updated_at": null});
    let manifest = json!({
        "metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "adapter_type": "postgres"},
        "nodes": {
            "model.shop.other": {"name": "other", "raw_code": "x".repeat(2 << 20)},
            "snapshot.shop.customers": {"name": "customers", "schema": "history", "alias": "customers", "config": config},
        },
    });
    project.write("target/manifest.json", &manifest.to_string());
    assert_eq!(plan(&project, "target/manifest.json#customers")["summary"]["type2"], 1);
    let file = ModelFile::open(project.path("target/manifest.json")).unwrap();
    let model = file.model(&[]).unwrap();
    assert_eq!((model.table.to_string(), model.dialect), ("history.customers".into(), DialectName::Postgres));
    assert!(file.save(&[]).unwrap_err().to_string().contains("the snapshot's own file"));
    project.run(&format!("diff target/manifest.json {FILES} --set city=type2")).expect(0, &["+    - city"]);
}

#[test]
fn a_sqlmesh_model_is_read_with_its_options() {
    let project = Project::empty();
    project.write("config.yaml", "model_defaults: {dialect: tsql}");
    project.write(
        "models/items.sql",
        "/* Menu (items) */\nMODEL (\n  name menu.items, -- it's ours\n  kind SCD_TYPE_2_BY_COLUMN (\n    unique_key (id, \"Shop\"),\n    \
         columns [price],\n    valid_from_name starts,\n    invalidate_hard_deletes true,\n    execution_time_as_valid_from true\n  ),\n  \
         columns (id INT, price DECIMAL(9, 2))\n);\n-- scdtui: accept_loss: {price: Agreed}\nSELECT 1",
    );
    let model = opened(&project, "models/items.sql");
    assert_eq!(
        (marked(&model, Change::Key), marked(&model, Change::Type2)),
        (vec!["id", "Shop"], vec!["price"])
    );
    assert_eq!((model.table.to_string(), model.dialect), ("menu.items".into(), DialectName::SqlServer));
    assert_eq!((model.rules.missing, model.timeline.first_start), (Some(Missing::Close), None));
    assert_eq!(
        (model.columns[2].value_type.to_string(), &*model.accept_loss["price"]),
        ("decimal(9,2)".into(), "Agreed")
    );
    assert_eq!(model.housekeeping.name(HousekeepingColumn::ValidFrom), Some("starts"));
}

#[test]
fn a_snapshot_can_name_its_files_but_none_outside_its_repository() {
    let meta = |source: &str| {
        format!("{CHECK_CITY}\nmeta: {{scdtui: {{snapshots: {{source: '{source}', target: ../t.csv}}}}}}")
    };
    dbt_project(&meta("../s.csv")).run(&format!("plan {SNAPSHOT}")).expect(0, &["loaded by dbt"]);
    let other = Project::empty();
    other.write("private.csv", "secret\n1\n");
    let run =
        dbt_project(&meta(other.path("private.csv").to_str().unwrap())).run(&format!("check {SNAPSHOT}"));
    assert!(!run.expect(2, &["lies outside"]).stdout.contains("secret"));
}
