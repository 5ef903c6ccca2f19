"""Sound histories in the conventions of several loaders, and seeded damage to them."""

import random
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from uuid import UUID

from examples import INTERVAL, model
from own_tables import OPEN_END, typed

COLUMNS = {"code": "key text(9)", "name": "type1", "city": "type2"}
FIRST_DAY = datetime(2024, 2, 27)
HIGH_DATES = [None, datetime(9999, 12, 31), datetime(2999, 1, 1), datetime(2099, 12, 31)]


@dataclass
class Convention:
    housekeeping: dict
    settings: dict = field(default_factory=dict)
    # How far an end lies before the next start.
    gap: timedelta = timedelta()

    @property
    def model(self):
        return model(COLUMNS, housekeeping=self.housekeeping, **self.settings)

    def form(self, purpose):
        form = self.housekeeping.get(purpose)
        return form if isinstance(form, dict) else {"name": form}

    @property
    def open_end(self):
        end = self.settings.get("timeline", {}).get("open_end")
        return end and datetime(end.year, end.month, end.day)

    def key(self, number):
        return str(UUID(int=number * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128)) if self.has_uuids else number

    @property
    def has_uuids(self):
        return self.form("surrogate_key").get("type") == "uuid"

    def row(self, version):
        """As the table holds it."""

        def time(moment):
            is_number = self.form("valid_from").get("type") == "int"
            return int(f"{moment:%Y%m%d}") if moment and is_number else moment

        def flag(purpose, is_set):
            return self.form(purpose).get("values", [True, False])[not is_set]

        housekeeping = {
            "surrogate_key": self.key(version.key),
            "valid_from": time(version.start),
            "valid_to": time(version.end),
            "current": flag("current", version.is_current),
            "deleted": flag("deleted", version.is_deleted),
            "version": version.number,
        }
        named = {self.form(it)["name"]: value for it, value in housekeeping.items() if it in self.housekeeping}
        return named | {"code": version.code, "name": version.name, "city": version.city}


NUMBERED = INTERVAL | {"version": "version"}
CONVENTIONS = {
    "inclusive-milliseconds": Convention(
        NUMBERED | {"deleted": "is_deleted"},
        {
            "timeline": {"grain": "millisecond", "end": "inclusive"} | OPEN_END,
            "rules": {"missing": "tombstone", "unknown_member": True, "overwrite": "current"},
        },
        timedelta(milliseconds=1),
    ),
    "no-surrogate-key": Convention({"valid_from": "valid_from", "valid_to": "valid_to"}),
    "integer-dates": Convention(
        {"surrogate_key": "sk", "valid_from": typed("since", "int"), "valid_to": typed("until", "int")}
        | {"current": typed("live", "text(1)", values=["Y", "N"])},
        {"timeline": {"grain": "day", "end": "inclusive"} | OPEN_END},
        timedelta(days=1),
    ),
    "flag-alone": Convention(
        {"surrogate_key": "sk", "current": typed("live", "integer", values=[1, 0]), "version": "version"},
        {"rules": {"unknown_member": True}},
    ),
    "plain": Convention(NUMBERED),
    "status-and-ends-at-997": Convention(
        {"surrogate_key": "sk", "valid_from": typed("since", "timestamp"), "valid_to": typed("until", "timestamp")}
        | {"current": typed("status", "text(7)", values=["Current", None])},
        {"timeline": {"grain": "day", "end": "inclusive", "end_gap": "3ms"}},
        timedelta(milliseconds=3),
    ),
    "zoned-with-uuids": Convention(
        {"surrogate_key": typed("sk", "uuid"), "deleted": typed("gone", "text", values=["True", "False"])}
        | {purpose: typed(purpose, "timestamptz") for purpose in ("valid_from", "valid_to")},
        {"timeline": {"grain": "second", "end": "inclusive", "open_end": date(9999, 12, 31)}},
        timedelta(seconds=1),
    ),
}


@dataclass
class Version:
    key: int
    code: str
    name: str
    city: str
    start: datetime
    end: datetime | None
    is_current: bool
    number: int
    is_deleted: bool = False


