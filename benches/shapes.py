"""The generated data again, in shapes that real snapshots have. Each keeps the counts that it can predict."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from generate import ATTRS, KEY
from measure import Tools, run

Counts = dict[str, int]
SIDES = ("source", "target")


@dataclass
class Reshaper:
    """Writes one shape into `folder`, from the plain data in `plain`."""

    tools: Tools
    plain: Path
    folder: Path

    @property
    def counts(self) -> Counts:
        return dict(json.loads((self.plain / "expected.json").read_text())["marked"])

    def rows(self, side: str) -> str:
        return f"read_csv('{(self.plain / side).as_posix()}.csv', all_varchar = true)"

    def sql(self, statement: str) -> None:
        run([self.tools.duckdb, "-c", f"SET autoinstall_known_extensions = false; {statement}"], self.folder)

    def copy(self, select: str = "*", options: str = "HEADER", sides: tuple[str, ...] = SIDES) -> None:
        for side in sides:
            self.sql(f"COPY (SELECT {select} FROM {self.rows(side)}) TO '{side}.csv' ({options})")

    def model(self, old: str = "", new: str = "", more: str = "") -> None:
        (self.folder / "model.yaml").write_text((self.plain / "model.yaml").read_text().replace(old, new) + more)

    def load(self, model: str, source: str, out: str, *more: str) -> None:
        run([self.tools.scdtui, "plan", model, "--source", source, "--out", out, *more], self.folder)

    def rewrite_target(self, out: str) -> None:
        """Loads the current rows onto themselves, which changes no value."""
        current = f"SELECT {KEY}, {', '.join(ATTRS)} FROM {self.rows('target')} WHERE is_current = 'true'"
        self.sql(f"COPY ({current}) TO 'current.csv'")
        self.load("model.yaml", "current.csv", out, "--target", str(self.plain / "target.csv"))
        (self.folder / "current.csv").unlink()


def quoted(shape: Reshaper) -> Counts:
    shape.model()
    shape.copy(options="HEADER, FORCE_QUOTE *")
    return shape.counts


def crlf(shape: Reshaper) -> Counts:
    shape.model()
    shape.copy(options=r"HEADER, NEW_LINE '\r\n'")
    return shape.counts


def reordered(shape: Reshaper) -> Counts:
    shape.model()
    shape.copy(", ".join([*reversed(ATTRS), KEY]), sides=("source",))
    shape.copy(sides=("target",))
    return shape.counts


def composite_key(shape: Reshaper) -> Counts:
    shape.model(more="  - {name: branch, type: integer, change: key}\n")
    shape.copy(f"* REPLACE ({KEY}[:-3] AS {KEY}), CAST({KEY}[-2:] AS INT) AS branch")
    return shape.counts


def stored_hashes(shape: Reshaper) -> Counts:
    usual = "surrogate_key: customer_sk, valid_from: valid_from, valid_to: valid_to, current: is_current"
    shape.model(more=f"housekeeping: {{{usual}, type1_hash: h1, type2_hash: h2}}\n")
    shape.copy(sides=("source",))
    shape.rewrite_target("written.csv")
    (shape.folder / "written.csv").rename(shape.folder / "target.csv")
    return shape.counts


def wide(shape: Reshaper) -> Counts:
    """Where a member changes at all, each further column of that type does so by its own one in ten chance."""
    further = {f"t{1 + n % 2}_{n}": 1 + n % 2 for n in range(187)}
    shape.model(more="".join(f"  - {{name: {name}, change: type{kind}}}\n" for name, kind in further.items()))

    def columns(row: str, may_change: dict[int, str]) -> str:
        def value(name: str, kind: int) -> str:
            draw = f"CASE WHEN {may_change[kind]} AND hash({row}, '{name}') % 10 = 0 THEN {row} ELSE '' END"
            return f"'v' || hash(r.{KEY} || '{name}' || {draw}) % 100000000 AS {name}"

        return ", ".join(value(name, kind) for name, kind in further.items())

    def differs(names: list[str]) -> str:
        return f"({' OR '.join(f'r.{name} IS DISTINCT FROM t.{name}' for name in names)})"

    stored = columns("r.customer_sk", {1: "FALSE", 2: "r.is_current = 'false'"})
    shape.sql(f"COPY (SELECT r.*, {stored} FROM {shape.rows('target')} AS r) TO 'target.csv'")
    incoming = columns(f"r.{KEY}", {1: differs(ATTRS[:6]), 2: differs(ATTRS[6:])})
    current = f"(FROM {shape.rows('target')} WHERE is_current = 'true') AS t USING ({KEY})"
    shape.sql(f"COPY (SELECT r.*, {incoming} FROM {shape.rows('source')} AS r LEFT JOIN {current}) TO 'source.csv'")
    return shape.counts


def shuffled(shape: Reshaper) -> Counts:
    shape.model()
    shape.copy(sides=("source",))
    shape.sql(f"COPY (FROM {shape.rows('target')} ORDER BY hash(customer_sk)) TO 'target.csv'")
    return shape.counts


def long_text(shape: Reshaper) -> Counts:
    shape.model(more="  - {name: t1_notes, change: type1}\n")
    shape.copy(f"*, repeat('Called on ' || md5({KEY}) || ', no answer. ', 20) AS t1_notes")
    return shape.counts


def ten_versions(shape: Reshaper) -> Counts:
    shape.model()
    shape.copy(sides=("source",))
    day = "CAST(DATE '2000-01-01' + 100 * ({})::INT AS TEXT)".format
    earlier = (
        f"SELECT * EXCLUDE (n) REPLACE (CAST(customer_sk::BIGINT + 10000000 * (n + 1) AS TEXT) AS customer_sk,"
        f" 'Town ' || n AS city, {day('n')} AS valid_from, {day('n + 1')} AS valid_to, 'false' AS is_current)"
        f" FROM {shape.rows('target')}, range(9) AS t(n) WHERE is_current = 'true'"
    )
    shape.sql(f"COPY ({earlier} UNION ALL FROM {shape.rows('target')}) TO 'target.csv'")
    return shape.counts


def respelled_key(shape: Reshaper, setting: str, spelling: str) -> Counts:
    shape.model("    change: key\n", f"    change: key\n    {setting}\n")
    shape.copy(f"* REPLACE ({spelling} AS {KEY})", sides=("source",))
    shape.copy(sides=("target",))
    return shape.counts


def trimmed_key(shape: Reshaper) -> Counts:
    return respelled_key(shape, "trim: true", f"{KEY} || '  '")


def case_blind_key(shape: Reshaper) -> Counts:
    return respelled_key(shape, "compare: ignore_case", f"lower({KEY})")


DBT = f"""snapshots:
  - name: customer
    relation: ref('stg_customer')
    config:
      unique_key: {KEY}
      strategy: check
      check_cols: [{", ".join(ATTRS[6:])}]
      hard_deletes: invalidate
      meta: {{scdtui: {{snapshots: {{source: source.csv, target: target.csv, load_time: 2024-01-02}}}}}}
