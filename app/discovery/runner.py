"""Start, join and finish runs. The terminal and the server both come through here."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

from app.core.errors import BadInput, LabelgapError, SourcesFailed, StoreError
from app.discovery.freshness import is_fresh
from app.discovery.plan import Plan, plan_run
from app.discovery.progress import Progress, silent
from app.discovery.report import Report
from app.discovery.request import RunRequest
from app.discovery.workspace import Workspace
from app.store.runs import Run, RunStatus

HEARTBEAT_SECONDS = 1.0
POLL_SECONDS = 0.05
CONCURRENT_RUNS = 2

_ERRORS = {error.__name__: error for error in (SourcesFailed, BadInput)}


class Runner:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._runs = workspace.store.runs
        self._turns = threading.Semaphore(CONCURRENT_RUNS)
        self._finished = lru_cache(maxsize=16)(self._load)

    def plan(self, request: RunRequest, progress: Progress = silent) -> Plan:
        """Like `plan_run`, but a first online run fetches the FDA's files before it looks the name up."""
        settings = self.workspace.settings
        if not (request.offline or settings.offline) and self.workspace.toolkit().lacks_drug_files:
            from app.discovery.drug_files import first_update

            first_update(settings, progress)
        return plan_run(self.workspace, request)

    def fresh(self, plan: Plan) -> Report | None:
        run = self._runs.latest_done(plan.digest)
        report = self._finished(run.id) if run else None
        return report if run and report and is_fresh(run, report, self.workspace, plan) else None

    def claim(self, plan: Plan) -> tuple[str, bool]:
        """A run's id, and whether the caller must `work` on it. If not, someone else already does."""
        return self._runs.start_or_join(plan.drug.key, plan.request.model_dump_json(), plan.digest)

    def find(self, plan: Plan, progress: Progress = silent, *, refresh: bool = False) -> Report:
        """A fresh stored report, or else a new one, made in this thread."""
        if not refresh and (report := self.fresh(plan)):
            return report
        run_id, mine = self.claim(plan)
        if mine:
            self.work(run_id, plan, progress)
        while (run := self._runs.get(run_id)) and run.status is RunStatus.RUNNING:
            progress("waiting for the same run in another process", 0, None)
            time.sleep(POLL_SECONDS)
        assert run
        return self.outcome(run)

    def work(self, run_id: str, plan: Plan, progress: Progress = silent) -> None:
        """Do a run, and record how it ended."""
        # A stored answer needs no HTTP client, whose import is slow.
        from app.discovery import pipeline

        try:
            with self._leased(run_id, progress) as recorded, self._turns:
                report, inputs = pipeline.run(self.workspace, plan, recorded)
            report.run = run_id
            self._runs.finish(run_id, report.model_dump_json(exclude_defaults=True), inputs)
        except LabelgapError as error:
            self._runs.fail(run_id, type(error).__name__, str(error))
        except BaseException as error:
            self._runs.fail(run_id, type(error).__name__, "The run stopped unexpectedly.")
            raise

    def outcome(self, run: Run) -> Report:
        """The report of a run that has ended, or its error raised again."""
        if run.status is not RunStatus.DONE:
            raise _ERRORS.get(run.error_kind or "", LabelgapError)(run.error)
        return self._finished(run.id)

    def _load(self, run_id: str) -> Report:
        return Report.model_validate_json(self._runs.report(run_id))

    @contextmanager
    def _leased(self, run_id: str, progress: Progress) -> Iterator[Progress]:
        """Keeps the lease alive and the row's progress current, for whoever else is waiting."""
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
