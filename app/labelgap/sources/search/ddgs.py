"""The ddgs library, which scrapes public search pages."""

import asyncio

from labelgap.core.errors import ServiceError
from labelgap.sources.net.http import HttpClient
from labelgap.sources.net.pacing import wait_turn
from labelgap.sources.net.replies import UNTRUSTED, Unreachable
from labelgap.sources.search.web import ResultPage

# The engines that it scrapes block callers who go faster.
INTERVAL = 1.0
# Left to itself, ddgs puts encyclopedias first and the rest in random order.
_BACKENDS = ("duckduckgo", "mojeek", "startpage", "yahoo")


async def result_page(client: HttpClient, query: str, page: int) -> ResultPage:
    client.require_online()
    if not client.settings.ddgs:
        raise ServiceError("needs your consent; set LABELGAP_DDGS=true")
    await wait_turn("ddgs", INTERVAL)
    return await asyncio.to_thread(_scrape, query, page)


def _scrape(query: str, page: int) -> ResultPage:
    # Imported in this thread, since it is slow to load and the other sources would wait.
    from ddgs import DDGS
    from ddgs.engines import ENGINES
    from ddgs.exceptions import DDGSException, TimeoutException

    # Each release of ddgs disables those that have stopped working.
    if not (backends := ",".join(name for name in _BACKENDS if name in ENGINES["text"])):
        raise ServiceError("has disabled every engine that labelgap asks; upgrade the ddgs package")
    try:
        hits = DDGS(timeout=4).text(query, max_results=30, page=page + 1, backend=backends)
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
    return ResultPage([str(hit.get("href", "")) for hit in hits], more=True)
