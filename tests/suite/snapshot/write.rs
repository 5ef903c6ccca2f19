//! What is written reads back unchanged.

use proptest::prelude::*;
use proptest::sample::select;
use rusqlite::Connection;
use scdtui::value::{canonical, float_text};

use super::*;

const AWKWARD: [&str; 25] = [
    "Total",
    "\"Total\"",
    "a",
    "",
    " ",
    "\t",
    "NULL",
    "\\N",
    "\"NULL\"",
    "\"\"",
    "\"",
    "(3 rows affected)",
    "(1 row)",
    "---",
    "-",
    "=1+1",
    "a,b;c|d\te",
    "\r\n",
    "\r",
    " a ",
    "\u{feff}a",
    "\x1a",
    "_x000D_",
    "\u{a0}",
    "PAR1",
];

fn cell(value_type: ValueType) -> BoxedStrategy<Option<String>> {
    let typed = |pattern: &'static str| {
        pattern.prop_filter_map("no such value", move |text| canonical(value_type, &text).ok()).boxed()
    };
    let value = match value_type {
        ValueType::Text(_) => {
            prop_oneof![select(&AWKWARD[..]).prop_map(String::from), "[^\0]{0,6}", "[a\",\n ]{0,300}"].boxed()
        }
        ValueType::Integer => typed("-?[0-9]{1,18}"),
        ValueType::Decimal { scale: 3, .. } => typed(r"-?[0-9]{1,5}\.[0-9]{3}"),
        ValueType::Decimal { .. } => typed(r"-?[0-9]{1,28}\.[0-9]{10}"),
        ValueType::Float => prop_oneof![any::<f64>().prop_map(float_text), typed(r"[0-9]\.[0-9]{3}")].boxed(),
        ValueType::Boolean => typed("[01]"),
        ValueType::Date => typed("(0001|1899|1900|2026|9999)-(0[1-3]|12)-(01|28|31)"),
        ValueType::Timestamp => {
            typed(r"(0001|1900|2026|9999)-(01-01|12-31) (00:00:00|23:59:59)(\.999|\.[0-9]{6})?")
        }
        _ => unreachable!("no field has this type"),
    };
    proptest::option::weighted(0.7, value).boxed()
}

fn table() -> impl Strategy<Value = Table> {
    let decimal = |precision, scale| ValueType::Decimal { precision, scale };
    let typed = [
        ValueType::Integer,
        decimal(9, 3),
        decimal(38, 10),
        ValueType::Float,
        ValueType::Boolean,
        ValueType::Date,
        ValueType::Timestamp,
    ];
    let value_type = prop_oneof![Just(ValueType::TEXT), select(typed.to_vec())];
    let columns = proptest::collection::btree_map("[a-c]([a-c,;|\"\n é]{0,4}[a-c])?", value_type, 1..5);
    columns.prop_flat_map(|columns| {
        let fields =
            fields(&columns.iter().map(|(name, value_type)| (&name[..], *value_type)).collect::<Vec<_>>());
        let row: Vec<_> = fields.iter().map(|field| cell(field.value_type)).collect();
        let order = Just((0..fields.len()).collect::<Vec<_>>()).prop_shuffle();
        (proptest::collection::vec(row, 0..6), order).prop_map(move |(rows, order)| {
            let mut table = Table::new(fields.clone());
            table.origin.file_order = order;
            for row in rows {
                table.push(0, row.iter().map(|cell| cell.as_deref().map(str::as_bytes)));
            }
            table
        })
    })
}

proptest! {
    #[test]
    fn any_table_reads_back_unchanged(table in table()) {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a.csv", "a.tsv", "a.csv.gz", "a.sqlite", "a.xlsx"] {
            let path = folder.path().join(name);
            snapshot::write(&path, &table, "dim.Customer").unwrap();
            let back = read(&path, &table.fields, FileOptions::default());
            let back = back.map_err(|error| TestCaseError::fail(format!("{error:#}")))?;
            prop_assert_eq!((&back.fields, &back.origin.file_order), (&table.fields, &table.origin.file_order), "{}", name);
            prop_assert_eq!(rows(&back), rows(&table), "{}", name);
        }
    }
}

#[test]
fn csv_is_plain() {
    let wanted =
        fields(&[("at", ValueType::Timestamp), ("name", ValueType::TEXT), ("open", ValueType::Boolean)]);
    let table = read_csv("name;open;at\n\"\";Y;2026-03-01\na,b;;2026-03-01T02:00:00.5\n", &wanted).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    snapshot::write(&file, &table, "").unwrap();
    let expected = "name,open,at\n\"\",true,2026-03-01 00:00:00\n\"a,b\",,2026-03-01 02:00:00.500\n";
    assert_eq!(std::fs::read_to_string(&file).unwrap(), expected);
    let mut streamed = Vec::new();
    snapshot::write_csv(&mut streamed, &table).unwrap();
    assert_eq!(streamed, expected.as_bytes());
}

#[test]
fn a_database_keeps_its_other_tables() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("warehouse.db");
    let open = Connection::open(&path).unwrap();
    let sql =
        "PRAGMA journal_mode = WAL; CREATE TABLE dim (id INTEGER PRIMARY KEY); INSERT INTO dim VALUES (1);
               CREATE TABLE fact (id REFERENCES dim ON DELETE CASCADE); INSERT INTO fact VALUES (1);";
    open.execute_batch(sql).unwrap();
    snapshot::write(&path, &read_csv("id\n7\n", &[]).unwrap(), "dim").unwrap();
    let both = open.query_row("SELECT dim.id || fact.id FROM dim, fact", [], |row| row.get::<_, String>(0));
    assert_eq!(both.unwrap(), "71");
}

#[test]
fn a_refused_write_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let table = read_csv(format!("note\n{}\n", "x".repeat(40_000)), &[]).unwrap();
    for (name, cause) in [
        ("a.xls", ".parquet"),
        ("a.jsonl", ".csv"),
        ("a.xlsx", "row 2, column note"),
        ("a.db", "not a database"),
    ] {
        let path = folder.path().join(name);
        std::fs::write(&path, "the old file").unwrap();
        assert_refused(snapshot::write(&path, &table, "dim"), &[name, cause]);
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "the old file");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 4);
}

#[test]
fn text_is_never_a_formula() {
    use calamine::Reader;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.xlsx");
    snapshot::write(&path, &read_csv("=name\n=1+1\n", &[]).unwrap(), "dim").unwrap();
    let mut workbook = calamine::open_workbook_auto(&path).unwrap();
    assert_eq!(workbook.worksheet_formula("dim").unwrap().used_cells().count(), 0);
    assert_eq!(workbook.worksheet_range("dim").unwrap()[(1, 0)], "=1+1");
}

#[test]
fn a_last_row_that_looks_like_a_trailer_reads_back() {
    let (folder, table) =
        (tempfile::tempdir().unwrap(), read_csv("a,b\nK1,x\n\"Store 12\",\n", &[]).unwrap());
    for path in ["a.csv", "a.xlsx"].map(|name| folder.path().join(name)) {
        snapshot::write(&path, &table, "dim").unwrap();
        assert_eq!(rows(&read(&path, &[], FileOptions::default()).unwrap()), ["K1|x", "Store 12|∅"]);
    }
}
