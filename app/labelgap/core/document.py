"""The one shape that pages, abstracts, posts and imported rows all take."""

import datetime
from dataclasses import dataclass, field
from enum import StrEnum
from urllib.parse import urlsplit

# In the key of an imported row: the length of the hash that ends it, and the most that is kept of its id.
KEY_DIGITS, ID_CHARACTERS = 20, 80


class Kind(StrEnum):
    """What sort of text a document is."""

    REVIEW = "review"
    POST = "post"
    PAGE = "page"
    PAPER = "paper"
    NOTE = "note"


class Reporter(StrEnum):
    """Who is speaking. News, adverts, leaflets and "I read that" are hearsay."""

    PATIENT = "patient"
    CAREGIVER = "caregiver"
    HEARSAY = "hearsay"
    LITERATURE = "literature"


@dataclass(frozen=True, slots=True)
class Document:
    """A cleaned text. It never changes once stored, because offsets index it."""

    # "pmid:…", "doi:…", "url:…", "row:<collection>:<id>" or "hash:…".
    key: str
    kind: Kind
    # Holds the title too, as its first line. Paragraphs, list items and table rows each have a line.
    text: str
    title: str | None = None
    url: str | None = None
    doi: str | None = None
    date: datetime.date | None = None
    # The product that the text is known to be about, as its source spells it: "Seroquel XR Oral".
    product: str | None = None
    condition: str | None = None
    # A keyed hash, never a name.
    author: str | None = None
    # The role that the writer declared, where the source records one.
    reporter: Reporter | None = None
    # For papers: "case report", "trial", "observational", "review" or "meta-analysis".
    study_type: str | None = None
    # The collection and site of an imported row. Without a URL, an author is one writer only there.
    collection: str | None = None
    # A keyed hash of all the cells of an imported row, whichever of them were read.
    row: str | None = field(default=None, compare=False)
    # A keyed hash of the personal details that were removed, which tells two patients' like notes apart.
    person: str | None = None

    def agrees_with(self, other: "Document") -> bool:
        """Whether they could be one row: what is known of both is the same."""
        pairs = ((getattr(self, name), getattr(other, name)) for name in _PARTICULARS)
        return all(mine == theirs for mine, theirs in pairs if mine and theirs)


_PARTICULARS = ("date", "author", "url", "condition", "collection", "person")


def site_of(url: str | None) -> str:
    """The host, in lower case and without "www.". Empty when there is none."""
    try:
        return (urlsplit(url or "").hostname or "").rstrip(".").removeprefix("www.")
    except ValueError:
        return ""