"""


def dbt(shape: Reshaper) -> Counts:
    (shape.folder / "model.yaml").write_text(DBT)
    shape.copy(sides=("source",))
    times = {"dbt_updated_at": "valid_from", "dbt_valid_from": "valid_from", "dbt_valid_to": "valid_to"}
    stamps = ", ".join(f"{ours}::TIMESTAMP AS {its}" for its, ours in times.items())
    shape.copy(f"{KEY}, {', '.join(ATTRS)}, md5(customer_sk) AS dbt_scd_id, {stamps}", sides=("target",))
    return {name: shape.counts[name] for name in ("new", "type2", "missing")}


def damaged(shape: Reshaper) -> Counts:
    """One in a hundred expired rows is flagged current, so no load runs."""
    shape.model()
    shape.copy(sides=("source",))
    flag = "CASE WHEN hash(customer_sk) % 100 = 0 THEN 'true' ELSE is_current END"
    shape.copy(f"* REPLACE ({flag} AS is_current)", sides=("target",))
    return {}


def first_load(shape: Reshaper) -> Counts:
    shape.model("  target: target.csv\n", "")
    shape.copy(sides=("source",))
    return {"new": json.loads((shape.plain / "expected.json").read_text())["source_rows"], "type2": 0}


def all_changed(shape: Reshaper) -> Counts:
    shape.model()
    shape.copy("* REPLACE (address || ' rear' AS address)", sides=("source",))
    shape.copy(sides=("target",))
    rows = json.loads((shape.plain / "expected.json").read_text())["source_rows"]
    return shape.counts | {"type1": 0, "type2": rows - shape.counts["new"]}


def long_history(shape: Reshaper) -> Counts:
    shape.model()
    shape.copy(sides=("source",))
    past = (
        f"SELECT 100000000 + n AS customer_sk, 'OLD' AS {KEY}, 'Town ' || n AS city, 'false' AS is_current,"
        " DATE '1950-01-01' + n::INT AS valid_from, DATE '1950-01-02' + n::INT AS valid_to FROM range(10000) AS t(n)"
    )
    shape.sql(f"COPY (FROM {shape.rows('target')} UNION ALL BY NAME {past}) TO 'target.csv'")
    return shape.counts


FEED = """housekeeping: {surrogate_key: customer_sk, valid_from: valid_from, valid_to: valid_to, current: is_current,
  changed_at: source_changed}
