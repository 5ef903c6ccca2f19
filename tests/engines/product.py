"""Drives the scdtui binary, whose preview is the reference for every engine."""

import json
import os
import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from pathlib import Path
from uuid import UUID

import duckdb
import yaml

ROOT = Path(__file__).resolve().parents[2]
COUNTS = ["new", "returned", "corrected", "type2", "type1", "unchanged", "missing"]
COUNTS += ["rows_inserted", "rows_expired", "history_overwritten"]
FEED_COUNTS = [*COUNTS, "deleted", "events", "deletes", "late_rows"]
CELL = re.compile(r'(?:"((?:[^"]|"")*)"|([^,\r\n]*))(,|\r?\n|\Z)')


def read_csv(path):
    """The header and the rows. Unlike the csv module, keeps NULL apart from empty text."""
    text, lines, line = path.read_bytes().decode(), [], []
    for cell in CELL.finditer(text):
        if cell.start() == len(text) and not line:
            break
        quoted, bare, end = cell.groups()
        line.append(quoted.replace('""', '"') if quoted is not None else bare or None)
        if end != ",":
            lines.append(line)
            line = []
    return lines[0], [dict(zip(lines[0], row, strict=True)) for row in lines[1:]]


def write_csv(path, header, rows):
    def cell(value):
        text = str(value).lower() if isinstance(value, bool) else str(value)
        text = f"0x{value.hex()}" if isinstance(value, bytes) else text
        is_plain = re.fullmatch(r"[\w.:-]([\w .:-]*[\w.:-])?", text) and text != "NULL"
        return "" if value is None else text if is_plain else '"' + text.replace('"', '""') + '"'

    lines = [header, *([row.get(name) for name in header] for row in rows)]
    path.write_bytes("".join(",".join(map(cell, line)) + "\n" for line in lines).encode())


def typed(value, kind):
    """A cell of a file or of any engine as the Python value of a DuckDB type."""
    if value is None or kind == "VARCHAR":
        return value
    if kind == "BLOB":
        return bytes.fromhex(value.removeprefix("0x")) if isinstance(value, str) else bytes(value)
    if kind == "UUID":
        return str(UUID(str(value)))
    if kind == "BOOLEAN":
        return str(value).lower() in ("true", "1", "y", "yes", "t")
    if kind in ("BIGINT", "INTEGER"):
        return int(Decimal(value))
    if kind == "DOUBLE":
        return float(value)
    if kind.startswith("DECIMAL"):
        return Decimal(f"{Decimal(str(value)):.{kind.split(',')[1][:-1]}f}")
    moment = datetime.fromisoformat(str(value))
    moment = moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    return moment.date() if kind == "DATE" else moment


@cache
def describe(create, table):
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        connection.execute("CREATE SCHEMA dim; CREATE SCHEMA stg")
        connection.execute(create)
        query = "SELECT column_name, data_type FROM duckdb_columns() WHERE table_name = ? ORDER BY column_index"
        return dict(connection.execute(query, [table.split(".")[-1]]).fetchall())


@dataclass
class Plan:
    summary: dict
    stops: set
    warnings: set
    after: Path


class Project:
    """A model in a folder of its own."""

    def __init__(self, folder, model, name="model"):
        self.folder, self.path = folder, folder / f"{name}.yaml"
        self.model = {key: value for key, value in model.items() if key != "snapshots"}
        self.path.write_text(yaml.safe_dump(self.model, allow_unicode=True), encoding="utf-8")
        self.table = model.get("table", f"dim_{model['name']}")
        self.stage = model.get("stage", f"stg_{model['name']}")
        default = {"surrogate_key": f"{model['name']}_sk", "valid_from": "valid_from", "valid_to": "valid_to"}
        forms = model.get("housekeeping", default).items()
        self.housekeeping = {duty: form["name"] if isinstance(form, dict) else form for duty, form in forms}
        fills = (column.get("fill") for column in model["columns"])
        self.parameters = {fill["parameter"]: 7 for fill in fills if isinstance(fill, dict) and "parameter" in fill}
        self.plans, self.arguments = 0, []

    def run(self, command, *arguments, allowed=(0,)):
        parameters = (f"--param={name}={value}" for name, value in self.parameters.items())
        line = [os.environ["SCDTUI"], command, str(self.path), *map(str, arguments), *parameters]
        done = subprocess.run(line, capture_output=True, check=False, timeout=120)
        assert done.returncode in allowed, done.stderr.decode()
        return done.stdout.decode()

    def sql(self, dialect, *arguments, part="load", form="script"):
        return self.run("sql", "--dialect", dialect, "--part", part, "--form", form, *self.arguments, *arguments)

    def plan(self, source, target, load_time):
        self.plans += 1
        after = self.folder / f"{self.path.stem}-after-{self.plans}.csv"
        files = ["--source", source, *(["--target", target] if target else []), "--out", after]
        report = json.loads(self.run("plan", *files, "--load-time", load_time, "--format", "json", allowed=(0, 1)))
        stops = {finding["code"] for finding in report["findings"] if finding["severity"] == "error"}
        warnings = {finding["code"] for finding in report["findings"]} - stops
        late = "insert" if "feed" in self.model else self.model.get("rules", {}).get("late")
        counts = {"insert": FEED_COUNTS, "ignore": [*COUNTS, "late_rows"]}.get(late, COUNTS)
        return Plan({name: report["summary"][name] for name in counts}, stops, warnings, after)

    def table_types(self):
        return describe(self.sql("duckdb", part="create"), self.table)

    def stage_types(self):
        return describe(self.sql("duckdb", part="stage"), self.stage)


def typed_rows(rows, types):
    """The columns in `types`, whatever the case of their names; those that a row lacks are NULL."""
    lowered = ({name.lower(): value for name, value in row.items()} for row in rows)
    return [{name: typed(row.get(name.lower()), kind) for name, kind in types.items()} for row in lowered]


def assert_same_rows(got, want):
    got, want = (Counter(tuple(row.items()) for row in rows) for rows in (got, want))
    assert got == want, f"only in the engine: {list(got - want)[:3]}\nonly in the preview: {list(want - got)[:3]}"
