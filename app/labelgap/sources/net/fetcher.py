"""Fetches untrusted links: only from public addresses, obeying robots.txt, and within size limits."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import httpx
import webencodings
from protego import Protego

from labelgap.core.errors import ServiceError
from labelgap.core.limits import PAGE_BYTES, PDF_BYTES
from labelgap.sources.cleaning.urls import canonical_url
from labelgap.sources.net import pacing
from labelgap.sources.net.addresses import is_trusted, pinned_request, public_addresses
from labelgap.sources.net.http import AGENT, MAX_REDIRECTS, HttpClient, require_success
from labelgap.sources.net.proxies import is_socks, proxy_for
from labelgap.sources.net.replies import NoConnection, Reply, Unreachable, read_reply

# Seconds between requests to a host, unless it is trusted or its robots.txt asks for more.
INTERVAL = 1.0
# A run spends no longer than this on one site's Crawl-delay.
_CRAWL_DELAY_BUDGET = 60
_SILENCES_ALLOWED = 2
# A page may be large. A robots.txt is small, and all its site's pages wait for it.
_PAGE_CONNECTIONS, _ROBOTS_CONNECTIONS = 16, 64
_ROBOTS_BYTES = 512 * 1024
_REDIRECTS = (301, 302, 303, 307, 308)
_PAGE_TYPES = ("", "text/html", "application/xhtml+xml", "text/plain")
_PDF_TYPES = ("application/pdf", "application/x-pdf", "application/octet-stream", "binary/octet-stream")
_CHARSET = re.compile(r"""charset=["']?([\w-]+)""", re.IGNORECASE | re.ASCII)
_ACCEPT = "text/html, application/xhtml+xml, application/pdf;q=0.8, text/plain;q=0.8"


class DisallowedByRobots(ServiceError):
    """The site's robots.txt forbids the page, or could not be read."""


class UnreadablePage(ServiceError):
    """The link leads to something that holds no readable text."""


@dataclass(frozen=True, slots=True)
class FetchedPage:
    """A page's bytes, with the URL that they came from after any redirects."""

    url: str
    media_type: str
    charset: str
    content: bytes

    def html(self) -> str | bytes:
        """The page decoded in the server's charset. Without a known one, the bytes for the parser."""
        encoding = webencodings.lookup(self.charset)
        return webencodings.decode(self.content, encoding)[0] if encoding else self.content


