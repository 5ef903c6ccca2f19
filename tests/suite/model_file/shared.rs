//! `scdtui.yaml`, whose settings the models of a folder share.

use scdtui::model::{Edit, HousekeepingColumn, Model, ModelFile, Part};

use crate::project::{COLUMNS, Project};

const SHARED: &str = "dialect: postgres
housekeeping: {valid_from: since, valid_to: until, current: live, current_values: [Y, N]}
timeline: {grain: day, open_end: 9999-12-31}
rules: {missing: close}
";

fn open(own: &str) -> (Project, ModelFile) {
    let project = Project::empty();
    project.write("models/scdtui.yaml", SHARED);
    project.write("models/sales/m.yaml", &format!("name: m{COLUMNS}{own}\n"));
    let file = ModelFile::open(project.path("models/sales/m.yaml")).unwrap();
    (project, file)
}

fn alone(settings: &str) -> Model {
    ModelFile::from_text("m.yaml", format!("name: m{COLUMNS}{settings}")).unwrap().model(&[]).unwrap()
}

fn setting(path: &str, value: &str) -> Edit {
    Edit::Setting { path: path.to_owned(), value: value.to_owned() }
}

#[test]
fn a_model_has_the_settings_of_the_folders_above_it() {
    assert_eq!(open("").1.model(&[]).unwrap(), alone(SHARED));
    assert_eq!(open("rules:").1.model(&[]).unwrap(), alone(SHARED));
}

#[test]
fn a_model_overrides_key_by_key_and_null_restores_the_default() {
    let own = "dialect: duckdb\nhousekeeping: {surrogate_key: sk, current: null}\ntimeline: {open_end: null}";
    let whole = "dialect: duckdb\nhousekeeping: {surrogate_key: sk, valid_from: since, valid_to: until}
timeline: {grain: day}\nrules: {missing: close}";
    assert_eq!(open(own).1.model(&[]).unwrap(), alone(whole));
}

#[test]
fn a_model_that_another_tool_loads_takes_only_the_warehouse() {
    let (project, file) = open("");
    let text = "name: m\nloader: dbt\ncolumns: [{name: k, change: key}, {name: v, change: type2}]\n";
    project.write("models/sales/m.yaml", text);
    let whole = ModelFile::from_text("m.yaml", format!("{text}dialect: postgres")).unwrap();
    assert_eq!(ModelFile::open(file.path()).unwrap().model(&[]).unwrap(), whole.model(&[]).unwrap());
}

#[test]
fn the_connection_can_be_shared_and_an_address_in_its_place_is_not_quoted() {
    let (project, file) = open("");
    project.write("models/scdtui.yaml", "connection: dw");
    assert_eq!(ModelFile::open(file.path()).unwrap().model(&[]).unwrap(), alone("connection: dw"));
    project.write("models/scdtui.yaml", "connection: postgres://ada:hunter2@localhost/dw");
    let error = format!("{:#}", ModelFile::open(file.path()).unwrap_err());
    assert!(error.contains("scdtui.yaml") && !error.contains("hunter2"), "{error}");
}

#[test]
fn a_nearer_folder_overrides_a_farther_one_and_a_repository_ends_the_search() {
    let (project, file) = open("");
    project.write("models/sales/scdtui.yaml", "dialect: duckdb");
    let reopened = || ModelFile::open(file.path()).unwrap().model(&[]).unwrap();
    assert_eq!(reopened(), alone(&SHARED.replace("postgres", "duckdb")));
    project.write("models/sales/.git", "");
    assert_eq!(reopened(), alone("dialect: duckdb"));
}

#[test]
fn saving_writes_only_what_differs_from_the_shared_settings() {
    let (_project, file) = open("");
    let edits = ["city=type1".parse().unwrap(), setting("rules.missing", "close")];
    assert_eq!(file.edited_text(&edits).unwrap(), file.text().replace("type2", "type1"));

    let without_flag = Edit::Part { column: "live".to_owned(), part: Part::None };
    let edits = [setting("rules.missing", "tombstone"), setting("timeline.open_end", ""), without_flag];
    let saved = file.save(&edits).unwrap();
    assert_eq!(ModelFile::open(file.path()).unwrap().model(&[]).unwrap(), file.model(&edits).unwrap());
    for shared in ["postgres", "since", "grain"] {
        assert!(!saved.text().contains(shared), "{}", saved.text());
    }
}

