"""Makes a Document, with its key, of whatever a file holds about one text."""

import datetime
import hashlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from app.core.document import Document, Kind, Reporter
from app.sources.authors import hashed_author
from app.sources.cleaning import clean, clean_post
from app.sources.files.columns import ImportOptions
from app.sources.papers import pubmed_url

_DOI = re.compile(r"10\.\d{4,9}/\S{1,500}")
_PMID = re.compile(r"(?:pmid:? ?)?([1-9]\d{0,8})", re.IGNORECASE)
_ESCAPED = re.compile(r"%(?:25)*(2[0356789bcf])", re.IGNORECASE)
_ROLES = {
    "patient": Reporter.PATIENT,
    "self": Reporter.PATIENT,
    "caregiver": Reporter.CAREGIVER,
    "carer": Reporter.CAREGIVER,
    "parent": Reporter.CAREGIVER,
    "spouse": Reporter.CAREGIVER,
    "relative": Reporter.CAREGIVER,
    "hearsay": Reporter.HEARSAY,
    "literature": Reporter.LITERATURE,
}


@dataclass(frozen=True, slots=True)
class Record:
    """One text and what is known of it, not yet cleaned."""

    kind: Kind
    text: str
    title: str = ""
    id: str = ""
    pmid: str = ""
    doi: str = ""
    url: str = ""
    drug: str = ""
    condition: str = ""
    author: str = ""
    role: str = ""
    date: datetime.date | None = None
    # Part of a paper, such as one sentence: its PMID would not tell it from the other parts.
    excerpt: bool = False
    # The row's other values, which tell it from a row with the same text.
    rest: Sequence[str] = ()
    # For a page: its markup, which may turn out to hold posts, and the day that it was fetched.
    html: str | bytes = ""
    fetched: datetime.date | None = None


def to_document(record: Record, options: ImportOptions, secret: bytes) -> Document | None:
    """None when there is no text to read."""
    title = _one_line(record.title)
    kind = options.kind or record.kind
    text = _under_title(title, (clean_post if kind is Kind.POST else clean)(record.text))
    if not text:
        return None
    product = _one_line(_unescaped(record.drug)) or _one_line(options.drug or "")
    condition = _one_line(record.condition)
    author = hashed_author(record.author, secret)
    url = _web_address(record)
    content = [text, product, condition, author, url, record.date]
    return Document(
        key=_paper_key(record) or _row_key(record, url, content, options.collection),
        kind=kind,
        text=text,
        title=title,
        url=url,
        doi=_doi(record),
        date=record.date,
        product=product,
        condition=condition,
        author=author,
        reporter=Reporter.LITERATURE if kind is Kind.PAPER else _role(record.role),
    )


def _unescaped(product: str) -> str:
    """Names taken from a site's links: "Cold %26 Sinus". Only punctuation, as "5%50 mL" is a strength."""
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), product)


def _role(written: str) -> Reporter | None:
    return _ROLES.get(unicodedata.normalize("NFKC", written).strip(" \t.").lower())


def _paper_key(record: Record) -> str | None:
    """The same key as the literature sources give, so that a paper counts once."""
    if record.kind is not Kind.PAPER or record.excerpt:
        return None
    if pmid := _pmid(record):
        return f"pmid:{pmid}"
    return f"doi:{doi}" if (doi := _doi(record)) else None


def _row_key(record: Record, url: str | None, content: Sequence[object], collection: str | None) -> str:
    """An id or a URL is never the key by itself: two exports both count from 1, and posts share a page.

    Nor does the file's name or format have a part in it, so a moved or re-saved file adds nothing.
    """
    if row_id := _one_line(record.id):
        # Spreadsheets drop leading zeros when they save, and data frames write 7 as 7.0.
        row_id = (row_id.removesuffix(".0") if row_id[:-2].isdigit() else row_id).lstrip("0") or "0"
        return f"row:{collection or 'import'}:{row_id[:80]}:{_digest([row_id, *content])}"
    digest = _digest([collection, *content, *sorted(record.rest)])
    return f"url:{url[:500]}#{digest}" if url else f"hash:{digest}"


def _digest(parts: list[object]) -> str:
    joined = "\0".join([str(part or "") for part in parts])
    return hashlib.sha256(joined.encode(errors="replace")).hexdigest()[:20]


def _under_title(title: str | None, text: str) -> str:
    return text if not title or text.partition("\n")[0] == title else f"{title}\n{text}".rstrip()


def _one_line(text: str) -> str | None:
    return " ".join(clean(text).split()) or None if text else None


def _pmid(record: Record) -> str | None:
    match = _PMID.fullmatch(record.pmid.strip())
    return match[1] if match else None


def _doi(record: Record) -> str | None:
    match = _DOI.search(record.doi)
    return match[0].lower() if match else None


def _web_address(record: Record) -> str | None:
    """Only http(s), because the address is shown as a link."""
    url = record.url.strip()
    if url.lower().startswith(("http://", "https://")) and url.isprintable():
        return url
    if pmid := _pmid(record):
        return pubmed_url(pmid)
    return f"https://doi.org/{doi}" if (doi := _doi(record)) else None
