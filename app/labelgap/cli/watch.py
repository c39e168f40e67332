"""`labelgap watch`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from labelgap.cli.find import MinReports, Pages, Route, Sources
from labelgap.cli.terminal import Json, Offline, open_workspace, print_json, progress_display, say, warn
from labelgap.core.errors import BadInput
from labelgap.core.user import local_user

if TYPE_CHECKING:
    from pydantic import BaseModel

    from labelgap.review.watch.checks import CheckResult
    from labelgap.review.watch.inbox import InboxEntry
    from labelgap.run.workspace import Workspace

cli = typer.Typer(help="Watch drugs for new findings and changed labels.", no_args_is_help=True)

Drugs = Annotated[list[str], typer.Argument(help="Brand, generic or combination names.")]
VERDICTS_SHOWN = 15


@cli.command()
def add(
    drugs: Drugs,
    source: Sources = None,
    pages: Pages = None,
    offline: Offline = False,
    route: Route = None,
    min_reports: MinReports = 2,
) -> None:
    """Put drugs on the watchlist. The options are those of `find`, and hold for every check."""
    from labelgap.findings.request import checked_request
    from labelgap.review.results import ResultRepository
    from labelgap.review.watch.checks import watch
    from labelgap.run.runner import Runner

    results = ResultRepository(Runner(open_workspace()))
    options = {"pages": pages, "offline": offline, "route": route, "min_reports": min_reports}
    requests = [checked_request(drug=drug, sources=source or (), **options) for drug in drugs]
    # One misspelt name must not leave half of the list added.
    for request in requests:
        results.runner.plan(request)
    for request in requests:
        watched = watch(results, request, local_user().name)
        first = "" if watched.checked else " Its first check is the baseline."
        say(f"Watching {watched.name} ({watched.drug}).{first}")


@cli.command()
def remove(drugs: Drugs) -> None:
    """Take drugs off the watchlist. Their entries stay, and adding them again goes on where this left off."""
    from labelgap.review.watch.checks import named

    workspace = open_workspace(existing=True)
    for watch in dict.fromkeys([named(workspace, name) for name in drugs]):
        workspace.store.watches.stop(watch.drug)
        say(f"No longer watching {watch.name}.")


@cli.command("list")
def list_drugs(as_json: Json = False) -> None:
    """Show the watched drugs, and when each was last checked."""
    from labelgap.review.watch.checks import watchlist

    drugs = watchlist(open_workspace())
    if as_json:
        return _print_all(drugs)
    for drug in drugs:
        checked = f"checked {drug.checked.astimezone():%Y-%m-%d %H:%M}" if drug.checked else "no baseline yet"
        say(f"{drug.name} ({drug.drug}): {checked}{', offline' * drug.request.offline}")
        if drug.problem:
            say(f"  The last check failed: {drug.problem}")
    if not drugs:
        say("No drug is watched. `labelgap watch add DRUG` starts.")
    return None


@cli.command()
def run(
    drugs: Annotated[list[str] | None, typer.Argument(help="Every watched drug when none is named.")] = None,
    offline: Offline = False,
    as_json: Json = False,
) -> None:
    """Check the watched drugs and file what changed. Exits with 1 if a drug, a source or a label failed."""
    from labelgap.review.results import ResultRepository
    from labelgap.review.watch.checks import check_all, named
    from labelgap.run.runner import Runner

    workspace = nightly_workspace(offline)
    watches = [named(workspace, name) for name in drugs] if drugs else workspace.store.watches.all()
    with progress_display() as progress:
        outcomes = list(
            check_all(ResultRepository(Runner(workspace)), list(dict.fromkeys(watches)), progress)
        )
    if as_json:
        _print_all(outcomes)
    else:
        say("\n".join(map(_outcome, outcomes)) or "No drug is watched. `labelgap watch add DRUG` starts.")
        if any(outcome.changes for outcome in outcomes):
            warn("`labelgap watch inbox` shows what changed.")
    raise typer.Exit(int(any(outcome.problem for outcome in outcomes)))


@cli.command()
def inbox(
    seen: Annotated[bool, typer.Option("--seen", help="Show what was marked as seen instead.")] = False,
    as_json: Json = False,
) -> None:
    """Show new findings, grown findings and changed labels across the watched drugs."""
    from labelgap.review.watch import inbox
    from labelgap.review.watch.checks import watchlist

    workspace = open_workspace(existing=True)
    watches = workspace.store.watches
    entries = inbox.seen(watches) if seen else inbox.unseen(watches)
    if as_json:
        return _print_all(entries)
    failing = [watch.name for watch in watches.all() if watch.problem]
    cut = any(watched.cut for watched in watchlist(workspace))
    quiet = "Nothing new in the part that was read. Some searches were cut." if cut else "Nothing new."
    empty = "Nothing was marked as seen." if seen else "No entries." if failing else quiet
    say("\n".join(map(_entry, entries)) or empty)
    if failing:
        warn(f"The last check failed for {', '.join(failing)}. `labelgap watch list` says why.")
    return None


@cli.command("seen")
def mark_seen(
    entries: Annotated[list[int] | None, typer.Argument(min=1, max=2**62, help="From the inbox.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every entry in the inbox.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Put the entries back in the inbox.")] = False,
) -> None:
    """Mark entries of the inbox as seen."""
    if bool(entries) == everything:
        raise BadInput("Give either the numbers that `labelgap watch inbox` shows, or --all.")
    watches = open_workspace(existing=True).store.watches
    numbers = sorted(set(entries or (entry.id for entry in watches.entries(seen=undo))))
    marked = watches.mark(numbers, None if undo else local_user().name)
    say(f"Marked {marked} as {'unseen' if undo else 'seen'}.")
    if marked < len(numbers):
        raise BadInput(
            f"The inbox lacks {len(numbers) - marked} of these numbers. See `labelgap watch inbox`."
        )


def nightly_workspace(offline: bool) -> "Workspace":
    from labelgap.core.settings import load_settings
    from labelgap.review.watch.checks import LABEL_DAYS

    settings = load_settings()
    label_days = min(settings.label_days, LABEL_DAYS)
    return open_workspace(existing=True, offline=offline or settings.offline, label_days=label_days)


def _print_all(models: Sequence["BaseModel"]) -> None:
    print_json([model.model_dump(mode="json") for model in models])


def _outcome(outcome: "CheckResult") -> str:
    if outcome.status == "failed":
        return f"{outcome.name}: FAILED. {outcome.problem}"
    said = (
        "baseline taken" * outcome.baseline,
        f"{len(outcome.changes)} for the inbox" * bool(outcome.changes),
        f"INCOMPLETE, so news may be missing. {outcome.problem}" * bool(outcome.problem),
    )
    cut = f" in the part that was read ({'; '.join(outcome.cut)})" * bool(outcome.cut)
    news = ", ".join(filter(None, said)).rstrip(".") or "nothing new"
    return f"{outcome.name}: {news}{'' if outcome.problem else cut}."


def _entry(entry: "InboxEntry") -> str:
    marks = ", ".join(filter(None, (entry.status, "serious" if entry.serious else None)))
    title = f"{entry.title} ({marks})" if marks else entry.title
    lines = [f"{entry.id:>4}  {entry.created.astimezone():%Y-%m-%d}  {entry.kind:<5}  {entry.name}: {title}"]
    lines += [entry.summary, *(f"{v.effect}: {v.was} -> {v.now}" for v in entry.verdicts[:VERDICTS_SHOWN])]
    if (more := len(entry.verdicts) - VERDICTS_SHOWN) > 0:
        lines.append(f"and {more} more verdicts, which --json shows")
    return f"\n{'':25}".join(lines)
