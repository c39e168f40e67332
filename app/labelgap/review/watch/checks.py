"""Manage the watchlist, and check it: run each drug again and put what changed in the inbox."""

import datetime
import logging
from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import BaseModel, Field

from labelgap.core.errors import BadInput, LabelgapError
from labelgap.core.progress import Progress, silent
from labelgap.findings.report import Report
from labelgap.findings.request import RunRequest, checked_request
from labelgap.labels.repository import LabelRepository
from labelgap.review.results import ResultRepository
from labelgap.review.watch.changes import Baseline, Change, compare, first_baseline
from labelgap.review.watch.label_changes import new_label_diff
from labelgap.review.watch.reports import BaselineWithReports, to_file, with_reports
from labelgap.run.plan import Plan
from labelgap.run.runner import Runner
from labelgap.run.workspace import Workspace
from labelgap.store.watch import Watch

# A check must ask for the label each time, not once in `label_days`.
LABEL_DAYS = 0.5


class Watched(BaseModel):
    name: str
    drug: str = Field(description="Its ingredients.")
    request: RunRequest
    added_by: str
    checked: datetime.datetime | None = Field(description="Null until the baseline is taken.")
    problem: str | None = Field(description="What went wrong in the last check.")
    cut: list[str] = Field(description="The sources that had more hits than the last check took.")


class CheckResult(BaseModel):
    """How one drug's check went. `partial`: a source or the label failed, and the rest was compared."""

    name: str
    status: Literal["ok", "partial", "failed"]
    problem: str | None = None
    baseline: bool = Field(default=False, description="This was the first check.")
    changes: list[Change] = []
    cut: list[str] = Field(default=[], description="The sources that had more hits than were taken.")


def watch(results: ResultRepository, request: RunRequest, user: str) -> Watched:
    """Adds a drug to the watchlist. If a run with these options is stored, it becomes the baseline."""
    plan, store = results.runner.plan(request), results.workspace.store
    # Store the request and not the plan, so that search engines set up later are used too.
    kept = request.model_copy(update={"drug": plan.drug.key}).model_dump_json()
    store.watches.add(plan.drug.key, plan.drug.name, kept, user, store.documents.newest_id())
    added = named(results.workspace, plan.drug.key)
    if not added.baseline and (report := results.runner.last(plan)):
        _record(results, added, plan, report)
    return _watched(named(results.workspace, plan.drug.key))


def usual_request(results: ResultRepository, name: str) -> RunRequest:
    """The options that the drug is watched with, or else the defaults, offline if its page's run was."""
    key = results.workspace.resources().catalog.resolve(name).key
    if results.workspace.store.watches.has(key):
        return _watched(named(results.workspace, key)).request.model_copy(update={"drug": name})
    shown = results.latest(key)
    return checked_request(drug=name, offline=bool(shown and shown.report.request.offline))


def watchlist(workspace: Workspace) -> list[Watched]:
    return [_watched(watch) for watch in workspace.store.watches.all()]


def named(workspace: Workspace, name: str) -> Watch:
    """Finds a watch by any name of its drug, or by its name on the list. Raises BadInput if there is none."""
    drug = workspace.resources().catalog.lookup(name)
    for watch in workspace.store.watches.all():
        if name.lower() in (watch.name.lower(), watch.drug) or (drug and drug.key == watch.drug):
            return watch
    raise BadInput(f"{name[:80]!r} is not on the watchlist.")


def check_all(
    results: ResultRepository, watches: Sequence[Watch], progress: Progress = silent
) -> Iterator[CheckResult]:
    for done, watch in enumerate(watches):
        progress("checking the watched drugs", done, len(watches))
        try:
            yield _check(results, watch, progress)
        except LabelgapError as error:
            yield _failed(results, watch, str(error))
        except Exception:
            # Even a fault in labelgap itself must not cost the other drugs their check.
            logging.getLogger(__name__).exception("The check of %s stopped unexpectedly.", watch.name)
            yield _failed(results, watch, "The check stopped unexpectedly.")


def _check(results: ResultRepository, watch: Watch, progress: Progress) -> CheckResult:
    plan = _plan(results.runner, watch, progress)
    return _record(
        results, watch, plan, results.runner.find(plan, progress, refresh=not plan.request.offline)
    )


def _record(results: ResultRepository, watch: Watch, plan: Plan, found: Report) -> CheckResult:
    store, report = results.workspace.store, results.over(found).report
    consulted = LabelRepository(store.labels, plan.resources.catalog).consult(plan.drug, plan.request.route)
    labels, problem = consulted.all, "; ".join(part.rstrip(".") for part in report.incomplete) or None
    if watch.baseline:
        before = BaselineWithReports.model_validate_json(watch.baseline)
    else:
        since = store.documents.imported_after(watch.since)
        before = with_reports(first_baseline(report, labels, without=since), report, without=since)
    diff = new_label_diff(results.workspace, plan.drug.key, before.labels, consulted.labels)
    changes, after = compare(before, report, labels, diff)
    filed, baseline = to_file(changes, before, after, report)
    recorded = store.watches.record(watch, baseline.model_dump_json(), filed, problem)
    return CheckResult(
        name=watch.name,
        status="partial" if problem else "ok",
        problem=problem,
        baseline=not watch.baseline,
        changes=changes if recorded else [],
        cut=report.cut,
    )


def _plan(runner: Runner, watch: Watch, progress: Progress) -> Plan:
    """Plans the run by the watched name, since a brand decides the label, or else by its ingredients."""
    request = RunRequest.model_validate_json(watch.request)
    drug = runner.workspace.resources().catalog.lookup(watch.name)
    name = watch.name if drug and drug.key == watch.drug else watch.drug
    return runner.plan(request.model_copy(update={"drug": name}), progress)


def _failed(results: ResultRepository, watch: Watch, problem: str) -> CheckResult:
    results.workspace.store.watches.fail(watch.drug, problem)
    return CheckResult(name=watch.name, status="failed", problem=problem)


def _watched(watch: Watch) -> Watched:
    return Watched(
        name=watch.name,
        drug=watch.drug,
        request=RunRequest.model_validate_json(watch.request),
        added_by=watch.added_by,
        checked=datetime.datetime.fromtimestamp(int(watch.checked), datetime.UTC) if watch.checked else None,
        problem=watch.problem,
        cut=Baseline.model_validate_json(watch.baseline).cut if watch.baseline else [],
    )
