"""A drug's findings and history, and what all its tabs share.

Each tab shows the drug's last complete search, or the run that `?run=` names.
"""

import datetime
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from labelgap.core.document import Kind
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
    SourceSummary,
)
from labelgap.findings.request import RunRequest
from labelgap.findings.views import fill
from labelgap.review import history
from labelgap.review.highlights import Segment, segments
from labelgap.review.lookup import Sought, Whereabouts, sought, unreported
from labelgap.review.pages import standing
from labelgap.review.queue import Filters, elsewhere, is_open, next_open, queue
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
    cites_papers: bool = Field(description="A finding beyond the label rests on a paper, so there is RIS.")
    tabs: dict[str, int]


class HighlightedPassage(BaseModel):
    excerpt: Evidence | RankedPassage
    pieces: list[Segment]


class FindingsTab(BaseModel):
    overview: Overview
    filters: Filters
    paging: Paging
    findings: list[Finding] = Field(description="Without their passages, which each finding's page has.")
    reports: list[HighlightedPassage | None] = Field(description="Among single reports: each one's passage.")
    meant: list[str] = Field(description="The effects that the words in `q` were taken to mean.")
    elsewhere: list[Whereabouts] = Field(description="Where else the effect or the decision asked for is.")
    unreported: list[Finding] = Field(
        description="What `q` means and nobody reports, with the label's verdict."
    )
    open: int = Field(description="How many of the filtered findings await a decision.")
    first_open: str | None
    refuted: int
    most_reports: int
    years: list[int]
    lone_serious: list[Finding]
    why_empty: tuple[str, str] | None = Field(description="A heading and a sentence, if there is no finding.")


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
        "singles": len(report.below_floor()),
        "passages": standing(report.passages, report.rejected),
        "rejected": standing(report.rejected, report.passages),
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
        cites_papers=any(
            Kind.PAPER in finding.counts.by_kind and (finding.status is not Status.LISTED or finding.decision)
            for finding in report.every_finding()
        ),
        tabs=tabs,
    )


RunOverview = Annotated[Overview, Depends(_overview)]
Filtered = Annotated[Filters, Depends()]


def _wanted(filters: Filtered, results: Results) -> Sought:
    return sought(filters.q, results.workspace.resources())


Wanted = Annotated[Sought, Depends(_wanted)]


@page(router, "/drugs/{name}", "drug.html")
def drug_findings(
    overview: RunOverview,
    reviewed: Latest,
    results: Results,
    filters: Filtered,
    wanted: Wanted,
    page: PageNumber = 1,
) -> FindingsTab:
    """The findings or the single reports of a drug, filtered and sorted. This never starts a run."""
    report = reviewed.report
    chosen = queue(reviewed, filters, wanted)
    shown, paging = paged(chosen, page, ROWS)
    first = next_open(chosen, None)
    return FindingsTab(
        overview=overview,
        filters=filters,
        paging=paging,
        findings=without_evidence(shown),
        reports=_first_passages(shown, reviewed, results.workspace) if filters.among == "single" else [],
        meant=[effect.name for effect in wanted.meant],
        elsewhere=elsewhere(reviewed, filters, wanted, chosen),
        unreported=unreported(reviewed, wanted),
        open=sum(map(is_open, chosen)),
        first_open=first.effect_id if first else None,
        refuted=len(report.refuted),
        most_reports=max((finding.reports for finding in chosen), default=0),
        years=list(plots.years(chosen)),
        lone_serious=without_evidence(report.lone_serious),
        why_empty=None if overview.tabs["findings"] else why_empty(report),
    )


@page(router, "/drugs/{name}/history", "history.html")
def drug_history(
    overview: RunOverview, reviewed: Latest, results: Results, page: PageNumber = 1
) -> HistoryTab:
    """Every decision and undo, newest first, with what the reviewer saw."""
    shown, paging = paged(reviewed.history[::-1], page, ROWS)
    entries = history.entries(shown, reviewed.history, results.workspace.store.documents)
    return HistoryTab(overview=overview, paging=paging, entries=entries)


def _first_passages(
    findings: Sequence[Finding], reviewed: Reviewed, workspace: Workspace
) -> list[HighlightedPassage | None]:
    passages = iter(highlighted([f.evidence[0] for f in findings if f.evidence], reviewed, workspace))
    return [next(passages) if finding.evidence else None for finding in findings]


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
