"""Render pages from the templates, with the functions that those use for numbers, dates and links."""

import datetime
from collections.abc import Mapping
from functools import cache
from typing import Any
from urllib.parse import quote, urlencode

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse

from labelgap.core.drug import drug_key
from labelgap.findings.report import DrugSummary
from labelgap.review.decisions import FindingChoice, PageChoice, PassageChoice
from labelgap.review.export.citations import cited_date
from labelgap.review.faers_wording import outcomes
from labelgap.review.wording import counted, day, sentence, source_name
from labelgap.web import plots
from labelgap.web.advice import plainly


def render(
    request: Request, template: str, context: Mapping[str, Any] | None = None, status: int = 200
) -> HTMLResponse:
    """Returns a template as an HTML reply. All text is escaped, and no template turns that off."""
    offline = request.app.state.client.workspace.settings.offline
    common = {"request": request, "user": getattr(request.state, "user", None), "server_offline": offline}
    return HTMLResponse(_environment().get_template(template).render(common | dict(context or {})), status)


def number(value: float) -> str:
    return f"{value:,.0f}"


def moment(when: datetime.datetime) -> str:
    return f"{day(when)}, {when:%H:%M} UTC"


def web_link(url: str | None) -> str | None:
    """Returns the URL if it is http or https, and otherwise None: other schemes could run a script."""
    return url if url and url.lower().startswith(("http://", "https://")) else None


def drug_path(drug: DrugSummary) -> str:
    return named_path(drug.name, drug_key(drug.ingredients))


def named_path(name: str, key: str) -> str:
    return f"/drugs/{quote(key if '/' in name else name, safe='')}"


def finding_path(drug: DrugSummary, effect_id: str) -> str:
    return f"{drug_path(drug)}/findings/{quote(effect_id, safe='')}"


def document_path(key: str, start: int | None, end: int | None, drug: str, request: Request) -> str:
    return f"{in_run('/document', request, key=key, start=start, end=end, drug=drug)}#passage"


def in_run(path: str, request: Request, **values: object) -> str:
    """Returns `path` with `values` and the request's `run` as its query, so that links stay in that run."""
    return _address(path, values | {"run": request.query_params.get("run")})


def with_query(path: str, request: Request, **changes: object) -> str:
    """Returns `path` with the request's query and `changes`, so that filters last. None removes a value."""
    return _address(path, {**request.query_params, **changes})


def _address(path: str, values: dict[str, object]) -> str:
    query = urlencode({name: value for name, value in values.items() if value})
    return f"{path}?{query}" if query else path


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("labelgap.web"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    filters = (number, counted, sentence, day, moment, source_name, web_link, drug_path, outcomes, plainly)
    names = (finding_path, document_path, in_run, with_query, FindingChoice, PassageChoice, PageChoice)
    environment.filters.update({each.__name__: each for each in (*filters, cited_date)})
    environment.globals.update({each.__name__: each for each in names}, plots=plots)
    return environment
