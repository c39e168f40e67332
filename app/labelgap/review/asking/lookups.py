"""What the online services gave for a question. Each reply is kept for as long as a run stays fresh."""

import datetime
import time
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from labelgap.core.digest import digest
from labelgap.core.drug import Drug
from labelgap.core.progress import Progress
from labelgap.findings.faers import DrugFaers
from labelgap.findings.report import SourceSummary
from labelgap.review.asking.topic import Topic
from labelgap.run.resources import Resources
from labelgap.run.runner import INCOMPLETE_RUN_SECONDS
from labelgap.run.workspace import Workspace

# The hits to take from each index of papers, for one drug and one effect.
USUAL_PAPERS = 200


class Lookup(BaseModel):
    """The replies about one drug. If only its label was asked for, there are no `sources`."""

    # In seconds since the epoch.
    ended: float = 0
    label_failure: str | None = None
    sources: list[SourceSummary] = []
    # The keys of the hits that name the drug.
    papers: list[str] = []
    faers: DrugFaers | None = None

    @property
    def when(self) -> datetime.datetime:
        return datetime.datetime.fromtimestamp(int(self.ended), datetime.UTC)

    @property
    def is_complete(self) -> bool:
        failed = self.label_failure or (self.faers and self.faers.summary.failure)
        return not failed and all(source.status == "ok" for source in self.sources)


@dataclass(frozen=True, slots=True)
class Wanted:
    """A drug whose label to fetch and, with a `topic`, whose papers and FAERS reports on that to get."""

    drug: Drug
    topic: Topic | None = None
    pages: int = USUAL_PAPERS

    @property
    def key(self) -> str:
        about = self.topic and (self.topic.search_terms, self.topic.counted, self.pages)
        return digest(self.drug.key, self.drug.name, about)


class Lookups:
    def __init__(self, workspace: Workspace, resources: Resources) -> None:
        self._workspace, self._resources = workspace, resources
        self._cache = workspace.store.cache("lookup", Lookup)
        self._version = digest(resources.versions["labelgap"], resources.versions["dictionary"])

    def stored(self, wanted: Sequence[Wanted]) -> dict[Wanted, Lookup]:
        """Those that were made before, however long ago."""
        keys = {each: each.key for each in wanted}
        found = self._cache.get(list(keys.values()), self._version)
        return {each: found[key] for each, key in keys.items() if key in found}

    def current(self, wanted: Sequence[Wanted], progress: Progress, *, refresh: bool) -> dict[Wanted, Lookup]:
        """One for each. The services are asked for those that are missing or no longer fresh."""
        known = (
            {} if refresh else {each: old for each, old in self.stored(wanted).items() if self._is_fresh(old)}
        )
        if due := [each for each in wanted if each not in known]:
            # A stored answer needs no HTTP client, whose import is slow.
            from labelgap.review.asking.searching import look_up

            known |= dict(zip(due, look_up(due, self._workspace, self._resources, progress), strict=True))
            self._cache.put({each.key: known[each] for each in due}, self._version)
        return known

    def _is_fresh(self, lookup: Lookup) -> bool:
        allowed = self._workspace.settings.fresh_hours * 3600
        return time.time() - lookup.ended < (
            allowed if lookup.is_complete else min(allowed, INCOMPLETE_RUN_SECONDS)
        )