class Damaged:
    """A table of which a repair with `--merge-identical --remove-empty` must make `sound` again."""

    def __init__(self, convention, seed, members=16):
        self.convention, self.random, self.keys = convention, random.Random(seed), iter(range(1, 10**6, 10))
        self.has = convention.housekeeping.__contains__
        histories = [self.history(f"K{number}") for number in range(members)]
        self.sound = [convention.row(version) for versions in histories for version in versions]
        # By each key, the one that its facts must have after the repair.
        self.new_keys = {version.key: version.key for versions in histories for version in versions}
        additions = [self.split, self.split, *([self.repeat, self.add_empty] if self.has("valid_from") else [])]
        edits = [self.stay_current, self.misnumber]
        edits += [self.overlap, self.invert, self.misflag, self.other_open_end] * self.has("valid_from")
        for at, versions in enumerate(histories):
            if at % 2:
                additions[at // 2 % len(additions)](versions)
            if at % 4 != 1:
                for _ in range(self.random.randint(1, 2)):
                    self.random.choice(edits if at % 2 == 0 else [self.misnumber])(versions)
        self.versions = [version for versions in histories for version in versions]
        self.random.shuffle(self.versions)
        self.rows = [convention.row(version) for version in self.versions]

    def history(self, code):
        days = sorted(self.random.sample(range(0, 400, 10), self.random.randint(2, 4) + 1))
        starts = [FIRST_DAY + timedelta(days=day) for day in days]
        versions = [
            Version(next(self.keys), code, "Ada", f"City {at % 2}", start, end - self.convention.gap, False, at + 1)
            for at, (start, end) in enumerate(zip(starts, starts[1:], strict=False))
        ]
        last = versions[-1]
        # Some members have left.
        if self.random.random() < 0.8 or self.has("deleted"):
            last.end, last.is_current = self.convention.open_end, True
            if self.has("deleted") and self.random.random() < 0.3:
                last.is_deleted, last.city = True, versions[-2].city
        return versions

    def add(self, versions, at, **changes):
        """A copy of a version, as the row after it."""
        original = versions[at]
        versions.insert(at + 1, Version(**(vars(original) | {"key": original.key + 1} | changes)))
        self.new_keys[original.key + 1] = original.key
        return original

    def split(self, versions):
        """As a flip to Type 1 leaves it. The later row has the member's name."""
        at = self.random.randrange(len(versions))
        middle = versions[at].start + timedelta(days=5)
        earlier = self.add(versions, at, start=middle)
        earlier.end, earlier.is_current = middle - self.convention.gap, False
        # Where only the current row is overwritten, another name would be history.
        if self.convention.model.get("rules", {}).get("overwrite") != "current":
            earlier.name = "Old"

    def repeat(self, versions):
        """As a load that ran twice leaves it. Only a numbered key says which of the two is the earlier."""
        if self.has("surrogate_key") and not self.convention.has_uuids:
            self.add(versions, self.random.randrange(len(versions)))

    def add_empty(self, versions):
        """As two changes at one time leave it."""
        at = self.random.randrange(len(versions))
        self.add(versions, at, city="Nowhere", end=versions[at].start - self.convention.gap, is_current=False)

    def expired(self, versions):
        return self.random.choice(versions[:-1])

    def stay_current(self, versions):
        if self.has("valid_from") or versions[-1].is_current:
            version = self.expired(versions)
            version.end, version.is_current = self.convention.open_end, True

    def overlap(self, versions):
        at = self.random.randrange(len(versions) - 1)
        versions[at].end = versions[at + 1].start + timedelta(days=self.random.randint(1, 9))

    def invert(self, versions):
        version = self.expired(versions)
        version.end = version.start - self.convention.gap - timedelta(days=self.random.randint(0, 3))

    def misflag(self, versions):
        version = self.random.choice(versions)
        version.is_current = not version.is_current

    def other_open_end(self, versions):
        if versions[-1].end == self.convention.open_end:
            versions[-1].end = self.random.choice(HIGH_DATES)

    def misnumber(self, versions):
        self.random.choice(versions).number = self.random.choice([0, 1, 7])
