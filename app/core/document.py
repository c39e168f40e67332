"""The one shape that pages, abstracts, posts and imported rows all take."""

import datetime
from dataclasses import dataclass
from enum import StrEnum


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
