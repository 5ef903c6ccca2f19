//! The sheets for ETL tools.

mod expression;
mod projects;
mod ssis_flow;

use scdtui::export::{Export, Tool};
use scdtui::model::ModelFile;
use scdtui::report::Format;

fn sheet(file: &ModelFile, tool: Tool) -> String {
    Export { model: &file.model(&[]).unwrap(), tool, allows_snapshot: true }
        .shown()
        .unwrap()
        .render(Format::Text)
}

#[test]
fn ssis_for_the_contact_sample() {
    let text = sheet(&ModelFile::open("models/contact.yaml").unwrap(), Tool::Ssis);
    insta::assert_snapshot!(text);
}

#[test]
fn datastage_for_the_employee_sample() {
    let text = sheet(&ModelFile::open("models/employee.yaml").unwrap(), Tool::DataStage);
    insta::assert_snapshot!(text);
}

#[test]
fn each_sheet_names_the_rules_that_its_tool_cannot_keep() {
    let file = ModelFile::from_text(
        "m.yaml",
        format!("{}rules: {{missing: close, dedupe_by: at}}", ssis_flow::MODEL),
    );
    let file = file.unwrap();
    let unkept = |tool| sheet(&file, tool).split_once("are not kept").unwrap().1.to_owned();
    let (ssis, datastage) = (unkept(Tool::Ssis), unkept(Tool::DataStage));
    for rule in ["rules.missing: close", "rules.dedupe_by: at", "duplicate-key", "type6: six"] {
        assert!(ssis.contains(rule) && datastage.contains(rule), "{rule}");
    }
    for rule in ["type3: three", "timeline.first_start", "Type 1 on all versions: a"] {
        assert!(!ssis.contains(rule) && datastage.contains(rule), "{rule}");
    }
}

#[test]
fn datastage_gives_no_type_2_purpose_without_a_type_2_column() {
    let text = "name: m\ncolumns: [{name: k, change: key}, {name: v, change: type1}]";
    let sheet = sheet(&ModelFile::from_text("m.yaml", text).unwrap(), Tool::DataStage);
    assert!(sheet.contains("Business Key") && !sheet.contains("(Type 2)"), "{sheet}");
}

#[test]
fn an_ssis_expression_stays_on_one_line_whatever_its_constant_holds() {
    let text = "name: m\ncolumns: [{name: k, change: key}, {name: v, fill: {constant: \"a\\nb\"}}]";
    let sheet = sheet(&ModelFile::from_text("m.yaml", text).unwrap(), Tool::Ssis);
    assert!(sheet.contains(r#""a\x000ab""#), "{sheet}");
}

#[test]
fn datastage_asks_for_keys_that_it_may_write_and_has_its_output_link() {
    let sheet_with = |rules: &str| {
        let text = format!("name: m\ndialect: sqlserver\ncolumns: [{{name: k, change: key}}]\n{rules}");
        sheet(&ModelFile::from_text("m.yaml", text).unwrap(), Tool::DataStage)
    };
    assert!(sheet_with("").contains("Set rules.surrogate_keys: max"));
    let mended = sheet_with("rules: {surrogate_keys: max}");
    assert!(!mended.contains("identity") && mended.contains("output link"), "{mended}");
}
