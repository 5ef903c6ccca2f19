//! PostgreSQL 15 and later. A load is a PL/pgSQL block, in a script as in a procedure.

use itertools::Itertools;

use super::description::{
    Catalogued, Dialect, Hash, Identity, Indexes, Merge, Retype, Staging, Statements, Tables, Text, Time,
    Types, Values,
};
use super::shell::{Body, Shell};
use super::standard;
use crate::model::Clock;
use crate::sql::syntax::{
    Expr, Select, Sql, call, case, comment, exists, indented, lines, paragraphs, quoted, sql,
};
use crate::value::ValueType;

/// The database's own collation tells all texts apart, and gives way to that of an indexed column.
const DEFAULT: &str = "\"default\"";
const BYTES: &str = "\"C\"";

/// For the planner, each with its reason.
const SETTINGS: [(&str, &str); 2] = [
    ("jit = off", "Compiling these expressions takes longer than it saves"),
    ("parallel_tuple_cost = 0.01", "Few members change, so parallel workers hand back few rows"),
];

pub const POSTGRES: Dialect = Dialect {
    title: "PostgreSQL",
    verified: "executed in the tests",
    load_notes: &[],
    quote: |name| standard::plain_or_quoted(name, RESERVED),
    system_columns: &["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"],
    type_name,
    types: Types {
        native: "varchar,character varying,char,character,bpchar,citext,decimal,numeric,money,bigint,int8,int,int4,smallint,\
            int2,real,float4,float8,double precision,bool,time,time without time zone,timestamp,timestamptz,\
            timestamp without time zone,timestamp with time zone,jsonb,bytea",
        zoned: "TIMESTAMPTZ",
    },
    values: Values {
        literal: |value_type, text| standard::literal(value_type, text, "TIMESTAMP", string),
        sortable: |value, of| if of.is_text() { value.collate(BYTES) } else { value },
        by_value: |value, of| match of {
            ValueType::Uuid => value.cast("UUID"),
            ValueType::Json => value.cast("JSONB"),
            ValueType::Other => value.suffixed("::text").collate(BYTES),
            _ => value,
        },
        parse_json: |text| text.cast("JSONB"),
        new_uuid: "gen_random_uuid()",
        ..standard::VALUES
    },
    text: Text {
        // The cast is for `citext`, which ignores case under any collation.
        comparable: |text| text.suffixed("::text").collate(DEFAULT),
        grouped: Some(|text| text.suffixed("::text").collate(BYTES)),
        padding: None,
        differs: |stored, incoming, _| stored.is("IS DISTINCT FROM", incoming.collate(BYTES)),
        // The planner would take a second `=` to leave hardly any rows.
        equals: |stored, incoming| {
            vec![stored.clone().equals(&incoming), call!("texteq", stored, incoming.collate(BYTES))]
        },
        trim: |text| call!("TRIM", text),
        // The database's own collation may know only ASCII.
        lower: |text| call!("LOWER", text.collate("\"und-x-icu\"")).collate(BYTES),
        ..standard::TEXT
    },
    time: Time {
        // `now()` is the start of the transaction, which is before any wait for the lock.
        now: |clock| match clock {
            Clock::Utc => "timezone('UTC', clock_timestamp())".into(),
            Clock::Local => call!("clock_timestamp").cast("TIMESTAMP"),
        },
        timestamp_type: |decimals| format!("TIMESTAMP({decimals})"),
        staged: |time| time.cast("TIMESTAMP"),
        widened: |time| time.cast("TIMESTAMP"),
        // The literal takes the type of the column, so the difference is the same with and without a zone.
        in_utc: |time| {
            let since_epoch = Expr::from("TIMESTAMP 'epoch'").infix("+", time.clone().infix("-", "'epoch'"));
            case([(call!("isfinite", &time), since_epoch)], time.cast("TIMESTAMP"))
        },
        cut: standard::cut_by_date_trunc,
        day_number: |time| call!("to_char", time, "'YYYYMMDD'").cast("INTEGER"),
        numbered_day: |number| call!("to_date", call!("to_char", number, "'FM00000000'"), "'YYYYMMDD'"),
        after_epoch: |millis| {
            Expr::from("TIMESTAMP 'epoch'").infix("+", millis.times("INTERVAL '1 millisecond'"))
        },
        declared: |time, _| time,
        unzoned: |time| time,
        step_back: standard::step_back_by_interval,
    },
    hash: Hash {
        token,
        uuid_text: |uuid| uuid.cast("TEXT"),
        unhex: |digits| call!("decode", digits, "'hex'"),
        sha256: ["encode(sha256(convert_to(", ", 'UTF8')), 'hex')"],
        ..standard::HASH
    },
    tables: Tables {
        identity: Some(Identity { is_flexible: true, ..standard::IDENTITY }),
        indexes: Some(Indexes {
            create: Some(|index| {
                let table = format!("{}{}", index.schema, index.table);
                standard::create_index(index, &index.name, &table, &index.columns)
            }),
            drop: standard::drop_index,
            instant: |time| call!("timezone", "'UTC'", time),
            text_key: None,
            blurs_text: false,
            blocks_changes: false,
        }),
        adds_at_once: true,
        retype,
        cascades: Some(cascades),
        overriding: " OVERRIDING SYSTEM VALUE",
        ..standard::TABLES
    },
    statements: Statements {
        staging: Staging::View("CREATE TEMP VIEW"),
        analyze: Some("ANALYZE"),
        ..standard::STATEMENTS
    },
    script: SCRIPT,
    procedure: Ok(Shell {
        argument_prefix: Some("p_"),
        wrap: |body| {
            let head = format!(
                "CREATE OR REPLACE PROCEDURE {}({}p_load_time TIMESTAMP DEFAULT NULL)",
                body.procedure, body.parameters
            );
            let keep_zone = standard::in_utc(
                body,
                "scd_zone TEXT := current_setting('TimeZone');",
                "PERFORM set_config('TimeZone', scd_zone, TRUE);",
            );
            let settings = SETTINGS.map(|(setting, _)| format!("SET {setting} ")).concat();
            lines([head.into(), sql!["LANGUAGE plpgsql ", settings, "AS ", block(body, keep_zone), ";"]])
        },
        ..SCRIPT
    }),
    merge: Ok(Merge::Returning { since: "17" }),
};

