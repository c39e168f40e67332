"""What a row of a literature database's table says of its paper, besides the title and abstract.

These columns are looked up only for papers. In a table of reviews, "issue" or "source" means something else.
"""

import datetime
import re
from functools import lru_cache
from typing import NamedTuple

from labelgap.core.paper import Citation, PaperDetails
from labelgap.sources.extract.citations import journal_line, listed_authors, mesh_headings
from labelgap.sources.extract.papers import paper_details
from labelgap.sources.files.rows import ColumnSpec, Header, Row, as_text

# As PubMed, EBSCO, Embase, Scopus, Web of Science, the Cochrane Library and Zotero call them.
_NAMES = {
    "journal": "journal, journal title, journal/book, journal name, source title, publication title, source",
    "authors": "authors, author names, author(s), contributors",
    "author": "author",
    "citation": "citation",
    "volume": "volume",
    "issue": "issue",
    "pages": "pages",
    "first_page": "first page, page start, start page",
    "last_page": "last page, page end, end page",
    "types": "publication types, document type, doctype, doc types, publication type",
    "mesh": "mesh, mesh terms, mesh headings",
    "ebsco_link": "plink",
}
_COLUMNS = ColumnSpec({field: names.split(", ") for field, names in _NAMES.items()}, (), "")
_EBSCO_PMID = re.compile(r"\bdb=(?:cmedm|mdc|mnh)&AN=(\d+)|\bAN=NLM(\d+)")


class PaperRow(NamedTuple):
    details: PaperDetails
    # From a citation, which may have the month that a column of years lacks.
    date: datetime.date | None
    pmid: str
    # EBSCO puts the month first, wherever its user is.
    from_ebsco: bool


def paper_row(row: Row) -> PaperRow:
    cells = _columns(row)
    cited, date = journal_line(cells.text("citation"))

    def cell(field: str) -> str | None:
        return " ".join(cells.text(field).split()) or None

    # Without a journal, an "author" may be someone whose name is to be kept only as a hash.
    authors = cells.text("authors") or (cells.text("author") if cell("journal") else "")
    citation = Citation(
        authors=listed_authors(authors),
        journal=cell("journal") or cited.journal,
        volume=cell("volume") or cited.volume,
        issue=cell("issue") or cited.issue,
        pages=cell("pages") or "-".join(filter(None, map(cell, ("first_page", "last_page")))) or cited.pages,
    )
    details = paper_details(citation, _listed(cells, "types"), (), mesh_headings(_listed(cells, "mesh")))
    pmid = _EBSCO_PMID.search(cells.text("ebsco_link"))
    return PaperRow(details, date, pmid[1] or pmid[2] if pmid else "", "ebsco_link" in cells.values)


def is_list_of_papers(row: Row) -> bool:
    """Whether the row's table has the titles, ids and journals of papers."""
    return bool(row.values.keys() & {"pmid", "doi"}) and "journal" in _columns(row).values


def _columns(row: Row) -> Row:
    return _header(tuple(map(as_text, row.names))).row(row.file, row.number, row.cells)


@lru_cache(maxsize=64)
def _header(names: tuple[str, ...]) -> Header:
    return _COLUMNS.header(names)


def _listed(cells: Row, field: str) -> list[str]:
    return list(filter(None, map(str.strip, re.split(r"[;\n]", cells.text(field)))))
