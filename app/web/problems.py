"""labelgap's errors as HTTP replies."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from app.core.errors import BadInput, Busy, LabelgapError, SourcesFailed, StoreError, UnknownDrug

# The first that fits wins.
_STATUSES = ((UnknownDrug, 404), (BadInput, 422), (Busy, 429), (SourcesFailed, 502), (StoreError, 503))


class Problem(BaseModel):
    detail: str
    suggestions: list[str] = []


def documented(**meanings: str) -> dict[int | str, dict[str, Any]]:
    """OpenAPI entries for error replies, from keywords such as `_404="No such run."`."""
    return {int(code[1:]): {"model": Problem, "description": meaning} for code, meaning in meanings.items()}


def install(app: FastAPI) -> None:
    @app.exception_handler(LabelgapError)
    def refused(_request: Request, error: LabelgapError) -> JSONResponse:
        status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)
        suggestions = list(error.suggestions) if isinstance(error, UnknownDrug) else []
        return _reply(status, Problem(detail=str(error), suggestions=suggestions))

    @app.exception_handler(RequestValidationError)
    def malformed(_request: Request, error: RequestValidationError) -> JSONResponse:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in error.errors())
        return _reply(422, Problem(detail=" ".join(faults)))


def _reply(status: int, problem: Problem) -> JSONResponse:
    problem.detail = problem.detail.encode(errors="replace").decode()
    return JSONResponse(problem.model_dump(), status)
