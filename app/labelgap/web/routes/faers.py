"""A drug's FAERS signals, on a tab of their own."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from labelgap.core.label import Status
from labelgap.findings.report import FaersSignal, FaersSummary
from labelgap.review.faers_wording import faers_basis, why_no_signals
from labelgap.web.dependencies import Latest, PageNumber, Paging, paged
from labelgap.web.pages import page
from labelgap.web.routes.drugs import ROWS, Overview, RunOverview

router = APIRouter()


class SignalsTab(BaseModel):
    overview: Overview
    faers: FaersSummary | None
    basis: str | None = Field(description="What was counted and what it is compared with, as a sentence.")
    paging: Paging
    signals: list[FaersSignal]
    listed: int = Field(description="How many signals the label lists.")
    with_listed: bool
    also_found: list[str] = Field(description="The ids of the signals that are also findings in texts.")
    why_empty: tuple[str, str] | None = Field(description="A heading and a sentence, if there is no signal.")


@page(router, "/drugs/{name}/faers", "faers.html")
def faers_signals(
    overview: RunOverview,
    reviewed: Latest,
    with_listed: Annotated[bool, Query(alias="all", description="Add those that the label lists.")] = False,
    page: PageNumber = 1,
) -> SignalsTab:
    """The reactions beyond the label that FAERS has disproportionately often with the drug."""
    report = reviewed.report
    beyond = [signal for signal in report.faers_signals if signal.status is not Status.LISTED]
    shown, paging = paged(report.faers_signals if with_listed else beyond, page, ROWS)
    return SignalsTab(
        overview=overview,
        faers=report.faers,
        basis=faers_basis(report),
        paging=paging,
        signals=list(shown),
        listed=len(report.faers_signals) - len(beyond),
        with_listed=with_listed,
        also_found=[signal.effect_id for signal in shown if signal.effect_id in reviewed.findings],
        why_empty=None if shown else why_no_signals(report),
    )
