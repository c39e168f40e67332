"""Makes the same Document of a paper, whether its record came from PubMed, Europe PMC or a file."""

import datetime
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from labelgap.core.document import Document, Kind, Reporter
from labelgap.core.paper import FULL_TEXT, Citation, Indexing, PaperDetails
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
_BEFORE_HEADING = re.compile(r"(?<=[.?!)\]]) (?=[A-Z]{3}[A-Z ,/&()-]{0,60}: )")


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
    url: str | None,
    title: str,
    abstract: Iterable[str],
    doi: str | None,
    date: datetime.date | None,
    types: Iterable[str],
    links: Iterable[str],
    headings: Headings,
    citation: Citation,
    body: Iterable[str] = (),
) -> Paper:
    """`types` are publication types; `links` are the kinds of the record's comments and corrections.

    `abstract` and `body`, the full text, are paragraphs.
    """
    linked = {link.replace(" ", "").lower() for link in links}
    details = paper_details(citation, types, linked, headings)
    title = clean(_one_line(title))
    summary, full = f"{title}\n{_paragraphs(abstract)}", _paragraphs(body)
    document = Document(
        key=key,
        kind=Kind.PAPER,
        text=summary.strip() + (full and FULL_TEXT + full),
        title=title or None,
        url=url,
        doi=doi.lower() if doi else None,
        date=date,
        reporter=Reporter.LITERATURE,
        study_type=study_type(summary, details.types, headings),
        paper=details,
    )
    return Paper(document, details.retracted, superseded="preprintof" in linked)


def paper_details(
    citation: Citation, types: Iterable[str], links: Collection[str], headings: Headings
) -> PaperDetails:
    # Some databases call everything an "article", which must not pass for knowing a paper's types.
    named = tuple(sorted({name.lower() for name in types} - {"article"}))
    retracted = bool(_RETRACTION_LINKS.intersection(links) or _RETRACTION_TYPES.intersection(named))
    return PaperDetails(citation, named, _indexing(headings) if headings else None, retracted)


def abstract_parts(abstract: str) -> list[str]:
    """The parts of an abstract that is written in one line, cut before each heading such as "RESULTS: "."""
    return _BEFORE_HEADING.split(abstract)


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


def paper_key(pmid: str | None, doi: str | None) -> str | None:
    """The key that a search would give the paper, so that it is stored once."""
    return f"pmid:{pmid}" if pmid else f"doi:{doi.lower()}" if doi else None


def paper_url(pmid: str | None, doi: str | None) -> str | None:
    return pubmed_url(pmid) if pmid else f"https://doi.org/{doi.lower()}" if doi else None


def _paragraphs(paragraphs: Iterable[str]) -> str:
    return clean("\n".join(filter(None, map(_one_line, paragraphs))))


def _one_line(text: str) -> str:
    return " ".join(text.split())
