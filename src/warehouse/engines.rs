//! How each warehouse is read: its transaction, its catalog and its values as text.

use crate::model::{DeclaredColumn, DialectName};
use crate::value::ValueType;

/// In a query, `{table}` is the quoted name, `{qualifiers}` all of it but the last part, and `{database}` the first of three.
/// `{full}`, `{name}` and `{schema}` are texts; the last is NULL for a name that has none.
pub struct Engine {
    /// Starts the one transaction, and has times printed in UTC.
    pub begin: &'static [&'static str],
    /// For each column: its name, its type, `NO` if it refuses NULL, `identity` or `computed`, its default and
    /// its collation.
    pub columns: &'static str,
    /// For each column of each unique key: the key, the column, and `1` if it is the primary key.
    pub unique: Option<&'static str>,
    /// A plan whose first line has `rows=`, where that is quicker than counting.
    pub estimate: Option<&'static str>,
    /// A quoted column in a form whose text says all about it.
    pub readable: fn(String, &DeclaredColumn) -> String,
}

impl Engine {
    pub fn of(dialect: DialectName) -> &'static Self {
        match dialect {
            DialectName::Postgres => &POSTGRES,
            DialectName::DuckDb => &DUCKDB,
            DialectName::Sqlite => &SQLITE,
            DialectName::SqlServer => &SQL_SERVER,
            DialectName::Fabric => &FABRIC,
            DialectName::Snowflake => &SNOWFLAKE,
            DialectName::Databricks => &DATABRICKS,
            DialectName::BigQuery => &BIGQUERY,
        }
    }
}

const PLAIN: Engine =
    Engine { begin: &[], columns: "", unique: None, estimate: None, readable: |column, _| column };

const POSTGRES: Engine = Engine {
    // Without `row_security`, a policy that would hide rows is an error.
    begin: &[
        "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
        "SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL extra_float_digits = 3; \
         SET LOCAL bytea_output = 'hex'; SET LOCAL row_security = off; SET LOCAL jit = off",
    ],
    columns: "
        SELECT a.attname,
            CASE WHEN t.typtype = 'd' THEN format_type(t.typbasetype, t.typtypmod)
                ELSE format_type(a.atttypid, a.atttypmod) END,
            CASE WHEN a.attnotnull OR t.typnotnull THEN 'NO' END,
            CASE WHEN a.attidentity <> '' THEN 'identity' WHEN a.attgenerated <> '' THEN 'computed' END,
            pg_get_expr(d.adbin, d.adrelid),
            CASE WHEN NOT c.collisdeterministic AND to_jsonb(c)::text ~ 'ks-level[12]|=primary|=secondary' THEN 'ci' END
        FROM pg_attribute AS a
        JOIN pg_type AS t ON t.oid = a.atttypid
        LEFT JOIN pg_attrdef AS d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
        LEFT JOIN pg_collation AS c ON c.oid = a.attcollation
        WHERE a.attrelid = CAST({full} AS regclass) AND a.attnum > 0 AND NOT a.attisdropped",
    unique: Some(
        "SELECT i.indexrelid, a.attname, CAST(i.indisprimary AS integer)
        FROM pg_index AS i
        CROSS JOIN unnest(i.indkey) WITH ORDINALITY AS k(number, place)
        JOIN pg_attribute AS a ON a.attrelid = i.indrelid AND a.attnum = k.number
        WHERE i.indrelid = CAST({full} AS regclass) AND i.indisunique AND k.place <= i.indnkeyatts
        ORDER BY 1, k.place",
    ),
    estimate: Some("EXPLAIN SELECT * FROM {table}"),
    readable: |column, declared| match declared.type_name.as_deref() {
        Some("money") => format!("CAST({column} AS numeric)"),
        _ => column,
    },
};

const DUCKDB: Engine = Engine {
    begin: &["BEGIN TRANSACTION READ ONLY"],
    // Only the table's own statement tells a collation.
    columns: r#"
        SELECT c.column_name, c.data_type, CASE WHEN NOT c.is_nullable THEN 'NO' END,
            CASE WHEN c.is_generated THEN 'computed' END, c.column_default,
            regexp_extract(t.sql, '[(,] ?"?' || regexp_escape(c.column_name) || '"? VARCHAR COLLATE "?([\w.]+)', 1)
        FROM duckdb_columns() AS c LEFT JOIN duckdb_tables() AS t USING (table_oid)
        WHERE c.database_name = current_database() AND lower(c.table_name) = lower({name})
            AND lower(c.schema_name) = lower(COALESCE({schema}, current_schema()))"#,
    unique: Some(
        "SELECT constraint_index, unnest(constraint_column_names), CAST(constraint_type = 'PRIMARY KEY' AS INTEGER)
        FROM duckdb_constraints()
        WHERE constraint_type IN ('PRIMARY KEY', 'UNIQUE') AND lower(table_name) = lower({name})
            AND lower(schema_name) = lower(COALESCE({schema}, current_schema()))",
    ),
    readable: |column, declared| match declared.value_type {
        Some(ValueType::Binary) => format!("'0x' || lower(hex({column}))"),
        // The command line would drop the character without a word.
        Some(ValueType::Text(_)) => {
            format!("CASE WHEN contains({column}, chr(0)) THEN error('a text holds a NUL') ELSE {column} END")
        }
        _ => format!("CAST({column} AS VARCHAR)"),
    },
    ..PLAIN
};

