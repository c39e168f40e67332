"""Check the watched drugs in a server's background: each when it is due, and whenever someone asks."""

import copy
import datetime
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Literal

from pydantic import BaseModel, Field

from labelgap.core.errors import StoreError
from labelgap.core.log import LOG
from labelgap.review.results import ResultRepository
from labelgap.review.watch.checks import LABEL_DAYS, check_all
from labelgap.run.runner import Runner
from labelgap.store.watch_turns import LEASE_SECONDS

# How often a server looks for a drug that has come due, or that a stopped server left unchecked.
LOOK_SECONDS = 60


class Schedule(BaseModel):
    hours: float = Field(description="The time between a drug's checks. 0 means only on request.")
    next: datetime.datetime | None = Field(description="When the next drug is due.")
    pending: dict[str, Literal["waiting", "checking"]] = Field(description="By the drug's ingredients.")


class WatchChecker:
    """Checks one drug at a time. Any number of servers may each have one on the same database."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._store = runner.workspace.store
        self._lock = threading.Lock()
        self._working = self._woken = False
        # It stays 0 in an application that nobody has started on its schedule.
        self._hours = 0.0

    def start(self) -> None:
        """From now until the process ends, checks each drug when it is due."""
        self._hours = self._runner.workspace.settings.watch_hours
        threading.Thread(target=self._keep_looking, daemon=True).start()

    def ask(self, drugs: Sequence[str]) -> None:
        """Has these watched drugs checked soon, by this server or another. Returns at once."""
        self._store.watch_turns.ask(drugs)
        self.wake()

    def wake(self) -> None:
        with self._lock:
            self._woken = True
            if not self._working:
                self._working = True
                # A daemon, so that stopping the server doesn't wait for it. Its lease then runs out.
                threading.Thread(target=self._work, daemon=True).start()

    def schedule(self) -> Schedule:
        turns, now = self._store.watch_turns.all(), time.time()
        due = {drug: turn.last + self._hours * 3600 for drug, turn in turns.items() if self._hours}
        soonest = (
            datetime.datetime.fromtimestamp(int(max(now, min(due.values()))), datetime.UTC) if due else None
        )
        pending: dict[str, Literal["waiting", "checking"]] = {
            drug: "checking" if turn.checking else "waiting"
            for drug, turn in turns.items()
            if turn.checking or turn.asked or (drug in due and due[drug] <= now)
        }
        return Schedule(hours=self._hours, next=soonest, pending=pending)

    def _keep_looking(self) -> None:
        while True:
            self.wake()
            time.sleep(LOOK_SECONDS)

    def _work(self) -> None:
        while self._was_woken():
            try:
                while drug := self._store.watch_turns.take(self._hours):
                    self._check(drug)
            except Exception:
                # Such as a database that is down. The drug's lease runs out, and a later look takes it again.
                LOG.exception("watch check crashed")

    def _was_woken(self) -> bool:
        """Decided under the lock, so that a request that comes as the work ends is not lost."""
        with self._lock:
            self._working, self._woken = self._woken, False
            return self._working

    def _check(self, drug: str) -> None:
        began = time.time()
        watches = [watch for watch in self._store.watches.all() if watch.drug == drug]
        with self._leased(drug):
            for outcome in check_all(self._results(), watches):
                LOG.info("watch checked", extra={"outcome": outcome.status, "entries": len(outcome.changes)})
        self._store.watch_turns.finish(drug, began)

    def _results(self) -> ResultRepository:
        """With the server's store and loaded models, but with labels fetched as often as a check needs."""
        served = self._runner.workspace
        served.resources()
        workspace = copy.copy(served)
        days = min(served.settings.label_days, LABEL_DAYS)
        workspace.settings = served.settings.model_copy(update={"label_days": days})
        runner = Runner(workspace)
        runner.on_end = self._runner.on_end
        return ResultRepository(runner)

    @contextmanager
    def _leased(self, drug: str) -> Iterator[None]:
        ended = threading.Event()

        def renew() -> None:
            while not ended.wait(LEASE_SECONDS / 4):
                with suppress(StoreError):
                    self._store.watch_turns.renew(drug)

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            ended.set()
