"""Collects what one source finds in one run."""

from collections import Counter, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from labelgap.core.document import Document
from labelgap.core.errors import ServiceError
from labelgap.sources.extract.papers import Paper
from labelgap.sources.net.replies import Unreachable

# Called with the number of hits dealt with so far, and how many will be, once that is known.
OnProgress = Callable[[int, int | None], None]
# Called with each hit's documents as they arrive, so that reading can start early.
OnDocuments = Callable[[Sequence[Document]], None]
FETCH_FAILED, NO_RECORD = "fetch failed", "no record"
ALSO_FOUND = "also found by another source"
_UNREAD = (FETCH_FAILED, NO_RECORD, "robots", "not public", "unreadable")
# Papers are passed on for reading in lots of this size.
_PAPERS_AT_ONCE = 25


@dataclass(frozen=True, slots=True)
class SourceResult:
    """What a source found. "ok" without documents means that there are none, not that it failed."""

    name: str
    status: Literal["ok", "partial", "failed"]
    # A phrase to follow the name: "could not be reached (connection refused)".
    reason: str | None = None
    queries: tuple[str, ...] = ()
    documents: tuple[Document, ...] = ()
    dropped: Mapping[str, int] = field(default_factory=dict)
    # The keys of the hits that were not fetched, because they are stored.
    stored: tuple[str, ...] = ()
    # Papers that were fetched and dropped, such as retracted ones.
    unusable: tuple[Paper, ...] = ()
    # How many hits were read, now or earlier, and how many the service had, if it tells.
    read: int = 0
    available: int | None = None
    # The limit was reached, and the service may have more.
    cut: bool = False


@dataclass(frozen=True, slots=True)
class Known:
    """What a run has already, so that an index of papers need not fetch it."""

    # Given papers' keys, it returns those not to fetch. Each has None if it is stored, or else why it is not.
    papers: Callable[[Sequence[str]], Mapping[str, str | None]] = lambda _keys: {}
    # The run's search of PubMed, if it makes one.
    pubmed: Awaitable[SourceResult] | None = None


class ResultCollector:
    """A source calls `keep` or `drop` for each hit, and lists the `queries` it sent and any `problems`."""

    def __init__(
        self,
        name: str,
        on_progress: OnProgress,
        on_documents: OnDocuments | None = None,
        known: Known | None = None,
    ) -> None:
        self.name = name
        self.known = known or Known()
        self.queries: list[str] = []
        self.problems: list[str] = []
        self.documents: dict[str, Document] = {}
        self.dropped: Counter[str] = Counter()
        # How many hits the source has taken, once it knows.
        self.taken: int | None = None
        self._available: int | None = None
        self._cut = False
        self._stored: list[str] = []
        self._unusable: list[Paper] = []
        self._hits = 0
        self._on_progress = on_progress
        self._on_documents = on_documents

    @property
    def has_documents(self) -> bool:
        return bool(self.documents or self._stored)

    def expect(self, taken: int, available: int | None) -> None:
        """Says that a search takes this many of its hits. `available` is None if it has untold more."""
        self.taken = (self.taken or 0) + taken
        self._available = None if available is None else (self._available or 0) + max(available, taken)
        self._cut |= available is None or taken < available
        self._report(0)

    def skip_known(self, keys: Sequence[str]) -> list[str]:
        """Deals with the papers that need no fetching, and returns the keys of the others."""
        settled = self.known.papers(keys)
        self._stored += [key for key in keys if key in settled and not settled[key]]
        self.dropped.update(filter(None, settled.values()))
        self._report(len(settled))
        return [key for key in keys if key not in settled]

    def keep(self, *documents: Document) -> None:
        """Adds one hit: a document, or the posts of a thread."""
        self._add(documents)
        self._report(1)

    def keep_papers(self, papers: Sequence[Paper]) -> None:
        """Adds a hit for each."""
        usable = [paper.document for paper in papers if not paper.unusable]
        for start in range(0, len(usable), _PAPERS_AT_ONCE):
            self._add(usable[start : start + _PAPERS_AT_ONCE])
        self._unusable += [paper for paper in papers if paper.unusable]
        self.dropped.update(paper.unusable for paper in papers if paper.unusable)
        self._report(len(papers))

    def drop(self, reason: str, count: int = 1) -> None:
        self.dropped[reason] += count
        self._report(count)

    def result(self) -> SourceResult:
        return SourceResult(
            name=self.name,
            status="ok" if not self.problems else "partial" if self.has_documents else "failed",
            reason="; ".join(dict.fromkeys(self.problems)) or None,
            queries=tuple(self.queries),
            documents=tuple(self.documents.values()),
            dropped=dict(+self.dropped),
            stored=tuple(self._stored),
            unusable=tuple(self._unusable),
            read=self._hits - sum(self.dropped[reason] for reason in _UNREAD),
            available=self._available,
            cut=self._cut,
        )

    def _add(self, documents: Sequence[Document]) -> None:
        for document in documents:
            if document.key in self.documents:
                self.dropped["repeat"] += 1
            self.documents.setdefault(document.key, document)
        if self._on_documents:
            self._on_documents(documents)

    def _report(self, hits: int) -> None:
        self._hits += hits
        self._on_progress(self._hits, self.taken)


async def interleave(
    searches: Iterable[AsyncIterator[str]], limit: int, collector: ResultCollector
) -> list[str]:
    """Takes a new hit from each search in turn, up to `limit`. A failure is noted, and earlier hits stay."""
    waiting = deque(searches)
    hits: dict[str, None] = {}
    while waiting and len(hits) < limit:
        search = waiting.popleft()
        try:
            async for hit in search:
                if hit not in hits:
                    hits[hit] = None
                    waiting.append(search)
                    break
        except ServiceError as error:
            collector.problems.append(str(error))
            if isinstance(error, Unreachable) and not hits:
                break
    return list(hits)
