"""Finding a connection, signing in, and what happens when a read goes wrong or is no longer wanted."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import live
import pytest
from product import Project
from programs import installed
from warehouse import on

MODEL = {
    "name": "shop",
    "connection": "dw",
    "columns": [{"name": "code", "change": "key"}, {"name": "city", "change": "type1"}],
    "housekeeping": {},
}
PLAN = ["plan", "model.yaml"]
WAYS = pytest.mark.parametrize("address", [live.url, live.odbc])


def shops(engine, folder, stage="SELECT 'A' AS code, 'Oslo' AS city"):
    """The stage is a view, so that it can tell about the session that reads it."""
    Project(folder, MODEL)
    engine.run("CREATE TABLE dim_shop AS SELECT 'A' AS code, 'Oslo' AS city")
    engine.run(f"CREATE VIEW stg_shop AS {stage}")
    return live.addresses(engine, folder)[0]


def is_unchanged(folder, **variables):
    return live.report(folder, *PLAN, **variables)["summary"]["unchanged"] == 1


def refusal(folder, *arguments, **variables):
    done = live.run(folder, *PLAN, *arguments, allowed=(2,), **variables)
    assert not done.stdout and "panicked" not in done.stderr
    return done.stderr


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@on(["postgres15"])
def test_the_environment_comes_before_the_config_folder(engine, tmp_path):
    address = shops(engine, tmp_path)
    (tmp_path / "config/scdtui").mkdir(parents=True)
    (tmp_path / "config/scdtui/connections.yaml").write_text(f"dw: '{address}'\n")
    assert is_unchanged(tmp_path)
    assert "login was refused" in refusal(tmp_path, DW=live.url(engine, "s3cret but wrong"))


@on(["postgres15"])
def test_the_usual_variables_and_files_complete_an_address(engine, tmp_path):
    shops(engine, tmp_path)
    place = {"PGHOST": "127.0.0.1", "PGPORT": live.port(engine), "PGUSER": "reader", "PGDATABASE": "postgres"}
    assert is_unchanged(tmp_path, DW="postgresql://", PGPASSWORD=live.PASSWORD, **place)
    assert "asks for a password" in refusal(tmp_path, DW=live.url(engine, None))

    passwords = tmp_path / ".pgpass"
    passwords.write_text(f"127.0.0.1:{live.port(engine)}:*:reader:" + live.PASSWORD.replace(":", r"\:"))
    passwords.chmod(0o644)
    assert "only you can read" in refusal(tmp_path, DW=live.url(engine, None))
    passwords.chmod(0o600)
    assert is_unchanged(tmp_path, DW=live.url(engine, None))
    (tmp_path / ".pg_service.conf").write_text("[shops]\nuser=reader\ndbname=postgres\n")
    assert is_unchanged(tmp_path, DW=f"host=127.0.0.1 port={live.port(engine)} service=shops")


def certificate(folder, name, *options):
    files = ["-keyout", folder / f"{name}.key", "-out", folder / f"{name}.crt", "-subj", f"/CN={name}"]
    request = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2"]
    subprocess.run([installed("odbc") / "openssl", *request, *files, *options], check=True, capture_output=True)


@contextmanager
def tls(postgres):
    """Its folder is one that the server's user can reach."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        signed = ["-CA", folder / "root.crt", "-CAkey", folder / "root.key", "-addext", "basicConstraints=CA:FALSE"]
        certificate(folder, "root")
        certificate(folder, "stranger")
        certificate(folder, "server", *signed, "-addext", "subjectAltName=IP:127.0.0.1")
        certificate(folder, "client", *signed)
        for path in [folder, *folder.iterdir()] if os.geteuid() == 0 else []:
            shutil.chown(path, "postgres")
        files = {"ssl_cert_file": "server.crt", "ssl_key_file": "server.key", "ssl_ca_file": "root.crt"}
        for setting, file in files.items():
            postgres.run(f"ALTER SYSTEM SET {setting} = '{folder / file}'")
        try:
            switch_tls(postgres, "on")
            yield folder
        finally:
            switch_tls(postgres, "off")


