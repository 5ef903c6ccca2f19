use serde_json::Value;

use super::{FACTS, SALES, shop};
use crate::project::{Project, codes, finding};

fn check(project: &Project, status: i32) -> Value {
    project.run("check model.yaml --format json").expect(status, &[]).json()["models"][0].take()
}

fn of_facts(report: &Value) -> Vec<&str> {
    codes(report).into_iter().filter(|code| code.starts_with("facts")).collect()
}

#[test]
fn sound_facts_pass_and_so_do_those_on_the_unknown_member_or_without_a_time() {
    assert!(of_facts(&check(&shop(FACTS, &format!("{SALES}3,,1\n")), 0)).is_empty());
}

#[test]
fn each_kind_of_wrong_key_is_found_with_its_line() {
    let report = check(
        &shop(FACTS, "77,2025-02-01,1\n,2025-02-01,1\n2,2025-08-01,1\n2,2025-09-01,1\n1,2024-12-31,1\n"),
        1,
    );
    let found = [
        ("facts-without-version", "error", 1, "sales.csv line 2, key 77"),
        ("facts-without-key", "warning", 1, "sales.csv line 3, key NULL"),
        (
            "facts-on-wrong-version",
            "error",
            2,
            "line 4, key 2: it is dated 2025-08-01, when the version with key 3 was valid",
        ),
        ("facts-outside-history", "error", 1, "line 6, key 1"),
    ];
    for (code, severity, count, words) in found {
        let finding = finding(&report, code);
        assert!(finding["severity"] == severity && finding["count"] == count, "{finding}");
        assert!(finding["message"].as_str().unwrap().contains(words), "{finding}");
    }
}

#[test]
fn a_date_fits_both_versions_of_its_day_and_a_timestamp_only_one() {
    let wrong = |time: &str, sales: &str| {
        let report = shop(&FACTS.replace("day", time), sales).run("check model.yaml --format json").json();
        let report = &report["models"][0];
        if of_facts(report).is_empty() {
            0
        } else {
            finding(report, "facts-on-wrong-version")["count"].as_u64().unwrap()
        }
    };
    let both = "2,2025-06-01,1\n3,2025-06-01,1\n";
    assert_eq!(wrong("day", both), 0);
    assert_eq!(wrong("{name: day, type: date}", both), 0);
    assert_eq!(wrong("{name: day, type: integer}", "2,20250601,1\n3,20250601,1\n2,-1,1\n3,20250531,1\n"), 1);
    assert_eq!(wrong("{name: day, type: timestamp}", both), 1);
    assert_eq!(wrong("day", "3,2025-06-01,1\n3,2025-06-01 01:00:00,1\n3,2025-07-01,1\n"), 1);
    assert_eq!(wrong("day", "4,2025-06-01,1\n"), 1, "that version ended as the day began");
}

#[test]
fn the_facts_that_a_late_row_displaces_are_found_before_the_load() {
    let settings = "columns: [{name: code, change: key}, {name: city, change: type2}]
housekeeping: {surrogate_key: sk, valid_from: vf, valid_to: vt, changed_at: seen}
timeline: {change_time: at}
rules: {late: insert}
facts: [{name: sales, path: sales.csv, time: day}]";
    let target = "sk,code,city,vf,vt,seen\n1,K1,Oslo,2026-01-01,2026-02-01,2026-01-01\n2,K1,Riga,2026-02-01,,2026-02-01\n";
    let project = Project::new(settings, "code,city,at\nK1,Bern,2026-01-15\n", target);
    project.write("sales.csv", "sk,day\n1,2026-01-14\n1,2026-01-15\n1,2026-01-31\n2,2026-02-01\n");
    project.run("check model.yaml").expect(1, &["after the load: 2 rows of sales", "--part rekey"]);
    project.run("plan model.yaml --out after.csv").expect(0, &[]);
    project.run("check model.yaml --target after.csv").expect(1, &["version: 2 rows of sales", "with key 3"]);
}

#[test]
fn keys_of_text_are_followed_too() {
    let settings = "columns: [{name: code, change: key}]
housekeeping: {surrogate_key: {name: sk, type: uuid}}
facts: [{name: sales, path: sales.csv}]";
    let key = "0b0e4a52-6f1d-4c0e-9a57-3d2f0c1b7e11";
    let project = Project::new(settings, "code\nK1\n", &format!("sk,code\n{key},K1\n"));
    project.write("sales.csv", &format!("sk\n{}\n{}\n", key.to_uppercase(), key.replace('b', "c")));
    assert_eq!(finding(&check(&project, 1), "facts-without-version")["count"], 1);
}

#[test]
fn a_check_says_so_where_the_model_names_no_facts_to_read() {
    assert_eq!(of_facts(&check(&shop("facts: [{name: sales}]", ""), 0)), ["facts-not-checked"]);
}

#[test]
fn a_rekey_says_what_the_model_lacks_for_it() {
    shop("facts: [{name: sales}]", "")
        .run("sql model.yaml --part rekey")
        .expect(2, &["with its `key` and its `time`"]);
    let undated = format!("{FACTS}housekeeping: {{surrogate_key: customer_sk, current: is_current}}");
    shop(&undated, "").run("sql model.yaml --part rekey").expect(2, &["add `valid_from` and `valid_to`"]);
}
