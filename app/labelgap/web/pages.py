"""The `page` decorator, which serves one function's result both as an HTML page and as JSON."""

from collections.abc import Callable
from typing import Annotated, TypeVar, get_type_hints

from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel

from labelgap.web.access import Viewer
from labelgap.web.problems import documented
from labelgap.web.rendering import render, with_query

PageFunction = TypeVar("PageFunction", bound=Callable[..., BaseModel])


def page(
    router: APIRouter, path: str, template: str, twin: str | None = None
) -> Callable[[PageFunction], PageFunction]:
    """Serves what a function returns as a page at `path`, and as JSON at `twin` or else `/api{path}`."""

    def register(content: PageFunction) -> PageFunction:
        def as_page(request: Request, _: Viewer, model: Annotated[BaseModel, Depends(content)]) -> Response:
            address = twin or f"/api{request.url.path}"
            return render(request, template, dict(model) | {"twin": with_query(address, request)})

        def as_json(_: Viewer, model: Annotated[BaseModel, Depends(content)]) -> Response:
            return Response(model.model_dump_json(), media_type="application/json")

        router.get(path, include_in_schema=False)(as_page)
        router.get(
            twin or f"/api{path}",
            name=content.__name__,
            description=content.__doc__,
            response_model=get_type_hints(content)["return"],
            responses=documented(_404="Nothing is stored under this name.", _422="An option cannot be used."),
        )(as_json)
        return content

    return register
