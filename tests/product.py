"""Drive the product as its users do: through the command, and over a real socket."""

import csv
import io
import json
import socket
import sys
import threading
import time
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

import httpx
import uvicorn

from labelgap.cli.main import main
from labelgap.core.settings import load_settings
from labelgap.run.workspace import Workspace
from labelgap.web.server import create_app
from tests.label_servers import Sample

LABEL = Sample(reactions="Myalgia, diarrhea and vomiting were reported.")
REVIEWS = [
    "Lipitor made my hair fall out within a month. I stopped it and the hair loss stopped too.",
    "I have had terrible hair loss since I started this drug.",
    "The only side effect I get from it is hair loss.",
    "It gave me awful muscle pain.",
    "Since starting it I have muscle pain every day.",
    "This medicine causes constant nausea.",
    "It gave me nausea from the first dose on.",
    "My high cholesterol is gone, and I had no headaches at all.",
    "I take it for high cholesterol and it works well.",
]


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


def labelgap(*args, main=main, crashes=False):
    """Runs the command in this process, which spares each call the start-up."""
    out, err, code = io.StringIO(), io.StringIO(), 0
    with patch.object(sys, "argv", ["labelgap", *map(str, args)]), redirect_stdout(out), redirect_stderr(err):
        try:
            # The command replaces the hook by which pytest reports a thread's crash.
            with patch.object(threading, "excepthook", threading.excepthook):
                main()
        except SystemExit as stop:
            # A crash must not pass for an ordinary failure, which has the same exit code.
            assert crashes or "labelgap stopped unexpectedly" not in err.getvalue(), err.getvalue()
            code = stop.code
    return Done(code, out.getvalue(), err.getvalue())


def import_rows(folder, rows, drug="Lipitor"):
    """Each row is a text, or a dict of columns."""
    rows = [{"drug": drug} | (row if isinstance(row, dict) else {"text": row}) for row in rows]
    with (folder / "rows.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, sorted({column for row in rows for column in row}))
        writer.writeheader()
        writer.writerows(rows)
    return labelgap("import", "documents", folder / "rows.csv", "--json").json


def label_file(folder, label=LABEL):
    path = folder / f"{label.brand}.xml"
    path.write_text(label.xml(), encoding="utf-8")
    return path


def stock(folder):
    """Fills the test's home with the reviews and the label above."""
    import_rows(folder, REVIEWS)
    assert labelgap("import", "labels", label_file(folder)).code == 0


def find(*options, drug="Lipitor"):
    return labelgap("find", drug, "--json", *options).json


def by_effect(report):
    return {finding["effect"]: finding for finding in report["findings"]}


@contextmanager
def serving():
    """A client of a real server on the test's home."""
    server = uvicorn.Server(uvicorn.Config(create_app(Workspace(load_settings())), log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        try:
            with httpx.Client(
                base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=120
            ) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()
