"""Where heavy work goes: to this computer's processes, or to a Dask cluster."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ProcessPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from multiprocessing import get_context, parent_process
from typing import TypeVar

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
    """Kept, so that each loads its model once. Forking would copy a server's locks and open database."""
    return ProcessPoolExecutor(workers, get_context("spawn"), _start_worker)


def _start_worker() -> None:
    tune_garbage_collector()
    _end_with_parent()


def _end_with_parent() -> None:
    """The workers of a killed process would otherwise wait for it for ever."""
    # Ctrl+C reaches every process. A worker then ends at once, without a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    parent = parent_process()
    assert parent

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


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
