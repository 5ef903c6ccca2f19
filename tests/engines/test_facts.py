"""`--part rekey` and the sums of a live fact table, held to what an extract of the same facts gives."""

import json
from datetime import date, datetime

import live
import pytest
from examples import CUSTOMER, FIRST, INTERVAL, SECOND, customers, model
from product import Project, assert_same_rows, typed_rows, write_csv
from warehouse import REAL, STAND_INS, Warehouse, on

# K1 has the key 1 from the first of these loads, and the key 4 from the second.
LOADS = [(FIRST, "2026-01-01 02:00:00"), (SECOND, "2026-02-01 02:00:00")]
# A key, a time, and the key after the rekey.
DATED = [
    (4, "2026-01-31", 1),
    (4, "2026-01-31", 1),
    (1, "2026-02-02", 4),
    (4, "2026-01-01", 1),
    (4, "2026-02-01", 4),
    (4, "2025-12-31", 4),
    (2, "2026-02-02", 2),
    (-1, "1800-01-01", -1),
    (77, "2026-02-02", 77),
    (None, "2026-02-02", None),
    (1, None, 1),
]
TIMED = [(4, "2026-02-01 01:59:59.999999", 1), (1, "2026-02-01 02:00:00", 4), (4, "2026-01-01 01:00:00", 4)]
NUMBERED = {purpose: {"name": purpose, "type": "int"} for purpose in ("valid_from", "valid_to")}
ZONED = {purpose: {"name": purpose, "type": "timestamptz"} for purpose in ("valid_from", "valid_to")}
INCLUSIVE = {"timeline": {"grain": "second", "end": "inclusive", "open_end": date(9999, 12, 31)}}
# The dimension's settings, the type of the facts' time, whether the model says that type, and the facts.
CASES = {
    "dates": ({}, "date", False, [*DATED, (1, "2026-02-01", 1)]),
    "timestamps": (INCLUSIVE, "timestamp", False, DATED + TIMED),
    "day-numbers": ({}, "integer", True, [*DATED, (1, "2026-02-01", 1)]),
    "exact-midnight": ({}, "timestamp", True, [*TIMED, (4, "2026-02-01", 1)]),
    "zones": ({"housekeeping": INTERVAL | ZONED}, "timestamptz", True, TIMED),
    "day-grain": ({"timeline": {"grain": "day"}}, "timestamp", False, [*DATED, (1, "2026-02-01 01:00:00", 4)]),
    "numbered-interval": ({"housekeeping": INTERVAL | NUMBERED}, "integer", True, [*DATED, (1, "2026-02-01", 4)]),
}


class Sales:
    """A fact table beside a dimension with some history."""

    def __init__(self, engine, folder, case):
        settings, kind, is_declared, facts = CASES[case]
        time = {"name": "sold", "type": kind} if is_declared else "sold"
        listed = {"name": "sales", "table": "fact_sales", "key": "buyer", "time": time, "measures": ["amount"]}
        definition = CUSTOMER | settings | {"rules": {"unknown_member": True}}
        self.project = Project(folder, definition | {"facts": [listed | {"path": "sales.csv"}]})
        self.engine, self.warehouse = engine, Warehouse(engine, self.project)
        for rows, load_time in LOADS:
            self.warehouse.stage(rows)
            engine.load(self.project, "script", load_time)
        self.warehouse.snapshot()

        columns = {"sale": "key integer", "buyer": "type1 integer", "sold": f"type1 {kind}"}
        table = Project(folder, model(columns | {"amount": "type1 decimal(12,2)"}, stage="fact_sales"), "table")
        engine.run(table.sql(engine.dialect, part="stage"))
        self.types = table.stage_types()

        def row(sale, key, time):
            sold = time and (f"{datetime.fromisoformat(time):%Y%m%d}" if kind == "integer" else time)
            return {"sale": sale, "buyer": key, "sold": sold, "amount": f"{sale}.10"}

        self.before = typed_rows([row(at, key, time) for at, (key, time, _) in enumerate(facts)], self.types)
        self.after = typed_rows([row(at, key, time) for at, (_, time, key) in enumerate(facts)], self.types)
        engine.insert("fact_sales", self.before)

    def rows(self):
        return typed_rows(self.engine.rows("fact_sales"), self.types)

    def findings(self):
        """The counts that `check` gives for an extract."""
        write_csv(self.project.folder / "sales.csv", list(self.types), self.rows())
        return counts(self.project.run("check", "--target", self.warehouse.target, "--format", "json", allowed=(0, 1)))


