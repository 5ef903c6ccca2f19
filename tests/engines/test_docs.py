"""The pages on deploying and on connections do what they say."""

import os
import re
import subprocess

import live
from product import ROOT, Project, assert_same_rows, read_csv, typed_rows
from psycopg.conninfo import conninfo_to_dict
from test_cases import read_model
from warehouse import on


@on(["postgres15"])
def test_deploying(engine, tmp_path):
    page = (ROOT / "docs/deploying.md").read_text(encoding="utf-8")
    commands = "\n".join(re.findall(r"^```bash\n(.*?)^```", page, flags=re.MULTILINE | re.DOTALL))
    address = conninfo_to_dict(engine.address)
    address["database"] = address.pop("dbname")
    environment = os.environ | {f"PG{name.upper()}": value for name, value in address.items()}
    script = f'set -euo pipefail\nscdtui() {{ "$SCDTUI" "$@"; }}\n{commands}'
    done = subprocess.run(
        ["bash", "-c", script], cwd=ROOT, env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr

    project, data = (
        Project(tmp_path, read_model(ROOT / "models/employee.yaml") | {"table": "dim.employee"}),
        ROOT / "sample-data/employee",
    )
    plan, types = project.plan(data / "source.csv", data / "target.csv", "2026-03-01"), project.table_types()
    assert re.search(rf"^type2 +\| {plan.summary['type2']}$", done.stdout, flags=re.MULTILINE)
    assert_same_rows(typed_rows(engine.rows("hr.employee_dim"), types), typed_rows(read_csv(plan.after)[1], types))
    assert "job_title_previous" in engine.columns("hr.employee_dim")


@on(["postgres15"])
def test_the_commands_on_connections(engine, tmp_path):
    """Those that open the screen are run by `test_live_screen.py` and `test_live_dbt.py`."""
    engine.run("""
        CREATE TABLE stg.customer AS SELECT n AS customer_id, 'Oslo' AS city FROM generate_series(1, 3) AS n;
        CREATE TABLE dim.customer AS SELECT *, DATE '2026-01-01' AS valid_from, NULL::date AS valid_to
            FROM stg.customer WHERE customer_id < 3;""")
    live.let_reader_in(engine)
    page = (ROOT / "docs/connections.md").read_text(encoding="utf-8")
    commands = re.findall(r"^scdtui (?:init|diff|snapshot) .*", page, flags=re.MULTILINE)
    commit = "git init -qb main; git add customer.yaml; git -c user.name=t -c user.email=t@example.com commit -qm draft"
    script = "\n".join(['set -e; scdtui() { "$SCDTUI" "$@"; }', commands[0], commit, *commands[1:]])
    environment = live.environment(tmp_path, SCDTUI=os.environ["SCDTUI"], SCDTUI_CONNECTION_DW=live.url(engine))
    options = {"cwd": tmp_path, "env": environment, "capture_output": True, "text": True}
    done = subprocess.run(["bash", "-c", script], check=False, **options)
    assert (done.returncode, len(commands), done.stdout.count("PASS")) == (0, 4, 2), done.stdout + done.stderr
