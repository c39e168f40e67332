"""Papers from PubMed's XML, as efetch sends it and as PubMed's bulk files hold it."""

import calendar
import datetime
import re
from collections.abc import Iterator
from typing import IO

from lxml import etree

from labelgap.core.errors import BadInput
from labelgap.core.paper import Citation
from labelgap.sources.extract.papers import Headings, Paper, author_name, make_paper, pubmed_url

_RECORDS = ("PubmedArticle", "PubmedBookArticle")
_YEAR = re.compile(r"\b[12]\d{3}\b")
_MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_abbr) if name}

# Exact paths, because reference lists and comment links hold other papers' ids.
_PMID = ("MedlineCitation/PMID", "BookDocument/PMID")
_TITLE = (
    "MedlineCitation/Article/ArticleTitle",
    "MedlineCitation/Article/VernacularTitle",
    "BookDocument/ArticleTitle",
    "BookDocument/Book/BookTitle",
)
_DOI = (
    "PubmedData/ArticleIdList/ArticleId[@IdType='doi']",
    "MedlineCitation/Article/ELocationID[@EIdType='doi']",
    "BookDocument/ArticleIdList/ArticleId[@IdType='doi']",
)
_ABSTRACT = (
    "MedlineCitation/Article/Abstract/AbstractText",
    "BookDocument/Abstract/AbstractText",
    "MedlineCitation/OtherAbstract[@Language='eng']/AbstractText",
)
_DATE = (
    "MedlineCitation/Article/Journal/JournalIssue/PubDate",
    "BookDocument/ContributionDate",
    "BookDocument/Book/PubDate",
)
_TYPES = ("MedlineCitation/Article/PublicationTypeList/PublicationType", "BookDocument/PublicationType")
_HEADINGS = "MedlineCitation/MeshHeadingList/MeshHeading"
_AUTHORS = ("MedlineCitation/Article/AuthorList/Author", "BookDocument/AuthorList[@Type='authors']/Author")
_JOURNAL = ("MedlineCitation/Article/Journal/Title", "BookDocument/Book/BookTitle")
_ISSUE = "MedlineCitation/Article/Journal/JournalIssue"
_LINKS = "MedlineCitation/CommentsCorrectionsList/CommentsCorrections"


def read_papers(file: IO[bytes]) -> Iterator[Paper]:
    """Each record in turn, in constant memory. Raises BadInput where the file stops being PubMed XML."""
    records = etree.iterparse(file, tag=_RECORDS, resolve_entities=False, no_network=True, load_dtd=False)
    try:
        for _, record in records:
            if pmid := _first_text(record, _PMID):
                yield _paper(pmid, record)
            _release(record)
    except etree.XMLSyntaxError as error:
        raise BadInput(f"This is not well-formed PubMed XML (line {error.lineno}).") from None
    if records.root is None or records.root.tag not in ("PubmedArticleSet", *_RECORDS):
        raise BadInput("This XML is not PubMed's: it has no PubmedArticleSet.")


def _release(record: etree._Element) -> None:
    record.clear()
    while (parent := record.getparent()) is not None and record.getprevious() is not None:
        del parent[0]


def _paper(pmid: str, record: etree._Element) -> Paper:
    etree.strip_elements(record, etree.Entity, with_tail=False)
    return make_paper(
        key=f"pmid:{pmid}",
        url=pubmed_url(pmid),
        title=_first_text(record, _TITLE),
        abstract=map(_paragraph, _first_found(record, _ABSTRACT)),
        doi=_first_text(record, _DOI),
        date=next(map(_date, _first_found(record, _DATE)), None),
        types=map(_text, _first_found(record, _TYPES)),
        links=(link.get("RefType", "") for link in record.iterfind(_LINKS)),
        headings=_headings(record),
        citation=_citation(record),
    )


def _headings(record: etree._Element) -> Headings:
    headings: dict[str, list[str]] = {}
    for heading in record.iterfind(_HEADINGS):
        qualifiers = (qualifier.text or "" for qualifier in heading.iterfind("QualifierName"))
        headings.setdefault(heading.findtext("DescriptorName", ""), []).extend(qualifiers)
    return headings


def _citation(record: etree._Element) -> Citation:
    authors = (
        author_name(*map(author.findtext, ("LastName", "Initials", "CollectiveName")))
        for author in _first_found(record, _AUTHORS)
    )
    return Citation(
        authors=tuple(filter(None, authors)),
        journal=_first_text(record, _JOURNAL) or None,
        volume=record.findtext(f"{_ISSUE}/Volume") or None,
        issue=record.findtext(f"{_ISSUE}/Issue") or None,
        pages=record.findtext("MedlineCitation/Article/Pagination/MedlinePgn") or None,
    )


def _first_found(record: etree._Element, paths: tuple[str, ...]) -> list[etree._Element]:
    return next(filter(None, map(record.findall, paths)), [])


def _first_text(record: etree._Element, paths: tuple[str, ...]) -> str:
    return next(filter(None, (_text(found) for path in paths for found in record.iterfind(path))), "")


def _text(element: etree._Element) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False).strip()


def _paragraph(part: etree._Element) -> str:
    label, text = part.get("Label", ""), _text(part)
    return f"{label}: {text}" if text and label not in ("", "UNLABELLED") else text


def _date(element: etree._Element) -> datetime.date | None:
    """A missing month or day counts as the first. `MedlineDate` is free text, such as "1998 Dec-1999 Jan"."""
    words = element.findtext("MedlineDate") or element.findtext("Year") or ""
    if not (year := _YEAR.search(words)):
        return None
    month = (element.findtext("Month") or words[year.end() :]).strip()[:3].lower()
    try:
        number = int(month) if month.isdecimal() else _MONTHS.get(month, 1)
        return datetime.date(int(year[0]), number, int(element.findtext("Day") or 1))
    except ValueError:
        return datetime.date(int(year[0]), 1, 1)
