"""Spread reading over an executor's workers, which take and return plain values and never open the store."""

import json
import zlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.metadata import version
from pathlib import Path

from labelgap.core.digest import code_version
from labelgap.core.errors import LabelgapError
from labelgap.core.mention import Reading, Text
from labelgap.core.settings import Settings
from labelgap.models.tagger import load_reader, reader_version
from labelgap.reading import Reader
from labelgap.reading.drugs.finder import DrugFinder
from labelgap.run.workers.executors import Pool, executor_for

BATCH_CHARACTERS = 60_000
# Below this, reading here is done before a new process would have loaded its model.
POOL_CHARACTERS = 200_000
# Per worker. Enough that none idles while a slow batch is awaited, and few enough to bound memory.
BATCHES_AHEAD = 4


@dataclass(frozen=True, slots=True)
class ReaderSetup:
    """How to make the reader. It goes with each batch, so a worker that joins late needs nothing else."""

    release: str
    packed_names: bytes
    # The folder of a retrained tagger, which every worker must see at this path.
    tagger: Path | None


class ReaderPool:
    """Reads a few texts in this process, and many in workers."""

    def __init__(
        self,
        names: dict[str, str],
        settings: Settings,
        tagger: Path | None = None,
        make_reader: Callable[[DrugFinder], Reader] | None = None,
    ) -> None:
        """`tagger` is the folder of a retrained one. With `make_reader`, that reads instead, here."""
        self._make_reader = make_reader
        self._tagger = tagger and tagger.absolute()
        self._names = names
        self._settings = settings
        self._spreading = False

    @cached_property
    def finder(self) -> DrugFinder:
        return DrugFinder(self._names)

    def expect_many(self) -> None:
        """From now on, even a short text goes to the workers."""
        self._spreading = self._settings.workers > 1

    def read(self, texts: Sequence[Text]) -> Iterator[list[Reading]]:
        """The readings in order, a batch at a time."""
        if sum(len(text.text) for text in texts) >= POOL_CHARACTERS:
            self.expect_many()
        if self._make_reader or not (self._spreading or self._settings.dask_address):
            yield from (self._reader.read(batch) for batch in _batches(texts, BATCH_CHARACTERS))
            return
        with executor_for(self._settings) as pool:
            yield from self._spread(texts, pool)

    def _spread(self, texts: Sequence[Text], pool: Pool) -> Iterator[list[Reading]]:
        waiting: deque[Future[list[Reading]]] = deque()
        # A few pages are cut finer, or one worker would be left alone with the last batch.
        even = sum(len(text.text) for text in texts) // (BATCHES_AHEAD * pool.workers)
        try:
            for batch in _batches(texts, min(even, BATCH_CHARACTERS)):
                waiting.append(pool.executor.submit(_read, self._setup, batch))
                if len(waiting) >= BATCHES_AHEAD * pool.workers:
                    yield pool.result(waiting.popleft())
            while waiting:
                yield pool.result(waiting.popleft())
        finally:
            for task in waiting:
                task.cancel()

    @cached_property
    def _reader(self) -> Reader:
        return self._make_reader(self.finder) if self._make_reader else load_reader(self.finder, self._tagger)

    @cached_property
    def _setup(self) -> ReaderSetup:
        return ReaderSetup(_release(), zlib.compress(json.dumps(self._names).encode()), self._tagger)


def _batches(texts: Sequence[Text], characters: int) -> Iterator[list[Text]]:
    batch: list[Text] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text.text) + 1
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _release() -> str:
    return f"{version('labelgap')}+{code_version()} with reader {reader_version()}"


def _read(setup: ReaderSetup, texts: list[Text]) -> list[Reading]:
    return _worker_reader(setup).read(texts)


@lru_cache(maxsize=2)
def _worker_reader(setup: ReaderSetup) -> Reader:
    # Its readings would be stored under the asker's version.
    if setup.release != _release():
        raise LabelgapError(f"A worker has labelgap {_release()}. Install {setup.release} there, as here.")
    return load_reader(DrugFinder(json.loads(zlib.decompress(setup.packed_names))), setup.tagger)
