"""Write a file of the home so that a running server never reads half of it."""

from pathlib import Path
from tempfile import TemporaryDirectory

from app.core.errors import LabelgapError


def write_whole(path: Path, content: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
            draft = Path(scratch, path.name)
            draft.write_text(content, encoding="utf-8")
            draft.replace(path)
    except OSError as error:
        raise LabelgapError(f"{path} cannot be written: {error.strerror}.") from None
