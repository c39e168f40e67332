"""The files that literature databases export."""

import datetime

import pytest

from labelgap.core.document import Kind
from labelgap.core.errors import BadInput
from labelgap.core.paper import Indexing
from tests import paper_exports as exports
from tests.files.test_documents import imported, save  # noqa: F401
from tests.paper_exports import BODY, CASE, DOI, EBSCO_CSV, EXPORTS, MEDLINE, TITLE

INDEXED = ("pubmed.txt", "pubmed.nbib", "pubmed.xml", "ovid.ris", "endnote.txt")
SAVED_AGAIN = {
    "windows": MEDLINE.replace("\n", "\r\n").encode("cp1252"),
    "unicode": MEDLINE.encode("utf-16"),
    "titled": f"My search of May\n{MEDLINE}",
    "unindented": MEDLINE.replace("\n      ", "\n"),
    "double spaced": MEDLINE.replace("\n", "\n\n"),
    "gaps closed": MEDLINE.replace("  - ", " - "),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_gives_the_paper_with_all_that_it_has(save, name):  # noqa: F811
    [paper] = imported(save(EXPORTS[name], name))
    assert paper.key == (f"doi:{DOI}" if name == "cinahl.csv" else "pmid:71")
    assert (paper.kind, paper.doi, paper.title.rstrip("."), paper.study_type) == (
        Kind.PAPER,
        DOI,
        TITLE,
        "case report",
    )
    assert (CASE in paper.text) == (name != "pubmed.csv")
    assert not any(word in paper.text for word in ("Copyright", "ABSTRACT", "Nowhere", "Comment", "Conflict"))
    assert paper.date == datetime.date(2021, 1 if name in ("scopus.csv", "ovid.ris") else 4, 1)
    cited = paper.paper.citation
    assert (cited.authors, cited.journal) == (("Placeholder, A", "de Exemplo, BC"), "Invented Ear Letters")
    assert (cited.volume, cited.issue, cited.pages[:2]) == ("4", "2", "10")
    coded = Indexing(humans=True, harmful=("Atorvastatin",), induced=("Tinnitus",))
    assert paper.paper.indexing == (coded if name in INDEXED else None)
    assert paper.paper.types == (("case reports",) if name in INDEXED or "article" in name else ())


@pytest.mark.parametrize("saving", SAVED_AGAIN)
def test_medline_text_gives_what_a_search_would(save, saving):  # noqa: F811
    assert imported(save(SAVED_AGAIN[saving], "a.txt")) == imported(save(exports.PUBMED_XML, "a.xml"))


@pytest.mark.parametrize(
    ("name", "mark", "marked"),
    [
        ("pubmed.txt", "OWN - NLM", "RIN - Invent Ear Lett. 2022;5(1):1."),
        ("abstracts.txt", "Comment in", "Retraction in"),
        ("ovid.ris", "Case Reports", "Retracted Publication"),
    ],
)
def test_every_record_is_read_but_for_a_retracted_one(save, name, mark, marked):  # noqa: F811
    one = EXPORTS[name]
    three = "\n".join([one, one.replace("71", "72").replace(mark, marked), one.replace("71", "73")])
    first, retracted, last = imported(save(three, name))
    assert (first.key, last.key, last.text) == ("pmid:71", "pmid:73", first.text)
    assert "pmid:72 is a retracted paper" in retracted.reason


def test_an_article_has_its_prose_but_not_its_tables_or_references(save):  # noqa: F811
    [paper] = imported(save(exports.JATS, "a.nxml"))
    assert paper.text.split("\n") == [
        TITLE,
        f"Case: {CASE}",
        "Full text",
        "Course",
        BODY,
        "It took 2–3 days.",
    ]


@pytest.mark.parametrize(
    ("written", "date"),
    [
        ("3/6/2021", "2021-03-06"),
        ("Sep2021", "2021-09-01"),
        ("Jul/Aug2021", "2021-07-01"),
        ("Spring2021", "2021-01-01"),
        ("May 5, 2021", "2021-05-05"),
        ("2021 Supplement 12", "2021-01-01"),
    ],
)
def test_ebscos_dates(save, written, date):  # noqa: F811
    [paper] = imported(save(EBSCO_CSV.replace("4/1/2021", written)))
    assert (str(paper.date), paper.date_problem, paper.paper.citation.volume) == (date, None, "4")


def test_markup_in_a_title_is_dropped(save):  # noqa: F811
    [paper] = imported(save(exports.SCOPUS_CSV.replace("tinnitus:", "<i>tinnitus</i>:")))
    assert paper.title == TITLE


def test_keywords_are_mesh_only_if_nlm_indexed_the_paper(save):  # noqa: F811
    embase = exports.OVID_RIS.replace("Ovid MEDLINE(R)", "Embase")
    unindexed = exports.OVID_RIS.replace("KW  - Humans\n", "")
    papers = imported(save(embase + unindexed, "a.ris"))
    assert [(paper.key, paper.paper.indexing) for paper in papers] == [
        (f"doi:{DOI}", None),
        ("pmid:71", None),
    ]


def test_the_columns_of_papers_are_not_taken_from_other_tables(save):  # noqa: F811
    one, other = imported(save("text,issue,author\nA rash,billing,owl\nA rash,safety,owl\n"))
    assert one.key != other.key and one.paper is None
    with pytest.raises(BadInput, match="no 'text' column"):
        imported(save("title,doi,notes\nA rash,10.5555/1,It itched\n"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "@article{key,\n title={Rash}\n}", "BibTeX"),
        ("a.txt", "%0 Journal Article\n%T Rash\n", "EndNote"),
        ("a.txt", "FN Clarivate Analytics Web of Science\nPT J\n", "Web of Science"),
        ("a.txt", "<1>\nUI  - 71\nTI  - Rash\n", "Ovid"),
        ("a.txt", "1: Placeholder A. Rash. Ear Lett. 2021;4(2):10. PMID:\n71.\n", "summaries"),
        ("a.nbib", "Rash\n", "no PubMed record"),
        ("a.xml", "<rss/>", "neither PubMed's nor a JATS article"),
        ("a.xml", "", "not well-formed"),
        ("a.nxml", exports.JATS[:-40], "not well-formed JATS"),
    ],
)
def test_other_lists_of_references_are_refused_by_name(save, name, content, cause):  # noqa: F811
    with pytest.raises(BadInput, match=cause):
        imported(save(content, name))


def test_a_note_that_cites_a_paper_is_one_note(save):  # noqa: F811
    [note] = imported(save("1. Call back. 2021 was when it began.\nShe read PMID: 71 herself.\n", "a.txt"))
    assert note.kind is Kind.NOTE


@pytest.mark.parametrize(
    ("name", "count"),
    [("pubmed-medline.txt", 50), ("pubmed.csv", 10), ("cinahl.csv", 10), ("pmc-article.nxml", 1)],
)
def test_real_exports(data, name, count):
    papers = imported(data / "text" / "exports" / name)
    assert (
        len({paper.key for paper in papers if paper.key.startswith(("pmid:", "doi:"))})
        == count
        == len(papers)
    )
    assert all(
        paper.date and paper.paper.citation.authors and paper.paper.citation.journal for paper in papers
    )