const SQLITE: Engine = Engine {
    begin: &["PRAGMA query_only = 1", "BEGIN"],
    columns: "
        SELECT name, type, CASE WHEN \"notnull\" THEN 'NO' END,
            CASE WHEN hidden > 1 THEN 'computed'
                WHEN pk AND lower(type) = 'integer' AND MAX(pk) OVER () = 1 THEN 'identity' END,
            dflt_value, NULL
        FROM pragma_table_xinfo({name})",
    unique: Some(
        "SELECT '', name, 1 FROM pragma_table_info({name}) WHERE pk
        UNION ALL
        SELECT i.name, c.name, 0 FROM pragma_index_list({name}) AS i JOIN pragma_index_info(i.name) AS c
        WHERE i.\"unique\" AND i.origin <> 'pk'",
    ),
    // SQLite prints a float with fifteen digits, and its driver a blob in a form of its own.
    readable: |column, _| {
        format!(
            "CASE typeof({column}) WHEN 'blob' THEN '0x' || lower(hex({column})) WHEN 'real' THEN quote({column}) \
             ELSE CAST({column} AS TEXT) END"
        )
    },
    ..PLAIN
};

const SQL_SERVER: Engine = Engine {
    // A lower level than SNAPSHOT would give no common point in time, and a higher one would block the load.
    begin: &[
        "IF EXISTS (SELECT 1 FROM sys.databases WHERE database_id = DB_ID() AND snapshot_isolation_state = 1) \
         SET TRANSACTION ISOLATION LEVEL SNAPSHOT",
        "BEGIN TRANSACTION",
    ],
    columns: "
        SELECT c.name,
            t.name + CASE
                WHEN t.name IN ('varchar', 'nvarchar', 'varbinary') AND c.max_length = -1 THEN '(max)'
                WHEN t.name IN ('varchar', 'char', 'varbinary', 'binary') THEN CONCAT('(', c.max_length, ')')
                WHEN t.name IN ('nvarchar', 'nchar') THEN CONCAT('(', c.max_length / 2, ')')
                WHEN t.name IN ('decimal', 'numeric') THEN CONCAT('(', c.precision, ',', c.scale, ')')
                WHEN t.name IN ('datetime2', 'datetimeoffset', 'time') THEN CONCAT('(', c.scale, ')')
                ELSE '' END,
            CASE WHEN c.is_nullable = 0 THEN 'NO' END,
            CASE WHEN c.is_identity = 1 THEN 'identity' WHEN c.is_computed = 1 THEN 'computed' END,
            CASE WHEN c.default_object_id <> 0 THEN COALESCE(d.definition, 'hidden') END,
            c.collation_name
        FROM {database}sys.columns AS c
        JOIN {database}sys.types AS t
            ON t.user_type_id = CASE WHEN c.system_type_id = 240 THEN c.user_type_id ELSE c.system_type_id END
        LEFT JOIN {database}sys.default_constraints AS d ON d.object_id = c.default_object_id
        WHERE c.object_id = OBJECT_ID({full})",
    unique: Some(
        "SELECT i.index_id, c.name, CAST(i.is_primary_key AS INT)
        FROM {database}sys.indexes AS i
        JOIN {database}sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id
        JOIN {database}sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
        WHERE i.object_id = OBJECT_ID({full}) AND i.is_unique = 1 AND k.key_ordinal > 0
        ORDER BY i.index_id, k.key_ordinal",
    ),
    readable: |column, declared| match declared.value_type {
        Some(ValueType::Other) => format!("CAST({column} AS NVARCHAR(MAX))"),
        _ => column,
    },
    ..PLAIN
};

/// Each of its transactions sees one point in time.
const FABRIC: Engine = Engine { begin: &["BEGIN TRANSACTION"], unique: None, ..SQL_SERVER };

const SNOWFLAKE: Engine = Engine {
    begin: &["ALTER SESSION SET TIMEZONE = 'UTC'"],
    columns: "
        SELECT column_name,
            CASE WHEN data_type = 'TEXT' THEN 'VARCHAR'
                    || IFF(character_maximum_length < 16777216, '(' || character_maximum_length || ')', '')
                WHEN data_type = 'NUMBER' THEN 'NUMBER(' || numeric_precision || ',' || numeric_scale || ')'
                WHEN data_type LIKE 'TIMESTAMP%' THEN data_type || '(' || datetime_precision || ')'
                ELSE data_type END,
            is_nullable, IFF(is_identity = 'YES', 'identity', NULL), column_default, collation_name
        FROM {database}information_schema.columns
        WHERE UPPER(table_name) = UPPER({name}) AND UPPER(table_schema) = UPPER(COALESCE({schema}, CURRENT_SCHEMA()))",
    readable: |column, declared| match declared.is_zoned {
        true => format!("CAST(CONVERT_TIMEZONE('UTC', {column}) AS TIMESTAMP_NTZ)"),
        false => column,
    },
    ..PLAIN
};

const DATABRICKS: Engine = Engine {
    begin: &["SET TIME ZONE 'UTC'"],
    columns: "
        SELECT column_name, full_data_type, is_nullable, CASE WHEN is_identity = 'YES' THEN 'identity' END,
            column_default, CASE WHEN full_data_type LIKE '% collate %' THEN full_data_type END
        FROM {database}information_schema.columns
        WHERE table_name = lower({name}) AND table_schema = lower(COALESCE({schema}, current_schema()))",
    ..PLAIN
};

const BIGQUERY: Engine = Engine {
    columns: "
        SELECT column_name, data_type, is_nullable, CAST(NULL AS STRING), column_default, collation_name
        FROM {qualifiers}INFORMATION_SCHEMA.COLUMNS WHERE table_name = {name}",
    readable: |column, declared| match declared.value_type {
        Some(ValueType::Json | ValueType::Other) => format!("TO_JSON_STRING({column})"),
        _ => column,
    },
    ..PLAIN
};
