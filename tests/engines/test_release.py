"""The files of a folder's release run in order, and their rollbacks restore every table."""

import os
import subprocess

import yaml
from examples import CUSTOMER, FEBRUARY, FIRST, INTERVAL, JANUARY, MARCH, SECOND, customers, model
from product import Project, assert_same_rows, read_csv, typed_rows, write_csv
from warehouse import Warehouse, on

THIRD = [row | {"tier": "gold"} for row in customers("K1,Ada,Cork", "K2,Bob,Bern", "K4,Dina,Rome", "K5,Zoë,Linz")]
CHANGES = {
    "flipped": {"code": "key", "name": "type1", "city": "type1"},
    "widened": {"code": "key", "name": "type3", "city": "type2", "tier": "type2"},
    # Only the shared settings change this one's load.
    "inheriting": {"code": "key", "name": "type1", "city": "type2"},
}


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True)


def own(name, settings):
    return {"name": name, "columns": settings["columns"]}


@on(["sqlite", "duckdb", "postgres15", "postgres18"])
def test_a_release_leaves_the_rows_of_the_preview_and_its_rollback_restores_them(engine, tmp_path):
    (models := tmp_path / "models").mkdir()
    shared = {"dialect": engine.dialect, "housekeeping": INTERVAL}
    (models / "scdtui.yaml").write_text(yaml.safe_dump(shared))
    projects = {name: Project(models, own(name, CUSTOMER), name) for name in CHANGES}
    for project in projects.values():
        project.housekeeping = INTERVAL
        warehouse = Warehouse(engine, project)
        for rows, load_time in [(FIRST, JANUARY), (SECOND, FEBRUARY)]:
            warehouse.stage(rows)
            warehouse.load(load_time)
        warehouse.target.rename(tmp_path / f"{project.table}.csv")
    before = {name: engine.rows(project.table) for name, project in projects.items()}
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "deployed"]):
        git(tmp_path, *command)

    (models / "scdtui.yaml").write_text(yaml.safe_dump(shared | {"rules": {"missing": "close"}}))
    changed = CHANGES | {"added": CHANGES["widened"]}
    projects = {name: Project(models, own(name, model(columns)), name) for name, columns in changed.items()}
    for project in projects.values():
        engine.run(f"DROP TABLE IF EXISTS {project.stage};" + project.sql(engine.dialect, part="stage"))
        engine.insert(project.stage, typed_rows(THIRD, project.stage_types()))
    write_csv(source := tmp_path / "source.csv", list(THIRD[0]), THIRD)
    line = [os.environ["SCDTUI"], "sql", "models", "--base", "git:HEAD", "--out", "release", "--load-time", MARCH]
    subprocess.run(line, cwd=tmp_path, check=True)

    for script in sorted(tmp_path.glob("release/*/[0-9]*.sql")):
        engine.run(script.read_text(encoding="utf-8"))
    for name, project in projects.items():
        plan = project.plan(source, name in before and tmp_path / f"{project.table}.csv", MARCH)
        rows = [typed_rows(it, project.table_types()) for it in (engine.rows(project.table), read_csv(plan.after)[1])]
        assert_same_rows(*rows)
        assert plan.summary["missing"] == (name in before)

    for script in tmp_path.glob("release/*/rollback.sql"):
        engine.run(script.read_text(encoding="utf-8"))
    for name, rows in before.items():
        assert_same_rows(engine.rows(projects[name].table), rows)
