use scdtui::model::{Edit, ModelFile, SeenColumn};
use scdtui::value::ValueType;

use super::{SNAPSHOT, dbt_project, snapshot};
use crate::project::Project;

/// The file's text after the edits are saved. The source has `id`, `name`, `city` and `Zip Code`.
fn saved(project: &Project, path: &str, edits: &str) -> anyhow::Result<String> {
    let seen = ["id", "name", "city", "Zip Code"].map(|name| SeenColumn {
        name: name.to_owned(),
        value_type: ValueType::TEXT,
        is_in_source: true,
    });
    let edit = |text: &str| match text.strip_prefix("missing=") {
        Some(value) => Edit::Setting { path: "rules.missing".into(), value: value.into() },
        None => text.parse().unwrap(),
    };
    ModelFile::open(project.path(path))?
        .with_columns(&seen)?
        .save(&edits.split(", ").map(edit).collect::<Vec<_>>())?;
    Ok(project.read(path.split('#').next().unwrap()))
}

const TRACK_NAME: &str = "name=type2";
const SWAP: &str = "name=type2, city=insert_only";

#[test]
fn a_list_in_yaml_keeps_its_layout_and_comments() {
    let cases = [
        ("check_cols: [city]  # why", TRACK_NAME, "check_cols: [city, name]  # why"),
        ("check_cols: ['city']", SWAP, "check_cols: ['name']"),
        ("check_cols: [name, city]", "city=insert_only", "check_cols: [name]"),
        (
            "check_cols:\n  - city  # moves\n  # more\ntags: a",
            TRACK_NAME,
            "check_cols:\n  - city  # moves\n  - name\n  # more\ntags: a",
        ),
        ("check_cols:\n- city\n- NAME # loud", "city=insert_only", "check_cols:\n- NAME # loud"),
        ("check_cols: all", "city=insert_only", "check_cols: [name, '\"Zip Code\"']"),
        ("check_cols: all", "city=insert_only, city=type2", "check_cols: all"),
        ("check_cols: all", "missing=tombstone", "check_cols: all\nhard_deletes: new_record"),
        (
            "check_cols: all\ninvalidate_hard_deletes: true",
            "missing=keep",
            "check_cols: all\ninvalidate_hard_deletes: false",
        ),
    ];
    for (before, edits, after) in cases {
        for end in ["\n", "\r\n"] {
            let [before, after] = [before, after]
                .map(|it| snapshot(&format!("unique_key: id\nstrategy: check\n{it}")).replace('\n', end));
            let project = dbt_project("");
            project.write(SNAPSHOT, &before);
            assert_eq!(saved(&project, SNAPSHOT, edits).unwrap(), after);
        }
    }
}

#[test]
fn a_block_and_a_sqlmesh_model_change_only_in_their_list() {
    let block = "{% snapshot a %}\n{{ config(unique_key='id', strategy='check', LIST) }}\nselect 1\n{% endsnapshot %}";
    let model = "MODEL (name a, kind SCD_TYPE_2_BY_COLUMN (unique_key id, LIST));\nselect 1";
    let cases = [
        (block, "check_cols=[\"city\"]", TRACK_NAME, "check_cols=[\"city\", \"name\"]"),
        (block, "check_cols='all'", "Zip Code=insert_only", "check_cols=['name', 'city']"),
        (block, "check_cols=[\n  'name',\n  'city'\n]", "city=insert_only", "check_cols=[\n  'name'\n]"),
        (block, "check_cols=[\n  'city',\n]", SWAP, "check_cols=[\n  'name',\n]"),
        (model, "columns [city]", "Zip Code=type2", "columns [city, \"Zip Code\"]"),
        (model, "columns city", TRACK_NAME, "columns (name, city)"),
        (model, "columns (*)", "Zip Code=insert_only", "columns (name, city)"),
        (model, "columns (\n  city -- moves\n)", TRACK_NAME, "columns (\n  city, -- moves\n  name\n)"),
        (model, "columns *", "missing=close", "columns *, invalidate_hard_deletes true"),
    ];
    for (file, before, edits, after) in cases {
        let project = Project::empty();
        project.write("a.sql", &file.replace("LIST", before));
        assert_eq!(saved(&project, "a.sql", edits).unwrap(), file.replace("LIST", after));
    }
}

#[test]
fn an_inherited_list_is_replaced_in_the_snapshots_own_file() {
    let project = dbt_project("");
    let settings = "name: shop\nsnapshots: {+unique_key: id, +strategy: check, +check_cols: [city]}\n";
    project.write("dbt_project.yml", settings);
    project.write(
        SNAPSHOT,
        "snapshots:\n  - name: a\n    relation: ref('x')\n  - name: b\n    relation: ref('y')\n",
    );
    assert_eq!(
        saved(&project, "snapshots/customers.yml#a", TRACK_NAME).unwrap(),
        "snapshots:\n  - name: a\n    relation: ref('x')\n    config:\n      check_cols: [name, city]\n  - name: b\n    relation: ref('y')\n"
    );
    project.write("snapshots/c.sql", "{% snapshot c %}\nselect 1\n{% endsnapshot %}");
    assert_eq!(
        saved(&project, "snapshots/c.sql", "name=key").unwrap(),
        "{% snapshot c %}\n{{ config(unique_key=['id', 'name']) }}\nselect 1\n{% endsnapshot %}"
    );
    assert_eq!(project.read("dbt_project.yml"), settings);
}

#[test]
fn what_the_tool_cannot_say_is_refused_and_nothing_is_written() {
    let shared = format!(
        "{}  - {{name: b, config: {{unique_key: id, strategy: check, check_cols: *columns}}}}\n",
        snapshot("unique_key: id\nstrategy: check\ncheck_cols: &columns [city]")
    );
    let cases = [
        (snapshot(super::CHECK_CITY), "name=type1", "export --to dbt"),
        (snapshot(super::CHECK_CITY), "city=insert_only", "at least one tracked column"),
        (
            snapshot("unique_key: id\nstrategy: timestamp\nupdated_at: name"),
            "city=insert_only",
            "strategy: check",
        ),
        (shared, TRACK_NAME, "in an editor"),
    ];
    for (text, edits, help) in cases {
        let project = dbt_project("");
        project.write(SNAPSHOT, &text);
        let error = saved(&project, "snapshots/customers.yml#customers", edits).unwrap_err().to_string();
        assert!(error.contains(help), "{error}");
        assert_eq!(project.read(SNAPSHOT), text);
    }
}
