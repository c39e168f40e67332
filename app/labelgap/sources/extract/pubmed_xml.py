"""Papers from PubMed's XML, as efetch sends it and as PubMed's bulk files hold it."""

import datetime
from collections.abc import Iterator
from typing import IO

from lxml import etree

from labelgap.core.paper import Citation
from labelgap.sources.extract.citations import date_of_parts
from labelgap.sources.extract.papers import Headings, Paper, author_name, make_paper, pubmed_url
from labelgap.sources.extract.xml_records import text_of, xml_records

_RECORDS = ("PubmedArticle", "PubmedBookArticle")
ROOTS = ("PubmedArticleSet", *_RECORDS)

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
    for record in xml_records(file, _RECORDS, "PubMed XML", ROOTS):
        if pmid := _first_text(record, _PMID):
            yield _paper(pmid, record)


def _paper(pmid: str, record: etree._Element) -> Paper:
    return make_paper(
        key=f"pmid:{pmid}",
        url=pubmed_url(pmid),
        title=_first_text(record, _TITLE),
        abstract=map(_paragraph, _first_found(record, _ABSTRACT)),
        doi=_first_text(record, _DOI),
        date=next(map(_date, _first_found(record, _DATE)), None),
        types=map(text_of, _first_found(record, _TYPES)),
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
    return next(filter(None, (text_of(found) for path in paths for found in record.iterfind(path))), "")


def _paragraph(part: etree._Element) -> str:
    label, text = part.get("Label", ""), text_of(part)
    return f"{label}: {text}" if text and label not in ("", "UNLABELLED") else text


def _date(element: etree._Element) -> datetime.date | None:
    """A missing month or day counts as the first. `MedlineDate` is free text, such as "1998 Dec-1999 Jan"."""
    words = element.findtext("MedlineDate") or element.findtext("Year") or ""
    return date_of_parts(words, element.findtext("Month"), element.findtext("Day"))
