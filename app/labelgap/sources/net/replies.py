"""Reads an HTTP reply within a size limit, and puts network errors into plain words."""

import json
import re
import socket
import ssl
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError
from socksio import SOCKSError

from labelgap.core.errors import ServiceError
from labelgap.core.limits import MB

Model = TypeVar("Model", bound=BaseModel)

UNTRUSTED = (
    "its certificate is not trusted; if your network inspects secure connections, "
    "install its root certificate on this computer, or name that file in SSL_CERT_FILE"
)
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_CAUSES: dict[type[BaseException], str] = {
    ConnectionRefusedError: "connection refused",
    socket.gaierror: "unknown host name",
    ssl.SSLCertVerificationError: UNTRUSTED,
    ssl.SSLError: "no secure connection could be made",
}
# How the library words an HTTP or a SOCKS proxy's demand for a password.
_WANTS_PASSWORD = re.compile("^407|^Invalid username|^Requested ")


class TryAgain(ServiceError):
    """A failure that may pass. `attempts` is how many tries it is worth in all."""

    def __init__(self, reason: str, *, attempts: int = 4, wait: float = 0) -> None:
        super().__init__(reason)
        self.attempts = attempts
        self.wait = wait


class Unreachable(TryAgain):
    """No answer at all, so other requests to the same host are not worth making either."""


class NoConnection(Unreachable):
    """No connection could be made."""


@dataclass(frozen=True, slots=True)
class Reply:
    """A whole reply, decompressed."""

    status: int
    headers: httpx.Headers
    content: bytes

    def json(self) -> Any:
        try:
            # Not strict, because PubMed puts raw newlines inside strings.
            return json.loads(self.content, strict=False)
        except (ValueError, RecursionError):
            raise ServiceError(f"sent something other than JSON (HTTP {self.status})") from None

    def parse(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.json())
        except ValidationError:
            raise ServiceError(f"sent a reply of an unexpected shape (HTTP {self.status})") from None


async def read_reply(response: httpx.Response, max_bytes: int) -> Reply:
    """The whole reply. It is decompressed here, as httpx would unpack a huge chunk before any size check."""
    assert isinstance(response.stream, httpx.AsyncByteStream)
    length = response.headers.get("content-length", "")
    _check_size(int(length) if length.isdecimal() else 0, max_bytes)
    inflater = zlib.decompressobj(_GZIP_OR_ZLIB) if _is_compressed(response) else None
    body, received = bytearray(), 0
    async for chunk in response.stream:
        received += len(chunk)
        body += inflater.decompress(chunk, max_bytes + 1 - len(body)) if inflater else chunk
        _check_size(max(len(body), received), max_bytes)
    if inflater and received and not inflater.eof:
        raise TryAgain("broke off its reply")
    return Reply(response.status_code, response.headers, bytes(body))


def _is_compressed(response: httpx.Response) -> bool:
    encoding = response.headers.get("content-encoding", "").lower()
    if encoding not in ("", "identity", "gzip", "x-gzip", "deflate"):
        raise ServiceError("used a compression that was not asked for")
    return encoding not in ("", "identity")


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise ServiceError(f"sent more than the limit of {max_bytes / MB:g} MB")


def service_error(error: Exception, *, proxied: bool) -> ServiceError:
    """A network error in plain words. The library's own message can quote a URL or header with a key."""
    unreached = "could not be reached through the proxy" if proxied else "could not be reached"
    match error:
        case httpx.ConnectTimeout():
            # The system has already repeated its connection attempt.
            return NoConnection(f"{unreached} (connection timed out)", attempts=1)
        case httpx.ProxyError() if _WANTS_PASSWORD.match(str(error)):
            fix = "give a user name and password that it accepts in its address, as USER:PASSWORD@HOST"
            return NoConnection(f"{unreached} ({fix})", attempts=1)
        case httpx.ProxyError():
            status = f" with HTTP {code}" if (code := str(error)[:3]).isdecimal() else ""
            return NoConnection(f"{unreached} (the proxy refused{status})", attempts=2)
        case SOCKSError():
            return NoConnection(f"{unreached} (it did not answer as a SOCKS5 proxy)", attempts=1)
        case httpx.ConnectError() | socket.gaierror():
            causes = (_CAUSES[type(cause)] for cause in _chain(error) if type(cause) in _CAUSES)
            cause = next(causes, "no connection")
            return NoConnection(f"{unreached} ({cause})", attempts=2 if "refused" in cause else 1)
        case httpx.TimeoutException() | TimeoutError():
            return Unreachable("took too long to answer", attempts=2)
        case httpx.LocalProtocolError() | httpx.InvalidURL() | UnicodeError():
            return ServiceError("has an address or key that is not valid")
        case ValueError():
            return ServiceError("sent a malformed reply")
        case zlib.error():
            return ServiceError("sent damaged compressed data")
    return TryAgain("broke off its reply")


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        if isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        else:
            error = error.__cause__ or error.__context__