def switch_tls(postgres, state):
    postgres.run(f"ALTER SYSTEM SET ssl = {state}")
    postgres.run("SELECT pg_reload_conf()")
    wait_until(lambda: postgres.query("SHOW ssl") == [{"ssl": state}])


@on(["postgres15"])
def test_tls_checks_as_much_as_its_mode_says(engine, tmp_path):
    session = "FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
    shops(engine, tmp_path, f"SELECT 'A' AS code, CASE WHEN ssl THEN COALESCE(client_dn, 'Oslo') END AS city {session}")
    assert "TLS" in refusal(tmp_path, DW=live.url(engine, query="sslmode=require"))
    with tls(engine) as folder:
        root, stranger = (f"sslrootcert={folder / name}.crt" for name in ("root", "stranger"))
        for query in ["", "sslmode=require&channel_binding=require", f"sslmode=verify-full&{root}"]:
            assert is_unchanged(tmp_path, DW=live.url(engine, query=query))
        assert is_unchanged(
            tmp_path, DW=live.url(engine, query="sslrootcert=system"), SSL_CERT_FILE=folder / "root.crt"
        )
        assert not is_unchanged(tmp_path, DW=live.url(engine), PGSSLMODE="disable")
        for mode in ["require", "verify-ca", "verify-full"]:
            assert "certificate" in refusal(tmp_path, DW=live.url(engine, query=f"sslmode={mode}&{stranger}"))
        assert "root certificate" in refusal(tmp_path, DW=live.url(engine, query="sslmode=verify-full"))

        misnamed = f"host=localhost&hostaddr=127.0.0.1&{root}"
        assert is_unchanged(tmp_path, DW=live.url(engine, query=f"{misnamed}&sslmode=verify-ca"))
        assert "not valid for name" in refusal(tmp_path, DW=live.url(engine, query=f"{misnamed}&sslmode=verify-full"))

        engine.run("UPDATE dim_shop SET city = '/CN=client'")
        assert is_unchanged(
            tmp_path, DW=live.url(engine), PGSSLCERT=folder / "client.crt", PGSSLKEY=folder / "client.key"
        )


@on(["postgres15"])
@WAYS
def test_a_refusal_is_a_clear_error_and_never_a_short_table(engine, address, tmp_path):
    shops(engine, tmp_path)
    assert "password authentication failed" in refusal(tmp_path, DW=address(engine, "s3cret but wrong"))
    engine.run("ALTER TABLE dim_shop ENABLE ROW LEVEL SECURITY")
    assert "row-level security" in refusal(tmp_path, DW=address(engine))
    engine.run("ALTER TABLE dim_shop DISABLE ROW LEVEL SECURITY; REVOKE SELECT ON dim_shop FROM reader")
    assert "permission denied" in (error := refusal(tmp_path, DW=address(engine))) and "SELECT" in error
    engine.run("DROP TABLE dim_shop")
    assert "cannot read dim_shop from connection dw" in (error := refusal(tmp_path, DW=address(engine)))
    assert "Check the model's `table`" in error


# Its first rows are on their way before it sleeps.
STALLING = """SELECT CAST(n AS text) AS code, CASE WHEN n = 20000 THEN CAST(pg_sleep(100) AS text) END AS city
    FROM generate_series(1, 20000) AS n"""


def sleepers(postgres):
    return postgres.query("SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'")


