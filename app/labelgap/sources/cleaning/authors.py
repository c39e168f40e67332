"""Turns writers' names into keyed hashes, so that no name is stored."""

import hmac
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from labelgap_dictionaries.name_tables import given_names, placeholders

KEY_FILE = "author.key"

_NOBODY = frozenset({"", "anonymous", "anon", "guest", "unknown", "deleted", "[deleted]", "n/a"})


@dataclass(frozen=True, slots=True)
class CommonNames:
    """The hashes of names that many people share, which so don't identify one writer."""

    placeholders: frozenset[str] = frozenset()
    first_names: frozenset[str] = frozenset()


def hashed_author(name: str, secret: bytes) -> str | None:
    """The hash of a name, or None for "anonymous" and the like. Only the secret's holder can test a name."""
    name = _plain(name)
    return None if name in _NOBODY else _hashed(name, secret)


def is_placeholder(name: str) -> bool:
    return _plain(name) in _NOBODY or _plain(name) in placeholders()


def common_names(home: Path) -> CommonNames:
    """Hashes the lists of common names, to compare with stored authors. Empty if the home has no secret."""
    if not has_secret(home):
        return CommonNames()
    secret = author_secret(home)
    return CommonNames(
        frozenset(_hashed(name, secret) for name in placeholders()),
        frozenset(_hashed(name + end, secret) for name in given_names() for end in ("", ".")),
    )


def has_secret(home: Path) -> bool:
    return (home / KEY_FILE).is_file() and (home / KEY_FILE).stat().st_size > 0


def author_secret(home: Path) -> bytes:
    """The hashes' key, made on first use. It is a file, so a copy of the database reveals no names."""
    path = home / KEY_FILE
    if not path.exists():
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Linking a finished file into place lets two first imports agree on one key.
        with tempfile.NamedTemporaryFile(dir=home) as draft, suppress(FileExistsError):
            draft.write(secrets.token_bytes(32))
            draft.flush()
            path.hardlink_to(Path(draft.name))
    return path.read_bytes()


def _hashed(name: str, secret: bytes) -> str:
    return hmac.digest(secret, name.encode(errors="replace"), "sha256")[:12].hex()


def _plain(name: str) -> str:
    return " ".join(name.casefold().split())
