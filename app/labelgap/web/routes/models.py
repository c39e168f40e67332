"""The Models page: the models in use, the results of retraining, and the documents to judge next."""

import datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field

from labelgap.findings.report import DrugSummary, RankedPassage
from labelgap.models.jobs import JobReport, last_job
from labelgap.models.versions import ModelKind, ModelRepository, ModelVersion
from labelgap.review.doubts import read_doubts
from labelgap.review.evidence import page_of
from labelgap.review.learning import night_in_words, signs
from labelgap.review.results import ResultRepository
from labelgap.review.reviewed import Reviewed
from labelgap.web.dependencies import Results
from labelgap.web.pages import page
from labelgap.web.routes.drugs import HighlightedPassage, highlighted

router = APIRouter()

VERSIONS, FEATURES, SIGNS = 30, 12, 8
# Without a night's choice, this many documents are offered from the searches for the last few drugs.
OFFERED, RECENT_DRUGS = 10, 5
# How long one that was judged keeps its place, so that the list doesn't jump and a slip can be mended.
JUST_JUDGED = datetime.timedelta(minutes=10)


class DocumentToJudge(BaseModel):
    drug: DrugSummary
    run: str
    passage: HighlightedPassage


class ModelsPage(BaseModel):
    last_night: tuple[str, str] = Field(description="Two sentences on what became of the judgements.")
    serving: dict[ModelKind, str]
    endpoint: str | None = Field(description="The language model that serves as second reader, if any.")
    endpoint_note: str | None = Field(description="Why the one that the settings name does not.")
    jobs: list[JobReport] = Field(description="The last report of the nightly job, and of `tune-tagger`.")
    versions: list[ModelVersion] = Field(description="The newest ones, oldest first.")
    features: dict[str, float] = Field(description="The serving network's most significant.")
    signs: list[str] = Field(description="What it looks for in a text, in words, the weightiest first.")
    unsure: list[DocumentToJudge] = Field(description="The documents that the network is least sure of.")


@page(router, "/models", "models.html")
def models(results: Results) -> ModelsPage:
    """The serving models, the retrained versions with their figures, and the documents to judge next."""
    home, resources = results.workspace.settings.home, results.workspace.resources()
    serving = {part: resources.models.name(part) for part in ModelKind}
    return ModelsPage(
        last_night=night_in_words(last_job(home), serving.values(), datetime.datetime.now(datetime.UTC)),
        serving=serving,
        endpoint=resources.endpoint.model if resources.endpoint else None,
        endpoint_note=resources.endpoint_note,
        jobs=[night for part in ModelKind if (night := last_job(home, part))],
        versions=ModelRepository(home).listed()[-VERSIONS:],
        features=dict(list(resources.relevance.significance.items())[:FEATURES]),
        signs=signs(resources.relevance.significance)[:SIGNS],
        unsure=_to_judge(results),
    )


def _to_judge(results: ResultRepository) -> list[DocumentToJudge]:
    """The last night's choice. If none of it awaits a judgement, also the least sure of recent searches."""
    doubts = read_doubts(results.workspace.settings.home)
    chosen = [_offer(d.passage, reviewed, results) for d in doubts if (reviewed := results.latest(d.drug))]
    found = [one for one in chosen if not one.passage.excerpt.removed]
    if any(not one.passage.excerpt.judgement for one in found):
        return found
    taken, unjudged = {one.passage.excerpt.document for one in found}, 0
    for passage, reviewed in _least_sure(results):
        if passage.document not in taken:
            found.append(_offer(passage, reviewed, results))
            unjudged += not found[-1].passage.excerpt.judgement
        if unjudged == OFFERED:
            break
    return found


def _least_sure(results: ResultRepository) -> list[tuple[RankedPassage, Reviewed]]:
    found: list[tuple[RankedPassage, Reviewed]] = []
    recent = results.workspace.store.runs.recent(RECENT_DRUGS)
    since = datetime.datetime.now(datetime.UTC) - JUST_JUDGED
    for reviewed in filter(None, (results.latest(run.drug) for run in recent)):
        just = {page_of(d.document) for d in reviewed.history if d.document and d.created > since}
        done, report = reviewed.corrections.pages.keys() - just, reviewed.original.report
        found += (
            (p, reviewed) for p in (*report.passages, *report.rejected) if page_of(p.document) not in done
        )
    return sorted(found, key=lambda pair: (pair[0].confidence, pair[0].document))


def _offer(passage: RankedPassage, reviewed: Reviewed, results: ResultRepository) -> DocumentToJudge:
    judged = passage.model_copy(
        update={"judgement": reviewed.corrections.pages.get(page_of(passage.document))}
    )
    [shown] = highlighted([judged], reviewed, results.workspace)
    return DocumentToJudge(drug=reviewed.report.drug, run=reviewed.report.run, passage=shown)
