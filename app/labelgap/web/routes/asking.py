"""`ask` in the browser and over HTTP: one effect against a drug, a list or a class."""

from asyncio import to_thread
from collections.abc import Hashable, Sequence
from functools import partial
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from pydantic import BaseModel, Field

from labelgap.core import limits
from labelgap.core.drug import drug_key
from labelgap.core.errors import BadInput, Busy, UnknownEffect, UnknownName
from labelgap.findings.report import Evidence
from labelgap.review.asking import wording
from labelgap.review.asking.answer import Answer, DrugAnswer
from labelgap.review.asking.asker import Asker, Question, checked_question
from labelgap.review.asking.drug_lists import entries_of_file
from labelgap.review.asking.sheets import answer_sheets, spreadsheet
from labelgap.review.asking.suspicion import PARTLY_FAILED
from labelgap.review.export.formats import MEDIA_TYPES
from labelgap.review.highlights import segments
from labelgap.store.blocks import BlockList
from labelgap.web import problems
from labelgap.web.access import Reviewer, Viewer
from labelgap.web.dependencies import PageNumber, TheClient, paged
from labelgap.web.guard import is_cross_site, refuse_other_sites
from labelgap.web.jobs import Job, Jobs
from labelgap.web.rendering import named_path, render
from labelgap.web.routes.drugs import PASSAGES, HighlightedPassage
from labelgap.web.routes.uploads import FILE_BODY, File

router = APIRouter()

# A page that would take longer shows the progress instead, and asks again.
PAGE_WAIT_SECONDS = 2.0
_ASKING = "work on a question"
_PROBLEMS = problems.documented(
    _403="Another site's page asked.",
    _404="No drug or class is known by these names. `suggestions` holds near ones.",
    _422="The effect or an option cannot be used.",
    _429="Too many questions are being worked on.",
)


class Working(BaseModel):
    detail: str = "This is still being worked on. Send the same request again."
    progress: dict[str, tuple[int, int | None]] = Field(description="Each step's amount done, and its size.")


class Questions:
    """The server's one `Asker`, and the questions that it is working on."""

    def __init__(self, asker: Asker, blocks: BlockList) -> None:
        self._asker, self._blocks, self._jobs = asker, blocks, Jobs[Answer]()

    async def start(self, question: Question, *, refresh: bool = False) -> tuple[Hashable, Job[Answer]]:
        # An answer that waits to be collected may quote a document that has been erased since.
        key = question, await to_thread(self._blocks.version)
        return key, self._jobs.start_or_join(key, partial(self._asker.ask, question, refresh=refresh))

    async def answer(self, question: Question, seconds: float) -> Answer | Working:
        key, job = await self.start(question)
        return await self._jobs.collect(key, job, seconds) or Working(progress=job.steps)


async def _question(
    user: Viewer,
    drug: Annotated[
        list[str] | None, Query(description="A drug, a class, or a list with doses. Repeat for more.")
    ] = None,
    effect: Annotated[str, Query(description="In any wording. Without it, the labels are compared.")] = "",
    offline: Annotated[bool, Query(description="Use only what is stored.")] = False,
    pages: Annotated[
        int | None, Query(ge=1, le=limits.HITS_PER_SOURCE, description="Papers per index and drug.")
    ] = None,
) -> Question:
    return checked_question(
        drugs=drug or (), effect=effect, offline=offline or not user.can_review, pages=pages
    )


Asked = Annotated[Question, Depends(_question)]


@router.get(
    "/api/ask",
    response_model=Answer,
    responses={202: {"model": Working, "description": "Not ready yet. Ask again."}} | _PROBLEMS,
)
async def ask(
    request: Request,
    question: Asked,
    client: TheClient,
    evidence: Annotated[int | None, Query(ge=0, description="Passages per list. By default, all.")] = None,
) -> Response:
    """What is known of one effect with each drug, the likeliest first. Only a reviewer's goes online."""
    refuse_other_sites(request, _ASKING)
    answer = await _questions(request).answer(question, client.workspace.settings.wait_seconds)
    if isinstance(answer, Working):
        return JSONResponse(answer.model_dump(), 202, {"Retry-After": "1"})
    return Response(
        await to_thread(answer.with_passages(evidence).model_dump_json), media_type="application/json"
    )


