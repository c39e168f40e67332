"""The search page, the names that it suggests, and the page that shows a run's progress."""

import datetime
from contextlib import suppress
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from labelgap.core import limits
from labelgap.core.errors import BadInput, UnknownDrug
from labelgap.drugs.classes import DrugClasses
from labelgap.findings.request import RunRequest, checked_request
from labelgap.review.asking.drug_lists import names_several
from labelgap.run.plan import plan_run
from labelgap.sources.search.engines import EngineOffer, choose_engine, engine_offers, is_undecided
from labelgap.sources.search.table import available_sources, web_engines
from labelgap.store.documents import IMPORTED
from labelgap.store.runs import Run, RunStatus
from labelgap.web import problems
from labelgap.web.access import Reviewer, Viewer
from labelgap.web.dependencies import Queue, Results
from labelgap.web.pages import page
from labelgap.web.rendering import named_path, render
from labelgap.web.routes.asking import question_path
from labelgap.web.routes.runs import RunState, run_state, stored_run

router = APIRouter()

RECENT_DRUGS = 30
SUGGESTIONS = 8

TypedText = Annotated[str, Query(max_length=limits.NAME_CHARACTERS)]


class RecentSearch(BaseModel):
    name: str
    drug: str
    url: str
    # Null while the run is going.
    finished: datetime.datetime | None


class SearchPage(BaseModel):
    sources: list[str]
    offline: bool
    most_pages: int = limits.HITS_PER_SOURCE
    engines: list[EngineOffer] = Field(description="The web search engines that can be set up.")
    engines_on: list[str]
    engine_undecided: bool = Field(description="No engine is set up, and nobody has declined one.")
    recent: list[RecentSearch]


class SearchForm(BaseModel):
    drug: str = ""
    effect: str = ""
    source: list[str] = []
    pages: int | None = None
    offline: bool = False

    def request(self) -> RunRequest:
        sources = () if self.offline else self.source
        return checked_request(drug=self.drug, sources=sources, pages=self.pages, offline=self.offline)


class RunPage(BaseModel):
    run: RunState
    asked: RunRequest
    result_url: str


@page(router, "/", "search.html", twin="/api/drugs")
def searched_drugs(results: Results) -> SearchPage:
    """The sources that can be searched, and the drugs that were searched for last."""
    settings = results.workspace.settings
    return SearchPage(
        sources=[] if settings.offline else [*available_sources(settings), IMPORTED],
        offline=settings.offline,
        engines=[] if settings.offline else engine_offers(),
        engines_on=web_engines(settings),
        engine_undecided=is_undecided(settings),
        recent=[_recent_search(run) for run in results.workspace.store.runs.recent(RECENT_DRUGS)],
    )


@router.get("/drugs", include_in_schema=False)
def open_stored(drug: str, results: Results, _user: Viewer, effect: str = "") -> Response:
    """Redirects to a drug's page. It is the search box of users who may not start runs."""
    if effect.strip() or names_several(drug, results.workspace.resources()):
        return RedirectResponse(question_path(drug, effect, offline=False), 303)
    found = results.workspace.resources().catalog.resolve(drug)
    return RedirectResponse(named_path(found.name, found.key), 303)


@router.post("/web-search", include_in_schema=False)
def set_engine(
    request: Request,
    results: Results,
    user: Reviewer,
    engine: Annotated[str, Form()] = "",
    answer: Annotated[str, Form()] = "",
) -> Response:
    """With accounts it is left to the operator, since the server would call any address that it is given."""
    if not user.local:
        raise HTTPException(403, "Only whoever runs this server can set up web search.")
    workspace = results.workspace
    try:
        workspace.reload_settings(choose_engine(workspace.settings, engine, answer))
    except BadInput as error:
        refused = {"engine_error": str(error), "engine_choice": engine}
        return render(
            request, "search.html", dict(searched_drugs(results)) | refused, problems.status_of(error)
        )
    return RedirectResponse("/", 303)


@router.post("/runs", include_in_schema=False)
def search(form: Annotated[SearchForm, Form()], results: Results, queue: Queue, _user: Reviewer) -> Response:
    if form.effect.strip() or names_several(form.drug, results.workspace.resources()):
        offline = form.offline or form.source == [IMPORTED]
        return RedirectResponse(question_path(form.drug, form.effect, offline=offline), 303)
    try:
        plan = results.runner.plan(form.request())
    except BadInput:
        # Shown under an address of its own, since Back cannot return to the reply to a form.
        query = urlencode(form.model_dump(exclude_defaults=True), doseq=True)
        return RedirectResponse(f"/search?{query}", 303)
    if fresh := results.runner.fresh(plan):
        queue.runs.bring_forward(fresh.run)
        return RedirectResponse(_result_url(stored_run(fresh.run, queue), queue), 303)
    return RedirectResponse(f"/runs/{queue.start_or_join(plan)}", 303)


