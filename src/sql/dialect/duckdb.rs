//! DuckDB 2.0 and later.

use super::description::{
    Dialect, Hash, Indexes, Merge, Staging, Statements, Tables, Temporary, Text, Time, Types, Values,
};
use super::shell::{Body, Shell};
use super::standard;
use crate::model::Clock;
use crate::sql::syntax::{Expr, Select, Sql, call, choose, comment, exists, lines, paragraphs, quoted, sql};
use crate::value::ValueType;

pub const DUCKDB: Dialect = Dialect {
    title: "DuckDB",
    verified: "executed in the tests",
    load_notes: &[],
    quote: |name| quoted(name, '"'),
    system_columns: &[],
    type_name: |value_type| match value_type {
        ValueType::Text(_) => "VARCHAR".into(),
        ValueType::Integer => "BIGINT".into(),
        ValueType::Decimal { precision, scale } => format!("DECIMAL({precision},{scale})"),
        ValueType::Float => "DOUBLE".into(),
        ValueType::Boolean => "BOOLEAN".into(),
        ValueType::Date => "DATE".into(),
        ValueType::Numeric => "DECIMAL(38,18)".into(),
        ValueType::Time => "TIME".into(),
        ValueType::Uuid => "UUID".into(),
        ValueType::Json => "JSON".into(),
        ValueType::Binary => "BLOB".into(),
        ValueType::Other => "VARCHAR".into(),
        ValueType::Timestamp => "TIMESTAMP".into(),
    },
    types: Types {
        native: "varchar,char,bpchar,string,decimal,numeric,bigint,int8,int,int4,smallint,int2,tinyint,int1,hugeint,ubigint,\
            uinteger,usmallint,utinyint,real,float4,float8,double,bool,datetime,timestamp,timestamp_s,timestamp_ms,\
            timestamp_ns,timestamp with time zone,blob,bytea",
        zoned: "TIMESTAMPTZ",
    },
    values: Values { by_value, parse_json: |text| text.cast("JSON"), ..standard::VALUES },
    text: Text {
        comparable,
        differs: |stored, incoming, _| comparable(stored).is("IS DISTINCT FROM", incoming),
        equals: |stored, incoming| vec![comparable(stored).equals(incoming)],
        lowers_letter_by_letter: true,
        ..standard::TEXT
    },
    time: Time {
        now: |clock| match clock {
            Clock::Utc => call!("timezone", "'UTC'", call!("now")),
            Clock::Local => call!("current_localtimestamp"),
        },
        timestamp_type: |decimals| format!("TIMESTAMP({decimals})"),
        staged: |time| time.cast("TIMESTAMP"),
        widened: |time| time.cast("TIMESTAMP"),
        in_utc,
        cut: standard::cut_by_date_trunc,
        day_number: standard::day_number,
        numbered_day: |number| call!("strptime", call!("printf", "'%08d'", number), "'%Y%m%d'").cast("DATE"),
        after_epoch: |millis| call!("epoch_ms", millis.cast("BIGINT")),
        declared: |time, _| time,
        unzoned: |time| time,
        step_back: standard::step_back_by_interval,
    },
    // `encode` keeps the collation of the payload from passing to the hash.
    hash: Hash {
        column_type: "VARCHAR",
        token,
        uuid_text: |uuid| uuid.cast("VARCHAR"),
        sha256: ["sha256(encode(", "))"],
        ..standard::HASH
    },
    tables: Tables {
        // To update an indexed column is to delete the row, which a fact's foreign key forbids.
        indexes: Some(Indexes {
            create: None,
            drop: standard::drop_index,
            instant: |time| time,
            text_key: None,
            blurs_text: false,
            blocks_changes: true,
        }),
        ..standard::TABLES
    },
    statements: Statements {
        temporary: Temporary::Table(|name| format!("CREATE OR REPLACE TEMP TABLE {name} AS")),
        staging: Staging::View("CREATE OR REPLACE TEMP VIEW"),
        holds_referenced_rows: Some(|table| {
            let is_referenced = call!("lower", "FK.referenced_table").equals(call!("lower", table));
            exists(Select::one().from("duckdb_constraints()", "FK").filter([is_referenced]))
        }),
        ..standard::STATEMENTS
    },
    script: Shell {
        variable: |name| Expr::atom(format!("getvariable('{name}')")),
        argument_prefix: None,
        guards: |guards| {
            standard::each_guard(guards, |failure, found| {
                sql!["SELECT ", call!("error", failure), " WHERE ", found]
            })
        },
        count: None,
        wrap,
    },
    procedure: Err("it has no stored procedures"),
    merge: Ok(Merge::ThenInsert),
};

fn comparable(text: Expr) -> Expr {
    text.collate("C")
}

fn by_value(value: Expr, value_type: ValueType) -> Expr {
    match value_type {
        ValueType::Uuid => value.cast("UUID"),
        // Outside the strings, 1.0 becomes 1.
        ValueType::Json => {
            call!(
                "regexp_replace",
                call!("json_normalize", value),
                r#"'("(?:[^"\\]|\\.)*")|\.0\b'"#,
                r"'\1'",
                "'g'"
            )
        }
        ValueType::Other => comparable(value.cast("VARCHAR")),
        _ => value,
    }
}

fn in_utc(time: Expr) -> Expr {
    let is_zoned = call!("typeof", &time).equals("'TIMESTAMP WITH TIME ZONE'");
    choose(is_zoned, call!("timezone", "'UTC'", time.clone().cast("TIMESTAMPTZ")), time.cast("TIMESTAMP"))
}

fn token(value: Expr, value_type: ValueType) -> Expr {
    match value_type {
        // Texts of two collations cannot be joined.
        ValueType::Text(_) => standard::text_token(call!("strlen", &value), comparable(value)),
        ValueType::Boolean => standard::boolean_token(value),
        // A decimal with no digit before its point prints without the zero, and this one cannot be widened.
        ValueType::Decimal { scale: 38, .. } => call!("replace", value.cast("VARCHAR"), "'.'", "'0.'"),
        ValueType::Decimal { scale, .. } => value.cast(&format!("DECIMAL(38,{scale})")).cast("VARCHAR"),
        ValueType::Date => call!("strftime", value, "'%Y-%m-%d'"),
        ValueType::Timestamp => call!("strftime", value, "'%Y-%m-%d %H:%M:%S.%f'"),
        _ => value.cast("VARCHAR"),
    }
}

fn wrap(body: &Body) -> Sql {
    let [set_zone, restore_zone] = standard::in_utc(
        body,
        lines(["SET VARIABLE scd_zone = current_setting('TimeZone');", "SET TimeZone = 'UTC';"]),
        "SET TimeZone = getvariable('scd_zone');",
    );
    let values =
        body.variables.iter().map(|it| sql!["SET VARIABLE ", &it.name, " = ", it.value.clone(), ";"]);
    let start = [
        "BEGIN;".into(),
        comment("Another load of this table fails here until this one has ended"),
        format!("CREATE VIEW {} AS SELECT 1;", body.lock_table).into(),
        lines(values),
        set_zone,
    ];
    let unlock = format!("DROP VIEW {};", body.lock_table);
    let commit = lines([unlock, "COMMIT;".into()]);
    let end = match body.after.is_empty() {
        true => [body.drops.clone(), commit, restore_zone],
        false => [paragraphs([commit, body.after.clone()]), body.drops.clone(), restore_zone],
    };
    paragraphs([lines(start), body.statements.clone(), lines(end)])
}
