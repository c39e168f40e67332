"""Identify the user of each request, and check their role. Routes take `user: Viewer` or `user: Reviewer`."""

from asyncio import to_thread
from typing import Annotated
from urllib.parse import quote, urlencode

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from labelgap.admin.accounts import user_for
from labelgap.core import limits
from labelgap.core.errors import BadInput, StoreError
from labelgap.core.hosts import is_loopback
from labelgap.core.user import User, local_user
from labelgap.run.workspace import Workspace
from labelgap.store.accounts import Accounts, CredentialKind
from labelgap.web import problems
from labelgap.web.guard import READING_METHODS, CrossSiteMiddleware, allowed_hosts

COOKIE = "labelgap_session"
SIGN_IN, SIGN_OUT = "/sign-in", "/sign-out"
OPEN_PATHS = ("/health", "/ready")
ONLY_A_READER = "A reader may see stored results, but not start runs, upload or decide."

_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")


class Authenticator:
    """Finds a request's user by token or session. With no accounts and no proxy, it is the local user."""

    def __init__(self, accounts: Accounts, has_accounts: bool) -> None:
        self.accounts = accounts
        self._local = local_user()
        # It never turns false again, so removing the last account does not open a running server.
        self._has_accounts = has_accounts

    def user(self, request: Request) -> User | None:
        if not self._has_accounts and self.accounts.users():
            self._has_accounts = True
        if not self._has_accounts:
            return None if any(name in request.headers for name in _PROXY_HEADERS) else self._local
        # Other schemes may be meant for a proxy in front.
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return user_for(self.accounts, CredentialKind.TOKEN, token.strip())
        session = request.cookies.get(COOKIE)
        return user_for(self.accounts, CredentialKind.SESSION, session) if session else None


class AccessMiddleware:
    """Requires a user for every read and a reviewer for every write, before the request's body is read."""

    def __init__(self, app: ASGIApp, authenticator: Authenticator) -> None:
        self._app = app
        self._authenticator = authenticator

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = await self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    async def _refusal(self, request: Request) -> Response | None:
        request.state.user, path = None, request.scope["path"]
        if path in OPEN_PATHS or path.startswith("/static/"):
            return None
        try:
            request.state.user = user = await to_thread(self._authenticator.user, request)
        except StoreError:
            return problems.reply(request, 503, "The database cannot be used. Run `labelgap doctor`.")
        if path in (SIGN_IN, SIGN_OUT):
            return _oversized(request)
        if user is None:
            return _sign_in_first(request)
        allowed = user.can_review or request.method in READING_METHODS
        return None if allowed else problems.reply(request, 403, ONLY_A_READER)


def install(app: FastAPI, workspace: Workspace, host: str) -> None:
    """Adds the access checks to an app that will listen on `host`. Raises BadInput if that needs accounts."""
    accounts, hosts = workspace.store.accounts, allowed_hosts(workspace.settings)
    outside = sorted(name for name in {host, *hosts} if not is_loopback(name))
    has_accounts = bool(accounts.users())
    if outside and not has_accounts:
        raise BadInput(
            f"Without accounts, anyone who reaches {outside[-1] or 'this computer'} could read everything. "
            "Make one with `labelgap user add NAME`, or serve on 127.0.0.1 without LABELGAP_ALLOWED_HOSTS."
        )
    app.add_middleware(AccessMiddleware, authenticator=Authenticator(accounts, has_accounts))
    app.add_middleware(CrossSiteMiddleware, hosts=hosts | {host.lower()} - {"", "0.0.0.0", "::"})


async def _viewer(request: Request) -> User:
    user: User = request.state.user
    return user


Viewer = Annotated[User, Depends(_viewer)]


async def _reviewer(user: Viewer) -> User:
    if not user.can_review:
        raise HTTPException(403, ONLY_A_READER)
    return user


Reviewer = Annotated[User, Depends(_reviewer)]


def _oversized(request: Request) -> Response | None:
    """Refuses a sign-in or sign-out form that is large or of unknown size, since anyone may send one."""
    length = request.headers.get("content-length", "0")
    if "transfer-encoding" in request.headers or int(length) > limits.SIGN_IN_BYTES:
        detail = f"This form must state its length, which is at most {limits.SIGN_IN_BYTES:,} bytes."
        return problems.reply(request, 413, detail)
    return None


def _sign_in_first(request: Request) -> Response:
    if "text/html" not in request.headers.get("accept", ""):
        detail = "Sign in, or send `Authorization: Bearer TOKEN`. See `labelgap user --help`."
        return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
    # A form cannot be sent again by a redirect, so its sender starts over from the first page.
    query = request.scope["query_string"].decode("latin-1")
    asked = quote(request.scope["path"]) + (query and f"?{query}") if request.method == "GET" else "/"
    return RedirectResponse(f"{SIGN_IN}?{urlencode({'next': asked})}", 303)
