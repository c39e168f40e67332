"""Keep other web sites from using a visitor's browser against this server."""

from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from app.core.errors import BadInput
from app.core.settings import Settings

READING_METHODS = ("GET", "HEAD")


class Guard:
    """Refuses a foreign `Host`, which is how DNS rebinding shows, and any cross-site write."""

    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app = app
        self._hosts = hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host = _host_name(headers.get("host", ""))
        if not (is_loopback(host) or host in self._hosts):
            detail = "This server answers only to localhost and the names in LABELGAP_ALLOWED_HOSTS."
            return JSONResponse({"detail": detail}, 400)
        if scope["method"] not in READING_METHODS and is_cross_site(headers):
            return JSONResponse({"detail": "Another site may not write here."}, 403)
        return None


def allowed_hosts(settings: Settings) -> frozenset[str]:
    """The names besides loopback ones that the server answers to, on any port."""
    entries = settings.allowed_hosts.replace(",", " ").split()
    for entry in entries:
        if "*" in entry or not _host_name(entry):
            raise BadInput(
                f"LABELGAP_ALLOWED_HOSTS cannot hold {entry!r}. "
                "List whole names or addresses, as in labelgap.example.org,192.0.2.7,[2001:db8::7]"
            )
    return frozenset(map(_host_name, entries))


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def is_cross_site(headers: Headers) -> bool:
    """Programs send none of these headers. Browsers send at least one, and a page cannot forge them."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    sender = headers.get("origin") or headers.get("referer")
    return sender is not None and sender.partition("://")[2].partition("/")[0] != headers.get("host")


def _host_name(header: str) -> str:
    """Empty for anything but a host and an optional port."""
    try:
        return "" if set(header) & set("/@?#\\") else urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""
