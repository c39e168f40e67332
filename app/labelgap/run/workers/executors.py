"""Where work is done: in this computer's processes, on a Dask cluster, or in an event loop."""

import asyncio
import os
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from labelgap.core.errors import BadInput, LabelgapError
from labelgap.core.memory import tune_garbage_collector
from labelgap.core.settings import Settings

CHECK_SECONDS = 2
# A task takes about a second. One that takes this long is lost.
TASK_SECONDS = 600

Value = TypeVar("Value")

_starting = threading.Lock()


@dataclass(frozen=True, slots=True)
class Pool:
    """Some workers, and a way to wait for them that notices when they are gone."""

    executor: Executor
    workers: int
    # Raises if nobody is left to do the work.
    check: Callable[[], None] = lambda: None

    def result(self, task: Future[Value]) -> Value:
        for _ in range(TASK_SECONDS // CHECK_SECONDS):
            if wait([task], CHECK_SECONDS).done:
                break
            self.check()
        return task.result(0)


def run_to_end(coroutine: Coroutine[Any, Any, Value]) -> Value:
    """Like `asyncio.run`, but also where an event loop is running already, as it is in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, coroutine).result()
    return asyncio.run(coroutine)


def executor_for(settings: Settings) -> AbstractContextManager[Pool]:
    """A failure of the workers comes out of the block as a LabelgapError."""
    if settings.dask_address:
        return _cluster(settings.dask_address, settings.timeout_seconds)
    return _local(settings.workers)


@contextmanager
def _local(workers: int) -> Iterator[Pool]:
    with _starting:
        processes = _processes(workers)
    try:
        yield Pool(processes, workers)
    except (BrokenExecutor, TimeoutError) as error:
        _processes.cache_clear()
        raise LabelgapError("A reading process died. Try again, or set LABELGAP_WORKERS=1.") from error


@cache
def _processes(workers: int) -> Executor:
    """Kept, so that each loads its model once.

    Forking would copy a server's locks and open database. Python's own "spawn" would run the caller's script
    again in each worker, unless that has a `__main__` guard. loky does neither.
    """
    from loky import ProcessPoolExecutor

    pool: Executor = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(_lifeline()[0],))
    return pool


@cache
def _lifeline() -> tuple[Connection, Connection]:
    """A pipe that nothing is written to. Workers see it close when this process ends, even if killed."""
    return Pipe(duplex=False)


def _start_worker(lifeline: Connection) -> None:
    tune_garbage_collector()
    # Ctrl+C reaches every process. A worker then ends at once, without a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    def end_with_parent() -> None:
        with suppress(OSError):
            lifeline.poll(None)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _cluster(address: str, seconds: float) -> Iterator[Pool]:
    if not find_spec("distributed"):
        raise BadInput("LABELGAP_DASK_ADDRESS needs Dask: pip install 'labelgap[dask]'.")
    from distributed import Client, KilledWorker

    fix = "Check its scheduler and workers, or unset LABELGAP_DASK_ADDRESS."
    try:
        client = Client(address, timeout=seconds, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LabelgapError(f"The Dask cluster at {address} cannot be reached. {fix}") from error

    def check() -> None:
        if client.status != "running":
            raise ConnectionError
        client.wait_for_workers(1, timeout=seconds)

    try:
        with client:
            check()
            yield Pool(client.get_executor(pure=False), max(1, sum(client.nthreads().values())), check)
    except TimeoutError as error:
        raise LabelgapError(f"The Dask cluster at {address} has no worker that answers. {fix}") from error
    except (CancelledError, KilledWorker, OSError) as error:
        raise LabelgapError(f"The Dask cluster at {address} dropped the work. {fix}") from error
