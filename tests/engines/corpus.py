"""Models for the parsers and the type checker: each with a base to migrate from."""

from examples import AWKWARD_NAMES, EVERY_FEATURE, OWN_NAMES, OWN_TYPES, model, named
from invent import Inventor
from product import Project
from test_cases import CASES, read_model
from test_loader_scripts import LOADERS
from test_parts import GAINS_KEY, MIGRATIONS


def flipped(seed):
    inventor = Inventor(seed)
    base = inventor.whole_model()
    inventor.flip()
    return base, inventor.whole_model()


UNCHANGED = {name: read_model(case / "model.yaml") for name, case in CASES.items()}
UNCHANGED |= {"every-feature": EVERY_FEATURE, "awkward-names": named(AWKWARD_NAMES), "own-names": named(OWN_NAMES)}
UNCHANGED |= {"own-types": OWN_TYPES} | LOADERS
UNCHANGED |= {"identity": EVERY_FEATURE | {"rules": EVERY_FEATURE["rules"] | {"surrogate_keys": "identity"}}}
MODELS = {name: (model, model) for name, model in UNCHANGED.items()} | MIGRATIONS | {"gains-key": GAINS_KEY}
MODELS |= {f"seed-{seed}": flipped(seed) for seed in range(8)}

# Between them, these reach every statement. For a checker that is too slow for all.
BROAD = ["every-feature", "awkward-names", "own-names", "core-type1-only", "core-day-grain", "first-interval"]
BROAD += ["new-columns", "versions-and-hashes", "gains-key", "own-types", "seed-1", "seed-2"]


def rekey_scripts(project, dialect):
    """A fact table with each kind of time, and its rekey by each."""
    key = project.model["housekeeping"]["surrogate_key"]
    times = {"as_day": "date", "as_time": "timestamp", "as_instant": "timestamptz", "as_number": "integer"}
    columns = {"buyer": "key " + (key.get("type", "integer") if isinstance(key, dict) else "integer")}
    table = model(columns | {name: f"type1 {kind}" for name, kind in times.items()}, stage="sales")
    yield "facts", Project(project.folder, table, "sales").sql(dialect, part="stage")
    given = ["as_day", "as_time", *({"name": name, "type": kind} for name, kind in times.items())]
    facts = [{"name": f"f{at}", "table": "sales", "key": "buyer", "time": time} for at, time in enumerate(given)]
    yield "rekey", Project(project.folder, project.model | {"facts": facts}, "rekeyed").sql(dialect, part="rekey")


def scripts(name, dialect, forms, folder):
    """Every part and form, in an order in which each finds the tables that it reads."""
    base, project = Project(folder, MODELS[name][0], "base"), Project(folder, MODELS[name][1])
    yield "create", base.sql(dialect, part="create")
    yield "stage", project.sql(dialect, part="stage")
    yield "backup", project.sql(dialect, "--base", base.path, part="backup")
    yield "migrate", project.sql(dialect, "--base", base.path, part="migrate")
    for part in ("preview", "lookup"):
        yield part, project.sql(dialect, part=part)
    for form in forms:
        yield form, project.sql(dialect, form=form)
    if name in ("every-feature", "own-types"):
        yield from rekey_scripts(project, dialect)
    if name in BROAD:
        if {"valid_to", "current"} & set(project.housekeeping):
            yield "repair", project.sql(dialect, "--merge-identical", "--remove-empty", part="repair")
            yield "repair-rollback", project.sql(dialect, part="repair-rollback")
        yield "rollback", project.sql(dialect, "--base", base.path, part="rollback")
