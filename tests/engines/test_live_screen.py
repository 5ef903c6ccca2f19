"""The screen on live tables, in a pseudo-terminal."""

import os
import pty
import select
import subprocess
import termios
import time
from contextlib import contextmanager

import live
import pyte
from test_live_connections import STALLING, shops, sleepers, wait_until
from test_live_results import customers
from warehouse import on


class Screen:
    def __init__(self, terminal):
        self.terminal, self.screen = terminal, pyte.Screen(160, 50)
        self.stream = pyte.ByteStream(self.screen)

    def press(self, keys):
        os.write(self.terminal, keys.encode())

    def wait_for(self, *words):
        deadline = time.monotonic() + 60
        while not all(word in "\n".join(self.screen.display) for word in words):
            assert time.monotonic() < deadline, "\n".join(self.screen.display)
            while select.select([self.terminal], [], [], 0.05)[0] and time.monotonic() < deadline:
                self.stream.feed(os.read(self.terminal, 1 << 16))
                if all(word in "\n".join(self.screen.display) for word in words):
                    return


@contextmanager
def opened(folder, address, *arguments):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (50, 160))
    variables = live.environment(folder, SCDTUI_CONNECTION_DW=address, TERM="xterm")
    pipes = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    command = live.command("model.yaml", *arguments)
    with subprocess.Popen(command, cwd=folder, env=variables, start_new_session=True, **pipes) as app:
        try:
            yield Screen(ours)
        finally:
            app.kill()
            os.close(ours)
            os.close(theirs)


@on(["postgres15"])
def test_a_sample_is_marked_one_key_counts_all_and_another_reads_again(engine, tmp_path):
    customers(engine, tmp_path)
    with opened(tmp_path, live.addresses(engine, tmp_path)[0], "--sample", "10%") as screen:
        screen.wait_for("Sample of 10% (press = to count all)")
        screen.press("=")
        screen.wait_for("All members", "- 600 expire")
        screen.press("jj ")
        screen.wait_for("Sample of 10%", "→ 0 expire")
        screen.press("=")
        screen.wait_for("All members", "600 → 0 expire", "3,000 past values would be erased")
        engine.run("UPDATE stg_customer SET city = 'Oslo'")
        screen.press("uR")
        screen.wait_for("Sample of 10%", "- 0 expire")


@on(["postgres15"])
def test_a_large_table_opens_on_a_sample(engine, tmp_path):
    shops(engine, tmp_path, "SELECT 'A' AS code, 'Oslo' AS city")
    # The planner's statistics stand in for the rows.
    engine.run("ANALYZE dim_shop; UPDATE pg_class SET reltuples = 1e7 WHERE relname = 'dim_shop'")
    with opened(tmp_path, live.url(engine)) as screen:
        screen.wait_for("Sample of 2%")


@on(["postgres15"])
def test_escape_cancels_a_read_on_the_server(engine, tmp_path):
    with opened(tmp_path, shops(engine, tmp_path, STALLING)) as screen:
        screen.wait_for("esc cancels")
        wait_until(lambda: sleepers(engine))
        screen.press("\x1b")
        screen.wait_for("was cancelled")
        wait_until(lambda: not sleepers(engine))
