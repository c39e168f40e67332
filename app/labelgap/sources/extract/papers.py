"""Makes the same Document of a paper, whether its record came from PubMed or Europe PMC."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass

from labelgap.core.document import Document, Kind, Reporter
from labelgap.sources.cleaning.text import clean

# The first match wins: "a case report and review of the literature" is a case report.
_STUDY_TYPES = (
    ("case report", ("case report", "case-report")),
    ("meta-analysis", ("meta-analysis",)),
    ("trial", ("clinical trial", "controlled trial", "equivalence trial")),
    ("observational", ("observational",)),
    ("review", ("review",)),
)
_RETRACTION_TYPES = {"retracted publication", "retraction of publication", "retraction notice", "retraction"}
_RETRACTION_LINKS = {"retractionin", "retractionof"}


@dataclass(frozen=True, slots=True)
class Paper:
    """`retracted` is true of a withdrawn paper, and of the notice that withdraws it."""

    document: Document
    retracted: bool


def make_paper(
    *,
    key: str,
    url: str,
    title: str,
    abstract: Iterable[str],
    doi: str | None,
    date: datetime.date | None,
    types: Iterable[str],
    links: Iterable[str],
) -> Paper:
    """`types` are publication types; `links` are the kinds of the record's comments and corrections."""
    types = {name.lower() for name in types}
    title = clean(_one_line(title))
    body = clean("\n".join(filter(None, map(_one_line, abstract))))
    document = Document(
        key=key,
        kind=Kind.PAPER,
        text=f"{title}\n{body}".strip(),
        title=title or None,
        url=url,
        doi=doi.lower() if doi else None,
        date=date,
        reporter=Reporter.LITERATURE,
        study_type=study_type(types),
    )
    withdrawn = any(link.replace(" ", "").lower() in _RETRACTION_LINKS for link in links)
    return Paper(document, withdrawn or bool(types & _RETRACTION_TYPES))


def study_type(publication_types: Iterable[str]) -> str | None:
    named = "\n".join(publication_types).lower()
    return next((kind for kind, signs in _STUDY_TYPES if any(sign in named for sign in signs)), None)


def pubmed_url(pmid: str) -> str:
    return f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/"


def _one_line(text: str) -> str:
    return " ".join(text.split())
