"""The shipped LAMSTAR network: its file and its version."""

import zlib
from functools import cache
from hashlib import sha256
from importlib.resources import files
from io import BytesIO
from typing import TYPE_CHECKING
from zipfile import BadZipFile

from app.core.errors import ModelError
from dictionaries.tables import shipped

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable

    from lamstar import Lamstar

_TABLES = ("groups.txt", "importance.txt", "joins.txt", "sections.txt", "terms.txt")
# Raise this when a change to the code changes judgements or passages, so that stored runs are made again.
_LOGIC = 1


def shipped_network() -> "Traversable":
    return files("app.models") / "network.npz"


@cache
def network_version() -> str:
    """Changes whenever the same reading could be judged differently."""
    contents = [_read(shipped_network()), *(shipped("features", name).read_bytes() for name in _TABLES)]
    return f"{_LOGIC}-{sha256(b''.join(contents)).hexdigest()[:12]}"


def load_network(file: "Traversable | None" = None) -> "Lamstar":
    """`file` holds a refitted network to use in place of the shipped one."""
    # Imported here so that asking for the version costs no start-up time.
    from lamstar import Lamstar

    file = file or shipped_network()
    try:
        return Lamstar.load(BytesIO(_read(file)))
    except (BadZipFile, EOFError, KeyError, NotImplementedError, ValueError, zlib.error) as error:
        raise ModelError(f"The model file {file} is damaged. Reinstall labelgap.") from error


def _read(file: "Traversable") -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise ModelError(
            f"The model file {file} cannot be read ({error.strerror}). Reinstall labelgap."
        ) from error
