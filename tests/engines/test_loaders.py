"""dbt, SQLMesh and dlt load several days, and each day's table is held to the preview of the tool's own file."""

import json
import os
import subprocess
from collections import Counter

import days
import pytest
import yaml
from loaders import Dbt, Dlt, SqlMesh
from product import assert_same_rows, read_csv, typed_rows

TIMES = ["updated_at", "valid_from", "valid_to", "starts", "ends", "stamped"]
TIMES += ["dbt_updated_at", "dbt_valid_from", "dbt_valid_to", "_dlt_valid_from", "_dlt_valid_to"]
# Each tool hashes in its own way, and dlt's load ids are readings of the clock.
IDS = ["dbt_scd_id", "version_id", "_dlt_id", "_dlt_load_id"]


def scdtui(folder, *arguments):
    done = subprocess.run([os.environ["SCDTUI"], *map(str, arguments)], cwd=folder, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout.decode() + done.stderr.decode()
    return done.stdout.decode()


def rows_in(file):
    header, rows = read_csv(file)
    kinds = {name: "TIMESTAMP" for name in TIMES} | {"price": "DECIMAL(9,2)"}
    return typed_rows(rows, {name: kinds.get(name, "VARCHAR") for name in sorted(header) if name not in IDS})


def table(tool, name, day):
    return tool.folder / f"{name}-{day}.csv"


def exports(tool, names, day):
    return ";".join(f"COPY dim.{name} TO '{table(tool, name, day)}'" for name in names)


def preview(tool, model, name, day):
    """The rows that the load of this day should leave, and the report."""
    target = ["--target", table(tool, name, day - 1)] if day else []
    files = ["--source", tool.files[day], *target, "--out", "after.csv", "--load-time", days.load_time(day)]
    report = json.loads(scdtui(tool.folder, "plan", model, *files, "--format", "json"))
    return rows_in(tool.folder / "after.csv"), report


def found(report, code):
    return sum(finding["count"] for finding in report["findings"] if finding["code"] == code)


def our_load(tool, model, name, day):
    files = ["--source", tool.files[day], "--target", table(tool, name, day - 1)]
    return scdtui(tool.folder, "sql", model, *files, "--dialect", "duckdb", "--load-time", days.load_time(day))


def drafted(tool, name, day, schema="main"):
    """What `init` drafts from that day's files, uncorrected."""
    files = [tool.files[day], "--target", table(tool, name, day - 1), "--table", f"{schema}.{name}"]
    model = yaml.safe_load(scdtui(tool.folder, "init", *files))
    assert model.get("loader") == ("dlt" if isinstance(tool, Dlt) else None)
    tool.write("model.yaml", yaml.safe_dump(model | {"stage": "raw.customers"}))
    return "model.yaml"


DBT_DAYS, OUR_DAY = days.invent(6, tier_from=2), 4
CHECK, BY_STAMP = {"strategy": "check", "unique_key": "id"}, {"strategy": "timestamp", "updated_at": "updated_at"}
RENAMED = {"dbt_valid_from": "starts", "dbt_valid_to": "ends", "dbt_scd_id": "version_id", "dbt_updated_at": "stamped"}
ENTRIES = {
    "listed": CHECK | {"check_cols": ["city", "price"]},
    "everything": CHECK | {"check_cols": "all", "hard_deletes": "new_record", "unique_key": ["id", "region"]},
    "renamed": CHECK
    | {"check_cols": ["name", "doc"], "hard_deletes": "invalidate", "snapshot_meta_column_names": RENAMED}
    | {"dbt_valid_to_current": "cast('9999-12-31' as timestamp)"},
    "stamped": BY_STAMP | {"unique_key": "id", "hard_deletes": "invalidate"},
    "stamped_tombstones": BY_STAMP | {"unique_key": "id", "hard_deletes": "new_record"},
}
BLOCKS = {
    "inherits": """unique_key="id || '-' || region" """,
    "dated": "unique_key='id', check_cols=['city'], updated_at='updated_at'",
    "jinja": "unique_key='id', check_cols=var('columns', ['name'])",
}
SNAPSHOTS = {name: f"snapshots/all.yml#{name}" for name in ENTRIES}
SNAPSHOTS |= {name: f"snapshots/old/blocks.sql#{name}" for name in BLOCKS} | {"jinja": "target/manifest.json#jinja"}


@pytest.fixture(scope="module")
def dbt(tmp_path_factory):
    """dbt loads every day but `OUR_DAY`, which the generated SQL loads."""
    old = {"+strategy": "check", "+invalidate_hard_deletes": True, "blocks": {"inherits": {"+check_cols": ["name"]}}}
    tool = Dbt(tmp_path_factory.mktemp("dbt"), snapshots={"shop": {"old": old}})
    tool.write("macros/clock.sql", "{% macro duckdb__snapshot_get_time() %}timestamp '{{ var('now') }}'{% endmacro %}")
    tool.write("models/raw.yml", "sources: [{name: raw, tables: [{name: customers}]}]")
    configs = ENTRIES | {"adopted": ENTRIES["listed"]}
    entries = [{"name": name, "relation": "source('raw', 'customers')", "config": it} for name, it in configs.items()]
    tool.write("snapshots/all.yml", yaml.safe_dump({"snapshots": entries}))
    query = "select * from {{ source('raw', 'customers') }}"
    block = "{{% snapshot {} %}}\n{{{{ config({}) }}}}\n{}\n{{% endsnapshot %}}\n"
    tool.write("snapshots/old/blocks.sql", "".join(block.format(name, it, query) for name, it in BLOCKS.items()))
    tool.files = days.write(tool.folder, DBT_DAYS)
    for day, rows in enumerate(DBT_DAYS):
        with tool.database() as database:
            database.run(days.stage(tool.files[day], rows))
            if day == OUR_DAY:
                for name, model in (SNAPSHOTS | {"adopted": drafted(tool, "adopted", day)}).items():
                    database.run(our_load(tool, model, name, day))
        if day != OUR_DAY:
            tool.run("snapshot", now=str(days.load_time(day)))
        with tool.database() as database:
            for name in [*SNAPSHOTS, "adopted"]:
                database.export(name, table(tool, name, day))
    return tool


@pytest.mark.xdist_group("dbt")
@pytest.mark.parametrize("name", SNAPSHOTS)
def test_the_preview_has_dbts_rows_before_and_after_our_load(dbt, name):
    totals = Counter()
    for day in range(len(DBT_DAYS)):
        rows, report = preview(dbt, SNAPSHOTS[name], name, day)
        assert_same_rows(rows_in(table(dbt, name, day)), rows)
        totals.update({key: report["summary"][key] for key in ["new", "type2", "unchanged", "missing", "returned"]})
        totals["damage"] += found(report, "loader-damage")
    assert all(totals[key] for key in ["new", "type2", "unchanged", "missing"])
    assert bool(totals["returned"]) == (name != "listed")
    assert bool(totals["damage"]) == (name in ["stamped", "stamped_tombstones", "dated"])


@pytest.mark.xdist_group("dbt")
@pytest.mark.parametrize("name", SNAPSHOTS)
def test_a_replay_ends_with_dbts_table(dbt, name):
    scdtui(dbt.folder, "replay", SNAPSHOTS[name], "days", "--out", "replayed.csv")
    assert_same_rows(rows_in(table(dbt, name, len(DBT_DAYS) - 1)), rows_in(dbt.folder / "replayed.csv"))


@pytest.mark.xdist_group("dbt")
@pytest.mark.parametrize("name", [*SNAPSHOTS, "adopted"])
def test_a_dbt_table_survives_dbt_then_our_load_then_dbt(dbt, name):
    """dbt expires rows that our load wrote. `adopted` was loaded by a draft of `init`'s, which names no loader."""
    row_id, end = ("version_id", "ends") if name == "renamed" else ("dbt_scd_id", "dbt_valid_to")
    before, ours, last = (read_csv(table(dbt, name, day))[1] for day in [OUR_DAY - 1, OUR_DAY, OUR_DAY + 1])
    written = {row[row_id] for row in ours} - {row[row_id] for row in before}
    current = [row for row in last if row[end] is None or row[end].startswith("9999")]
    assert None not in written
    assert written - {row[row_id] for row in current}
    assert max(Counter(row["id"] for row in current).values()) == 1


SQLMESH_DAYS = days.invent(5, tier_from=5)
KINDS = {
    "listed": "SCD_TYPE_2_BY_COLUMN (unique_key id, columns [city, price])",
    "everything": "SCD_TYPE_2_BY_COLUMN (unique_key (id, region), columns *, invalidate_hard_deletes true)",
    "undated": "SCD_TYPE_2_BY_COLUMN (unique_key id, columns (name), execution_time_as_valid_from true, "
    "valid_from_name starts, valid_to_name ends)",
    "dated": "SCD_TYPE_2_BY_COLUMN (unique_key id, columns (city), updated_at_name updated_at)",
    "by_time": "SCD_TYPE_2_BY_TIME (unique_key id, invalidate_hard_deletes true)",
    "from_stamp": "SCD_TYPE_2_BY_TIME (unique_key id, updated_at_as_valid_from true)",
}
RUN_SQLMESH = """
import json, sys
from sqlmesh import Context
context = Context()
for day, (time, stage, exports) in enumerate(json.loads(sys.argv[1])):
    context.engine_adapter.cursor.execute(stage)
    if day == 0:
        context.plan(execution_time=time, auto_apply=True, no_prompts=True)
    else:
        context.run(execution_time=time, skip_janitor=True)
    context.engine_adapter.cursor.execute(exports)
"""


@pytest.fixture(scope="module")
def sqlmesh(tmp_path_factory):
    tool = SqlMesh(tmp_path_factory.mktemp("sqlmesh"))
    columns = ", ".join(f"{name}::{days.TYPES[name]} AS {name}" for name in SQLMESH_DAYS[0][0])
    for name, kind in KINDS.items():
        model = f"MODEL (name dim.{name}, kind {kind}, start '2026-01-09');\nSELECT {columns} FROM raw.customers"
        tool.write(f"models/{name}.sql", model)
    tool.files, runs = days.write(tool.folder, SQLMESH_DAYS), []
    for day, rows in enumerate(SQLMESH_DAYS):
        runs.append([str(days.load_time(day)), days.stage(tool.files[day], rows), exports(tool, KINDS, day)])
    tool.python(RUN_SQLMESH, json.dumps(runs))
    return tool


def fill_nulls_as_sqlmesh_does(rows, stored, source):
    """Its fault: the row that was current takes the source's value wherever it has NULL. Returns how many do."""
    incoming, filled = {row["id"]: row for row in source}, 0
    for row, before in zip(rows, stored, strict=False):
        values = incoming.get(row["id"], {}) if before.get("valid_to", before.get("ends")) is None else {}
        fills = {name: value for name, value in values.items() if row[name] is None and value is not None}
        row |= fills
        filled += bool(fills)
    return filled


@pytest.mark.xdist_group("sqlmesh")
@pytest.mark.parametrize("name", KINDS)
def test_the_preview_has_sqlmeshs_rows_but_for_the_nulls_that_it_names(sqlmesh, name):
    totals = Counter()
    for day in range(len(SQLMESH_DAYS)):
        rows, report = preview(sqlmesh, f"models/{name}.sql", name, day)
        stored = rows_in(table(sqlmesh, name, day - 1)) if day else []
        filled = fill_nulls_as_sqlmesh_does(rows, stored, rows_in(sqlmesh.files[day]))
        assert_same_rows(rows_in(table(sqlmesh, name, day)), rows)
        assert found(report, "loader-differs") == filled
        totals.update({key: report["summary"][key] for key in ["new", "type2", "unchanged", "missing"]}, filled=filled)
    assert all(totals.values())


DLT_DAYS = days.invent(6, tier_from=2)
RUN_DLT = """
import datetime, decimal, duckdb, json, sys
KINDS = {"price": decimal.Decimal, "doc": json.loads, "updated_at": datetime.datetime.fromisoformat}
for time, rows, exports in json.load(open(sys.argv[1])):
    rows = [{name: KINDS[name](it) if it and name in KINDS else it for name, it in row.items()} for row in rows]
    merge = {"disposition": "merge", "strategy": "scd2", "boundary_timestamp": time}
    ends = {"customers": {}, "far": {"active_record_timestamp": "9999-12-31"}}
    hints = {"doc": {"data_type": "json"}}
    pipeline.run([dlt.resource(rows, name=it, write_disposition=merge | ends[it], columns=hints) for it in ends])
    with duckdb.connect("warehouse.duckdb") as connection:
        connection.execute(exports)
"""
DLT_TABLES = ["customers", "far"]


def run_dlt(tool, loads):
    """`loads` has the day of the source and the day of the load."""
    runs = [[days.load_time(day), DLT_DAYS[source], exports(tool, DLT_TABLES, day)] for source, day in loads]
    tool.write("runs.json", json.dumps(runs, default=str))
    tool.run(RUN_DLT, "runs.json")


def by_value(rows):
    return [row | {"doc": row["doc"] and json.dumps(json.loads(row["doc"]), sort_keys=True)} for row in rows]


@pytest.fixture(scope="module")
def dlt(tmp_path_factory):
    tool = Dlt(tmp_path_factory.mktemp("dlt"))
    tool.files = days.write(tool.folder, DLT_DAYS)
    run_dlt(tool, [(day, day) for day in range(OUR_DAY)])
    return tool


@pytest.mark.xdist_group("dlt")
@pytest.mark.parametrize("name", DLT_TABLES)
def test_the_preview_of_a_drafted_model_has_dlts_rows(dlt, name):
    totals = Counter()
    for day in range(1, OUR_DAY):
        rows, report = preview(dlt, drafted(dlt, name, day, "dim"), name, day)
        assert_same_rows(by_value(rows_in(table(dlt, name, day))), by_value(rows))
        totals.update({key: report["summary"][key] for key in ["new", "returned", "type2", "unchanged", "missing"]})
    assert all(totals.values())


@pytest.mark.xdist_group("dlt")
def test_dlt_takes_its_table_back_and_versions_once_more_the_rows_that_we_name(dlt):
    name, model = "customers", drafted(dlt, "customers", OUR_DAY, "dim")
    with dlt.database() as database:
        database.run(days.stage(dlt.files[OUR_DAY], DLT_DAYS[OUR_DAY]))
        database.run(our_load(dlt, model, name, OUR_DAY))
        database.export(f"dim.{name}", table(dlt, name, OUR_DAY))
    ours = by_value(rows_in(table(dlt, name, OUR_DAY)))
    assert_same_rows(ours, by_value(preview(dlt, model, name, OUR_DAY)[0]))
    run_dlt(dlt, [(OUR_DAY, OUR_DAY + 1)])
    after = by_value(rows_in(table(dlt, name, OUR_DAY + 1)))
    assert len(after) - len(ours) == found(preview(dlt, model, name, OUR_DAY + 1)[1], "loader-differs") > 0
    source = by_value(rows_in(dlt.files[OUR_DAY]))
    assert_same_rows([{it: row[it] for it in source[0]} for row in after if row["_dlt_valid_to"] is None], source)
