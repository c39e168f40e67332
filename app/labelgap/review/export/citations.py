"""Cite a document as a reader of a report expects: papers in the Vancouver style, others by kind and date."""

import datetime
import re
from collections.abc import Iterator

from labelgap.core.document import Document, Kind, Reporter, site_of
from labelgap.core.paper import Citation
from labelgap.review.export.printing.blocks import Block, Heading, Paragraph, Span

AUTHORS = 6
_KINDS = {Kind.REVIEW: "review", Kind.POST: "forum post", Kind.PAGE: "web page", Kind.NOTE: "note"}
# NLM's catalogue adds a place or a society to a title: "Social justice (San Francisco, Calif.)".
_JOURNAL_SUBTITLE = re.compile(r" (?:\(|: ).*")
_ROW_ID = re.compile(r"row:[^:]*:(.+):\w+")


def date_parts(date: datetime.date) -> tuple[int, ...]:
    """The year, month and day, less any that may be made up: a missing one is stored as the first."""
    if date.day != 1:
        return date.year, date.month, date.day
    return (date.year,) if date.month == 1 else (date.year, date.month)


def pmid_of(document: Document) -> str | None:
    return document.key.removeprefix("pmid:") if document.key.startswith("pmid:") else None


def source_of(document: Document, reporter: Reporter | None = None) -> str:
    """A few words for a table: "Smith 2020, case report" or "Patient's review, 6 Jul 2010"."""
    if document.kind is Kind.PAPER:
        first = [author.partition(",")[0] for author in _cited(document).authors[:1]]
        who = " ".join([*first, *([str(document.date.year)] if document.date else [])])
        kind = document.study_type or "paper"
        return f"{who}, {kind}" if first else ", ".join(filter(None, (kind.capitalize(), who)))
    kind = _KINDS[document.kind]
    own = reporter in (Reporter.PATIENT, Reporter.CAREGIVER) and document.kind is not Kind.NOTE
    # The id of a note is its number in the user's own records, by which it can be looked up there.
    number = _ROW_ID.fullmatch(document.key) if document.kind is Kind.NOTE else None
    what = (f"{reporter}’s {kind}" if own else kind).capitalize() + (f" {number[1]}" if number else "")
    return f"{what}, {cited_date(document.date)}" if document.date else what


def citation(document: Document, reporter: Reporter | None = None) -> str:
    """The whole reference, without its address."""
    parts: tuple[str | None, ...]
    if document.kind is Kind.PAPER:
        cited, pmid = _cited(document), pmid_of(document)
        names = [author.replace(",", "") for author in cited.authors]
        issue = "".join(
            form.format(part)
            for form, part in ((";{}", cited.volume), ("({})", cited.issue), (":{}", cited.pages))
            if part
        )
        parts = (
            ", ".join([*names[:AUTHORS], "et al"] if names[AUTHORS:] else names),
            document.title or "Untitled paper",
            cited.journal and _JOURNAL_SUBTITLE.sub("", cited.journal),
            f"{document.date.year if document.date else ''}{issue}".lstrip(";:"),
            document.doi and f"doi:{document.doi}",
            pmid and f"PMID: {pmid}",
        )
    else:
        about = document.product and f"On {document.product}"
        parts = (document.title, source_of(document, reporter), about, site_of(document.url))
    return " ".join(part if part.endswith((".", "?", "!")) else f"{part}." for part in parts if part)


def linked_citation(document: Document, reporter: Reporter | None) -> list[str | Span]:
    words = citation(document, reporter)
    if pmid_of(document):
        before, _, pmid = words.rpartition("PMID: ")
        return [before, Span(f"PMID: {pmid}", link=document.url)]
    return [f"{words} ", Span(document.url, link=document.url)] if document.url else [words]


class References:
    """Numbers documents in the order in which they are cited."""

    def __init__(self) -> None:
        self._numbered: dict[str, tuple[int, Document, Reporter | None]] = {}

    def cite(self, document: Document, reporter: Reporter | None = None) -> str:
        """The words for a table. A number follows if the full reference would say more."""
        source = source_of(document, reporter)
        if document.date:
            source = source.replace(
                cited_date(document.date), cited_date(document.date).replace(" ", "\u00a0")
            )
        if not (document.kind is Kind.PAPER or document.url):
            return source
        number, *_ = self._numbered.setdefault(document.key, (len(self._numbered) + 1, document, reporter))
        return f"{source}\u00a0[{number}]"

    def blocks(self) -> Iterator[Block]:
        if self._numbered:
            yield Heading("References")
        for number, document, reporter in self._numbered.values():
            yield Paragraph([f"{number}. ", *linked_citation(document, reporter)], "reference")


def _cited(document: Document) -> Citation:
    return document.paper.citation if document.paper else Citation()


def cited_date(date: datetime.date) -> str:
    return " ".join((str(date.day), f"{date:%b}", str(date.year))[-len(date_parts(date)) :])
