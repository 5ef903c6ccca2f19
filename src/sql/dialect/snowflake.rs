//! Snowflake. A load is a Scripting block, because a plain script carries on after an error.

use itertools::Itertools;

use super::description::{
    Dialect, Hash, Identity, Merge, Statements, Tables, Temporary, Time, Transaction, Types, Values,
};
use super::shell::{Body, Failure, Shell};
use super::standard;
use crate::model::Clock;
use crate::sql::syntax::{Expr, Sql, call, exists, indented, lines, list, paragraphs, sql};
use crate::value::ValueType;

/// What a bare `TIMESTAMP` means depends on a setting.
const TIMESTAMP: &str = "TIMESTAMP_NTZ(6)";

pub const SNOWFLAKE: Dialect = Dialect {
    title: "Snowflake",
    verified: "executed on a stand-in in the tests, never on Snowflake",
    load_notes: &[],
    quote: |name| standard::plain_or_quoted(name, RESERVED),
    system_columns: &[],
    type_name,
    types: Types {
        native: "varchar,string,char,character,number,decimal,numeric,bigint,int,smallint,tinyint,byteint,real,double,\
            double precision,float4,float8,time,datetime,timestamp_ntz,timestamp_ltz,timestamp_tz,variant,object,\
            binary,varbinary",
        zoned: "TIMESTAMP_TZ(6)",
    },
    values: Values {
        literal: |value_type, text| match value_type {
            ValueType::Timestamp => Expr::atom(format!("'{}'", value_type.display(text))).cast(TIMESTAMP),
            _ => standard::literal(value_type, text, "", standard::escaped_string),
        },
        by_value: |value, of| match of {
            ValueType::Other => call!("TO_VARCHAR", call!("TO_VARIANT", value)),
            _ => (standard::VALUES.by_value)(value, of),
        },
        new_uuid: "UUID_STRING()",
        ..standard::VALUES
    },
    text: standard::TEXT,
    time: Time {
        now: |clock| call!(if clock == Clock::Utc { "SYSDATE" } else { "CURRENT_TIMESTAMP" }).cast(TIMESTAMP),
        timestamp_type: |decimals| format!("TIMESTAMP_NTZ({decimals})"),
        // A cast straight from a time with an offset would only drop the offset.
        staged: |time| time.cast("TIMESTAMP_LTZ").cast(TIMESTAMP),
        widened: |time| time.cast("TIMESTAMP_LTZ").cast(TIMESTAMP),
        in_utc: |time| call!("TO_TIMESTAMP_NTZ", call!("DATE_PART", "EPOCH_MICROSECOND", time), "6"),
        cut: |value, of, grain| {
            standard::cut(value, of, grain, TIMESTAMP, |it| standard::date_trunc(it, grain))
        },
        day_number: standard::day_number,
        numbered_day: |number| {
            call!("TO_DATE", call!("LPAD", number.cast("VARCHAR"), "8", "'0'"), "'YYYYMMDD'")
        },
        after_epoch: |millis| call!("TO_TIMESTAMP_NTZ", millis, "3"),
        declared: |time, _| time,
        unzoned: |time| time,
        step_back: standard::step_back_by_dateadd,
    },
    hash: Hash {
        token,
        unhex: |digits| call!("TO_BINARY", digits, "'HEX'"),
        sha256: ["SHA2(", ", 256)"],
        probe: standard::ESCAPED_PROBE,
        ..standard::HASH
    },
    tables: Tables {
        identity: Some(Identity { declaration: "AUTOINCREMENT", ..standard::IDENTITY }),
        can_retype: |old, new| match (old, new) {
            (ValueType::Decimal { scale: old, .. }, ValueType::Decimal { scale, .. }) => old == scale,
            _ => standard::is_wider(old, new),
        },
        ..standard::TABLES
    },
    statements: Statements {
        // Creating even a temporary table commits, so it is made empty and filled under the lock.
        temporary: Temporary::Declared("CREATE OR REPLACE TEMPORARY TABLE"),
        transaction: Transaction::Writes,
        ..standard::STATEMENTS
    },
    script: SCRIPT,
    procedure: Ok(Shell {
        argument_prefix: Some("p_"),
        wrap: |body| {
            let name = format!(
                "CREATE OR REPLACE PROCEDURE {}({}p_load_time TIMESTAMP_NTZ DEFAULT NULL)",
                body.procedure, body.parameters
            );
            let options = "RETURNS VARIANT LANGUAGE SQL EXECUTE AS CALLER".into();
            lines([name.into(), options, sql!["AS ", block(body), ";"]])
        },
        ..SCRIPT
    }),
    merge: Ok(Merge::Fused),
};

