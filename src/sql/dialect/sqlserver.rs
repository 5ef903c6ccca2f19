//! SQL Server 2016 and later, and Azure SQL. Hashes need the UTF-8 collations of 2019.

use itertools::Itertools;

use super::description::{
    Catalogued, Dialect, Hash, Identity, Index, Indexes, Merge, Padding, Statements, Tables, Temporary, Text,
    Time, Types, UpdateStyle, Values,
};
use super::shell::{Body, Shell};
use super::standard;
use crate::model::{Clock, Grain, Limit};
use crate::sql::syntax::{Expr, Select, Sql, call, indented, lines, list, not, paragraphs, sql, union_all};
use crate::value::ValueType;

const BINARY: &str = "Latin1_General_BIN2";
pub const UTF8: &str = "Latin1_General_100_BIN2_UTF8";
const LONGEST_NVARCHAR: u32 = 4000;
/// The 900 bytes that any index can hold.
const USUAL_KEY: u32 = 450;

/// A filtered index refuses writes without these, and some clients start with them off.
const SETTINGS: [&str; 2] = [
    "SET ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT, CONCAT_NULL_YIELDS_NULL, QUOTED_IDENTIFIER ON;",
    "SET NUMERIC_ROUNDABORT OFF;",
];

pub const SQL_SERVER: Dialect = Dialect {
    title: "SQL Server",
    verified: "executed on a stand-in in the tests, never on a server",
    load_notes: &[],
    // A client takes a line that reads GO for the end of a batch, wherever it stands.
    quote: |name| format!("[{}]", name.replace(']', "]]").lines().join(" ")),
    system_columns: &[],
    type_name,
    types: Types {
        native: "varchar,nvarchar,char,nchar,decimal,numeric,money,smallmoney,bigint,int,smallint,tinyint,real,float,bit,\
            time,datetime,datetime2,smalldatetime,datetimeoffset,uniqueidentifier,binary,varbinary",
        zoned: "DATETIMEOFFSET(6)",
    },
    values: Values {
        // A filtered index refuses a national literal for a flag in a CHAR column.
        literal: |value_type, text| literal(value_type, text, if text.is_ascii() { "" } else { "N" }),
        booleans: ["0", "1"],
        differs: |a, b| call!("COALESCE", call!("NULLIF", &a, &b), call!("NULLIF", b, a)).is_not_null(),
        descending: "DESC",
        // A UUID sorts by its last bytes first.
        sortable: |value, of| {
            if of == ValueType::Uuid { value.cast("CHAR(36)").collate(BINARY) } else { value }
        },
        by_value: |value, of| match of {
            ValueType::Uuid => value.cast("UNIQUEIDENTIFIER"),
            // It pads two binary values with zeros to compare them.
            ValueType::Binary => value.infix("+", "0x01"),
            _ => value.cast("NVARCHAR(MAX)").collate(BINARY),
        },
        compares_json: false,
        parse_json: |text| text,
        new_uuid: "NEWID()",
        ..standard::VALUES
    },
    text: Text {
        comparable: |text| Expr::from("N''").infix("+", text).collate(BINARY),
        grouped: None,
        padding: Some(PADDING),
        differs: |stored, incoming, length| {
            let fits = length.is_some_and(|length| length < LONGEST_NVARCHAR);
            let bars = if fits { ["N'|'", "'|'"] } else { ["CAST(N'|' AS NVARCHAR(MAX))"; 2] };
            differs(stored, incoming, bars, BINARY)
        },
        equals: |stored, incoming| equals(stored, incoming, "N'|'", &PADDING),
        trim: |text| call!("LTRIM", call!("RTRIM", text)),
        lowers_letter_by_letter: true,
        ..standard::TEXT
    },
    time: Time {
        now: |clock| if clock == Clock::Utc { call!("SYSUTCDATETIME") } else { call!("SYSDATETIME") },
        timestamp_type: |decimals| format!("DATETIME2({decimals})"),
        staged: |time| call!("SWITCHOFFSET", time, "0").cast("DATETIME2(6)"),
        widened: |time| call!("SWITCHOFFSET", time, "0").cast("DATETIME2(6)"),
        // No comparison depends on the session.
        in_utc: |time| time,
        cut,
        day_number: standard::day_number,
        numbered_day: |number| Expr::call("DATEFROMPARTS", standard::day_parts(number)),
        after_epoch: |millis| {
            // DATEADD counts in an int.
            let rest = millis.clone().product("%", "86400000");
            let days = millis.infix("-", &rest).product("/", "86400000");
            let day =
                call!("DATEADD", "DAY", days.cast("INT"), Expr::from("'1970-01-01'").cast("DATETIME2(6)"));
            call!("DATEADD", "MILLISECOND", rest, day)
        },
        // A filtered index refuses a constant of a finer type than its column's.
        declared: |time, declared| {
            if declared.limit == Some(Limit::Ticks) { time.cast("DATETIME") } else { time }
        },
        unzoned: |time| time,
        step_back: standard::step_back_by_dateadd,
    },
    hash: Hash {
        column_type: "CHAR(64)",
        // CONVERT encodes by its input's collation.
        encode: Some(|text| call!("CONVERT", "VARCHAR(MAX)", text.cast("NVARCHAR(MAX)").collate(UTF8))),
        token: |value, value_type| match value_type {
            ValueType::Text(_) => text_token(value),
            _ => plain_token(value, value_type),
        },
        coalesce: "ISNULL",
        concatenate: "+",
        // `+` cuts its result at 8,000 bytes until it meets a MAX.
        start: Some(|| Expr::from("''").cast("VARCHAR(MAX)").collate(UTF8)),
        sha256: ["LOWER(CONVERT(CHAR(64), HASHBYTES('SHA2_256',", "), 2))"],
        uuid_text: |uuid| call!("LOWER", uuid.cast("VARCHAR(36)")),
        unhex: |digits| call!("CONVERT", "VARBINARY(8000)", digits, "2"),
        note: Some("The hashes need SQL Server 2019 or later."),
        probe: Some("NCHAR(233) + NCHAR(26481)"),
    },
    tables: Tables {
        identity: Some(Identity {
            declaration: "IDENTITY(1, 1)",
            is_flexible: true,
            explicit_insert,
            lists_columns: true,
            other_columns: Some(other_columns),
        }),
        indexes: Some(Indexes {
            create: Some(create_index),
            drop: |index| format!("DROP INDEX IF EXISTS {} ON {}{}", index.name, index.schema, index.table),
            instant: |time| time,
            text_key: Some((USUAL_KEY, LONGEST_NVARCHAR)),
            blurs_text: true,
            blocks_changes: false,
        }),
        procedure_qualifiers: 1,
        add_column: "ADD",
        rename_column: |dialect, table, old, new| {
            let [old, new] = [&format!("{table}.{}", dialect.identifier(old)), new].map(national_string);
            format!("EXEC sp_rename {old}, {new}, 'COLUMN'")
        },
        retype: |it| {
            format!("{} {} {}", it.column, it.type_name, if it.is_required { "NOT NULL" } else { "NULL" })
        },
        create_as: None,
        cascades: Some(cascades),
        is_missing: Some(|table| object_id(table).is_null()),
        ..standard::TABLES
    },
    statements: Statements {
        temporary_prefix: "#",
        temporary: Temporary::SelectInto,
        drops_at_once: true,
        update: UpdateStyle::Join,
        with_precedes_insert: true,
        merge_hint: " WITH (HOLDLOCK)",
        compile_late: Some(|statements| {
            indented(statements)
                .as_string(|code| format!("EXEC sp_executesql N'{}\n';", code.replace('\'', "''")))
        }),
        ..standard::STATEMENTS
    },
    script: Shell { wrap: |body| lines([settings(), transaction(body, lock(body))]), ..SHELL },
    procedure: Ok(Shell {
        argument_prefix: Some("@"),
        wrap: |body| {
            let procedure = procedure(body, lines([settings(), transaction(body, lock(body))]));
            paragraphs([lines(["SET ANSI_NULLS, QUOTED_IDENTIFIER ON;", "GO"]), procedure])
        },
        ..SHELL
    }),
    merge: Ok(Merge::Output { obstacles }),
};

