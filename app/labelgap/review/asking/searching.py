"""Ask the online services about the drugs of one question, all at once, and store the papers and labels."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace

from labelgap.core.progress import Progress
from labelgap.review.asking.lookups import Lookup, Wanted
from labelgap.review.asking.topic import Topic
from labelgap.run.found_documents import FoundDocuments
from labelgap.run.gathering import count_faers, refresh_label
from labelgap.run.resources import Resources
from labelgap.run.selection import stored_about
from labelgap.run.workers.executors import run_to_end
from labelgap.run.workspace import Workspace
from labelgap.sources.net.http import HttpClient
from labelgap.sources.search.results import Known
from labelgap.sources.search.searching import DrugQuery, SourceResult, search
from labelgap.sources.search.table import PUBMED, SOURCES, available_sources

STEP = "asking the online services"
# Only PubMed takes a search that is too long for an address.
TERMS_IN_AN_ADDRESS = 10


def look_up(
    wanted: Sequence[Wanted], workspace: Workspace, resources: Resources, progress: Progress
) -> list[Lookup]:
    """One for each, in order. A service's failure is stated in it, and not raised."""
    searches = [_DrugSearch(each, workspace, resources) for each in wanted]

    async def ask_all() -> None:
        # One client, so that the drugs share each service's limit on calls.
        async with HttpClient(workspace.settings) as network:
            for done, ended in enumerate(asyncio.as_completed([each.ask(network) for each in searches])):
                progress(STEP, done, len(searches))
                await ended

    run_to_end(ask_all())
    progress(STEP, len(searches), len(searches))
    # Storing needs each drug's earlier documents, which one pass over the store finds for them all.
    stored_about([each.drug for each in wanted if each.topic], (), workspace.store, resources)
    return [each.stored() for each in searches]


class _DrugSearch:
    def __init__(self, wanted: Wanted, workspace: Workspace, resources: Resources) -> None:
        self._wanted, self._workspace, self._resources = wanted, workspace, resources
        self._found = FoundDocuments(workspace, resources, wanted.drug)
        self._lookup = Lookup()
        self._results: Sequence[SourceResult] = ()

    async def ask(self, network: HttpClient) -> None:
        topic = self._wanted.topic
        asked = [self._papers(network, topic)] if topic else []
        # These services know only drugs, and not the subjects of another domain.
        if not self._resources.domain:
            asked += [self._label(network), *([self._faers(network, topic)] if topic else [])]
        await asyncio.gather(*asked)

    def stored(self) -> Lookup:
        """Stores the papers that came."""
        for result in self._results:
            before = len(self._found.sources)
            summary = self._found.keep(result)
            self._lookup.sources.append(
                summary.model_copy(update={"documents": len(self._found.sources) - before})
            )
        self._lookup.papers, self._lookup.ended = list(self._found.sources), time.time()
        return self._lookup

    async def _papers(self, network: HttpClient, topic: Topic) -> None:
        drug, known = self._wanted.drug, Known(self._found.met.settled)
        searches = []
        for source in available_sources(self._workspace.settings):
            if not SOURCES[source].offer:
                terms = topic.search_terms if source == PUBMED else topic.search_terms[:TERMS_IN_AN_ADDRESS]
                query = DrugQuery(drug.name, drug.ingredients, drug.brands, terms)
                asking = search(network, source, query, self._wanted.pages, lambda *_: None, None, known)
                searches.append(asyncio.create_task(asking))
                if source == PUBMED:
                    known = replace(known, pubmed=searches[-1])
        self._results = await asyncio.gather(*searches)

    async def _label(self, network: HttpClient) -> None:
        self._lookup.label_failure = await refresh_label(network, self._workspace.labels(), self._wanted.drug)

    async def _faers(self, network: HttpClient, topic: Topic) -> None:
        store, coded, ids = self._workspace.store, self._resources.coded_terms, {e.id for e in topic.counted}
        self._lookup.faers = await count_faers(network, self._wanted.drug, store, coded, only=ids)
