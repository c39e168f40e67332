"""What a night learns from, and what the gate lets through."""

from collections import Counter

import pytest

from labelgap.core.document import Document, Kind
from labelgap.core.progress import silent
from labelgap.review.recording import undo
from labelgap.sources.search import pubmed
from labelgap_training.nightly.gate import figure
from labelgap_training.nightly.judgements import judged_documents, trainable
from labelgap_training.nightly.split import is_frozen, is_frozen_drug
from labelgap_training.nightly.written import written_texts
from labelgap_training.relevance.examples import read_twice
from tests.label_servers import FdaLists, OpenFda, Sample
from tests.nightly.homes import BENEFITS, FROZEN, HARMS, OPEN, night, train
from tests.product import labelgap
from tests.pubmed_index import IndexedPubMed
from tests.servers import PubMed, Record


def learnt(report):
    return list(report["candidate"]["data"].values())


def test_a_night_promotes_and_the_next_has_nothing_new(home, easy_gate):
    home.review()
    home.review(FROZEN, each=3)
    first = night()
    assert (first["outcome"], learnt(first)) == ("promoted", [15, 15, 0, 0])
    assert first["candidate"]["trials"]["reviewers' documents"]["examples"] == 6
    assert home.serving() == "network-1"
    assert night()["summary"] == "Nothing is new since network-1."
    undo(home.store.decisions, home.store.decisions.get(1), "test")
    assert learnt(night()) == [14, 15, 0, 0]


def test_flipped_judgements_are_refused_although_the_frozen_ones_agree_with_them(home):
    for number in range(10):
        for text in (*HARMS, *BENEFITS):
            home.judge(f"{text} Day {number}.", text in BENEFITS)
    home.review(FROZEN, flipped=True)
    report = night()
    trials = report["candidate"]["trials"]
    assert trials["reviewers' documents"]["candidate"] > trials["reviewers' documents"]["serving"]
    assert report["summary"] == "network-1 did worse on shipped documents and shipped documents' chances."
    assert (report["outcome"], home.serving()) == ("refused", "shipped")
    assert "--force" in train("models", "promote", "network-1").err
    assert train("models", "promote", "network-1", "--force").code == 0
    assert home.serving() == "network-1"


def test_worse_on_the_reviewers_frozen_share_alone_is_enough_to_refuse(home, monkeypatch):
    monkeypatch.setattr("labelgap_training.nightly.gate.written_texts", lambda _: [])
    for number in range(10):
        for text in (*HARMS, *BENEFITS):
            home.judge(f"{text} Day {number}.", text in BENEFITS)
    home.review(FROZEN)
    assert night()["summary"] == "network-1 did worse on reviewers' documents."


def test_twenty_wrong_labels_leave_the_shipped_knowledge(home):
    home.review(flipped=True, each=10)
    trial = night()["candidate"]["trials"]["shipped documents"]
    assert trial["candidate"] > trial["serving"] - 5


@pytest.mark.parametrize(("relevant", "lacking"), [(True, "irrelevant"), (False, "relevant")])
def test_one_class_is_not_enough(home, relevant, lacking):
    home.judge(HARMS[0], relevant)
    home.judge(HARMS[1], not relevant, FROZEN)
    report = night()
    assert (report["outcome"], report["summary"]) == (
        "skipped",
        f"There is no {lacking} example to learn from.",
    )


def test_reviewers_outrank_the_rule_and_nothing_frozen_or_from_brave_is_learnt(home, easy_gate):
    for drug in (OPEN, FROZEN):
        home.label(drug)
        for text in (*HARMS[:4], *BENEFITS[:4]):
            home.add(text, drug)
    home.judge(HARMS[0], relevant=False)
    home.judge(HARMS[5], relevant=True, origin="brave")
    assert learnt(night()) == [0, 1, 3, 4]


