"""Short content hashes, for versions and cache keys."""

import hashlib
import json
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable


def digest(*parts: object) -> str:
    """Hashes any values to 16 hex digits. Equal values give the same digest in any process."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]


def keyed_digest(text: str, secret: bytes) -> str:
    """Hashes a text with a secret key, so that nobody without the key can confirm a guess of the text."""
    return hashlib.blake2b(text.encode(errors="replace"), key=secret[:64], digest_size=12).hexdigest()


@cache
def code_version() -> str:
    """A hash of labelgap's code and dictionaries, for the keys of caches that depend on them."""
    packages = ("labelgap", "labelgap_dictionaries", "lamstar")
    sources = (source for package in packages for source in _sources(files(package)))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:16]


def _sources(folder: Traversable) -> Iterator[bytes]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name.endswith((".py", ".txt")):
            yield entry.read_bytes()
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _sources(entry)
