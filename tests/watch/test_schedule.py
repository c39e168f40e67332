"""A server checks the watchlist by itself, and an entry knows which reports are new."""

import json
import threading
import time

import pytest

from labelgap.review.watch import checks, schedule
from labelgap.review.watch.schedule import WatchChecker
from labelgap.store import watch_turns
from tests.label_servers import OpenFda
from tests.processes import server, until
from tests.product import LABEL, import_rows, labelgap, serving, stock
from tests.watch.test_watch import HAIR, TINNITUS, inbox, news, results

DRUGS = ["atorvastatin", "lisinopril", "metformin"]


@pytest.fixture
def turns(database):
    store = results().workspace.store
    for drug in DRUGS:
        store.watches.add(drug, drug, json.dumps({"drug": drug, "offline": True}), "test")
    return store.watch_turns


def later(monkeypatch, seconds):
    now = time.time
    monkeypatch.setattr(watch_turns.time, "time", lambda: now() + seconds)


def check_due(turns, hours):
    taken = list(iter(lambda: turns.take(hours), None))
    for drug in taken:
        turns.finish(drug, time.time())
    return taken


def test_a_drug_is_due_once_in_its_interval_and_whenever_it_is_asked_for(turns, monkeypatch):
    assert check_due(turns, hours=0) == []
    assert check_due(turns, hours=24) == DRUGS
    assert check_due(turns, hours=24) == []
    turns.ask(["metformin"])
    assert check_due(turns, hours=0) == ["metformin"]
    results().workspace.store.watches.stop("lisinopril")
    later(monkeypatch, 25 * 3600)
    assert check_due(turns, hours=24) == ["atorvastatin", "metformin"]


def test_a_stopped_servers_drug_goes_to_another_and_a_request_during_a_check_is_kept(turns, monkeypatch):
    turns.ask(["metformin"])
    assert (turns.take(0), turns.take(0)) == ("metformin", None)
    later(monkeypatch, watch_turns.LEASE_SECONDS + 1)
    assert turns.take(0) == "metformin"
    began = time.time()
    turns.ask(["metformin"])
    turns.finish("metformin", began)
    assert check_due(turns, hours=0) == ["metformin"]


def test_two_servers_share_the_drugs_and_check_each_once(turns, monkeypatch):
    checked, both_at_work = [], threading.Barrier(2, timeout=60)

    def check(_results, watch, _progress):
        checked.append(watch.drug)
        if len(checked) <= 2:
            both_at_work.wait()
        return checks.CheckResult(name=watch.name, status="ok")

    monkeypatch.setattr(checks, "_check", check)
    # One look each, so that no thread outlives the test.
    monkeypatch.setattr(WatchChecker, "_keep_looking", WatchChecker.wake)
    servers = [WatchChecker(results().runner) for _ in range(2)]
    for each in servers:
        each.start()
    until(lambda: not servers[0].schedule().pending)
    assert (sorted(checked), both_at_work.broken) == (DRUGS, False)
    assert servers[1].schedule().next.timestamp() == pytest.approx(time.time() + 24 * 3600, abs=600)


def test_a_check_by_the_command_counts_as_the_drugs_turn(tmp_path):
    stock(tmp_path)
    labelgap("watch", "add", "Lipitor", "--offline")
    news()
    assert results().workspace.store.watch_turns.take(24) is None


def checked_now(client, **asked):
    assert client.post("/api/watch/check", json=asked or None).status_code == 202
    until(lambda: not client.get("/api/inbox").json()["schedule"]["pending"])
    return client.get("/api/inbox").json()


def test_a_failed_check_is_shown_and_not_tried_over_and_over():
    with serving() as client:
        client.post("/api/watch", json={"drug": "Lipitor", "sources": ["pubmed"]})
        [watched] = checked_now(client, drugs=["atorvastatin"])["watched"]
        assert "pubmed" in watched["problem"]
        assert client.post("/api/watch/check", json={"drugs": ["Zoloft"]}).status_code == 422
    assert results().workspace.store.watch_turns.take(24) is None


def test_a_servers_check_asks_for_the_label_sooner_than_a_search(tmp_path, monkeypatch):
    stock(tmp_path)
    monkeypatch.setattr(schedule, "LABEL_DAYS", 0)
    with OpenFda([LABEL.record()]) as fda:
        monkeypatch.setenv("LABELGAP_OPENFDA_URL", fda.url)
        with serving() as client:
            client.post("/api/watch", json={"drug": "Lipitor", "sources": ["imported"]})
            labels, times = results().workspace.store.labels, []
            for _ in range(2):
                checked_now(client)
                times.append(max(item.checked for item in labels.of("atorvastatin")))
    assert times[0] < times[1]


def test_a_grown_entry_has_all_reports_since_the_last_entry_and_no_others(tmp_path):
    stock(tmp_path)
    labelgap("watch", "add", "Lipitor", "--offline")
    news()
    import_rows(tmp_path, HAIR[:1])
    assert news() == []
    import_rows(tmp_path, [*HAIR[1:], *TINNITUS])
    assert sorted(news()) == [("grown", "hair loss"), ("new", "tinnitus")]
    [grown] = (entry for entry in inbox() if entry["kind"] == "grown")
    with serving() as client:
        shown = client.get(f"/api/inbox/entries/{grown['id']}").json()
        assert client.get("/api/inbox/entries/99").status_code == 404
    assert sorted(passage["excerpt"]["passage"] for passage in shown["passages"]) == sorted(HAIR)
    assert (grown["new_reports"], shown["missing"]) == (3, 0)


def test_a_server_that_is_started_checks_a_drug_that_is_due(tmp_path):
    stock(tmp_path)
    labelgap("watch", "add", "Lipitor", "--offline")
    import_rows(tmp_path, TINNITUS)
    with server(tmp_path / "log") as client:
        until(lambda: "watch checked" in (tmp_path / "log").read_text())
        assert [entry["title"] for entry in client.get("/api/inbox").json()["entries"]] == ["tinnitus"]
        assert "checked once a day" in client.get("/inbox").text
