"""Calls openFDA's drug endpoints, and tells a search without results from one that failed."""

import re
import unicodedata
from functools import partial
from typing import Any

from pydantic import BaseModel

from labelgap.core.errors import ServiceError
from labelgap.sources.net.http import HttpClient, Params
from labelgap.sources.net.replies import Reply

# Without a key, a limit of 1,000 is refused.
MAX_LIMIT = 999
_INTERVAL = 60 / 240
_UNSAFE = re.compile(r"[^A-Za-z0-9&%/',._-]+")


class _Error(BaseModel):
    code: str = ""
    message: str = ""
    details: object = None


class _Failure(BaseModel):
    error: _Error


def phrase(text: str) -> str:
    """`text` as one quoted phrase, without the characters that openFDA refuses or reads as syntax."""
    plain = "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))
    return '"' + _UNSAFE.sub(" ", plain.replace("’", "'")).strip() + '"'


async def openfda(client: HttpClient, endpoint: str, params: Params) -> dict[str, Any] | None:
    """The reply of a drug endpoint ("label", "event"), or None when nothing matches.

    Write `search` with real spaces and `phrase`. A failure raises ServiceError.
    """
    settings = client.settings
    key = {"api_key": settings.openfda_key.get_secret_value()} if settings.openfda_key else {}
    reply = await client.service("openfda", _INTERVAL).get(
        f"{settings.openfda_url.rstrip('/')}/drug/{endpoint}.json",
        params={**params, **key},
        accept=(404,),
        check=partial(_check, client),
    )
    if reply.status == 404:
        return None
    body = reply.json()
    if not isinstance(body, dict) or not isinstance(body.get("results"), list):
        raise ServiceError("sent a reply without results")
    return body


def _check(client: HttpClient, reply: Reply) -> None:
    error = _error(reply)
    if reply.status == 404 and error.code != "NOT_FOUND":
        raise ServiceError("has no such address (HTTP 404); check LABELGAP_OPENFDA_URL")
    if error.code.startswith("API_KEY"):
        raise ServiceError(f"wants a valid key (HTTP {reply.status}); check LABELGAP_OPENFDA_KEY")
    # A malformed query comes back as a server error, which no retry will cure.
    if reply.status == 400 or re.search("pars|token_mgr", str(error.details), re.IGNORECASE):
        raise ServiceError(f"refused the query ({client.safe_to_show(error.details or error.message)})")


def _error(reply: Reply) -> _Error:
    try:
        return reply.parse(_Failure).error if reply.status >= 400 else _Error()
    except ServiceError:
        return _Error()
