"""Ask one online source about a drug. A source that fails says so in its result and never raises."""

from collections import Counter
from collections.abc import Iterable, Sequence

from labelgap.core.errors import BadInput, LimitExceeded
from labelgap.core.limits import PAGES_PER_SOURCE
from labelgap.sources.cleaning.urls import canonical_url
from labelgap.sources.net.http import HttpClient
from labelgap.sources.search.engines import ENGINES, links
from labelgap.sources.search.europepmc import search_europepmc
from labelgap.sources.search.names import URL
from labelgap.sources.search.pages import LinkReader
from labelgap.sources.search.pubmed import search_pubmed
from labelgap.sources.search.query import DrugQuery, SearchQuery, search_queries
from labelgap.sources.search.results import (
    OnDocuments,
    OnProgress,
    ResultCollector,
    SourceResult,
    ignore,
    interleave,
)

__all__ = ["DrugQuery", "SourceResult", "fetch_urls", "search"]

_LITERATURE = {"pubmed": search_pubmed, "europepmc": search_europepmc}
_LINKS_EXPLAINED = 3


async def search(
    client: HttpClient,
    source: str,
    query: DrugQuery,
    pages: int,
    on_progress: OnProgress,
    on_documents: OnDocuments = ignore,
) -> SourceResult:
    """Up to `pages` documents. `progress` is told how many hits have been dealt with so far."""
    _check_size(pages)
    collector = ResultCollector(source, on_progress, on_documents)
    if source in _LITERATURE:
        await _LITERATURE[source](client, search_queries(query), pages, collector)
    elif source in ENGINES:
        await _search_web(client, search_queries(query), pages, collector)
    else:
        known = ", ".join([*_LITERATURE, *ENGINES])
        raise BadInput(f"There is no online source called {source!r}. Choose from {known}.")
    return collector.result()


async def fetch_urls(
    client: HttpClient, urls: Iterable[str], on_progress: OnProgress, on_documents: OnDocuments = ignore
) -> SourceResult:
    """The pages that the user named. The reason says which were lost and why."""
    wanted = list(dict.fromkeys(canonical_url(url) or url for url in urls))
    _check_size(len(wanted))
    collector = ResultCollector(URL, on_progress, on_documents)
    lost = await LinkReader(client, collector).finish(wanted)
    collector.problems += [f"{client.safe_to_show(url)} {why}" for url, why in lost.items()][
        :_LINKS_EXPLAINED
    ]
    if len(lost) > _LINKS_EXPLAINED:
        collector.problems.append(f"and {len(lost) - _LINKS_EXPLAINED} more could not be read")
    return collector.result()


async def _search_web(
    client: HttpClient, asked: list[SearchQuery], pages: int, collector: ResultCollector
) -> None:
    fetching = LinkReader(client, collector)

    def fetch_ahead(so_far: Sequence[str]) -> None:
        """Whatever the other searches find, each gets its even share."""
        fetching.start(so_far[: pages // len(asked)])

    searches = (links(client, collector.name, query, collector, fetch_ahead) for query in asked)
    urls = await interleave(searches, pages, collector)
    lost = await fetching.finish(urls)
    # Every web search has some dead links and closed sites; `dropped` counts them.
    if 2 * len(lost) > len(urls):
        commonest = Counter(map(str, lost.values())).most_common(1)[0][0]
        collector.problems.append(f"{len(lost)} of its {len(urls)} pages were lost (most often: {commonest})")


def _check_size(pages: int) -> None:
    if pages > PAGES_PER_SOURCE:
        raise LimitExceeded(f"{pages:,} pages were asked for; the limit is {PAGES_PER_SOURCE:,} a source.")
