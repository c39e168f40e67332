"""The watchlist and its inbox, through the command and a real server."""

import json
from dataclasses import replace

import pytest

from labelgap.core.settings import load_settings
from labelgap.review.decisions import FindingChoice
from labelgap.review.recording import DecisionRecorder
from labelgap.review.results import ResultRepository
from labelgap.review.watch import checks
from labelgap.run.runner import Runner
from labelgap.run.workspace import Workspace
from tests.label_servers import DailyMed, OpenFda
from tests.product import LABEL, find, import_rows, label_file, labelgap, serving, stock
from tests.servers import PubMed, Record

TINNITUS = ["It gave me tinnitus within a week.", "This drug causes constant ringing in my ears."]
HAIR = [
    "This statin caused hair loss a month after the first tablet.",
    "Lipitor gave me severe hair loss, so my doctor lowered the dose.",
    "The pills have caused hair loss, which I never had before.",
]
PANCREATITIS = [
    "This drug gave me pancreatitis.",
    "Lipitor caused acute pancreatitis, and I spent a week in hospital.",
    "After two months of these pills I developed pancreatitis.",
]
PAPERS = [
    Record("21", "Atorvastatin-induced tinnitus", "A woman developed tinnitus after atorvastatin."),
    Record("22", "A ringing statin", "We report tinnitus caused by atorvastatin in a man of sixty."),
]


@pytest.fixture
def watching(tmp_path):
    stock(tmp_path)
    assert labelgap("watch", "add", "Lipitor", "--offline").code == 0
    assert labelgap("watch", "run", "--json").json[0]["baseline"]


def news():
    outcomes = json.loads(labelgap("watch", "run", "--json").out)
    return [(change["kind"], change["title"]) for outcome in outcomes for change in outcome["changes"]]


def inbox(*options):
    return labelgap("watch", "inbox", "--json", *options).json


def results():
    return ResultRepository(Runner(Workspace(load_settings())))


def test_the_baseline_and_an_unchanged_drug_file_nothing(watching):
    assert news() == inbox() == []


def test_a_new_finding_is_filed_once_and_a_listed_one_never(watching, tmp_path):
    import_rows(tmp_path, [*TINNITUS, "It gave me diarrhea.", "This drug causes diarrhea every morning."])
    assert news() == [("new", "tinnitus")]
    assert news() == []
    assert "Lipitor: tinnitus (unlisted)" in labelgap("watch", "inbox").out


def test_one_serious_report_is_news_and_comes_first(watching, tmp_path):
    import_rows(tmp_path, [*TINNITUS, "This drug caused pancreatitis and put me in the hospital."])
    news()
    assert [(entry["title"], entry["reports"]) for entry in inbox()] == [("pancreatitis", 1), ("tinnitus", 2)]


def test_slow_growth_adds_up(watching, tmp_path):
    for review, expected in zip(HAIR, ([], [], [("grown", "hair loss")]), strict=True):
        import_rows(tmp_path, [review])
        assert news() == expected
    assert inbox()[0]["summary"] == "6 independent reports, up from 3."


def test_a_finding_refuted_at_its_new_size_is_no_news(watching, tmp_path):
    import_rows(tmp_path, HAIR)
    effect_id = find("--offline")["findings"][0]["effect_id"]
    at = results()
    DecisionRecorder(at.workspace, at.latest("atorvastatin"), "pharmacy").decide(
        effect_id, FindingChoice.REFUTED
    )
    assert news() == []


def test_a_changed_label_comes_with_the_verdicts_that_it_changed(watching, tmp_path):
    newer = replace(
        LABEL, reactions="Alopecia, diarrhea and vomiting were reported.", version=2, date="20260601"
    )
    labelgap("import", "labels", label_file(tmp_path, newer))
    assert [kind for kind, _ in news()] == ["label"]
    (entry,) = inbox()
    assert "version 2" in entry["title"]
    assert entry["summary"] == (
        "Added: alopecia. Removed: myalgia. "
        "The label now lists hair loss, which was a finding (3 independent reports). "
        "Replaces version 1, 2026-01-01."
    )
    assert {(v["effect"], v["was"], v["now"]) for v in entry["verdicts"]} == {
        ("hair loss", "unlisted", "listed"),
        ("muscle pain", "listed", "unlisted"),
    }
    assert news() == []


