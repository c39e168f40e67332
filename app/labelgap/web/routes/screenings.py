"""`screen` in the browser and over HTTP: a formulary's findings, its classes' grids, and the spreadsheet."""

from asyncio import to_thread
from base64 import b64decode, b64encode
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from pydantic import BaseModel, ConfigDict, Field

from labelgap.core import limits
from labelgap.core.digest import code_version, digest
from labelgap.core.errors import BadInput, Busy
from labelgap.core.progress import Progress
from labelgap.review.asking import wording
from labelgap.review.asking.sheets import screening_sheets, spreadsheet
from labelgap.review.export.formats import MEDIA_TYPES
from labelgap.review.screening import Screening, screen
from labelgap.run.workspace import Workspace
from labelgap.store.caches import Cache
from labelgap.web.access import Reviewer, Viewer
from labelgap.web.dependencies import TheClient
from labelgap.web.jobs import Jobs
from labelgap.web.problems import documented
from labelgap.web.rendering import render
from labelgap.web.routes.asking import PAGE_WAIT_SECONDS, Working, workbook_reply

router = APIRouter(responses=documented(_404="No such screening is kept.", _422="The list cannot be used."))

FINDINGS_SHOWN = 100


class Formulary(BaseModel):
    model_config = ConfigDict(extra="forbid")

    drugs: list[str] = Field(max_length=limits.LIST_ENTRIES, description="Drugs, classes or lines of a list.")
    search: bool = Field(default=False, description="First search online for each drug.")


class Started(BaseModel):
    id: str
    status_url: str


class _Saved(BaseModel):
    """It is kept among the caches, which `forget` clears. Screening the same list again replaces it."""

    # With the first findings only.
    result: Screening
    # In Base64.
    workbook: str


@router.post("/api/screenings", status_code=202)
def start_screening(request: Request, formulary: Formulary, client: TheClient, _user: Reviewer) -> Started:
    """Start to screen a formulary, or join the screening that is doing the same."""
    if not any(map(str.strip, formulary.drugs)):
        raise BadInput("The formulary is empty. Give a drug or a class on each line.")
    key = digest(formulary.model_dump())
    _jobs(request).start_or_join(key, partial(_screen, key, formulary, client.workspace))
    return Started(id=key, status_url=f"/api/screenings/{key}")


@router.post("/screenings", include_in_schema=False)
def screen_from_form(
    request: Request,
    client: TheClient,
    user: Reviewer,
    drugs: Annotated[str, Form()] = "",
    search: Annotated[bool, Form()] = False,
) -> Response:
    started = start_screening(request, Formulary(drugs=[drugs], search=search), client, user)
    return RedirectResponse(f"/screenings/{started.id}", 303)


async def _outcome(request: Request, screening_id: str, client: TheClient, _user: Viewer) -> _Saved | Working:
    job = _jobs(request).get(screening_id)
    if job and not await _jobs(request).collect(screening_id, job, PAGE_WAIT_SECONDS):
        return Working(progress=job.steps)
    is_key = screening_id.isascii() and screening_id.isalnum()
    kept = await to_thread(_saved(client.workspace).get, [screening_id] * is_key, code_version())
    if not kept:
        raise HTTPException(404, "This screening is no longer kept. Screen the formulary again.")
    return kept[screening_id]


Outcome = Annotated[_Saved | Working, Depends(_outcome)]


@router.get(
    "/api/screenings/{screening_id}",
    response_model=Screening,
    responses={202: {"model": Working, "description": "Not ready yet. Ask again."}},
)
def screening(outcome: Outcome) -> Response:
    """A screening, with its first 100 findings. The workbook has them all."""
    if isinstance(outcome, Working):
        return JSONResponse(outcome.model_dump(), 202, {"Retry-After": "1"})
    return Response(outcome.result.model_dump_json(), media_type="application/json")


@router.get("/screenings/{screening_id}", include_in_schema=False)
def screening_page(request: Request, screening_id: str, outcome: Outcome, rows: str = "") -> Response:
    if isinstance(outcome, Working):
        return render(request, "working.html", {"title": "Screening", "steps": outcome.progress}, 202)
    context = {"result": outcome.result, "wording": wording, "every_row": rows == "all"}
    return render(request, "screening.html", context | {"twin": f"/api/screenings/{screening_id}"})


@router.get(
    "/screenings/{screening_id}/export.xlsx",
    response_class=Response,
    responses={200: {"content": {MEDIA_TYPES["xlsx"]: {}}}} | documented(_429="It is not ready yet."),
)
def export_screening(outcome: Outcome) -> Response:
    """Every finding, what could be had on each drug, and a grid for each class."""
    if isinstance(outcome, Working):
        raise Busy("The screening is still going on. Try again when it has ended.")
    return workbook_reply(b64decode(outcome.workbook), f"screening-{outcome.result.created:%Y-%m-%d}")


def _screen(key: str, formulary: Formulary, workspace: Workspace, progress: Progress) -> bool:
    with workspace.store.forgetting.watching():
        result = screen(
            workspace, formulary=formulary.drugs, search=formulary.search, compare=True, progress=progress
        )
        workbook = b64encode(spreadsheet(screening_sheets(result), "xlsx")).decode()
        del result.findings[FINDINGS_SHOWN:]
        _saved(workspace).put({key: _Saved(result=result, workbook=workbook)}, code_version())
    return True


def _saved(workspace: Workspace) -> Cache[_Saved]:
    return workspace.store.cache("screening", _Saved)


def _jobs(request: Request) -> Jobs[bool]:
    jobs: Jobs[bool] = request.app.state.screenings
    return jobs