/// Even a binary collation pads with spaces, so a text gets a bar at its end.
pub const PADDING: Padding = Padding {
    exact: |text| text.infix("+", Expr::from("N'|'").collate(BINARY)),
    length: |text| call!("DATALENGTH", text),
    // CONCAT takes 254 arguments.
    lengths: |lengths| {
        let listed = |lengths: &[Expr]| {
            Expr::call("CONCAT", lengths.iter().map(|length| Expr::atom(sql![length.clone(), ", ','"])))
        };
        lengths.chunks(100).map(listed).reduce(|a, b| a.infix("+", b)).unwrap_or("''".into())
    },
};

pub const SHELL: Shell = Shell {
    variable: |name| Expr::atom(format!("@{name}")),
    argument_prefix: None,
    guards: |guards| {
        standard::each_guard(guards, |failure, found| {
            sql!["IF ", found, sql![Sql::gap(), "THROW 50000, ", failure, ", 1"].nest().group()]
        })
    },
    count: Some(|name| format!("DECLARE {} INT = @@ROWCOUNT;", counter(name))),
    wrap: |body| transaction(body, Sql::default()),
};

pub fn type_name(value_type: ValueType) -> String {
    match value_type {
        ValueType::Text(Some(length @ ..=LONGEST_NVARCHAR)) => format!("NVARCHAR({length})"),
        ValueType::Text(_) => "NVARCHAR(MAX)".into(),
        ValueType::Integer => "BIGINT".into(),
        ValueType::Decimal { precision, scale } => format!("DECIMAL({precision},{scale})"),
        ValueType::Float => "FLOAT".into(),
        ValueType::Boolean => "BIT".into(),
        ValueType::Date => "DATE".into(),
        ValueType::Numeric => "DECIMAL(38,18)".into(),
        ValueType::Time => "TIME(6)".into(),
        ValueType::Uuid => "UNIQUEIDENTIFIER".into(),
        ValueType::Json | ValueType::Other => "NVARCHAR(MAX)".into(),
        ValueType::Binary => "VARBINARY(MAX)".into(),
        ValueType::Timestamp => "DATETIME2(6)".into(),
    }
}

