"""Writers are kept as keyed hashes, never as names."""

import hmac
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

_NOBODY = frozenset({"", "anonymous", "anon", "guest", "unknown", "deleted", "[deleted]", "n/a"})


def hashed_author(name: str, secret: bytes) -> str | None:
    """None for the names that many writers share. The secret stops anyone from trying names against it."""
    name = " ".join(name.casefold().split())
    return (
        None if name in _NOBODY else hmac.digest(secret, name.encode(errors="replace"), "sha256")[:12].hex()
    )


def author_secret(home: Path) -> bytes:
    """The key of the hashes. It lies outside the database, so a copy of that reveals nobody."""
    path = home / "author.key"
    if not path.exists():
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Linking a finished file into place lets two first imports agree on one key.
        with tempfile.NamedTemporaryFile(dir=home) as draft, suppress(FileExistsError):
            draft.write(secrets.token_bytes(32))
            draft.flush()
            path.hardlink_to(Path(draft.name))
    return path.read_bytes()
