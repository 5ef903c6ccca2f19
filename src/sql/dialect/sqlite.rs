//! SQLite, which also runs the preview. Decimals, dates, timestamps and JSON are their canonical text.

use super::description::{Catalogued, Dialect, Hash, Indexes, Statements, Tables, Text, Time, Types, Values};
use super::shell::{Body, Guard, Shell};
use super::standard;
use crate::model::{Clock, Grain};
use crate::sql::syntax::{
    Expr, Select, Sql, bracketed, call, choose, exists, lines, paragraphs, quoted, sql, stacked,
};
use crate::value::ValueType;

pub const SQLITE: Dialect = Dialect {
    title: "SQLite",
    verified: "executed by every preview",
    load_notes: &[],
    quote: |name| quoted(name, '"'),
    system_columns: &[],
    type_name: |value_type| match value_type {
        ValueType::Integer | ValueType::Boolean => "INTEGER".into(),
        ValueType::Float => "REAL".into(),
        ValueType::Binary => "BLOB".into(),
        _ => "TEXT".into(),
    },
    types: Types { native: "", zoned: "TEXT" },
    values: Values {
        literal: |value_type, text| match value_type {
            ValueType::Integer | ValueType::Float => Expr::atom(text),
            _ => standard::string(text, "char", "||", ""),
        },
        booleans: ["0", "1"],
        differs: |a, b| a.is("IS NOT", b),
        matches: |a, b, _| a.is("IS", b),
        sortable,
        descending: "DESC",
        round: |value, _, _| value,
        parse_json: |text| text,
        new_uuid: NEW_UUID,
        ..standard::VALUES
    },
    text: Text {
        comparable,
        grouped: None,
        padding: None,
        differs: |stored, incoming, _| stored.is("IS NOT", comparable(incoming)),
        equals: |stored, incoming| vec![stored.equals(comparable(incoming))],
        trim: |text| call!("TRIM", text),
        needs_unicode: Some(|text| text.is("GLOB", "'*[^' || char(1) || '-~]*'")),
        ..standard::TEXT
    },
    time: Time {
        now: |clock| match clock {
            Clock::Utc => call!("strftime", MICROSECONDS, "'now'"),
            Clock::Local => call!("strftime", MICROSECONDS, "'now'", "'localtime'"),
        },
        timestamp_type: |_| "TEXT".into(),
        staged: |time| time,
        widened: |time| {
            let rest =
                call!("substr", "'0000-00-00 00:00:00.000000'", call!("length", &time).infix("+", "1"));
            call!("replace", time, "'T'", "' '").infix("||", rest)
        },
        in_utc: |time| time,
        cut,
        day_number: |time| call!("replace", call!("substr", time, "1", "10"), "'-'", "''").cast("INTEGER"),
        numbered_day: |number| {
            let [year, month, day] = standard::day_parts(number);
            call!("printf", "'%04d-%02d-%02d'", year, month, day)
        },
        after_epoch: |millis| call!("strftime", MICROSECONDS, millis.product("/", "1000.0"), "'unixepoch'"),
        declared: |time, _| time,
        unzoned: |time| time,
        step_back,
    },
    hash: Hash {
        column_type: "TEXT",
        token: |value, value_type| match value_type {
            ValueType::Text(_) => standard::text_token(call!("length", value.clone().cast("BLOB")), value),
            _ => value,
        },
        sha256: ["scd_sha256(", ")"],
        note: Some(
            "Register scd_sha256(text) first: the SHA-256 of its UTF-8 bytes, as lower-case hexadecimal.",
        ),
        ..standard::HASH
    },
    tables: Tables {
        indexes: Some(Indexes {
            create: Some(|index| {
                let name = format!("{}{}", index.schema, index.name);
                standard::create_index(index, &name, &index.table, &index.columns)
            }),
            drop: standard::drop_index,
            instant: |time| time,
            text_key: None,
            blurs_text: false,
            blocks_changes: false,
        }),
        can_retype: |_, _| false,
        cascades: Some(cascades),
        ..standard::TABLES
    },
    statements: Statements {
        materialize: Some("MATERIALIZED"),
        on_conflict: " OR ROLLBACK",
        row_id: Some("_rowid_"),
        may_carry_on: true,
        ..standard::STATEMENTS
    },
    script: Shell {
        variable: standard::variable_in_table,
        argument_prefix: None,
        guards,
        count: Some(|name| format!("SELECT changes() AS {name};")),
        wrap,
    },
    procedure: Err("it has no stored procedures"),
    merge: Err("it has no MERGE"),
};

const MICROSECONDS: &str = "'%Y-%m-%d %H:%M:%f000'";

