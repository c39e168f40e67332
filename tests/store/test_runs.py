"""How runs are stored, pruned, taken over and made again."""

import json
import time
import zlib

import pytest
from sqlalchemy import text

from labelgap.core.settings import load_settings
from labelgap.findings.request import RunRequest
from labelgap.run.runner import Runner
from labelgap.run.workspace import Workspace
from labelgap.store import runs
from labelgap.store.decisions import NewDecision, ReviewContext, Subject
from labelgap.store.forgetting import Erasure
from labelgap.store.pruning import DAY_SECONDS, OVERTAKEN_DAYS, REPEATED_DAYS
from labelgap.store.runs import Coverage
from labelgap.store.store import Store
from tests.earlier_home import go_back_to
from tests.product import by_effect, find, labelgap, serving, stock

DRUG = "atorvastatin"


@pytest.fixture
def store(database):
    return Store(load_settings())


@pytest.fixture
def wait_days(monkeypatch):
    def wait(days):
        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() + days * DAY_SECONDS)

    return wait


def finished(store, found="the same", request="plain", coverage=Coverage.COMPLETE, name="Lipitor"):
    last, asked = store.runs.latest_done(request), json.dumps({"drug": name}, separators=(",", ":"))
    run, _ = store.runs.start_or_join(DRUG, asked, request, last and last.id)
    store.runs.finish(run, json.dumps({"created": str(time.time()), "notes": [found]}), "inputs", coverage)
    store.pruning.prune(DRUG)
    return run


def column(store, query):
    return [row[0] for row in store.database.rows(text(query))]


def stored_runs(store):
    return set(column(store, "SELECT id FROM run"))


def test_an_unchanged_result_is_stored_once_and_each_run_keeps_its_id_and_time(store, tmp_path):
    stock(tmp_path)
    first, second = find("--offline"), find("--offline", "--refresh")
    assert stored_runs(store) == {first["run"], second["run"]}
    assert len(column(store, "SELECT digest FROM result")) == 1
    earlier, later = finished(store), finished(store)
    assert store.runs.report(earlier)["run"] == earlier
    assert store.runs.report(earlier)["created"] < store.runs.report(later)["created"]


def test_nightly_runs_that_all_differ_leave_a_week_of_them(store, wait_days):
    made = []
    for night in range(20):
        made.append(finished(store, f"night {night}"))
        wait_days(1)
    assert stored_runs(store) == set(made[-REPEATED_DAYS - 1 :])
    assert len(column(store, "SELECT digest FROM result")) == REPEATED_DAYS + 1


def test_a_run_that_was_shown_for_long_stays_a_week_after_the_next(store, wait_days):
    old = finished(store)
    wait_days(365)
    finished(store)
    assert store.runs.report(old)


def test_a_run_that_a_decision_or_an_inbox_entry_names_is_never_pruned(store, wait_days):
    decided, filed, plain = (finished(store, found) for found in "abc")
    seen = ReviewContext(decided, {}, ())
    store.decisions.add(NewDecision(user="u", drug=DRUG, subject=Subject.PAGE, choice="relevant", seen=seen))
    store.watches.add(DRUG, "Lipitor", "{}", "u")
    store.watches.record(store.watches.all()[0], "{}", [json.dumps({"run": filed})], None)
    for _ in range(3):
        wait_days(365)
        finished(store)
    assert [store.runs.report(run)["notes"] for run in (decided, filed)] == [["a"], ["b"]]
    assert store.runs.get(plain) is None


def test_an_exported_run_is_never_pruned(tmp_path, wait_days):
    stock(tmp_path)
    by_command = find("--offline")["run"]
    assert labelgap("export", "Lipitor", "-o", tmp_path / "out.csv").code == 0
    over_http = find("--offline", "--refresh")["run"]
    with serving() as client:
        client.get("/drugs/Lipitor/export.csv").raise_for_status()
    find("--offline", "--refresh")
    replacing = find("--offline", "--refresh")["run"]
    wait_days(REPEATED_DAYS + 1)
    newest = find("--offline", "--refresh")["run"]
    assert stored_runs(Store(load_settings())) == {by_command, over_http, replacing, newest}


def test_no_page_loses_its_run_to_lesser_searches_or_another_brands(store, wait_days):
    shown, other_brand = finished(store, "whole"), finished(store, request="brand", name="Sortis")
    for _ in range(3):
        wait_days(365)
        finished(store, coverage=Coverage.INCOMPLETE)
        finished(store, request="few", coverage=Coverage.NARROWED)
    assert [store.runs.shown_for(DRUG, name).id for name in ("Lipitor", "Sortis")] == [shown, other_brand]
    assert store.runs.report(shown)["notes"] == ["whole"]


