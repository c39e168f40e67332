"""Reading and searching a stored label, and reaching a quote's place in it."""

from dataclasses import replace

import pytest
from selectolax.lexbor import LexborHTMLParser

import labelgap as python
from labelgap.core.settings import load_settings
from labelgap.labels.places import place_of_quote
from labelgap.run.workspace import Workspace
from labelgap.store.labels import Labels
from tests.label_servers import Sample, spl_section
from tests.product import LABEL, find, label_file, labelgap, serving, stock

MORE = (
    spl_section(
        "34068-7", "2 DOSAGE AND ADMINISTRATION", "Halve the dose after hair loss. Avoid grapefruit."
    ),
    spl_section("43685-7", "5 WARNINGS", "", spl_section("42229-5", "5.4 Alopecia", "It is &lt;b&gt;rare.")),
    spl_section("34088-5", "10 OVERDOSAGE", "Alopecia and coma were seen. Alopecia and coma were seen."),
)


@pytest.fixture
def stored(tmp_path):
    (tmp_path / "label.xml").write_text(
        Sample(reactions="Nausea, alopecia and myalgia occurred.").xml("".join(MORE))
    )
    assert labelgap("import", "labels", tmp_path / "label.xml").code == 0


def hits(term):
    label = python.label_show("Lipitor", search=term)
    for hit in label.search.hits:
        section = label.sections[hit.section]
        assert (section.text if hit.in_text else section.title)[hit.start : hit.end] == hit.words
    return [(hit.words, hit.match, hit.note) for hit in label.search.hits]


def test_any_wording_finds_every_place_and_says_how_it_is_named(stored):
    same = "same effect"
    overdose = [("Alopecia", same, "in overdose")] * 2
    expected = [("alopecia", same, None), ("hair loss", same, None), ("Alopecia", same, None), *overdose]
    assert hits("my hair is falling out") == expected
    assert hits("muscle cramps") == [("myalgia", "close effect", None)]


def test_words_that_are_no_effect_are_found_and_get_no_verdict(stored):
    assert hits("GRAPEfr") == [("grapefruit", "words", None)]
    assert python.label_show(1, search="grapefruit").search.status is None
    assert hits("(.*") == []
    out = labelgap("label", "show", 1, "--search", "hiccups").out
    assert "hiccups: unlisted" in out and "No place" in out


def test_too_many_places_are_counted(stored, monkeypatch):
    monkeypatch.setattr("labelgap.review.labels.reading.MOST_HITS", 2)
    assert "the first 2 of 5 places" in labelgap("label", "show", 1, "--search", "alopecia").out


def test_the_command_python_and_http_agree(stored):
    listed, shown = (
        labelgap("label", "list", "--json").json,
        labelgap("label", "show", 1, "--search", "bald", "--json").json,
    )
    assert [label.model_dump(mode="json") for label in python.label_list("Lipitor")] == listed
    assert python.label_show(1, search="bald").model_dump(mode="json") == shown
    with serving() as client:
        assert client.get("/api/labels?drug=Lipitor").json() == listed
        assert client.get("/api/labels/1?search=bald").json() == shown
        page = LexborHTMLParser(client.get("/labels/1?search=bald").text)
        assert [link.attributes["href"] for link in page.css(".hits a")] == [
            f"#{m.id}" for m in page.css("article mark")
        ]
        assert "It is <b>rare." in page.css_first("article").text() and not page.css("article b")
        assert "were not found" in client.get("/labels/1?section=5+WARNINGS&quote=Gout").text
        assert [client.get(f"/api/labels/{id_}").status_code for id_ in (2, 10**30)] == [404, 422]


def test_a_quote_leads_to_the_version_that_was_compared(tmp_path):
    stock(tmp_path)
    report = find("--offline", "--all")
    assert report["labels"][0]["id"] == 1
    labelgap("import", "labels", label_file(tmp_path, replace(LABEL, reactions="Gout occurred.", version=2)))
    with serving() as client:
        finding = LexborHTMLParser(client.get("/drugs/Lipitor/findings/muscle-pain").text)
        link = finding.css_first(".label-quote a").attributes["href"]
        page = LexborHTMLParser(client.get(link).text)
        assert page.css_first("#quote").text() == LABEL.reactions
        assert "New verdicts are not drawn from this label" in page.text()
        assert 'href="/labels/1"' in client.get("/drugs/Lipitor").text
        labelgap("label", "remove", 1)
        assert "not stored any more" in client.get(link, headers={"Accept": "text/html"}).text


def test_every_quote_of_real_labels_has_its_place(data):
    files = ("current/sertraline.xml", "dailymed/haloperidol.html", "spl/triaminic-otc-2011.xml")
    labelgap("import", "labels", *(data / "labels" / name for name in files))
    workspace, checked = Workspace(load_settings()), 0
    for id_ in (1, 2, 3):
        label = workspace.labels().get(id_).label
        statements = workspace.resources().judge().statements(label)
        for statement in filter(None, map(statements.about, list(statements.occurrences))):
            assert place_of_quote(label.sections, statement.quote.section, statement.quote.text), statement
            checked += 1
    assert checked > 300


def test_a_drugs_labels_are_loaded_again_only_after_a_change(tmp_path, monkeypatch):
    stock(tmp_path)
    workspace, loads, load = Workspace(load_settings()), [], Labels.of
    drug = workspace.resources().catalog.resolve("Lipitor")

    def state():
        return workspace.labels().version(drug), [
            label.maker for label in workspace.labels().consult(drug).labels
        ]

    first = state()
    monkeypatch.setattr(Labels, "of", lambda self, key: loads.append(key) or load(self, key))
    assert (state(), loads) == (first, [])
    labelgap("import", "labels", label_file(tmp_path, replace(LABEL, maker="Other")), "--drug", "Lipitor")
    assert state()[0] != first[0] and state()[1][0] == "Other"
