//! What the scripts say, and what they leave out.

use itertools::Itertools;
use scdtui::model::DialectName;
use scdtui::sql::dialect::Dialect;
use scdtui::sql::{self, Form, Part, Request};
use scdtui::value::parse_moment;
use strum::VariantArray;

use super::{EVERY_FEATURE, SIMPLE, every_load, generate, migration, model};

#[test]
fn simple() {
    for &dialect in DialectName::VARIANTS {
        let part = |part| generate(&model(SIMPLE), &Request { dialect, part, ..Request::default() });
        let without_history = SIMPLE.replace("type2", "type1") + "housekeeping: {surrogate_key: customer_sk}";
        let with_tier = format!("{SIMPLE}  - {{name: tier, change: type2}}");
        let migrate = migration(dialect, &without_history, &with_tier).unwrap();
        let parts = [Part::Create, Part::Stage, Part::Load, Part::Lookup].map(part);
        insta::assert_snapshot!(format!("{dialect}_simple"), parts.iter().chain([&migrate]).join("\n"));
    }
}

/// In the form that differs most from the script.
#[test]
fn every_feature() {
    use DialectName::{Databricks, DuckDb, Postgres, SqlServer, Sqlite};
    for &dialect in DialectName::VARIANTS {
        let form = match dialect {
            Sqlite | Databricks => Form::Script,
            SqlServer | Postgres | DuckDb => Form::Merge,
            _ => Form::Procedure,
        };
        let load = generate(&model(EVERY_FEATURE), &Request { dialect, form, ..Request::default() });
        insta::assert_snapshot!(format!("{dialect}_every_feature"), load);
    }
}

#[test]
fn preview() {
    let request = Request { dialect: DialectName::Postgres, part: Part::Preview, ..Request::default() };
    insta::assert_snapshot!(generate(&model(&format!("{SIMPLE}rules: {{missing: close}}")), &request));
}

fn assert_silent_on(text: &str, words: &[&str]) {
    for request in every_load() {
        let script = generate(&model(text), &request).to_lowercase();
        let said = words.iter().filter(|word| script.contains(*word)).collect_vec();
        assert!(said.is_empty(), "{} {} mentions {said:?}", request.dialect, request.form);
    }
}

#[test]
fn a_simple_model_says_nothing_of_features_that_it_does_not_use() {
    let features = ["hash", "'missing'", "tombstone", "deleted", "placeholder", "inferred", "fixed"];
    assert_silent_on(SIMPLE, &features);
    assert_silent_on(SIMPLE, &["previous", "today", " rank()", "change_time"]);
}

#[test]
fn a_table_without_history_gets_a_plain_upsert() {
    let upsert = SIMPLE.replace("type2", "type1") + "housekeeping: {surrogate_key: sk}";
    assert_silent_on(
        &upsert,
        &["expire", "scd_past", "scd_load_time", "late-data", "union", "output", "returning"],
    );
}

#[test]
fn a_load_carries_a_time_only_if_it_is_given_one() {
    for request in every_load() {
        assert!(!generate(&model(SIMPLE), &request).contains("2026"));
        let dated = Request { load_time: parse_moment("2026-03-01 02:00:00").ok(), ..request };
        assert_eq!(generate(&model(SIMPLE), &dated).matches("2026-03-01 02:00:00").count(), 1);
    }
}

#[test]
fn a_form_that_a_dialect_lacks_is_refused_with_the_reason() {
    let pairs = DialectName::VARIANTS.iter().cartesian_product(Form::VARIANTS);
    let refusals = pairs.filter_map(|(&dialect, &form)| {
        let generated = sql::generate(&model(SIMPLE), &Request { dialect, form, ..Request::default() });
        assert_eq!(generated.is_ok(), Dialect::named(dialect).has_form(form));
        generated.err()
    });
    insta::assert_snapshot!("refusals", refusals.format("\n").to_string());
}

