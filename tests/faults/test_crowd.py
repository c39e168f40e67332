"""Many clients at once, deciding and reading while runs go on."""

import itertools
import os
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx

from labelgap.core.settings import load_settings
from labelgap.store.store import Store
from tests.processes import PATIENCE_SECONDS, server
from tests.product import REVIEWS, import_rows, stock

CLIENTS = 50
SECONDS = {"sqlite": 15 if os.environ.get("CI") == "true" else 3, "postgresql": 3}
LIPITOR = "/api/drugs/Lipitor/unrecognized?offline=true"
CHOICES = ("confirmed", "monitor", "unsure")


def visit(address, number, deadline):
    """Each status that this client got, and the note of each decision that was acknowledged, by its id."""
    statuses, decided = Counter(), {}
    with httpx.Client(base_url=address, timeout=PATIENCE_SECONDS) as client:
        for turn in itertools.count():
            note = f"client {number}, turn {turn}"
            asked = {
                "subject": "finding",
                "effect_id": "hair-loss",
                "choice": CHOICES[turn % 3],
                "note": note,
            }
            reply = client.post("/api/drugs/Lipitor/decisions", json=asked)
            if reply.status_code == 201:
                decided[reply.json()["id"]] = note
            read = client.get((LIPITOR, "/drugs/Lipitor", "/metrics")[(number + turn) % 3])
            statuses.update([reply.status_code, read.status_code])
            if time.monotonic() > deadline:
                break
    return statuses, decided


def keep_running(client, folder, deadline):
    """Each round imports new reviews, so that its run has something to read. Gives the runs' ids."""
    runs = set()
    while not runs or time.monotonic() < deadline:
        import_rows(folder, [f"{review} In week {len(runs)}." for review in REVIEWS])
        runs.add(client.get(LIPITOR).raise_for_status().json()["run"])
    return runs


def test_fifty_clients_get_no_error_and_lose_no_decision(database, tmp_path):
    stock(tmp_path)
    with server(tmp_path / "log") as client, ThreadPoolExecutor(CLIENTS) as pool:
        first = client.get(LIPITOR).json()["run"]
        deadline = time.monotonic() + SECONDS[database]
        visits = [pool.submit(visit, client.base_url, number, deadline) for number in range(CLIENTS)]
        runs = keep_running(client, tmp_path, deadline)
        statuses, decided = zip(*(each.result() for each in visits), strict=True)
    assert sum(statuses, Counter()).keys() == {200, 201}
    assert first not in runs
    stored = Store(load_settings()).decisions.history("atorvastatin")
    assert [(d.id, d.note) for d in stored] == sorted(pair for each in decided for pair in each.items())
    assert '"level": "error"' not in (tmp_path / "log").read_text()
    print(f"{sum(statuses, Counter()).total():,} requests, {len(stored):,} decisions, {len(runs)} runs")
