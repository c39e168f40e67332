"""What all web search engines share. Only their links are used, never their titles, snippets or ranks."""

from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from typing import NamedTuple

from pydantic import BaseModel

from labelgap.sources.cleaning.urls import canonical_url
from labelgap.sources.net.http import HttpClient
from labelgap.sources.search.pages import LinkReader
from labelgap.sources.search.query import SearchQuery
from labelgap.sources.search.results import ResultCollector, interleave

_HARM = ('"side effects"', '"adverse reaction"')
# Brave's limits, which suit the others too.
_QUERY_CHARACTERS, _QUERY_WORDS = 400, 50


class Hit(BaseModel):
    """One result in an engine's JSON, which has its address under one of these names."""

    url: str = ""
    link: str = ""


class ResultPage(NamedTuple):
    urls: list[str]
    more: bool


# Takes the text of a query and a page number from 0. Raises ServiceError when it fails.
Engine = Callable[[HttpClient, str, int], Awaitable[ResultPage]]


async def search_web(
    engine: Engine, client: HttpClient, queries: list[SearchQuery], pages: int, collector: ResultCollector
) -> None:
    """Gets up to `pages` links from the engine, and adds the documents behind them to `collector`."""
    reader = LinkReader(client, collector)

    def fetch_ahead(so_far: list[str]) -> None:
        """Each query is sure of an even share of the pages, so that many need not wait for the others."""
        reader.start(so_far[: pages // len(queries)])

    searches = (links(engine, client, query, collector, fetch_ahead) for query in queries)
    urls = await interleave(searches, pages, collector)
    if len(urls) == pages or not collector.problems:
        # No engine tells how many results it has.
        collector.expect(len(urls), None if len(urls) == pages else len(urls))
    lost = await reader.finish(urls)
    # Every web search has some dead links and closed sites; `dropped` counts them.
    if 2 * len(lost) > len(urls):
        commonest = Counter(map(str, lost.values())).most_common(1)[0][0]
        collector.problems.append(f"{len(lost)} of its {len(urls)} pages were lost (most often: {commonest})")


async def links(
    engine: Engine,
    client: HttpClient,
    query: SearchQuery,
    collector: ResultCollector,
    on_page: Callable[[list[str]], None],
) -> AsyncIterator[str]:
    """Yields the engine's links, asking for each page only when needed. `on_page` gets all links so far."""
    text = _query_text(query)
    collector.queries.append(text)
    seen: dict[str, None] = {}
    page = 0
    while True:
        found = await engine(client, text, page)
        new = [url for url in map(canonical_url, found.urls) if url and url not in seen]
        seen |= dict.fromkeys(new)
        on_page(list(seen))
        for url in new:
            yield url
        if not new or not found.more:
            return
        page += 1


def _query_text(query: SearchQuery) -> str:
    """Leaves out the last terms, then the last names, until the query is short enough."""
    text = query.to_boolean(lambda phrase: f'"{phrase}"', _HARM, both=" ")
    if len(text) > _QUERY_CHARACTERS or len(text.split()) > _QUERY_WORDS:
        if len(query.terms) > 1:
            return _query_text(replace(query, terms=query.terms[:-1]))
        if len(query.drug_names) > 1:
            return _query_text(replace(query, drug_names=query.drug_names[:-1]))
    return text
