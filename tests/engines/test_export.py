"""The projects of `scdtui export`, run by dbt and SQLMesh, leave the preview's rows load after load."""

import json
from contextlib import nullcontext
from datetime import date, datetime, timedelta

import examples
import pytest
import yaml
from invent import Inventor
from loaders import Dbt, SqlMesh
from product import Project, assert_same_rows, read_csv, typed_rows, write_csv
from psycopg.conninfo import conninfo_to_dict

INTERVAL = {"valid_from": "since", "valid_to": "until"}
TYPE_2 = {"code": "key", "part": "key integer", "city": "type2", "credit": "type2 decimal(9,2)", "note": "insert_only"}
# K2 changes only where nothing is tracked, K3 leaves and returns, and values come to NULL and go from it.
DAYS = [
    ["K1,1,Oslo,1.5,a", "K1,2,Oslo,2,a", "K2,1,Bern,3,b", "K3,1,Lima,4,c"],
    ["K1,1,Riga,1.50,a", "K1,2,Oslo,,a", "K2,1,Bern,3,x", "K4,1,,5,d", "K4,1,,5,d"],
    ["K1,1,Riga,1.5,a", "K1,2,Oslo,2,y", "K2,1,Bern,3,x", "K3,1,Lima,4,c", "K4,1,Rome,5,d"],
]


def extract(lines):
    return [{name: cell or None for name, cell in zip(TYPE_2, line.split(","), strict=True)} for line in lines]


class Exported:
    """A dimension that a tool loads, beside its preview."""

    def __init__(self, tool, name, model, dialect="duckdb"):
        (folder := tool.folder.parent / name).mkdir()
        names = {"name": name, "table": f"dim.{name}", "stage": f"stg.{name}", "dialect": dialect}
        self.tool, self.name, self.project, self.target = tool, name, Project(folder, model | names), None
        self.types = self.project.table_types()

    def export(self, to):
        """It takes no --param, since the tool has variables of its own."""
        parameters, self.project.parameters = self.project.parameters, {}
        report = self.project.run("export", "--to", to, "--out", self.tool.folder)
        self.project.parameters = parameters
        return report

    def stage(self, engine, rows):
        project, types = self.project, self.project.stage_types()
        engine.run(f"DROP TABLE IF EXISTS {project.stage};" + project.sql(engine.dialect, part="stage"))
        engine.insert(project.stage, typed_rows(rows, types))
        write_csv(project.folder / "staged.csv", list(types), typed_rows(rows, types))

    def plan(self, load_time):
        return self.project.plan(self.project.folder / "staged.csv", self.target, load_time)

    def compare(self, engine, load_time, but=()):
        """Returns the stops of the preview, whose rows the table must now have."""
        plan, rows = self.plan(load_time), typed_rows(engine.rows(self.project.table), self.types)
        after = self.target if plan.stops else plan.after
        types = {name: kind for name, kind in self.types.items() if name not in but}
        assert_same_rows(typed_rows(rows, types), typed_rows(read_csv(after)[1] if after else [], types))
        self.target = self.project.folder / "stored.csv"
        write_csv(self.target, list(self.types), rows)
        return plan.stops


def new_dbt_project(tmp_path, started, dialect):
    """The tool, and how to reach its warehouse. The first export writes dbt_project.yml."""
    dbt = Dbt(tmp_path / "dbt")
    (dbt.folder / "dbt_project.yml").unlink()
    outputs = yaml.safe_load((dbt.folder / "profiles.yml").read_text())["shop"]["outputs"]
    connect = dbt.database
    if dialect == "postgres":
        (engine := started("postgres15")).reset()
        address = conninfo_to_dict(engine.address)
        outputs["dev"] = {"password": "", **address, "type": "postgres", "schema": "public", "threads": 1}
        outputs["dev"]["port"], connect = int(address["port"]), lambda: nullcontext(engine)
    dbt.write("profiles.yml", yaml.safe_dump({"default": {"target": "dev", "outputs": outputs}}))
    with connect() as engine:
        engine.run("CREATE SCHEMA IF NOT EXISTS stg")
    return dbt, connect