const SCRIPT: Shell = Shell {
    variable: |name| Expr::atom(format!(":{name}")),
    argument_prefix: None,
    guards: |guards| {
        standard::raising_branches(guards, "ELSEIF", |guard| {
            (sql!["(", exists(&guard.offenders), ")"], format!("RAISE {};", exception(guard.failure)))
        })
    },
    count: Some(|name| format!("LET {name} := SQLROWCOUNT;")),
    wrap: |body| sql!["EXECUTE IMMEDIATE ", block(body), ";"],
};

/// The words that Snowflake refuses as the plain name of a column or a table, in order.
#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "all", "alter", "and", "any", "as", "asof", "between", "by", "case", "cast", "check", "column", "connect",
    "constraint", "create", "cross", "current", "current_date", "current_time", "current_timestamp",
    "current_user", "delete", "distinct", "drop", "else", "exists", "false", "following", "for", "from", "full",
    "grant", "group", "having", "ilike", "in", "increment", "inner", "insert", "intersect", "into", "is", "join",
    "lateral", "left", "like", "localtime", "localtimestamp", "match_condition", "minus", "natural", "not",
    "null", "of", "on", "or", "order", "qualify", "regexp", "revoke", "right", "rlike", "row", "rows", "sample",
    "select", "set", "some", "start", "table", "tablesample", "then", "to", "trigger", "true", "try_cast",
    "union", "unique", "update", "using", "values", "when", "whenever", "where", "window", "with",
];

fn type_name(value_type: ValueType) -> String {
    match value_type {
        ValueType::Text(length) => standard::sized("VARCHAR", length),
        ValueType::Integer => "BIGINT".into(),
        ValueType::Decimal { precision, scale } => format!("NUMBER({precision},{scale})"),
        ValueType::Float => "FLOAT".into(),
        ValueType::Boolean => "BOOLEAN".into(),
        ValueType::Date => "DATE".into(),
        ValueType::Numeric => "NUMBER(38,18)".into(),
        ValueType::Time => "TIME(6)".into(),
        ValueType::Uuid => "VARCHAR(36)".into(),
        ValueType::Json => "VARIANT".into(),
        ValueType::Binary => "BINARY".into(),
        ValueType::Other => "VARCHAR".into(),
        ValueType::Timestamp => TIMESTAMP.into(),
    }
}

fn token(value: Expr, value_type: ValueType) -> Expr {
    match value_type {
        ValueType::Text(_) => {
            standard::text_token(call!("OCTET_LENGTH", call!("TO_BINARY", &value, "'UTF-8'")), value)
        }
        ValueType::Boolean => standard::boolean_token(value),
        ValueType::Decimal { scale, .. } => value.cast(&format!("NUMBER(38,{scale})")).cast("VARCHAR"),
        ValueType::Date => call!("TO_VARCHAR", value.cast("DATE"), "'YYYY-MM-DD'"),
        ValueType::Timestamp => call!("TO_VARCHAR", value.cast(TIMESTAMP), "'YYYY-MM-DD HH24:MI:SS.FF6'"),
        _ => call!("TO_VARCHAR", value),
    }
}

fn exception(failure: Failure) -> String {
    failure.code.replace('-', "_")
}

/// The temporary tables go with the session, or with the next load.
fn block(body: &Body) -> Sql {
    let declare = |(number, &failure): (u32, &Failure)| {
        format!("{} EXCEPTION (-{number}, '{failure}');", exception(failure))
    };
    let exceptions = lines((20_001..).zip(&body.failures).map(declare));
    let [set_zone, unset_zone] =
        standard::in_utc(body, "ALTER SESSION SET TIMEZONE = 'UTC';", "ALTER SESSION UNSET TIMEZONE;");
    let values = body.variables.iter().map(|it| sql!["LET ", &it.name, " := ", it.value.clone(), ";"]);
    let start = [
        "BEGIN TRANSACTION;".into(),
        format!(
            "UPDATE {0} SET {1} = {1} WHERE FALSE; -- Takes the lock, so any other load waits",
            body.table, body.key
        )
        .into(),
        lines(values),
        set_zone,
    ];
    let counts = body.counts.iter().map(|name| format!("'{name}', {name}")).collect_vec();
    let report = (!counts.is_empty())
        .then(|| sql!["RETURN ", call!("OBJECT_CONSTRUCT", Expr::atom(list(counts).group())), ";"]);
    let end = ["COMMIT;".into(), body.after.clone(), unset_zone.clone(), report.into()];
    let statements = paragraphs([body.before.clone(), lines(start), body.statements.clone(), lines(end)]);
    let code = lines([
        sql![(!exceptions.is_empty()).then(|| sql!["DECLARE", indented(exceptions)])],
        sql!["BEGIN", indented(statements)],
        sql!["EXCEPTION WHEN OTHER THEN", indented(lines(["ROLLBACK;".into(), unset_zone, "RAISE;".into()]))],
        "END;".into(),
    ]);
    match code.holds("$$") {
        true => code.as_string(|code| format!("'\n{}\n'", code.replace('\\', r"\\").replace('\'', "''"))),
        false => lines(["$$".into(), code, "$$".into()]),
    }
}
