"""Opens a file as bytes or as text, gzipped or not."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, AnyStr, cast

from labelgap.core.characters import encoding_of
from labelgap.core.errors import BadInput, LimitExceeded
from labelgap.core.limits import MB, ROW_CHARACTERS

TOO_LONG = f"It is longer than the limit of {ROW_CHARACTERS // MB} MB for a row."


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Opens a file, and unpacks it if it is gzipped. Raises BadInput if it cannot be read."""
    try:
        with path.open("rb") as file:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if file.peek(2)[:2] == b"\x1f\x8b" else file
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise BadInput(f"{path} is a damaged or incomplete gzip file. Copy it again.") from error
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """Opens a file in its own encoding. Line endings stay as they are, so that offsets match the file."""
    with open_bytes(path) as file:
        if not (encoding := encoding_of(file)):
            raise BadInput(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it again as UTF-8.")
        yield io.TextIOWrapper(file, encoding, errors="replace", newline="")


def read_line(file: IO[str]) -> str:
    """The next line. One that is too long for a row is cut just past the limit, and its rest skipped."""
    line = part = file.readline(ROW_CHARACTERS + 1)
    while len(part) > ROW_CHARACTERS and not part.endswith(("\n", "\r")):
        part = file.readline(ROW_CHARACTERS + 1)
    return line


def first_bytes(path: Path, count: int) -> bytes:
    """Up to `count` bytes. It reads in parts, as one call would reserve all `count` even for a tiny file."""
    content = io.BytesIO()
    with open_bytes(path) as file:
        while part := file.read(min(MB, count - content.tell())):
            content.write(part)
    return content.getvalue()


def whole_bytes(path: Path, limit: int) -> bytes:
    return _within(limit, first_bytes(path, limit + 1), path)


def whole_text(path: Path, limit: int) -> str:
    with open_text(path) as file:
        return _within(limit, file.read(limit + 1), path)


def suffix(path: Path) -> str:
    """The ending that names a file's format: ".csv" for "Export.CSV.gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _within(limit: int, content: AnyStr, path: Path) -> AnyStr:
    if len(content) > limit:
        raise LimitExceeded(f"{path} is larger than the limit of {limit // MB} MB for one document.")
    return content
