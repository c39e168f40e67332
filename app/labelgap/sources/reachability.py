"""Checks for `doctor` whether the outside services answer. No key is sent, so no paid search is spent."""

import asyncio
import time
from dataclasses import dataclass

import httpx

from labelgap.core.errors import ServiceError
from labelgap.core.settings import Settings
from labelgap.sources.net.http import HttpClient, as_service_errors
from labelgap.sources.search.table import SOURCES, available_sources, web_engines

SECONDS = 5

# A cheap request to each service that is not a source of documents. Braces stand for a setting.
_REFERENCE_PROBES = {
    "openfda": "{openfda_url}/drug/label.json?count=openfda.route.exact&limit=1",
    "dailymed": "{dailymed_url}/services/v2/spls.json?pagesize=1",
    "medlineplus": "{medlineplus_url}?mainSearchCriteria.v.cs=2.16.840.1.113883.6.88"
    "&mainSearchCriteria.v.dn=aspirin",
    "drugsatfda": "{drugsatfda_url}",
    "ndc": "{ndc_url}",
}


@dataclass(frozen=True, slots=True)
class ServiceStatus:
    service: str
    # A phrase to follow the service's name: "answered in 0.2 s".
    outcome: str
    reached: bool


async def check_services(settings: Settings) -> list[ServiceStatus]:
    """Sends one request to each service that is set up, all at the same time."""
    sources = {name: SOURCES[name].probe for name in available_sources(settings)}
    engines = {name: sources.pop(name) for name in web_engines(settings)}
    bases = {name: value.rstrip("/") for name, value in settings if isinstance(value, str)}
    urls = {name: url.format(**bases) for name, url in (sources | _REFERENCE_PROBES | engines).items() if url}
    async with HttpClient(settings) as client:
        return await asyncio.gather(*(_check(client, name, url) for name, url in urls.items()))


async def _check(client: HttpClient, service: str, url: str) -> ServiceStatus:
    began = time.monotonic()
    try:
        with as_service_errors():
            request = httpx.Request("GET", url)
        async with client.open(request, seconds=min(SECONDS, client.settings.timeout_seconds)) as response:
            status = response.status_code
    except ServiceError as error:
        return ServiceStatus(service, str(error), reached=False)
    # One that needs a key refuses the request, which shows as well as any answer that it is there.
    needs_key = service in SOURCES and SOURCES[service].setting.endswith("_key")
    if status >= (500 if needs_key else 400):
        refusal = f"answered HTTP {status} {httpx.codes.get_reason_phrase(status)}"
        return ServiceStatus(service, refusal, reached=False)
    untried = "; the key was not tried" if needs_key else ""
    return ServiceStatus(service, f"answered in {time.monotonic() - began:.1f} s{untried}", reached=True)
