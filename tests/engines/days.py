"""Seeded days of a source with NULLs, deletes, returns, JSON, and a column that comes late."""

import json
import random
from datetime import datetime, timedelta

from product import write_csv

TYPES = {
    "id": "INTEGER",
    "region": "VARCHAR",
    "name": "VARCHAR",
    "city": "VARCHAR",
    "price": "DECIMAL(9, 2)",
    "doc": "JSON",
    "updated_at": "TIMESTAMP",
    "tier": "VARCHAR",
}
VALUES = {
    "name": ["Ada", "ada", "Bo", "Cy ", "", None],
    "city": ["Oslo", "Riga", "Bern, BE", None],
    "price": ["7.50", "0.10", "12.00", None],
    # The first two are one value.
    "doc": ['{"a": 1, "b": [2, null]}', '{"b": [2, null], "a": 1}', '{"a": 2}', None],
    "tier": ["gold", None],
}
MEMBERS = 60


def load_time(day):
    return datetime(2026, 1, 10, 2) + timedelta(days=day)


def invent(count, tier_from):
    """A list of rows for each day. Most changes come with a newer timestamp, but not all, and nor does each return."""
    chance = random.Random(15)
    members = [{"id": at, "region": "NS"[at % 2], "updated_at": load_time(-3)} for at in range(MEMBERS)]
    for member in members:
        member |= {name: chance.choice(values) for name, values in VALUES.items()}
    days = []
    for day in range(count):
        for member in chance.sample(members, MEMBERS // 2):
            name = chance.choice(list(VALUES))
            member[name] = chance.choice(VALUES[name])
            if chance.random() < 0.7:
                member["updated_at"] = load_time(day) - timedelta(seconds=chance.randrange(1, 80_000), microseconds=250)
        present = [member for member in members[: MEMBERS - 3 * (count - day)] if chance.random() < 0.85]
        # One member never has a timestamp, and never changes or leaves.
        present.append(dict.fromkeys(TYPES) | {"id": MEMBERS, "region": "N"})
        names = [name for name in TYPES if name != "tier" or day >= tier_from]
        days.append([{name: member[name] for name in names} for member in present])
    return days


def write(folder, days):
    """As dated files."""
    (folder / "days").mkdir()
    files = [folder / "days" / f"{load_time(day):%Y-%m-%dT%H-%M}.csv" for day in range(len(days))]
    for file, rows in zip(files, days, strict=True):
        write_csv(file, list(rows[0]), rows)
    return files


def stage(file, rows):
    types = json.dumps({name: TYPES[name] for name in rows[0]}).replace('"', "'")
    read = f"read_csv('{file}', header = true, columns = {types}, allow_quoted_nulls = false)"
    return f"CREATE SCHEMA IF NOT EXISTS raw; CREATE OR REPLACE TABLE raw.customers AS FROM {read}"