def started_plan(folder, address, *arguments):
    options = {"env": live.environment(folder, SCDTUI_CONNECTION_DW=address), "cwd": folder, "text": True}
    return subprocess.Popen(live.command(*PLAN, *arguments), stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


@on(["postgres15"])
@WAYS
def test_a_connection_that_drops_in_the_middle_of_a_table_is_an_error(engine, address, tmp_path):
    shops(engine, tmp_path, STALLING)
    with started_plan(tmp_path, address(engine)) as plan:
        engine.run(f"SELECT pg_terminate_backend({wait_until(lambda: sleepers(engine))[0]['pid']})")
        output, error = plan.communicate(timeout=30)
    assert (plan.returncode, output) == (2, "") and "cannot read stg_shop" in error and "lost" in error


@on(["postgres15"])
@WAYS
@pytest.mark.parametrize("arguments", [[], ["--in-warehouse"]])
def test_an_interrupt_cancels_the_query_on_the_server(engine, address, arguments, tmp_path):
    shops(engine, tmp_path, STALLING)
    with started_plan(tmp_path, address(engine), *arguments) as plan:
        wait_until(lambda: sleepers(engine))
        plan.send_signal(signal.SIGINT)
        assert plan.wait(timeout=30) == 130
    wait_until(lambda: not sleepers(engine))


@on(["postgres15"])
@WAYS
def test_both_tables_are_read_at_one_moment_and_nothing_can_be_written(engine, address, tmp_path):
    waiting = "CAST(pg_advisory_xact_lock_shared(1) AS text)"
    shops(engine, tmp_path, f"SELECT 'A' AS code, 'Oslo' || {waiting} AS city")
    engine.run("SELECT pg_advisory_lock(1)")
    with started_plan(tmp_path, address(engine)) as plan:
        wait_until(lambda: engine.query("SELECT FROM pg_stat_activity WHERE wait_event = 'advisory'"))
        engine.run("UPDATE dim_shop SET city = 'Rome'")
        engine.run("SELECT pg_advisory_unlock(1)")
        assert "change 0 members" in plan.communicate(timeout=30)[0]

    engine.run("CREATE SEQUENCE reads; GRANT ALL ON reads TO reader")
    engine.run("CREATE OR REPLACE VIEW stg_shop AS SELECT 'A' AS code, CAST(nextval('reads') AS text) AS city")
    assert "read-only transaction" in refusal(tmp_path, DW=address(engine))


@on(["duckdb"])
def test_a_duckdb_file_is_left_as_it_is_and_reads_other_files_only_as_a_connection(engine, tmp_path):
    (tmp_path / "city.txt").write_text("Oslo")
    path = shops(engine, tmp_path, f"SELECT 'A' AS code, content AS city FROM read_text('{tmp_path}/city.txt')")
    before = path.read_bytes()
    assert is_unchanged(tmp_path, DW=f"duckdb:{path}")
    assert "Only a named connection" in refusal(tmp_path, "--source", path, "--target", path)
    assert "pip install duckdb-cli" in refusal(tmp_path, DW=path, SCDTUI_DUCKDB=tmp_path / "absent")
    assert path.read_bytes() == before
    path.write_bytes(before[:5000])
    assert "cannot open connection dw" in refusal(tmp_path, DW=path)


def processes_on(path):
    def is_on_it(process):
        try:
            return str(path).encode() in (process / "cmdline").read_bytes()
        except OSError:
            return False

    return list(filter(is_on_it, Path("/proc").glob("[0-9]*")))


@on(["duckdb"])
def test_an_interrupt_ends_duckdb(engine, tmp_path):
    endless = f"SELECT 'A' AS code, CAST(MAX(hash(n)) AS text) AS city FROM range({10**15}) AS t(n)"
    path = shops(engine, tmp_path, endless)
    with started_plan(tmp_path, path) as plan:
        wait_until(lambda: processes_on(path))
        time.sleep(0.5)
        plan.send_signal(signal.SIGINT)
        assert plan.wait(timeout=30) == 130
    wait_until(lambda: not processes_on(path))


def test_an_odbc_driver_that_is_not_installed_is_named(tmp_path):
    Project(tmp_path, MODEL)
    assert "Install that ODBC driver" in refusal(tmp_path, DW=f"odbc:Driver={tmp_path}/absent.so;PWD=s3cret")
