use std::path::Path;

use scdtui::model::{Change, DialectName, Model, ModelFile, Rules, Timeline};
use scdtui::value::ValueType;

use super::{COLUMNS, column_names, file, model_with};

#[test]
fn every_case_has_a_valid_model() {
    let cases: Vec<_> = std::fs::read_dir("tests/cases").unwrap().map(|case| case.unwrap().path()).collect();
    assert!(cases.len() > 40);
    for case in cases {
        ModelFile::open(case.join("model.yaml")).unwrap_or_else(|error| panic!("{error:#}"));
    }
}

#[test]
fn only_name_and_columns_are_required() {
    for empty_blocks in ["", "rules:\ntimeline:\nhousekeeping:\nsnapshots:\n  target:\n"] {
        let model = model_with(empty_blocks);
        assert_eq!(format!("{} {}", model.table, model.stage), "dim_customer stg_customer");
        assert_eq!(
            column_names(&model),
            ["customer_sk", "code", "city", "valid_from", "valid_to", "is_current"]
        );
        assert_eq!((model.rules, model.timeline), (Rules::default(), Timeline::default()));
    }
    assert_eq!(column_names(&model_with("housekeeping: {}")), ["code", "city"]);
}

#[test]
fn names_stay_as_typed() {
    for name in ["007", "no", "true", "1e3", "0x10", "1.50", "NULL", "2026-03-01", "99999999999999999999999"]
    {
        assert_eq!(model_with(&format!("  - {{name: {name}, change: type2}}")).columns[2].name, name);
    }
}

#[test]
fn file_options_are_read() {
    let model = model_with(
        r"snapshots:
  source: {path: data\in.csv, null_text: NULL, delimiter: tab, encoding: latin-1, header: no, decimal_mark: ','}
  target: {path: t.csv, null_text: ['', -, NULL], skip_footer: 2, sheet: 2026}
  history: [old, a.csv@2026-01-01]
override: {sqlserver: load.sql}",
    );
    let (source, target) = (model.snapshots.source.unwrap(), model.snapshots.target.unwrap().options);
    assert_eq!(source.path, Path::new("models/data/in.csv"));
    let source = source.options;
    assert_eq!(source.null_text.unwrap(), ["NULL"]);
    assert_eq!((source.delimiter, source.decimal_mark, source.headerless), (Some(b'\t'), Some(b','), true));
    assert_eq!(source.encoding, Some(encoding_rs::WINDOWS_1252));
    assert_eq!(target.null_text.unwrap(), ["", "-", "NULL"]);
    assert_eq!((target.skip_footer, target.sheet.as_deref()), (2, Some("2026")));
    assert_eq!(model.snapshots.history, ["models/old", "models/a.csv@2026-01-01"].map(Path::new));
    assert_eq!(model.overrides[&DialectName::SqlServer], Path::new("models/load.sql"));
}

#[test]
fn a_table_name_splits_at_dots_outside_quotes() {
    let parts = |name: &str| model_with(&format!("table: {name}")).table.0;
    assert_eq!(parts("dw.dim.Customer"), ["dw", "dim", "Customer"]);
    assert_eq!(parts("dim.[a.b]]c]"), ["dim", "a.b]c"]);
    assert_eq!(parts(r#"'"a.b"'"#), ["a.b"]);
}

#[test]
fn the_flag_takes_the_type_of_its_values() {
    let flag = |pair: &str| {
        let model = model_with(&format!("housekeeping: {{current: c, current_values: {pair}}}"));
        let values = model.housekeeping.current_values;
        format!("{} {} {:?}", values.value_type, values.yes, values.no)
    };
    assert_eq!(flag("[Y, N]"), r#"text(1) Y Some("N")"#);
    assert_eq!(flag("[Yes, No]"), r#"text(3) Yes Some("No")"#);
    assert_eq!(flag("[1, 0]"), r#"integer 1 Some("0")"#);
    assert_eq!(flag("['1', '0']"), r#"text(1) 1 Some("0")"#);
    assert_eq!(flag("[true, null]"), "boolean true None");
}

#[test]
fn unknown_member_values_are_canonical() {
    let model = model_with(
        "  - {name: Price, type: money, change: type1}
rules: {unknown_member: {key: 0, values: {CITY: 000, code: null, price: 1.5}}}",
    );
    let unknown = model.rules.unknown_member.unwrap();
    assert_eq!(unknown.key, 0);
    let values: Vec<_> =
        unknown.values.iter().map(|(name, value)| (name.as_str(), value.as_deref())).collect();
    assert_eq!(values, [("Price", Some("1.5000")), ("city", Some("000")), ("code", None)]);
}

#[test]
fn a_rename_and_the_loss_of_a_removed_column_are_read() {
    let model = model_with("    renamed_from: ' Town '\naccept_loss: {fax: No report reads it}");
    assert_eq!(model.columns[1].renamed_from.as_deref(), Some("Town"));
    assert_eq!(model.accept_loss["fax"], "No report reads it");
}

#[test]
fn a_fact_table_needs_only_a_name() {
    let model = model_with(
        "facts:
  - name: sales
  - {name: visits, table: fact.Visits, path: v.csv, key: Who, time: {name: Day, type: int}, measures: Pages}",
    );
    let [sales, visits] = &model.facts[..] else { panic!("two are listed") };
    assert_eq!(format!("{} {}", sales.table, sales.key), "fact_sales customer_sk");
    assert_eq!(visits.file.as_ref().unwrap().path, Path::new("models/v.csv"));
    assert_eq!(visits.time.as_ref().unwrap().stored_as, Some(ValueType::Integer));
    assert_eq!(visits.measures, ["Pages"]);
}

#[test]
fn anchors_and_merges_are_followed() {
    let model = model_with("  - &amount {name: a, type: money, change: type2}\n  - {<<: *amount, name: b}");
    let merged = &model.columns[3];
    let money = ValueType::Decimal { precision: 19, scale: 4 };
    assert_eq!((merged.name.as_str(), merged.value_type, merged.change), ("b", money, Change::Type2));
}

#[test]
fn the_way_a_file_was_saved_does_not_matter() {
    let read = |text: &str| -> Model { file(text).model(&[]).unwrap() };
    for text in [
        COLUMNS.replace("type1", "Type1"),
        format!("\u{feff}{COLUMNS}"),
        COLUMNS.replace('\n', "  \r\n"),
        format!("---\n{COLUMNS}...\n"),
    ] {
        assert_eq!(read(&text), read(COLUMNS));
    }
}
