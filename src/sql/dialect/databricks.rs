//! Databricks SQL, on Delta tables. Only a single statement is sure to be atomic.

use itertools::Itertools;

use super::description::{
    Alterations, Dialect, Hash, Merge, PrimaryKey, Statements, Tables, Temporary, Text, Time, Transaction,
    Types, UpdateStyle, Values,
};
use super::shell::{Body, Shell};
use super::standard;
use crate::model::{Clock, Grain};
use crate::sql::syntax::{Expr, Sql, call, choose, lines, paragraphs, quoted, sql};
use crate::value::ValueType;

const TIMESTAMP: &str = "TIMESTAMP_NTZ";
const COLUMN_MAPPING: &str = "'delta.columnMapping.mode' = 'name'";

pub const DATABRICKS: Dialect = Dialect {
    title: "Databricks",
    verified: "executed on a stand-in in the tests, never on Databricks",
    load_notes: &[
        "It needs Runtime 14.1. Leave the stage table as it is until the load has ended.",
        "The MERGE reads the whole dimension, so Delta fails it if another load commits first.",
    ],
    quote: |name| quoted(name, '`'),
    system_columns: &[],
    type_name,
    types: Types {
        native: "string,varchar,char,decimal,dec,numeric,bigint,long,int,smallint,short,tinyint,byte,real,double,\
            timestamp_ntz,timestamp_ltz,variant",
        zoned: "TIMESTAMP",
    },
    values: Values {
        // Spark replaces `${name}` before it parses.
        literal: |value_type, text| {
            let string = |text: &str| Expr::atom(standard::escaped(text, '\'').replace("${", r"\u0024{"));
            standard::literal(value_type, text, TIMESTAMP, string)
        },
        by_value: |value, of| match of {
            ValueType::Json => call!("to_json", call!("parse_json", value.cast("STRING"))),
            // A cast would print ['a, b'] and ['a', 'b'] alike.
            ValueType::Other => call!("to_json", call!("array", value)),
            _ => (standard::VALUES.by_value)(value, of),
        },
        ..standard::VALUES
    },
    // A runtime without collations cannot name the binary one.
    text: Text {
        comparable: |text| bytes(text).cast("STRING"),
        grouped: None,
        padding: None,
        differs: |stored, incoming, _| bytes(stored).is("IS DISTINCT FROM", bytes(incoming)),
        equals: |stored, incoming| {
            vec![stored.clone().equals(&incoming), bytes(stored).equals(bytes(incoming))]
        },
        trim: |text| call!("TRIM", text),
        ..standard::TEXT
    },
    time: Time {
        now: |clock| {
            if clock == Clock::Utc {
                from_session_zone(call!("localtimestamp"))
            } else {
                call!("localtimestamp")
            }
        },
        timestamp_type: |_| TIMESTAMP.into(),
        staged: |time| time.cast(TIMESTAMP),
        widened: |time| time.cast(TIMESTAMP),
        in_utc: |time| {
            let on_the_wall = time.clone().cast(TIMESTAMP);
            choose(
                call!("typeof", time).equals("'timestamp'"),
                from_session_zone(on_the_wall.clone()),
                on_the_wall,
            )
        },
        // `date_trunc` works in the session's zone, and so moves a time in a daylight-saving gap.
        cut: |value, of, grain| {
            standard::cut(value, of, grain, TIMESTAMP, |value| {
                call!("substr", value.cast("STRING"), "1", grain.width()).cast(TIMESTAMP)
            })
        },
        day_number: standard::day_number,
        numbered_day: |number| {
            call!("to_date", call!("lpad", number.cast("STRING"), "8", "'0'"), "'yyyyMMdd'")
        },
        after_epoch: |millis| {
            Expr::from("TIMESTAMP_NTZ '1970-01-01 00:00:00'")
                .infix("+", millis.times("INTERVAL 1 MILLISECOND"))
        },
        declared: |time, _| time,
        unzoned: |time| time,
        step_back: |time, count, grain| match grain {
            Grain::Day => call!("date_sub", time, Expr::atom(count.to_string())),
            _ => time.infix("-", Expr::atom(format!("INTERVAL {count} {}", standard::unit(grain)))),
        },
    },
    hash: Hash {
        column_type: "STRING",
        token,
        sha256: ["sha2(", ", 256)"],
        probe: standard::ESCAPED_PROBE,
        ..standard::HASH
    },
    tables: Tables {
        identity: Some(standard::IDENTITY),
        primary_key: PrimaryKey::None,
        // At the default level, a load would not notice a row that a plain INSERT adds meanwhile.
        options: |names| {
            let mapping = names.iter().copied().any(needs_mapping).then_some(COLUMN_MAPPING);
            let properties =
                ["'delta.isolationLevel' = 'Serializable'"].into_iter().chain(mapping).join(", ");
            format!(" USING DELTA TBLPROPERTIES ({properties})")
        },
        can_retype: |old, new| match (old, new) {
            (ValueType::Date, ValueType::Timestamp) => true,
            (ValueType::Integer, _) => {
                standard::is_wider(ValueType::Decimal { precision: 20, scale: 0 }, new)
            }
            _ => standard::is_wider(old, new),
        },
        retype: |retype| format!("{} TYPE {}", retype.column, retype.type_name),
        allow,
        ..standard::TABLES
    },
    statements: Statements {
        temporary: Temporary::View("CREATE OR REPLACE TEMPORARY VIEW"),
        scratch: Some(Temporary::Table(|name| {
            format!(
                "CREATE OR REPLACE TABLE {name} USING DELTA TBLPROPERTIES ('delta.columnMapping.mode' = 'name') AS"
            )
        })),
        update: UpdateStyle::Merge,
        hides_variables: true,
        transaction: Transaction::Nothing,
        ..standard::STATEMENTS
    },
    script: Shell {
        variable: standard::variable_by_name,
        argument_prefix: None,
        // Spark runs a query only when its result is fetched, but sets a variable at once.
        guards: |guards| {
            let guards = standard::each_guard(guards, |failure, found| {
                sql!["SET VAR scd_guard = ", standard::fail_if(found, "raise_error", failure)]
            });
            lines(["DECLARE OR REPLACE VARIABLE scd_guard STRING;".into(), guards])
        },
        count: None,
        wrap,
    },
    procedure: Err(
        "its procedures need Unity Catalog and a recent runtime, and the script already writes in one statement",
    ),
    merge: Ok(Merge::Fused),
};

