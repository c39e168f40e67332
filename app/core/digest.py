"""Short content hashes, for versions and cache keys."""

import hashlib
import json


def digest(*parts: object) -> str:
    """The same for equal parts, in any process."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]
