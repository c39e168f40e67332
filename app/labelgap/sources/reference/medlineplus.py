"""MedlinePlus drug pages. Anyone may link to them; taking their text needs a licence from ASHP."""

import httpx
from pydantic import BaseModel

from labelgap.core.drug import Drug
from labelgap.core.errors import BadInput, ServiceError
from labelgap.sources.cleaning.text import clean
from labelgap.sources.cleaning.urls import canonical_url
from labelgap.sources.extract.html_lines import block_text
from labelgap.sources.extract.html_tree import parse_html
from labelgap.sources.net.fetcher import Fetcher
from labelgap.sources.net.http import HttpClient

INTERVAL = 60 / 100
_RXNORM = "2.16.840.1.113883.6.88"


class _Link(BaseModel):
    href: str


class _Entry(BaseModel):
    link: list[_Link] = []


class _Feed(BaseModel):
    entry: list[_Entry] = []


class _Connect(BaseModel):
    feed: _Feed


async def drug_pages(client: HttpClient, drug: Drug) -> list[str]:
    """Links to the drug pages of each ingredient, which can have one a route. Raises ServiceError."""
    links = [link for name in drug.ingredients or (drug.name,) for link in await _links(client, name)]
    pages = filter(None, map(canonical_url, links))
    return list(dict.fromkeys(url for url in pages if httpx.URL(url).path.startswith("/druginfo/meds/")))


async def _links(client: HttpClient, name: str) -> list[str]:
    params = {
        "mainSearchCriteria.v.cs": _RXNORM,
        "mainSearchCriteria.v.dn": name,
        "knowledgeResponseType": "application/json",
    }
    reply = await client.service("medlineplus", INTERVAL).get(client.settings.medlineplus_url, params=params)
    return [link.href for entry in reply.parse(_Connect).feed.entry for link in entry.link[:1]]


async def side_effects_text(client: HttpClient, url: str) -> str:
    """A drug page's section on side effects, a line for each item. For licence holders only."""
    page = await client.shared(Fetcher).fetch(url)
    try:
        section = parse_html(page.content).css_first("#side-effects")
    except BadInput:
        section = None
    if section is None or not (text := clean(block_text(section))):
        raise ServiceError("has no section on side effects")
    return text
