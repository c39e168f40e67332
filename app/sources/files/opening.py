"""Opens a file as bytes or as text, gzipped or not."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, AnyStr, cast

from app.core.errors import BadInput, LimitExceeded
from app.core.limits import MB, ROW_CHARACTERS

# What spreadsheets and editors write for English text, the strictest first.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE_BYTES = 256 * 1024


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """A failure to open or to read comes out as BadInput."""
    try:
        with path.open("rb") as file:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if file.peek(2)[:2] == b"\x1f\x8b" else file
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise BadInput(f"{path} is a damaged or incomplete gzip file. Copy it again.") from error
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """Line endings are left as they are, because offsets count the characters of a value as given."""
    encoding = _encoding(path)
    with open_bytes(path) as file, io.TextIOWrapper(file, encoding, errors="replace", newline="") as text:
        yield text


def read_line(file: IO[str]) -> str:
    """The next line. One that is too long for a row is cut just past the limit, and its rest skipped."""
    line = part = file.readline(ROW_CHARACTERS + 1)
    while len(part) > ROW_CHARACTERS and not part.endswith(("\n", "\r")):
        part = file.readline(ROW_CHARACTERS + 1)
    return line


def first_bytes(path: Path, count: int) -> bytes:
    with open_bytes(path) as file:
        return file.read(count)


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


def _encoding(path: Path) -> str:
    from charset_normalizer import from_bytes

    # Not the library's best guess: it reads a short UTF-8 file with one "£" as Windows-1252.
    possible = from_bytes(_sample(path), cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    if not possible:
        raise BadInput(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it again as UTF-8.")
    return min((match.encoding for match in possible), key=_ENCODINGS.index).replace("utf_8", "utf_8_sig")


def _sample(path: Path) -> bytes:
    """The first part of the file that is not plain ASCII, as the rest says nothing of the encoding."""
    with open_bytes(path) as file:
        while part := file.read(_SAMPLE_BYTES):
            if not part.isascii():
                # End on a whole character, whether it has two bytes or up to four.
                while not (more := file.read(2)).isascii() and len(part) < 2 * _SAMPLE_BYTES:
                    part += more
                return part
    return b""
