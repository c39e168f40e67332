"""The HTTP client that all of a run's requests go through, with retries for outside services.

The message of a ServiceError is a phrase to follow the name of the service or page: "took too long".
"""

import asyncio
import logging
import socket
import time
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable, Container, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager, contextmanager
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import cache, partial
from importlib.metadata import version
from typing import Any, Self, TypedDict, TypeVar, Unpack
from urllib.parse import quote_plus

import httpx
from socksio import SOCKSError
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type

from labelgap.core.errors import ServiceError
from labelgap.core.limits import LABEL_BYTES
from labelgap.core.secrets import without_secrets
from labelgap.core.settings import Settings
from labelgap.sources.cleaning.urls import canonical_url
from labelgap.sources.net.certificates import tls_context
from labelgap.sources.net.pacing import wait_turn
from labelgap.sources.net.proxies import proxy_for
from labelgap.sources.net.replies import Reply, TryAgain, read_reply, service_error

AGENT = "labelgap"
CONNECT_SECONDS = 4
LONGEST_RETRY_WAIT = 30
MAX_REDIRECTS = 5

Params = Mapping[str, str | int]
Resolver = Callable[[str], Awaitable[list[str]]]
Shared = TypeVar("Shared")

# Where outside names get no answer, their look-ups would fill the event loop's own few threads, which
# connecting to the proxy needs.
_LOOKUPS = ThreadPoolExecutor(16, "lookup")


async def resolve(host: str) -> list[str]:
    look_up = partial(socket.getaddrinfo, host, None, type=socket.SOCK_STREAM)
    found = await asyncio.get_running_loop().run_in_executor(_LOOKUPS, look_up)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


class HttpClient:
    """The connections of one run. Enter it with `async with`, and use it on that event loop only."""

    def __init__(
        self,
        settings: Settings,
        transport: httpx.AsyncBaseTransport | None = None,
        resolver: Resolver = resolve,
    ) -> None:
        self.settings = settings
        self.resolver = resolver
        self._transport = transport
        self._httpx_clients: dict[tuple[httpx.URL | None, bool], httpx.AsyncClient] = {}
        self._shared: dict[object, Any] = {}

    async def __aenter__(self) -> Self:
        # These loggers write out whole URLs and headers, keys included.
        for name in ("httpx", "httpcore"):
            logging.getLogger(name).setLevel(logging.WARNING)
        return self

    async def __aexit__(self, *_: object) -> None:
        for each in self._httpx_clients.values():
            await each.aclose()

    def service(self, name: str, min_interval: float = 0) -> "ServiceClient":
        """A client for a service that the operator configured, with `min_interval` seconds between calls."""
        return ServiceClient(self, name, min_interval)

    def shared(self, make: Callable[["HttpClient"], Shared]) -> Shared:
        """Calls `make(self)` the first time, and returns that same object for the rest of the run."""
        if make not in self._shared:
            self._shared[make] = make(self)
        made: Shared = self._shared[make]
        return made

    def safe_to_show(self, message: object) -> str:
        """An outside message made fit for an error: short, printable and without keys."""
        text = without_secrets(str(message), self.settings)
        return " ".join("".join(c if c.isprintable() else " " for c in text[:160]).split())

    def require_online(self) -> None:
        if self.settings.offline:
            raise ServiceError("was not asked, because labelgap is set to work offline")

    def open(
        self, request: httpx.Request, *, seconds: float | None = None, direct: bool = False
    ) -> AbstractAsyncContextManager[httpx.Response]:
        """Sends one request to a service, which has `seconds` in all. A `direct` one takes no proxy."""
        return self._exchange(request, None if direct else proxy_for(request.url), seconds, reuse=True)

    def open_page(
        self, request: httpx.Request, proxy: httpx.URL | None
    ) -> AbstractAsyncContextManager[httpx.Response]:
        """Sends one request for a page, through the proxy that the caller chose by the site's name."""
        # It may go to a bare address, and two sites at one address must each show their own certificate.
        return self._exchange(request, proxy, None, reuse=False)

    @asynccontextmanager
    async def _exchange(
        self, request: httpx.Request, proxy: httpx.URL | None, seconds: float | None, *, reuse: bool
    ) -> AsyncIterator[httpx.Response]:
        self.require_online()
        if not canonical_url(str(request.url)):
            raise ServiceError("has an address that is not a valid http or https one")
        # A service may think for long before its first byte. A silent site is only one of many.
        self._prepare(request, silence=self.settings.timeout_seconds / (1 if reuse else 2))
        with as_service_errors(proxied=proxy is not None):
            async with asyncio.timeout(seconds or self.settings.timeout_seconds):
                response = await self._httpx_client(proxy, reuse).send(request, stream=True)
                async with aclosing(response):
                    # Without a tunnel, the proxy's demand for a password arrives as if from the site.
                    if proxy and response.status_code == httpx.codes.PROXY_AUTHENTICATION_REQUIRED:
                        raise httpx.ProxyError("407")
                    yield response

    def _prepare(self, request: httpx.Request, silence: float) -> None:
        contact = f"; mailto:{quote_plus(email, '@+')}" if (email := self.settings.contact_email) else ""
        request.headers["User-Agent"] = f"{AGENT}/{_version()} (drug safety research{contact})"
        request.headers["Accept-Encoding"] = "gzip"
        timeout = httpx.Timeout(silence, connect=min(silence, CONNECT_SECONDS), pool=None)
        request.extensions["timeout"] = timeout.as_dict()

    def _httpx_client(self, proxy: httpx.URL | None, reuse: bool) -> httpx.AsyncClient:
        if (proxy, reuse) not in self._httpx_clients:
            # Naming a transport keeps httpx from choosing a proxy by itself.
            transport = self._transport or _transport(proxy, reuse)
            self._httpx_clients[proxy, reuse] = httpx.AsyncClient(transport=transport)
        return self._httpx_clients[proxy, reuse]


