"""The `Document` that every page, abstract, post and imported row becomes, and the site that it is from."""

import datetime
from dataclasses import dataclass, field
from enum import StrEnum
from urllib.parse import urlsplit

from labelgap.core.paper import PaperDetails

# In the key of an imported row: the length of the hash that ends it, and the most that is kept of its id.
KEY_DIGITS, ID_CHARACTERS = 20, 80
_PARTICULARS = ("date", "author", "url", "condition", "collection", "person")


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
    """A cleaned text and its details. Offsets point into the stored text, so only a paper's may grow."""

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
    # A keyed hash of the writer's name. The name itself is never stored.
    author: str | None = None
    # The role that the writer declared, where the source records one.
    reporter: Reporter | None = None
    # For papers: a `StudyType`.
    study_type: str | None = None
    # The collection and site of an imported row. Without a URL, an author is unique only within it.
    collection: str | None = None
    # A keyed hash of all the cells of an imported row, which identifies it when it is imported again.
    row: str | None = field(default=None, compare=False)
    # A keyed hash of the personal details that were removed. It tells two patients' equal notes apart.
    person: str | None = None
    # A paper's citation and indexing. Unlike the text, they are brought up to date.
    paper: PaperDetails | None = None

    def agrees_with(self, other: "Document") -> bool:
        """Whether both could come from one row: no detail that both have (date, author...) differs."""
        pairs = ((getattr(self, name), getattr(other, name)) for name in _PARTICULARS)
        return all(mine == theirs for mine, theirs in pairs if mine and theirs)


def site_of(url: str | None) -> str:
    """Returns a URL's host, in lower case and without "www.", or "" if it has none."""
    try:
        return (urlsplit(url or "").hostname or "").rstrip(".").removeprefix("www.")
    except ValueError:
        return ""
