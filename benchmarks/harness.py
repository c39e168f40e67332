"""Run labelgap as its users do, in a scratch home, and measure each command. For Linux."""

import csv
import gzip
import json
import os
import re
import sqlite3
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

import httpx

from labelgap.core.settings import Settings

LABELGAP = Path(sys.executable).with_name("labelgap")
LABEL = "labels/spl/lipitor-2014.xml"
FDA_FILES = ("reference/fda/Products.txt", "reference/fda/ndc-product.txt.gz")
# A process starts out with its parent's peak memory, so a small one stands in between.
_MEASURE = """
import json, resource, subprocess, sys, time
began = time.perf_counter()
out = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, check=True, text=True).stdout
wall, used = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1000, out]))
"""

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Cost:
    wall: float
    # Of the command and its workers together.
    cpu: float
    # The peak of the largest process.
    megabytes: float
    out: str

    def __str__(self) -> str:
        return f"{self.wall:6.2f} s ({self.cpu:6.2f} s of CPU, {self.megabytes:4.0f} MB)"


class Home:
    def __init__(self, folder: Path, **settings: str) -> None:
        self.folder, self.database = folder, folder / "home" / "labelgap.db"
        services = (name for name, field in Settings.model_fields.items() if "://" in str(field.default))
        own = dict.fromkeys(services, "http://127.0.0.1:9") | {"home": str(folder / "home")} | settings
        self.environment = {name: value for name, value in os.environ.items() if "LABELGAP_" not in name}
        self.environment |= {f"LABELGAP_{name.upper()}": value for name, value in own.items()}

    def run(self, *arguments: object, program: object = LABELGAP) -> Cost:
        command = [sys.executable, "-c", _MEASURE, str(program), *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        return Cost(*json.loads(done.stdout))

    def sql(self, statement: str) -> list[Any]:
        with closing(sqlite3.connect(self.database)) as connection, connection:
            return connection.execute(statement).fetchall()

    def megabytes(self) -> float:
        """The size of the database, with its log."""
        return sum(file.stat().st_size for file in self.database.parent.glob(f"{self.database.name}*")) / 1e6

    def prepare(self, data: Path) -> None:
        """As after a first online run: the FDA's lists, and Lipitor's label."""
        self.run("import", "drugs", *(data / file for file in FDA_FILES))
        self.run("import", "labels", data / LABEL)

    @contextmanager
    def serving(self) -> Iterator[httpx.Client]:
        """A client of `labelgap serve` on this home."""
        serve = [str(LABELGAP), "serve", "--port", "0"]
        with subprocess.Popen(serve, env=self.environment, stderr=subprocess.PIPE, text=True) as server:
            try:
                assert server.stderr
                address = re.findall(r"http://\S+", server.stderr.readline())[0]
                # The server would stop once its log had filled the pipe.
                Thread(target=server.stderr.read, daemon=True).start()
                with httpx.Client(base_url=address, timeout=120) as client:
                    yield client
            finally:
                server.terminate()

    def load(self, rows: Iterable[dict[str, Any]]) -> Cost:
        with (self.folder / "rows.jsonl").open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
        return self.run("import", "documents", self.folder / "rows.jsonl")


@contextmanager
def scratch_home(**settings: str) -> Iterator[Home]:
    with TemporaryDirectory() as folder:
        yield Home(Path(folder), **settings)


def reviews(data: Path) -> Rows:
    with gzip.open(data / "text/reviews.csv.gz", "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def json_lines(path: Path) -> Rows:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def data_folder(description: str | None) -> Path:
    """The one argument of a benchmark. Also prints the load, since wall times depend on it."""
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir():
        sys.exit(description)
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f} at the start")
    return Path(sys.argv[1])
