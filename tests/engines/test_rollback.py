"""A release's backup and rollback: the table is as it was, or the rollback has changed nothing."""

import sqlite3
from contextlib import suppress

import blocks
import pytest
from examples import CUSTOMER, INTERVAL, MARCH, customers, model
from product import Project, assert_same_rows
from test_parts import (
    ALL_TYPE1,
    BARE_INTERVAL,
    GAINS_KEY,
    MIGRATIONS,
    THIRD,
    VERSIONED,
    renamed,
    with_history,
)
from warehouse import REAL, STAND_INS, on

TABLE = "dim_customer"
WITHOUT_KEYS = model(ALL_TYPE1, housekeeping={})
RELEASES = {name: MIGRATIONS[name] for name in ("new-columns", "first-interval")} | {
    "erasing": (CUSTOMER, model(ALL_TYPE1, housekeeping=INTERVAL)),
    "renamed": (CUSTOMER, renamed(CUSTOMER, code="id", city="town")),
    "gains-key": GAINS_KEY,
    "no-surrogate-key": (model(VERSIONED, housekeeping=BARE_INTERVAL),) * 2,
    "no-housekeeping": (WITHOUT_KEYS, WITHOUT_KEYS),
}
FACTS = {"facts": [{"name": "sales", "key": "sk"}]}
ENGINES = ["sqlite", "duckdb", "postgres18"]
SLOW = ["fabric", "snowflake", "databricks", "bigquery"]


class Release:
    """Backed up, migrated and loaded."""

    def __init__(self, engine, folder, base, changed, prepare="", rows=THIRD):
        self.engine, self.warehouse = engine, with_history(engine, folder, base)
        self.base, self.project, self.rows = self.warehouse.project, Project(folder, changed), rows
        if prepare:
            engine.run(prepare)
        self.before = engine.rows(TABLE)
        self.deploy()

    def sql(self, part, *arguments):
        return self.project.sql(self.engine.dialect, "--base", self.base.path, *arguments, part=part)

    def deploy(self):
        self.engine.run(self.sql("backup"))
        self.warehouse.project = self.base
        self.warehouse.migrate(self.project, self.rows)
        self.engine.load(self.project, "script", MARCH)
        assert self.engine.rows(TABLE) != self.before

    def roll_back(self, *arguments):
        self.engine.run(self.sql("rollback", *arguments))
        assert_same_rows(self.engine.rows(TABLE), self.before)

    def assert_stops(self, reason, part="rollback"):
        loaded = self.engine.rows(TABLE)
        with pytest.raises(Exception, match=reason):
            self.engine.run(self.sql(part))
        assert_same_rows(self.engine.rows(TABLE), loaded)


@pytest.mark.parametrize(
    ("engine", "name"),
    [(engine, name) for engine in ENGINES + STAND_INS for name in list(RELEASES)[:: 3 if engine in SLOW else 1]],
    indirect=["engine"],
)
def test_a_rollback_restores_the_table_and_the_release_can_run_again(engine, name, tmp_path):
    release = Release(engine, tmp_path, *RELEASES[name])
    release.roll_back()
    if name == "erasing" or engine.dialect in ("sqlite", "duckdb", "postgres"):
        release.deploy()


@on(ENGINES + STAND_INS)
def test_a_backup_is_never_replaced_and_a_rollback_needs_one(engine, tmp_path):
    release = Release(engine, tmp_path, CUSTOMER, CUSTOMER)
    release.assert_stops("(?i)already", part="backup")
    engine.run(f"DELETE FROM {TABLE} WHERE sk = 1;")
    release.roll_back()
    release.assert_stops("(?i)dim_customer_before_")