def test_failed_runs_and_searches_that_are_never_repeated_go_in_the_end(store, wait_days):
    once = finished(store, request="once", coverage=Coverage.NARROWED)
    failed, _ = store.runs.start_or_join(DRUG, "{}", "failing")
    store.runs.fail(failed, "ServiceError", "No answer.")
    finished(store)
    wait_days(REPEATED_DAYS + 1)
    finished(store)
    assert store.runs.get(once) and not store.runs.get(failed)
    wait_days(OVERTAKEN_DAYS)
    finished(store)
    assert not store.runs.get(once)


def test_an_upgrade_stores_equal_reports_once_and_keeps_every_run(database, tmp_path, wait_days):
    stock(tmp_path)
    before = [find("--offline", "--refresh") for _ in range(3)]
    go_back_to("0009")
    assert find("--offline") == before[-1]
    wait_days(365)
    newest, store = find("--offline", "--refresh"), Store(load_settings())
    assert stored_runs(store) == {report["run"] for report in (*before, newest)}
    assert len(column(store, "SELECT digest FROM result")) == 1


def test_forgetting_rewrites_a_shared_result_and_earlier_ids_still_lead_to_it(store, tmp_path):
    stock(tmp_path)
    reports = [find("--offline", "--refresh") for _ in range(2)]
    key = by_effect(reports[0])["hair loss"]["evidence"][0]["document"]
    assert labelgap("forget", "post", key, "--json").json["runs"] == 2
    [data] = column(store, "SELECT data FROM result")
    assert key not in zlib.decompress(data).decode()
    with serving() as client:
        result = client.get(f"/api/runs/{reports[0]['run']}").json()["result"]
    assert (by_effect(result)["hair loss"]["reports"], result["created"]) == (2, reports[0]["created"])


def test_others_can_write_while_forgetting_rewrites_and_their_runs_are_rewritten_too(store):
    first, meanwhile = finished(store, "first"), []

    def rewrite(report):
        if not meanwhile:
            meanwhile.append(finished(store, "second"))
        return report | {"notes": []}

    assert store.forgetting.erase(Erasure([], ["mark"], []), rewrite) == 2
    assert [store.runs.report(run)["notes"] for run in (first, *meanwhile)] == [[], []]


@pytest.mark.parametrize("damage", [b"not a report", zlib.compress(b'{"findings": 1}')])
def test_a_damaged_run_is_named_by_an_export_and_made_again_by_a_search(store, tmp_path, damage):
    stock(tmp_path)
    first = find("--offline")
    store.database.write(text("UPDATE result SET data = :data"), [{"data": damage}])
    done = labelgap("export", "Lipitor")
    assert (done.code, "damaged. Search again" in done.err) == (1, True)
    store.database.write(text("UPDATE reading SET data = '{'"))
    again = find("--offline")
    assert again["run"] != first["run"] and again["findings"] == first["findings"]
    assert labelgap("export", "Lipitor", "-o", tmp_path / "out.csv", "--run", first["run"]).code == 0


def test_forgetting_deletes_a_damaged_result(store, tmp_path):
    stock(tmp_path)
    key = by_effect(find("--offline"))["hair loss"]["evidence"][0]["document"]
    store.database.write(text("UPDATE result SET data = :data"), [{"data": key.encode()}])
    assert labelgap("forget", "post", key).code == 0
    assert column(store, "SELECT data FROM result") == []


@pytest.fixture
def orphan(database, tmp_path, monkeypatch):
    """The id of a run that has just been started by a process that never renews it."""
    stock(tmp_path)
    runner = Runner(Workspace(load_settings()))
    plan = runner.plan(RunRequest(drug="Lipitor", offline=True))
    with monkeypatch.context() as patch:
        patch.setattr(runs, "LEASE_SECONDS", runs.TAKEOVER_SECONDS + 0.5)
        return runner.claim(plan, refresh=False)[0]


def test_a_find_takes_over_the_run_of_a_killed_one(orphan):
    report = find("--offline")
    assert report["run"] == orphan and "hair loss" in by_effect(report)


def test_a_server_takes_over_the_run_of_a_killed_process(orphan):
    with serving() as client:
        report = client.get("/api/drugs/Lipitor/unrecognized?offline=true").raise_for_status().json()
    assert report["run"] == orphan and "hair loss" in by_effect(report)


def test_only_a_silent_run_is_taken_over_and_only_by_one(store, monkeypatch):
    run, _ = store.runs.start_or_join(DRUG, "{}", "same")
    assert not store.runs.take_over(run)
    clock = time.time
    monkeypatch.setattr(time, "time", lambda: clock() + runs.LEASE_SECONDS - 1)
    assert [store.runs.take_over(run) for _ in range(2)] == [True, False]