const NEW_UUID: &str = "lower(printf('%s-%s-4%.3s-%X%.3s-%s', hex(randomblob(4)), hex(randomblob(2)), \
    hex(randomblob(2)), 8 + (random() & 3), hex(randomblob(2)), hex(randomblob(6))))";

fn comparable(text: Expr) -> Expr {
    text.collate("BINARY")
}

/// A REAL has too few digits for a long sequence number, so those sort by the place of their point and then as text.
fn sortable(value: Expr, value_type: ValueType) -> Expr {
    if !matches!(value_type, ValueType::Decimal { .. } | ValueType::Numeric) {
        return value;
    }
    let by_length = call!("printf", "'%02d'", call!("instr", value.clone().infix("||", "'.'"), "'.'"))
        .infix("||", &value);
    choose(value.clone().is("<", "'0'"), value.cast("REAL"), by_length)
}

fn cut(value: Expr, value_type: ValueType, grain: Grain) -> Expr {
    let kept = || call!("substr", &value, "1", grain.width());
    match (value_type, grain) {
        (ValueType::Date, Grain::Day) => value,
        (ValueType::Date, _) => value.infix("||", "' 00:00:00.000000'"),
        (_, Grain::Microsecond) => value,
        (_, Grain::Millisecond) => kept().infix("||", "'000'"),
        (_, Grain::Second) => kept().infix("||", "'.000000'"),
        (_, Grain::Day) => kept(),
    }
}

/// Only milliseconds come several at a time.
fn step_back(time: Expr, count: i8, grain: Grain) -> Expr {
    let (sign, size) = if count < 0 { ("+", -count) } else { ("-", count) };
    let by = |amount: &str| Expr::atom(format!("'{sign}{amount}'"));
    let other_second = || call!("datetime", &time, by("1 second"));
    match grain {
        Grain::Day => call!("date", time, by("1 day")),
        Grain::Second => other_second().infix("||", "'.000000'"),
        Grain::Millisecond => {
            call!("strftime", MICROSECONDS, time, by(&format!("0.00{size} seconds")))
        }
        // SQLite's own clock arithmetic stops at milliseconds.
        Grain::Microsecond => {
            let fraction = call!("substr", &time, "21");
            let stepped = call!("printf", "'%06d'", fraction.clone().infix(sign, "1"));
            let (edge, beyond) =
                if count < 0 { ("'999999'", "'.000000'") } else { ("'000000'", "'.999999'") };
            choose(
                fraction.equals(edge),
                other_second().infix("||", beyond),
                call!("substr", &time, "1", "20").infix("||", stepped),
            )
        }
    }
}

fn cascades(table: &Catalogued, others: &[Catalogued]) -> Select {
    let name = |table: &Catalogued| standard::string(&table.bare_name, "char", "||", "").collate("NOCASE");
    let schema = if let [schema, _] = &table.quoted_parts[..] { format!("{schema}.") } else { String::new() };
    let acts = Expr::from("FK.on_delete").is_among(vec![
        "'CASCADE'".into(),
        "'SET NULL'".into(),
        "'SET DEFAULT'".into(),
    ]);
    let points_at_it = Expr::from("FK.\"table\"").equals(name(table));
    Select::one()
        .from(format!("{schema}sqlite_master"), "TAB")
        .join("JOIN", "pragma_foreign_key_list(TAB.name)", "FK", vec![points_at_it, acts])
        .filter(others.iter().map(|other| Expr::from("TAB.name").is("<>", name(other))))
}

/// A guard breaks its check, and so rolls back. That takes the temporary tables with it, which every write reads.
fn guards(guards: &[Guard]) -> Sql {
    let checks = guards.iter().map(|it| format!("CONSTRAINT \"{0}\" CHECK (code <> '{0}')", it.failure.code));
    let table = bracketed(stacked(["code TEXT".to_owned()].into_iter().chain(checks)));
    let inserts = guards.iter().map(|guard| {
        let insert = format!("INSERT OR ROLLBACK INTO scd_guard SELECT '{}' WHERE ", guard.failure.code);
        sql![insert, exists(&guard.offenders), ";"]
    });
    lines([
        sql!["CREATE TEMP TABLE scd_guard ", table, ";"],
        lines(inserts),
        "DROP TABLE temp.scd_guard;".into(),
    ])
}

fn wrap(body: &Body) -> Sql {
    let values = body.variables.iter().map(|it| {
        let value = sql![Sql::gap(), "SELECT ", it.value.clone().named("reading")].nest().group();
        sql!["CREATE TEMP TABLE ", &it.name, " AS", value, ";"]
    });
    let drops = body.variables.iter().map(|it| format!("DROP TABLE {};", it.name));
    paragraphs([
        lines(["BEGIN IMMEDIATE;".into(), lines(values)]),
        body.statements.clone(),
        lines([body.drops.clone(), lines(drops), "COMMIT;".into()]),
    ])
}
