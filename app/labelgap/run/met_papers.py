"""Remembers which papers' records were fetched, so that a later search asks only for the new ones."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from labelgap.core.document import Document
from labelgap.store.store import Store

# A record is fetched again after this many days, since it may have been indexed or retracted meanwhile.
UNINDEXED_DAYS, INDEXED_DAYS = 30, 180
_VERSION = "paper details"


class _Met(NamedTuple):
    due: datetime.date
    # Why the paper was not stored. None if it was.
    dropped: str | None


class MetPapers:
    def __init__(self, store: Store) -> None:
        self._met = store.cache("paper met", _Met)

    def settled(self, keys: Sequence[str]) -> dict[str, str | None]:
        """The papers that need no fetching. Each has None if it is stored, or else why it is not."""
        today = datetime.date.today()
        return {key: met.dropped for key, met in self._met.get(keys, _VERSION).items() if met.due > today}

    def remember(self, papers: Iterable[Document], dropped: Mapping[str, str]) -> None:
        """Call it once the papers are stored. `dropped` has the reason for each that is not, by key."""
        met = {paper.key: _Met(_due(paper), dropped.get(paper.key)) for paper in papers}
        self._met.put(met, _VERSION)


def _due(document: Document) -> datetime.date:
    indexed = document.paper and document.paper.indexing
    return datetime.date.today() + datetime.timedelta(INDEXED_DAYS if indexed else UNINDEXED_DAYS)
