"""The commands as Python functions. `import labelgap` gives them."""

import datetime
from collections.abc import Iterable, Mapping
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from labelgap.api.client import Client
from labelgap.api.exporting import Exporter
from labelgap.core.progress import Progress, silent
from labelgap.core.settings import Settings, load_settings
from labelgap.core.user import local_user
from labelgap.findings.report import Finding, Report
from labelgap.findings.request import USUAL_FLOOR, checked_request
from labelgap.findings.tables import ResultList
from labelgap.findings.views import View, checked_view
from labelgap.review import screening
from labelgap.review.asking.answer import Answer, DrugAnswer
from labelgap.review.asking.asker import checked_question
from labelgap.review.asking.drug_lists import entries_of_file
from labelgap.review.export.files import Export
from labelgap.review.export.formats import Format, chosen_format
from labelgap.review.screening import Screening
from labelgap.run.annotating import ReadText, rows_of_file, rows_of_values
from labelgap.run.checking import CheckedTerm
from labelgap.run.workspace import Workspace

__all__ = [
    "Answer",
    "CheckedTerm",
    "DrugAnswer",
    "Export",
    "Finding",
    "ReadText",
    "Report",
    "ResultList",
    "Screening",
    "ask",
    "check",
    "export",
    "find",
    "read",
    "screen",
]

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
    client = shared_client()
    return client.shown(client.search(request, list(map(Path, labels)), progress, refresh=refresh), view)


def ask(
    drugs: str | Iterable[str] = (),
    effect: str | None = None,
    *,
    file: File | None = None,
    offline: bool = False,
    pages: int | None = None,
    evidence: int | None = None,
    refresh: bool = False,
    progress: Progress = silent,
) -> Answer:
    """Say what the labels, reports, papers and FAERS have on one effect with each drug, the likeliest first.

    `drugs` are names, classes or lines of a medication list, and `file` holds more. Without an `effect`, the
    answer has only the grid that compares them. An entry that is not known is in `unrecognised`. Raises
    `UnknownDrug` if none is, and `UnknownEffect`, both with suggestions.
    """
    entries = [*_listed(drugs), *(entries_of_file(Path(file)) if file else ())]
    question = checked_question(drugs=entries, effect=effect, offline=offline, pages=pages)
    passages = None if evidence is None else checked_view(evidence=evidence).evidence
    answer = shared_client().asker.ask(question, progress, refresh=refresh)
    return answer.with_passages(passages).model_copy(deep=True)


def screen(
    drugs: str | Iterable[str] = (),
    *,
    file: File | None = None,
    search: bool = False,
    before: datetime.date | str | None = None,
    min_reports: int = USUAL_FLOOR,
    top: int | None = None,
    progress: Progress = silent,
) -> Screening:
    """Rank the findings of these drugs and classes, or of a formulary `file`, and compare each class.

    With neither, it takes every stored drug. Only with `search` does it go online.
    """
    request, names = checked_request(drug="all", before=before, min_reports=min_reports), _listed(drugs)
    return screening.screen(
        shared_client().workspace,
        names,
        formulary=entries_of_file(Path(file)) if file else (),
        search=search,
        compare=bool(names or file),
        before=request.before,
        min_reports=request.min_reports,
        top=top,
        progress=progress,
    )


def export(
    drug: str,
    output: File | None = None,
    *,
    format: Format | None = None,
    effect: str | None = None,
    case: int | str | None = None,
    all: bool = False,
    unreviewed: bool = False,
    run: str | None = None,
    offline: bool = False,
    progress: Progress = silent,
) -> Export:
    """Make a file of a drug's findings, of the assessment of one `effect`, or of one `case` of that effect.

    The keywords are the options of `labelgap export`. The file is saved if `output` is given, whose suffix
    then chooses the format. Raises `BadInput` if the drug has no stored search or the file would be empty.
    """
    suffix = chosen_format(
        format, Path(output) if output else None, effect=effect is not None, case=case is not None
    )
    made = Exporter(shared_client(), local_user().name).export(
        drug,
        suffix,
        effect=effect,
        case=case,
        listed=all,
        unreviewed=unreviewed,
        run=run,
        offline=offline,
        progress=progress,
    )
    if output:
        made.save(output)
    return made


def check(
    drug: str, terms: str | Iterable[str], *, label: File | None = None, offline: bool = False
) -> ResultList[CheckedTerm]:
    """Say for each term, in order, whether the drug's label lists it, and quote the label.

    With `label`, that file is read in place of the stored or fetched label, and is not stored.
    """
    checker = shared_client().checker(offline=offline)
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
    return ResultList(shared_client().read(rows, fast=fast, drug=drug, query=query))


def shared_client() -> Client:
    """The client for the present settings, which keeps its models loaded between calls."""
    return _client(load_settings())


@lru_cache(maxsize=2)
def _client(settings: Settings) -> Client:
    return Client(Workspace(settings))


def _listed(given: Any) -> list[Any]:
    """One value stands for a list of one."""
    return [given] if isinstance(given, str | PathLike | Mapping) else list(given)