def results(dbt):
    nodes = json.loads((dbt.folder / "target/run_results.json").read_text())["results"]
    return {node["unique_id"].split(".")[2]: node for node in nodes}


@pytest.mark.parametrize("dialect", ["duckdb", "postgres"])
def test_a_materialization_loads_as_the_preview_does_and_stops_where_it_stops(dialect, started, tmp_path):
    dbt, connect = new_dbt_project(tmp_path, started, dialect)
    inventors = [Inventor(seed, exact_keys=True) for seed in range(4)]
    invented = [Exported(dbt, f"Thing{at}", it.whole_model(), dialect) for at, it in enumerate(inventors)]
    names = ["code", "{{ x }}", "{% raw", "{# it's", "a@@load@@"]
    awkward = Exported(dbt, "awkward", examples.named(names), dialect)
    feed = examples.model({"code": "key", "name": "type1", "city": "type2"}, feed={}, timeline={"change_time": "at"})
    feed["housekeeping"] = examples.INTERVAL | {"changed_at": "changed_at"}
    dimensions = [*invented, awkward, Exported(dbt, "events", feed, dialect)]
    assert all("materialization" in dimension.export("dbt") for dimension in dimensions)

    stops = set()
    for day in range(1, 4):
        sources = [inventor.next_source() for inventor in inventors]
        codes = ["a", "b", None if day == 2 else "c"]
        sources.append([dict.fromkeys(names, f"v{day}") | {"code": code} for code in codes])
        events = [("K1", f"n{day}", f"c{day}{hour}", datetime(2026, 1, day, hour)) for hour in (1, 2)]
        sources.append([dict(zip(("code", "name", "city", "at"), event, strict=True)) for event in events])
        load_time = max(inventor.time for inventor in inventors)
        with connect() as engine:
            for dimension, rows in zip(dimensions, sources, strict=True):
                dimension.stage(engine, rows)
        fails = any(dimension.plan(load_time).stops for dimension in dimensions)
        refresh = ["--full-refresh"] * (day == 3)
        dbt.run("build", *refresh, fails=fails, scdtui_load_time=str(load_time), batch=7)
        nodes = results(dbt)
        with connect() as engine:
            for dimension in dimensions:
                name, stopped = dimension.name.lower(), dimension.compare(engine, load_time)
                assert nodes[name]["status"] == ("error" if stopped else "success")
                assert not stopped or any(code in nodes[name]["message"] for code in stopped)
                assert nodes[f"{name}_one_current_row"]["status"] == ("skipped" if stopped else "pass")
                stops |= stopped
    assert "null-key" in stops


def test_the_exported_tests_fail_on_two_current_rows_and_on_an_overlap(started, tmp_path):
    dbt, connect = new_dbt_project(tmp_path, started, "duckdb")
    inclusive = {"timeline": {"grain": "day", "end": "inclusive", "open_end": date(9999, 12, 31)}}
    names = ["doubled", "overlapped", "touching"]
    dimensions = [Exported(dbt, name, examples.CUSTOMER | (inclusive if name == "touching" else {})) for name in names]
    for dimension in dimensions:
        dimension.export("dbt")
    for rows, load_time in [(examples.FIRST, {"scdtui_load_time": examples.JANUARY}), (examples.SECOND, {})]:
        with connect() as engine:
            for dimension in dimensions:
                dimension.stage(engine, rows)
        dbt.run("build", **load_time)
    with connect() as engine:
        engine.run("UPDATE dim.doubled SET is_current = TRUE")
        engine.run("UPDATE dim.overlapped SET valid_to = valid_to + INTERVAL 1 SECOND")
        engine.run("UPDATE dim.touching SET valid_to = valid_to + 1 WHERE NOT is_current")
    dbt.run("test", fails=True)
    failed = {name for name, node in results(dbt).items() if node["status"] != "pass"}
    assert failed == {"doubled_one_current_row", "overlapped_no_overlap", "touching_no_overlap"}


