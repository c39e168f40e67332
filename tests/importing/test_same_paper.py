"""A paper is one document, whichever export or search brings it, and in whichever order."""

import pytest

from labelgap.core.settings import load_settings
from labelgap.store.store import Store
from tests.commands.test_papers import CODED, world  # noqa: F401
from tests.paper_exports import BODY, CASE, DOI, EXPORTS, MEDLINE, TITLE, saved_export
from tests.product import by_effect, find, labelgap, serving
from tests.servers import Record


def load(*paths):
    return labelgap("import", "documents", *paths, "--json").json


def stored():
    documents = Store(load_settings()).documents
    return list(documents.get([key for key, *_ in documents.scan()]).values())


@pytest.mark.parametrize("first", ["pubmed.csv", "cinahl.csv", "article.nxml", "pubmed.nbib"])
@pytest.mark.parametrize("together", [True, False])
def test_every_export_completes_one_document(tmp_path, first, together):
    paths = [saved_export(tmp_path, name) for name in (first, *EXPORTS)]
    assert load(*paths[: None if together else 1])["added"] == 1
    [before] = stored()
    assert load(*paths)["added"] == 0
    [paper] = stored()
    assert paper.text.startswith(before.text)
    assert [paper.text.count(part) for part in (TITLE, CASE, BODY)] == [1, 1, 1]
    assert (paper.paper.indexing.induced, paper.paper.types) == (("Tinnitus",), ("case reports",))
    assert paper.paper.citation.authors == ("Placeholder, A", "de Exemplo, BC")


def test_a_full_text_that_comes_later_is_read(tmp_path, reports):
    load(saved_export(tmp_path, "pubmed.nbib"))
    assert (reports("tinnitus"), reports("hiccups")) == (1, 0)
    load(saved_export(tmp_path, "article.nxml"))
    assert (reports("tinnitus"), reports("hiccups")) == (1, 1)


@pytest.mark.parametrize("name", ["pubmed.csv", "cinahl.csv"])
def test_a_search_completes_an_imported_paper(world, tmp_path, name):  # noqa: F811
    load(saved_export(tmp_path, name))
    world.pubmed.add(Record("71", f"{TITLE}.", CASE, DOI, mesh=CODED))
    for options in ((), ("--refresh",)):
        evidence = by_effect(find("--source", "pubmed", *options))["tinnitus"]["evidence"]
        [paper] = [document for document in stored() if document.doi == DOI]
        assert CASE in paper.text and paper.paper.indexing.humans
        assert paper.key in [one["document"] for one in evidence]


def test_two_papers_that_share_a_doi_stay_apart(tmp_path):
    reply = MEDLINE.replace("PMID- 71", "PMID- 72")
    other = f"TY  - JOUR\nTI  - Gout at the yearly congress\nDO  - {DOI}\nER  -\n"
    (tmp_path / "a.nbib").write_text(MEDLINE + reply, encoding="utf-8")
    (tmp_path / "b.ris").write_text(other, encoding="utf-8")
    assert load(tmp_path / "a.nbib", tmp_path / "b.ris")["added"] == 3


@pytest.mark.parametrize("names", [("pubmed.csv", "cinahl.csv"), ("cinahl.csv", "pubmed.csv")])
def test_a_forgotten_paper_does_not_return_from_another_database(tmp_path, names):
    load(saved_export(tmp_path, names[0]))
    assert labelgap("forget", "post", stored()[0].key).code == 0
    assert load(saved_export(tmp_path, names[1]))["blocked"] == 1


def test_the_browser_takes_the_files_and_says_when_abstracts_are_missing():
    with serving() as client:
        titles, *others = (
            client.post("/api/uploads/documents", params={"name": name}, content=EXPORTS[name]).json()
            for name in ("pubmed.csv", "pubmed.nbib", "article.nxml")
        )
    assert titles["added"] == 1 and "no abstract: 1." in titles["notice"][0]
    assert [(other["known"], other["updated"], other["notice"]) for other in others] == [(1, 1, [])] * 2
