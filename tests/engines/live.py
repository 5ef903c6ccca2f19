"""Runs the binary against live tables. It sees no setting of the real user's, and only addresses of the tests' own."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from urllib.parse import quote

from programs import installed
from psycopg.conninfo import conninfo_to_dict

PASSWORD = "s3cret: p@ss/word"
# Those that come from the catalog, which no file has.
ONLY_LIVE = {"table-differs", "table-misfit"}
# Those that a warehouse counts, beside the stops.
COUNTED_WARNINGS = {"history-erased", "missing-members", "corrections", "new-column", "late-rows-ignored"}


def environment(home, **variables):
    folders = {"HOME": home, "XDG_CONFIG_HOME": home / "config", "ODBCINI": home / "odbc.ini"}
    return {"PATH": os.environ["PATH"]} | {name: str(value) for name, value in (folders | variables).items()}


def command(*arguments):
    return [os.environ["SCDTUI"], *map(str, arguments)]


def run(home, *arguments, allowed=(0,), **variables):
    """`DW` is the address of the connection dw."""
    variables = {"SCDTUI_CONNECTION_DW" if name == "DW" else name: value for name, value in variables.items()}
    options = {"env": environment(home, **variables), "cwd": home, "capture_output": True, "text": True}
    done = subprocess.run(command(*arguments), timeout=120, check=False, **options)
    assert done.returncode in allowed, done.stdout + done.stderr
    assert "s3cret" not in done.stdout + done.stderr
    return done


def report(home, *arguments, **variables):
    return json.loads(run(home, *arguments, "--format", "json", allowed=(0, 1), **variables).stdout)


def let_reader_in(postgres):
    """A role that may only SELECT, from the tables that are there now."""
    if not postgres.query("SELECT FROM pg_roles WHERE rolname = 'reader'"):
        postgres.run(f"CREATE ROLE reader LOGIN PASSWORD '{PASSWORD}'")
    schemas = "dim, stg, public"
    postgres.run(f"GRANT USAGE ON SCHEMA {schemas} TO reader; GRANT SELECT ON ALL TABLES IN SCHEMA {schemas} TO reader")


def port(postgres):
    return conninfo_to_dict(postgres.address)["port"]


def url(postgres, password=PASSWORD, query=""):
    login = f"reader:{quote(password, safe='')}" if password else "reader"
    return f"postgresql://{login}@127.0.0.1:{port(postgres)}/postgres?{query}"


def odbc(postgres, password=PASSWORD):
    installed("odbc")
    place = f"Server=127.0.0.1;Port={port(postgres)};Database=postgres"
    return f"odbc:Driver=PostgreSQL Unicode;{place};UID=reader;PWD={{{password}}}"


def duckdb_file(duckdb, folder):
    path = folder / "warehouse.duckdb"
    path.unlink(missing_ok=True)
    duckdb.run(f"ATTACH '{path}' AS saved; COPY FROM DATABASE memory TO saved; DETACH saved")
    assert shutil.which("duckdb")
    return path


def addresses(engine, folder):
    """The ways to reach the engine's tables as they are now."""
    if engine.dialect == "postgres":
        let_reader_in(engine)
        return [url(engine), odbc(engine)]
    if engine.dialect == "duckdb":
        return [duckdb_file(engine, folder)]
    installed("odbc")
    with closing(sqlite3.connect(folder / "warehouse.sqlite")) as saved:
        engine.connection.backup(saved)
    return [f"odbc:Driver=SQLite3;Database={folder / 'warehouse.sqlite'}"]


def found(plan, is_wanted=lambda finding: finding["code"] not in ONLY_LIVE):
    return sorted((it["severity"], it["code"], it["count"]) for it in plan["findings"] if is_wanted(it))


def is_counted(finding):
    return finding["severity"] == "error" or finding["code"] in COUNTED_WARNINGS


def at_risk(plan):
    return {column["name"]: column["history_at_risk"] for column in plan["columns"]}


def assert_counts_alike(counted, local):
    assert counted["summary"] == local["summary"]
    assert at_risk(counted) == at_risk(local)
    assert found(counted, is_counted) == found(local, is_counted)
    for ours in (it for it in counted["findings"] if it["severity"] == "error" and it["code"] != "missing-column"):
        assert 1 <= len(ours["examples"]) <= 5 and ours["remedy"], ours
