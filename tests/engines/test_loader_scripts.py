"""The generated load of a model that names a loader, on the engines."""

from product import Project
from warehouse import REAL, STAND_INS, Warehouse, over_each_form

COLUMNS = [
    {"name": "id", "type": "integer", "change": "key"},
    {"name": "name", "change": "audit"},
    {"name": "city", "change": "type2"},
    {"name": "updated_at", "type": "timestamp", "change": "audit"},
]
BY_STAMP = {"timeline": {"change_time": "updated_at"}}
SETTINGS = {
    "dbt": {"loader": "dbt", "rules": {"missing": "tombstone"}, **BY_STAMP},
    "sqlmesh-by-time": {"loader": "sqlmesh", "rules": {"missing": "close"}, **BY_STAMP},
    "sqlmesh-by-column": {"loader": "sqlmesh"},
    "dlt": {"loader": "dlt"},
}
LOADERS = {name: {"name": "customer", "columns": COLUMNS} | it for name, it in SETTINGS.items()}
# On the last day 1 changes, 2 returns with its old timestamp, 3 leaves, and 4 is new.
DAYS = [
    [(1, "Oslo", 1), (2, "Bern", 1), (3, None, 1)],
    [(1, "Oslo", 2), (3, "Rome", 1)],
    [(1, None, 3), (2, "Bern", 1), (4, "Lyon", 3)],
]


def is_slow_and_like_another(engine, name):
    return engine == "bigquery" or (engine in STAND_INS and name == "dlt") or (engine == "databricks" and name != "dbt")


@over_each_form(REAL + STAND_INS, "name", LOADERS, is_slow_and_like_another)
def test_three_days_leave_the_previews_rows(engine, form, name, tmp_path):
    warehouse = Warehouse(engine, Project(tmp_path, LOADERS[name]), form)
    for day, rows in enumerate(DAYS):
        warehouse.stage([{"id": key, "city": city, "updated_at": f"2026-01-0{stamp}"} for key, city, stamp in rows])
        summary = warehouse.load(f"2026-02-0{day + 1}").summary
    assert (summary["new"], summary["type2"], summary["missing"]) == (1, 1, 1)
    assert summary["returned"] == (name != "sqlmesh-by-column")
