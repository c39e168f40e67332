"""Collects what one source finds in one run."""

from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from labelgap.core.document import Document
from labelgap.core.errors import ServiceError
from labelgap.sources.extract.papers import Paper
from labelgap.sources.net.replies import Unreachable

Hit = TypeVar("Hit")
# Called with the number of hits dealt with so far.
OnProgress = Callable[[int], None]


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


# Called with each hit's documents as they arrive, so that reading can start early.
OnDocuments = Callable[[Sequence[Document]], None]


class ResultCollector:
    """A source calls `keep` or `drop` for each hit, and lists the `queries` it sent and any `problems`."""

    def __init__(self, name: str, on_progress: OnProgress, on_documents: OnDocuments | None = None) -> None:
        self.name = name
        self.queries: list[str] = []
        self.problems: list[str] = []
        self.documents: dict[str, Document] = {}
        self.dropped: Counter[str] = Counter()
        self._hits = 0
        self._on_progress = on_progress
        self._on_documents = on_documents

    def keep(self, *documents: Document) -> None:
        """Adds one hit: a document, or the posts of a thread."""
        for document in documents:
            if document.key in self.documents:
                self.dropped["repeat"] += 1
            self.documents.setdefault(document.key, document)
        if self._on_documents:
            self._on_documents(documents)
        self._report(1)

    def keep_paper(self, paper: Paper) -> None:
        if paper.retracted or not paper.document.text:
            self.drop("retracted" if paper.retracted else "no text")
        else:
            self.keep(paper.document)

    def drop(self, reason: str, count: int = 1) -> None:
        self.dropped[reason] += count
        self._report(count)

    def result(self) -> SourceResult:
        return SourceResult(
            name=self.name,
            status="ok" if not self.problems else "partial" if self.documents else "failed",
            reason="; ".join(dict.fromkeys(self.problems)) or None,
            queries=tuple(self.queries),
            documents=tuple(self.documents.values()),
            dropped=dict(self.dropped),
        )

    def _report(self, hits: int) -> None:
        self._hits += hits
        self._on_progress(self._hits)


async def interleave(
    searches: Iterable[AsyncIterator[Hit]],
    limit: int,
    collector: ResultCollector,
    key: Callable[[Hit], str] = str,
) -> list[Hit]:
    """Takes a new hit from each search in turn, up to `limit`. A failure is noted, and earlier hits stay."""
    waiting = deque(searches)
    hits: dict[str, Hit] = {}
    while waiting and len(hits) < limit:
        search = waiting.popleft()
        try:
            async for hit in search:
                if key(hit) not in hits:
                    hits[key(hit)] = hit
                    waiting.append(search)
                    break
        except ServiceError as error:
            collector.problems.append(str(error))
            if isinstance(error, Unreachable) and not hits:
                break
    return list(hits.values())
