"""Start, join and finish runs. The terminal and the server both come through here."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

from pydantic import ValidationError

from labelgap.core.digest import digest
from labelgap.core.errors import BadInput, LabelgapError, ServiceError, SourcesFailed, StoreError
from labelgap.core.log import LOG
from labelgap.core.progress import Progress, silent
from labelgap.findings.meddra import meddra_stamp
from labelgap.findings.report import Report
from labelgap.findings.request import USUAL_FLOOR, RunRequest
from labelgap.labels.repository import LabelRepository
from labelgap.run.plan import Plan, plan_run
from labelgap.run.resources import Resources
from labelgap.run.workspace import Workspace
from labelgap.store.documents import IMPORTED
from labelgap.store.faers import cases_stamp
from labelgap.store.runs import Coverage, Run, RunStatus

HEARTBEAT_SECONDS = 1.0
POLL_SECONDS = 0.05
CONCURRENT_RUNS = 2

_ERRORS = {error.__name__: error for error in (SourcesFailed, ServiceError, BadInput, StoreError)}

# A run that missed a source or its label serves only those who were waiting for it.
INCOMPLETE_RUN_SECONDS = 60


class DamagedReport(StoreError):
    """A finished run's report cannot be read."""


class Runner:
    """Gives a plan its report: a fresh stored one, one that another process is making, or a new one."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._runs = workspace.store.runs
        self._turns = threading.Semaphore(CONCURRENT_RUNS)
        self._finished = lru_cache(maxsize=16)(self._load)
        # Told each run's outcome and seconds.
        self.on_end: Callable[[str, float], None] = lambda _outcome, _seconds: None

    def plan(self, request: RunRequest, progress: Progress = silent) -> Plan:
        """Like `plan_run`, but an online run first fetches any of the FDA's lists that is missing."""
        settings = self.workspace.settings
        if not (request.offline or settings.offline) and (
            missing := self.workspace.resources().missing_drug_lists
        ):
            from labelgap.run.drug_files import fetch_missing

            fetch_missing(settings, missing, progress)
        return plan_run(self.workspace, request)

    def last(self, plan: Plan) -> Report | None:
        """The newest stored report for this plan, however old."""
        run = self._runs.latest_done(plan.digest)
        return self._readable(run) if run else None

    def fresh(self, plan: Plan) -> Report | None:
        """The stored report for this plan, unless it has expired or its inputs have changed."""
        run = self._runs.latest_done(plan.digest)
        return self._finished(run.id) if run and self._is_fresh(run, plan) else None

    def claim(self, plan: Plan, *, refresh: bool) -> tuple[str, bool]:
        """A run's id, and whether the caller must `work` on it. If not, someone else does or did."""
        last = self._runs.latest_done(plan.digest)
        if last and not refresh and self._is_fresh(last, plan):
            return last.id, False
        request = plan.request.model_dump_json()
        return self._runs.start_or_join(plan.drug.key, request, plan.digest, last.id if last else None)

    def find(self, plan: Plan, progress: Progress = silent, *, refresh: bool = False) -> Report:
        """A fresh stored report, or else a new one, made in this thread."""
        run_id, mine = self.claim(plan, refresh=refresh)
        if mine:
            self.work(run_id, plan, progress)
        return self.outcome(self.follow(run_id, plan, progress))

    def follow(self, run_id: str, plan: Plan, progress: Progress = silent) -> Run:
        """Waits for a run to end. If its process was killed, the rest is done in this thread."""
        while True:
            run = self._runs.get(run_id)
            assert run
            if run.silent and self._runs.take_over(run_id):
                self.work(run_id, plan, progress)
            elif run.silent or run.status is RunStatus.RUNNING:
                progress("waiting for the same run in another process", 0, None)
                time.sleep(POLL_SECONDS)
            else:
                return run

    def work(self, run_id: str, plan: Plan, progress: Progress = silent) -> None:
        """Do a run, and record how it ended."""
        # A stored answer needs no HTTP client, whose import is slow.
        from labelgap.run import pipeline

        began, outcome = time.monotonic(), RunStatus.FAILED
        LOG.info("run started", extra={"run": run_id})
        try:
            with self._leased(run_id, progress) as recorded, self._turns:
                report, inputs = pipeline.run(self.workspace, plan, recorded)
            self._runs.finish(
                run_id, report.model_dump_json(exclude_defaults=True), inputs, _coverage(report)
            )
            outcome = RunStatus.DONE
            self.workspace.store.pruning.prune(plan.drug.key)
        except LabelgapError as error:
            self._runs.fail(run_id, type(error).__name__, str(error))
        except BaseException as error:
            self._runs.fail(run_id, type(error).__name__, "The run stopped unexpectedly.")
            raise
        finally:
            seconds = time.monotonic() - began
            LOG.info("run ended", extra={"run": run_id, "outcome": outcome, "seconds": round(seconds, 2)})
            self.on_end(outcome, seconds)

    def outcome(self, run: Run) -> Report:
        """The report of a run that has ended, or its error raised again."""
        if run.status is not RunStatus.DONE:
            raise _ERRORS.get(run.error_kind or "", LabelgapError)(run.error)
        return self._finished(run.id)

    def _readable(self, run: Run) -> Report | None:
        try:
            return self._finished(run.id)
        except DamagedReport:
            return None

    def _is_fresh(self, run: Run, plan: Plan) -> bool:
        report = self._readable(run)
        return report is not None and is_fresh(run, report, self.workspace, plan)

    def _load(self, run_id: str) -> Report:
        try:
            return Report.model_validate(self._runs.report(run_id))
        except ValidationError:
            raise DamagedReport("The stored result of this search is damaged. Search again.") from None

    @contextmanager
    def _leased(self, run_id: str, progress: Progress) -> Iterator[Progress]:
        """Tells other processes each second that this run is alive, and how far it is."""
        steps: dict[str, tuple[int, int | None]] = {}
        ended, cancelled = threading.Event(), threading.Event()

        def record(step: str, done: int, total: int | None) -> None:
            if cancelled.is_set():
                raise LabelgapError("The run was cancelled.")
            steps[step] = done, total
            progress(step, done, total)

        def beat() -> None:
            while not ended.wait(HEARTBEAT_SECONDS):
                with suppress(StoreError):
                    if not self._runs.renew(run_id, steps.copy()):
                        cancelled.set()

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield record
        finally:
            ended.set()


