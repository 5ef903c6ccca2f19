"""Ten facts for each member of the benchmark's dimension, and what a flip restates of them by a plain join."""

import csv
from decimal import Decimal
from pathlib import Path

from measure import Tools, run

FACTS_OF_A_MEMBER = 10
SETTING = """
facts:
  - {name: sales, path: sales.csv, time: sold_on, measures: [amount]}
"""
# Each fact takes a random version and a random day of it, so the file is in no order of key.
WRITE = """
CREATE TABLE versions AS SELECT row_number() OVER () - 1 AS n, customer_sk, valid_from,
    COALESCE(valid_to, DATE '2024-01-02') - valid_from AS days FROM '{plain}/target.csv';
CREATE TABLE drawn AS SELECT i, (hash(i) % (SELECT COUNT(*) FROM versions))::BIGINT AS n FROM range({facts}) AS r(i);
COPY (
    SELECT i AS order_number, customer_sk, valid_from + (hash(i, 1) % greatest(days, 1))::INTEGER AS sold_on,
        (hash(i, 2) % 50000)::DECIMAL(9, 0) * 0.01 AS amount
    FROM drawn JOIN versions USING (n) ORDER BY i
) TO 'sales.csv'
"""
# As Type 1, every version takes the source's value; as Type 2, none does.
RESTATED = """
SELECT COUNT(*) AS facts, SUM(amount) AS amount
FROM read_csv('sales.csv', types = {{'amount': 'DECIMAL(12,2)'}})
JOIN '{plain}/target.csv' AS stored USING (customer_sk)
JOIN '{plain}/source.csv' AS incoming USING (customer_id)
WHERE stored.segment IS DISTINCT FROM incoming.segment
"""


def prepare(tools: Tools, plain: Path, members: int) -> Path:
    folder = plain.with_name(f"{plain.name}-facts")
    if not (folder / "model.yaml").exists():
        folder.mkdir(exist_ok=True)
        run([tools.duckdb, "-c", WRITE.format(plain=plain, facts=members * FACTS_OF_A_MEMBER)], folder)
        model = (plain / "model.yaml").read_text()
        for name in ("source.csv", "target.csv"):
            model = model.replace(name, f"../{plain.name}/{name}")
        (folder / "model.yaml").write_text(model + SETTING)
    return folder


def join(tools: Tools, plain: Path) -> list[str]:
    return [tools.duckdb, "-csv", "-c", RESTATED.format(plain=plain)]


def figures_of_join(output: str) -> tuple[int, Decimal]:
    row = next(csv.DictReader(output.splitlines()))
    return int(row["facts"]), Decimal(row["amount"])