@router.get("/ask", include_in_schema=False)
async def answer_page(
    request: Request, question: Asked, client: TheClient, page: PageNumber = 1, rows: str = ""
) -> Response:
    context: dict[str, Any] = {
        "question": question,
        "typed": "\n".join(question.drugs),
        "wording": wording,
        "partly_failed": PARTLY_FAILED,
        "every_row": rows == "all",
    }
    # A link from another site only fills in the form.
    if not context["typed"].strip() or is_cross_site(request.headers):
        return render(request, "ask.html", context)
    try:
        answer = await _questions(request).answer(question, PAGE_WAIT_SECONDS)
    except BadInput as error:
        suggestions = error.suggestions if isinstance(error, UnknownName) else ()
        field = "effect" if isinstance(error, UnknownEffect) else "drug"
        refused = {"error": str(error), "suggestions": suggestions, "suggested": field}
        return render(request, "ask.html", context | refused, problems.status_of(error))
    if isinstance(answer, Working):
        return render(request, "working.html", {"title": "Looking into it", "steps": answer.progress}, 202)
    context |= {"answer": answer, "twin": f"/api/ask?{request.url.query}"}
    if len(answer.drugs) == 1:
        context |= await to_thread(_one_drug, answer.drugs[0], page, client)
    return await to_thread(render, request, "ask.html", context)


@router.post("/ask/refresh", include_in_schema=False)
async def ask_again(request: Request, question: Asked, _user: Reviewer) -> Response:
    await _questions(request).start(question, refresh=True)
    return RedirectResponse(f"/ask?{request.url.query}", 303)


@router.get(
    "/ask/export.xlsx",
    response_class=Response,
    responses={200: {"content": {MEDIA_TYPES["xlsx"]: {}}}} | _PROBLEMS,
)
async def export_answer(request: Request, question: Asked, client: TheClient) -> Response:
    """The answer as a workbook."""
    refuse_other_sites(request, _ASKING)
    answer = await _questions(request).answer(question, client.workspace.settings.wait_seconds)
    if isinstance(answer, Working):
        raise Busy("The answer is still being worked on. Try again in a minute.")
    return workbook_reply(await to_thread(lambda: spreadsheet(answer_sheets(answer), "xlsx")), "answer")


@router.post("/api/lists", openapi_extra=FILE_BODY, responses=problems.documented(_422="It cannot be used."))
def list_entries(path: File) -> list[str]:
    """The entries of a medication list or a formulary, to send as `drug`. Nothing is stored."""
    return entries_of_file(path)


def workbook_reply(content: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="labelgap-{name}.xlsx"'}
    return Response(content, headers=headers, media_type=MEDIA_TYPES["xlsx"])


def question_path(drug: str, effect: str, *, offline: bool) -> str:
    values = {"drug": drug, "effect": effect, "offline": offline and "true"}
    return f"/ask?{urlencode({name: value for name, value in values.items() if value})}"


def _questions(request: Request) -> Questions:
    questions: Questions = request.app.state.questions
    return questions


def _one_drug(answer: DrugAnswer, page: int, client: TheClient) -> dict[str, object]:
    """What the page on a single drug needs besides the answer."""
    finder, key = client.workspace.resources().readers.finder, drug_key(answer.ingredients)

    def marked(reports: Sequence[Evidence]) -> list[HighlightedPassage]:
        return [HighlightedPassage(excerpt=each, pieces=segments(each, key, finder)) for each in reports]

    evidence, paging = paged(answer.evidence, page, PASSAGES)
    aside = [(entry, marked(entry.evidence)) for entry in answer.set_aside]
    return {
        "passages": marked(evidence),
        "paging": paging,
        "aside": aside,
        "drug_page": named_path(answer.drug, key),
    }
