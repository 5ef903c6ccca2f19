//! SQLite databases: views that run away, and writing onto a table that exists.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rusqlite::Connection;

use super::*;
use crate::project::Project;

const ENDLESS: &str = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";

fn database(sql: &str) -> (Project, PathBuf, Connection) {
    let project = Project::empty();
    let path = project.path("a.db");
    let connection = Connection::open(&path).unwrap();
    connection.execute_batch(sql).unwrap();
    (project, path, connection)
}

fn view(select: &str) -> (Project, PathBuf) {
    let (project, path, _) = database(&format!("CREATE VIEW v AS {ENDLESS} {select}"));
    (project, path)
}

fn answer(connection: &Connection, select: &str) -> String {
    connection.query_row(select, [], |row| row.get(0)).unwrap()
}

#[test]
fn a_view_that_never_ends_is_stopped() {
    let (project, _) = view("SELECT i FROM n WHERE i < 0");
    project.run("init a.db").expect(2, &["a.db", "more than 10 seconds"]);
}

#[test]
fn a_view_cannot_fill_the_memory() {
    let (project, _) = view("SELECT hex(zeroblob(20000)) || i AS wide FROM n ORDER BY 1");
    project.run("init a.db").expect(2, &["MiB of memory"]);
    let (project, _) = view("SELECT hex(zeroblob(400000000)) AS wide");
    project.run("init a.db").expect(2, &["a value of more than"]);
}

#[test]
fn a_view_cannot_stall_in_one_match() {
    let (project, _) = view("SELECT hex(zeroblob(50000)) LIKE '%' || hex(zeroblob(20000)) || '1' AS found");
    project.run("init a.db").expect(2, &["pattern too complex"]);
}

#[test]
fn a_view_stops_when_it_is_cancelled() {
    let (_project, path) = view("SELECT i FROM n WHERE i < 0");
    let (file, progress) = (SnapshotFile::new(path, FileOptions::default()), Progress::default());
    let start = Instant::now();
    std::thread::scope(|scope| {
        let reading = scope.spawn(|| snapshot::read(&file, &[], &progress));
        std::thread::sleep(Duration::from_millis(200));
        progress.cancel();
        assert!(reading.join().unwrap().unwrap_err().is::<scdtui::progress::Cancelled>());
    });
    assert!(start.elapsed() < Duration::from_secs(8));
}

#[test]
fn writing_keeps_the_table_s_constraints_indexes_and_triggers() {
    let (_project, path, connection) = database(
        "CREATE TABLE dim (sk INTEGER PRIMARY KEY, code VARCHAR(9) UNIQUE, price DECIMAL(9,2), gone,
                           shout AS (upper(code)));
         CREATE TABLE log (what); INSERT INTO dim VALUES (1, 'old', 1, 1);
         CREATE INDEX by_price ON dim (price);
         CREATE TRIGGER added AFTER INSERT ON dim BEGIN INSERT INTO log VALUES (new.code); END;
         CREATE TRIGGER deleted AFTER DELETE ON dim BEGIN INSERT INTO log VALUES (old.code); END;",
    );
    let objects = "SELECT group_concat(name ORDER BY name) FROM sqlite_schema";
    let before = answer(&connection, objects);
    let wanted = fields(&[
        ("sk", ValueType::Integer),
        ("code", ValueType::TEXT),
        ("price", PRICE),
        ("city", ValueType::TEXT),
    ]);
    snapshot::write(&path, &read_csv("sk,code,price,city\n7,k,2.50,Oslo\n8,m,,\n", &wanted).unwrap(), "dim")
        .unwrap();
    assert_eq!(answer(&connection, objects), before);
    assert_eq!(
        rows(&read(&path, &wanted, FileOptions::default()).unwrap()),
        ["7|k|2.50|Oslo|K", "8|m|∅|∅|M"]
    );
    connection.execute_batch("INSERT INTO dim (code) VALUES ('later')").unwrap();
    assert_eq!(answer(&connection, "SELECT group_concat(what) FROM log"), "later");
}

#[test]
fn rows_that_a_table_would_change_or_drop_are_not_written() {
    for (columns, cause) in [
        ("code INTEGER, city", "would change the value 007"),
        ("code TEXT, city UNIQUE ON CONFLICT IGNORE", "UNIQUE constraint failed"),
        ("code TEXT, city, other UNIQUE", "the rows lack the table's column other"),
    ] {
        let (_project, path, connection) =
            database(&format!("CREATE TABLE dim ({columns}); INSERT INTO dim (city) VALUES ('old')"));
        let table = read_csv("code,city\n007,Oslo\n008,Oslo\n", &[]).unwrap();
        assert_refused(snapshot::write(&path, &table, "dim"), &["a.db", cause]);
        assert_eq!(answer(&connection, "SELECT group_concat(city) FROM dim"), "old");
    }
}
