"""Makes the same Document of a paper, whether its record came from PubMed or Europe PMC."""

import datetime
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from labelgap.core.document import Document, Kind, Reporter
from labelgap.core.paper import Citation, Indexing, PaperDetails
from labelgap.sources.cleaning.text import clean
from labelgap.sources.extract.study_types import study_type

# Each MeSH heading of a paper, with its qualifiers.
Headings = Mapping[str, Collection[str]]

_HARMFUL = {"adverse effects", "poisoning"}
# These headings never take the qualifier "chemically induced".
_SAYS_INDUCED = re.compile(
    r"drug.induced|^drug (?:eruptions|hypersensitivity)|^serotonin synd|^neuroleptic malig"
)
_RETRACTION_TYPES = {"retracted publication", "retraction of publication", "retraction notice", "retraction"}
_RETRACTION_LINKS = {"retractionin", "retractionof"}


@dataclass(frozen=True, slots=True)
class Paper:
    """`retracted` is true of a withdrawn paper, and of the notice that withdraws it."""

    document: Document
    retracted: bool
    # A preprint that a journal has published since.
    superseded: bool

    @property
    def unusable(self) -> str | None:
        """Why a search leaves it out, if it does."""
        if self.retracted:
            return "retracted"
        return "published since" if self.superseded else None if self.document.text else "no text"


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
    headings: Headings,
    citation: Citation,
) -> Paper:
    """`types` are publication types; `links` are the kinds of the record's comments and corrections."""
    named = tuple(sorted({name.lower() for name in types}))
    linked = {link.replace(" ", "").lower() for link in links}
    retracted = bool(linked & _RETRACTION_LINKS or _RETRACTION_TYPES.intersection(named))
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
        study_type=study_type(f"{title}\n{body}", named, headings),
        paper=PaperDetails(citation, named, _indexing(headings) if headings else None, retracted),
    )
    return Paper(document, retracted, superseded="preprintof" in linked)


def _indexing(headings: Headings) -> Indexing:
    return Indexing(
        humans="Humans" in headings,
        animals="Animals" in headings,
        harmful=tuple(name for name, qualifiers in headings.items() if _HARMFUL.intersection(qualifiers)),
        induced=tuple(
            name
            for name, qualifiers in headings.items()
            if "chemically induced" in qualifiers or _SAYS_INDUCED.search(name.lower())
        ),
    )


def author_name(surname: str | None, initials: str | None, group: str | None) -> str:
    return _one_line(", ".join(filter(None, (surname, initials))) or group or "")


def pubmed_url(pmid: str) -> str:
    return f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/"


def _one_line(text: str) -> str:
    return " ".join(text.split())
