//! Whether a real-sized model can be read: long names, many columns, thousands of members.

use itertools::Itertools;

use super::{Driver, customers, launch};
use crate::project::Project;

const NAME: &str = "EnglishCountryRegionName";
const CODE: &str = "EnglishCountryRegionCode";

/// Of 3,000 stored members, each has had another NAME. 1,000 change in CODE and 500 in a Type 1 column, and 200 are new.
fn wide() -> Project {
    let others = (0..26).map(|at| format!("PreferredCategory{at}"));
    let names = [NAME, CODE, "FirstName"].map(String::from).into_iter().chain(others).collect_vec();
    let change = |name: &str| if name == "FirstName" { 1 } else { 2 };
    let columns =
        names.iter().map(|name| format!("{{name: {name}, change: type{}}}", change(name))).join(", ");
    let (header, rest) = (format!("id,{}", names.join(",")), ",x".repeat(26));
    let incoming = |at: usize| {
        let (code, name) = (if at < 1_000 { "NO" } else { "SE" }, if at / 500 == 2 { "Eve" } else { "Jon" });
        format!("M{at},Sweden,{code},{name}{rest}\n")
    };
    let stored = |at: usize| {
        format!(
            "{},M{at},Norway,SE,Jon{rest},2024-01-01,2025-01-01,false\n{},M{at},Sweden,SE,Jon{rest},2025-01-01,,true\n",
            2 * at + 1,
            2 * at + 2
        )
    };
    Project::new(
        &format!("columns: [{{name: id, change: key}}, {columns}]"),
        &format!("{header}\n{}", (0..3_200).map(incoming).join("")),
        &format!("customer_sk,{header},valid_from,valid_to,is_current\n{}", (0..3_000).map(stored).join("")),
    )
}

#[test]
fn a_real_sized_model_is_plain_at_either_size() {
    let project = wide();
    for (width, height) in [(80, 24), (160, 50)] {
        let mut app = Driver::new(launch(project.path("model.yaml")), width, height);
        app.shows(&[&format!("{NAME} Type 2"), &format!("{CODE} Type 2")]);
        app.shows(&["+ 200 new members", "M3000 Sweden", "- 1,000 expired, with a new version"]);
        app.shows(&["~ 500 updated in place (Type 1)", "Jon → Eve"]);
        app.press("}").shows(&["201 of 1,700 members", "SE → NO"]).press("enter");
        app.shows(&[&format!("Because {CODE} (Type 2) differs from its current version")]);
        let screen = app.screen();
        assert!(
            screen.find(&format!("│{CODE} ")).unwrap() < screen.find("The other columns").unwrap(),
            "{screen}"
        );
        app.press("esc v").shows(&["caused by", "1 2024-01-01 2025-01-01 first version"]);
        app.shows(&[&format!("2 2025-01-01 2026-03-01 {NAME}"), &format!("new 2026-03-01 {CODE}")]);
    }
}

#[test]
fn a_flip_has_one_figure_for_its_loss_on_the_screen_and_in_the_review() {
    let (project, loss) = (wide(), format!("3,000 past values of {NAME} would be erased"));
    let mut app = Driver::new(launch(project.path("model.yaml")), 160, 50);
    let screen = app.press("j space").screen();
    assert!(screen.lines().nth(1).unwrap().contains(&loss), "{screen}");
    app.shows(&["3,000 past values would be erased", "It erases 3,000 past values"]);
    assert_eq!(app.press("!").screen().matches(&loss).count(), 3);
    project.run(&format!("diff model.yaml --set {NAME}=1")).expect(1, &[&format!("FAIL customer: {loss}")]);
    project
        .run(&format!("plan model.yaml --set {NAME}=1"))
        .expect(0, &["3,000 past values would be erased", &loss]);
}

#[test]
fn names_that_cannot_fit_keep_the_part_that_tells_them_apart() {
    let [a, b] = ["Billing", "Shipping"]
        .map(|it| format!("CustomerPrimaryRegisteredAddressOfRecord{it}PostalCodeWithExtension"));
    let columns = format!(
        "columns: [{{name: id, change: key}}, {{name: {a}, change: type2}}, {{name: {b}, change: type2}}]"
    );
    let project = Project::new(&columns, &format!("id,{a},{b}\n"), &format!("id,{a},{b}\n"));
    let screen = Driver::new(launch(project.path("model.yaml")), 80, 24).screen();
    for part in ["RecordBilling", "RecordShipping"] {
        assert!(screen.lines().any(|line| line.starts_with("│ Cust…") && line.contains(part)), "{screen}");
    }
}

#[test]
fn a_flip_to_type_2_says_that_old_versions_hold_overwritten_values() {
    let (project, words) = (customers(""), "Old versions hold overwritten values of name");
    Driver::on(&project).press("j space").shows(&[words]).press("u G space").lacks("Old versions");
    project.run("diff model.yaml --set name=2").expect(0, &[words]);
}

#[test]
fn saving_keeps_the_search() {
    let project = customers("");
    let mut app = Driver::on(&project);
    app.press("G space / K2 enter s").shows(&["Saved", "1 of 1 member · with \"K2\""]).lacks("K4");
    app.press("space s").shows(&["Saved", "with \"K2\""]).lacks("K4");
}