@on(ENGINES + STAND_INS)
def test_a_rollback_stops_while_a_listed_fact_points_at_a_new_row(engine, tmp_path):
    changed = MIGRATIONS["new-columns"][1] | FACTS
    release = Release(engine, tmp_path, CUSTOMER, changed)
    sales = Project(tmp_path, model({"sk": "key integer"}, stage="fact_sales"), "sales")
    engine.run(sales.sql(engine.dialect, part="stage"))
    engine.insert("fact_sales", [{"sk": 1}, {"sk": 6}])
    release.assert_stops("newer-facts")
    engine.run("DELETE FROM fact_sales WHERE sk = 6;")
    release.roll_back()


@on(REAL)
def test_foreign_keys_allow_a_rollback_or_stop_all_of_it(engine, tmp_path):
    facts = f"CREATE TABLE sales (sk BIGINT REFERENCES {TABLE} (sk)); INSERT INTO sales SELECT sk FROM {TABLE};"
    enforce = "PRAGMA foreign_keys = ON;" * (engine.dialect == "sqlite")
    release = Release(engine, tmp_path, CUSTOMER, CUSTOMER, enforce + facts)
    engine.run("INSERT INTO sales VALUES (6);")
    release.assert_stops("(?i)foreign key")
    engine.run("DELETE FROM sales WHERE sk = 6;")
    release.roll_back()


@on(["duckdb", "postgres18", "sqlserver"])
def test_a_rollback_changes_the_types_back(engine, tmp_path):
    narrow = model(VERSIONED | {"name": "type1 text(3)"}, housekeeping=INTERVAL)
    coarse = CUSTOMER | {"timeline": {"grain": "day"}}
    finer = "UPDATE dim_customer SET valid_from = CAST('2025-12-31 10:00:00.5' AS {}) WHERE sk = 1;"
    finer = finer.format("DATETIME2(6)" if engine.dialect == "sqlserver" else "TIMESTAMP")
    Release(engine, tmp_path, narrow, coarse, finer, customers("K1,Adalbert,Riga")).roll_back()


@on([*ENGINES, "sqlserver"])
def test_a_removed_row_comes_back_with_the_columns_that_no_model_knows(engine, tmp_path):
    prepare = f"ALTER TABLE {TABLE} ADD owner VARCHAR(9); UPDATE {TABLE} SET owner = 'crm';"
    if engine.dialect == "postgres":
        prepare += f"ALTER TABLE {TABLE} ALTER sk SET GENERATED ALWAYS;"
    release = Release(engine, tmp_path, CUSTOMER, CUSTOMER, prepare)
    engine.run(f"DELETE FROM {TABLE} WHERE sk = 1;")
    if engine.dialect != "sqlserver":
        return release.roll_back()
    release.assert_stops("unknown-columns")
    (tmp_path / "header.csv").write_text(",".join(engine.columns(TABLE)) + "\n")
    return release.roll_back("--target", tmp_path / "header.csv")


@on(["sqlite"])
@pytest.mark.parametrize("fault", ["DROP TABLE {backup}", "INSERT INTO fact_sales VALUES (6)"])
def test_a_shell_that_carries_on_after_an_error_changes_nothing(engine, fault, tmp_path):
    changed = MIGRATIONS["new-columns"][1] | FACTS
    release = Release(engine, tmp_path, CUSTOMER, changed, "CREATE TABLE fact_sales (sk INTEGER);")
    (backup,) = engine.query("SELECT name FROM sqlite_master WHERE name LIKE '%before%'")
    engine.run(fault.format(backup=backup["name"]))
    loaded = list(engine.connection.iterdump())
    for statement in blocks.statements(release.sql("rollback")):
        with suppress(sqlite3.Error):
            engine.connection.execute(statement)
    assert list(engine.connection.iterdump()) == loaded


@on(["sqlite", "postgres18"])
def test_a_cascade_into_a_table_that_is_not_listed_stops_a_rollback(engine, tmp_path):
    facts = f"CREATE TABLE sales (sk BIGINT REFERENCES {TABLE} ON DELETE CASCADE);"
    Release(engine, tmp_path, CUSTOMER, CUSTOMER, facts).assert_stops("cascade")