/// A bare string would be read as a `DATETIME`, by the session's language.
pub fn literal(value_type: ValueType, text: &str, national: &str) -> Expr {
    match value_type {
        // sqlcmd would take `$(` for a variable.
        ValueType::Text(_) => match text.split_once("$(") {
            Some((before, after)) => {
                let rest = literal(value_type, &format!("({after}"), national);
                literal(value_type, before, national).infix("+", "CHAR(36)").infix("+", rest)
            }
            None => standard::string(text, "CHAR", "+", national),
        },
        ValueType::Date | ValueType::Timestamp => {
            Expr::atom(format!("'{}'", value_type.display(text))).cast(&type_name(value_type))
        }
        // Without an exponent it would be a decimal, which holds only 38 digits.
        ValueType::Float if !text.contains(['e', 'E']) => Expr::atom(format!("{text}E0")),
        _ => Expr::atom(text),
    }
}

/// For an argument of a procedure, which cannot be an expression.
fn national_string(text: &str) -> String {
    format!("N'{}'", text.replace('\'', "''"))
}

pub fn differs(stored: Expr, incoming: Expr, bars: [&'static str; 2], collation: &str) -> Expr {
    let barred = |text: Expr, bar| call!("ISNULL", text.infix("+", bar), "''");
    barred(stored, bars[0]).is("<>", barred(incoming, bars[1]).collate(collation))
}

pub fn equals(stored: Expr, incoming: Expr, bar: &'static str, padding: &Padding) -> Vec<Expr> {
    let exactly = stored.clone().infix("+", bar).equals((padding.exact)(incoming.clone()));
    vec![stored.equals(incoming.collate("DATABASE_DEFAULT")), exactly]
}

/// A cast would round, so the time goes through its text.
fn cut(value: Expr, of: ValueType, grain: Grain) -> Expr {
    let timestamp = type_name(ValueType::Timestamp);
    standard::cut(value, of, grain, &timestamp, |value| {
        call!("CONVERT", Expr::atom(format!("CHAR({})", grain.width())), value, "121").cast(&timestamp)
    })
}

pub fn text_token(text: Expr) -> Expr {
    call!("CONCAT", call!("DATALENGTH", &text), "':'").infix("+", text)
}

pub fn plain_token(value: Expr, value_type: ValueType) -> Expr {
    match value_type {
        ValueType::Date => call!("CONVERT", "VARCHAR(10)", value, "23"),
        ValueType::Timestamp => call!("CONVERT", "VARCHAR(26)", value.cast("DATETIME2(6)"), "121"),
        ValueType::Decimal { scale, .. } => value.cast(&format!("DECIMAL(38,{scale})")).cast("VARCHAR(42)"),
        _ => value.cast("VARCHAR(20)"),
    }
}

pub fn explicit_insert(table: &str, insert: Sql) -> Sql {
    let switch = |state| format!("SET IDENTITY_INSERT {table} {state}");
    Sql::join([switch("ON").into(), insert, switch("OFF").into()], &sql![";", Sql::newline()])
}

/// The filter's column is part of the key too: without it a MERGE can report a false duplicate.
fn create_index(index: &Index) -> Sql {
    let columns = index.columns.iter().chain(&index.marker).cloned().collect_vec();
    let create =
        standard::create_index(index, &index.name, &format!("{}{}", index.schema, index.table), &columns);
    lines([sql![(!index.conditions.is_empty()).then(|| lines(SETTINGS))], create])
}

/// The catalog views are those of the table's own database.
fn catalog(table: &[String], view: &str) -> String {
    if let [database, _, _] = table { format!("{database}.sys.{view}") } else { format!("sys.{view}") }
}

fn object_id(table: &str) -> Expr {
    call!("OBJECT_ID", literal(ValueType::TEXT, table, "N"))
}

fn other_columns(Catalogued { quoted_parts: table, .. }: &Catalogued, names: &[String]) -> Select {
    let is_named =
        Expr::from("COL.name").is_among(names.iter().map(|it| literal(ValueType::TEXT, it, "N")).collect());
    let is_other = [Expr::from("COL.object_id").equals(object_id(&table.join("."))), not(is_named)];
    Select::one().from(catalog(table, "columns"), "COL").filter(is_other)
}

fn cascades(table: &Catalogued, others: &[Catalogued]) -> Select {
    let id = |table: &Catalogued| object_id(&table.quoted_parts.join("."));
    let acts = Expr::from("FK.delete_referential_action").is("<>", "0");
    Select::one()
        .from(catalog(&table.quoted_parts, "foreign_keys"), "FK")
        .filter([Expr::from("FK.referenced_object_id").equals(id(table)), acts])
        .filter(standard::is_none_of("FK.parent_object_id", others.iter().map(id).collect()))
}

fn obstacles(table: &[String]) -> Sql {
    let id = object_id(&table.join("."));
    let is_related =
        id.clone().is_among(vec!["FK.parent_object_id".into(), "FK.referenced_object_id".into()]);
    let is_triggered = [Expr::from("TR.parent_id").equals(id), Expr::from("TR.is_disabled").equals("0")];
    union_all(
        Select::one().from(catalog(table, "foreign_keys"), "FK").filter([is_related]),
        Select::one().from(catalog(table, "triggers"), "TR").filter(is_triggered),
    )
}

fn counter(name: &str) -> String {
    format!("@{}", name.replace("rows_", ""))
}

fn settings() -> Sql {
    lines(["SET NOCOUNT, XACT_ABORT ON;"].into_iter().chain(SETTINGS))
}

fn lock(body: &Body) -> Sql {
    let resource = national_string(&format!("scdtui {}", body.table.to_lowercase()));
    lines([
        "DECLARE @lock INT; -- Wait for any other load of this table".to_owned(),
        format!("EXEC @lock = sp_getapplock @Resource = {resource}, @LockMode = 'Exclusive';"),
        "IF @lock < 0 THROW 50000, 'locked: another load of this table is running', 1;".into(),
    ])
}

/// The clock is read after the lock, so a load that waited is not dated before the one it waited for.
pub fn transaction(body: &Body, lock: Sql) -> Sql {
    let variables = body.variables.iter().map(|it| {
        sql![format!("DECLARE @{} {} = ", it.name, type_name(it.value_type)), it.value.clone(), ";"]
    });
    let counts = body.counts.iter().map(|name| format!("{} AS {name}", counter(name)));
    let report = (!body.counts.is_empty()).then(|| sql![Select::new([list(counts).group()]).compact(), ";"]);
    let statements = paragraphs([
        lines(["BEGIN TRANSACTION;".into(), lock, lines(variables)]),
        body.statements.clone(),
        lines([body.drops.clone(), "COMMIT TRANSACTION;".into(), report.into()]),
    ]);
    let attempt = lines([
        sql!["BEGIN TRY", indented(statements)],
        "END TRY".into(),
        sql!["BEGIN CATCH", indented(lines(["IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION;", "THROW;"]))],
        "END CATCH;".into(),
    ]);
    paragraphs([body.before.clone(), attempt, body.after.clone()])
}

pub fn procedure(body: &Body, statements: Sql) -> Sql {
    let head = sql![
        "CREATE OR ALTER PROCEDURE ",
        &body.procedure,
        " ",
        &body.parameters,
        "@load_time DATETIME2(6) = NULL AS"
    ];
    lines([head, sql!["BEGIN", indented(statements)], "END;".into()])
}
