"""Do the server's runs in background threads, and limit how many may wait."""

import asyncio
import threading
import time

from labelgap.core.errors import Busy
from labelgap.core.log import LOG
from labelgap.run.plan import Plan
from labelgap.run.runner import POLL_SECONDS, Runner
from labelgap.store.runs import Run, RunStatus

QUEUED_RUNS = 32


class RunQueue:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.runs = runner.workspace.store.runs
        self._places = threading.Semaphore(QUEUED_RUNS)
        self._mine: set[str] = set()

    def length(self) -> int:
        return len(self._mine)

    def start_or_join(self, plan: Plan, *, refresh: bool = True) -> str:
        """Returns the id of a new or running run. Without `refresh`, it may be a fresh finished one."""
        if live := self.runs.live(plan.digest):
            return live.id
        if not self._places.acquire(blocking=False):
            raise Busy(f"{QUEUED_RUNS} runs are already waiting. Ask again in a minute.")
        mine = False
        try:
            run_id, mine = self.runner.claim(plan, refresh=refresh)
        finally:
            if not mine:
                self._places.release()
        if mine:
            self._mine.add(run_id)
            # A daemon, so that stopping the server doesn't wait for it. Its lease then runs out.
            threading.Thread(target=self._work, args=(run_id, plan), daemon=True).start()
        return run_id

    async def wait(self, run_id: str, seconds: float) -> Run:
        """Waits up to `seconds` for a run to end, and returns it as it then is."""
        began = time.monotonic()
        while True:
            run = await asyncio.to_thread(self.runs.get, run_id)
            assert run
            waited = time.monotonic() - began
            if run.status is not RunStatus.RUNNING or waited >= seconds:
                return run
            # Ever less often, so that a crowd of waiting callers doesn't slow the run.
            await asyncio.sleep(min(POLL_SECONDS + waited / 20, 1, seconds - waited))

    def _work(self, run_id: str, plan: Plan) -> None:
        try:
            self.runner.work(run_id, plan)
        except Exception:
            LOG.exception("run crashed", extra={"run": run_id})
        finally:
            self._mine.discard(run_id)
            self._places.release()
