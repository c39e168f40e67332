"""Turn a stored report into what a caller sees: chosen, sorted, and with its passages filled in."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

from pydantic import NonNegativeInt, TypeAdapter

from labelgap.core.label import Status
from labelgap.findings import ranking
from labelgap.findings.report import Excerpt, Finding, Report, SetAside
from labelgap.findings.request import validated
from labelgap.store.documents import Documents

# A stored run has them all, for the workbench to page through.
PAGES_IN_A_VIEW = 20

Holder = TypeVar("Holder", Finding, SetAside)
Shown = TypeVar("Shown", bound=Excerpt)


class Order(StrEnum):
    SCORE = "score"
    REPORTS = "reports"


@dataclass(frozen=True, slots=True)
class View:
    """How a report is shown. It changes nothing in the run."""

    listed: bool = False
    order: Order = Order.SCORE
    # Passages per finding.
    evidence: NonNegativeInt = 10
    set_aside: bool = False


def checked_view(**values: object) -> View:
    """Raises BadInput for a value that cannot be used."""
    return validated(TypeAdapter(View), values)


def viewed(report: Report, view: View, documents: Documents) -> Report:
    """A copy of the report, chosen and sorted as `view` says. The stored one is shared between callers."""
    order = ranking.by_score if view.order is Order.SCORE else ranking.by_reports
    findings = sorted((f for f in report.findings if view.listed or f.status is not Status.LISTED), key=order)
    shown = report.model_copy(
        update={
            "findings": _trimmed(findings, view.evidence),
            "single_reports": _trimmed(report.single_reports, view.evidence),
            "lone_serious": _trimmed(report.lone_serious, view.evidence),
            "refuted": _trimmed(report.refuted, view.evidence),
            "faers_signals": [
                s for s in report.faers_signals if view.listed or s.status is not Status.LISTED
            ],
            "groups": _trimmed_aside(report.groups, view.evidence),
            "set_aside": _trimmed_aside(report.set_aside, view.evidence if view.set_aside else 0),
            "passages": _copied(report.passages[:PAGES_IN_A_VIEW]),
            "rejected": _copied(report.rejected[:PAGES_IN_A_VIEW]),
        }
    )
    fill(list(shown.excerpts()), documents)
    return shown


def fill(excerpts: list[Excerpt], documents: Documents) -> None:
    """Writes each excerpt's passage, address and title into it, from the stored document."""
    stored = documents.get(list({excerpt.document for excerpt in excerpts}))
    for excerpt in excerpts:
        document = stored.get(excerpt.document)
        if document is None:
            excerpt.removed = True
            continue
        excerpt.passage = document.text[excerpt.offset : excerpt.offset + excerpt.length]
        excerpt.url, excerpt.title = document.url, document.title


def _trimmed(holders: list[Holder], limit: int) -> list[Holder]:
    return [holder.model_copy(update={"evidence": _copied(holder.evidence[:limit])}) for holder in holders]


def _trimmed_aside(entries: list[SetAside], limit: int) -> list[SetAside]:
    trimmed = _trimmed(entries, limit)
    for entry in trimmed:
        entry.further = []
    return trimmed


def _copied(excerpts: list[Shown]) -> list[Shown]:
    return [excerpt.model_copy() for excerpt in excerpts]
