"""Cleans one imported text, and makes a Document of it with its key."""

import datetime
import hashlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser

from labelgap.core.digest import keyed_digest
from labelgap.core.document import ID_CHARACTERS, KEY_DIGITS, Document, Kind, Reporter
from labelgap.core.paper import PaperDetails
from labelgap.sources.cleaning.authors import hashed_author
from labelgap.sources.cleaning.text import clean, clean_post, under_title, without_tags
from labelgap.sources.cleaning.urls import pmid_in
from labelgap.sources.extract.main_text import PageText
from labelgap.sources.extract.papers import paper_key, paper_url
from labelgap.sources.extract.study_types import study_type
from labelgap.sources.files.cells import cells_for_key, row_for_hash
from labelgap.sources.files.columns import ImportOptions
from labelgap.sources.files.rows import BadRow

_SHORT_LINE = 200
# A number or a hash, with too few digits in a row to be a phone number.
_NOTHING_TO_CLEAN = re.compile(r"(?!.*[0-9]{10})[0-9a-f]{1,64}")
_DOI = re.compile(r"10\.\d{4,9}/\S{1,500}")
_PMID = re.compile(r"(?:pmid:? ?)?([1-9]\d{0,8})(?:\.0)?", re.IGNORECASE)
_ESCAPED = re.compile(r"%(?:25)*(2[0356789bcf])", re.IGNORECASE)
# What EBSCO adds to each abstract, and what Scopus writes for a missing one.
_DATABASE_NOTICE = re.compile(
    r"\[ABSTRACT FROM [A-Z ]+\]|\[No abstract available\]"
    r"|Copyright of .{1,300}? is the property of .{1,900}?\(Copyright applies to all Abstracts\.\)"
)
_ROLES = {
    **dict.fromkeys(("patient", "self"), Reporter.PATIENT),
    **dict.fromkeys(("caregiver", "carer", "parent", "spouse", "relative"), Reporter.CAREGIVER),
    "hearsay": Reporter.HEARSAY,
    "literature": Reporter.LITERATURE,
}


@dataclass(frozen=True, slots=True)
class RawDocument:
    """One text and what is known of it, not yet cleaned."""

    # Where it was found, as in a BadRow.
    file: str
    number: int | None
    kind: Kind
    text: str
    title: str = ""
    # For a reply: the title of its thread, which is no part of its own text.
    thread: str = ""
    id: str = ""
    pmid: str = ""
    doi: str = ""
    url: str = ""
    drug: str = ""
    condition: str = ""
    author: str = ""
    role: str = ""
    site: str = ""
    date: datetime.date | None = None
    # What stood in the date's place, if it was no date.
    unread_date: str = ""
    paper: PaperDetails | None = None
    # Part of a paper, such as one sentence: its PMID would not tell it from the other parts.
    excerpt: bool = False
    # For a row: all its cells, and those that no field took, which tell it from a row with the same text.
    cells: Sequence[object] = ()
    unread: Sequence[object] = ()
    # For a page: its parsed HTML, which may turn out to hold posts, and the day that it was fetched.
    tree: LexborHTMLParser | None = None
    fetched: datetime.date | None = None


@dataclass(frozen=True, slots=True)
class ImportedDocument(Document):
    """A document with the cells of its row, for `ingest.earlier_rows`. The cells are never stored."""

    cells: Sequence[object] = field(default=(), compare=False, repr=False)
    unread: Sequence[object] = field(default=(), compare=False, repr=False)
    # For the user, if the row is kept without a date that could not be read.
    date_problem: BadRow | None = field(default=None, compare=False, repr=False)


def raw_page(file: str, number: int | None, page: PageText) -> RawDocument:
    return RawDocument(file, number, Kind.PAGE, page.text, page.title or "", date=page.date, tree=page.tree)