def test_a_check_asks_for_the_label_again(tmp_path, monkeypatch):
    import_rows(tmp_path, HAIR)
    monkeypatch.setattr("labelgap.review.watch.checks.LABEL_DAYS", 0)
    labelgap("watch", "add", "Lipitor", "--source", "imported")
    for label, expected in ((LABEL, []), (replace(LABEL, version=2, date="20260601"), ["label"])):
        with OpenFda([label.record()]) as openfda, DailyMed([label]) as dailymed:
            monkeypatch.setenv("LABELGAP_OPENFDA_URL", openfda.url)
            monkeypatch.setenv("LABELGAP_DAILYMED_URL", dailymed.url)
            assert [kind for kind, _ in news()] == expected


def test_a_failing_drug_spoils_no_other(watching, tmp_path):
    labelgap("watch", "add", "Abilify", "--source", "pubmed")
    import_rows(tmp_path, TINNITUS)
    done = labelgap("watch", "run")
    assert done.code == 1
    assert "Abilify: FAILED" in done.out
    assert "Lipitor: 1 for the inbox" in done.out
    assert "failed for Abilify" in labelgap("watch", "inbox").err
    assert [bool(drug["problem"]) for drug in labelgap("watch", "list", "--json").json] == [True, False]


def test_a_source_that_was_down_brings_no_flood(tmp_path, monkeypatch):
    stock(tmp_path)
    labelgap("watch", "add", "Lipitor", "--source", "imported", "--source", "pubmed")
    done = labelgap("watch", "run", "--json")
    assert (done.code, json.loads(done.out)[0]["status"]) == (1, "partial")
    with PubMed(PAPERS) as pubmed:
        for url in (pubmed.url, "http://127.0.0.1:9", pubmed.url):
            monkeypatch.setenv("LABELGAP_PUBMED_URL", url)
            assert news() == []
    assert "tinnitus" in [finding.effect for finding in results().latest("atorvastatin").report.findings]


@pytest.mark.usefixtures("database")
def test_two_checks_at_once_file_an_entry_once(watching, tmp_path):
    import_rows(tmp_path, TINNITUS)
    at = results()
    both_read = at.workspace.store.watches.all() * 2
    assert [len(outcome.changes) for outcome in checks.check_all(at, both_read)] == [1, 0]
    assert len(inbox()) == 1


@pytest.mark.usefixtures("database")
def test_entries_are_marked_seen_and_put_back(watching, tmp_path):
    import_rows(tmp_path, TINNITUS + HAIR)
    news()
    first, second = (entry["id"] for entry in inbox())
    assert labelgap("watch", "seen", first).code == 0
    assert ([e["id"] for e in inbox()], [e["id"] for e in inbox("--seen")]) == ([second], [first])
    labelgap("watch", "seen", "--all", "--undo")
    assert len(inbox()) == 2
    assert [labelgap("watch", "seen", *args).code for args in ((), (99,), (first, "--all"))] == [2, 2, 2]


def test_a_drug_is_one_entry_under_any_name(watching):
    labelgap("watch", "add", "atorvastatin", "--offline")
    assert [bool(drug["checked"]) for drug in labelgap("watch", "list", "--json").json] == [True]
    assert labelgap("watch", "remove", "atorvastatin").code == 0
    assert labelgap("watch", "remove", "Lipitor").code == 2


def test_a_misspelt_name_adds_nothing():
    done = labelgap("watch", "add", "Lipitor", "Lexapor", "--offline")
    assert done.code == 2
    assert "Lexapro" in done.err
    assert labelgap("watch", "list", "--json").json == []


