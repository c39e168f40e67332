"""Turn errors into HTTP replies: a page for a browser, and JSON for a program."""

import re
from collections.abc import Mapping, Sequence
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
    UnknownName,
)
from labelgap.web.advice import plainly
from labelgap.web.rendering import render

# The pages' scripts send it, since they show an error's words to the reader as they come.
FROM_A_PAGE = "x-labelgap-page"
_CRASHED = (
    "Something went wrong in labelgap. Try again. If it keeps happening, tell whoever runs this server."
)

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


class NotSearched(HTTPException):
    """A known drug without a stored search. Its page offers to make one."""

    def __init__(self, drug: str, *, offline: bool, running: str | None) -> None:
        super().__init__(404, f"{drug} has not been searched for yet.")
        self.drug, self.offline, self.running = drug, offline, running


def documented(**meanings: str) -> dict[int | str, dict[str, Any]]:
    """OpenAPI entries for error replies, from keywords such as `_404="No such run."`."""
    return {int(code[1:]): {"model": Problem, "description": meaning} for code, meaning in meanings.items()}


def status_of(error: LabelgapError) -> int:
    return next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)


def install(app: FastAPI) -> None:
    @app.exception_handler(LabelgapError)
    def refused(request: Request, error: LabelgapError) -> Response:
        suggestions = list(error.suggestions) if isinstance(error, UnknownName) else []
        return reply(request, status_of(error), str(error), suggestions=suggestions)

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> Response:
        if _wants_page(request) and request.method == "GET":
            return reply(request, 422, "Part of this address is missing or mistyped.")
        word = _in_plain_words if _wants_page(request) or FROM_A_PAGE in request.headers else _with_place
        return reply(request, 422, " ".join(map(word, error.errors())))

    @app.exception_handler(NotSearched)
    def not_searched(request: Request, error: NotSearched) -> Response:
        if _wants_page(request):
            return render(request, "not_searched.html", {"asked": error}, error.status_code)
        return reply(request, error.status_code, error.detail)

    @app.exception_handler(HTTPException)
    def declined(request: Request, error: HTTPException) -> Response:
        response = reply(request, error.status_code, error.detail)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(Exception)
    def crashed(request: Request, _error: Exception) -> Response:
        """The server still logs the error."""
        return reply(request, 500, _CRASHED)


def reply(request: Request, status: int, detail: str, *, suggestions: Sequence[str] = ()) -> Response:
    """A page for a browser, and JSON for a script or a program."""
    problem = Problem(detail=detail.encode(errors="replace").decode(), suggestions=list(suggestions))
    if _wants_page(request):
        return render(request, "problem.html", dict(problem) | {"status": status}, status)
    if FROM_A_PAGE in request.headers:
        problem.detail = plainly(problem.detail).words
    return JSONResponse(problem.model_dump(), status)


def _wants_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "") and not request.scope["path"].startswith("/api/")


def _with_place(fault: Mapping[str, Any]) -> str:
    return f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}."


def _in_plain_words(fault: Mapping[str, Any]) -> str:
    name = next(part for part in reversed(fault["loc"]) if isinstance(part, str)).replace("_", " ")
    if fault["type"] in ("missing", "string_too_short"):
        return f"The {name} must be filled in."
    return f"The {name} cannot be used. {re.sub('^(Input|String)', 'It', fault['msg'])}."
