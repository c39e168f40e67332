"""A drug's page and its tabs, which show its last complete search or the run that `?run=` names."""

import datetime
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from labelgap.core.drug import drug_key
from labelgap.core.label import Status
from labelgap.findings.report import (
    BackgroundSummary,
    DocumentCounts,
    DrugSummary,
    Evidence,
    Finding,
    LabelSummary,
    RankedPassage,
    SetAside,
    SourceSummary,
)
from labelgap.findings.request import RunRequest
from labelgap.findings.views import fill
from labelgap.review import history
from labelgap.review.highlights import Segment, segments
from labelgap.review.queue import Filters, is_open, next_open, queue
from labelgap.review.reviewed import Reviewed
from labelgap.review.wording import limits_of, why_empty
from labelgap.run.workspace import Workspace
from labelgap.store.runs import Coverage
from labelgap.web import plots
from labelgap.web.dependencies import Latest, PageNumber, Paging, Results, paged
from labelgap.web.pages import page

router = APIRouter()

ROWS = 50
PASSAGES = 20


class Overview(BaseModel):
    """The run's sources, labels and limits, shown at the top of every tab."""

    run: str
    created: datetime.datetime
    request: RunRequest
    drug: DrugSummary
    labels: list[LabelSummary]
    sources: list[SourceSummary]
    documents: DocumentCounts
    background: BackgroundSummary | None
    notes: list[str]
    narrowed: list[str]
    incomplete: list[str]
    cut: list[str]
    limits: list[str] = Field(description="Those three as sentences.")
    own_page: bool = Field(description="This is the run that the drug's own address shows.")
    later_run: str | None = Field(description="A later search that is incomplete, and so is not shown here.")
    outdated: bool = Field(description="Documents, labels or models have changed since the run.")
    watched: bool
    tabs: dict[str, int]


class HighlightedPassage(BaseModel):
    excerpt: Evidence | RankedPassage
    pieces: list[Segment]


class FindingsTab(BaseModel):
    overview: Overview
    filters: Filters
    paging: Paging
    findings: list[Finding] = Field(description="Without their passages, which each finding's page has.")
    open: int = Field(description="How many of the filtered findings await a decision.")
    first_open: str | None
    refuted: int
    most_reports: int
    years: list[int]
    lone_serious: list[Finding]
    why_empty: tuple[str, str] | None = Field(description="A heading and a sentence, if there is no finding.")


class PassagesTab(BaseModel):
    overview: Overview
    passages: list[HighlightedPassage]


class SetAsideTab(BaseModel):
    overview: Overview
    reasons: dict[str, int] = Field(description="Effects per reason.")
    reason: str
    paging: Paging
    entries: list[SetAside]
    passages: list[list[HighlightedPassage]] = Field(description="A few for each entry.")


class HistoryTab(BaseModel):
    overview: Overview
    paging: Paging
    entries: list[history.HistoryEntry]


def _overview(reviewed: Latest, results: Results) -> Overview:
    report, store, resources = reviewed.report, results.workspace.store, results.workspace.resources()
    key = drug_key(report.drug.ingredients)
    drug = resources.catalog.lookup(report.drug.name)
    tabs = {
        "findings": sum(finding.status is not Status.LISTED for finding in report.findings),
        "faers": sum(signal.status is not Status.LISTED for signal in report.faers_signals),
        "passages": len(report.passages),
        "rejected": len(report.rejected),
        "history": len(reviewed.history),
    }
    product = drug.product if drug else None
    shown, later = store.runs.shown_for(key, product), store.runs.latest_on(key, Coverage.INCOMPLETE, product)
    own_page = shown is not None and shown.id == report.run
    return Overview(
        **dict(report),
        narrowed=report.narrowed,
        incomplete=report.incomplete,
        cut=report.cut,
        limits=limits_of(report),
        own_page=own_page,
        later_run=later.id if own_page and later and later.id != report.run else None,
        outdated=results.is_outdated(report),
        watched=store.watches.has(key),
        tabs=tabs,
    )


