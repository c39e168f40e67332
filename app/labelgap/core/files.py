"""Write a file atomically, so that a running server never reads half of it."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from labelgap.core.errors import LabelgapError


def write_whole(path: Path, content: str | bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
            draft = Path(scratch, path.name)
            with draft.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                # Otherwise a power cut could leave the new name on an empty file.
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise LabelgapError(f"{path} cannot be written: {error.strerror}.") from None
