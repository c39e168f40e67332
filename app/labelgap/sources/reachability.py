"""Whether the outside services answer. No key is sent, so no paid search is spent."""

import asyncio
import time
from dataclasses import dataclass

import httpx

from labelgap.core.errors import ServiceError
from labelgap.core.settings import Settings
from labelgap.sources.net.http import HttpClient, as_service_errors
from labelgap.sources.search.names import web_engines

SECONDS = 5

# By the stem of its setting: a cheap request, below the configured address.
_ALWAYS = {
    "pubmed": "/einfo.fcgi",
    "europepmc": "/search?query=aspirin&pageSize=1&format=json",
    "openfda": "/drug/label.json?count=openfda.route.exact&limit=1",
    "dailymed": "/services/v2/spls.json?pagesize=1",
    "medlineplus": "?mainSearchCriteria.v.cs=2.16.840.1.113883.6.88&mainSearchCriteria.v.dn=aspirin",
    "drugsatfda": "",
    "ndc": "",
}
_ENGINES = {"brave": "/web/search", "searxng": "/", "serpapi": "/search.json"}
# These refuse a request without a key, which shows as well as any answer that they are there.
_KEYED = ("brave", "serpapi")


@dataclass(frozen=True, slots=True)
class ServiceStatus:
    service: str
    # Reads on from the service's name.
    outcome: str
    reached: bool


async def check_services(client: HttpClient) -> list[ServiceStatus]:
    """Asks them all at once, each once, and reads no body."""
    return await asyncio.gather(*(_check(client, *pair) for pair in _addresses(client.settings).items()))


def _addresses(settings: Settings) -> dict[str, str]:
    paths = _ALWAYS | {engine: path for engine, path in _ENGINES.items() if engine in web_engines(settings)}
    return {name: getattr(settings, f"{name}_url").rstrip("/") + path for name, path in paths.items()}


async def _check(client: HttpClient, service: str, url: str) -> ServiceStatus:
    began = time.monotonic()
    try:
        with as_service_errors():
            request = httpx.Request("GET", url)
        async with client.open(request, seconds=min(SECONDS, client.settings.timeout_seconds)) as response:
            status = response.status_code
    except ServiceError as error:
        return ServiceStatus(service, str(error), reached=False)
    if status >= (500 if service in _KEYED else 400):
        return ServiceStatus(
            service, f"answered HTTP {status} {httpx.codes.get_reason_phrase(status)}", reached=False
        )
    untried = "; the key was not tried" if service in _KEYED else ""
    return ServiceStatus(service, f"answered in {time.monotonic() - began:.1f} s{untried}", reached=True)
