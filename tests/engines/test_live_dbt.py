"""A dbt snapshot is read where its profile says."""

import json

import live
import pytest
import yaml
from warehouse import on

TABLES = """
    CREATE TABLE {stage} (id integer, city varchar(20), seen timestamp);
    INSERT INTO {stage} VALUES (1, 'Oslo', '2026-01-01'), (2, 'Bern', '2026-02-01'), (3, 'Lima', '2026-02-01');
    CREATE TABLE dim.shops AS SELECT id, CAST('Oslo' AS varchar(20)) AS city, CAST('2026-01-01' AS timestamp) AS seen,
        md5(CAST(id AS text)) AS dbt_scd_id, CAST('2026-01-01' AS timestamp) AS dbt_updated_at,
        CAST('2026-01-01' AS timestamp) AS dbt_valid_from, CAST(NULL AS timestamp) AS dbt_valid_to
        FROM {stage} WHERE id < 3;
"""
CHECK = {"strategy": "check", "check_cols": ["city"]}
TIMESTAMP = {"strategy": "timestamp", "updated_at": "seen"}
PLAN = ["plan", "snapshots/shops.yml", "--load-time", "2026-03-01"]


def project(engine, folder, relation, stage, config, profiles="."):
    engine.run(TABLES.format(stage=stage))
    address = live.addresses(engine, folder)[0]
    output = {"type": engine.dialect, "schema": "{{ env_var('SCHEMA', 'dim') }}"}
    if engine.dialect == "postgres":
        output |= {"host": "127.0.0.1", "port": f"{{{{ env_var('PORT', {live.port(engine)}) | as_number }}}}"}
        output |= {"user": "reader", "password": "{{ env_var('SECRET') }}", "dbname": "postgres"}
    else:
        output |= {"path": address.name}
    files = {
        "dbt_project.yml": {"name": "shop", "profile": "shop"},
        f"{profiles}/profiles.yml": {"shop": {"target": "prod", "outputs": {"prod": output}}},
        "snapshots/shops.yml": {
            "snapshots": [{"name": "shops", "relation": relation, "config": {"unique_key": "id"} | config}]
        },
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(yaml.safe_dump(content))


def counts(folder, *arguments):
    summary = live.report(folder, *PLAN, *arguments, SECRET=live.PASSWORD)["summary"]
    return summary["new"], summary["type2"], summary["unchanged"]


@on(["postgres15", "duckdb"])
@pytest.mark.parametrize("config", [CHECK, TIMESTAMP])
def test_a_target_or_the_profile_names_the_connection(engine, config, tmp_path):
    project(engine, tmp_path, "ref('staged')", "dim.staged", config)
    for arguments in (["prod"], ["shop"], ["prod", "--in-warehouse"]):
        assert counts(tmp_path, "--connection", *arguments) == (1, 1, 1)
    live.run(tmp_path, "check", "snapshots/shops.yml", "--connection", "prod", SECRET=live.PASSWORD)


@on(["postgres15"])
def test_a_manifest_says_where_a_source_is(engine, tmp_path):
    project(engine, tmp_path, "source('erp', 'shops')", "stg.raw_shops", CHECK, profiles=".dbt")
    source = {"name": "shops", "source_name": "erp", "schema": "stg", "identifier": "raw_shops"}
    (tmp_path / "target").mkdir()
    (tmp_path / "target/manifest.json").write_text(json.dumps({"nodes": {}, "sources": {"source.shop.erp": source}}))
    assert counts(tmp_path, "--connection", "prod") == (1, 1, 1)
    assert "SECRET is not set" in live.run(tmp_path, *PLAN, "--connection", "prod", allowed=(2,)).stderr


@on(["postgres15"])
def test_a_snapshot_alone_cannot_choose_the_profile_in_its_own_project(engine, tmp_path):
    project(engine, tmp_path, "ref('staged')", "dim.staged", CHECK | {"meta": {"scdtui": {"connection": "prod"}}})
    assert "has no address" in live.run(tmp_path, *PLAN, allowed=(2,), SECRET=live.PASSWORD).stderr
