"""A live table gives what its export does, whether its rows are read, sampled, saved or counted where they are."""

import json
import os
import random

import duckdb
import live
import pytest
from invent import Inventor
from product import Project, read_csv
from test_cases import CASES, read_model
from test_feeds import LOAD_TIME, Feed
from warehouse import Warehouse, on

SEEDS = int(os.environ.get("SCDTUI_SEEDS", "24")) // 4
ENGINES = ["postgres15", "duckdb"]


def compare(warehouse, load_time, project=None):
    """`project` may have another model than the tables were made for."""
    project, engine = project or warehouse.project, warehouse.engine
    parameters = (f"--param={name}={value}" for name, value in project.parameters.items())
    plan = ["plan", project.path, "--load-time", load_time, *parameters]
    local = live.report(project.folder, *plan, "--source", warehouse.source, "--target", warehouse.target)
    addresses = live.addresses(engine, project.folder)
    for address in addresses:
        read = live.report(project.folder, *plan, "--connection", "dw", DW=address)
        assert (read["summary"], read["columns"]) == (local["summary"], local["columns"])
        assert live.found(read) == live.found(local)
    if engine.dialect != "sqlite":
        counted = live.report(project.folder, *plan, "--connection", "dw", "--in-warehouse", DW=addresses[0])
        live.assert_counts_alike(counted, local)
    return local


# DuckDB's command line is slow to start, so it gets every third.
@pytest.mark.parametrize(
    ("engine", "name"),
    [*(("postgres15", name) for name in CASES), *(("duckdb", name) for name in list(CASES)[::3])],
    indirect=["engine"],
)
def test_a_worked_case_is_the_same_from_files_live_and_in_the_warehouse(engine, name, tmp_path):
    case = CASES[name]
    model, expected = read_model(case / "model.yaml"), json.loads((case / "expected.json").read_text())
    header, stored = read_csv(case / "target.csv") if (case / "target.csv").exists() else (None, None)
    columns = [column for column in model["columns"] if header is None or column["name"] in header]
    warehouse = Warehouse(engine, Project(tmp_path, model | {"columns": columns}, "base"))
    if "two-current" in expected.get("stops", []):
        engine.drop_unique_index(warehouse.project.table)
    warehouse.store(stored) if stored else warehouse.snapshot()
    warehouse.project = Project(tmp_path, model)
    warehouse.stage(read_csv(case / "source.csv")[1])
    assert compare(warehouse, model["snapshots"]["load_time"])["stops"] == ("stops" in expected)


@on([*ENGINES, "sqlite"])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_seeded_history_is_the_same_before_and_after_a_flip_that_is_not_deployed(engine, seed, tmp_path):
    inventor = Inventor(seed, exact_keys=seed % 2 == 1)
    warehouse = Warehouse(engine, Project(tmp_path, inventor.whole_model()))
    warehouse.snapshot()
    for _ in range(3):
        warehouse.stage(inventor.next_source())
        warehouse.load(inventor.time)
    warehouse.stage(inventor.next_source())
    compare(warehouse, inventor.time)
    inventor.flip()
    compare(warehouse, inventor.time, Project(tmp_path, inventor.whole_model(), "flipped"))


@on(ENGINES)
@pytest.mark.parametrize(("seed", "late"), [(1, "stop"), (2, "ignore"), (3, "insert"), (4, "stop")])
def test_a_feed_with_late_events_is_the_same(engine, seed, late, tmp_path):
    feed = Feed(seed, late, engine)
    warehouse = Warehouse(engine, Project(tmp_path, feed.model))
    warehouse.snapshot()
    random.Random(seed).shuffle(feed.events)
    first, second, third = feed.in_parts(feed.events)
    warehouse.stage(first + second)
    warehouse.load(LOAD_TIME)
    warehouse.stage(third)
    assert compare(warehouse, LOAD_TIME)["summary"]["events"] > 0


