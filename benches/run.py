#!/usr/bin/env python3
"""Times scdtui against DuckDB's fastest hand-written query, and checks the counts of both.

    python3 benches/run.py [plan] [commands] [shapes] [against_plain] [screen] [facts] [scale] [--members N] [--warm]

Builds the release binary unless SCDTUI names one, and keeps its data and DuckDB's command line under target/bench.
Needs Linux or macOS.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import facts
import query
import shapes
from measure import Command, Reading, Tools, in_turns, run

BENCH = Path(__file__).resolve().parent
WORK = Path(os.environ.get("SCDTUI_BENCH_DATA", BENCH.parent / "target" / "bench"))
DUCKDB = "duckdb-cli==2.0.1"
PLAN = ["plan", "model.yaml", "--format", "json"]
FLIP = ["diff", "model.yaml", "--set", "segment=type1", "--fail-on", "never", "--format", "json"]


def install() -> Tools:
    if "SCDTUI" not in os.environ:
        subprocess.run(["cargo", "build", "--release", "--locked", "--quiet"], cwd=BENCH.parent, check=True)
    if not (WORK / "duckdb").exists():
        subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--target", WORK / "duckdb", DUCKDB], check=True)
    # The native program, and not the Python script that starts it.
    duckdb = max((WORK / "duckdb").rglob("duckdb*"), key=lambda path: path.stat().st_size)
    duckdb.chmod(0o755)
    return Tools(os.environ.get("SCDTUI", str(BENCH.parent / "target" / "release" / "scdtui")), str(duckdb))


def data(members: int) -> Path:
    folder = WORK / str(members)
    if not (folder / "expected.json").exists():
        run([sys.executable, str(BENCH / "generate.py"), str(members), str(folder)], BENCH)
    return folder


def expected(folder: Path, marking: str = "marked") -> shapes.Counts:
    return dict(json.loads((folder / "expected.json").read_text())[marking])


def confirm(counts: shapes.Counts, wanted: shapes.Counts) -> None:
    if any(int(counts[name]) != count for name, count in wanted.items()):
        sys.exit(f"wrong counts: {counts}, where {wanted} is right")


def size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.iterdir() if path.stem in ("source", "target", "sales"))


def show(work: str, members: int, ours: Reading, theirs: Reading, file_bytes: int) -> None:
    print(
        f"| {work} | {members:,} | {ours.seconds:.3f} s | {theirs.seconds:.3f} s"
        f" | {ours.seconds / theirs.seconds:.2f} | {ours.peak_bytes / 1e6:,.0f} MB"
        f" | {ours.peak_bytes / file_bytes:.2f} |",
        flush=True,
    )


class Bench:
    def __init__(self, members: int, rounds: int, repeats: int) -> None:
        self.tools, self.members, self.rounds, self.repeats = install(), members, rounds, repeats
        print("| Work | Members | scdtui | DuckDB | Ratio | Peak memory | Of the files |")
        print("|---|--:|--:|--:|--:|--:|--:|")

    def time(self, work: str, members: int, arguments: Command, folder: Path | None = None) -> Reading:
        """DuckDB counts the plain files of as many members."""
        plain = data(members)
        ours, theirs = self.beside(work, members, (arguments, folder or plain), (query.counts(plain), plain))
        confirm(theirs, expected(plain))
        return ours

    def beside(
        self, work: str, members: int, ours: tuple[Command, Path], theirs: tuple[str, Path]
    ) -> tuple[Reading, shapes.Counts]:
        jobs = ([self.tools.scdtui, *ours[0]], ours[1]), ([self.tools.duckdb, "-csv", "-c", theirs[0]], theirs[1])
        own, other = in_turns(self.rounds, self.repeats, *jobs)
        show(work, members, own, other, size(ours[1]))
        return own, {name: int(n) for name, n in next(csv.DictReader(other.output.splitlines())).items()}

    def count(self, work: str, members: int, folder: Path | None = None, counts: shapes.Counts | None = None) -> None:
        confirm(json.loads(self.time(work, members, PLAN, folder).output)["summary"], counts or expected(data(members)))

    def reshaped(self, shape: shapes.Shape) -> tuple[Path, shapes.Counts]:
        return shapes.prepare(self.tools, data(self.members // shape.share), shape.write)

    def plan(self) -> None:
        for members in (self.members // 1000, self.members // 10, self.members):
            self.count("`plan`", members)

    def commands(self) -> None:
        members, out = self.members, str(WORK / "after.csv")
        self.time("`plan`, as text", members, ["plan", "model.yaml"])
        self.time("`plan --out`", members, ["plan", "model.yaml", "--out", out])
        replay = ["replay", "model.yaml", "source.csv@2024-01-02", "--target", "target.csv", "--format", "json"]
        loads = json.loads(self.time("`replay`, one load", members, replay).output)["loads"]
        confirm(loads[0]["summary"], expected(data(members)))
        confirm(json.loads(self.time("`diff`", members, FLIP).output)["proposed"], expected(data(members), "flipped"))
        self.time("`check`", members, ["check", "model.yaml"])
        self.time("`init`", members, ["init", "source.csv", "--target", "target.csv"])
        self.time("`repair`", members, ["repair", "model.yaml"], self.reshaped(shapes.Shape(shapes.damaged))[0])

    def shapes(self) -> None:
        for name, shape in shapes.SHAPES.items():
            members, (folder, counts) = self.members // shape.share, self.reshaped(shape)
            if not shape.suits_duckdb:
                self.count(f"{name} (DuckDB reads the plain files)", members, folder, counts)
                continue
            ours, theirs = self.beside(name, members, (PLAN, folder), (query.counts(folder, shape.key), folder))
            confirm(json.loads(ours.output)["summary"], counts)
            confirm(theirs, counts)

    def against_plain(self) -> None:
        """Here the second time is scdtui's own on the plain files."""
        for name in ("trimmed key", "case-blind key", "a feed, one event for each member"):
            folder, command = self.reshaped(shapes.SHAPES[name])[0], [self.tools.scdtui, *PLAN]
            shaped, plain = in_turns(self.rounds, self.repeats, (command, folder), (command, data(self.members)))
            show(f"{name}, against scdtui on the plain files", self.members, shaped, plain, size(folder))

    def scale(self) -> None:
        self.count("`plan`", self.members * 10)

    def facts(self) -> None:
        """Here DuckDB joins the facts to both snapshots, and must find the same sums."""
        plain = data(self.members)
        folder = facts.prepare(self.tools, plain, self.members)
        diff = [self.tools.scdtui, *FLIP]
        ours, theirs = in_turns(self.rounds, self.repeats, (diff, folder), (facts.join(self.tools, plain), folder))
        (sales,) = json.loads(ours.output, parse_float=Decimal)["facts"]
        if (sales["rows_restated"], sales["measures_restated"]["amount"]) != facts.figures_of_join(theirs.output):
            sys.exit(f"wrong sums: {sales}, where {theirs.output} is right")
        show("`diff` with ten facts a member", self.members, ours, theirs, size(plain) + size(folder))
        self.drive(folder)

    def screen(self) -> None:
        self.drive(data(self.members))
        for name in ("200 columns", "every row changed", "a feed, one event for each member", "a dbt snapshot"):
            print(f"\n{name}", flush=True)
            self.drive(self.reshaped(shapes.SHAPES[name])[0])

    def drive(self, folder: Path) -> None:
        model = folder / "model.yaml"
        subprocess.run(
            ["cargo", "bench", "--locked", "--quiet", "--bench", "screen", "--", model], cwd=BENCH, check=True
        )


def main() -> None:
    parts = ["plan", "commands", "shapes", "against_plain", "scale", "screen", "facts"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all but scale")
    parser.add_argument("--members", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--warm", action="store_true", help="time each program right after a run of itself")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    bench = Bench(arguments.members, arguments.rounds, repeats=2 if arguments.warm else 1)
    for part in parts:
        if part in arguments.parts or (not arguments.parts and part != "scale"):
            getattr(bench, part)()


if __name__ == "__main__":
    main()