#[test]
fn names_are_quoted_unless_that_would_change_their_case() {
    let names = ["CustomerCode", "Order", "Full Name", "a]\"`\\"];
    let quoted = |dialect| names.map(|name| Dialect::named(dialect).identifier(name)).join(" ");
    assert_eq!(quoted(DialectName::Postgres), r#"CustomerCode "Order" "Full Name" "a]""`\""#);
    assert_eq!(quoted(DialectName::Snowflake), quoted(DialectName::Postgres));
    assert_eq!(quoted(DialectName::SqlServer), r#"[CustomerCode] [Order] [Full Name] [a]]"`\]"#);
    assert_eq!(quoted(DialectName::Databricks), r#"`CustomerCode` `Order` `Full Name` `a]"``\`"#);
    assert_eq!(quoted(DialectName::BigQuery), r#"`CustomerCode` `Order` `Full Name` `a]"\`\\`"#);
}

#[test]
fn a_migration_says_when_there_is_nothing_to_do_and_never_drops_a_column() {
    for &dialect in DialectName::VARIANTS {
        let script =
            migration(dialect, &SIMPLE.replace("type1", "type3"), &SIMPLE.replace("type1", "type2")).unwrap();
        assert!(script.contains("Nothing to do") && script.contains("name_previous is kept"), "{script}");
        assert!(script.lines().all(|line| line.is_empty() || line.starts_with("--")), "{script}");
    }
}

#[test]
fn a_migration_that_cannot_be_made_is_refused_with_the_way_out() {
    let retyped = SIMPLE.replace("text(60)", "integer");
    for dialect in [DialectName::Sqlite, DialectName::Fabric] {
        let error = migration(dialect, SIMPLE, &retyped).unwrap_err().to_string();
        assert!(
            error.contains("city from text(60) to integer") && error.contains("--part create"),
            "{error}"
        );
    }
    let longer = migration(DialectName::Sqlite, SIMPLE, &SIMPLE.replace("text(60)", "text(90)")).unwrap();
    assert!(longer.contains("Nothing to do"));
    let rekeyed = format!("{SIMPLE}  - {{name: company, change: key}}");
    assert!(migration(DialectName::Postgres, SIMPLE, &rekeyed).unwrap_err().to_string().contains("company"));
}

#[test]
fn a_load_of_three_columns_takes_at_most_130_lines() {
    for text in
        [SIMPLE.to_owned(), SIMPLE.replace("text(10)", "text").replace("(100)", "").replace("(60)", "")]
    {
        for request in every_load() {
            let lines =
                generate(&model(&text), &request).lines().filter(|line| !line.trim().is_empty()).count();
            assert!(lines <= 130, "{} {}: {lines} lines", request.dialect, request.form);
        }
    }
}

#[test]
fn the_header_says_what_the_load_does() {
    let script = generate(&model(EVERY_FEATURE), &Request::default());
    let header = script.lines().take_while(|line| line.starts_with("--")).join("\n");
    for sentence in [
        "by the key Code. A member that the source lacks gets a tombstone.",
        "A change makes a new version:\n--     Credit, Order",
        "A change is overwritten on every version: Full Name",
        "A change is overwritten on the current version: Region",
        "A change stops the load: IsPerson",
    ] {
        assert!(header.contains(sentence), "{header}");
    }
}

#[test]
fn no_control_character_of_a_model_reaches_the_terminal() {
    let text = SIMPLE.replace("change: type2", r#"change: type2, source_column: "a\e[2Jb\rc\nd""#)
        + r#"rules: {unknown_member: {values: {city: "\e]0;x\a\x9b"}}}"#
        + "\nfacts: [{name: sales, time: at}]";
    for (&dialect, &part) in DialectName::VARIANTS.iter().cartesian_product(Part::VARIANTS) {
        let script = generate(&model(&text), &Request { dialect, part, ..Request::default() });
        assert!(!script.contains(|c: char| c.is_control() && c != '\n'), "{dialect} {part}");
    }
}

#[test]
fn a_migration_before_an_erasing_load_keeps_a_copy() {
    for &dialect in DialectName::VARIANTS {
        let script = migration(dialect, SIMPLE, &SIMPLE.replace("type2", "type1")).unwrap();
        assert!(
            script.contains("past values of city") && script.contains("dim_customer_backup_"),
            "{script}"
        );
    }
}
