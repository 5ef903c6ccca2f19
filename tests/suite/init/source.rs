//! Drafts from a source alone.

use itertools::Itertools;
use scdtui::model::{HousekeepingColumn, ModelFile};

use super::{SOURCE, columns, draft, files, init, keys};
use crate::project::Project;

#[test]
fn types_are_inferred_and_leading_zeros_stay_text() {
    let model = draft(
        "zip,units,price,open,since,updated_at\n\
         01234,5,1.50,true,2026-01-31,2026-01-31 10:00:00\n\
         99999,-7,20,false,,2026-02-01 11:30:00\n",
    );
    assert_eq!(model.name, "customers");
    assert_eq!(
        columns(&model),
        "zip text key, units integer type2, price decimal(18,2) type2, open boolean type2, since date type2, \
         updated_at timestamp audit"
    );
}

#[test]
fn the_proposed_key_is_unique() {
    assert_eq!(keys(&draft("name,CustomerID\nAda,1\nBo,2\n")), ["CustomerID"]);
    assert_eq!(keys(&draft("region_id,email\n1,a@x\n1,b@x\n1,b@x\n")), ["email"]);
    assert_eq!(keys(&draft("company_id,gl_code,label\n1,10,a\n1,20,b\n2,10,c\n")), ["company_id", "gl_code"]);
    assert_eq!(keys(&draft("id,code\n1,a\n,b\n")), ["code"]);
    assert_eq!(keys(&draft(",name\n0,Ada\n1,Bo\n")), ["name"]);
}

#[test]
fn a_key_that_does_not_hold_is_said_to_be_so() {
    let project = files("id,name\n1,Ada\n1,Bo\n", "");
    project.run("init customers.csv --key ID").expect(0, &["NOT unique"]);
    project.run("init customers.csv --key nmae").expect(2, &["did you mean `name`?"]);
}

#[test]
fn awkward_names_survive() {
    let model =
        draft("no,007,a: b # c,\"two\nlines\",[x],NULL,valid_from,\"it's \"\"q\"\"\\\"\n1,2,3,4,5,6,7,8\n");
    let names = model.columns.iter().map(|column| column.source_name.as_str()).collect_vec();
    assert_eq!(names, ["no", "007", "a: b # c", "two\nlines", "[x]", "NULL", "valid_from", "it's \"q\"\\"]);
    assert_eq!(model.housekeeping.name(HousekeepingColumn::ValidFrom), Some("scd_valid_from"));
}

#[test]
fn out_has_relative_paths_and_options_and_never_overwrites() {
    let project = Project::empty();
    std::fs::write(project.path("customers.csv"), b"id,city\n1,Malm\xf6\n").unwrap();
    std::fs::create_dir(project.path("models")).unwrap();
    let init = "init customers.csv --source-option encoding=windows-1252 --out models/m.yaml";
    project.run(init).expect(0, &[]);
    assert!(project.read("models/m.yaml").contains("path: ../customers.csv"));
    project.run("plan models/m.yaml").expect(0, &["insert 1 row"]);
    project.run(init).expect(2, &["already exists"]);
}

#[test]
fn a_first_row_of_data_is_not_taken_for_the_header() {
    for source in ["1|AAA|First\n2|BBB|Second\n", "K1,Oslo\nK2,Riga\n", "Ada,2026-01-31\nBo,2026-02-01\n"] {
        let project = files(source, "");
        project.run("init customers.csv").expect(2, &["looks like data", "--source-option header=false"]);
        project.run("init customers.csv --source-option header=true").expect(0, &[]);
        let model = init(&project, "customers.csv --source-option header=false");
        assert_eq!(keys(&model), ["column_1"]);
        project.run("plan m.yaml").expect(0, &["insert 2 rows"]);
    }
    assert_eq!(keys(&draft("country,2024,2025\nChad,1,2\n")), ["country"]);
}

#[test]
fn a_trailer_stops_the_draft_until_it_is_skipped() {
    let project =
        files("Symbol,Name,Lot\nAAA,First,100\nBBB,Second,100\nFile made: 2026-03-01 21:31,,\n,,\n", "");
    project.run("init customers.csv").expect(2, &["line 4", "trailer", "--source-option"]);
    init(&project, "customers.csv --source-option skip_footer=1");
    project.run("plan m.yaml").expect(0, &["insert 2 rows"]);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_read() {
    let json = "{\"id\": 1, \"city\": \"Oslo\"}\n";
    for (path, text) in [("-", SOURCE), ("/dev/stdin", SOURCE), ("-", json)] {
        let (reader, mut writer) = std::io::pipe().unwrap();
        std::io::Write::write_all(&mut writer, text.as_bytes()).unwrap();
        drop(writer);
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_scdtui"));
        let draft =
            String::from_utf8(command.args(["init", path]).stdin(reader).output().unwrap().stdout).unwrap();
        let model = ModelFile::from_text("m.yaml", &draft).unwrap().model(&[]).unwrap();
        assert!(columns(&model).starts_with("id integer key") && draft.contains("from a pipe"), "{draft}");
    }
}

#[test]
fn uuids_json_and_offsets_get_their_types() {
    let model = draft(
        "id,settings,tags,seen\n\
         0b1c2d3e-0000-4000-8000-000000000001,\"{\"\"a\"\": 1}\",\"{a,b}\",2026-01-31 10:00:00+01\n",
    );
    assert_eq!(columns(&model), "id uuid key, settings json type2, tags text type2, seen timestamptz type2");
}

#[test]
fn a_file_of_another_kind_is_called_by_its_name() {
    let project = Project::empty();
    let kinds = [
        ("shop.data", "\x01\x02\0\0\0\0\0\0DUCK@\0\0", "is a DuckDB database"),
        (
            "manifest.json",
            r#"{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json"}}"#,
            "dbt's",
        ),
        ("table.txt", "SET ANSI_NULLS ON\nGO\nCREATE TABLE t (a int)", "--ddl"),
        ("load.sql", "SELECT 1", "is a SQL script"),
    ];
    for (name, content, kind) in kinds {
        project.write(name, content);
        project.run(&format!("init {name}")).expect(2, &[name, kind]);
    }
}