@dataclass(slots=True)
class _Site:
    """What is known of one site in this run. A request to it must hold the `turn` lock."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    rules: Protego | None = None
    # Why nothing more is asked of it.
    closed: ServiceError | None = None
    pages: int = 0
    silences: int = 0


class Fetcher:
    """Fetches from many sites at once, with one request at a time to each.

    With a `crawl_interval` it serves a crawl: it also accepts JSON, waits out any Crawl-delay, and never
    gives up on a site, since the crawler retries by itself.
    """

    def __init__(self, client: HttpClient, crawl_interval: float | None = None) -> None:
        self._client = client
        self._crawling = crawl_interval is not None
        self._interval = crawl_interval or 0
        self._sites: defaultdict[tuple[str, bytes], _Site] = defaultdict(_Site)
        self._page_connections = asyncio.Semaphore(_PAGE_CONNECTIONS)
        self._robots_connections = asyncio.Semaphore(_ROBOTS_CONNECTIONS)

    async def fetch(self, link: str) -> FetchedPage:
        """The page behind a link, after any redirects. Raises ServiceError if it cannot be had."""
        url = _web_url(link)
        for _ in range(MAX_REDIRECTS + 1):
            reply = await self._visit(url)
            if reply.status not in _REDIRECTS:
                require_success(reply)
                address, headers = canonical_url(str(url)) or link, reply.headers
                return FetchedPage(address, _media_type(headers), _charset(headers), reply.content)
            url = _redirect(url, reply)
        raise ServiceError(f"redirected more than {MAX_REDIRECTS} times")

    async def _visit(self, url: httpx.URL) -> Reply:
        site = self._sites[url.scheme, url.netloc]
        async with site.turn:
            delay = await self._permission(site, url)
            site.pages += 1
            try:
                reply = await self._get(url, delay)
            except Unreachable as error:
                site.silences += 1
                site.closed = error if site.silences >= _SILENCES_ALLOWED else None
                raise
            site.silences = 0
            if reply.status == 429:
                site.closed = ServiceError("refused further requests for now (HTTP 429)")
            return reply

    async def _permission(self, site: _Site, url: httpx.URL) -> float:
        """The seconds to leave since the site's last page. Raises if `url` may not be fetched at all."""
        if site.closed and not self._crawling:
            raise site.closed
        if site.rules is None:
            try:
                site.rules = await self._rules(url.join("/robots.txt"))
            except ServiceError as error:
                site.closed = error
                raise
        if not site.rules.can_fetch(str(url), AGENT):
            raise DisallowedByRobots("is disallowed by the site's robots.txt")
        delay = float(site.rules.crawl_delay(AGENT) or 0) if site.pages else 0
        if delay * site.pages > _CRAWL_DELAY_BUDGET and not self._crawling:
            raise DisallowedByRobots(f"was skipped, because robots.txt asks for {delay:g} s between pages")
        return max(delay, self._interval)

    async def _rules(self, url: httpx.URL) -> Protego:
        """RFC 9309: a 4xx reply means no rules, and any other failure means that nothing is allowed."""
        for _ in range(MAX_REDIRECTS + 1):
            reply = await self._get(url, robots=True)
            if reply.status == 429 or reply.status >= 500:
                raise DisallowedByRobots(
                    f"was skipped, because the site's robots.txt gave HTTP {reply.status}"
                )
            if reply.status not in _REDIRECTS:
                return Protego.parse(reply.content[:_ROBOTS_BYTES].decode("utf-8-sig", "replace"))
            url = _redirect(url, reply)
        raise DisallowedByRobots("was skipped, because the site's robots.txt redirects without end")

    async def _get(self, url: httpx.URL, delay: float = 0, *, robots: bool = False) -> Reply:
        trusted = is_trusted(self._client.settings, url)
        connections = self._robots_connections if robots else self._page_connections
        async with pacing.turn(url.host, delay if trusted else max(delay, INTERVAL)), connections:
            proxy = proxy_for(url)
            if trusted:
                return await self._send(httpx.Request("GET", url), proxy, robots)
            if proxy is None:
                return await self._by_address(url, await public_addresses(self._client, url), None, robots)
            return await self._through(proxy, url, robots)

    async def _through(self, proxy: httpx.URL, url: httpx.URL, robots: bool) -> Reply:
        """Sends through a proxy, whose own look-up of the name could give an address that was not checked."""
        if self._client.settings.proxy_blocks_private:
            # What is known here to be private is still refused.
            with suppress(Unreachable):
                await public_addresses(self._client, url)
            return await self._send(httpx.Request("GET", url), proxy, robots)
        with _with_advice("its name must be looked up here, to check its address"):
            addresses = await public_addresses(self._client, url)
        if is_socks(proxy):
            return await self._by_address(url, addresses, proxy, robots)
        # HTTP proxies filter and route by name, so they need it. Over https that is safe: whatever answers
        # is sent nothing until it has shown the name's certificate.
        if url.scheme == "https" or url.host in addresses:
            return await self._send(httpx.Request("GET", url), proxy, robots)
        with _with_advice("it was asked for over https, since plain http could be led elsewhere"):
            return await self._send(httpx.Request("GET", url.copy_with(scheme="https")), proxy, robots)

    async def _by_address(
        self, url: httpx.URL, addresses: list[str], proxy: httpx.URL | None, robots: bool
    ) -> Reply:
        first, *others = addresses
        try:
            return await self._send(pinned_request(url, first), proxy, robots)
        except NoConnection:
            if not others:
                raise
        return await self._send(pinned_request(url, others[-1]), proxy, robots)

    async def _send(self, request: httpx.Request, proxy: httpx.URL | None, any_type: bool) -> Reply:
        request.headers["Accept"] = _ACCEPT
        async with self._client.open_page(request, proxy) as response:
            if not response.is_success:
                return Reply(response.status_code, response.headers, b"")
            any_type = any_type or (self._crawling and _media_type(response.headers) == "application/json")
            return await read_reply(response, PAGE_BYTES if any_type else _cap(response.headers))


@contextmanager
def _with_advice(precaution: str) -> Iterator[None]:
    """Adds to an error the precaution that may have caused it, and the setting that turns that off."""
    try:
        yield
    except Unreachable as error:
        fix = "if your proxy itself refuses private addresses, set LABELGAP_PROXY_BLOCKS_PRIVATE=true"
        raise type(error)(f"{error}; {precaution}; {fix}", attempts=error.attempts) from None


def _web_url(link: str) -> httpx.URL:
    if not (url := canonical_url(link)):
        raise ServiceError("is not an http or https address")
    return httpx.URL(url)


def _redirect(url: httpx.URL, reply: Reply) -> httpx.URL:
    try:
        target = url.join(reply.headers["location"])
    except (KeyError, ValueError, httpx.InvalidURL):
        raise ServiceError("redirected to nowhere") from None
    if not canonical_url(str(target)):
        raise ServiceError("redirected to something other than an http or https address")
    # Its parameters stay, or a site that redirects in order to add one would do so for ever.
    return target.copy_with(userinfo=b"", fragment=None)


def _media_type(headers: httpx.Headers) -> str:
    return str(headers.get("content-type", "")).partition(";")[0].strip().lower()


def _charset(headers: httpx.Headers) -> str:
    match = _CHARSET.search(headers.get("content-type", ""))
    return match[1] if match else ""


def _cap(headers: httpx.Headers) -> int:
    media_type = _media_type(headers)
    if media_type not in _PAGE_TYPES + _PDF_TYPES:
        raise UnreadablePage("is not HTML, PDF or plain text")
    return PDF_BYTES if media_type in _PDF_TYPES else PAGE_BYTES