@pytest.mark.parametrize("dialect", ["duckdb", "postgres"])
def test_a_plain_snapshot_leaves_the_rows_of_the_preview(dialect, started, tmp_path):
    dbt, connect = new_dbt_project(tmp_path, started, dialect)
    flagged = INTERVAL | {"deleted": {"name": "gone", "type": "text", "values": ["True", "False"]}}
    settings = {
        "keep": {"housekeeping": INTERVAL | {"surrogate_key": {"name": "row_id", "type": "text(32)"}}},
        "close": {"housekeeping": INTERVAL, "timeline": {"open_end": date(9999, 12, 31)}},
        "tombstone": {"housekeeping": flagged},
    }
    models = {rule: examples.model(TYPE_2, rules={"missing": rule}, **more) for rule, more in settings.items()}
    dimensions = [Exported(dbt, f"Shop_{rule}", model, dialect) for rule, model in models.items()]
    assert all(dimension.export("dbt").startswith("dbt snapshot") for dimension in dimensions)
    for lines in DAYS:
        with connect() as engine:
            for dimension in dimensions:
                dimension.stage(engine, extract(lines))
        dbt.run("build")
        with connect() as engine:
            for dimension in dimensions:
                (now,) = engine.query(f"SELECT MAX(since) AS time FROM {dimension.project.table}")
                assert not dimension.compare(engine, now["time"], but=["row_id"])


RUN_SQLMESH = """
import sys
from sqlmesh import Context
context, time = Context(), sys.argv[1]
if sys.argv[2] == "0":
    context.plan(execution_time=time, auto_apply=True, no_prompts=True)
else:
    assert context.run(execution_time=time, end=time, skip_janitor=True).is_success
"""


READ_MODELS = """
import sys
from pathlib import Path
from sqlmesh.core import dialect, model
for path in sys.argv[1:]:
    read = model.load_sql_based_model(dialect.parse(Path(path).read_text()))
    print(read.dialect, [key.name.lower() for key in read.unique_key], len(read.columns_to_types), read.annotated)
"""


def test_sqlmesh_reads_the_model_of_every_dialect(tmp_path):
    sqlmesh, paths = SqlMesh(tmp_path / "sqlmesh"), []
    dialects = ["sqlserver", "fabric", "postgres", "snowflake", "databricks", "bigquery"]
    for dialect in dialects:
        Exported(sqlmesh, dialect, examples.model(TYPE_2), dialect).export("sqlmesh")
        paths.append(f"models/{dialect}.sql")
    expected = [f"{name} ['code', 'part'] 7 True" for name in ["tsql", *dialects[1:]]]
    assert sqlmesh.python(READ_MODELS, *paths).splitlines() == expected


def test_each_kind_of_sqlmesh_model_leaves_the_rows_of_the_preview(tmp_path):
    sqlmesh = SqlMesh(tmp_path / "sqlmesh")
    overwritten = TYPE_2 | {"city": "type1", "credit": "type1 decimal(9,2)", "note": "type1"}
    models = {
        "kept": examples.model(TYPE_2, housekeeping=INTERVAL, rules={"missing": "keep"}),
        "closed": examples.model(TYPE_2, housekeeping=INTERVAL, rules={"missing": "close"}),
        "overwritten": examples.model(overwritten, housekeeping={}),
    }
    dimensions = [Exported(sqlmesh, name, model) for name, model in models.items()]
    kinds = [dimension.export("sqlmesh").split()[4] for dimension in dimensions]
    assert kinds == ["SCD_TYPE_2_BY_COLUMN", "SCD_TYPE_2_BY_COLUMN", "INCREMENTAL_BY_UNIQUE_KEY"]
    # No value follows a NULL, which SQLMesh would write into the expired row. The export says so.
    last = [line for line in DAYS[2] if not line.startswith(("K1,2", "K4"))] + ["K1,2,Oslo,,y", "K4,1,,5,d"]
    for day, lines in enumerate([*DAYS[:2], last]):
        load_time = f"{date.today() + timedelta(days=day + 1)} 03:00:00"
        with sqlmesh.database() as engine:
            engine.run("CREATE SCHEMA IF NOT EXISTS stg")
            for dimension in dimensions:
                dimension.stage(engine, extract(lines))
        sqlmesh.python(RUN_SQLMESH, load_time, day)
        with sqlmesh.database() as engine:
            assert not any([dimension.compare(engine, load_time) for dimension in dimensions])
