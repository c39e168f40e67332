"""The routes of the inbox and the watchlist, each for the page's forms and for the API."""

from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, ConfigDict, Field

from labelgap.core import limits
from labelgap.findings.request import RunRequest
from labelgap.review.watch import checks, inbox
from labelgap.web.access import Reviewer, Viewer
from labelgap.web.dependencies import Results
from labelgap.web.pages import page
from labelgap.web.problems import documented

router = APIRouter(responses=documented(_404="The name is unknown.", _422="The request cannot be used."))

EntryId = Annotated[int, Field(ge=0, le=2**63 - 1)]
DrugName = Annotated[str, Form(max_length=limits.NAME_CHARACTERS)]


class Inbox(BaseModel):
    seen: bool = Field(description="These are the newest entries that were marked as seen.")
    entries: list[inbox.InboxEntry]
    watched: list[checks.Watched]
    elsewhere: list[int] = Field(
        description="The entries whose run is not the one that the drug's page shows."
    )


class Marking(BaseModel):
    model_config = ConfigDict(extra="forbid")

    entries: list[EntryId]
    seen: bool = Field(default=True, description="False puts them back in the inbox.")


class Marked(BaseModel):
    marked: int


@page(router, "/inbox", "inbox.html")
def inbox_page(results: Results, seen: bool = False) -> Inbox:
    """New findings, grown findings and changed labels across the watched drugs."""
    entries = (inbox.seen if seen else inbox.unseen)(results.workspace.store.watches)
    stored = results.workspace.store.runs
    shown = {run.id for drug in {entry.drug for entry in entries} if (run := stored.shown_for(drug))}
    # Erasing a document gives its runs new ids.
    others = set(filter(stored.get, {entry.run for entry in entries} - shown))
    elsewhere = [entry.id for entry in entries if entry.run in others]
    return Inbox(seen=seen, entries=entries, watched=checks.watchlist(results.workspace), elsewhere=elsewhere)


@router.post("/api/inbox/seen")
def mark(marking: Marking, results: Results, user: Reviewer) -> Marked:
    """Mark entries as seen, for everyone."""
    seen_by = user.name if marking.seen else None
    return Marked(marked=results.workspace.store.watches.mark(marking.entries, seen_by))


@router.get("/api/watch")
def watchlist(results: Results, _user: Viewer) -> list[checks.Watched]:
    """The watched drugs."""
    return checks.watchlist(results.workspace)


@router.post("/api/watch")
def start_watching(asked: RunRequest, results: Results, user: Reviewer) -> checks.Watched:
    """Watch a drug. Given nothing but `drug`, it is a plain search, offline if the drug's page is."""
    if asked.model_fields_set == {"drug"}:
        asked = checks.usual_request(results, asked.drug)
    return checks.watch(results, asked, user.name)


@router.delete("/api/watch/{name:path}", status_code=204)
def stop_watching(name: str, results: Results, _user: Reviewer) -> None:
    """Take a drug off the watchlist. Its entries stay, and watching it again goes on where this left off."""
    results.workspace.store.watches.stop(checks.named(results.workspace, name).drug)


@router.post("/inbox/seen", include_in_schema=False)
def mark_by_form(
    entries: Annotated[str, Form(pattern=r"^[0-9]{1,18}(,[0-9]{1,18})*$")],
    results: Results,
    user: Reviewer,
    seen: Annotated[bool, Form()] = True,
) -> Response:
    """The form names the entries that were on the page, so that none that came since is missed."""
    mark(Marking(entries=[int(number) for number in entries.split(",")], seen=seen), results, user)
    return RedirectResponse("/inbox" if seen else "/inbox?seen=true", 303)


@router.post("/inbox/watch", include_in_schema=False)
def watch_by_form(drug: DrugName, results: Results, user: Reviewer) -> Response:
    checks.watch(results, checks.usual_request(results, drug), user.name)
    return RedirectResponse("/inbox#watchlist", 303)


@router.post("/inbox/unwatch", include_in_schema=False)
def unwatch_by_form(drug: DrugName, results: Results, user: Reviewer) -> Response:
    stop_watching(drug, results, user)
    return RedirectResponse("/inbox#watchlist", 303)
