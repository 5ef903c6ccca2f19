//! UUIDs, bytes, JSON, times and nested values. `tests/formats/make_kinds.py` wrote the files.

use rusqlite::Connection;
use scdtui::value::ValueType::{Binary, Json, Numeric, Time, Uuid};

use super::formats::{database, fixture};
use super::*;

const ID: &str = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";

fn kinds() -> Vec<Field> {
    fields(&[("id", Uuid), ("bytes", Binary), ("doc", Json), ("clock", Time), ("amount", Numeric)])
}

#[track_caller]
fn assert_has_the_kinds(path: &Path) {
    let expected = [
        &format!(r#"{ID}|0x00ff|{{"a":[2],"b":1}}|08:30:00.250000|1.234"#),
        r#"∅|0x|"a"|00:00:00.000000|-5"#,
        "∅|∅|∅|∅|0",
    ];
    let table = read(path, &kinds(), FileOptions::default()).unwrap();
    assert_eq!(rows(&table), expected, "{path:?}");
    assert!(table.flaws.iter().all(|flaws| flaws.bad.is_empty()), "{path:?}");
}

#[test]
fn duckdb_s_exports_of_one_table_read_alike() {
    for name in ["kinds.parquet", "kinds.csv", "kinds.jsonl"] {
        assert_has_the_kinds(&fixture(name));
    }
}

#[test]
fn every_kind_reads_back_as_it_was_written() {
    let table = read(&fixture("kinds.parquet"), &kinds(), FileOptions::default()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.csv", "a.xlsx", "a.db"] {
        snapshot::write(&folder.path().join(name), &table, "dim").unwrap();
        assert_has_the_kinds(&folder.path().join(name));
    }
    let written = Connection::open(folder.path().join("a.db")).unwrap();
    let bytes =
        written.query_row("SELECT group_concat(quote(bytes)) FROM dim", [], |row| row.get::<_, String>(0));
    assert_eq!(bytes.unwrap(), "X'00FF',X'',NULL");
}

#[test]
fn sqlite_s_blobs_are_read_by_the_field_s_type_and_written_back_as_blobs() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.db");
    let sql = format!(
        "CREATE TABLE dim (id BLOB, doc BLOB, other BLOB); INSERT INTO dim VALUES (x'{}', CAST('[1.0]' AS BLOB), x'cafe')",
        ID.replace('-', "")
    );
    std::fs::write(&path, database(&sql)).unwrap();
    let table = read(&path, &kinds(), FileOptions::default()).unwrap();
    assert_eq!(rows(&table), [format!("{ID}|[1]|cafe")]);
    snapshot::write(&path, &table, "dim").unwrap();
    let written = Connection::open(&path).unwrap();
    let kept =
        written.query_row("SELECT length(id) || quote(other) FROM dim", [], |row| row.get::<_, String>(0));
    assert_eq!(kept.unwrap(), "16X'CAFE'");
}

#[test]
fn parquet_s_bytes_stay_bytes_when_they_look_like_words() {
    let wanted = fields(&[("loose", Binary), ("fixed", Uuid)]);
    let table = read(&fixture("wordlike-bytes.parquet"), &wanted, FileOptions::default()).unwrap();
    assert_eq!(rows(&table), ["0x63616665|30313233-3435-3637-3839-616263646566"]);
}

#[test]
fn nested_parquet_is_read_whole_as_json() {
    let first = format!(
        r#"[["a\"",null],[],null,["b"]]|{{"1":[1.50],"2":[]}}|1|{{"id":"{ID}","at":"2026-03-01 02:00:00","items":[{{"x":1,"y":true}},null]}}"#
    );
    for name in ["nested-duckdb.parquet", "nested-pyarrow.parquet"] {
        let table = read(&fixture(name), &[], FileOptions::default()).unwrap();
        assert_eq!(
            rows(&table),
            [&first, r#"[]|{}|2|{"id":null,"at":null,"items":null}"#, "∅|∅|3|∅"],
            "{name}"
        );
        let table = read(&fixture(name), &fields(&[("map", Json)]), FileOptions::default()).unwrap();
        assert_eq!(table.row(0).text(0), Some(r#"{"1":[1.5],"2":[]}"#));
    }
}

#[test]
fn a_small_file_with_an_endless_list_is_refused() {
    assert_refused(
        read(&fixture("endless-list.parquet"), &[], FileOptions::default()),
        &["endless", "unpacks to more"],
    );
}

#[test]
fn a_json_string_is_a_document_only_if_it_holds_a_list_or_an_object() {
    let lines =
        ["\"12\"", "\"\"", "\"[1, 2]\"", "\"[draft\"", "12.0"].map(|value| format!("{{\"doc\": {value}}}\n"));
    let table = read_bytes("a.jsonl", lines.concat(), &kinds(), FileOptions::default()).unwrap();
    assert_eq!(rows(&table), ["\"12\"", "\"\"", "[1,2]", "\"[draft\"", "12"]);
}

#[test]
fn a_sheet_s_time_keeps_its_milliseconds() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let format = rust_xlsxwriter::Format::new().set_num_format("hh:mm:ss.000");
    let sheet = workbook.add_worksheet().write(0, 0, "clock").unwrap();
    sheet.write_number_with_format(1, 0, 86_399.75 / 86_400.0, &format).unwrap();
    let table = read_bytes("a.xlsx", workbook.save_to_buffer().unwrap(), &kinds(), FileOptions::default());
    assert_eq!(rows(&table.unwrap()), ["23:59:59.750000"]);
}

#[test]
fn column_names_are_read_again_only_when_the_file_has_changed() {
    let folder = tempfile::tempdir().unwrap();
    let file = SnapshotFile::new(folder.path().join("a.csv"), FileOptions::default());
    let names_of = |header: &str, seconds| {
        std::fs::write(&file.path, header).unwrap();
        let modified = std::time::UNIX_EPOCH + std::time::Duration::from_secs(seconds);
        std::fs::File::options().write(true).open(&file.path).unwrap().set_modified(modified).unwrap();
        snapshot::column_names(&file, &[]).unwrap().concat()
    };
    assert_eq!([names_of("a,b\n", 1), names_of("c,d\n", 1), names_of("c,d\n", 2)], ["ab", "ab", "cd"]);
}
