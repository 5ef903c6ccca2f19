"""Times a preview of live PostgreSQL tables beside psql's COPY of them, and `--in-warehouse` with its memory.

    SCDTUI=target/release/scdtui tests/engines/run -- python3 benches/live.py [read] [count] [--members N] [--rounds N]

Its data is that of benches/run.py.
"""

import argparse
import json
import os
import subprocess
from pathlib import Path

from measure import Reading, in_turns, run
from run import confirm, data, expected

TABLES = {"dim_customer": "target.csv", "stg_customer": "source.csv"}


def psql(*commands: str) -> list[str]:
    options = ["--no-psqlrc", "--quiet", "--set", "ON_ERROR_STOP=1", os.environ["SCDTUI_POSTGRES_15"]]
    return ["psql", *options, *(f"--command={command}" for command in commands)]


def fill(folder: Path) -> None:
    """The tables have no index, since neither side would use one."""

    def create(part: str) -> str:
        command = [os.environ["SCDTUI"], "sql", "model.yaml", "--dialect", "postgres", "--part", part]
        script = run(command, folder).output.partition(";")[0]
        return script.replace("CREATE TABLE", "CREATE UNLOGGED TABLE").replace(" PRIMARY KEY", "")

    copies = (rf"\copy {table} FROM {file} (FORMAT csv, HEADER)" for table, file in TABLES.items())
    subprocess.run(psql(create("create"), create("stage"), *copies, "VACUUM ANALYZE"), cwd=folder, check=True)


def plan(*options: str) -> list[str]:
    return [os.environ["SCDTUI"], "plan", "model.yaml", "--connection", "bench", "--format", "json", *options]


def show(work: str, reading: Reading) -> None:
    print(f"| {work} | {reading.seconds:.2f} s | {reading.peak_bytes / 1e6:,.0f} MB |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["read", "count"], help="read, count or both")
    parser.add_argument("--members", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    os.environ["SCDTUI"] = str(Path(os.environ["SCDTUI"]).resolve())
    os.environ["SCDTUI_CONNECTION_BENCH"] = os.environ["SCDTUI_POSTGRES_15"]
    folder = data(arguments.members)
    fill(folder)
    print(f"| {arguments.members:,} members | Time | Peak memory |\n|---|--:|--:|")
    if "read" in arguments.parts:
        copy = psql(*(rf"\copy {table} TO {os.devnull}" for table in TABLES))
        ours, theirs = in_turns(arguments.rounds, 1, (plan(), folder), (copy, folder))
        confirm(json.loads(ours.output)["summary"], expected(folder))
        show("`psql`, copying both tables to nowhere", theirs)
        show(f"`plan`, {ours.seconds / theirs.seconds:.2f} times that", ours)
    if "count" in arguments.parts:
        counted = run(plan("--in-warehouse"), folder)
        confirm(json.loads(counted.output)["summary"], expected(folder))
        show("`plan --in-warehouse`", counted)
        show("`plan --sample 200000`", run(plan("--sample", "200000"), folder))


if __name__ == "__main__":
    main()
