"""Run these tests through `tests/engines/run`, which installs what they need."""

import clients
import pytest

pytest.register_assert_rewrite("live", "warehouse")


@pytest.fixture(scope="session")
def started(tmp_path_factory):
    """Starts each engine when a test first asks for it."""
    makers = {
        "sqlite": clients.Sqlite,
        "duckdb": clients.DuckDb,
        "postgres15": lambda: clients.Postgres(15),
        "postgres18": lambda: clients.Postgres(18),
        "sqlserver": clients.SqlServer,
        "fabric": clients.Fabric,
        "snowflake": clients.Snowflake,
        "spark": lambda: clients.Spark(tmp_path_factory.mktemp("spark")),
        "bigquery": lambda: clients.BigQuery(tmp_path_factory.mktemp("bigquery")),
        "databricks": lambda: clients.Databricks(tmp_path_factory.mktemp("delta")),
    }
    running = {}

    def start(name):
        if name not in running:
            running[name] = makers[name]()
        return running[name]

    yield start
    for engine in running.values():
        engine.close()


@pytest.fixture
def engine(request, started):
    """An empty database on the engine that `warehouse.on` names."""
    engine = started(request.param)
    engine.reset()
    return engine
