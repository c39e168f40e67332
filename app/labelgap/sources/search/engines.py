"""Web search engines. Only their links are taken; titles, snippets and ranks are never read."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, replace

from pydantic import AliasPath, BaseModel, Field, SecretStr

from labelgap.core.errors import ServiceError
from labelgap.sources.cleaning.urls import canonical_url
from labelgap.sources.net.http import HttpClient, Params
from labelgap.sources.net.pacing import wait_turn
from labelgap.sources.net.replies import UNTRUSTED, Reply, Unreachable
from labelgap.sources.search.query import SearchQuery
from labelgap.sources.search.results import ResultCollector

# Brave's free plan allows one call a second, and the scraped engines block callers who go faster.
INTERVAL = 1.0
_HARM = ('"side effects"', '"adverse reaction"')
# Brave's limits, which suit the others too.
_QUERY_CHARACTERS, _QUERY_WORDS = 400, 50
_BRAVE_PAGES = 10
# Left to itself, ddgs puts encyclopedias first and the rest in random order.
_DDGS_BACKENDS = "duckduckgo,mojeek,startpage,yahoo"


@dataclass(frozen=True, slots=True)
class _Links:
    """One page of an engine's results."""

    urls: list[str]
    more: bool


class _Link(BaseModel):
    url: str = ""
    link: str = ""


class _Brave(BaseModel):
    query: dict[str, object]
    results: list[_Link] = Field([], validation_alias=AliasPath("web", "results"))


class _Searxng(BaseModel):
    results: list[_Link]
    unresponsive_engines: list[list[str]] = []


class _SerpApi(BaseModel):
    status: str = Field("", validation_alias=AliasPath("search_metadata", "status"))
    error: str = ""
    organic_results: list[_Link] = []
    next: str | None = Field(None, validation_alias=AliasPath("serpapi_pagination", "next"))


async def links(
    client: HttpClient,
    engine: str,
    query: SearchQuery,
    collector: ResultCollector,
    told: Callable[[list[str]], None],
) -> AsyncIterator[str]:
    """Canonical links in the engine's order. A page of results is asked for only when it is needed.

    After each page, `told` gets all the links so far.
    """
    text = _spell(query)
    collector.queries.append(text)
    seen: dict[str, None] = {}
    page = 0
    while True:
        found = await ENGINES[engine](client, text, page)
        new = [url for url in map(canonical_url, found.urls) if url and url not in seen]
        seen |= dict.fromkeys(new)
        told(list(seen))
        for url in new:
            yield url
        if not new or not found.more:
            return
        page += 1


def _spell(query: SearchQuery) -> str:
    text = query.to_boolean(lambda phrase: f'"{phrase}"', _HARM, both=" ")
    if len(text) > _QUERY_CHARACTERS or len(text.split()) > _QUERY_WORDS:
        if len(query.terms) > 1:
            return _spell(replace(query, terms=query.terms[:-1]))
        if len(query.drug_names) > 1:
            return _spell(replace(query, drug_names=query.drug_names[:-1]))
    return text


def _key(key: SecretStr | None, setting: str) -> str:
    if key is None:
        raise ServiceError(f"is not set up; set {setting}")
    return key.get_secret_value()


async def _brave(client: HttpClient, query: str, page: int) -> _Links:
    settings = client.settings
    plain = {"result_filter": "web", "spellcheck": "false", "text_decorations": "false"}
    reply = await client.service("brave", INTERVAL).get(
        f"{settings.brave_url.rstrip('/')}/web/search",
        params={"q": query, "count": 20, "offset": page, "search_lang": "en", **plain},
        headers={
            "X-Subscription-Token": _key(settings.brave_key, "LABELGAP_BRAVE_KEY"),
            "Accept": "application/json",
        },
        check=_check_brave,
    )
    found = reply.parse(_Brave)
    more = bool(found.query.get("more_results_available")) and page + 1 < _BRAVE_PAGES
    return _Links([result.url for result in found.results], more)


