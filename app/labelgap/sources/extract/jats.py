"""Papers from JATS, the XML in which PMC, Europe PMC and publishers give an article's full text."""

import datetime
import re
from collections.abc import Iterator
from typing import IO

from lxml import etree

from labelgap.core.digest import digest
from labelgap.core.paper import Citation
from labelgap.sources.extract.citations import date_of_parts
from labelgap.sources.extract.papers import Paper, author_name, make_paper, paper_key, paper_url
from labelgap.sources.extract.xml_records import text_of, xml_records

ROOTS = ("article", "pmc-articleset")

# A table's cells mean nothing without their headings, and the rest is not the authors' prose.
_LEFT_OUT = ("table-wrap", "fig", "ref-list", "fn", "supplementary-material", "disp-formula", "tex-math")
_BLOCKS = ("p", "title", "list-item", "break")
# What is left of "[1, 2]" once the links to references are gone.
_EMPTY_BRACKETS = re.compile(r" ?[\[(][ ,;–-]*[\])]")
# JATS's article types, in PubMed's words. "research-article" says nothing of the kind of study.
_TYPES = {
    "case-report": "Case Reports",
    "review-article": "Review",
    "systematic-review": "Systematic Review",
    "letter": "Letter",
    "editorial": "Editorial",
    "retraction": "Retraction of Publication",
}
_RETRACTED = "related-article[@related-article-type='retraction-forward']"
_ISSUE_DATE = "pub-date[@pub-type='ppub' or @pub-type='collection' or @date-type='collection']"
_PUBLIC_DATE = "pub-date[not(@pub-type='pmc-release' or @pub-type='nihms-submitted')]"


def read_articles(file: IO[bytes]) -> Iterator[Paper]:
    """Each article in turn. Raises BadInput where the file stops being well-formed."""
    for article in xml_records(file, ("article",), "JATS XML"):
        if (meta := article.find("front/article-meta")) is not None:
            yield _paper(article, meta)


def _paper(article: etree._Element, meta: etree._Element) -> Paper:
    etree.strip_elements(article, *_LEFT_OUT, with_tail=False)
    for link in article.iterfind(".//xref[@ref-type='bibr']"):
        link.clear(keep_tail=True)
    ids = {each.get("pub-id-type"): text_of(each) for each in meta.iterfind("article-id")}
    pmid, doi = ids.get("pmid") if ids.get("pmid", "").isdecimal() else None, ids.get("doi")
    title = _field(meta, "title-group/article-title") or ""
    # The others are for lay readers, or are a picture's caption.
    abstracts = sorted(meta.iterfind("abstract"), key=lambda each: "abstract-type" in each.attrib)
    body = [line for part in article.iterfind("body") for line in _lines(part)]
    return make_paper(
        key=paper_key(pmid, doi) or f"hash:{digest(title, body)}",
        url=paper_url(pmid, doi),
        title=title,
        abstract=_abstract(abstracts[0]) if abstracts else (),
        body=body,
        doi=doi,
        date=_date(meta),
        types=filter(None, [_TYPES.get(article.get("article-type", ""))]),
        links=["RetractionIn"] if meta.find(_RETRACTED) is not None else [],
        headings={},
        citation=Citation(
            authors=tuple(filter(None, map(_author, meta.iterfind("contrib-group/contrib")))),
            journal=_field(article, "front/journal-meta//journal-title"),
            volume=_field(meta, "volume"),
            issue=_field(meta, "issue"),
            pages="-".join(filter(None, (_field(meta, "fpage"), _field(meta, "lpage"))))
            or _field(meta, "elocation-id"),
        ),
    )


def _abstract(abstract: etree._Element) -> Iterator[str]:
    """A line for each part, led by its heading, as PubMed has it."""
    for part in abstract.iterchildren("p", "sec", "list"):
        lines = _lines(part)
        is_headed = part.tag == "sec" and _field(part, "title") and len(lines) > 1
        yield f"{lines[0].rstrip(':.')}: {' '.join(lines[1:])}" if is_headed else " ".join(lines)


def _lines(part: etree._Element) -> list[str]:
    """A line for each paragraph and heading. The file's own line breaks are only its layout."""
    for block in part.iter(*_BLOCKS):
        block.text, block.tail = f"\u2029{block.text or ''}", f"\u2029{block.tail or ''}"
    lines = (_EMPTY_BRACKETS.sub("", " ".join(line.split())) for line in text_of(part).split("\u2029"))
    return list(filter(None, lines))


def _author(contributor: etree._Element) -> str:
    if contributor.get("contrib-type", "author") != "author":
        return ""
    if (group := contributor.find("collab")) is not None:
        return author_name(None, None, group.text)
    given = re.findall(r"[^\W\d_]+", contributor.findtext(".//given-names") or "")
    initials = "".join(word if word.isupper() and len(word) <= 3 else word[0] for word in given)
    return author_name(contributor.findtext(".//surname"), initials, None)


def _date(meta: etree._Element) -> datetime.date | None:
    """The issue's, by which the paper is cited, or else the first."""
    found = meta.xpath(_ISSUE_DATE) or meta.xpath(_PUBLIC_DATE)
    dates = (date_of_parts(d.findtext("year", ""), d.findtext("month"), d.findtext("day")) for d in found)
    return next(filter(None, dates), None)


def _field(parent: etree._Element, path: str) -> str | None:
    found = parent.find(path)
    return None if found is None else " ".join(text_of(found).split()) or None
