"""Ask one online source about a drug. A source that fails says so in its result and never raises."""

from collections import Counter
from collections.abc import Iterable, Sequence

from labelgap.core.errors import BadInput, LimitExceeded
from labelgap.core.limits import PAGES_PER_SOURCE
from labelgap.sources.cleaning.urls import canonical_url
from labelgap.sources.net.http import Network
from labelgap.sources.search.engines import ENGINES, links
from labelgap.sources.search.europepmc import search_europepmc
from labelgap.sources.search.names import URL
from labelgap.sources.search.pages import PageHarvest
from labelgap.sources.search.pubmed import search_pubmed
from labelgap.sources.search.query import Query, SearchTerms, questions
from labelgap.sources.search.results import Arrived, Harvest, Progress, SourceResult, ignore, interleave

__all__ = ["Query", "SourceResult", "fetch_urls", "search"]

_LITERATURE = {"pubmed": search_pubmed, "europepmc": search_europepmc}
_LINKS_EXPLAINED = 3


async def search(
    network: Network, source: str, query: Query, pages: int, progress: Progress, arrived: Arrived = ignore
) -> SourceResult:
    """Up to `pages` documents. `progress` is told how many hits have been dealt with so far."""
    _check_size(pages)
    harvest = Harvest(source, progress, arrived)
    if source in _LITERATURE:
        await _LITERATURE[source](network, questions(query), pages, harvest)
    elif source in ENGINES:
        await _search_web(network, questions(query), pages, harvest)
    else:
        known = ", ".join([*_LITERATURE, *ENGINES])
        raise BadInput(f"There is no online source called {source!r}. Choose from {known}.")
    return harvest.result()


async def fetch_urls(
    network: Network, urls: Iterable[str], progress: Progress, arrived: Arrived = ignore
) -> SourceResult:
    """The pages that the user named. The reason says which were lost and why."""
    wanted = list(dict.fromkeys(canonical_url(url) or url for url in urls))
    _check_size(len(wanted))
    harvest = Harvest(URL, progress, arrived)
    lost = await PageHarvest(network, harvest).finish(wanted)
    harvest.problems += [f"{network.quote(url)} {why}" for url, why in lost.items()][:_LINKS_EXPLAINED]
    if len(lost) > _LINKS_EXPLAINED:
        harvest.problems.append(f"and {len(lost) - _LINKS_EXPLAINED} more could not be read")
    return harvest.result()


async def _search_web(network: Network, asked: list[SearchTerms], pages: int, harvest: Harvest) -> None:
    fetching = PageHarvest(network, harvest)

    def fetch_ahead(so_far: Sequence[str]) -> None:
        """Whatever the other searches find, each gets its even share."""
        fetching.start(so_far[: pages // len(asked)])

    searches = (links(network, harvest.name, question, harvest, fetch_ahead) for question in asked)
    urls = await interleave(searches, pages, harvest)
    lost = await fetching.finish(urls)
    # Every web search has some dead links and closed sites; `dropped` counts them.
    if 2 * len(lost) > len(urls):
        commonest = Counter(map(str, lost.values())).most_common(1)[0][0]
        harvest.problems.append(f"{len(lost)} of its {len(urls)} pages were lost (most often: {commonest})")


def _check_size(pages: int) -> None:
    if pages > PAGES_PER_SOURCE:
        raise LimitExceeded(f"{pages:,} pages were asked for; the limit is {PAGES_PER_SOURCE:,} a source.")
