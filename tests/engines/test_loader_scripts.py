"""The generated load of a model that names a loader, on every engine."""

import days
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


@over_each_form(REAL + STAND_INS, "name", LOADERS, lambda engine, name: name == "dlt" and engine in STAND_INS)
def test_three_days_leave_the_previews_rows(engine, form, name, tmp_path):
    warehouse = Warehouse(engine, Project(tmp_path, LOADERS[name]), form)
    for day, rows in enumerate(days.invent(3, tier_from=3)):
        warehouse.stage([row for row in rows if row["id"] % 3 == 0 and row["updated_at"]])
        summary = warehouse.load(str(days.load_time(day))).summary
    assert summary["new"] and summary["type2"] and summary["missing"]
    assert summary["returned"] or name == "sqlmesh-by-column"
