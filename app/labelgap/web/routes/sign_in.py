"""Signing in and out."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from labelgap.admin import accounts
from labelgap.core import limits
from labelgap.core.errors import Busy
from labelgap.core.user import Access
from labelgap.web.access import COOKIE, SIGN_IN, SIGN_OUT, Viewer
from labelgap.web.dependencies import Results
from labelgap.web.rendering import render

router = APIRouter()

# A path on this server: one slash, then no second. Browsers read "\" as "/", and skip tabs and breaks.
_OWN_PATH = re.compile(r"/(?!/)[!-\[\]-~]*")
_WRONG = "The name or the password is wrong."

Posted = Annotated[str, Form()]


class Me(BaseModel):
    name: str
    role: Access
    local: bool = Field(description="There are no accounts, so nobody signs in.")


@router.get("/api/me")
def me(user: Viewer) -> Me:
    """Whom this session or token stands for."""
    return Me(name=user.name, role=user.role, local=user.local)


@router.get(SIGN_IN, include_in_schema=False)
def sign_in_page(request: Request, target: Annotated[str, Query(alias="next")] = "/") -> Response:
    if request.state.user:
        return RedirectResponse(_local_path(target), 303)
    return _form(request, target)


@router.post(SIGN_IN, include_in_schema=False)
def sign_in(
    request: Request, results: Results, name: Posted = "", password: Posted = "", target: Posted = "/"
) -> Response:
    store, address = results.workspace.store.accounts, request.client.host if request.client else ""
    try:
        secret = accounts.sign_in(store, name, password, address)
    except Busy as error:
        return _form(request, target, name, str(error), 429)
    if secret is None:
        return _form(request, target, name, _WRONG, 401)
    response = RedirectResponse(_local_path(target), 303)
    response.set_cookie(
        COOKIE, secret, accounts.SESSION_SECONDS, secure=_over_https(request), httponly=True, samesite="lax"
    )
    return response


@router.get(SIGN_OUT, include_in_schema=False)
def sign_out_page(request: Request) -> Response:
    """Asks for confirmation, because following a link must not sign anyone out."""
    user = request.state.user
    return render(request, "sign_out.html") if user and not user.local else RedirectResponse("/", 303)


@router.post(SIGN_OUT, include_in_schema=False)
def sign_out(request: Request, results: Results) -> Response:
    if secret := request.cookies.get(COOKIE):
        accounts.sign_out(results.workspace.store.accounts, secret)
    response = RedirectResponse(SIGN_IN, 303)
    response.delete_cookie(COOKIE, secure=_over_https(request), httponly=True)
    return response


def _form(request: Request, target: str, name: str = "", error: str = "", status: int = 200) -> Response:
    context = {"target": _local_path(target), "name": name[: limits.NAME_CHARACTERS], "error": error}
    return render(request, "sign_in.html", context, status)


def _local_path(target: str) -> str:
    return target if _OWN_PATH.fullmatch(target) else "/"


def _over_https(request: Request) -> bool:
    """Whether the browser uses HTTPS. Its Origin header tells even if a proxy hides the scheme."""
    return request.url.scheme == "https" or request.headers.get("origin", "").startswith("https://")
