"""Spread reading over processes. Workers take and return plain values and never open the store."""

from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import cached_property
from multiprocessing import get_context
from pathlib import Path

from app.core.errors import LabelgapError
from app.core.mention import Reading, Text
from app.models.tagger import load_reader
from app.reading.drug_names import DrugFinder
from app.reading.reader import Reader

BATCH_CHARACTERS = 60_000
# Below this, reading here is done before a worker would have loaded its model.
POOL_CHARACTERS = 600_000

_worker_reader: Reader


class Readers:
    def __init__(self, names: dict[str, str], workers: int, tagger: Path | None = None) -> None:
        """`tagger` holds a retrained one."""
        self._tagger = tagger
        self._names = names
        self._workers = workers

    @cached_property
    def finder(self) -> DrugFinder:
        return DrugFinder(self._names)

    def read(self, texts: Sequence[Text]) -> Iterator[list[Reading]]:
        """The readings in order, a batch at a time."""
        if self._workers == 1 or sum(len(text.text) for text in texts) < POOL_CHARACTERS:
            yield from (self._reader.read(batch) for batch in _batches(texts))
            return
        try:
            yield from self._pool.map(_read, _batches(texts))
        except BrokenExecutor as error:
            self.__dict__.pop("_pool", None)
            raise LabelgapError("A reading process died. Try again, or set LABELGAP_WORKERS=1.") from error

    @cached_property
    def _reader(self) -> Reader:
        return load_reader(self.finder, self._tagger)

    @cached_property
    def _pool(self) -> ProcessPoolExecutor:
        # Forking would copy the server's threads' locks and open database handles.
        start = self._names, self._tagger
        return ProcessPoolExecutor(self._workers, get_context("spawn"), _start_worker, start)


def _batches(texts: Sequence[Text]) -> Iterator[list[Text]]:
    batch: list[Text] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text.text) + 1
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _start_worker(names: dict[str, str], tagger: Path | None) -> None:
    global _worker_reader
    _worker_reader = load_reader(DrugFinder(names), tagger)


def _read(texts: list[Text]) -> list[Reading]:
    return _worker_reader.read(texts)