const SCRIPT: Shell = Shell {
    variable: standard::variable_by_name,
    argument_prefix: None,
    guards: |guards| {
        standard::raising_branches(guards, "ELSIF", |guard| {
            (exists(&guard.offenders).into(), format!("RAISE EXCEPTION '{}';", guard.failure))
        })
    },
    count: Some(|name| format!("GET DIAGNOSTICS {name} = ROW_COUNT;")),
    wrap: |body| {
        lines([
            "BEGIN;".into(),
            lines(SETTINGS.map(|(setting, why)| sql!["SET LOCAL ", setting, "; -- ", why])),
            sql!["DO ", block(body, Default::default()), ";"],
            "COMMIT;".into(),
        ])
    },
};

/// The words that PostgreSQL or PL/pgSQL refuses as a plain name, in order.
#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "all", "analyse", "analyze", "and", "any", "array", "as", "asc", "asymmetric", "authorization", "binary",
    "both", "case", "cast", "check", "collate", "collation", "column", "concurrently", "constraint", "create",
    "cross", "current_catalog", "current_date", "current_role", "current_schema", "current_time",
    "current_timestamp", "current_user", "default", "deferrable", "desc", "distinct", "do", "else", "end",
    "except", "false", "fetch", "for", "foreign", "freeze", "from", "full", "grant", "group", "having", "ilike",
    "in", "initially", "inner", "intersect", "into", "is", "isnull", "join", "lateral", "leading", "left",
    "like", "limit", "localtime", "localtimestamp", "natural", "not", "notnull", "null", "offset", "on", "only",
    "or", "order", "outer", "overlaps", "placing", "primary", "references", "returning", "right", "select",
    "session_user", "similar", "some", "symmetric", "system_user", "table", "tablesample", "then", "to",
    "trailing", "true", "union", "unique", "user", "using", "variadic", "verbose", "when", "where", "window",
    "with",
];