RunOverview = Annotated[Overview, Depends(_overview)]
Filtered = Annotated[Filters, Depends()]


@page(router, "/drugs/{name}", "drug.html")
def drug_findings(
    overview: RunOverview, reviewed: Latest, filters: Filtered, page: PageNumber = 1
) -> FindingsTab:
    """The findings of a drug, filtered and sorted. This never starts a run."""
    report = reviewed.report
    chosen = queue(reviewed, filters)
    shown, paging = paged(chosen, page, ROWS)
    first = next_open(chosen, None)
    return FindingsTab(
        overview=overview,
        filters=filters,
        paging=paging,
        findings=without_evidence(shown),
        open=sum(map(is_open, chosen)),
        first_open=first.effect_id if first else None,
        refuted=len(report.refuted),
        most_reports=max((finding.reports for finding in chosen), default=0),
        years=list(plots.years(chosen)),
        lone_serious=without_evidence(report.lone_serious),
        why_empty=None if overview.tabs["findings"] else why_empty(report),
    )


@page(router, "/drugs/{name}/passages", "passages.html")
def ranked_passages(overview: RunOverview, reviewed: Latest, results: Results) -> PassagesTab:
    """The weightiest passages of the relevant documents."""
    passages = highlighted(reviewed.report.passages, reviewed, results.workspace)
    return PassagesTab(overview=overview, passages=passages)


@page(router, "/drugs/{name}/rejected", "rejected.html")
def rejected_pages(overview: RunOverview, reviewed: Latest, results: Results) -> PassagesTab:
    """The rejected documents that came closest."""
    passages = highlighted(reviewed.report.rejected, reviewed, results.workspace)
    return PassagesTab(overview=overview, passages=passages)


@page(router, "/drugs/{name}/set-aside", "set_aside.html")
def set_aside(
    overview: RunOverview, reviewed: Latest, results: Results, reason: str = "", page: PageNumber = 1
) -> SetAsideTab:
    """What was kept out of the ranking, for one reason at a time."""
    by_reason: dict[str, list[SetAside]] = {}
    for entry in (*reviewed.report.groups, *reviewed.report.set_aside):
        heading = "circumstances" if entry.reason == entry.effect else entry.reason
        by_reason.setdefault(heading, []).append(entry)
    reason = reason if reason in by_reason else next(iter(by_reason), "")
    shown, paging = paged(by_reason.get(reason, []), page, PASSAGES)
    return SetAsideTab(
        overview=overview,
        reasons={name: len(entries) for name, entries in by_reason.items()},
        reason=reason,
        paging=paging,
        entries=[entry.model_copy(update={"evidence": []}) for entry in shown],
        passages=[highlighted(entry.evidence[:3], reviewed, results.workspace) for entry in shown],
    )


@page(router, "/drugs/{name}/history", "history.html")
def drug_history(
    overview: RunOverview, reviewed: Latest, results: Results, page: PageNumber = 1
) -> HistoryTab:
    """Every decision and undo, newest first, with what the reviewer saw."""
    shown, paging = paged(reviewed.history[::-1], page, ROWS)
    entries = history.entries(shown, reviewed.history, results.workspace.store.documents)
    return HistoryTab(overview=overview, paging=paging, entries=entries)


def without_evidence(findings: Sequence[Finding]) -> list[Finding]:
    return [finding.model_copy(update={"evidence": []}) for finding in findings]


def highlighted(
    excerpts: Sequence[Evidence | RankedPassage], reviewed: Reviewed, workspace: Workspace
) -> list[HighlightedPassage]:
    """Returns the excerpts with their text filled in from the store and split for highlighting."""
    copies = [excerpt.model_copy() for excerpt in excerpts]
    fill(list(copies), workspace.store.documents)
    finder, key = workspace.resources().readers.finder, drug_key(reviewed.report.drug.ingredients)
    return [
        HighlightedPassage(excerpt=excerpt, pieces=segments(excerpt, key, finder, reviewed.original))
        for excerpt in copies
    ]
