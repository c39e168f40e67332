"""The online half of a run: search, fetch, refresh the label, and store what came."""

import asyncio
import datetime
from collections.abc import Awaitable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from labelgap.core.drug import Drug
from labelgap.core.errors import ServiceError
from labelgap.core.progress import FAILED, Progress
from labelgap.findings.faers import DrugFaers
from labelgap.findings.report import FaersSummary, SourceSummary
from labelgap.findings.request import USUAL_PAGES, USUAL_PAPERS, RunRequest
from labelgap.labels.repository import LabelRepository
from labelgap.reading.effects.coded_terms import CodedTerms
from labelgap.run.faers_counts import from_openfda, terms_to_compare
from labelgap.run.found_documents import FoundDocuments
from labelgap.run.reading_ahead import ReadingAhead
from labelgap.run.resources import Resources
from labelgap.run.workers.executors import run_to_end
from labelgap.run.workspace import Workspace
from labelgap.sources.faers.online import OpenFdaCounter
from labelgap.sources.net.http import HttpClient
from labelgap.sources.reference import medlineplus
from labelgap.sources.search.pubmed import gather_records
from labelgap.sources.search.results import Known, ResultCollector
from labelgap.sources.search.searching import DrugQuery, SourceResult, fetch_urls, search
from labelgap.sources.search.table import PUBMED, SOURCES, URL
from labelgap.store.documents import IMPORTED
from labelgap.store.store import Store

Answer = TypeVar("Answer")


@dataclass
class Gathered:
    """What the online services gave for one run."""

    sources: list[SourceSummary] = field(default_factory=list)
    # Each document's key, with the first source that brought it.
    documents: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    label_failure: str | None = None
    faers: DrugFaers | None = None
    medlineplus: list[str] = field(default_factory=list)
    # Licensed text. It is compared and then forgotten.
    medlineplus_text: str = ""


class Gatherer:
    """Asks every source and service about one drug at once, and stores the documents that name it."""

    def __init__(self, workspace: Workspace, resources: Resources, drug: Drug, progress: Progress) -> None:
        self._workspace = workspace
        self._resources = resources
        self._drug = drug
        self._progress = progress
        self._found = FoundDocuments(workspace, resources, drug)
        self._gathered = Gathered(documents=self._found.sources)
        self._ahead = ReadingAhead(workspace.store, resources, self._found.wanted, drug.key)

    def gather(self, request: RunRequest, sources: Sequence[str]) -> Gathered:
        try:
            results = run_to_end(self._ask_all(request, sources))
        finally:
            self._ahead.stop()
        self._gathered.sources += map(self._found.keep, results)
        self._ahead.store_readings()
        self._gathered.notes.sort()
        return self._gathered

    async def _ask_all(self, request: RunRequest, sources: Sequence[str]) -> list[SourceResult]:
        async with HttpClient(self._workspace.settings) as network:
            searches: list[Awaitable[SourceResult]] = []
            known = Known(self._found.met.settled)
            for source in sources:
                searches.append(asyncio.create_task(self._search(network, source, request, known)))
                if source == PUBMED:
                    known = replace(known, pubmed=searches[-1])
            if request.urls:
                searches.append(self._fetch(network, request.urls))
            # These services know only drugs, and not the subjects of another domain.
            label = partial(self._label, route=request.route)
            faers = partial(self._faers, before=request.before)
            services = () if self._resources.domain else (label, faers, self._medlineplus)
            results, _ = await asyncio.gather(
                asyncio.gather(*searches), asyncio.gather(*(ask(network) for ask in services))
            )
        return results

    async def _search(
        self, network: HttpClient, source: str, request: RunRequest, known: Known
    ) -> SourceResult:
        terms = self._resources.domain.harm_words if self._resources.domain else ()
        query = DrugQuery(self._drug.name, self._drug.ingredients, self._drug.brands, terms)
        pages = request.pages or (USUAL_PAGES if SOURCES[source].offer else USUAL_PAPERS)
        self._progress(source, 0, None)
        result = await search(
            network, source, query, pages, partial(self._progress, source), self._ahead.offer, known
        )
        if source == PUBMED and result.status == "ok":
            await self._update_earlier_papers(network, result, pages)
        return self._ended(result)

    async def _update_earlier_papers(self, network: HttpClient, result: SourceResult, limit: int) -> None:
        """Fetches the due records of stored papers that are no longer hits, as when indexed as on animals."""
        stored = await asyncio.to_thread(self._found.stored_about)
        found = [key for key, origin in stored.items() if key.startswith("pmid:") and origin != IMPORTED]
        fetched = [*result.documents, *(paper.document for paper in result.unusable)]
        due = set(found).difference(self._found.met.settled(found), (document.key for document in fetched))
        collector = ResultCollector(PUBMED, lambda *_: None)
        await gather_records(network, [key.removeprefix("pmid:") for key in sorted(due)[:limit]], collector)
        self._found.store_papers(collector.result())

    async def _fetch(self, network: HttpClient, urls: Sequence[str]) -> SourceResult:
        result = await fetch_urls(network, urls, partial(self._progress, URL), self._ahead.offer)
        return self._ended(result)

    def _ended(self, result: SourceResult) -> SourceResult:
        found = len(result.documents) + len(result.stored)
        self._progress(result.name, FAILED if result.status == "failed" else found, found)
        return result

    async def _label(self, network: HttpClient, route: str | None) -> None:
        repository = LabelRepository(self._workspace.store.labels, self._resources.catalog)
        if failure := await refresh_label(network, repository, self._drug):
            self._gathered.label_failure = failure
            self._gathered.notes.append(failure)
        self._ahead.offer_labels(partial(repository.consult, self._drug, route))

    async def _faers(self, network: HttpClient, before: datetime.date | None) -> None:
        store, coded = self._workspace.store, self._resources.coded_terms
        self._gathered.faers = await count_faers(network, self._drug, store, coded, before=before)

    async def _medlineplus(self, network: HttpClient) -> None:
        failed = "MedlinePlus"
        self._gathered.medlineplus = (
            await self._or_note(failed, medlineplus.drug_pages(network, self._drug)) or []
        )
        for url in self._gathered.medlineplus if self._workspace.settings.medlineplus_compare else ():
            text = await self._or_note(failed, medlineplus.side_effects_text(network, url))
            self._gathered.medlineplus_text += f"{text or ''}\n"

    async def _or_note(self, lead: str, asking: Awaitable[Answer]) -> Answer | None:
        try:
            return await asking
        except ServiceError as error:
            self._gathered.notes.append(f"{lead} {str(error).rstrip('.')}.")
            return None


async def refresh_label(network: HttpClient, repository: LabelRepository, drug: Drug) -> str | None:
    """Fetches the drug's labels unless they are fresh. Returns a sentence if that failed."""
    try:
        await repository.refresh(network, drug)
    except ServiceError as error:
        return f"The current label could not be fetched: {str(error).rstrip('.')}."
    return None


async def count_faers(
    network: HttpClient,
    drug: Drug,
    store: Store,
    coded: CodedTerms,
    *,
    before: datetime.date | None = None,
    only: Collection[str] | None = None,
) -> DrugFaers:
    """openFDA's counts for every effect, or `only` for those with these ids. A failure is in the summary."""
    counter = OpenFdaCounter(network, store.cache("faers online", int), before)
    try:
        counts = await counter.counts(drug, partial(terms_to_compare, coded=coded, only=only))
    except ServiceError as error:
        failure = f"No FAERS counts: openFDA {str(error).rstrip('.')}."
        return DrugFaers(FaersSummary(source="openfda", failure=failure))
    return from_openfda(counts, coded, only)
