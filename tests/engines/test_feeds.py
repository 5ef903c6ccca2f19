"""Seeded feeds give the preview's rows and counts on every engine, and keep the promises of docs/feeds.md there."""

import os
from datetime import datetime, timedelta

import pytest
from invent import CHANGES, KEYS, Inventor
from product import Project
from warehouse import REAL, SAMPLED, STAND_INS, Warehouse, in_each_form, on

SEEDS = int(os.environ.get("SCDTUI_SEEDS", "24"))
LOAD_TIME = datetime(2026, 3, 1)
UNITS = {"day": timedelta(days=1), "second": timedelta(seconds=1), "millisecond": timedelta(milliseconds=1)}


class Feed(Inventor):
    """A model with a feed, and its events in order, no two of a member in one unit of the grain."""

    def __init__(self, seed, late, engine):
        super().__init__(seed, exact_keys=engine.dialect == "sqlserver")
        pick, model = self.random.choice, self.model
        columns = [column for column in model["columns"] if column["change"] != "fixed"]
        for column in columns:
            column["change"] = column["change"] if column["change"] == "key" else pick(CHANGES)
        columns[-1]["change"] = "type2"
        duties = ["surrogate_key", "valid_from", "valid_to", "deleted", "changed_at"]
        feed = {"order_by": ["lsn"], "operation": "op", "delete": ["D"], "skip": ["B"]}
        feed["on_delete"] = ["close", "tombstone"][seed % 2]
        feed["nulls"] = "keep" if late != "insert" and self.maybe() else "value"
        timeline = {key: value for key, value in model["timeline"].items() if key != "first_start"}
        rules = {key: value for key, value in model["rules"].items() if key not in ("missing", "dedupe_by")}
        self.model = model | {
            "columns": columns,
            "housekeeping": model["housekeeping"] | {duty: f"h_{duty}" for duty in duties},
            "timeline": timeline | {"change_time": "modified"},
            "feed": feed,
            "rules": rules | {"late": late},
        }
        self.unit = UNITS.get(timeline.get("grain"), timedelta(microseconds=1))
        self.events = [self.event(at, member) for at in range(9) for member in range(1, 5) if self.maybe(0.7)]

    def event(self, at, member):
        row = self.members.setdefault(member, {})
        for place, column in enumerate(self.model["columns"]):
            name = column.get("source_column", column["name"])
            if column["change"] == "key":
                row[name] = KEYS[column["type"]][member if place == 0 else member % 2]
            elif name not in row or self.maybe(0.3):
                row[name] = self.value(column)
        time = datetime(2026, 1, 1) + self.unit * (at - 4)
        return row | {"modified": time, "lsn": 9, "op": self.random.choice("UUUUUDB")}

    def in_parts(self, events):
        return [events[len(events) * at // 3 : len(events) * (at + 1) // 3] for at in range(3)]


class FeedWarehouse(Warehouse):
    def check_preview_query(self, plan, load_time):
        """Sail plans each use of a named query anew, and does not finish a feed's preview."""
        if self.engine.dialect == "databricks":
            return sorted(plan.stops)
        return super().check_preview_query(plan, load_time)


def created(engine, form, folder, feed, name):
    warehouse = FeedWarehouse(engine, Project(folder, feed.model | {"name": name}, name), form)
    warehouse.snapshot()
    return warehouse


def load(warehouse, events):
    warehouse.stage(events)
    return warehouse.load(LOAD_TIME)


def sorted_rows(rows, names):
    """In one case, since a column that ignores it keeps whichever spelling came first."""
    return sorted(str([row[name] for name in names]).casefold() for row in rows)


def old_batches_change_nothing(engine, form, seed, folder):
    feed = Feed(seed, ["stop", "ignore"][seed // 2 % 2], engine)
    warehouse, batches = created(engine, form, folder, feed, "whole"), feed.in_parts(feed.events)
    load(warehouse, feed.events)
    names = [name for name in warehouse.types if name != "h_surrogate_key"]
    at_once = warehouse.rows()

    warehouse = created(engine, form, folder, feed, "parts")
    for batch in batches:
        assert not load(warehouse, batch + batch[:1]).stops
    assert sorted_rows(warehouse.rows(), names) == sorted_rows(at_once, names)
    before = sorted_rows(warehouse.rows(), warehouse.types)
    assert not load(warehouse, batches[0]).stops
    assert sorted_rows(warehouse.rows(), warehouse.types) == before

    # Newer events in the units of the last ones, and late ones, which may stop the load.
    last = [event | {"lsn": 10, "op": "UD"[at % 2]} for at, event in enumerate(batches[2])]
    load(warehouse, batches[2] + last)


def any_order_gives_the_same_answers(engine, form, seed, folder):
    feed = Feed(seed, "insert", engine)
    warehouse = created(engine, form, folder, feed, "whole")
    dated = [column["name"] for column in feed.model["columns"] if column["change"] in ("key", "type2", "type6")]

    def answers():
        rows = [row for row in warehouse.rows() if not row["h_deleted"] and row["h_surrogate_key"] > 0]
        is_inclusive = feed.model["timeline"].get("end") == "inclusive"

        def holds(row, time):
            start, end = (it and datetime.fromisoformat(str(it)) for it in (row["h_valid_from"], row["h_valid_to"]))
            return start <= time and (end is None or time < end or (is_inclusive and time == end))

        times = sorted({event["modified"] for event in feed.events})
        return [sorted_rows([row for row in rows if holds(row, time)], dated) for time in times]

    load(warehouse, feed.events)
    in_order, kept = answers(), []
    warehouse = created(engine, form, folder, feed, "parts")
    for batch in feed.in_parts(feed.random.sample(feed.events, len(feed.events))):
        meanings = set(sorted_rows(warehouse.rows(), ["h_surrogate_key", *dated]))
        kept += batch
        assert not load(warehouse, kept).stops
        assert meanings <= set(sorted_rows(warehouse.rows(), ["h_surrogate_key", *dated]))
    assert answers() == in_order


PROMISES = pytest.mark.parametrize("promise", [old_batches_change_nothing, any_order_gives_the_same_answers])


@in_each_form(REAL)
@PROMISES
@pytest.mark.parametrize("seed", range(SEEDS // 6))
def test_feed(engine, form, promise, seed, tmp_path):
    promise(engine, form, seed, tmp_path)


@in_each_form(STAND_INS)
@PROMISES
@pytest.mark.parametrize("seed", range(SEEDS // 24))
def test_feed_on_a_stand_in(engine, form, promise, seed, tmp_path):
    promise(engine, form, seed + (form != "script"), tmp_path)


TABLE = {"surrogate_key": "sk", "valid_from": "vf", "valid_to": "vt", "deleted": "gone", "changed_at": "seen"}
COLUMNS = [{"name": "k", "change": "key"}, {"name": "v", "change": "type2", "not_null": True}]


def dimension(engine, form, folder, **settings):
    model = {"name": "m", "columns": COLUMNS, "housekeeping": TABLE, "rules": {"late": "insert"}}
    model["timeline"] = {"grain": "day", "change_time": "modified"}
    warehouse = FeedWarehouse(engine, Project(folder, model | settings), form)
    warehouse.snapshot()
    return warehouse


def rows(events):
    """Each is a key, a value or `-` for a delete, and a day of January, as in `Aa1`."""
    return [
        {"k": key, "v": value, "op": "UD"[value == "-"], "modified": datetime(2026, 1, int(day))}
        for key, value, day in events.split()
    ]


@in_each_form(REAL + STAND_INS, but=SAMPLED)
@pytest.mark.parametrize("missing", ["close", "tombstone"])
def test_a_snapshot_with_late_rows_closes_the_members_that_it_lacks(engine, form, missing, tmp_path):
    warehouse, counts = dimension(engine, form, tmp_path, rules={"late": "insert", "missing": missing}), []
    for day, extract in enumerate(["Aa1 Ba5", "Bb3", "Ab2 Bb3", ""]):
        warehouse.stage(rows(extract))
        plan = warehouse.load(LOAD_TIME + timedelta(days=day))
        counts.append([plan.summary[name] for name in ("missing", "returned")])
    assert (counts[:3], plan.stops) == ([[0, 0], [1, 0], [0, 1]], {"too-many-missing"})


@on(REAL + STAND_INS)
def test_milliseconds_since_1970_are_slotted_into_an_interval_of_integers(engine, tmp_path):
    interval = {end: {"name": TABLE[end], "type": "integer"} for end in ("valid_from", "valid_to")}
    feed = {"operation": "op", "delete": ["D"], "on_delete": "tombstone", "epoch_ms": True}
    warehouse = dimension(engine, "script", tmp_path, housekeeping=TABLE | interval, feed=feed)
    for events in ("Aa1 Ac8 B-2", "Ab4"):
        millis = [(it["modified"] - datetime(1970, 1, 1)) // timedelta(milliseconds=1) + 999 for it in rows(events)]
        load(warehouse, [it | {"modified": time} for it, time in zip(rows(events), millis, strict=True)])
    found = sorted((row["vf"], row["v"]) for row in warehouse.rows())
    assert found == [(20260101, "a"), (20260102, "Unknown"), (20260104, "b"), (20260108, "c")]


@on(REAL + STAND_INS)
def test_a_snapshot_s_table_ignores_a_late_row_and_then_becomes_a_feed_s(engine, tmp_path):
    plain = {purpose: name for purpose, name in TABLE.items() if purpose != "changed_at"}
    warehouse = dimension(engine, "script", tmp_path, housekeeping=plain, rules={"late": "ignore", "missing": "keep"})
    for events in ("Aa1", "Ac8", "Ab4"):
        load(warehouse, rows(events))
    assert sorted(row["v"] for row in warehouse.rows()) == ["a", "c"]

    model = warehouse.project.model | {"housekeeping": TABLE, "rules": {"late": "insert"}, "feed": {"order_by": []}}
    warehouse.migrate(Project(tmp_path, model, "feed"), rows("Ab4"))
    assert sorted(str(row["seen"])[:10] for row in warehouse.rows()) == ["2026-01-01", "2026-01-08"]
    warehouse.snapshot()
    assert warehouse.load(LOAD_TIME).summary["late_rows"] == 1
    assert sorted(row["v"] for row in warehouse.rows()) == ["a", "b", "c"]
