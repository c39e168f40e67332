"""Protect against other web sites: check each request's host and origin, and set security headers."""

from collections.abc import Collection
from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from labelgap.core.errors import BadInput
from labelgap.core.hosts import is_loopback
from labelgap.core.settings import Settings
from labelgap.web import problems

READING_METHODS = ("GET", "HEAD")

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    # A forum must not learn from a followed link which drug is being looked into.
    "Referrer-Policy": "same-origin",
}


class CrossSiteMiddleware:
    """Refuses an unknown `Host`, which is the sign of DNS rebinding, and any write from another site."""

    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app = app
        self._hosts = hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = _host_name(headers.get("host", ""))
        if not (is_loopback(host) or host in self._hosts):
            detail = "This server does not answer to that name. It must be one of LABELGAP_ALLOWED_HOSTS."
            return problems.reply(Request(scope), 400, detail)
        if scope["method"] not in READING_METHODS and is_cross_site(headers):
            return problems.reply(Request(scope), 403, "Another site may not write here.")
        return None


class SafeHeaders:
    """Middleware that adds the content security policy and the caching rules to every reply."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                # Pages are not cached: Back must show later decisions, and signing out must leave nothing.
                caching = "no-cache" if scope["path"].startswith("/static/") else "no-store"
                headers = MutableHeaders(scope=message)
                for name, value in (_HEADERS | {"Cache-Control": caching}).items():
                    headers.setdefault(name, value)
            await send(message)

        await self._app(scope, receive, send_with_headers)


def allowed_hosts(settings: Settings) -> frozenset[str]:
    """Parses LABELGAP_ALLOWED_HOSTS: the names besides loopback ones that the server answers to."""
    entries = settings.allowed_hosts.replace(",", " ").split()
    for entry in entries:
        if "*" in entry or not _host_name(entry):
            raise BadInput(
                f"LABELGAP_ALLOWED_HOSTS cannot hold {entry!r}. "
                "List whole names or addresses, as in labelgap.example.org,192.0.2.7,[2001:db8::7]"
            )
    return frozenset(map(_host_name, entries))


def is_cross_site(headers: Headers) -> bool:
    """Whether another site's page sent a request. Browsers say so in headers that no page can forge."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    sender = headers.get("origin") or headers.get("referer")
    return sender is not None and sender.partition("://")[2].partition("/")[0] != headers.get("host")


def refuse_other_sites(request: Request, work: str) -> None:
    """For a GET that starts work, which any page could otherwise set off with a link or an image."""
    if is_cross_site(request.headers):
        raise HTTPException(403, f"Another site may not make this server {work}. Start from its own pages.")


def _host_name(header: str) -> str:
    """Returns the host in "host" or "host:port", or "" for anything else."""
    try:
        return "" if set(header) & set("/@?#\\") else urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""
