"""`check` and `read` over HTTP."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from labelgap.core import limits
from labelgap.run.annotating import ReadText, rows_of_values
from labelgap.run.checking import CheckedTerm
from labelgap.web.access import Reviewer, Viewer
from labelgap.web.dependencies import TheClient
from labelgap.web.guard import is_cross_site
from labelgap.web.problems import documented

router = APIRouter(responses=documented(_404="The name is unknown.", _422="The request cannot be used."))


class TextsToRead(BaseModel):
    model_config = ConfigDict(extra="forbid")

    texts: list[str | dict[str, Any]] = Field(
        max_length=limits.TEXTS_A_REQUEST,
        description="Texts, or rows with `text` or `html` and perhaps `id`, `drug`, `condition` and `query`.",
    )
    drug: str | None = Field(default=None, description="What the texts are known to be about.")
    query: str | None = Field(default=None, description="The drug to judge them for. By default, `drug`.")
    fast: bool = Field(default=False, description="Use the first reader alone.")


@router.get("/api/check")
def check(
    request: Request,
    client: TheClient,
    user: Viewer,
    drug: Annotated[str, Query(max_length=limits.NAME_CHARACTERS, description="A brand or generic name.")],
    term: Annotated[list[str], Query(description="An event, in clinical or lay words. Repeat for more.")],
    offline: Annotated[bool, Query(description="Use only the stored label.")] = False,
) -> list[CheckedTerm]:
    """Whether each term is on the drug's label. Only a reviewer's request can fetch the label."""
    may_fetch = user.can_review and not is_cross_site(request.headers)
    return client.checker(offline=offline or not may_fetch).check(drug, None, term)


@router.post("/api/read", response_model_exclude_unset=True)
def read(asked: TextsToRead, client: TheClient, _user: Reviewer) -> list[ReadText]:
    """The drugs and effects in each text. Nothing is stored."""
    return list(client.read(rows_of_values(asked.texts), fast=asked.fast, drug=asked.drug, query=asked.query))
