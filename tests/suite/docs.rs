//! Runs what the manual shows, so that it cannot go stale.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use scdtui::model::ModelFile;
use serde_yaml::Value;

use crate::project::{Project, repository, run_in};

fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries =
        walkdir::WalkDir::new(repository().join(folder)).into_iter().map(|entry| entry.unwrap().into_path());
    entries.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let paths = files_in("docs", "md").into_iter().chain([repository().join("README.md")]);
    paths.map(|path| (path.clone(), text_of(&path)))
}

fn text_of(path: &Path) -> String {
    fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

/// Each fenced block's language and text, and the prose after it.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    page.split("\n```").skip(1).tuples().map(|(block, prose)| {
        let (language, text) = block.split_once('\n').unwrap_or((block, ""));
        (language, text, prose)
    })
}

/// A `console` block shows the output of the command before it, with `...` for what it leaves out.
#[test]
fn the_commands_run_and_print_what_is_shown() {
    let mut commands = 0;
    for (path, page) in pages() {
        let project = Project::of_samples();
        let mut output = String::new();
        for (language, text, _) in blocks(&page) {
            for line in text.lines().filter(|line| language == "sh" && line.starts_with("scdtui ")) {
                println!("{}: {line}", path.display());
                output = run_line(&project, line);
                commands += 1;
            }
            for shown in text.split("...").filter(|_| language == "console") {
                assert!(
                    output.contains(shown.trim()),
                    "{} shows\n{shown}\nwhich is not in\n{output}",
                    path.display()
                );
            }
        }
    }
    assert!(commands > 10);
}

fn run_line(project: &Project, line: &str) -> String {
    let words = shell_words::split(line).unwrap();
    let arguments = words[1..].iter().map(String::as_str).take_while(|&word| word != ">" && word != "|");
    let run = run_in(&project.path(""), arguments).expect(i32::from(line.ends_with("# exits with 1")), &[]);
    if let Some(redirection) = words.iter().position(|word| word == ">") {
        project.write(&words[redirection + 1], &run.stdout);
    }
    run.stdout
}

#[test]
fn the_models_are_valid() {
    let mut models = 0;
    for (path, page) in pages() {
        let has_key = |text: &str, key| text.lines().any(|line| line.starts_with(key));
        for (_, text, _) in blocks(&page).filter(|&(language, text, _)| {
            language == "yaml" && has_key(text, "name:") && has_key(text, "columns:")
        }) {
            ModelFile::from_text(&path, text).and_then(|file| file.model(&[])).unwrap();
            models += 1;
        }
    }
    assert!(models > 1);
}

#[test]
fn the_links_lead_somewhere() {
    for (path, page) in pages() {
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            assert!(path.with_file_name(target).exists(), "{} links to {target}", path.display());
        }
    }
}

#[test]
fn the_before_and_after_tables_are_what_a_load_does() {
    let page = text_of(&repository().join("docs/change-types.md"));
    let mut examples =
        blocks(&page).map(|(_, text, prose)| (serde_yaml::from_str::<Value>(text).unwrap(), prose));
    let (common, _) = examples.next().unwrap();
    let checked = examples.map(|(settings, prose)| check_example(&merged(common.clone(), settings), prose));
    assert!(checked.count() > 15);
}

fn merged(common: Value, more: Value) -> Value {
    match (common, more) {
        (Value::Sequence(common), Value::Sequence(more)) => Value::Sequence([common, more].concat()),
        (Value::Mapping(mut common), Value::Mapping(more)) => {
            for (key, value) in more {
                let known = common.remove(&key).unwrap_or_default();
                common.insert(key, merged(known, value));
            }
            Value::Mapping(common)
        }
        (_, more) => more,
    }
}

fn check_example(model: &Value, prose: &str) {
    let lines =
        prose.lines().skip_while(|line| !line.starts_with('|')).take_while(|line| line.starts_with('|'));
    let table = lines.map(|line| line.split('|').map(str::trim).skip(1).collect_vec()).collect_vec();
    // A file has the columns that its rows fill.
    let file = |label: &str| {
        let rows = table.iter().filter(|row| row[0] == label).collect_vec();
        let filled =
            (1..table[0].len()).filter(|&at| rows.iter().any(|row| !row[at].is_empty())).collect_vec();
        let lines = [&table[0]]
            .into_iter()
            .chain(rows)
            .map(|row| filled.iter().map(|&at| row[at].replace("NULL", "")).join(",") + "\n");
        (!filled.is_empty()).then(|| lines.collect::<String>())
    };
    let project = Project::empty();
    project.write("model.yaml", &serde_yaml::to_string(model).unwrap());
    project.write("source.csv", &file("source").unwrap());
    let target = file("before")
        .inspect(|rows| project.write("target.csv", rows))
        .map_or("", |_| " --target target.csv");
    let run = project
        .run(&format!("plan model.yaml --source source.csv --load-time 2026-03-01 --out after.csv{target}"));
    let Some(after) = file("after") else {
        run.expect(1, &[table.last().unwrap()[0].split('`').nth(1).unwrap()]);
        return;
    };
    run.expect(0, &[]);
    let by_name = |csv: &str| {
        let rows = csv.lines().map(|line| line.split(',').map(str::to_owned).collect_vec()).collect_vec();
        rows[1..]
            .iter()
            .map(|row| rows[0].iter().cloned().zip(row.clone()).sorted().collect_vec())
            .collect_vec()
    };
    assert_eq!(by_name(&project.read("after.csv")), by_name(&after), "{prose}");
}
