"""The page that describes the HTTP API. It is made from the OpenAPI schema, so it has every route."""

from fastapi import APIRouter, Request, Response

from labelgap.web.access import Viewer
from labelgap.web.reference import Reference
from labelgap.web.rendering import render

router = APIRouter()


@router.get("/api", include_in_schema=False)
def api_page(request: Request, user: Viewer) -> Response:
    topics = Reference(request.app.openapi(), str(request.base_url), token=not user.local).topics()
    first = next(route for routes in topics.values() for route in routes)
    return render(request, "api.html", {"topics": topics, "first": first})