def counts(report):
    (checked,) = json.loads(report)["models"]
    return {it["code"]: it["count"] for it in checked["findings"] if it["code"].startswith("facts")}


# The slow stand-ins get one case of each shape of SQL, and that of SQL Server has no type with a zone.
@pytest.mark.parametrize(
    ("engine", "case"),
    [
        (engine, case)
        for engine in REAL + STAND_INS
        for case in (["timestamps", "dates", "day-numbers"] if engine in ("databricks", "bigquery") else CASES)
        if (engine, case) != ("sqlserver", "zones")
    ],
    indirect=["engine"],
)
def test_a_rekey_corrects_the_facts_that_check_finds_and_no_others(engine, case, tmp_path):
    sales = Sales(engine, tmp_path, case)
    found = sales.findings()
    assert found.pop("facts-on-wrong-version") == sum(a != b for a, b in zip(sales.before, sales.after, strict=True))
    for _ in range(2):
        engine.run(sales.project.sql(engine.dialect, part="rekey"))
        assert_same_rows(sales.rows(), sales.after)
    assert sales.findings() == found


@on(["duckdb", "postgres15"])
def test_a_rekey_does_not_depend_on_the_sessions_zone(engine, tmp_path):
    engine.set_zone("UTC")
    sales = Sales(engine, tmp_path, "zones")
    engine.set_zone("Asia/Tokyo")
    engine.run(sales.project.sql(engine.dialect, part="rekey"))
    assert_same_rows(sales.rows(), sales.after)


THIRD = customers("K1,Ada,Kiev", "K2,Bob,Graz", "K3,Cy,Lima", "K4,Di,Rome")
FLIP = ["--set", "city=type1", "--load-time", "2026-03-01"]


@on(["postgres15", "duckdb", "sqlite"])
@pytest.mark.parametrize("case", ["dates", "timestamps", "day-numbers", "zones"])
def test_a_warehouse_sums_and_checks_the_facts_as_an_extract_does(engine, case, tmp_path):
    sales = Sales(engine, tmp_path, case)
    sales.warehouse.stage(THIRD)
    found, model_path = sales.findings(), sales.project.path
    files = ["--source", sales.warehouse.source, "--target", sales.warehouse.target]
    restated = live.report(tmp_path, "diff", model_path, *FLIP, *files)["facts"]
    assert restated[0]["rows_restated"] == sum(row["buyer"] in (1, 2, 4) for row in sales.before)
    (tmp_path / "sales.csv").unlink()
    for address in live.addresses(engine, tmp_path):
        assert live.report(tmp_path, "diff", model_path, *FLIP, "--connection", "dw", DW=address)["facts"] == restated
        checked = live.run(tmp_path, "check", model_path, "--connection=dw", "--format=json", allowed=(1,), DW=address)
        assert counts(checked.stdout) == found


@on(["postgres15"])
def test_a_warehouse_sums_exactly_and_a_table_that_it_lacks_fails_the_check(engine, tmp_path):
    sales = Sales(engine, tmp_path, "dates")
    sales.warehouse.stage(THIRD)
    engine.run(
        """CREATE TABLE stg.wide (sk int, "Units" int, rate float8, fee money, exact numeric);
        INSERT INTO stg.wide SELECT 1, 2000000000, 0.1, 1234.567, 0.000000000000000001 FROM generate_series(1, 3)"""
    )
    wide = {"name": "wide", "table": "stg.wide", "key": "sk", "measures": ["units", "rate", "fee", "exact"]}
    project = Project(tmp_path, sales.project.model | {"connection": "dw", "facts": [wide, {"name": "gone"}]})
    address = live.addresses(engine, tmp_path)[0]
    summed, gone = live.report(tmp_path, "diff", project.path, *FLIP, DW=address)["facts"]
    assert summed["measures_restated"] == {"units": 6_000_000_000, "rate": 0.3, "fee": 3703.71, "exact": 3e-18}
    assert gone["rows_restated"] is None and "fact_gone" in gone["error"]
    assert "fact_gone" in live.run(tmp_path, "check", project.path, allowed=(2,), DW=address).stdout