def _check_brave(reply: Reply) -> None:
    if reply.status >= 400 and b"SUBSCRIPTION_TOKEN_INVALID" in reply.content:
        raise ServiceError("refused the key; check LABELGAP_BRAVE_KEY")
    # What is left of this second, then of this month. Only the first is worth waiting for.
    left = reply.headers.get("x-ratelimit-remaining", "").split(",")
    if reply.status == 429 and len(left) > 1 and left[0].strip() != "0" and left[-1].strip() == "0":
        raise ServiceError("has no searches left this month (HTTP 429)")


async def _searxng(client: HttpClient, query: str, page: int) -> _Links:
    if not (base := client.settings.searxng_url):
        raise ServiceError("is not set up; set LABELGAP_SEARXNG_URL")
    params: Params = {"q": query, "format": "json", "pageno": page + 1, "language": "en"}
    service = client.service("searxng", INTERVAL)
    reply = await service.get(f"{base.rstrip('/')}/search", params=params, accept=(403,))
    if reply.status == 403:
        raise ServiceError("does not offer JSON (HTTP 403); add json to search.formats in its settings.yml")
    found = reply.parse(_Searxng)
    if found.unresponsive_engines and not found.results:
        blocked = ", ".join(": ".join(engine) for engine in found.unresponsive_engines)
        raise ServiceError(f"got no answer from its engines ({client.safe_to_show(blocked)})")
    return _Links([result.url for result in found.results], more=True)


async def _serpapi(client: HttpClient, query: str, page: int) -> _Links:
    settings = client.settings
    key = _key(settings.serpapi_key, "LABELGAP_SERPAPI_KEY")
    reply = await client.service("serpapi").get(
        f"{settings.serpapi_url.rstrip('/')}/search.json",
        params={"engine": "google", "q": query, "start": page * 10, "hl": "en", "api_key": key},
        check=_check_serpapi,
    )
    found = reply.parse(_SerpApi)
    # An empty search has an `error` too, so only the status tells the two apart.
    if found.status != "Success":
        raise ServiceError(f"could not search ({client.safe_to_show(found.error or 'no reason given')})")
    return _Links([result.link for result in found.organic_results], more=bool(found.next))


def _check_serpapi(reply: Reply) -> None:
    if reply.status == 401:
        raise ServiceError("refused the key; check LABELGAP_SERPAPI_KEY")
    if reply.status == 429 and b"run out of searches" in reply.content:
        raise ServiceError("has no searches left this month (HTTP 429)")


async def _ddgs(client: HttpClient, query: str, page: int) -> _Links:
    client.require_online()
    if not client.settings.ddgs:
        raise ServiceError("needs your consent; set LABELGAP_DDGS=true")
    await wait_turn("ddgs", INTERVAL)
    return await asyncio.to_thread(_ask_ddgs, query, page)


def _ask_ddgs(query: str, page: int) -> _Links:
    # Imported here because it is slow to load and most runs never use it.
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException, TimeoutException

    try:
        hits = DDGS(timeout=4).text(query, max_results=30, page=page + 1, backend=_DDGS_BACKENDS)
    except TimeoutException:
        raise Unreachable("took too long to answer") from None
    except DDGSException as error:
        if "certificate" in str(error):
            raise Unreachable(f"could not be reached ({UNTRUSTED})") from None
        # Being blocked looks just like having no results, and its rate-limit exception is never raised.
        if "no results" not in str(error).lower():
            raise Unreachable("could not be reached") from None
        if page == 0:
            raise ServiceError("gave no results, which is also how it shows being blocked") from None
        hits = []
    return _Links([str(hit.get("href", "")) for hit in hits], more=True)


ENGINES: dict[str, Callable[[HttpClient, str, int], Awaitable[_Links]]] = {
    "brave": _brave,
    "searxng": _searxng,
    "serpapi": _serpapi,
    "ddgs": _ddgs,
}