def to_document(record: RawDocument, options: ImportOptions, secret: bytes) -> Document | None:
    """The cleaned document, or None if it has no text. `secret` is the key for hashing its author and row."""
    title = one_line(without_tags(record.title) if record.kind is Kind.PAPER else record.title)
    kind = options.kind or record.kind
    body = _DATABASE_NOTICE.sub("", record.text) if record.kind is Kind.PAPER else record.text
    text = under_title(title, (clean_post if kind is Kind.POST else clean)(body))
    if not text:
        return None
    product = product_name(record.drug) or one_line(options.drug or "")
    condition = one_line(record.condition)
    author = hashed_author(record.author, secret)
    url = _web_address(record)
    paper = record.paper if kind is Kind.PAPER else None
    own_key, cells = _paper_key(record), record.cells or (record.title, record.text, record.url)
    return ImportedDocument(
        key=own_key or _row_key(record, url, [text, product, condition, author, url, record.date], options),
        kind=kind,
        text=text,
        title=title or one_line(record.thread),
        url=url,
        doi=_doi(record),
        date=record.date,
        product=product,
        condition=condition,
        author=author,
        reporter=Reporter.LITERATURE if kind is Kind.PAPER else _role(record.role),
        study_type=study_type(text, paper.types if paper else ())
        if kind is Kind.PAPER and not record.excerpt
        else None,
        paper=paper,
        collection=" ".join(filter(None, [options.collection, one_line(record.site.lower())])) or None,
        row=None if own_key else keyed_digest(f"{options.collection}\0{row_for_hash(cells)}", secret),
        cells=record.cells,
        unread=record.unread,
        date_problem=_date_problem(record),
    )


def _date_problem(record: RawDocument) -> BadRow | None:
    if not record.unread_date:
        return None
    reason = f"{record.unread_date[:40]!r} is not a date such as 2024-01-31, so the row is kept without one."
    return BadRow(record.file, record.number, reason)


def product_name(cell: str) -> str | None:
    """A drug cell, cleaned. Escaped punctuation is decoded ("Cold %26 Sinus"), but not "5%50 mL"."""
    return one_line(_ESCAPED.sub(lambda found: chr(int(found[1], 16)), cell) if "%" in cell else cell)


def plain_id(cell: str) -> str | None:
    """An id without leading zeros, which spreadsheets drop, or the ".0" that data frames add."""
    row_id = cell if _NOTHING_TO_CLEAN.fullmatch(cell) else one_line(cell)
    return row_id and ((row_id.removesuffix(".0") if row_id[:-2].isdigit() else row_id).lstrip("0") or "0")


def one_line(text: str) -> str | None:
    """The cleaned text on one line, or None if nothing is left."""
    return (_short_line if len(text) <= _SHORT_LINE else _line)(text) if text else None


def key_digest(parts: list[object]) -> str:
    """The hash that ends the key of an imported row."""
    joined = "\0".join([str(part or "") for part in parts])
    return hashlib.sha256(joined.encode(errors="replace")).hexdigest()[:KEY_DIGITS]


def _line(text: str) -> str | None:
    return " ".join(clean(text).split()) or None


# The same few drugs and conditions come in row after row.
_short_line = lru_cache(maxsize=4096)(_line)


def _role(written: str) -> Reporter | None:
    return _ROLES.get(unicodedata.normalize("NFKC", written).strip(" \t.").lower())


def _paper_key(record: RawDocument) -> str | None:
    """A paper's key, the same as a search would give it so that it counts once. None for anything else."""
    if record.kind is not Kind.PAPER or record.excerpt:
        return None
    return paper_key(_pmid(record), _doi(record))


def _row_key(record: RawDocument, url: str | None, content: Sequence[object], options: ImportOptions) -> str:
    """A key from the row's content, so that a moved or re-saved file adds nothing.

    An id or a URL is not enough by itself: two exports both count from 1, and posts share a page.
    """
    if row_id := plain_id(record.id):
        return (
            f"row:{options.collection or 'import'}:{row_id[:ID_CHARACTERS]}:{key_digest([row_id, *content])}"
        )
    rest = cells_for_key([record.role, record.site, *record.unread])
    digest = key_digest([options.collection, *content, *sorted(rest)])
    return f"url:{url[:500]}#{digest}" if url else f"hash:{digest}"


def _pmid(record: RawDocument) -> str | None:
    match = _PMID.fullmatch(record.pmid.strip())
    return match[1] if match else pmid_in(record.url.strip())


def _doi(record: RawDocument) -> str | None:
    match = _DOI.search(record.doi)
    return match[0].lower() if match else None


def _web_address(record: RawDocument) -> str | None:
    """The document's link, or else one to its PMID or DOI. Only http(s), as pages show it as a link."""
    url = record.url.strip()
    if url.lower().startswith(("http://", "https://")) and url.isprintable():
        return url
    return paper_url(_pmid(record), _doi(record))
