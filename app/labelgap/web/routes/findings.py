"""One finding with its passages, and the stored copy of a document."""

import datetime
from dataclasses import replace

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from labelgap.core.document import Kind
from labelgap.findings.report import BackgroundSummary, DrugSummary, Finding, LabelSummary
from labelgap.review import history
from labelgap.review.evidence import page_of
from labelgap.review.lookup import Sought, place_of
from labelgap.review.queue import Filters, is_open, next_open, queue
from labelgap.review.reviewed import CountedEffect, Reviewed
from labelgap.review.wording import limits_of
from labelgap.web import plots
from labelgap.web.dependencies import Latest, PageNumber, Paging, Results, paged
from labelgap.web.pages import page
from labelgap.web.routes.drugs import (
    PASSAGES,
    Filtered,
    HighlightedPassage,
    Wanted,
    highlighted,
    without_evidence,
)

router = APIRouter()

ENTRIES = 10


class QueuePosition(BaseModel):
    """Where a finding is among the filtered findings. Its neighbours are given by effect id."""

    among: str
    rank: int | None
    of: int
    open: int
    previous: str | None
    next: str | None
    next_open: str | None


class FindingPage(BaseModel):
    run: str
    drug: DrugSummary
    labels: list[LabelSummary]
    background: BackgroundSummary | None
    limits: list[str] = Field(description="Whether the search is narrowed or incomplete.")
    decided_in: str | None = Field(description="The run in which it was decided, if this one has no report.")
    finding: Finding
    place: QueuePosition
    years: list[int]
    paging: Paging
    passages: list[HighlightedPassage] = Field(
        description="Most telling first, with those that a reviewer struck."
    )
    entries: list[history.HistoryEntry] = Field(description="The newest of its history.")


class StoredCopy(BaseModel):
    key: str
    kind: Kind
    title: str | None
    url: str | None
    date: datetime.date | None
    product: str | None
    condition: str | None
    text: str
    start: int
    end: int
    drug: DrugSummary | None = Field(description="The drug that it was opened from.")
    run: str | None
    judgement: str | None
    counted: list[CountedEffect] = Field(description="The effects that it counts for with that drug.")


@page(router, "/drugs/{name}/findings/{effect_id:path}", "finding.html")
def finding(
    effect_id: str,
    reviewed: Latest,
    results: Results,
    filters: Filtered,
    wanted: Wanted,
    page: PageNumber = 1,
) -> FindingPage:
    """A finding with its passages. One that was merged gives the finding that it joined."""
    report, workspace = reviewed.report, results.workspace
    found = reviewed.finding(reviewed.corrections.final(effect_id))
    if found is None:
        raise HTTPException(404, f"This search for {report.drug.name} has no finding by that name.")
    evidence, paging = paged(reviewed.passages(found), page, PASSAGES)
    decided = history.on_finding(reviewed, found)[:ENTRIES]
    runs = (decision.seen.run for decision in decided if decision.seen.reports)
    return FindingPage(
        **dict(report) | {"passages": highlighted(evidence, reviewed, workspace)},
        limits=limits_of(report),
        decided_in=None if evidence else next(filter(workspace.store.runs.get, runs), None),
        finding=without_evidence([found])[0],
        place=_position(found, reviewed, filters, wanted),
        years=list(plots.years(report.findings or [found])),
        paging=paging,
        entries=history.entries(decided, reviewed.history, workspace.store.documents),
    )


@page(router, "/document", "document.html")
def stored_copy(
    key: str, results: Results, start: int = 0, end: int = 0, drug: str = "", run: str | None = None
) -> StoredCopy:
    """A document as it was stored, with one stretch marked."""
    document = results.workspace.store.documents.get([key]).get(key)
    if document is None:
        raise HTTPException(404, "Evidence removed: this document is not in the store.")
    named = results.workspace.resources().catalog.lookup(drug)
    reviewed = results.latest(named.key, run, named.product) if named else None
    start, end = sorted(max(0, min(place, len(document.text))) for place in (start, end))
    return StoredCopy(
        **{name: getattr(document, name) for name in StoredCopy.model_fields if hasattr(document, name)},
        start=start,
        end=end,
        drug=reviewed.report.drug if reviewed else None,
        run=reviewed.report.run if reviewed else None,
        judgement=reviewed.corrections.pages.get(page_of(key)) if reviewed else None,
        counted=reviewed.counted_on([key])[key] if reviewed else [],
    )


def _position(found: Finding, reviewed: Reviewed, filters: Filters, wanted: Sought) -> QueuePosition:
    """A single report is reviewed among its like, however it was reached, unless a decision was asked for."""
    if filters.decision in ("any", "open") and place_of(found, reviewed).where == "single reports":
        filters = replace(filters, among="single")
    findings = queue(reviewed, filters, wanted)
    ids = [each.effect_id for each in findings]
    at = ids.index(found.effect_id) if found.effect_id in ids else None
    upcoming = next_open(findings, at)
    return QueuePosition(
        among=filters.among,
        rank=None if at is None else at + 1,
        of=len(ids),
        open=sum(map(is_open, findings)),
        previous=ids[at - 1] if at else None,
        next=ids[at + 1] if at is not None and at + 1 < len(ids) else None,
        next_open=upcoming.effect_id if upcoming else None,
    )