feed: {operation: op, delete: [D]}
"""


def as_feed(shape: Reshaper, events: str) -> None:
    shape.model("rules:\n  missing: close\n", "  change_time: changed_on\n", FEED)
    shape.copy("*, valid_from AS source_changed", sides=("target",))
    shape.sql(f"COPY ({events}) TO 'source.csv'")


def feed(shape: Reshaper) -> Counts:
    as_feed(shape, f"SELECT *, 'U' AS op, TIMESTAMP '2090-01-01' AS changed_on FROM {shape.rows('source')}")
    return {name: shape.counts[name] for name in ("new", "type1", "type2")}


def long_feed(shape: Reshaper) -> Counts:
    first = f"(FROM {shape.rows('source')} LIMIT 1)"
    stamps = "'U' AS op, TIMESTAMP '2090-01-01' + INTERVAL (n) DAY AS changed_on"
    one = f"* EXCLUDE (n) REPLACE ('BUSY' AS {KEY}, 'House ' || n AS address)"
    as_feed(shape, f"SELECT {one}, {stamps} FROM {first}, range(100000) AS t(n)")
    return {"new": 1, "rows_inserted": 100_000}


def parquet(shape: Reshaper) -> Counts:
    shape.model(".csv", ".parquet")
    for side in SIDES:
        typed = f"read_csv('{(shape.plain / side).as_posix()}.csv', types = {{credit_limit: 'DECIMAL(12,2)'}})"
        shape.sql(f"COPY (FROM {typed}) TO '{side}.parquet'")
    return shape.counts


def excel(shape: Reshaper) -> Counts:
    shape.model()
    shape.rewrite_target("target.xlsx")
    columns = (shape.plain / "model.yaml").read_text().partition("columns:")[2].replace("type2", "type1")
    (shape.folder / "plain.yaml").write_text(f"name: plain\nhousekeeping: {{}}\ncolumns:{columns}")
    shape.load("plain.yaml", str(shape.plain / "source.csv"), "source.xlsx")
    shape.model(".csv", ".xlsx")
    return shape.counts


@dataclass
class Shape:
    write: Callable[[Reshaper], Counts]
    # What its members are divided by: a sheet ends at a million rows, and 200 columns are 15 times the bytes.
    share: int = 1
    key: str = KEY
    # DuckDB reads no Excel without an extension, and its query knows of one row for each member.
    suits_duckdb: bool = True


SHAPES = {
    "every cell quoted": Shape(quoted),
    "CRLF": Shape(crlf),
    "columns in another order": Shape(reordered),
    "shuffled rows": Shape(shuffled),
    "composite key": Shape(composite_key),
    "trimmed key": Shape(trimmed_key, key=f"trim({KEY})"),
    "case-blind key": Shape(case_blind_key, key=f"lower({KEY})"),
    "stored hashes": Shape(stored_hashes),
    "first load": Shape(first_load),
    "every row changed": Shape(all_changed),
    "one member with 10,000 versions": Shape(long_history),
    "ten versions of each member": Shape(ten_versions, share=10),
    "a text of 1,100 characters": Shape(long_text, share=10),
    "a feed, one event for each member": Shape(feed),
    "a feed, one member with 100,000 events": Shape(long_feed, suits_duckdb=False),
    "a dbt snapshot": Shape(dbt),
    "Parquet": Shape(parquet),
    "200 columns": Shape(wide, share=10),
    "Excel": Shape(excel, share=10, suits_duckdb=False),
}


def prepare(tools: Tools, plain: Path, write: Callable[[Reshaper], Counts]) -> tuple[Path, Counts]:
    folder = plain.with_name(f"{plain.name}-{write.__name__}")
    done = folder / "counts.json"
    if not done.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        done.write_text(json.dumps(write(Reshaper(tools, plain, folder))))
    return folder, json.loads(done.read_text())
