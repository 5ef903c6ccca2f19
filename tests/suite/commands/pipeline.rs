//! What a pipeline needs of every report: all of its lists, and JSON whatever happens.

use serde_json::Value;

use crate::project::{Project, finding};

fn length(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

/// Each of 30 members has overlapping versions and a past city, and moves again.
fn thirty_members() -> Project {
    let source: String = (0..30).map(|at| format!("K{at},Ada,Bern\n")).collect();
    let versions = |at| {
        format!("{at},K{at},Ada,Riga,2025-01-01,2026-02-01,false\n9{at}0,K{at},Ada,Oslo,2026-01-01,,true\n")
    };
    Project::of_customers("", &source, &(0..30).map(versions).collect::<String>())
}

#[test]
fn every_offender_and_member_is_listed_on_request() {
    let project = thirty_members();
    let lengths = |option: &str| {
        let report = |command: &str| project.run(&format!("{command} --format json{option}")).json();
        let (plan, diff) = (report("plan model.yaml"), report("diff model.yaml --set city=type1"));
        let check = report("check model.yaml");
        let offenders = |report| length(&finding(report, "overlapping-history")["examples"]);
        let lists = [&plan["members"], &diff["moves"][0]["examples"], &diff["past_values"]];
        (offenders(&plan), offenders(&check["models"][0]), lists.map(length))
    };
    assert_eq!(lengths(""), (5, 5, [10, 5, 10]));
    assert_eq!(lengths(" --all"), (30, 30, [30, 30, 30]));
    let text = project.run("plan model.yaml --all").expect(0, &["key K29"]).stdout;
    assert!(!text.contains("more member"), "{text}");
}

#[test]
fn a_command_that_cannot_read_its_input_still_prints_json() {
    let project = thirty_members();
    project.write("broken.yaml", "name: [");
    for (command, words) in [
        ("plan broken.yaml --format json", "broken.yaml:"),
        ("diff model.yaml --format=json", "nothing to compare"),
        ("replay model.yaml --format json", "no dated snapshots"),
        ("plan model.yaml --set city=typo --format json", "not a change type"),
    ] {
        let run = project.run(command).expect(2, &[]);
        let report = run.json();
        assert!(report["error"].as_str().unwrap().contains(words) && run.stderr.contains(words), "{report}");
        assert_eq!((&report["format_version"], &report["passes"]), (&1.into(), &false.into()));
    }
    assert!(project.run("plan broken.yaml").stdout.is_empty());
}
