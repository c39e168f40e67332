import datetime
from io import BytesIO

import pytest

from labelgap.core.errors import BadInput
from labelgap.sources.extract.pubmed_xml import read_papers
from tests.servers import Record


def papers(records, doctype=""):
    return list(read_papers(BytesIO(f"{doctype}<PubmedArticleSet>{records}</PubmedArticleSet>".encode())))


def article(inside, citation="", data=""):
    return (
        f"<PubmedArticle><MedlineCitation><PMID>7</PMID><Article>{inside}</Article>{citation}"
        f"</MedlineCitation><PubmedData>{data}</PubmedData></PubmedArticle>"
    )


def test_inline_tags_and_every_part_of_the_abstract_are_read():
    [paper] = papers(
        article(
            """<ArticleTitle>Zorvatin and vitamin B<sub>12</sub> levels</ArticleTitle><Abstract>
            <AbstractText Label="AIM">To count hiccups.</AbstractText>
            <AbstractText Label="RESULTS">They rose (<i>p</i> &lt; 0.01)
               with dose.</AbstractText><CopyrightInformation>Ours.</CopyrightInformation></Abstract>"""
        )
    )
    assert paper.document.text.split("\n") == [
        "Zorvatin and vitamin B12 levels",
        "AIM: To count hiccups.",
        "RESULTS: They rose (p < 0.01) with dose.",
    ]


@pytest.mark.parametrize(
    ("own", "doi"), [('<ArticleId IdType="doi">10.1/OWN</ArticleId>', "10.1/own"), ("", None)]
)
def test_ids_never_come_from_references(own, doi):
    cited = '<ArticleIdList><ArticleId IdType="doi">10.1/cited</ArticleId></ArticleIdList>'
    data = (
        f"<ReferenceList><Reference>{cited}</Reference></ReferenceList><ArticleIdList>{own}</ArticleIdList>"
    )
    [paper] = papers(article("<ArticleTitle>T</ArticleTitle>", data=data))
    assert (paper.document.key, paper.document.doi) == ("pmid:7", doi)


@pytest.mark.parametrize(
    ("chapter", "title"), [("", "Statins"), ("<ArticleTitle>Zorva</ArticleTitle>", "Zorva")]
)
def test_a_book_has_a_title(chapter, title):
    book = f"<PMID>9</PMID><Book><BookTitle>Statins</BookTitle></Book>{chapter}"
    [paper] = papers(f"<PubmedBookArticle><BookDocument>{book}</BookDocument></PubmedBookArticle>")
    assert (paper.document.key, paper.document.title) == ("pmid:9", title)


@pytest.mark.parametrize(
    ("link", "retracted"),
    [("RetractionIn", True), ("RetractionOf", True), ("ExpressionOfConcernIn", False), ("ErratumIn", False)],
)
def test_retraction_links(link, retracted):
    comment = f'<CommentsCorrections RefType="{link}"><PMID>8</PMID></CommentsCorrections>'
    [paper] = papers(article("", f"<CommentsCorrectionsList>{comment}</CommentsCorrectionsList>"))
    assert (paper.document.key, paper.retracted) == ("pmid:7", retracted)


@pytest.mark.parametrize(
    ("types", "expected"),
    [
        (("Review", "Case Reports"), "case report"),
        (("Systematic Review", "Meta-Analysis"), "meta-analysis"),
        (("Randomized Controlled Trial",), "trial"),
        (("Clinical Trial, Phase III",), "trial"),
        (("Observational Study",), "observational"),
        (("Systematic Review",), "review"),
        (("Letter",), None),
    ],
)
def test_study_types(types, expected):
    assert papers(Record("1", "T", types=types).xml())[0].document.study_type == expected


@pytest.mark.parametrize(
    ("date", "expected"),
    [
        ("<Year>2019</Year><Month>Mar</Month><Day>04</Day>", (2019, 3, 4)),
        ("<Year>2019</Year><Month>11</Month>", (2019, 11, 1)),
        ("<Year>2019</Year><Month>Feb</Month><Day>31</Day>", (2019, 1, 1)),
        ("<MedlineDate>1998 Dec-1999 Jan</MedlineDate>", (1998, 12, 1)),
        ("<MedlineDate>Spring 2001</MedlineDate>", (2001, 1, 1)),
    ],
)
def test_dates(date, expected):
    [paper] = papers(article(f"<Journal><JournalIssue><PubDate>{date}</PubDate></JournalIssue></Journal>"))
    assert paper.document.date == datetime.date(*expected)


def test_entities_are_not_expanded(tmp_path):
    (tmp_path / "private").write_text("private words")
    doctype = f'<!DOCTYPE x [<!ENTITY a SYSTEM "{(tmp_path / "private").as_uri()}"><!ENTITY b "ha">]>'
    [paper] = papers(article("<ArticleTitle>One &a;&b; two</ArticleTitle>"), doctype)
    assert paper.document.text == "One two"


def test_records_before_a_break_are_kept():
    records = read_papers(BytesIO(f"<PubmedArticleSet>{Record('1', 'T').xml()}<Pubmed".encode()))
    assert next(records).document.key == "pmid:1"
    with pytest.raises(BadInput, match="well-formed"):
        next(records)


@pytest.mark.parametrize("content", [b"", b"<html><body>Down</body></html>", b"\x00\x01"])
def test_other_files_are_refused(content):
    with pytest.raises(BadInput):
        list(read_papers(BytesIO(content)))


def test_recorded_replies(data):
    for path in (data / "services/pubmed").glob("efetch_[!e]*.xml"):
        content = path.read_bytes()
        documents = [paper.document for paper in read_papers(BytesIO(content))]
        assert len(documents) == content.count(b"</PubmedArticle>") + content.count(b"</PubmedBookArticle>")
        assert all(d.title and d.date and d.text.startswith(d.title) for d in documents)
