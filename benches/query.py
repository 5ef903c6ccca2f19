"""The fastest query that we found for DuckDB, on whichever files a folder has.

It joins 64-bit hashes, so it gives the counts but not the columns that differ, and it checks nothing.
"""

import csv
from pathlib import Path

from generate import ATTRS, KEY, TYPE1

TYPES = {
    "customer_sk": "BIGINT",
    "branch": "INT",
    "loyalty_points": "INT",
    "birth_date": "DATE",
    "credit_limit": "DECIMAL(12,2)",
    "is_active": "BOOL",
    "valid_from": "DATE",
    "valid_to": "DATE",
    "is_current": "BOOL",
    "changed_on": "TIMESTAMP",
    "dbt_valid_to": "TIMESTAMP",
}
SETTINGS = """
SET autoinstall_known_extensions = false;
SET autoload_known_extensions = false;
SET preserve_insertion_order = false;
"""
COUNTS = """
WITH classified AS (
    SELECT CASE WHEN t.k0 IS NULL THEN 'new' WHEN s.k0 IS NULL THEN 'missing'
        WHEN s.h2 <> t.h2 THEN 'type2' WHEN s.h1 <> t.h1 THEN 'type1' END AS action
    FROM (SELECT {hashed} FROM {source}) AS s FULL JOIN ({target}) AS t ON {same_key}
)
SELECT count(*) FILTER (action = 'new') AS new, count(*) FILTER (action = 'type2') AS type2,
    count(*) FILTER (action = 'type1') AS type1, count(*) FILTER (action = 'missing') AS missing
FROM classified;
"""


def header(path: Path) -> list[str]:
    if path.suffix == ".parquet":
        return [KEY, *ATTRS]
    with path.open(encoding="utf-8", newline="") as file:
        return next(csv.reader(file))


def rows(path: Path) -> str:
    """Types are declared, so that no time goes on finding them."""
    if path.suffix == ".parquet":
        return f"read_parquet('{path.name}')"
    columns = ", ".join(f"{name}: '{TYPES.get(name, 'TEXT')}'" for name in header(path))
    return f"read_csv('{path.name}', header = true, auto_detect = false, columns = {{{columns}}})"


def counts(folder: Path, key: str = KEY) -> str:
    """`key` is the form in which the key is compared. A further column is named `t1_...` or `t2_...` for its type."""
    source, target = (next(folder.glob(f"{side}.*"), None) for side in ("source", "target"))
    assert source, f"{folder} has no source"
    names = header(source)
    type1 = [name for name in names if name in ATTRS[: len(TYPE1)] or name.startswith("t1_")]
    type2 = [name for name in names if name in ATTRS[len(TYPE1) :] or name.startswith("t2_")]
    keys = [key, *(name for name in names if name == "branch")]
    parts = ", ".join(f"{part} AS k{at}" for at, part in enumerate(keys))
    hashed = f"{parts}, hash({', '.join(type1)}) AS h1, hash({', '.join(type2)}) AS h2"
    is_current = "FALSE" if not target else "dbt_valid_to IS NULL" if "dbt_valid_to" in header(target) else "is_current"
    return SETTINGS + COUNTS.format(
        hashed=hashed,
        source=rows(source),
        target=f"SELECT {hashed} FROM {rows(target or source)} WHERE {is_current}",
        same_key=" AND ".join(f"s.k{at} = t.k{at}" for at in range(len(keys))),
    )
