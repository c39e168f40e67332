"""FAERS counts and ratios from a loopback openFDA."""

import datetime
from dataclasses import replace

import pytest

from labelgap.core.drug import Drug
from labelgap.core.errors import ServiceError
from labelgap.core.settings import load_settings
from labelgap.run.faers_counts import from_openfda
from labelgap.run.workspace import Workspace
from labelgap.sources.faers.online import OnlineCounts, OpenFdaCounter
from tests.faers.cases import OTHERS, OURS, Case, CountingOpenFda, cells, quarter, recount, some_cases
from tests.product import find, labelgap
from tests.servers import Answer, replay
from tests.sources.online import run

CASES = some_cases()
EVENTS = "/drug/event.json"
LIPITOR = Drug("Lipitor", ("atorvastatin",), brands=("Lipitor",))
ANY_ROLE = {"roles": ("suspects", "concomitant"), "names": (*OURS, OTHERS[-1])}


@pytest.fixture
def openfda(monkeypatch):
    monkeypatch.setattr("labelgap.sources.reference.openfda._INTERVAL", 0)
    with CountingOpenFda(CASES) as server:
        monkeypatch.setenv("LABELGAP_OPENFDA_URL", server.url)
        yield server


def counts(drug=LIPITOR, before=None):
    cache = Workspace(load_settings()).store.cache("test", int)
    return run(lambda network: OpenFdaCounter(network, cache, before).counts(drug, list))


def test_signals_come_without_any_document_and_the_background_is_kept_until_it_changes(openfda):
    report = find("--source", "imported")
    signals = {signal["effect"]: signal for signal in report["faers_signals"]}
    assert signals.keys() == {"hiccups", "hair loss"}
    assert cells(signals["hiccups"]) == recount(CASES, "Hiccups", **ANY_ROLE)
    assert cells(signals["hair loss"]) == recount(
        CASES, signals["hair loss"]["term"].capitalize(), **ANY_ROLE
    )
    assert signals["hiccups"]["background"] == "all of FAERS"
    assert "cannot tell a suspect drug from a concomitant" in report["faers"]["notes"][0]
    assert len(openfda.asked(EVENTS)) == 5
    # The literature cannot be reached, and FAERS alone carries the run.
    assert find()["faers_signals"] == report["faers_signals"]
    assert len(openfda.asked(EVENTS)) == 5 + 3
    openfda.cases, openfda.updated = CASES[:300], "2026-10-30"
    assert counts().all_reports == 300


def test_rare_terms_are_asked_in_batches_and_again_when_crowded_out(openfda):
    ours = [Case(n, OURS[:1], (f"Rare {n}",)) for n in range(150)] + [
        Case(0, OURS[:1], ("Bell's palsy",))
    ] * 3
    noise = tuple(f"Common {n}" for n in range(1000))
    others = [Case(0, OTHERS[:1], ("Rare 0", *noise)), Case(0, OTHERS[:1], noise)] * 2
    openfda.cases = ours + others
    found = counts()
    assert found.failure is None
    assert [found.all_counts[f"RARE {n}"] for n in range(150)] == [3] + [1] * 149
    assert len(openfda.asked(EVENTS)) <= 10
    assert not any("PALSY" in request.params.get("search", "") for request in openfda.requests)
    summary = from_openfda(found, Workspace(load_settings()).resources().coded_terms).summary
    assert len(summary.not_compared) == 1 and "could be signals" in summary.notes[-1]


def test_a_full_list_is_said_to_be_cut(openfda):
    openfda.cases = [Case(1, ("ALPHAPINE",), tuple(f"T{n}" for n in range(1200))), *CASES]
    found = counts(Drug("Duo", ("alphapine", "zorvatin")))
    assert openfda.requests[1].params["limit"] == "999"
    search = openfda.requests[1].params["search"]
    assert 'medicinalproduct:"alphapine") AND (' in search and "drugcharacterization" not in search
    summary = from_openfda(found, Workspace(load_settings()).resources().coded_terms).summary
    assert summary.cut and "999 commonest" in summary.notes[1]


@pytest.mark.parametrize("answered", [0, 3])
def test_a_failure_is_never_no_signal_and_imported_cases_stand_in(openfda, tmp_path, answered):
    openfda.script(EVENTS, *[None] * answered, Answer({"results": [{"term": "RASH"}]}))
    text = " ".join(labelgap("find", "Lipitor", "--source", "imported").out.split())
    assert "FAERS signals are unknown" in text and "unexpected shape" in text and "is incomplete" in text
    assert labelgap("import", "faers", quarter(tmp_path / "q.zip", CASES)).code == 0
    openfda.script(EVENTS, *[None] * answered, Answer({"results": [{"term": "RASH"}]}))
    report = find("--source", "imported")
    assert report["faers_signals"] and "imported cases are used instead" in report["incomplete"][0]


def test_none_is_kept_apart_from_failed_and_later_reports_can_be_left_out(openfda):
    assert counts(Drug("Zorva", ("zorvatin",))) == OnlineCounts()
    openfda.cases = [*CASES, *(replace(case, received="20230101") for case in CASES)]
    assert counts(before=datetime.date(2023, 1, 1)).all_reports == len(CASES)
    openfda.route(EVENTS, Answer(status=500))
    with pytest.raises(ServiceError):
        counts()


def test_a_recorded_reply(openfda, data):
    openfda.script(EVENTS, None, replay(data / "services/openfda/event_count_amlodipine.json"))
    assert len(counts().counts) == 10
