"""A repair makes a damaged table sound again, as its preview says, and its rollback brings the damage back."""

import json
import os
from datetime import datetime

import pytest
from damage import CONVENTIONS, Damaged
from examples import CUSTOMER, FEBRUARY, JANUARY, MARCH, customers, model
from product import Project, assert_same_rows, read_csv, typed_rows, write_csv
from warehouse import REAL, STAND_INS, Warehouse, on

TABLE, FACTS = "dim_customer", "fact_sales"
REMOVALS = ["--merge-identical", "--remove-empty"]
SALES = {"name": "sales", "path": "sales.csv", "time": "sold", "measures": ["amount"]}
SEEDS = int(os.environ.get("SCDTUI_SEEDS", "2"))
ENGINES = ["sqlite", "duckdb", "postgres18"]
STAND_IN_CONVENTIONS = {"sqlserver": 6, "fabric": 1, "snowflake": 3, "databricks": 2, "bigquery": 1}
CASES = [(engine, name, seed) for engine in ENGINES for name in CONVENTIONS for seed in range(SEEDS)]
CASES += [(engine, name, 0) for engine in STAND_INS for name in list(CONVENTIONS)[: STAND_IN_CONVENTIONS[engine]]]


class Shop:
    """A dimension without its unique index, and the facts that point at it."""

    def __init__(self, engine, folder, definition, rows, facts=(), sales=SALES):
        self.engine, self.has_facts = engine, bool(facts)
        self.project = Project(folder, definition | ({"facts": [sales]} if facts else {}))
        self.warehouse = Warehouse(engine, self.project, zone="America/New_York")
        engine.drop_unique_index(TABLE)
        self.unknown = self.warehouse.rows()
        self.warehouse.store(self.unknown + rows)
        if not facts:
            return
        key = self.warehouse.types["sk"]
        columns = {"id": "key integer", "sk": f"type1 {key.lower()}", "sold": "type1 date", "amount": "type1 integer"}
        sales = Project(folder, model(columns, stage=FACTS), "sales")
        self.fact_types, create = sales.stage_types(), sales.sql(engine.dialect, part="stage")
        if engine.dialect in ("sqlite", "duckdb", "postgres"):
            create = create.replace("\n)", f",\nFOREIGN KEY (sk) REFERENCES {TABLE} (sk))")
        engine.run("PRAGMA foreign_keys = ON;" * (engine.dialect == "sqlite") + create)
        engine.insert(FACTS, typed_rows(facts, self.fact_types))

    def state(self):
        facts = typed_rows(self.engine.rows(FACTS), self.fact_types) if self.has_facts else []
        return self.warehouse.rows(), facts

    def assert_state(self, rows, facts):
        stored_rows, stored_facts = self.state()
        assert_same_rows(stored_rows, typed_rows(rows, self.warehouse.types))
        assert_same_rows(stored_facts, typed_rows(facts, self.fact_types) if facts else [])

    def run(self, part, *options):
        self.engine.run(self.project.sql(self.engine.dialect, *options, part=part))

    def assert_stops(self, reason, part, *options):
        before = self.state()
        with pytest.raises(Exception, match=reason):
            self.run(part, *options)
        self.assert_state(*before)

    def exported(self):
        path = self.project.folder / "exported.csv"
        write_csv(path, list(self.warehouse.types), self.warehouse.rows())
        write_csv(path.with_name("sales.csv"), ["id", "sk", "sold", "amount"], self.state()[1])
        return path

    def preview(self, *options):
        out = self.project.folder / "repaired.csv"
        self.project.run("repair", "--target", self.exported(), "--out", out, *options, allowed=(0, 1))
        return read_csv(out)[1]


@pytest.mark.parametrize(("engine", "name", "seed"), CASES, indirect=["engine"])
def test_a_damaged_table_is_repaired_and_rolled_back(engine, name, seed, tmp_path):
    convention = CONVENTIONS[name]
    damaged = Damaged(convention, f"{name} {seed}")

    def facts(key_of):
        versions = enumerate(damaged.versions if "surrogate_key" in convention.housekeeping else [])
        return [{"id": at, "sk": convention.key(key_of(it.key)), "sold": it.start, "amount": at} for at, it in versions]

    shop = Shop(engine, tmp_path, convention.model, damaged.rows, facts(lambda key: key))
    before = shop.state()
    if engine.dialect in ("sqlite", "duckdb", "postgres"):
        mended = shop.preview()
        shop.run("repair")
        shop.assert_state(mended, before[1])
        shop.run("repair-rollback")
        shop.assert_state(*before)

    repaired = shop.unknown + damaged.sound, facts(damaged.new_keys.get)
    previewed = shop.preview(*REMOVALS)
    shop.run("repair", *REMOVALS)
    shop.assert_state(*repaired)
    assert_same_rows(shop.warehouse.rows(), typed_rows(previewed, shop.warehouse.types))
    checked = json.loads(shop.project.run("check", "--target", shop.exported(), "--format", "json"))
    assert checked["models"][0]["findings"] == []
    if shop.has_facts:
        joined = engine.query(f"SELECT f.id FROM {FACTS} AS f JOIN {TABLE} AS d ON d.sk = f.sk")
        assert sorted(int(*row.values()) for row in joined) == list(range(len(damaged.versions)))

    shop.run("repair", *REMOVALS)
    shop.assert_state(*repaired)
    shop.run("repair-rollback")
    shop.assert_state(*before)


