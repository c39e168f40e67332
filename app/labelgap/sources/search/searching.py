"""Searches one online source, or fetches given links. A failure is stated in the result, not raised."""

from collections.abc import Iterable
from functools import partial
from pkgutil import resolve_name

from labelgap.core.errors import BadInput, LimitExceeded, ServiceError
from labelgap.core.limits import HITS_PER_SOURCE, PAGES_PER_SOURCE
from labelgap.sources.cleaning.urls import canonical_url
from labelgap.sources.net.http import HttpClient
from labelgap.sources.search.pages import LinkReader
from labelgap.sources.search.query import DrugQuery, search_queries
from labelgap.sources.search.results import Known, OnDocuments, OnProgress, ResultCollector, SourceResult
from labelgap.sources.search.table import SOURCES, URL
from labelgap.sources.search.web import search_web

__all__ = ["DrugQuery", "SourceResult", "fetch_urls", "search"]

_LINKS_EXPLAINED = 3


async def search(
    client: HttpClient,
    source: str,
    drug: DrugQuery,
    pages: int,
    on_progress: OnProgress,
    on_documents: OnDocuments | None = None,
    known: Known | None = None,
) -> SourceResult:
    """The documents of up to `pages` hits, from the source with this name in the table."""
    _check_size(pages, HITS_PER_SOURCE)
    if source not in SOURCES:
        raise BadInput(f"There is no online source called {source!r}. Choose from {', '.join(SOURCES)}.")
    collector = ResultCollector(source, on_progress, on_documents, known)
    function = resolve_name(SOURCES[source].function)
    if SOURCES[source].offer:
        function, pages = partial(search_web, function), min(pages, PAGES_PER_SOURCE)
    try:
        await function(client, search_queries(drug), pages, collector)
    except ServiceError as error:
        collector.problems.append(str(error))
    return collector.result()


async def fetch_urls(
    client: HttpClient, urls: Iterable[str], on_progress: OnProgress, on_documents: OnDocuments | None = None
) -> SourceResult:
    """The documents behind these links. The result's `reason` says which could not be read, and why."""
    wanted = list(dict.fromkeys(canonical_url(url) or url for url in urls))
    _check_size(len(wanted), PAGES_PER_SOURCE)
    collector = ResultCollector(URL, on_progress, on_documents)
    collector.expect(len(wanted), len(wanted))
    lost = await LinkReader(client, collector).finish(wanted)
    collector.problems += [f"{client.safe_to_show(u)} {why}" for u, why in lost.items()][:_LINKS_EXPLAINED]
    if len(lost) > _LINKS_EXPLAINED:
        collector.problems.append(f"and {len(lost) - _LINKS_EXPLAINED} more could not be read")
    return collector.result()


def _check_size(pages: int, limit: int) -> None:
    if pages > limit:
        raise LimitExceeded(f"{pages:,} pages were asked for; the limit is {limit:,} a source.")
