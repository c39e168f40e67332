"""Searches of the literature over several days, from the command to the store."""

import json
from contextlib import ExitStack
from dataclasses import replace
from types import SimpleNamespace

import pytest
import rispy

from labelgap.core.document import Document, Kind
from labelgap.core.settings import load_settings
from labelgap.run import met_papers
from labelgap.sources.search import europepmc, pubmed
from labelgap.store.store import Store
from tests.earlier_home import go_back_to
from tests.label_servers import OpenFda
from tests.product import LABEL, by_effect, find, import_rows, labelgap, serving
from tests.pubmed_index import IndexedPubMed
from tests.servers import Answer, EuropePmc, Record

CODED = ("Humans", "Atorvastatin/adverse effects", "Tinnitus/chemically induced")
TITLE_ONLY = Record(
    "1",
    "Atorvastatin-induced tinnitus",
    types=("Case Reports",),
    mesh=CODED,
    authors=("Placeholder, A", "Example, BC"),
    journal="Invented Ear Letters",
)
UNINDEXED = Record(
    "2", "A ringing statin: a case report", "We report tinnitus caused by atorvastatin in a man."
)
UNNAMED = Record("3", "A statin and the ear", mesh=CODED)
RETRACTED = Record("4", "Atorvastatin-induced gout", types=("Retracted Publication",))
HAIR = [
    Record("5", "Atorvastatin-induced alopecia", "A woman developed alopecia after atorvastatin.", year=2021),
    Record("6", "A bald patch", "We report alopecia caused by atorvastatin in a man of sixty.", year=2021),
]


@pytest.fixture
def world(monkeypatch):
    monkeypatch.setattr(pubmed, "INTERVAL", 0)
    monkeypatch.setattr(europepmc, "INTERVAL", 0)
    monkeypatch.setattr("labelgap.sources.reference.openfda._INTERVAL", 0)
    records = [TITLE_ONLY, UNINDEXED, UNNAMED, RETRACTED]
    servers = {
        "pubmed": IndexedPubMed(records),
        "europepmc": EuropePmc(lambda query: [] if "NOT SRC:MED" in query else records),
        "openfda": OpenFda([LABEL.record()]),
    }
    with ExitStack() as stack:
        for name, server in servers.items():
            monkeypatch.setenv(f"LABELGAP_{name.upper()}_URL", stack.enter_context(server).url)
        yield SimpleNamespace(**servers)


def extent(report, place=0):
    return [report["sources"][place][name] for name in ("status", "read", "available", "documents")]


def test_each_record_is_fetched_once_and_what_the_indexers_coded_is_kept(world, tmp_path):
    first = find()
    evidence = {one["document"]: one for one in by_effect(first)["tinnitus"]["evidence"]}
    assert {key: (one["indexed"], one["study_type"]) for key, one in evidence.items()} == {
        "pmid:1": (True, "case report"),
        "pmid:2": (False, "case report"),
    }
    assert (extent(first), extent(first, 1), first["cut"]) == (["ok", 4, 4, 2], ["ok", 0, 0, 0], [])
    world.pubmed.add(HAIR[0])
    second = find("--refresh")
    assert sorted(world.pubmed.fetched) == ["1", "2", "3", "4", "5"]
    assert extent(second) == ["ok", 5, 5, 3]
    assert second["sources"][0]["dropped"] == {"retracted": 1, "never names the drug": 1}
    labelgap("export", "Lipitor", "-o", tmp_path / "out.ris")
    cited = next(one for one in rispy.load(tmp_path / "out.ris") if one["accession_number"] == "1")
    assert (cited["authors"], cited["journal_name"], cited["year"]) == (
        ["Placeholder, A", "Example, BC"],
        "Invented Ear Letters",
        "2020",
    )


def test_a_search_that_was_cut_says_so_everywhere_and_never_says_nothing(world, monkeypatch, tmp_path):
    monkeypatch.setattr("labelgap.run.gathering.USUAL_PAPERS", 1)
    world.pubmed.add(Record("9", "Atorvastatin: a case report", "It worked well.", year=2024))
    shown = " ".join(labelgap("find", "Lipitor").out.split())
    assert "Source pubmed: read 1 of 5 hits" in shown
    assert "No finding in the part that was read" in shown
    labelgap("watch", "add", "Lipitor")
    with serving() as client:
        for path in ("", "/dossier"):
            page = client.get(f"/drugs/Lipitor{path}").text
            assert "read 1 of 5 hits" in page and "Nothing beyond the label" not in page
        assert "Nothing new</h2>" not in client.get("/inbox").text
    assert "read 1 of 5 hits" in labelgap("watch", "run").out
    assert "Nothing new." not in labelgap("watch", "inbox").out
    fewer = find("--pages", "2")
    assert (fewer["narrowed"], fewer["cut"]) == (["only 2 hits a source"], ["pubmed: read 2 of 5 hits"])
    assert "read 1 of 5 hits" in labelgap("export", "Lipitor", "-o", tmp_path / "out.csv").err
    more = find("--pages", "500")
    assert (more["narrowed"], more["cut"]) == ([], [])
    labelgap("export", "Lipitor", "-o", tmp_path / "whole.csv")
    assert "pubmed: read 5 of 5 hits" in (tmp_path / "whole.csv").read_text(encoding="utf-8")


