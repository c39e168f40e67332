"""Short content hashes, for versions and cache keys."""

import hashlib
import json
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable


def digest(*parts: object) -> str:
    """The same for equal parts, in any process."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]


def keyed_digest(text: str, secret: bytes) -> str:
    """For what must not be guessed: without the secret, nobody can try texts against it."""
    return hashlib.blake2b(text.encode(errors="replace"), key=secret[:64], digest_size=12).hexdigest()


@cache
def code_version() -> str:
    """Changes with any of labelgap's code or dictionaries, so that what they worked out is made again."""
    packages = ("labelgap", "labelgap_dictionaries", "lamstar")
    sources = (source for package in packages for source in _sources(files(package)))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:16]


def _sources(folder: Traversable) -> Iterator[bytes]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name.endswith((".py", ".txt")):
            yield entry.read_bytes()
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _sources(entry)
