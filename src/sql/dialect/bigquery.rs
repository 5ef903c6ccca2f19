//! BigQuery. A timestamp is a `DATETIME`, and one with a zone a `TIMESTAMP`.

use super::description::{
    Dialect, Hash, Merge, PrimaryKey, Statements, Tables, Time, Transaction, Types, Values,
};
use super::shell::{Body, Shell};
use super::standard;
use crate::model::{Clock, Grain};
use crate::sql::syntax::{Expr, Select, Sql, bracketed, call, comment, indented, lines, paragraphs, sql};
use crate::value::ValueType;

pub const BIGQUERY: Dialect = Dialect {
    title: "BigQuery",
    verified: "executed on a stand-in in the tests, never on BigQuery",
    load_notes: &[],
    quote: |name| standard::escaped(name, '`'),
    system_columns: &[],
    type_name,
    types: Types {
        native: "string,int64,numeric,bignumeric,decimal,bigdecimal,float64,bool,datetime,bytes",
        zoned: "TIMESTAMP",
    },
    values: Values {
        literal: |value_type, text| match value_type {
            ValueType::Decimal { precision, scale } => {
                Expr::atom(format!("{} '{text}'", numeric(precision, scale)))
            }
            _ => standard::literal(value_type, text, "DATETIME", standard::escaped_string),
        },
        descending: "DESC",
        // A cast takes no precision or scale.
        round: |value, precision, scale| {
            call!("ROUND", value, usize::from(scale)).cast(numeric(precision, scale))
        },
        by_value: |value, of| match of {
            ValueType::Json => call!("TO_JSON_STRING", value),
            ValueType::Other => call!("FORMAT", "'%T'", value),
            _ => (standard::VALUES.by_value)(value, of),
        },
        new_uuid: "GENERATE_UUID()",
        ..standard::VALUES
    },
    text: standard::TEXT,
    time: Time {
        now: |clock| {
            if clock == Clock::Utc { call!("CURRENT_DATETIME", "'UTC'") } else { call!("CURRENT_DATETIME") }
        },
        timestamp_type: |_| "DATETIME".into(),
        // It never mixes a TIMESTAMP with a DATETIME, so no session can shift either.
        staged: |time| time,
        widened: |time| time.cast("DATETIME"),
        in_utc: |time| time,
        cut: |value, of, grain| {
            let unit = Expr::atom(standard::unit(grain));
            standard::cut(value, of, grain, "DATETIME", |value| call!("DATETIME_TRUNC", value, &unit))
        },
        day_number: |time| call!("FORMAT_DATE", "'%Y%m%d'", time.cast("DATE")).cast("INT64"),
        numbered_day: |number| {
            call!("PARSE_DATE", "'%Y%m%d'", call!("LPAD", number.cast("STRING"), "8", "'0'"))
        },
        after_epoch: |millis| call!("DATETIME", call!("TIMESTAMP_MILLIS", millis), "'UTC'"),
        declared: |time, declared| if declared.is_zoned { call!("TIMESTAMP", time, "'UTC'") } else { time },
        unzoned: |time| call!("DATETIME", time, "'UTC'"),
        step_back: |time, count, grain| {
            let interval = Expr::atom(format!("INTERVAL {count} {}", standard::unit(grain)));
            call!(if grain == Grain::Day { "DATE_SUB" } else { "DATETIME_SUB" }, time, interval)
        },
    },
    hash: Hash {
        column_type: "STRING(64)",
        token,
        sha256: ["TO_HEX(SHA256(", "))"],
        unhex: |digits| call!("FROM_HEX", digits),
        probe: standard::ESCAPED_PROBE,
        ..standard::HASH
    },
    tables: Tables {
        primary_key: PrimaryKey::Inline("PRIMARY KEY NOT ENFORCED"),
        // A table takes only a few changes in ten seconds.
        adds_at_once: true,
        can_retype: |old, new| match (old, new) {
            (ValueType::Integer | ValueType::Decimal { .. }, ValueType::Float) => true,
            (ValueType::Integer, _) => {
                standard::is_wider(ValueType::Decimal { precision: 19, scale: 0 }, new)
            }
            _ => standard::is_wider(old, new),
        },
        ..standard::TABLES
    },
    statements: Statements {
        intersect: "INTERSECT DISTINCT",
        numbering_types_null: true,
        transaction: Transaction::Temporaries,
        ..standard::STATEMENTS
    },
    script: SCRIPT,
    procedure: Ok(Shell {
        argument_prefix: Some("p_"),
        wrap: |body| {
            lines([
                comment("Call it with NULL to read the clock"),
                format!(
                    "CREATE OR REPLACE PROCEDURE {}({}p_load_time DATETIME)",
                    body.procedure, body.parameters
                )
                .into(),
                sql!["BEGIN", indented(transaction(body))],
                "END;".into(),
            ])
        },
        ..SCRIPT
    }),
    merge: Ok(Merge::Fused),
};

