"""`find` over HTTP: ask for a drug's findings, and start, follow or cancel a run."""

import datetime
from asyncio import to_thread
from functools import lru_cache
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from pydantic import BaseModel

from labelgap.api.client import Client
from labelgap.core import limits
from labelgap.core.document import Reporter
from labelgap.core.drug import drug_key
from labelgap.core.progress import FAILED
from labelgap.findings.report import Report
from labelgap.findings.request import RunRequest, checked_request
from labelgap.findings.views import Order, View
from labelgap.review.results import REPORTS_KEPT
from labelgap.run.plan import plan_run
from labelgap.store.runs import CANCELLED, Run, RunStatus
from labelgap.web.access import ONLY_A_READER, Reviewer, Viewer
from labelgap.web.dependencies import Queue, TheClient
from labelgap.web.guard import is_cross_site
from labelgap.web.problems import documented

router = APIRouter()

_OUTDATED = "This stored result is out of date. Only a reviewer can start a new run."
_RUN_PROBLEMS = documented(
    _403="A reader, or another site's page, asked for a run.",
    _404="The name is unknown. `suggestions` holds near ones.",
    _422="An option cannot be used.",
    _429="Too many runs are waiting.",
)


class Step(BaseModel):
    done: int
    total: int | None
    failed: bool

    @property
    def ended(self) -> bool:
        return self.failed or self.done == self.total


class RunState(BaseModel):
    id: str
    status: RunStatus
    status_url: str
    progress: dict[str, Step]
    error: str | None
    cancelled: bool
    result: Report | None = None


async def _view(
    listed: Annotated[bool, Query(alias="all", description="Add the effects that the label lists.")] = False,
    sort: Order = Order.SCORE,
    evidence: Annotated[int, Query(ge=0, description="Passages per finding.")] = View().evidence,
    set_aside: Annotated[bool, Query(description="Add passages to what was set aside.")] = False,
) -> View:
    return View(listed, sort, evidence, set_aside)


async def _asked(
    name: str,
    offline: bool = False,
    source: Annotated[list[str] | None, Query()] = None,
    pages: Annotated[int | None, Query(ge=1, le=limits.HITS_PER_SOURCE)] = None,
    route: str | None = None,
    before: datetime.date | None = None,
    reporter: Annotated[list[Reporter] | None, Query()] = None,
    min_reports: Annotated[int, Query(ge=1)] = 2,
) -> RunRequest:
    return checked_request(
        drug=name,
        offline=offline,
        sources=source or (),
        pages=pages,
        route=route,
        before=before,
        reporters=reporter or (),
        min_reports=min_reports,
    )


Viewed = Annotated[View, Depends(_view)]


@router.get(
    "/api/drugs/{name:path}/unrecognized",
    response_model=Report,
    responses={202: {"model": RunState, "description": "Still running. Ask `status_url`."}}
    | _RUN_PROBLEMS
    | documented(_502="No source could be reached, or the second reader's endpoint failed."),
)
async def unrecognized(
    request: Request,
    asked: Annotated[RunRequest, Depends(_asked)],
    view: Viewed,
    queue: Queue,
    user: Viewer,
) -> Response:
    """A drug's findings, from a fresh stored run or else from a new one."""
    runner, cross_site = queue.runner, is_cross_site(request.headers)
    may_run = user.can_review and not cross_site
    # Planning may download the FDA's files, and whoever may not start a run must not set even that off.
    plan = await (to_thread(runner.plan, asked) if may_run else to_thread(plan_run, runner.workspace, asked))
    report = await to_thread(runner.fresh, plan)
    notes: tuple[str, ...] = ()
    if report is None and not user.can_review:
        report, notes = await to_thread(runner.last, plan), (_OUTDATED,)
    if report is None:
        if not may_run:
            raise HTTPException(403, "Another site may not start a run." if cross_site else ONLY_A_READER)
        run_id = await to_thread(queue.start_or_join, plan, refresh=False)
        run = await queue.wait(run_id, runner.workspace.settings.wait_seconds)
        if run.status is RunStatus.RUNNING:
            return _accepted(run, request)
        report = await to_thread(runner.outcome, run)
    body = await to_thread(request.app.state.bodies.of, report, view, notes)
    return Response(body, media_type="application/json")


@router.post("/api/runs", status_code=202, response_model=RunState, responses=_RUN_PROBLEMS)
def start_run(request: Request, asked: RunRequest, queue: Queue, _user: Reviewer) -> Response:
    """Start a new run, or join one that is doing the same."""
    run = queue.runs.get(queue.start_or_join(queue.runner.plan(asked)))
    assert run
    return _accepted(run, request)


@router.get("/api/runs/{run_id}", responses=documented(_404="There is no such run.", _422="A bad option."))
def run_status(
    request: Request, run_id: str, view: Viewed, queue: Queue, client: TheClient, _user: Viewer
) -> RunState:
    """How far a run is, and its result once it is done."""
    run = stored_run(run_id, queue)
    state = run_state(run, request)
    if run.status is RunStatus.DONE:
        state.result = client.shown(client.results.over(queue.runner.outcome(run)), view)
    return state


@router.post("/api/runs/{run_id}/cancel", responses=documented(_404="There is no such run."))
def cancel_run(request: Request, run_id: str, queue: Queue, _user: Reviewer) -> RunState:
    """Stop a run, for everyone who waits for it. One that has ended stays as it is."""
    queue.runs.cancel(run_id)
    return run_state(stored_run(run_id, queue), request)


def stored_run(run_id: str, queue: Queue) -> Run:
    run = queue.runs.get(run_id)
    if run is None:
        raise HTTPException(404, "There is no such run.")
    return run


def _accepted(run: Run, request: Request) -> Response:
    state = run_state(run, request)
    return Response(state.model_dump_json(), 202, {"Location": state.status_url}, "application/json")


def run_state(run: Run, request: Request) -> RunState:
    # The query goes along, so that the result is shown as it was first asked for.
    url = request.url_for("run_status", run_id=run.id).replace(query=request.url.query)
    progress = {
        step: Step(done=max(done, 0), total=total, failed=done == FAILED)
        for step, (done, total) in run.progress.items()
    }
    return RunState(
        id=run.id,
        status=run.status,
        status_url=str(url),
        progress=progress,
        error=run.error,
        cancelled=run.error_kind == CANCELLED,
    )


class Bodies:
    """Keeps a run's JSON until the next decision on its drug. Erasing a document gives its runs new ids."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._store = client.workspace.store
        self._kept = lru_cache(maxsize=REPORTS_KEPT)(self._make)

    def of(self, report: Report, view: View, notes: tuple[str, ...]) -> bytes:
        newest_decision = self._store.decisions.newest_id(drug_key(report.drug.ingredients))
        return self._kept(report.run, newest_decision, view, notes)

    def _make(self, run_id: str, _newest_decision: int, view: View, notes: tuple[str, ...]) -> bytes:
        run = self._store.runs.get(run_id)
        assert run
        results = self._client.results
        report = self._client.shown(results.over(results.runner.outcome(run)), view)
        report.notes = [*notes, *report.notes]
        return report.model_dump_json().encode()
