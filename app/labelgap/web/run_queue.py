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
        # Also other processes' runs that were asked for here: they are taken over if those are killed.
        self._attended: set[str] = set()

    def length(self) -> int:
        return len(self._attended)

    def start_or_join(self, plan: Plan, *, refresh: bool = True) -> str:
        """Returns the id of a new or running run. Without `refresh`, it may be a fresh finished one."""
        live = self.runs.live(plan.digest)
        if live and live.id in self._attended:
            return live.id
        if not self._places.acquire(blocking=False):
            if live:
                return live.id
            raise Busy(f"{QUEUED_RUNS} runs are already waiting. Ask again in a minute.")
        started = False
        try:
            run_id, mine = (live.id, False) if live else self.runner.claim(plan, refresh=refresh)
            if started := mine or run_id not in self._attended:
                self._attended.add(run_id)
                # A daemon, so that stopping the server doesn't wait for it. Its lease then runs out.
                threading.Thread(target=self._work, args=(run_id, plan, mine), daemon=True).start()
        finally:
            if not started:
                self._places.release()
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

    def _work(self, run_id: str, plan: Plan, mine: bool) -> None:
        try:
            (self.runner.work if mine else self.runner.follow)(run_id, plan)
        except Exception:
            LOG.exception("run crashed", extra={"run": run_id})
        finally:
            self._attended.discard(run_id)
            self._places.release()
