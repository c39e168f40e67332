"""Pages from templates. All text is escaped, and no template turns that off."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse

from labelgap.web import formats, plots


def render(
    request: Request, template: str, context: Mapping[str, Any] | None = None, status: int = 200
) -> HTMLResponse:
    common = {"request": request, "user": getattr(request.state, "user", None)}
    return HTMLResponse(_environment().get_template(template).render(common | dict(context or {})), status)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("labelgap.web"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(formats.FILTERS)
    environment.globals.update(formats.GLOBALS, plots=plots)
    return environment
