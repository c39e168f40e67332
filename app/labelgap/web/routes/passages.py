"""A drug's tabs of texts: the pages that were kept and rejected, and the passages that were set aside."""

from collections.abc import Sequence

from fastapi import APIRouter
from pydantic import BaseModel, Field

from labelgap.findings.further import evidence_at
from labelgap.findings.report import Evidence, Place, RankedPassage, SetAside
from labelgap.findings.views import PAGES_IN_A_VIEW
from labelgap.review.lookup import heading_of
from labelgap.review.pages import pages_of_tab
from labelgap.review.reviewed import CountedEffect, Reviewed
from labelgap.run.workspace import Workspace
from labelgap.web.dependencies import Latest, PageNumber, Paging, Results, paged
from labelgap.web.pages import page
from labelgap.web.routes.drugs import PASSAGES, HighlightedPassage, Overview, RunOverview, highlighted

router = APIRouter()

PASSAGES_IN_A_FOLD = 3

_COUNTS_FOR = Field(description="By document: the effects that its page counts for.")


class PassagesTab(BaseModel):
    overview: Overview
    paging: Paging
    passages: list[HighlightedPassage]
    counted: dict[str, list[CountedEffect]] = _COUNTS_FOR
    partial: bool = Field(description="The run was stored with only its first pages.")


class SetAsideTab(BaseModel):
    overview: Overview
    reasons: dict[str, int] = Field(description="Effects per reason.")
    reason: str
    one_effect: bool = Field(
        description="Then `paging` is of that effect's passages, and not of the effects."
    )
    paging: Paging
    entries: list[SetAside]
    passages: list[list[HighlightedPassage]] = Field(description="For each entry.")
    counted: dict[str, list[CountedEffect]] = _COUNTS_FOR


@page(router, "/drugs/{name}/passages", "passages.html")
def ranked_passages(
    overview: RunOverview, reviewed: Latest, results: Results, page: PageNumber = 1
) -> PassagesTab:
    """The weightiest passage of each relevant document."""
    pages = pages_of_tab(reviewed.report.passages, reviewed.report.rejected)
    return _pages_tab(pages, page, overview, reviewed, results.workspace)


@page(router, "/drugs/{name}/rejected", "rejected.html")
def rejected_pages(
    overview: RunOverview, reviewed: Latest, results: Results, page: PageNumber = 1
) -> PassagesTab:
    """The rejected documents, those that came closest first."""
    pages = pages_of_tab(reviewed.report.rejected, reviewed.report.passages)
    return _pages_tab(pages, page, overview, reviewed, results.workspace)


@page(router, "/drugs/{name}/set-aside", "set_aside.html")
def set_aside(
    overview: RunOverview,
    reviewed: Latest,
    results: Results,
    reason: str = "",
    effect: str = "",
    page: PageNumber = 1,
) -> SetAsideTab:
    """What was kept out of the ranking for one reason. With `effect`, an effect's id, all its passages."""
    by_reason: dict[str, list[SetAside]] = {}
    for entry in (*reviewed.report.groups, *reviewed.report.set_aside):
        by_reason.setdefault(heading_of(entry), []).append(entry)
    reason = reason if reason in by_reason else next(iter(by_reason), "")
    entries: Sequence[SetAside] = sorted(by_reason.get(reason, []), key=_known_and_common_first)
    if chosen := next((entry for entry in entries if entry.effect_id == effect), None):
        every: list[Evidence | Place] = [*chosen.evidence, *chosen.further]
        places, paging = paged(every, page, PASSAGES)
        entries, evidence = [chosen], [_as_evidence(places, chosen, results.workspace)]
    else:
        entries, paging = paged(entries, page, PASSAGES)
        evidence = [entry.evidence[:PASSAGES_IN_A_FOLD] for entry in entries]
    return SetAsideTab(
        overview=overview,
        reasons={name: len(each) for name, each in by_reason.items()},
        reason=reason,
        one_effect=chosen is not None,
        paging=paging,
        entries=[entry.model_copy(update={"evidence": [], "further": []}) for entry in entries],
        passages=[highlighted(each, reviewed, results.workspace) for each in evidence],
        counted=reviewed.counted_on(report.document for each in evidence for report in each),
    )


def _pages_tab(
    pages: Sequence[RankedPassage], page: int, overview: Overview, reviewed: Reviewed, workspace: Workspace
) -> PassagesTab:
    shown, paging = paged(pages, page, PASSAGES)
    report = reviewed.report
    stored = len(report.passages) + len(report.rejected)
    return PassagesTab(
        overview=overview,
        paging=paging,
        passages=highlighted(shown, reviewed, workspace),
        counted=reviewed.counted_on(each.document for each in shown),
        partial=paging.total >= PAGES_IN_A_VIEW
        and stored <= 2 * PAGES_IN_A_VIEW
        and stored < report.documents.independent,
    )


def _known_and_common_first(entry: SetAside) -> tuple[int, bool]:
    return -entry.documents, entry.effect_id.startswith("words:")


def _as_evidence(places: Sequence[Evidence | Place], entry: SetAside, workspace: Workspace) -> list[Evidence]:
    stored = workspace.store.documents.get([place.document for place in places if isinstance(place, Place)])
    return [
        evidence_at(place, stored[place.document], entry.effect) if isinstance(place, Place) else place
        for place in places
        if place.document in stored or not isinstance(place, Place)
    ]
