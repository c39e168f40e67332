"""labelgap as processes of its own, for tests that kill it or run several."""

import re
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
import psutil

MAIN = "from labelgap.cli.main import main; main()"
# Only a test that is about to fail waits this long.
PATIENCE_SECONDS = 120


def command(*arguments, before=""):
    """`before` is Python that runs first, to shrink a constant or set a limit."""
    return [sys.executable, "-c", f"{before}\n{MAIN}", *map(str, arguments)]


@contextmanager
def started(arguments, **options):
    process = subprocess.Popen(arguments, **options)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def until(condition):
    """The condition's first true value."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def server(log):
    """A client of `labelgap serve`, whose standard error goes to the file `log`."""
    with log.open("w") as stream, started(command("serve", "--port", 0), stderr=stream):
        address = until(lambda: re.search(r"(http://\S+)\n", log.read_text()))[1]
        with httpx.Client(base_url=address, timeout=PATIENCE_SECONDS) as client:
            yield client
