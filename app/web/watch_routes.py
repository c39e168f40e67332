"""The inbox and the watchlist. The page's forms and the API do the same things."""

from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, ConfigDict, Field

from app.core import limits
from app.discovery.request import RunRequest
from app.review import inbox, watch
from app.web.access import Reader, Reviewer
from app.web.problems import documented
from app.web.shared import TheDesk
from app.web.twins import page

router = APIRouter(responses=documented(_404="The name is unknown.", _422="The request cannot be used."))

EntryId = Annotated[int, Field(ge=0, le=2**63 - 1)]
DrugName = Annotated[str, Form(max_length=limits.NAME_CHARACTERS)]


class Inbox(BaseModel):
    seen: bool = Field(description="These are the newest entries that were marked as seen.")
    entries: list[inbox.Entry]
    watched: list[watch.Watched]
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
def inbox_page(desk: TheDesk, seen: bool = False) -> Inbox:
    """New findings, grown findings and changed labels across the watched drugs."""
    entries = (inbox.seen if seen else inbox.unseen)(desk.workspace.store.watches)
    stored = desk.workspace.store.runs
    shown = {run.id for drug in {entry.drug for entry in entries} if (run := stored.shown_for(drug))}
    # Erasing a document gives its runs new ids.
    others = set(filter(stored.get, {entry.run for entry in entries} - shown))
    elsewhere = [entry.id for entry in entries if entry.run in others]
    return Inbox(seen=seen, entries=entries, watched=watch.watchlist(desk.workspace), elsewhere=elsewhere)


@router.post("/api/inbox/seen")
def mark(marking: Marking, desk: TheDesk, user: Reviewer) -> Marked:
    """Mark entries as seen, for everyone."""
    seen_by = user.name if marking.seen else None
    return Marked(marked=desk.workspace.store.watches.mark(marking.entries, seen_by))


@router.get("/api/watch")
def watchlist(desk: TheDesk, _user: Reader) -> list[watch.Watched]:
    """The watched drugs."""
    return watch.watchlist(desk.workspace)


@router.post("/api/watch")
def start_watching(asked: RunRequest, desk: TheDesk, user: Reviewer) -> watch.Watched:
    """Watch a drug. Given nothing but `drug`, it is a plain search, offline if the drug's page is."""
    if asked.model_fields_set == {"drug"}:
        asked = watch.usual_request(desk, asked.drug)
    return watch.watch(desk, asked, user.name)


@router.delete("/api/watch/{name:path}", status_code=204)
def stop_watching(name: str, desk: TheDesk, _user: Reviewer) -> None:
    """Take a drug off the watchlist. Its entries stay, and watching it again goes on where this left off."""
    desk.workspace.store.watches.stop(watch.named(desk.workspace, name).drug)


@router.post("/inbox/seen", include_in_schema=False)
def mark_by_form(
    entries: Annotated[str, Form(pattern=r"^[0-9]{1,18}(,[0-9]{1,18})*$")],
    desk: TheDesk,
    user: Reviewer,
    seen: Annotated[bool, Form()] = True,
) -> Response:
    """The form names the entries that were on the page, so that none that came since is missed."""
    mark(Marking(entries=[int(number) for number in entries.split(",")], seen=seen), desk, user)
    return RedirectResponse("/inbox" if seen else "/inbox?seen=true", 303)


@router.post("/inbox/watch", include_in_schema=False)
def watch_by_form(drug: DrugName, desk: TheDesk, user: Reviewer) -> Response:
    watch.watch(desk, watch.usual_request(desk, drug), user.name)
    return RedirectResponse("/inbox#watchlist", 303)


@router.post("/inbox/unwatch", include_in_schema=False)
def unwatch_by_form(drug: DrugName, desk: TheDesk, user: Reviewer) -> Response:
    stop_watching(drug, desk, user)
    return RedirectResponse("/inbox#watchlist", 303)