def version(key, city, start, end=None):
    interval = {"valid_from": start, "valid_to": end, "is_current": end is None}
    return {"sk": key, "code": "K1", "name": "Ada", "city": city} | interval


def sale(number, key, sold=FEBRUARY):
    return {"id": number, "sk": key, "sold": sold, "amount": 5}


# The first version overlaps the second, and the third records no change.
THREE = [version(1, "Oslo", "2025-12-01"), version(2, "Riga", JANUARY, FEBRUARY), version(3, "Riga", FEBRUARY)]


@on([*ENGINES, "sqlserver"])
def test_each_repair_keeps_its_own_backup_and_rollbacks_go_back_one_by_one(engine, tmp_path):
    shop = Shop(engine, tmp_path, CUSTOMER, THREE, [sale(1, 3)])
    states = [shop.state()]
    for options in ([], ["--merge-identical"]):
        shop.run("repair", *options)
        states.append(shop.state())
    assert [len(rows) for rows, _ in states] == [3, 3, 2]
    for state in states[1::-1]:
        shop.run("repair-rollback")
        shop.assert_state(*state)
    shop.assert_stops("no-repair", "repair-rollback")


@on([*ENGINES, "sqlserver"])
@pytest.mark.parametrize("incoming", ["K1,Ada,Graz", "K1,Eve,Riga"])
def test_a_rollback_stops_once_a_load_has_changed_a_repaired_row(engine, incoming, tmp_path):
    shop = Shop(engine, tmp_path, CUSTOMER, THREE)
    shop.run("repair", "--merge-identical")
    shop.warehouse.stage(customers(incoming))
    engine.load(shop.project, "script", MARCH)
    shop.assert_stops("changed-since", "repair-rollback")


@on([*ENGINES, "sqlserver", "snowflake"])
def test_facts_that_look_alike_need_an_id_to_be_pointed_back(engine, tmp_path):
    shop = Shop(engine, tmp_path, CUSTOMER, THREE, [sale(1, 2), sale(2, 3), sale(3, 3, None)])
    before = shop.state()
    shop.run("repair", "--merge-identical")
    shop.assert_stops("lookalike-facts", "repair-rollback")
    shop.project = Project(tmp_path, CUSTOMER | {"facts": [SALES | {"id": "id"}]})
    shop.run("repair-rollback")
    shop.assert_state(*before)


@on(REAL)
def test_a_foreign_key_of_facts_that_are_not_listed_stops_the_whole_repair(engine, tmp_path):
    shop = Shop(engine, tmp_path, CUSTOMER, THREE, [sale(1, 3)])
    shop.project = Project(tmp_path, CUSTOMER)
    shop.assert_stops("(?i)foreign key", "repair", "--merge-identical")


@on(["sqlite", "postgres18", "sqlserver"])
def test_the_current_flag_moves_under_a_unique_index(engine, tmp_path):
    warehouse = Warehouse(engine, Project(tmp_path, CUSTOMER))
    rows = [version(3, "Riga", FEBRUARY) | {"is_current": False}, version(4, "Oslo", JANUARY)]
    warehouse.store([*rows, *(row | {"sk": 9 - row["sk"], "code": "K2"} for row in rows[::-1])])
    before = warehouse.rows()
    engine.run(warehouse.project.sql(engine.dialect, part="repair"))
    assert {row["valid_from"] for row in warehouse.rows() if row["is_current"]} == {datetime(2026, 2, 1)}
    engine.run(warehouse.project.sql(engine.dialect, part="repair-rollback"))
    assert_same_rows(warehouse.rows(), before)


@on(["sqlite", "postgres18"])
def test_a_cascade_into_a_table_that_is_not_listed_stops_a_removal(engine, tmp_path):
    shop = Shop(engine, tmp_path, CUSTOMER, THREE, [sale(1, 3)])
    engine.run(f"CREATE TABLE visits (sk BIGINT REFERENCES {TABLE} ON DELETE CASCADE); INSERT INTO visits VALUES (3);")
    shop.assert_stops("cascade", "repair", "--merge-identical")
    shop.project = Project(tmp_path, CUSTOMER | {"facts": [SALES, {"name": "visits", "table": "visits"}]})
    shop.run("repair", "--merge-identical")
    assert engine.rows("visits") == [{"sk": 2}]