# The model's type, the types on PostgreSQL and DuckDB, and two values as a file spells them.
TYPES = [
    ("text", "text", "varchar", 'naïve 名 😀 it\'s "q",\\\r\n\t' + "long " * 500, ""),
    ("text(4)", "varchar(4)", "varchar", "NULL", " "),
    ("char(5)", "char(5)", "varchar", "ab", "é"),
    ("integer", "bigint", "bigint", "-9223372036854775808", "9223372036854775807"),
    ("smallint", "smallint", "smallint", "-1", "0"),
    ("decimal(12,3)", "numeric(12,3)", "decimal(12,3)", "1.234", "-0.001"),
    ("decimal(38,10)", "numeric(38,10)", "decimal(38,10)", "9" * 28 + "." + "9" * 10, "-0.5"),
    ("numeric", "numeric", "decimal(38,18)", "1.5", "12345678901234567890.000000000000000001"),
    ("float", "float8", "double", "0.30000000000000004", "-1.7976931348623157e308"),
    ("real", "real", "real", "0.1", "1e-10"),
    ("boolean", "boolean", "boolean", "true", "false"),
    ("date", "date", "date", "0001-01-01", "9999-12-31"),
    ("time", "time", "time", "23:59:59.999999", "00:00:00"),
    ("timestamp", "timestamp", "timestamp", "1969-12-31 23:59:59.999999", "9999-12-31 00:00:00"),
    ("timestamptz", "timestamptz", "timestamptz", "2026-03-29 02:30:00.000001+05:45", "1900-01-01 00:00:00+00"),
    ("uuid", "uuid", "uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "0" * 32),
    ("json", "jsonb", "json", '{"b": [1, 2.5, null], "a": "é\\n"}', "[]"),
    ("binary", "bytea", "blob", "0x6162", "0x"),
    ("varbinary(3)", "bytea", "blob", "0x00ff5c", "0x27"),
    ("interval", "interval", "interval", "3 days", "01:00:00"),
]


def literal(value, kind, dialect):
    if value and value.startswith("0x"):
        return f"decode('{value[2:]}', 'hex')" if dialect == "postgres" else f"unhex('{value[2:]}')"
    text = "NULL" if value is None else "'" + value.replace("'", "''") + "'"
    return f"CAST({text} AS {kind})"


def every_type(engine, folder):
    """Each member changes from one of the two values and NULL to another."""
    names = [f"c{at}" for at in range(len(TYPES))]
    columns = [{"name": name, "type": kinds[0], "change": "type2"} for name, kinds in zip(names, TYPES, strict=True)]
    key = {"name": "id", "type": "integer", "change": "key"}
    housekeeping = {"surrogate_key": "sk", "valid_from": "starts", "valid_to": "ends"}
    model = {"name": "all", "dialect": engine.dialect, "columns": [key, *columns], "housekeeping": housekeeping}
    project = Project(folder, model)
    values = [[kinds[3] for kinds in TYPES], [kinds[4] for kinds in TYPES], [None] * len(TYPES)]
    kinds = [kinds[1 if engine.dialect == "postgres" else 2] for kinds in TYPES]
    for table, file, place in [("stg_all", "source", lambda at: at % 3), ("dim_all", "target", lambda at: at // 3)]:
        own = table == "dim_all"
        header = ["id", *names] + ["sk", "starts", "ends"] * own
        types = ["bigint", *kinds] + ["bigint", "timestamp", "timestamp"] * own
        rows = [[str(at), *values[place(at)]] + [str(at + 1), "2020-01-01", None] * own for at in range(9)]
        if engine.dialect == "sqlite":
            types = [{"blob": "blob", "double": "real", "bigint": "integer"}.get(kind, "text") for kind in types]
        engine.run(f"CREATE TABLE {table} ({', '.join(map(' '.join, zip(header, types, strict=True)))})")
        for row in rows:
            cells = (literal(value, kind, engine.dialect) for value, kind in zip(row, types, strict=True))
            engine.run(f"INSERT INTO {table} VALUES ({', '.join(cells)})")
        lines = (json.dumps(dict(zip(header, row, strict=True))) for row in rows)
        (folder / f"{file}.jsonl").write_text("\n".join(lines))
    return project


def rows_after(project, *arguments, **variables):
    plan = ["plan", project.path, "--load-time", "2026-03-01", "--out", "after.csv"]
    summary = live.report(project.folder, *plan, *arguments, **variables)["summary"]
    # Only a real CHAR pads its values.
    rows = (row | {"c2": row["c2"] and row["c2"].strip()} for row in read_csv(project.folder / "after.csv")[1])
    return {"summary": summary} | {(row["sk"], name): cell for row in rows for name, cell in row.items()}


@on([*ENGINES, "sqlite"])
def test_every_type_gives_the_same_rows_from_files_live_and_saved_as_parquet(engine, tmp_path):
    project = every_type(engine, tmp_path)
    expected = rows_after(project, "--source", "source.jsonl", "--target", "target.jsonl")
    assert (expected["summary"]["type2"], expected["summary"]["unchanged"]) == (6, 3)
    if engine.dialect == "postgres":
        live.let_reader_in(engine)
        engine.run("ALTER ROLE reader SET TimeZone = 'Asia/Kathmandu'; ALTER ROLE reader SET DateStyle = 'German'")
        engine.run("ALTER ROLE reader SET bytea_output = 'escape'; ALTER ROLE reader SET extra_float_digits = 0")
    for address in live.addresses(engine, tmp_path):
        assert rows_after(project, "--connection", "dw", DW=address, TZ="America/Lima") == expected
        live.run(tmp_path, "snapshot", project.path, "--connection", "dw", "--out", "saved", DW=address)
        assert rows_after(project, "--source", "saved/source.parquet", "--target", "saved/target.parquet") == expected
        if engine.dialect != "sqlite":
            plan = ["plan", project.path, "--connection", "dw", "--in-warehouse"]
            assert live.report(tmp_path, *plan, DW=address)["summary"] == expected["summary"]
    if engine.dialect == "duckdb":
        assert rows_after(project, "--source", "source.jsonl", "--target", "warehouse.duckdb") == expected
        saved = duckdb.sql(f"DESCRIBE FROM '{tmp_path}/saved/source.parquet'").fetchall()
        typed = {"BIGINT", "DECIMAL(12,3)", "DECIMAL(38,10)", "DOUBLE", "BOOLEAN", "DATE", "TIME", "TIMESTAMP", "UUID"}
        assert {row[1] for row in saved} >= typed | {"TIMESTAMP WITH TIME ZONE", "JSON", "BLOB"}


def customers(engine, folder):
    """3,000 members in two versions, whose staged key is in another case."""
    columns = [
        {"name": "code", "change": "key", "compare": "ignore_case"},
        {"name": "shop", "type": "int", "change": "key"},
        {"name": "city", "type": "text(9)", "change": "type2"},
        {"name": "note", "change": "type1"},
    ]
    project = Project(folder, {"name": "customer", "dialect": engine.dialect, "columns": columns, "connection": "dw"})
    engine.run(project.sql(engine.dialect, part="create") + project.sql(engine.dialect, part="stage"))
    numbers = "(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000) SELECT i FROM n) AS n"
    engine.run(f"""
        INSERT INTO stg_customer
        SELECT 'K' || i, i % 7, CASE WHEN i % 5 = 0 THEN 'Lima' ELSE 'Oslo' END, 'n' FROM {numbers};
        INSERT INTO dim_customer SELECT i, 'k' || i, i % 7, 'Rome', 'n', '2019-01-01', '2020-01-01', FALSE
        FROM {numbers};
        INSERT INTO dim_customer SELECT i + 3000, 'k' || i, i % 7, 'Oslo', 'n', '2020-01-01', NULL, TRUE
        FROM {numbers};
    """)
    return project


@on([*ENGINES, "sqlite"])
def test_a_sample_has_whole_members_and_the_same_ones_on_every_engine_and_in_files(engine, tmp_path):
    model, address = customers(engine, tmp_path).path, live.addresses(engine, tmp_path)[0]
    sample = live.report(tmp_path, "plan", model, "--sample", "10%", DW=address)
    summary, members = sample["summary"], sample["source"]["rows"]
    assert (sample["sample"], summary["new"], summary["missing"], sample["target"]["rows"]) == (
        "10%",
        0,
        0,
        members * 2,
    )
    assert 240 < members < 360 and summary["type2"] + summary["unchanged"] == members

    live.run(tmp_path, "snapshot", model, "--out", "whole", DW=address)
    live.run(tmp_path, "snapshot", model, "--out", "part", "--sample", "600", DW=address)
    whole, part = (["--source", f"{it}/source.parquet", "--target", f"{it}/target.parquet"] for it in ("whole", "part"))
    for files in ([*whole, "--sample", "10%"], [*whole[:2], "--sample", "10%"], part):
        assert live.report(tmp_path, "plan", model, *files, DW=address)["summary"] == summary
    assert "In a sample of 10% of the members" in live.run(tmp_path, "plan", model, *part).stdout
    assert "pass --sample 10%" in live.run(tmp_path, "plan", model, *part[:2], allowed=(2,), DW=address).stderr

    harmless = ["diff", model, "--set", "note=type2"]
    live.run(tmp_path, *harmless, DW=address)
    for gate in (
        [*harmless, "--sample", "10%"],
        [*harmless, *part, "--fail-on", "more-versions"],
        ["check", model, *part],
    ):
        assert "FAIL" in live.run(tmp_path, *gate, allowed=(1,), DW=address).stdout


@on(ENGINES)
def test_a_diff_in_the_warehouse_has_both_summaries_and_the_verdict_of_a_local_one(engine, tmp_path):
    project, address = customers(engine, tmp_path), live.addresses(engine, tmp_path)[0]
    town = {"name": "town", "renamed_from": "city", "source_column": "city"}
    renamed = [column | town if column["name"] == "city" else column for column in project.model["columns"]]
    proposed = Project(tmp_path, project.model | {"columns": renamed}, "proposed").path
    for flip, passes in [("town=type1", False), ("town=type6", True), ("note=type3", True)]:
        diff = ["diff", proposed, "--base", project.path, "--set", flip]
        local, counted = (live.report(tmp_path, *diff, *more, DW=address) for more in ([], ["--in-warehouse"]))
        same = ["passes", "base", "proposed", "losses", "history_at_risk_by_column", "migration_script", "source"]
        assert {name: counted[name] for name in same} == {name: local[name] for name in same}
        assert (counted["passes"], counted["moves"]) == (passes, None)


@on(ENGINES)
def test_the_warehouse_finds_bad_values_and_values_that_a_new_row_would_lose(engine, tmp_path):
    project = customers(engine, tmp_path)
    engine.run("""
        ALTER TABLE stg_customer ALTER city TYPE text;
        UPDATE stg_customer SET city = 'Llanfairpwll' WHERE code IN ('K5', 'K6');
        ALTER TABLE dim_customer ADD owner text;
        UPDATE dim_customer SET owner = 'me' WHERE shop = 3;
    """)
    address = live.addresses(engine, tmp_path)[0]
    local, counted = (
        live.report(tmp_path, "plan", project.path, *more, DW=address) for more in ([], ["--in-warehouse"])
    )
    live.assert_counts_alike(counted, local)
    offenders = {it["code"]: [example["key"] for example in it["examples"]] for it in counted["findings"]}
    assert offenders["bad-value"] == ["k5 | 5", "k6 | 6"] and len(offenders["unmodelled-columns"]) == 5
