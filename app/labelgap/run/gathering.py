"""The online half of a run: search, fetch, refresh the label, and store what came."""

import asyncio
import datetime
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import TypeVar

from labelgap.core.digest import digest
from labelgap.core.document import Document, Kind
from labelgap.core.drug import Drug
from labelgap.core.errors import ServiceError
from labelgap.core.progress import FAILED, Progress
from labelgap.findings.faers import DrugFaers
from labelgap.findings.report import FaersSummary, SourceSummary
from labelgap.findings.request import RunRequest
from labelgap.labels.repository import LabelRepository
from labelgap.run.faers_counts import from_openfda, terms_to_compare
from labelgap.run.reading_ahead import ReadingAhead
from labelgap.run.resources import Resources
from labelgap.run.selection import admitted, names_drug, with_thread_drug
from labelgap.run.workers.executors import run_to_end
from labelgap.run.workspace import Workspace
from labelgap.sources.faers.online import OpenFdaCounter
from labelgap.sources.net.http import HttpClient
from labelgap.sources.reference import medlineplus
from labelgap.sources.search.searching import DrugQuery, SourceResult, fetch_urls, search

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
        # Asked for first, because reading a page would put a new key in place of a lost one.
        _ = workspace.author_secret
        self._resources = resources
        self._drug = drug
        self._progress = progress
        self._gathered = Gathered()
        self._names_drug = cache(lambda document: names_drug(document, drug, resources))
        self._ahead = ReadingAhead(
            workspace.store, resources, lambda found: self._named(self._allowed(found))
        )

    def gather(self, request: RunRequest, sources: Sequence[str]) -> Gathered:
        try:
            results = run_to_end(self._ask_all(request, sources))
        finally:
            self._ahead.stop()
        for result in results:
            self._keep(result)
        self._ahead.store_readings()
        self._gathered.notes.sort()
        return self._gathered

    async def _ask_all(self, request: RunRequest, sources: Sequence[str]) -> list[SourceResult]:
        async with HttpClient(self._workspace.settings) as network:
            searches = [self._search(network, source, request.pages) for source in sources]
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

    async def _search(self, network: HttpClient, source: str, pages: int) -> SourceResult:
        terms = self._resources.domain.harm_words if self._resources.domain else ()
        query = DrugQuery(self._drug.name, self._drug.ingredients, self._drug.brands, terms)
        self._progress(source, 0, pages)
        result = await search(
            network, source, query, pages, lambda done: self._progress(source, done, pages), self._ahead.offer
        )
        return self._ended(result)

    async def _fetch(self, network: HttpClient, urls: Sequence[str]) -> SourceResult:
        result = await fetch_urls(
            network, urls, lambda done: self._progress("url", done, len(urls)), self._ahead.offer
        )
        return self._ended(result)

    def _ended(self, result: SourceResult) -> SourceResult:
        found = len(result.documents)
        self._progress(result.name, FAILED if result.status == "failed" else found, found)
        return result

    async def _label(self, network: HttpClient, route: str | None) -> None:
        repository = LabelRepository(self._workspace.store.labels, self._resources.catalog)
        try:
            await repository.refresh(network, self._drug)
        except ServiceError as error:
            self._gathered.label_failure = (
                f"The current label could not be fetched: {str(error).rstrip('.')}."
            )
            self._gathered.notes.append(self._gathered.label_failure)
        self._ahead.offer_labels(partial(repository.consult, self._drug, route))

    async def _faers(self, network: HttpClient, before: datetime.date | None) -> None:
        counter = OpenFdaCounter(network, self._workspace.store.cache("faers online", int), before)
        coded = self._resources.coded_terms
        try:
            counts = await counter.counts(self._drug, partial(terms_to_compare, coded=coded))
            self._gathered.faers = from_openfda(counts, coded)
        except ServiceError as error:
            failure = f"No FAERS counts: openFDA {str(error).rstrip('.')}."
            self._gathered.faers = DrugFaers(FaersSummary(source="openfda", failure=failure))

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

    def _allowed(self, documents: Sequence[Document]) -> list[Document]:
        return admitted([_versioned(document) for document in documents], self._workspace)

    def _named(self, documents: Sequence[Document]) -> list[Document]:
        placed = with_thread_drug(documents, self._resources)
        return [document for document in placed if self._names_drug(document)]

    def _keep(self, result: SourceResult) -> None:
        allowed = self._allowed(result.documents)
        named = self._named(allowed)
        self._workspace.store.documents.add(named, result.name)
        fresh = [document.key for document in named if document.key not in self._gathered.documents]
        self._gathered.documents.update(dict.fromkeys(fresh, result.name))
        dropped = {
            **result.dropped,
            "forgotten": len(result.documents) - len(allowed),
            "never names the drug": len(allowed) - len(named),
            "also found by another source": len(named) - len(fresh),
        }
        self._gathered.sources.append(
            SourceSummary(
                name=result.name,
                status=result.status,
                reason=result.reason,
                queries=list(result.queries),
                dropped={reason: count for reason, count in dropped.items() if count},
            )
        )


def _versioned(document: Document) -> Document:
    """Stored text never changes but pages do, so each state of a page is a document. They count as one."""
    if document.kind is not Kind.PAGE:
        return document
    return replace(document, key=f"{document.key}#{digest(document.text)}")
