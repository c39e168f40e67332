"""Keep other web sites from using a visitor's browser against this server."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send


class Guard:
    """Refuses a foreign `Host`, which is how DNS rebinding shows, and any cross-site write."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = _refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)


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


def _refusal(scope: Scope) -> JSONResponse | None:
    headers = Headers(scope=scope)
    if not is_loopback(_host_name(headers.get("host", ""))):
        return JSONResponse({"detail": "This server answers only to localhost."}, 400)
    if scope["method"] not in ("GET", "HEAD") and is_cross_site(headers):
        return JSONResponse({"detail": "Another site may not write here."}, 403)
    return None


def _host_name(header: str) -> str:
    try:
        return urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""
