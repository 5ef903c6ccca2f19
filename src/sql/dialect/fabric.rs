//! Fabric Warehouse: SQL Server with UTF-8 text, and without indexes, locks or OUTPUT.

use super::description::{
    Dialect, Hash, Identity, Padding, PrimaryKey, Statements, Tables, Temporary, Text, Time, Transaction,
    Types, Values,
};
use super::shell::Shell;
use super::sqlserver::{self, SHELL, SQL_SERVER, UTF8};
use crate::sql::syntax::{Expr, Sql, call, lines};
use crate::value::ValueType;

/// `VARCHAR(n)` counts bytes, up to 8,000, and a character takes up to four.
const LONGEST_VARCHAR: u32 = 2000;

const PADDING: Padding =
    Padding { exact: |text| text.infix("+", Expr::from("'|'").collate(UTF8)), ..sqlserver::PADDING };

pub const FABRIC: Dialect = Dialect {
    title: "Fabric Warehouse",
    type_name,
    types: Types {
        native: "varchar,char,decimal,numeric,bigint,int,smallint,real,float,bit,time,datetime2,uniqueidentifier,\
            varbinary",
        zoned: "DATETIME2(6)",
    },
    values: Values {
        literal: |value_type, text| sqlserver::literal(value_type, text, ""),
        by_value: |value, of| match of {
            ValueType::Json | ValueType::Other => value.collate(UTF8),
            _ => (SQL_SERVER.values.by_value)(value, of),
        },
        ..SQL_SERVER.values
    },
    text: Text {
        comparable: |text| text.collate(UTF8),
        differs: |stored, incoming, _| sqlserver::differs(stored, incoming, ["'|'"; 2], UTF8),
        equals: |stored, incoming| sqlserver::equals(stored, incoming, "'|'", &PADDING),
        padding: Some(PADDING),
        ..SQL_SERVER.text
    },
    // Its tables hold no time with a zone, and none finer than a microsecond.
    time: Time {
        staged: |time| time,
        widened: |time| time.cast("DATETIME2(6)"),
        declared: |time, _| time,
        ..SQL_SERVER.time
    },
    hash: Hash {
        encode: None,
        token: |value, value_type| match value_type {
            ValueType::Text(Some(..LONGEST_VARCHAR)) => sqlserver::text_token(value),
            ValueType::Text(_) => {
                call!("DATALENGTH", &value).cast("VARCHAR(MAX)").infix("+", "':'").infix("+", value)
            }
            _ => sqlserver::plain_token(value, value_type),
        },
        note: None,
        probe: Some("CONVERT(VARCHAR(8), NCHAR(233) + NCHAR(26481))"),
        ..SQL_SERVER.hash
    },
    tables: Tables {
        identity: Some(Identity {
            declaration: "IDENTITY",
            is_flexible: false,
            explicit_insert: sqlserver::explicit_insert,
            lists_columns: true,
            // No query can read both the catalog and a warehouse table.
            other_columns: None,
        }),
        primary_key: PrimaryKey::Added("PRIMARY KEY NONCLUSTERED", "NOT ENFORCED"),
        indexes: None,
        cascades: None,
        can_retype: |_, _| false,
        ..SQL_SERVER.tables
    },
    statements: Statements {
        // Only a distributed temporary table can be filled from a warehouse table.
        temporary: Temporary::Table(|name| {
            format!("CREATE TABLE {name} WITH (DISTRIBUTION = ROUND_ROBIN) AS")
        }),
        inserts_by_merge: true,
        merge_hint: "",
        transaction: Transaction::Temporaries,
        ..SQL_SERVER.statements
    },
    script: SHELL,
    procedure: Ok(Shell {
        argument_prefix: Some("@"),
        wrap: |body| {
            let statements = lines(["SET NOCOUNT ON;".into(), sqlserver::transaction(body, Sql::default())]);
            sqlserver::procedure(body, statements)
        },
        ..SHELL
    }),
    merge: Err("its MERGE has no OUTPUT from which to insert the new versions"),
    ..SQL_SERVER
};

fn type_name(value_type: ValueType) -> String {
    match value_type {
        ValueType::Text(Some(length @ ..=LONGEST_VARCHAR)) => format!("VARCHAR({})", length * 4),
        ValueType::Text(_) | ValueType::Json | ValueType::Other => "VARCHAR(MAX)".into(),
        _ => sqlserver::type_name(value_type),
    }
}