class RequestOptions(TypedDict, total=False):
    """What a call to a service may set."""

    params: Params
    headers: Mapping[str, str]
    # After decompression.
    max_bytes: int
    # For one attempt, from connecting to the last byte.
    seconds: float
    # Leave out any proxy.
    direct: bool
    # Error statuses to return as replies.
    accept: Container[int]
    # Sees each reply first. It raises ServiceError for one not worth retrying, or TryAgain for one that is.
    check: Callable[[Reply], object]


@dataclass(frozen=True, slots=True)
class ServiceClient:
    """Calls one outside service, at least `min_interval` seconds apart, and retries what may pass."""

    client: HttpClient
    name: str
    min_interval: float

    async def get(self, url: str, **options: Unpack[RequestOptions]) -> Reply:
        return await self._call("GET", url, options)

    async def post(self, url: str, data: Params, **options: Unpack[RequestOptions]) -> Reply:
        """Posts `data` as a form."""
        return await self._call("POST", url, options, data=data)

    async def post_json(self, url: str, body: object, **options: Unpack[RequestOptions]) -> Reply:
        return await self._call("POST", url, options, json=body)

    async def _call(
        self, method: str, url: str, options: RequestOptions, data: Params | None = None, json: object = None
    ) -> Reply:
        self.client.require_online()
        with as_service_errors():
            params, headers = options.get("params"), options.get("headers")
            request = httpx.Request(method, url, params=params, headers=headers, data=data, json=json)
        return await retrying(self.client.settings)(self._attempt, request, options)

    async def _attempt(self, request: httpx.Request, options: RequestOptions) -> Reply:
        await wait_turn(f"{self.name} {request.url.netloc!r}", self.min_interval)
        reply = await self._follow(request, options)
        if check := options.get("check"):
            check(reply)
        if reply.status not in options.get("accept", ()):
            require_success(reply)
        return reply

    async def _follow(self, request: httpx.Request, options: RequestOptions) -> Reply:
        seconds, direct = options.get("seconds"), options.get("direct", False)
        for _ in range(MAX_REDIRECTS + 1):
            async with self.client.open(request, seconds=seconds, direct=direct) as response:
                if response.next_request is None or request.method != "GET":
                    return await read_reply(response, options.get("max_bytes", LABEL_BYTES))
                url = response.next_request.url
            # A key in a header goes only to the host that it was meant for.
            same_host = (url.scheme, url.netloc) == (request.url.scheme, request.url.netloc)
            request = httpx.Request("GET", url, headers=request.headers if same_host else None)
        raise ServiceError(f"redirected more than {MAX_REDIRECTS} times")


def retrying(settings: Settings) -> AsyncRetrying:
    """A wrapper that calls a function again while it raises TryAgain, with longer and longer waits."""

    def wait(state: RetryCallState) -> float:
        return max(settings.retry_wait_seconds * 2.0 ** (state.attempt_number - 1), _last_failure(state).wait)

    return AsyncRetrying(retry=retry_if_exception_type(TryAgain), stop=_given_up, wait=wait, reraise=True)


@contextmanager
def as_service_errors(*, proxied: bool = False) -> Iterator[None]:
    """Turns any network error in the block into a ServiceError."""
    try:
        yield
    except (httpx.HTTPError, httpx.InvalidURL, OSError, SOCKSError, ValueError, zlib.error) as error:
        raise service_error(error, proxied=proxied) from None


def require_success(reply: Reply) -> None:
    if reply.status == 429:
        raise TryAgain("refused further requests for now (HTTP 429)", wait=_retry_after(reply))
    if reply.status >= 500:
        raise TryAgain(f"had a server error (HTTP {reply.status})", wait=_retry_after(reply))
    if not 200 <= reply.status < 300:
        raise ServiceError(f"answered HTTP {reply.status} {httpx.codes.get_reason_phrase(reply.status)}")


def _retry_after(reply: Reply) -> float:
    value = reply.headers.get("retry-after", "")
    if value.isdecimal():
        return float(value)
    date = parsedate_tz(value)
    return mktime_tz(date) - time.time() if date and date[0] <= 9999 else 0


def _given_up(state: RetryCallState) -> bool:
    error = _last_failure(state)
    return state.attempt_number >= error.attempts or error.wait > LONGEST_RETRY_WAIT


def _last_failure(state: RetryCallState) -> TryAgain:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, TryAgain)
    return error


def _transport(proxy: httpx.URL | None, reuse: bool) -> httpx.AsyncHTTPTransport:
    tls = tls_context()
    return httpx.AsyncHTTPTransport(
        verify=tls,
        proxy=httpx.Proxy(proxy, ssl_context=tls if proxy.scheme == "https" else None) if proxy else None,
        limits=httpx.Limits(max_connections=100, max_keepalive_connections=20 if reuse else 0),
    )


@cache
def _version() -> str:
    return version("labelgap")
