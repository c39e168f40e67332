"""How templates write numbers, dates, names and addresses."""

import datetime
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request

from labelgap.core.drug import drug_key
from labelgap.findings.report import DrugSummary
from labelgap.review.decisions import FindingChoice, PageChoice, PassageChoice
from labelgap.review.wording import counted
from labelgap.sources.search.table import SOURCES, URL

_OTHER_SOURCES = {"imported": "Your files", URL: "Named pages"}


def number(value: float) -> str:
    return f"{value:,.0f}"


def sentence(words: str) -> str:
    """Unlike `capitalize`, this leaves "QT prolongation" alone."""
    return words[:1].upper() + words[1:]


def day(date: datetime.date) -> str:
    return f"{date.day} {date:%b %Y}"


def moment(when: datetime.datetime) -> str:
    return f"{day(when)}, {when:%H:%M} UTC"


def source_name(name: str) -> str:
    return SOURCES[name].title if name in SOURCES else _OTHER_SOURCES.get(name, sentence(name))


def web_link(url: str | None) -> str | None:
    """An outside address becomes a link only if following it can run no script."""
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
    """`path` for the run that the request names, so that a link doesn't leave a narrowed search."""
    return _address(path, values | {"run": request.query_params.get("run")})


def with_query(path: str, request: Request, **changes: object) -> str:
    """`path` with the request's query, so that filters last from page to page. None removes a value."""
    return _address(path, {**request.query_params, **changes})


def _address(path: str, values: dict[str, object]) -> str:
    query = urlencode({name: value for name, value in values.items() if value})
    return f"{path}?{query}" if query else path


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (number, counted, sentence, day, moment, source_name, web_link, drug_path)
}
GLOBALS: dict[str, Any] = {
    each.__name__: each
    for each in (finding_path, document_path, in_run, with_query, FindingChoice, PassageChoice, PageChoice)
}
