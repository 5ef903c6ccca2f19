//! The sample models, the demo, and the commands that describe the program itself.

use std::fs;
use std::path::Path;

use scdtui::model::{Change, ModelFile};
use serde_json::Value;

use crate::project::{repository, run_in};

const CUSTOMER: &str = "models/customer.yaml";

fn run(arguments: &[&str]) -> String {
    run_in(repository(), arguments.iter().copied()).expect(0, &[]).stdout
}

fn summary(arguments: &[&str]) -> Value {
    let plan = run(&[&["plan", "--format", "json"], arguments].concat());
    serde_json::from_str::<Value>(&plan).unwrap()["summary"].take()
}

#[test]
fn every_sample_passes_its_check() {
    assert!(run(&["check", "models"]).contains("5 models"));
}

#[test]
fn the_customer_sample_has_every_outcome_and_every_flip_shows() {
    let saved = summary(&[CUSTOMER]);
    for outcome in
        ["new", "returned", "corrected", "type2", "type1", "unchanged", "missing", "history_overwritten"]
    {
        assert!(saved[outcome].as_u64() > Some(0), "{saved}");
    }
    for column in ModelFile::open(CUSTOMER).unwrap().model(&[]).unwrap().columns {
        let flipped = match column.change {
            Change::Key => continue,
            Change::Type2 => Change::Type1,
            _ => Change::Type2,
        };
        assert_ne!(
            summary(&[CUSTOMER, "--set", &format!("{}={flipped}", column.name)]),
            saved,
            "{}",
            column.name
        );
    }
}

#[test]
fn the_customer_target_is_its_replayed_history_and_one_placeholder() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("replayed.csv");
    run(&["replay", CUSTOMER, "--out", out.to_str().unwrap()]);
    let target = fs::read_to_string("sample-data/customer/target.csv").unwrap();
    let (replayed, placeholder) = target.trim_end().rsplit_once('\n').unwrap();
    assert_eq!(fs::read_to_string(out).unwrap().trim_end(), replayed);
    assert!(placeholder.contains("C-1039"));
}

#[test]
fn the_demo_is_the_whole_customer_sample_and_overwrites_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let project = folder.path().join("starter");
    run(&["demo", "--write", project.to_str().unwrap()]);
    let model = project.join(CUSTOMER);
    assert_eq!(summary(&[model.to_str().unwrap()]), summary(&[CUSTOMER]));
    let extracts = |root: &Path| fs::read_dir(root.join("sample-data/customer/history")).unwrap().count();
    assert_eq!(extracts(&project), extracts(Path::new(".")));

    fs::remove_file(&model).unwrap();
    assert!(scdtui::demo::write_to(&project).unwrap_err().to_string().contains("already exists"));
    assert!(!model.exists());
}

#[test]
fn the_committed_schema_is_current() {
    let committed = fs::read_to_string("docs/model.schema.json").unwrap().replace("\r\n", "\n");
    assert!(run(&["schema"]) == committed, "run: cargo run -- schema > docs/model.schema.json");
}

#[test]
fn the_reference_has_every_key_and_word_of_the_schema() {
    fn words<'a>(schema: &'a Value, found: &mut Vec<&'a str>) {
        found.extend(
            schema["properties"].as_object().into_iter().flat_map(|keys| keys.keys().map(String::as_str)),
        );
        found.extend(schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str));
        let children = schema.as_object().into_iter().flat_map(|map| map.values());
        children.chain(schema.as_array().into_iter().flatten()).for_each(|child| words(child, found));
    }
    let (schema, mut found) = (scdtui::model::json_schema(), Vec::new());
    words(&schema, &mut found);
    assert!(found.len() > 80);
    let reference =
        ["docs/model-file.md", "docs/snapshots.md"].map(|page| fs::read_to_string(page).unwrap()).concat();
    found.retain(|word| !reference.contains(&format!("`{word}`")));
    assert!(found.is_empty(), "docs/model-file.md lacks {found:?}");
}

#[test]
fn completions_know_the_commands_and_their_words() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(run(&["completions", shell]).contains("load-time"), "{shell}");
    }
    assert!(run(&["completions", "bash"]).contains("datastage"));
}

#[test]
fn a_flip_to_type_2_shows_the_past_that_the_sample_s_feed_gives_back() {
    let report = run(&["diff", "models/subscription.yaml", "--set", "seats=type2"]);
    assert!(
        report.contains("- expired, 2 new rows, late rows")
            && report.contains("- expired, 3 new rows, late rows"),
        "{report}"
    );
}