const SCRIPT: Shell = Shell {
    variable: standard::variable_by_name,
    argument_prefix: None,
    // A transaction is not said to allow ASSERT.
    guards: |guards| {
        lines(guards.iter().map(|guard| {
            sql![format!("SELECT ERROR('{}') FROM ", guard.failure), bracketed(&guard.offenders), ";"]
        }))
    },
    count: Some(|name| format!("SET {name} = @@row_count;")),
    wrap: transaction,
};

fn type_name(value_type: ValueType) -> String {
    match value_type {
        ValueType::Text(length) => standard::sized("STRING", length),
        ValueType::Integer => "INT64".into(),
        ValueType::Decimal { precision, scale } => {
            format!("{}({precision},{scale})", numeric(precision, scale))
        }
        ValueType::Float => "FLOAT64".into(),
        ValueType::Boolean => "BOOL".into(),
        ValueType::Date => "DATE".into(),
        ValueType::Numeric => "BIGNUMERIC".into(),
        ValueType::Time => "TIME".into(),
        ValueType::Uuid | ValueType::Other => "STRING".into(),
        ValueType::Json => "JSON".into(),
        ValueType::Binary => "BYTES".into(),
        ValueType::Timestamp => "DATETIME".into(),
    }
}

fn numeric(precision: u8, scale: u8) -> &'static str {
    if scale <= 9 && precision.saturating_sub(scale) <= 29 { "NUMERIC" } else { "BIGNUMERIC" }
}

fn token(value: Expr, value_type: ValueType) -> Expr {
    match value_type {
        ValueType::Text(_) => standard::text_token(call!("BYTE_LENGTH", &value).cast("STRING"), value),
        ValueType::Boolean => standard::boolean_token(value),
        ValueType::Decimal { scale, .. } => call!("FORMAT", Expr::atom(format!("'%.{scale}f'")), value),
        ValueType::Date => call!("FORMAT_DATE", "'%E4Y-%m-%d'", value),
        ValueType::Timestamp => call!("FORMAT_DATETIME", "'%E4Y-%m-%d %H:%M:%E6S'", value),
        _ => value.cast("STRING"),
    }
}

/// Two transactions that only insert do not clash, so each updates the one row of a table beside the dimension.
/// In a session, an error that nothing handles would leave the transaction open.
fn transaction(body: &Body) -> Sql {
    let variables = body.variables.iter().map(|it| {
        sql![format!("DECLARE {} {} DEFAULT ", it.name, type_name(it.value_type)), it.value.clone(), ";"]
    });
    let has_counts = !body.counts.is_empty();
    let declarations = lines([
        lines(variables),
        sql![has_counts.then(|| format!("DECLARE {} INT64;", body.counts.join(", ")))],
        format!("CREATE TABLE IF NOT EXISTS {} AS SELECT 0 AS loads;", body.lock_table).into(),
    ]);
    let lock = format!("UPDATE {} SET loads = loads + 1 WHERE TRUE;", body.lock_table);
    let start =
        ["BEGIN TRANSACTION;".into(), comment("Any other load of this table is cancelled"), lock.into()];
    let statements = paragraphs([lines(start), body.statements.clone(), "COMMIT TRANSACTION;".into()]);
    let block = lines([
        sql!["BEGIN", indented(statements)],
        sql!["EXCEPTION WHEN ERROR THEN", indented(lines(["ROLLBACK TRANSACTION;", "RAISE;"]))],
        "END;".into(),
    ]);
    let report = has_counts.then(|| sql![Select::new(&body.counts), ";"]);
    paragraphs([
        declarations,
        body.before.clone(),
        block,
        lines([body.after.clone(), body.drops.clone(), report.into()]),
    ])
}
