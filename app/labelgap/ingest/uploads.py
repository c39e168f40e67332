"""The list of what was loaded: each upload of documents and each label, with who, when and for which drug."""

from collections.abc import Sequence
from pathlib import Path


def upload_name(paths: Sequence[Path]) -> str:
    """What an import is listed as. A folder's name would show the server's layout to every reviewer."""
    first = paths[0].resolve().name.encode(errors="replace").decode() if paths else ""
    return f"{first} and {len(paths) - 1:,} more" if paths[1:] else first