#[test]
fn an_empty_block_turns_the_shared_housekeeping_down_also_once_it_has_columns() {
    let (project, file) = open("");
    let text = "name: m\ncolumns: [{name: k, change: key}, {name: v, change: type1}]\nhousekeeping: {}\nrules: {missing: keep}\n";
    project.write("models/sales/m.yaml", text);
    let file = ModelFile::open(file.path()).unwrap();
    assert!(file.model(&[]).unwrap().housekeeping.names.is_empty());
    let saved = file.save(&[setting("housekeeping.updated_at", "seen")]).unwrap().model(&[]).unwrap();
    assert_eq!(saved.housekeeping.names.into_keys().collect::<Vec<_>>(), [HousekeepingColumn::UpdatedAt]);
}

#[test]
fn a_mistake_is_shown_in_the_file_that_makes_it() {
    let project = Project::of_customers("timeline: {first_start: soon}", "", "");
    project.write("scdtui.yaml", "timeline:\n  open_end: never\n");
    project
        .run("sql model.yaml")
        .expect(2, &["--> model.yaml:8:25", "--> scdtui.yaml:2:13", "model.yaml takes"]);
    project.write("scdtui.yaml", "table: dim\n");
    project.run("sql model.yaml").expect(2, &["unknown key `table`", "--> scdtui.yaml:1:1"]);
    project.run("sql scdtui.yaml").expect(2, &["holds shared settings"]);
}

#[test]
fn a_model_may_have_the_name_of_the_settings() {
    let project = Project::of_customers("", "", "");
    project.write("scdtui.yaml", "# Nothing is shared yet.\n");
    project.run("check .").expect(0, &["1 model checked"]);
    project.write("scdtui.yaml", &format!("name: other{COLUMNS}"));
    project.run("check .").expect(0, &["2 models checked"]);
}

fn with_committed_settings(name: &str) -> Project {
    let rows = "1,K1,Ann,Riga,2025-06-01,2026-01-01,false\n2,K1,Ada,Oslo,2026-01-01,,true\n";
    let project = Project::of_customers("", "K1,Ada,Oslo\n", rows);
    project.write(name, "rules: {overwrite: current}\n");
    #[cfg(unix)]
    if name != "scdtui.yaml" {
        std::os::unix::fs::symlink(name, project.path("scdtui.yaml")).unwrap();
    }
    ["init -q", "add .", "commit -qm first"].into_iter().for_each(|command| project.git(command));
    project.run("diff model.yaml --base git:HEAD").expect(0, &["has not changed"]);
    project
}

#[test]
fn the_gate_sees_a_change_that_only_the_shared_settings_make() {
    let project = with_committed_settings("scdtui.yaml");
    project.write("scdtui.yaml", "rules: {overwrite: all_versions}\n");
    project.run("diff model.yaml --base git:HEAD").expect(1, &["1 past value of name would be erased"]);
    project.git("rm -qf scdtui.yaml");
    project.run("diff model.yaml --base git:HEAD").expect(1, &["overwrite current → all_versions"]);
}

#[cfg(unix)]
#[test]
fn the_gate_follows_a_link_to_the_settings_as_it_was_then() {
    let project = with_committed_settings("common.txt");
    project.git("rm -qf scdtui.yaml");
    project.run("diff model.yaml --base git:HEAD").expect(1, &["1 past value of name would be erased"]);
}

#[cfg(unix)]
#[test]
fn settings_that_link_out_of_the_repository_are_not_quoted() {
    let (project, outside) = (Project::of_customers("", "", ""), Project::empty());
    outside.write("private", "token: hunter2\n");
    project.git("init -q");
    std::os::unix::fs::symlink(outside.path("private"), project.path("scdtui.yaml")).unwrap();
    let run = project.run("check .").expect(2, &["links to a file outside"]);
    assert!(!run.stdout.contains("token"), "{}", run.stdout);
}
