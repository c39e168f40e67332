"""Read documents and labels as they arrive, while a run is still waiting for the network."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain

from labelgap.core.document import Document
from labelgap.core.mention import Reading, Text
from labelgap.labels.choice import ConsultedLabels
from labelgap.run.resources import Resources
from labelgap.run.stored_reading import ReadingCache, stored_meanings, texts_of
from labelgap.store.store import Store

# Each keeps one worker busy.
THREADS = 2


class ReadingAhead:
    """Only fills the caches, so what it leaves undone or fails at is done later, with the same result."""

    def __init__(
        self,
        store: Store,
        resources: Resources,
        wanted: Callable[[Sequence[Document]], list[Document]],
        drug: str | None = None,
    ) -> None:
        self._store = store
        self._resources = resources
        self._wanted = wanted
        self._drug = drug
        self._cache = ReadingCache(store, resources)
        self._read: dict[str, tuple[Text, Reading]] = {}
        self._threads = ThreadPoolExecutor(THREADS)
        # This process is busy taking pages apart.
        resources.readers.expect_many()
        # The models load while the first replies are on their way.
        for _ in range(THREADS):
            self._threads.submit(resources.annotate, [Text("It made my toes glow.")])

    def offer(self, documents: Sequence[Document]) -> None:
        self._threads.submit(self._read_new, documents)

    def offer_labels(self, consult: Callable[[], ConsultedLabels]) -> None:
        self._threads.submit(lambda: list(map(self._resources.judge(self._store).statements, consult().all)))

    def stop(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def store_readings(self) -> None:
        """Once the documents are stored. Another source's text may have been stored under a key."""
        stored = texts_of(self._store.documents.get(list(self._read)).values(), self._resources)
        texts = {
            key: text for key, (text, _) in self._read.items() if stored.get(key) == replace(text, focus=())
        }
        self._cache.put({key: self._read[key][1] for key in texts}, texts)

    def _read_new(self, documents: Sequence[Document]) -> None:
        texts = texts_of(self._wanted(documents), self._resources, self._drug)
        known = self._cache.get(texts)
        unread = {key: text for key, text in texts.items() if key not in known and key not in self._read}
        if unread:
            readings = chain.from_iterable(self._resources.readers.read(list(unread.values())))
            fresh = dict(zip(unread, zip(unread.values(), readings, strict=True), strict=True))
            self._read |= fresh
            stored_meanings(fresh.values(), self._store, self._resources)
