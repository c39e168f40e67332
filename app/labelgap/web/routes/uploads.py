"""Load documents and labels from the browser. A request's body is the file itself."""

import datetime
from asyncio import to_thread
from collections.abc import AsyncIterator
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel, Field

from labelgap.core.document import Document, Kind
from labelgap.core.drug import drug_key
from labelgap.core.errors import BadInput, LabelgapError
from labelgap.core.log import LOG
from labelgap.core.masking import without_details
from labelgap.ingest.documents import ImportResult, date_problem, import_documents
from labelgap.ingest.labels import import_labels, label_in
from labelgap.ingest.new_names import check_name
from labelgap.sources.files import BadRow, ImportOptions, read_documents
from labelgap.sources.files.columns import USUAL_NAMES
from labelgap.store.scratch import scratch_folder
from labelgap.web.access import Reviewer
from labelgap.web.dependencies import Results
from labelgap.web.problems import documented
from labelgap.web.rendering import render

router = APIRouter(responses=documented(_404="The drug is unknown.", _422="The file cannot be used."))

PREVIEW_ROWS = 5
PREVIEW_CHARACTERS = 240
PROBLEMS_SHOWN = 20
NAME_BYTES = 250

FILE_BODY = {"requestBody": {"content": {"application/octet-stream": {"schema": {"format": "binary"}}}}}
# The importers' advice on command-line options, and what the upload page says instead.
_ADVICE = {
    "with --column text=NAME": "under Columns",
    "the name given to --column": "its name under Columns",
    "Add --day-first or --month-first": "Choose the order under Dates",
    "with --drug": "in the Drug box",
}


class PreviewDocument(BaseModel):
    text: str
    kind: Kind
    product: str | None
    condition: str | None
    date: datetime.date | None
    url: str | None


class PreviewLabel(BaseModel):
    title: str
    drug: str | None = Field(description="Its ingredients, if it names them.")


class Preview(BaseModel):
    label: PreviewLabel | None = Field(default=None, description="Set if the file is a label, not documents.")
    documents: list[PreviewDocument]
    problems: list[str]


class UploadResult(BaseModel):
    added: int
    known: int
    passed_over: int
    problems: list[str]


class DocumentUploadResult(UploadResult):
    updated: int = Field(description="Those of the known rows that now have more of their columns.")
    undated: int = Field(description="Rows kept without their date, which could not be read.")
    blocked: int = Field(description="Rows left out because they were erased on request.")
    unknown_drugs: dict[str, int] = Field(description="The rows with each drug name that was not recognised.")
    notice: list[str] = Field(description="The same in words.")


async def _file(
    request: Request,
    _user: Reviewer,
    results: Results,
    name: Annotated[str, Query(description="The file's name, with its ending.")],
) -> AsyncIterator[Path]:
    if (
        not name.isprintable()
        or name.strip(".") == ""
        or set(name) & set("/\\")
        or len(name.encode()) > NAME_BYTES
    ):
        raise BadInput(f"{name[:80]!r} cannot be a file's name. Give one such as reviews.csv.")
    with scratch_folder(results.workspace.settings.home) as folder:
        path = folder / name
        with path.open("wb") as file:
            async for chunk in request.stream():
                await to_thread(file.write, chunk)
        try:
            yield path
        except BadInput as error:
            error.args = (_for_the_page(error, path),)
            raise


def _options(
    results: Results,
    column: Annotated[list[str] | None, Query(description="FIELD=NAME, as in text=Comment.")] = None,
    drug: Annotated[str | None, Query(description="The drug of every row that names none.")] = None,
    kind: Annotated[
        Kind | None, Query(description="What sort of text it is. By default, the columns tell.")
    ] = None,
    day_first: Annotated[bool | None, Query(description="Whether 01/02/2024 is in February.")] = None,
) -> ImportOptions:
    if drug:
        check_name(results.workspace, drug)
    columns: dict[str, list[str]] = {}
    for field, _, name in (pair.partition("=") for pair in column or ()):
        columns.setdefault(field, []).append(name)
    return ImportOptions(columns, None, drug, kind, day_first)


File = Annotated[Path, Depends(_file)]
Options = Annotated[ImportOptions, Depends(_options)]


@router.get("/upload", include_in_schema=False)
def upload_page(request: Request, _user: Reviewer) -> Response:
    return render(request, "upload.html", {"usual_names": USUAL_NAMES})


@router.post("/api/uploads/preview", openapi_extra=FILE_BODY)
def preview(options: Options, file: File, results: Results) -> Preview:
    """A file's first documents as they would be stored. Nothing is stored."""
    if not options.kind and (label := label_in(file, results.workspace.resources().catalog)):
        named = PreviewLabel(title=label.title, drug=drug_key(label.ingredients) or None)
        return Preview(label=named, documents=[], problems=[])
    secret = results.workspace.author_secret
    found = list(islice(read_documents([file], options, secret), PREVIEW_ROWS))
    problems = (entry if isinstance(entry, BadRow) else date_problem(entry) for entry in found)
    return Preview(
        documents=[
            _preview_of(without_details(entry, secret)) for entry in found if isinstance(entry, Document)
        ],
        problems=[_for_the_page(problem, file) for problem in problems if problem],
    )


@router.post("/api/uploads/documents", openapi_extra=FILE_BODY)
def upload_documents(options: Options, file: File, results: Results, user: Reviewer) -> DocumentUploadResult:
    """Store the reviews, posts or papers in a file. A label is refused, unless `kind` is given."""
    problems: list[str] = []

    def note(row: BadRow) -> None:
        if len(problems) < PROBLEMS_SHOWN:
            problems.append(_for_the_page(row, file))

    counts = ImportResult()
    try:
        import_documents(results.workspace, [file], options, note, counts=counts, user=user.name)
    except LabelgapError as error:
        error.args = (f"{error}\n{counts.stopped_notice()}",)
        raise
    except Exception as error:
        LOG.exception("upload failed")
        raise LabelgapError(f"The upload stopped unexpectedly.\n{counts.stopped_notice()}") from error
    notice = list(counts.notice())
    return DocumentUploadResult(**asdict(counts), passed_over=counts.bad, problems=problems, notice=notice)


@router.post("/api/uploads/labels", openapi_extra=FILE_BODY)
def upload_labels(
    file: File,
    results: Results,
    user: Reviewer,
    drug: Annotated[
        str | None, Query(description="The drug, if the file does not name its ingredients.")
    ] = None,
) -> UploadResult:
    """Store the labels in a file."""
    result = import_labels(results.workspace, [file], drug, user.name)
    problems = [_for_the_page(problem, file) for problem in (*result.refused, *result.notes)]
    return UploadResult(
        added=result.added, known=result.known, passed_over=len(result.refused), problems=problems
    )


def _preview_of(document: Document) -> PreviewDocument:
    cut = document.text[:PREVIEW_CHARACTERS] + "…" * (len(document.text) > PREVIEW_CHARACTERS)
    return PreviewDocument.model_validate(replace(document, text=cut), from_attributes=True)


def _for_the_page(problem: object, file: Path) -> str:
    """Rewrites an importer's message without the temporary path or the command line's options."""
    words = str(problem).replace(str(file), file.name)
    for option, field in _ADVICE.items():
        words = words.replace(option, field)
    return words
