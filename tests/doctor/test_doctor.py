"""`labelgap doctor`, with every outside service on loopback."""

import json
import threading
from dataclasses import replace

import pytest

from labelgap.core.settings import Settings, load_settings
from tests.product import LABEL, label_file, labelgap
from tests.servers import Answer, Server

SERVICES = ("pubmed", "europepmc", "openfda", "dailymed", "medlineplus", "drugsatfda", "ndc")


class Anything(Server):
    """Answers every path through one function."""

    def __init__(self, reply):
        super().__init__()
        self._reply = reply

    def answer(self, request):
        self.requests.append(request)
        return self._reply(request)


def point_at(server, monkeypatch):
    for name, field in Settings.model_fields.items():
        if name.endswith("_url") and field.default:
            monkeypatch.setenv(f"LABELGAP_{name.upper()}", f"{server.url}/{name.removesuffix('_url')}")


def doctor(*options):
    done = labelgap("doctor", "--json", *options)
    return done.code, {check["name"]: check for check in json.loads(done.out)["checks"]}


def test_all_services_are_asked_at_once(monkeypatch):
    together = threading.Barrier(len(SERVICES), timeout=30)
    monkeypatch.setattr("labelgap.sources.reachability.SECONDS", 30)
    with Anything(lambda _: (together.wait(), Answer())[1]) as server:
        point_at(server, monkeypatch)
        code, checks = doctor()
    assert code == 0
    assert {checks[name]["state"] for name in (*SERVICES, "store", "reader", "encoder", "network")} == {"ok"}
    assert checks["FDA files"]["state"] == "warning"


@pytest.mark.parametrize(("down", "state", "code"), [("pubmed", "failed", 1), ("medlineplus", "warning", 0)])
def test_only_a_service_that_runs_need_fails_the_check(monkeypatch, down, state, code):
    with Anything(lambda request: Answer(status=503 if down in request.path else 200)) as server:
        point_at(server, monkeypatch)
        got, checks = doctor()
    assert (got, checks[down]["state"]) == (code, state)
    assert "HTTP 503" in checks[down]["detail"]


def test_offline_nothing_is_asked(monkeypatch):
    monkeypatch.setenv("LABELGAP_OFFLINE", "1")
    with Anything(lambda _: Answer()) as server:
        point_at(server, monkeypatch)
        code, checks = doctor()
    assert (code, checks["services"]["state"], server.requests) == (0, "skipped", [])


def test_no_key_is_shown_or_sent(monkeypatch):
    with Anything(lambda _: Answer(status=401)) as server:
        point_at(server, monkeypatch)
        for name in ("PUBMED", "OPENFDA", "BRAVE", "SERPAPI"):
            monkeypatch.setenv(f"LABELGAP_{name}_KEY", "s3cret")
        monkeypatch.setenv("LABELGAP_SEARXNG_URL", "http://me:s3cret@127.0.0.1:9/?token=s3cret")
        shown = [labelgap("doctor", *options) for options in ((), ("--json",))]
    assert "LABELGAP_BRAVE_KEY=(set)" in shown[0].out
    assert "the key was not tried" in shown[0].out
    assert "s3cret" not in str(shown) + str([(r.params, r.headers.items()) for r in server.requests])


def test_an_old_label_and_an_unchecked_watch_are_warnings(tmp_path):
    labelgap("import", "labels", label_file(tmp_path, replace(LABEL, date="20130701")))
    labelgap("watch", "add", "Lexapro", "--offline")
    code, checks = doctor("--offline")
    assert (code, checks["labels"]["state"], checks["watchlist"]["state"]) == (0, "warning", "warning")
    assert "2013-07-01" in checks["labels"]["detail"]


def test_damaged_parts_fail_without_hiding_the_rest(tmp_path, monkeypatch):
    home = load_settings().home
    (home / "drugs").mkdir(parents=True)
    for damaged in (home / "labelgap.db", home / "drugs" / "fda.json", tmp_path / "network.npz"):
        damaged.write_text("not what it should be" * 20)
    monkeypatch.setattr("labelgap.models.network.shipped_network", lambda: tmp_path / "network.npz")
    code, checks = doctor("--offline")
    assert code == 1
    assert {name for name, check in checks.items() if check["state"] == "failed"} == {
        "store",
        "FDA files",
        "network",
    }
    assert checks["reader"]["state"] == "ok"


def test_a_bad_setting_is_bad_input(monkeypatch):
    monkeypatch.setenv("LABELGAP_WORKERS", "many")
    done = labelgap("doctor")
    assert (done.code, "LABELGAP_WORKERS" in done.err) == (2, True)
