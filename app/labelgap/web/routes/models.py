"""The Models page: the models in use, the results of retraining, and the documents to judge next."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from labelgap.findings.report import DrugSummary
from labelgap.models.jobs import JobReport, last_job
from labelgap.models.versions import ModelKind, ModelRepository, ModelVersion
from labelgap.review.doubts import read_doubts
from labelgap.review.evidence import page_of
from labelgap.review.results import ResultRepository
from labelgap.web.dependencies import Results
from labelgap.web.pages import page
from labelgap.web.routes.drugs import HighlightedPassage, highlighted

router = APIRouter()

VERSIONS, FEATURES = 30, 12


class DocumentToJudge(BaseModel):
    drug: DrugSummary
    run: str
    passage: HighlightedPassage


class ModelsPage(BaseModel):
    serving: dict[ModelKind, str]
    endpoint: str | None = Field(description="The language model that serves as second reader, if any.")
    endpoint_note: str | None = Field(description="Why the one that the settings name does not.")
    jobs: list[JobReport] = Field(description="The last report of the nightly job, and of `tune-tagger`.")
    versions: list[ModelVersion] = Field(description="The newest ones, oldest first.")
    features: dict[str, float] = Field(description="The serving network's most significant.")
    unsure: list[DocumentToJudge] = Field(description="The documents that the network is least sure of.")


@page(router, "/models", "models.html")
def models(results: Results) -> ModelsPage:
    """The serving models, the retrained versions with their figures, and the documents to judge next."""
    home, resources = results.workspace.settings.home, results.workspace.resources()
    return ModelsPage(
        serving={part: resources.models.name(part) for part in ModelKind},
        endpoint=resources.endpoint.model if resources.endpoint else None,
        endpoint_note=resources.endpoint_note,
        jobs=[night for part in ModelKind if (night := last_job(home, part))],
        versions=ModelRepository(home).listed()[-VERSIONS:],
        features=dict(list(resources.relevance.significance.items())[:FEATURES]),
        unsure=_to_judge(results),
    )


def _to_judge(results: ResultRepository) -> list[DocumentToJudge]:
    found = []
    for doubt in read_doubts(results.workspace.settings.home):
        if reviewed := results.latest(doubt.drug):
            doubt.passage.judgement = reviewed.corrections.pages.get(page_of(doubt.passage.document))
            [passage] = highlighted([doubt.passage], reviewed, results.workspace)
            found.append(DocumentToJudge(drug=reviewed.report.drug, run=reviewed.report.run, passage=passage))
    return [one for one in found if not one.passage.excerpt.removed]
