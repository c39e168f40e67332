"""Do work that can outlast a request in background threads, so that a later request can collect it."""

import asyncio
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from labelgap.core.errors import Busy
from labelgap.core.progress import Progress

Result = TypeVar("Result")

MOST_JOBS = 8
# An outcome that nobody came for is dropped after this long, as what it rests on may have changed.
KEPT_SECONDS = 10


@dataclass
class Job(Generic[Result]):
    outcome: Future[Result] = field(default_factory=Future)
    # Each step's amount done, and its size if that is known.
    steps: dict[str, tuple[int, int | None]] = field(default_factory=dict)
    ended: float | None = None


class Jobs(Generic[Result]):
    """Requests with the same key share one job. Jobs live in this process only."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, Job[Result]] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Job[Result] | None:
        with self._lock:
            return self._current().get(key)

    def start_or_join(self, key: Hashable, work: Callable[[Progress], Result]) -> Job[Result]:
        with self._lock:
            jobs = self._current()
            if key not in jobs:
                if sum(job.ended is None for job in jobs.values()) >= MOST_JOBS:
                    raise Busy(f"{MOST_JOBS} long questions are being worked on. Ask again in a minute.")
                jobs[key] = Job()
                # Otherwise a request that stops waiting would cancel it.
                jobs[key].outcome.set_running_or_notify_cancel()
                # A daemon, so that stopping the server doesn't wait for it.
                threading.Thread(target=_work, args=(jobs[key], work), daemon=True).start()
            return jobs[key]

    async def collect(self, key: Hashable, job: Job[Result], seconds: float) -> Result | None:
        """The job's result, or its error raised again. None if it has not ended within `seconds`."""
        ending = asyncio.wrap_future(job.outcome)
        await asyncio.wait([ending], timeout=seconds)
        if not ending.done():
            ending.cancel()
            return None
        with self._lock:
            if self._jobs.get(key) is job:
                del self._jobs[key]
        return ending.result()

    def _current(self) -> dict[Hashable, Job[Result]]:
        oldest = time.monotonic() - KEPT_SECONDS
        self._jobs = {key: job for key, job in self._jobs.items() if job.ended is None or job.ended > oldest}
        return self._jobs


def _work(job: Job[Result], work: Callable[[Progress], Result]) -> None:
    def record(step: str, done: int, total: int | None) -> None:
        job.steps = job.steps | {step: (done, total)}

    try:
        job.outcome.set_result(work(record))
    except BaseException as error:
        job.outcome.set_exception(error)
    job.ended = time.monotonic()