fn type_name(value_type: ValueType) -> String {
    match value_type {
        ValueType::Text(_) => "STRING".into(),
        ValueType::Integer => "BIGINT".into(),
        ValueType::Decimal { precision, scale } => format!("DECIMAL({precision},{scale})"),
        ValueType::Float => "DOUBLE".into(),
        ValueType::Boolean => "BOOLEAN".into(),
        ValueType::Date => "DATE".into(),
        ValueType::Numeric => "DECIMAL(38,18)".into(),
        ValueType::Time | ValueType::Uuid | ValueType::Other => "STRING".into(),
        ValueType::Json => "VARIANT".into(),
        ValueType::Binary => "BINARY".into(),
        ValueType::Timestamp => TIMESTAMP.into(),
    }
}

fn bytes(text: Expr) -> Expr {
    text.cast("BINARY")
}

fn from_session_zone(time: Expr) -> Expr {
    call!("convert_timezone", call!("current_timezone"), "'UTC'", time)
}

/// Delta takes these characters in a name only if it maps columns.
fn needs_mapping(name: &str) -> bool {
    name.contains([' ', ',', ';', '{', '}', '(', ')', '\n', '\t', '='])
}

fn allow(changes: &Alterations) -> Option<String> {
    let mut types = changes.added.iter().map(|&(_, of)| of).chain(changes.retyped.iter().copied());
    let properties = [
        (changes.renames || changes.added.iter().any(|(name, _)| needs_mapping(name)), COLUMN_MAPPING),
        (!changes.retyped.is_empty(), "'delta.enableTypeWidening' = 'true'"),
        (types.contains(&ValueType::Timestamp), "'delta.feature.timestampNtz' = 'supported'"),
    ];
    let needed =
        properties.iter().filter(|(is_needed, _)| *is_needed).map(|(_, property)| property).join(", ");
    (!needed.is_empty()).then(|| format!("SET TBLPROPERTIES ({needed})"))
}

fn token(value: Expr, value_type: ValueType) -> Expr {
    let text = value.clone().cast("STRING");
    match value_type {
        ValueType::Text(_) => standard::text_token(call!("octet_length", &value).cast("STRING"), value),
        ValueType::Boolean => standard::boolean_token(value),
        ValueType::Decimal { scale, .. } => {
            let cast = value.clone().cast(&format!("DECIMAL(38,{scale})")).cast("STRING");
            // With ANSI mode off, a cast prints a decimal below a millionth with an exponent.
            let small =
                call!("format_number", &value, Expr::atom(format!("'0.{}'", "0".repeat(scale.into()))));
            if scale <= 6 { cast } else { choose(call!("abs", value).is("<", "0.000001"), small, cast) }
        }
        ValueType::Timestamp => {
            let point = choose(call!("length", &text).equals("19"), "'.'", "''");
            call!("rpad", text.infix("||", point), "26", "'0'")
        }
        _ => text,
    }
}

fn wrap(body: &Body) -> Sql {
    let variables = body.variables.iter().map(|it| {
        let declare = format!("DECLARE OR REPLACE VARIABLE {} {};", it.name, type_name(it.value_type));
        lines([declare.into(), sql!["SET VAR ", &it.name, " = ", it.value.clone(), ";"]])
    });
    let [set_zone, reset_zone] = standard::in_utc(body, "SET TIME ZONE 'UTC';", "SET TIME ZONE LOCAL;");
    paragraphs([
        lines([lines(variables), set_zone]),
        body.statements.clone(),
        lines([body.drops.clone(), reset_zone]),
    ])
}
