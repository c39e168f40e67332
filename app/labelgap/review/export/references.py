"""The papers as an RIS file, for a reference manager."""

from collections.abc import Iterable, Iterator, Sequence

from labelgap.core.document import Document
from labelgap.core.paper import Citation
from labelgap.review.export.citations import date_parts, pmid_of
from labelgap.review.export.content import without_controls


def ris(papers: Iterable[tuple[Document, Sequence[str]]]) -> bytes:
    """Takes each paper with its keywords."""
    records = ("".join(_lines(paper, keywords)) for paper, keywords in papers)
    return "".join(f"{record}ER  - \r\n\r\n" for record in records).encode()


def _lines(paper: Document, keywords: Sequence[str]) -> Iterator[str]:
    pmid = pmid_of(paper)
    cited = paper.paper.citation if paper.paper else Citation()
    first_page, _, last_page = (cited.pages or "").partition("-")
    if first_page.isdecimal() and last_page.isdecimal():
        # MEDLINE writes pages 552 to 556 as "552-6".
        last_page = first_page[: -len(last_page)] + last_page
    fields = [
        ("TY", "JOUR"),
        ("TI", paper.title),
        *(("AU", author) for author in cited.authors),
        ("JO", cited.journal),
        ("VL", cited.volume),
        ("IS", cited.issue),
        ("SP", first_page),
        ("EP", last_page),
        ("AB", paper.text.removeprefix(paper.title or "")),
        ("PY", paper.date and str(paper.date.year)),
        ("DA", paper.date and "/".join(f"{part:02}" for part in date_parts(paper.date))),
        ("DO", paper.doi),
        ("AN", pmid),
        ("DB", pmid and "PubMed"),
        ("UR", paper.url),
        ("M3", paper.study_type),
        *(("KW", keyword) for keyword in keywords),
    ]
    for tag, value in fields:
        # On one line, so that a paper's text cannot start a field or a record.
        if line := without_controls(" ".join((value or "").split())):
            yield f"{tag}  - {line}\r\n"
