"""Turn errors into HTTP replies: a page for a browser, and JSON for a program."""

from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from labelgap.core.errors import (
    BadInput,
    Busy,
    LabelgapError,
    ServiceError,
    SourcesFailed,
    StoreError,
    UnknownDrug,
)
from labelgap.web.rendering import render

# The first that fits wins.
_STATUSES = (
    (UnknownDrug, 404),
    (BadInput, 422),
    (Busy, 429),
    (SourcesFailed, 502),
    (ServiceError, 502),
    (StoreError, 503),
)


class Problem(BaseModel):
    detail: str
    suggestions: list[str] = []


def documented(**meanings: str) -> dict[int | str, dict[str, Any]]:
    """OpenAPI entries for error replies, from keywords such as `_404="No such run."`."""
    return {int(code[1:]): {"model": Problem, "description": meaning} for code, meaning in meanings.items()}


def status_of(error: LabelgapError) -> int:
    return next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)


def install(app: FastAPI) -> None:
    @app.exception_handler(LabelgapError)
    def refused(request: Request, error: LabelgapError) -> Response:
        suggestions = list(error.suggestions) if isinstance(error, UnknownDrug) else []
        return _reply(request, status_of(error), Problem(detail=str(error), suggestions=suggestions))

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> Response:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in error.errors())
        return _reply(request, 422, Problem(detail=" ".join(faults)))

    @app.exception_handler(HTTPException)
    def declined(request: Request, error: HTTPException) -> Response:
        reply = _reply(request, error.status_code, Problem(detail=error.detail))
        reply.headers.update(error.headers or {})
        return reply


def _reply(request: Request, status: int, problem: Problem) -> Response:
    problem.detail = problem.detail.encode(errors="replace").decode()
    if "text/html" in request.headers.get("accept", "") and not request.url.path.startswith("/api/"):
        return render(request, "problem.html", dict(problem) | {"status": status}, status)
    return JSONResponse(problem.model_dump(), status)