fn type_name(value_type: ValueType) -> String {
    match value_type {
        ValueType::Text(None) => "TEXT".into(),
        ValueType::Text(length) => standard::sized("VARCHAR", length),
        ValueType::Integer => "BIGINT".into(),
        ValueType::Decimal { precision, scale } => format!("NUMERIC({precision},{scale})"),
        ValueType::Float => "DOUBLE PRECISION".into(),
        ValueType::Boolean => "BOOLEAN".into(),
        ValueType::Date => "DATE".into(),
        ValueType::Numeric => "NUMERIC".into(),
        ValueType::Time => "TIME".into(),
        ValueType::Uuid => "UUID".into(),
        ValueType::Json => "JSONB".into(),
        ValueType::Binary => "BYTEA".into(),
        ValueType::Other => "TEXT".into(),
        ValueType::Timestamp => "TIMESTAMP(6)".into(),
    }
}

/// What a backslash means in a plain string depends on a setting.
fn string(text: &str) -> Expr {
    match text.contains(|c: char| c == '\\' || c.is_control()) {
        true => Expr::atom(format!("E{}", standard::escaped(text, '\''))),
        false => Expr::atom(quoted(text, '\'')),
    }
}

fn token(value: Expr, value_type: ValueType) -> Expr {
    match value_type {
        ValueType::Text(_) => {
            standard::text_token(call!("length", call!("convert_to", &value, "'UTF8'")), value)
        }
        ValueType::Boolean => standard::boolean_token(value),
        ValueType::Decimal { scale, .. } => value.cast(&format!("NUMERIC(38,{scale})")).cast("TEXT"),
        ValueType::Date => call!("to_char", value.cast("TIMESTAMP"), "'YYYY-MM-DD'"),
        ValueType::Timestamp => call!("to_char", value, "'YYYY-MM-DD HH24:MI:SS.US'"),
        _ => value.cast("TEXT"),
    }
}

/// Each partition of a table repeats its parent's foreign keys.
fn cascades(table: &Catalogued, others: &[Catalogued]) -> Select {
    let id = |table: &Catalogued| string(&table.quoted_parts.join(".")).cast("regclass");
    let acts = Expr::from("FK.confdeltype").is_among(vec!["'c'".into(), "'n'".into(), "'d'".into()]);
    Select::one()
        .from("pg_constraint", "FK")
        .filter([
            Expr::from("FK.confrelid").equals(id(table)),
            acts,
            Expr::from("FK.conparentid").equals("0"),
        ])
        .filter(standard::is_none_of("FK.conrelid", others.iter().map(id).collect()))
}

/// A cast to `VARCHAR(n)` would cut a longer text short without a word.
fn retype(Retype { column, value_type, type_name, .. }: &Retype) -> String {
    let using =
        if value_type.is_text() { String::new() } else { format!(" USING CAST({column} AS {type_name})") };
    format!("{column} TYPE {type_name}{using}")
}

/// The quoted block. `keep_zone` is a declaration and a statement that give the caller's zone back.
fn block(body: &Body, [save_zone, restore_zone]: [Sql; 2]) -> Sql {
    let variables = body.variables.iter().map(|it| format!("{} {};", it.name, type_name(it.value_type)));
    let counts = body.counts.iter().map(|name| format!("{name} BIGINT;"));
    let declarations = lines(variables.chain(counts).map(Sql::from).chain([save_zone]));
    let [set_zone, _] = standard::in_utc(body, "SET LOCAL TimeZone = 'UTC';", "");
    let lock = format!("LOCK TABLE {} IN SHARE ROW EXCLUSIVE MODE;", body.table);
    let values = body.variables.iter().map(|it| sql![&it.name, " := ", it.value.clone(), ";"]);
    let start = [comment("Other writers wait; readers do not"), lock.into(), lines(values), set_zone];
    let report = (!body.counts.is_empty()).then(|| {
        let message = body.counts.iter().map(|name| format!("{name} %")).join(", ");
        let counts = sql![Sql::gap(), body.counts.join(", ")].nest().group();
        sql!["RAISE NOTICE ", quoted(&message, '\''), ",", counts, ";"]
    });
    let end = lines([body.drops.clone(), restore_zone, report.into()]);
    let code = lines([
        sql![(!declarations.is_empty()).then(|| sql!["DECLARE", indented(declarations)])],
        sql!["BEGIN", indented(paragraphs([lines(start), body.statements.clone(), end]))],
        "END".into(),
    ]);
    // The tag is one that no name or literal inside holds.
    let mut tag = "$$".to_owned();
    while code.holds(&tag) {
        tag.insert(1, 'q');
    }
    lines([tag.clone().into(), code, tag.into()])
}
