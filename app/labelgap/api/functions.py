"""The commands as Python functions. `import labelgap` gives them."""

import datetime
from collections.abc import Iterable, Mapping
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from labelgap.api.client import Client
from labelgap.core.progress import Progress, silent
from labelgap.core.settings import Settings, load_settings
from labelgap.findings.report import Finding, Report
from labelgap.findings.request import USUAL_FLOOR, checked_request
from labelgap.findings.tables import ResultList
from labelgap.findings.views import View, checked_view
from labelgap.run.annotating import ReadText, rows_of_file, rows_of_values
from labelgap.run.checking import CheckedTerm
from labelgap.run.workspace import Workspace

__all__ = ["CheckedTerm", "Finding", "ReadText", "Report", "ResultList", "check", "find", "read"]

File = str | PathLike[str]


def find(
    drug: str,
    *,
    source: str | Iterable[str] = (),
    pages: int | None = None,
    url: str | Iterable[str] = (),
    label: File | Iterable[File] | None = None,
    offline: bool = False,
    route: str | None = None,
    before: datetime.date | str | None = None,
    reporter: str | Iterable[str] = (),
    min_reports: int = USUAL_FLOOR,
    all: bool = False,
    set_aside: bool = False,
    sort: Literal["score", "reports"] = "score",
    evidence: int = View().evidence,
    refresh: bool = False,
    progress: Progress = silent,
) -> Report:
    """Rank a drug's reported side effects that its label lacks.

    The keywords are the options of `labelgap find`, and the report has the fields of its JSON. `progress` is
    called with a step's name, how much of it is done, and its size. Raises `UnknownDrug` with suggestions,
    `BadInput` for an option that cannot be used, and `SourcesFailed` if no document could be had.
    """
    request = checked_request(
        drug=drug,
        sources=_listed(source),
        pages=pages,
        urls=_listed(url),
        offline=offline,
        route=route,
        before=before,
        reporters=_listed(reporter),
        min_reports=min_reports,
    )
    view = checked_view(listed=all, order=sort, evidence=evidence, set_aside=set_aside)
    labels: list[File] = _listed(label or ())
    client = _client(load_settings())
    return client.shown(client.search(request, list(map(Path, labels)), progress, refresh=refresh), view)


def check(
    drug: str, terms: str | Iterable[str], *, label: File | None = None, offline: bool = False
) -> ResultList[CheckedTerm]:
    """Say for each term, in order, whether the drug's label lists it, and quote the label.

    With `label`, that file is read in place of the stored or fetched label, and is not stored.
    """
    checker = _client(load_settings()).checker(offline=offline)
    return ResultList(checker.check(drug, Path(label) if label else None, _listed(terms)))


def read(
    texts: str | Path | Iterable[str | Mapping[str, Any]],
    *,
    drug: str | None = None,
    query: str | None = None,
    fast: bool = False,
) -> ResultList[ReadText]:
    """Mark the drugs and effects in each text. Nothing is stored.

    `texts` holds strings, or rows with `text` or `html` and perhaps `id`, `drug`, `condition` and `query`. It
    may also be a DataFrame, or the `Path` of a table. `drug` is what the texts are known to be about and
    `query` the drug to judge them for, where a row doesn't say. A row that cannot be read has an `error`.
    With `fast`, only the first reader reads.
    """
    if isinstance(texts, Path):
        rows = rows_of_file(texts)
    else:
        # Iterating over a DataFrame would give the names of its columns.
        rows = rows_of_values(texts.to_dict("records") if hasattr(texts, "columns") else _listed(texts))  # type: ignore[attr-defined]
    return ResultList(_client(load_settings()).read(rows, fast=fast, drug=drug, query=query))


@lru_cache(maxsize=2)
def _client(settings: Settings) -> Client:
    return Client(Workspace(settings))


def _listed(given: Any) -> list[Any]:
    """One value stands for a list of one."""
    return [given] if isinstance(given, str | PathLike | Mapping) else list(given)