def test_europe_pmc_stands_in_for_pubmed_and_neither_fetches_what_the_other_did(world):
    world.pubmed.script("/esearch.fcgi", *[Answer(status=503)] * 4)
    report = find()
    assert (extent(report)[0], extent(report, 1)) == ("failed", ["ok", 4, 4, 2])
    assert [one["indexed"] for one in by_effect(report)["tinnitus"]["evidence"]].count(True) == 1
    assert (extent(find("--refresh")), world.pubmed.fetched) == (["ok", 4, 4, 2], [])
    world.europepmc.requests.clear()
    assert extent(find("--source", "europepmc")) == ["ok", 4, 4, 2]
    assert [request.params["resultType"] for request in world.europepmc.requests] == ["lite"]


def test_a_stored_paper_that_is_later_indexed_as_on_animals_or_retracted_stops_counting(world, monkeypatch):
    monkeypatch.setattr(met_papers, "UNINDEXED_DAYS", 0)
    world.pubmed.add(*HAIR)
    assert by_effect(find())["hair loss"]["reports"] == 2
    world.pubmed.add(replace(HAIR[0], mesh=("Animals",)), replace(HAIR[1], types=("Retracted Publication",)))
    report = find("--refresh")
    assert "hair loss" not in by_effect(report)
    aside = [(one["reason"], one["documents"]) for one in report["set_aside"] if one["effect"] == "hair loss"]
    assert aside == [("animal study", 1)]


def test_one_case_report_is_a_finding_and_a_review_of_it_is_no_second_case(world):
    review = "Statins are widely used. Atorvastatin can cause alopecia, as earlier authors have described."
    world.pubmed.add(
        replace(HAIR[0], types=("Case Reports",)),
        Record("7", "Statins and skin", review, types=("Review",), mesh=CODED),
    )
    finding = by_effect(find())["hair loss"]
    assert (finding["reports"], finding["counts"]["merged"]) == (1, 1)
    assert [(e["document"], e["verified"]) for e in finding["evidence"]] == [("pmid:5", True)]
    assert "hair loss" not in by_effect(find("--min-reports", "3"))


def test_evidence_comes_strongest_first(world, tmp_path):
    trial = "In 400 patients, alopecia was significantly more frequent with atorvastatin than with placebo."
    world.pubmed.add(
        replace(HAIR[0], types=("Case Reports",)),
        Record("7", "A trial of atorvastatin", trial, types=("Randomized Controlled Trial",), mesh=CODED),
    )
    import_rows(tmp_path, ["It gave me hair loss within a month. I stopped and it went away."])
    finding, order = by_effect(find())["hair loss"], ["meta-analysis or trial", "case report", "patients"]
    assert [e["strength"] for e in finding["evidence"]] == list(finding["counts"]["by_strength"]) == order
    assert "1 meta-analysis or trial, 1 case report, 1 first-hand" in finding["why"]


def test_an_earlier_home_gains_the_details_and_the_new_default_but_keeps_its_text(world, database):
    earlier = Document("pmid:1", Kind.PAPER, "Atorvastatin-induced tinnitus.\nAs it was stored.")
    Store(load_settings()).documents.add([earlier], "pubmed")
    labelgap("watch", "add", "Lipitor", "--pages", "100")
    go_back_to("0007")
    assert labelgap("watch", "list", "--json").json[0]["request"]["pages"] is None
    find()
    stored = Store(load_settings()).documents.get(["pmid:1"])["pmid:1"]
    assert (stored.text, stored.study_type) == (earlier.text, "case report")
    assert (stored.paper.citation.journal, stored.paper.indexing.induced) == (
        TITLE_ONLY.journal,
        ("Tinnitus",),
    )


def test_an_imported_reference_keeps_its_citation_but_does_not_replace_the_indexers_record(tmp_path):
    reference = (
        "TY  - JOUR\nTI  - Rash in a boy\nAU  - Sample, Z\nJO  - Skin\nDB  - PubMed\nAN  - 1\nER  - \n"
    )
    (tmp_path / "a.ris").write_text(reference)
    (tmp_path / "b.xml").write_text(f"<PubmedArticleSet>{TITLE_ONLY.xml()}</PubmedArticleSet>")
    seen = []
    for name in ("a.ris", "b.xml", "a.ris"):
        labelgap("import", "documents", tmp_path / name)
        stored = Store(load_settings()).documents.get(["pmid:1"])["pmid:1"]
        seen.append((stored.text, stored.study_type, stored.paper.citation.journal))
    assert seen == [("Rash in a boy", "case report", name) for name in ("Skin", *[TITLE_ONLY.journal] * 2)]


def test_an_online_watch_files_a_new_paper_once_and_an_outage_is_not_nothing_new(world):
    def check():
        [outcome] = json.loads(labelgap("watch", "run", "--json").out)
        return outcome["status"], [change["title"] for change in outcome["changes"]]

    labelgap("watch", "add", "Lipitor")
    assert check() == ("ok", [])
    world.pubmed.add(*HAIR)
    busy = Answer("<eFetchResult><ERROR>External viewer error: Empty Response</ERROR></eFetchResult>", 400)
    world.pubmed.script("/efetch.fcgi", *[busy] * 4)
    assert check() == ("partial", [])
    assert "Nothing new" not in labelgap("watch", "inbox").out
    assert [check(), check()] == [("ok", ["hair loss"]), ("ok", [])]
