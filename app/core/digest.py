"""Short content hashes, for versions and cache keys."""

import hashlib
import json


def digest(*parts: object) -> str:
    """The same for equal parts, in any process."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]


def keyed_digest(text: str, secret: bytes) -> str:
    """For what must not be guessed: without the secret, nobody can try texts against it."""
    return hashlib.blake2b(text.encode(errors="replace"), key=secret[:64], digest_size=12).hexdigest()