@router.get("/search", include_in_schema=False)
def refused_search(
    request: Request, form: Annotated[SearchForm, Query()], results: Results, _user: Viewer
) -> Response:
    """The search page as it was filled in, with what is wrong with it."""
    context = dict(searched_drugs(results)) | {"form": form}
    try:
        plan_run(results.workspace, form.request())
    except BadInput as error:
        suggestions = error.suggestions if isinstance(error, UnknownDrug) else ()
        context |= {"error": str(error), "suggestions": suggestions}
        return render(request, "search.html", context, problems.status_of(error))
    return render(request, "search.html", context)


@router.post("/runs/prepare", include_in_schema=False, status_code=204)
def prepare(form: Annotated[SearchForm, Form()], results: Results, _user: Reviewer) -> None:
    """Downloads what a search needs before it can start. The page asks first, so that it can offer Cancel."""
    with suppress(BadInput):
        results.runner.plan(form.request())


@router.post("/runs/{run_id}/again/prepare", include_in_schema=False, status_code=204)
def prepare_again(run_id: str, queue: Queue, _user: Reviewer) -> None:
    with suppress(BadInput):
        queue.runner.plan(_asked(stored_run(run_id, queue)))


@router.post("/runs/{run_id}/again", include_in_schema=False)
def search_again(run_id: str, queue: Queue, _user: Reviewer) -> Response:
    plan = queue.runner.plan(_asked(stored_run(run_id, queue)))
    return RedirectResponse(f"/runs/{queue.start_or_join(plan)}", 303)


@page(router, "/runs/{run_id}", "run.html", twin="/api/runs/{run_id}/progress")
def run_progress(request: Request, run_id: str, queue: Queue) -> RunPage:
    """How far a run is, without its result."""
    run = stored_run(run_id, queue)
    asked = _asked(run)
    return RunPage(run=run_state(run, request), asked=asked, result_url=_result_url(run, queue))


@router.get("/api/names/drugs", responses=problems.documented(_422="The text is too long."))
def suggest_drugs(q: TypedText, results: Results, _user: Viewer, classes: bool = False) -> list[str]:
    """Drug names that start like this, or are spelled nearly so. With `classes`, classes too."""
    catalog = results.workspace.resources().catalog
    found = DrugClasses(catalog).suggest(q) if classes else []
    return [*catalog.suggest(q)[: SUGGESTIONS - len(found)], *found]


@router.get("/api/names/effects", responses=problems.documented(_422="The text is too long."))
def suggest_effects(q: TypedText, results: Results, _user: Viewer) -> list[str]:
    """Effects with these letters in their name or in one of their wordings."""
    typed, vocabulary = q.strip().lower(), results.workspace.resources().vocabulary
    names = {
        vocabulary.base(vocabulary.effect(concept.id)).name
        for concept in vocabulary.concepts.values()
        if "vague" not in concept.flags and typed in " ".join((concept.name, *concept.wordings)).lower()
    }
    ranked = sorted(names, key=lambda n: (not n.lower().startswith(typed), typed not in n.lower(), len(n), n))
    return ranked[:SUGGESTIONS] if typed else []


def _result_url(run: Run, queue: Queue) -> str:
    """The drug's page if it shows this run, and otherwise that page with `?run=`."""
    path, shown = named_path(_asked(run).drug, run.drug), queue.runs.shown_for(run.drug)
    return path if shown and shown.id == run.id else f"{path}?run={run.id}"


def _asked(run: Run) -> RunRequest:
    return RunRequest.model_validate_json(run.request)


def _recent_search(run: Run) -> RecentSearch:
    name = _asked(run).drug
    if run.status is RunStatus.RUNNING:
        return RecentSearch(name=name, drug=run.drug, url=f"/runs/{run.id}", finished=None)
    finished = datetime.datetime.fromtimestamp(int(run.finished or 0), datetime.UTC)
    return RecentSearch(name=name, drug=run.drug, url=named_path(name, run.drug), finished=finished)
