"""Runs dbt, SQLMesh and dlt, each on a DuckDB file in a test's own folder."""

import json
import os
import subprocess
from pathlib import Path

import duckdb
import yaml
from clients.duckdb import DuckDb
from programs import installed

# dbt asks PyPI for its latest version only in `--version` and `debug`, so no test runs those.
OFFLINE = {
    "DO_NOT_TRACK": "1",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "SQLMESH__DISABLE_ANONYMIZED_ANALYTICS": "true",
    "RUNTIME__DLTHUB_TELEMETRY": "false",
}
NO_DOWNLOADS = {"autoinstall_known_extensions": False}


class Database(DuckDb):
    """A tool's file as an engine. Only one process can have it open, so use it in a `with`."""

    def __init__(self, path):
        self.connection = duckdb.connect(path, config=NO_DOWNLOADS | {"threads": 1})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class Loader:
    def __init__(self, folder):
        self.folder, self.file = Path(folder), Path(folder) / "warehouse.duckdb"
        self.folder.mkdir(parents=True, exist_ok=True)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def database(self):
        return Database(self.file)

    def execute(self, environment, program, *arguments, fails=False):
        """Returns what it printed. Its home is in the folder, so that nothing of the machine's is read or left."""
        home = self.folder / ".home"
        home.mkdir(exist_ok=True)
        variables = os.environ | OFFLINE | {"HOME": str(home), "DLT_DATA_DIR": str(home), "TZ": "UTC"}
        line = [installed(environment) / program, *map(str, arguments)]
        done = subprocess.run(
            line, cwd=self.folder, env=variables, text=True, capture_output=True, check=False, timeout=600
        )
        assert (done.returncode != 0) == fails, done.stdout + done.stderr
        return done.stdout + done.stderr


class Dbt(Loader):
    """A project whose default schema is `main`. `settings` go into dbt_project.yml."""

    def __init__(self, folder, **settings):
        super().__init__(folder)
        output = {"type": "duckdb", "path": str(self.file), "threads": 1, "config_options": NO_DOWNLOADS}
        self.write("profiles.yml", yaml.safe_dump({"shop": {"target": "dev", "outputs": {"dev": output}}}))
        self.write("dbt_project.yml", yaml.safe_dump({"name": "shop", "profile": "shop", **settings}))

    def run(self, *arguments, fails=False, **variables):
        return self.execute("dbt", "dbt", *arguments, "--no-use-colors", "--vars", json.dumps(variables), fails=fails)


class SqlMesh(Loader):
    """A project on DuckDB 1.5, which therefore makes the file: the tests' own DuckDB then keeps its format."""

    def __init__(self, folder):
        super().__init__(folder)
        connection = {"type": "duckdb", "database": str(self.file), "connector_config": NO_DOWNLOADS}
        config = {
            "gateways": {"local": {"connection": connection}},
            "model_defaults": {"dialect": "duckdb"},
            "disable_anonymized_analytics": True,
        }
        self.write("config.yaml", yaml.safe_dump(config))
        self.python(f"import duckdb; duckdb.connect({str(self.file)!r}).close()")

    def run(self, *arguments, fails=False):
        return self.execute("sqlmesh", "sqlmesh", *arguments, fails=fails)

    def python(self, code, *arguments):
        """Several loads in one process spare the seconds that SQLMesh takes to start."""
        return self.execute("sqlmesh", "python", "-c", code, *arguments)


class Dlt(Loader):
    def run(self, code, *arguments, fails=False):
        """`code` finds a `pipeline` that loads into the schema `dim`."""
        destination = f"dlt.destinations.duckdb({str(self.file)!r})"
        start = f"import dlt\npipeline = dlt.pipeline('shop', destination={destination}, dataset_name='dim')\n"
        return self.execute("dbt", "python", "-c", start + code, *arguments, fails=fails)
