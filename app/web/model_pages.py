"""The Models page: what serves, how retraining has gone, and what to judge next."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from app.discovery.report import DrugSummary
from app.models.nights import Night, last_night
from app.models.versions import Part, Version, Versions
from app.review.anchors import page_of
from app.review.desk import Desk
from app.review.doubts import read_doubts
from app.web.passages import Passage, highlighted
from app.web.shared import TheDesk
from app.web.twins import page

router = APIRouter()

VERSIONS, FEATURES = 30, 12


class ToJudge(BaseModel):
    drug: DrugSummary
    run: str
    passage: Passage


class Models(BaseModel):
    serving: dict[Part, str]
    jobs: list[Night] = Field(description="The last report of the nightly job, and of `tune-tagger`.")
    versions: list[Version] = Field(description="The newest ones, oldest first.")
    features: dict[str, float] = Field(description="The serving network's most significant.")
    unsure: list[ToJudge] = Field(description="The documents that the network is least sure of.")


@page(router, "/models", "models.html")
def models(desk: TheDesk) -> Models:
    """The serving models, the retrained versions with their figures, and the documents to judge next."""
    home, toolkit = desk.workspace.settings.home, desk.workspace.toolkit()
    return Models(
        serving={part: toolkit.models.name(part) for part in Part},
        jobs=[night for part in Part if (night := last_night(home, part))],
        versions=Versions(home).listed()[-VERSIONS:],
        features=dict(list(toolkit.relevance.significance.items())[:FEATURES]),
        unsure=_to_judge(desk),
    )


def _to_judge(desk: Desk) -> list[ToJudge]:
    found = []
    for doubt in read_doubts(desk.workspace.settings.home):
        if reviewed := desk.latest(doubt.drug):
            doubt.passage.judgement = reviewed.corrections.pages.get(page_of(doubt.passage.document))
            [passage] = highlighted([doubt.passage], reviewed, desk.workspace)
            found.append(ToJudge(drug=reviewed.report.drug, run=reviewed.report.run, passage=passage))
    return [one for one in found if not one.passage.excerpt.removed]