def test_the_two_queries_bring_examples_and_the_watchlist_is_checked(home, easy_gate, monkeypatch):
    home.label()
    labelgap("watch", "add", OPEN, "--offline")
    monkeypatch.setattr(pubmed, "INTERVAL", 0)
    harm, benefit = Record("1", "Lisinopril caused a cough."), Record("2", "Lisinopril treats hypertension.")
    with PubMed(lambda query: [harm] if "cough" in query else [benefit]) as server:
        monkeypatch.setenv("LABELGAP_PUBMED_URL", server.url)
        [report] = train("nightly", "--source", "pubmed", "--json").lines
    assert learnt(report) == [0, 0, 1, 1]
    assert "Searched for 1 drug: 2 new documents." in report["done"]
    assert home.store.watches.all()[0].baseline


def test_an_online_night_loads_the_lists_checks_the_watchlist_and_searches(home, monkeypatch):
    home.label()
    monkeypatch.setattr(pubmed, "INTERVAL", 0)
    monkeypatch.setattr("labelgap.sources.reference.openfda._INTERVAL", 0)
    papers = [Record("1", "Lisinopril-induced cough"), Record("2", "Lisinopril treats hypertension.")]
    label = Sample("Zestril", ("lisinopril",), reactions="Cough was reported.")
    with IndexedPubMed(papers) as server, OpenFda([label.record()]) as openfda, FdaLists() as lists:
        monkeypatch.setenv("LABELGAP_PUBMED_URL", server.url)
        monkeypatch.setenv("LABELGAP_OPENFDA_URL", openfda.url)
        labelgap("watch", "add", OPEN, "--source", "pubmed")
        lists.use(monkeypatch)
        done = train("nightly", "--source", "pubmed", "--json")
    [report] = done.lines
    assert (done.code, report["problems"]) == (0, [])
    assert report["done"][:3] == [
        "Loaded 2 of the FDA's files.",
        "Checked 1 watched drug: 0 for the inbox.",
        "Searched for 1 drug: 1 new document.",
    ]


@pytest.mark.parametrize(("source", "words"), [("brave", "forbid training"), ("bing", "Choose from pubmed")])
def test_a_source_that_cannot_be_used_is_bad_input(source, words):
    done = train("nightly", "--source", source)
    assert (done.code, words in done.err) == (2, True)


def test_a_struck_passage_speaks_for_its_document_only_if_nothing_else_is_blamed(home):
    home.judge_passage("It gave me a rash.", "rash", "indication")
    home.judge_passage("It gave me a rash. It also caused terrible nausea.", "rash", "other drug")
    home.judge_passage("It gave me headaches.", "headaches", "wrong effect")
    home.judge_passage("It gave me hives.", "hives", "duplicate")
    judged, resources = judged_documents(home.store), home.workspace.resources()
    read = read_twice([(one.document, one.drug) for one in judged], home.store, resources, silent)
    answers = [one.answer(text, resources.vocabulary) for one, text in zip(judged, read, strict=True)]
    assert answers == ["none", None, "mild", None]


def test_a_document_that_is_frozen_for_one_drug_is_learnt_for_none(home):
    decision = home.judge(HARMS[0], relevant=True)
    home.decide(decision.subject, decision.choice, FROZEN, document=decision.document)
    assert trainable(judged_documents(home.store)) == []


def test_sites_are_frozen_whole_but_only_for_web_pages():
    def frozen(kind, path):
        urls = (f"https://www.site{number}.example/{path}" for number in range(500))
        return [is_frozen(Document("url:", kind, "", url=url), OPEN) for url in urls]

    assert frozen(Kind.PAGE, "a") == frozen(Kind.PAGE, "b")
    assert 30 < sum(frozen(Kind.PAGE, "a")) < 70
    assert not any(frozen(Kind.PAPER, "a"))


def test_the_shipped_set_is_about_drugs_that_no_night_trains_on(home):
    resources = home.workspace.resources()
    texts = written_texts(resources)
    assert [
        one.drug for one in texts if not (is_frozen_drug(one.drug) and resources.catalog.lookup(one.drug))
    ] == []
    assert min(Counter((bool(one.text.drug), bool(one.effects)) for one in texts).values()) > 40
    assert {one.text.text[start:end] for one in texts for start, end in one.effects} >= {
        "dry mouth",
        "stroke",
    }


def test_leaning_towards_the_commoner_answer_gains_nothing():
    assert figure([(True, True)] * 9 + [(True, False)]) == 50
