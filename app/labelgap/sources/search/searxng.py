"""The operator's own SearXNG server."""

from pydantic import BaseModel

from labelgap.core.errors import ServiceError
from labelgap.sources.net.http import HttpClient, Params
from labelgap.sources.search.web import Hit, ResultPage

# The engines that it scrapes block callers who go faster.
INTERVAL = 1.0


class _Results(BaseModel):
    results: list[Hit]
    unresponsive_engines: list[list[str]] = []


async def result_page(client: HttpClient, query: str, page: int) -> ResultPage:
    if not (base := client.settings.searxng_url):
        raise ServiceError("is not set up; set LABELGAP_SEARXNG_URL")
    params: Params = {"q": query, "format": "json", "pageno": page + 1, "language": "en"}
    service = client.service("searxng", INTERVAL)
    reply = await service.get(f"{base.rstrip('/')}/search", params=params, accept=(403,))
    if reply.status == 403:
        raise ServiceError("does not offer JSON (HTTP 403); add json to search.formats in its settings.yml")
    found = reply.parse(_Results)
    if found.unresponsive_engines and not found.results:
        blocked = ", ".join(": ".join(engine) for engine in found.unresponsive_engines)
        raise ServiceError(f"got no answer from its engines ({client.safe_to_show(blocked)})")
    return ResultPage([hit.url for hit in found.results], more=True)
