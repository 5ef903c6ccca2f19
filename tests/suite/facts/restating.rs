use itertools::Itertools;
use serde_json::{Value, json};

use super::{FACTS, SALES, shop};
use crate::project::Project;

const FLIP: &str = "diff model.yaml --fail-on never --set city=type1";

fn facts(project: &Project, command: &str) -> Value {
    project.run(&format!("{command} --format json")).json()["facts"][0].take()
}

fn restated(project: &Project, command: &str) -> Value {
    let facts = facts(project, command);
    json!([facts["rows_restated"], facts["measures_restated"]["amount"]])
}

#[test]
fn a_flip_says_what_moves_in_every_format() {
    let project = shop(FACTS, SALES);
    let sentences = [
        "4 sales would be restated",
        "41,200.0 of amount moves from Rome to Bern, in 2 sales.",
        "0.3 of amount moves from Oslo to Riga, in 2 sales.",
        "another 1 row of sales that would be restated when they next arrive",
    ];
    project.run(FLIP).expect(0, &sentences);
    project
        .run(&format!("{FLIP} --format markdown"))
        .expect(0, &sentences)
        .expect(0, &["| Rome | 41,200.0 | 0.0 |", "█"]);
    assert_eq!(facts(&project, FLIP)["name"], "sales");
    assert_eq!(restated(&project, FLIP), json!([4, 41200.3]));
}

#[test]
fn each_change_type_restates_only_the_versions_that_it_overwrites() {
    let project = shop(FACTS, SALES);
    let after = |flip: &str| restated(&project, &format!("diff model.yaml --set {flip}"));
    assert_eq!(after("city=type3"), json!([2, 0.3]));
    let on_current = shop(&format!("{FACTS}rules: {{overwrite: current}}"), SALES);
    assert_eq!(restated(&on_current, FLIP), json!([2, 0.3]));
    for flip in ["city=type6", "city=type0", "name=type2"] {
        assert_eq!(after(flip), json!([0, 0]), "{flip}");
    }
}

#[test]
fn a_flip_back_spares_the_facts_that_the_base_would_restate() {
    let project = shop(FACTS, SALES);
    project.write("model.yaml", &project.read("model.yaml").replace("type2", "type1"));
    let words = ["moves from Bern to Rome", "It is the load without this change that would overwrite"];
    project.run("diff model.yaml --set city=type2").expect(0, &words);
}

#[test]
fn without_a_source_every_current_member_is_taken_to_arrive() {
    let project = shop(FACTS, SALES);
    project.write("model.yaml", &project.read("model.yaml").replace("source: source.csv, ", ""));
    assert_eq!(restated(&project, FLIP), json!([3, 41209]));
    project.run(FLIP).expect(0, &["There is no source"]);
}

#[test]
fn sums_are_exact_beyond_what_a_float_holds() {
    let project = shop(FACTS, "2,,9007199254740993.01\n2,,0.01\n2,,-1\n,,5\n77,,6\n");
    assert_eq!(restated(&project, FLIP), json!([3, "9007199254740992.02"]));
    project.run(FLIP).expect(0, &["9,007,199,254,740,992.02 of amount", "leave out 2 sales"]);
    shop(FACTS, &"2,,9e19\n".repeat(2))
        .run(FLIP)
        .expect(0, &["line 3: amount adds up to more than twenty digits"]);
}

#[test]
fn a_column_of_many_values_shows_the_largest_moves_and_sums_the_rest() {
    let rows = |row: fn(usize) -> String| (1..=20).map(row).join("");
    let target = rows(|at| format!("{at},K{at},Ada,old{at},2025-01-01,,true\n"));
    let project = Project::of_customers(FACTS, &rows(|at| format!("K{at},Ada,new{at}\n")), &target);
    project.write("sales.csv", &format!("customer_sk,day,amount\n{}", rows(|at| format!("{at},,{at}\n"))));
    let words = [
        "20 of amount moves from old20 to new20",
        "120 of amount moves between 15 other pairs of values, in 15 sales",
    ];
    project.run(FLIP).expect(0, &words);
    assert_eq!(
        facts(&project, FLIP)["columns"][0]["other_values"]["after"],
        json!({"rows": 16, "measures": {"amount": 136}})
    );
}

#[test]
fn a_new_type_or_another_case_of_the_same_value_restates_nothing() {
    let columns = "columns: [{name: code, change: key}, {name: size, type: integer, change: type2}, \
                   {name: city, change: type2, compare: ignore_case}]\n";
    let target = "customer_sk,code,size,city,valid_from,valid_to,is_current\n1,K1,7,Oslo,2025-01-01,,true\n";
    let project = Project::new(&format!("{columns}{FACTS}"), "code,size,city\nK1,7,OSLO\n", target);
    project.write("sales.csv", "customer_sk,day,amount\n1,,5\n");
    project.write("new.yaml", &project.read("model.yaml").replace("integer", "'decimal(9,2)'"));
    assert_eq!(restated(&project, "diff new.yaml --base model.yaml --set city=type1"), json!([0, 0]));
}

#[test]
fn facts_that_cannot_be_read_stop_only_the_check() {
    let broken = [
        ("customer_sk,day,amont\n1,,5\n", "it has no column amount; did you mean amont?"),
        ("customer_sk,day,amount\n1,,5\n2,,five\n", "line 3, column amount"),
        ("customer_sk,day,amount\n1,soon,5\n", "line 2, column day"),
        ("", "cannot read sales.csv"),
    ];
    for (file, why) in broken {
        let project = shop(FACTS, "");
        project.write("sales.csv", file);
        if file.is_empty() {
            std::fs::remove_file(project.path("sales.csv")).unwrap();
        }
        project.run("check model.yaml").expect(2, &["the keys of sales cannot be checked", why]);
        project.run(FLIP).expect(0, &["There are no figures for sales", why]);
        assert_eq!(facts(&project, FLIP)["rows_restated"], Value::Null);
        project.run("plan model.yaml").expect(0, &[]);
        project.run("sql model.yaml").expect(0, &[]);
    }
}

#[test]
fn a_change_cannot_make_a_review_quote_facts_from_outside_the_repository() {
    let (project, outside) = (shop("", ""), shop("", "2,,31337\n424242,,1\n"));
    project.git("init -q");
    project.git("add .");
    project.git("commit -qm base");
    let named = FACTS.replace("sales.csv", &format!("'{}'", outside.path("sales.csv").display()));
    project.write("model.yaml", &(project.read("model.yaml") + &named));
    let review = || project.run(&format!("{FLIP} --base git:HEAD"));
    assert!(!review().expect(0, &["outside the model's repository"]).stdout.contains("31,337"));
    assert!(!project.run("check model.yaml").expect(1, &["facts-without-version"]).stdout.contains("424242"));
    project.git("commit -qam facts");
    review().expect(0, &["31,337"]);
}

#[test]
fn the_facts_are_never_written_to() {
    shop(FACTS, SALES).run("plan model.yaml --out sales.csv").expect(2, &["is an input"]);
}
