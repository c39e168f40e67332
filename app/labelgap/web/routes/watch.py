"""The routes of the inbox and the watchlist, each for the page's forms and for the API."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Path, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, ConfigDict, Field

from labelgap.core import limits
from labelgap.findings.report import DrugSummary
from labelgap.findings.request import RunRequest
from labelgap.review.watch import checks, inbox
from labelgap.review.watch.reports import report_digest
from labelgap.review.watch.schedule import Schedule, WatchChecker
from labelgap.web.access import Reviewer, Viewer
from labelgap.web.dependencies import PageNumber, Paging, Results, paged
from labelgap.web.pages import page
from labelgap.web.problems import documented
from labelgap.web.rendering import finding_path
from labelgap.web.routes.drugs import PASSAGES, HighlightedPassage, highlighted

router = APIRouter(responses=documented(_404="The name is unknown.", _422="The request cannot be used."))

EntryId = Annotated[int, Field(ge=0, le=2**63 - 1)]
WatchedName = Annotated[str, Path(description="Any name of a watched drug.")]
DrugName = Annotated[str, Form(max_length=limits.NAME_CHARACTERS)]


async def _checker(request: Request) -> WatchChecker:
    checker: WatchChecker = request.app.state.checker
    return checker


Checker = Annotated[WatchChecker, Depends(_checker)]


class Inbox(BaseModel):
    seen: bool = Field(description="These are the newest entries that were marked as seen.")
    entries: list[inbox.InboxEntry]
    watched: list[checks.Watched]
    elsewhere: list[int] = Field(
        description="The entries whose run is not the one that the drug's page shows."
    )
    searched: list[str] = Field(description="The ingredients of the drugs here that have a page.")
    schedule: Schedule


class NewReports(BaseModel):
    entry: inbox.InboxEntry
    drug: DrugSummary
    finding_url: str | None = Field(description="Null if the search no longer has the finding.")
    missing: int = Field(description="The entry's new reports that the finding no longer has.")
    paging: Paging
    passages: list[HighlightedPassage]


class DrugsToCheck(BaseModel):
    model_config = ConfigDict(extra="forbid")

    drugs: list[str] = Field(default=[], description="Names of watched drugs. All of them when empty.")


class Marking(BaseModel):
    model_config = ConfigDict(extra="forbid")

    entries: list[EntryId] = Field(description="The entries' ids.")
    seen: bool = Field(default=True, description="False puts them back in the inbox.")


class Marked(BaseModel):
    marked: int


@page(router, "/inbox", "inbox.html")
def inbox_page(
    results: Results,
    checker: Checker,
    seen: Annotated[bool, Query(description="Give the newest seen entries instead.")] = False,
) -> Inbox:
    """New findings, grown findings and changed labels across the watched drugs."""
    # Read first: a page that has a check's entries but says that it goes on is only loaded once more.
    schedule = checker.schedule()
    entries = (inbox.seen if seen else inbox.unseen)(results.workspace.store.watches)
    stored, watched = results.workspace.store.runs, checks.watchlist(results.workspace)
    drugs = {entry.drug for entry in entries} | {each.drug for each in watched}
    shown = {drug: run.id for drug in drugs if (run := stored.shown_for(drug))}
    # An entry's run may be gone, or have a new id since a document was erased from it.
    runs = {id_: run.id for id_ in {entry.run for entry in entries} if (run := stored.get(id_))}
    elsewhere = [e.id for e in entries if e.run in runs and runs[e.run] != shown.get(e.drug)]
    return Inbox(
        seen=seen,
        entries=entries,
        watched=watched,
        elsewhere=elsewhere,
        searched=sorted(shown),
        schedule=schedule,
    )


@page(router, "/inbox/entries/{entry_id}", "new_reports.html")
def new_reports(
    entry_id: Annotated[int, Path(ge=0, le=2**63 - 1, description="The id of an entry in the inbox.")],
    results: Results,
    page: PageNumber = 1,
) -> NewReports:
    """The reports that made a finding new or grown, without those that it had before."""
    store = results.workspace.store
    entry = inbox.numbered(store.watches, entry_id)
    run = store.runs.get(entry.run) if entry else None
    reviewed = results.latest(entry.drug, run.id if run else None) if entry else None
    if not (entry and entry.effect_id and reviewed):
        raise HTTPException(404, f"The inbox has no entry {entry_id} about a finding.")
    report, wanted = reviewed.report, set(entry.digests)
    found = reviewed.finding(reviewed.corrections.final(entry.effect_id))
    new = [each for each in (found.evidence if found else ()) if report_digest(each.document) in wanted]
    shown, paging = paged(new, page, PASSAGES)
    in_run = "" if results.is_shown(report) else f"?run={report.run}"
    return NewReports(
        entry=entry,
        drug=report.drug,
        finding_url=finding_path(report.drug, found.effect_id) + in_run if found else None,
        missing=max(0, len(wanted) - len(new)),
        paging=paging,
        passages=highlighted(shown, reviewed, results.workspace),
    )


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
def start_watching(asked: RunRequest, results: Results, checker: Checker, user: Reviewer) -> checks.Watched:
    """Watch a drug. Given nothing but `drug`, it is a plain search, offline if the drug's page is."""
    if asked.model_fields_set == {"drug"}:
        asked = checks.usual_request(results, asked.drug)
    watched = checks.watch(results, asked, user.name)
    checker.wake()
    return watched


@router.post("/api/watch/check", status_code=202)
def check_now(
    results: Results, checker: Checker, _user: Reviewer, asked: DrugsToCheck | None = None
) -> Schedule:
    """Check watched drugs now, in the background. `GET /api/inbox` shows which are still pending."""
    named = [checks.named(results.workspace, name) for name in dict.fromkeys(asked.drugs if asked else ())]
    checker.ask([watch.drug for watch in named or results.workspace.store.watches.all()])
    return checker.schedule()


@router.delete("/api/watch/{name:path}", status_code=204)
def stop_watching(name: WatchedName, results: Results, _user: Reviewer) -> None:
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
def watch_by_form(drug: DrugName, results: Results, checker: Checker, user: Reviewer) -> Response:
    start_watching(checks.usual_request(results, drug), results, checker, user)
    return RedirectResponse("/inbox#watchlist", 303)


@router.post("/inbox/check", include_in_schema=False)
def check_by_form(results: Results, checker: Checker, user: Reviewer, drug: DrugName = "") -> Response:
    check_now(results, checker, user, DrugsToCheck(drugs=[drug] if drug else []))
    return RedirectResponse("/inbox#watchlist" if drug else "/inbox", 303)


@router.post("/inbox/unwatch", include_in_schema=False)
def unwatch_by_form(drug: DrugName, results: Results, user: Reviewer) -> Response:
    stop_watching(drug, results, user)
    return RedirectResponse("/inbox#watchlist", 303)