@pytest.mark.usefixtures("database")
def test_the_pages_and_the_api_keep_the_same_list(tmp_path):
    stock(tmp_path)
    find("--offline")
    with serving() as client:
        assert "No drug is watched yet" in client.get("/inbox").text
        watched = client.post("/api/watch", json={"drug": "Lipitor"}).json()
        assert watched["request"]["offline"]
        assert watched["checked"], "the stored run is the baseline"
        import_rows(tmp_path, TINNITUS)
        news()
        (entry,) = client.get("/api/inbox").json()["entries"]
        link = f"/drugs/atorvastatin/findings/{entry['effect_id']}"
        assert link in client.get("/inbox").text
        assert client.get(link).status_code == 200
        assert (
            "Nothing new"
            in client.post("/inbox/seen", data={"entries": entry["id"]}, follow_redirects=True).text
        )
        assert client.post("/api/inbox/seen", json={"entries": [entry["id"], 99], "seen": False}).json() == {
            "marked": 1
        }
        assert client.post("/api/watch", json={"drug": "Lexapor"}).status_code == 404
        assert client.delete("/api/watch/Lipitor").status_code == 204
        left = client.get("/api/inbox").json()
        assert (left["entries"], left["watched"]) == ([entry], [])


def test_what_is_imported_before_the_first_check_is_news(tmp_path):
    stock(tmp_path)
    labelgap("watch", "add", "Lipitor", "--offline")
    import_rows(tmp_path, PANCREATITIS)
    assert news() == [("new", "pancreatitis")]


def test_the_search_that_the_reviewer_saw_is_the_baseline_however_old(tmp_path):
    stock(tmp_path)
    find("--offline")
    import_rows(tmp_path, TINNITUS)
    with serving() as client:
        client.post("/api/watch", json={"drug": "Lipitor"}).raise_for_status()
    import_rows(tmp_path, PANCREATITIS)
    assert sorted(news()) == [("new", "pancreatitis"), ("new", "tinnitus")]


def test_a_serious_effect_that_goes_from_one_report_to_three_is_news(watching, tmp_path):
    import_rows(tmp_path, PANCREATITIS[:1])
    assert news() == [("new", "pancreatitis")]
    import_rows(tmp_path, PANCREATITIS[1:])
    assert news() == [("grown", "pancreatitis")]


def test_a_watch_does_not_inherit_the_filters_of_the_last_search(tmp_path):
    stock(tmp_path)
    find("--offline", "--reporter", "literature", "--min-reports", "9", "--route", "oral")
    with serving() as client:
        request = client.post("/api/watch", json={"drug": "Lipitor"}).json()["request"]
    assert (request["reporters"], request["min_reports"], request["route"]) == ([], 2, None)


def test_a_check_that_cannot_fetch_the_label_does_not_say_nothing_new(tmp_path):
    stock(tmp_path)
    labelgap("watch", "add", "Lipitor", "--source", "imported")
    labelgap("watch", "run")
    done = labelgap("watch", "run")
    assert done.code == 1
    assert "label could not be fetched" in done.out
    assert "nothing new" not in (done.out + labelgap("watch", "inbox").out).lower()


@pytest.mark.parametrize("command", ["run", "inbox"])
def test_a_mistyped_home_is_refused_and_not_made(command, tmp_path):
    done = labelgap("watch", command)
    assert (done.code, "Check LABELGAP_HOME" in done.err) == (2, True)
    assert not (tmp_path / "home").exists()


def test_watching_again_after_a_stop_loses_neither_entries_nor_news(watching, tmp_path):
    import_rows(tmp_path, TINNITUS)
    news()
    labelgap("watch", "remove", "Lipitor")
    assert [entry["title"] for entry in inbox()] == ["tinnitus"]
    import_rows(tmp_path, PANCREATITIS)
    assert news() == []
    labelgap("watch", "add", "Lipitor", "--offline")
    assert news() == [("new", "pancreatitis")]
