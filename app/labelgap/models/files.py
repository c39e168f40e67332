"""Read a model's files and verify their checksums. A missing or damaged file raises ModelError."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from importlib.resources.abc import Traversable
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile

from labelgap.core.errors import ModelError

CHECKSUMS = "SHA256SUMS"
_FIX = "Reinstall labelgap. If it is a retrained model, run `labelgap-train models rollback` instead."


def read(file: Traversable) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise ModelError(f"The model file {file} cannot be read ({error.strerror}). {_FIX}") from error


def read_checked(folder: Traversable, name: str) -> bytes:
    """Returns a file's bytes, checked against SHA256SUMS. Damaged weights would otherwise load silently."""
    content = read(folder / name)
    if _checksum_line(name, content) not in read(folder / CHECKSUMS):
        raise _damaged(folder / name)
    return content


@contextmanager
def opened_arrays(file: Traversable) -> Iterator[BytesIO]:
    """Yields an npz file's content. Damage that numpy finds inside the block becomes a ModelError."""
    try:
        yield BytesIO(read(file))
    except (BadZipFile, EOFError, KeyError, NotImplementedError, ValueError, zlib.error) as error:
        raise _damaged(file) from error


def write_checksums(folder: Path, names: Iterable[str]) -> None:
    lines = (_checksum_line(name, (folder / name).read_bytes()) for name in names)
    (folder / CHECKSUMS).write_bytes(b"".join(lines))


def _checksum_line(name: str, content: bytes) -> bytes:
    return f"{sha256(content).hexdigest()}  {name}\n".encode()


def _damaged(file: Traversable) -> ModelError:
    return ModelError(f"The model file {file} is damaged. {_FIX}")