def _coverage(report: Report) -> Coverage:
    # A lower floor hides nothing, but it would bury everyone's findings under single reports.
    if report.narrowed or report.request.min_reports != USUAL_FLOOR:
        return Coverage.NARROWED
    return Coverage.INCOMPLETE if report.incomplete else Coverage.COMPLETE


def background_basis(resources: Resources, request: RunRequest) -> str:
    """Counts compare only when the same models made them, and a back-test must not see later documents."""
    parts = ("labelgap", "reader", "second_reader", "relation", "dictionary", "encoder")
    return digest([resources.versions[part] for part in parts], request.before)


def inputs_digest(workspace: Workspace, plan: Plan) -> str:
    """Changes when anything stored changes that a run for this plan would read."""
    store = workspace.store
    return digest(
        plan.resources.versions,
        plan.resources.endpoint_note,
        store.documents.newest_id(None if plan.request.offline else IMPORTED),
        store.blocks.version(),
        LabelRepository(store.labels, plan.resources.catalog).version(plan.drug),
        store.backgrounds.newest_version(background_basis(plan.resources, plan.request)),
        workspace.settings.medlineplus_compare,
        meddra_stamp(workspace.settings.home),
        cases_stamp(workspace.settings.home),
    )


def is_fresh(run: Run, report: Report, workspace: Workspace, plan: Plan) -> bool:
    if not plan.request.offline:
        complete = bool(report.labels) and not report.incomplete
        allowed = workspace.settings.fresh_hours * 3600
        if time.time() - (run.finished or 0) > (
            allowed if complete else min(allowed, INCOMPLETE_RUN_SECONDS)
        ):
            return False
    return run.inputs_digest == inputs_digest(workspace, plan)
