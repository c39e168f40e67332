"""The names of drugs that the tables lack, taken from the user's labels and kept in the home."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from labelgap.core.errors import LabelgapError
from labelgap.drugs.directory import Directory
from labelgap.drugs.products import Product, compile_directory


def names_path(home: Path) -> Path:
    return home / "drugs" / "from-labels.json"


def label_directory(home: Path) -> Directory | None:
    """The kept names, compiled like an FDA file. None if there are none."""
    products = _kept(home)
    return compile_directory(Counter(products)) if products else None


def with_products(home: Path, products: Iterable[Product]) -> bytes:
    """The file's content with these products added."""
    return TypeAdapter(list[Product]).dump_json(list(dict.fromkeys([*_kept(home), *products])), indent=1)


def _kept(home: Path) -> list[Product]:
    path = names_path(home)
    if not path.is_file():
        return []
    try:
        return TypeAdapter(list[Product]).validate_json(path.read_bytes())
    except ValidationError:
        raise LabelgapError(f"{path} is damaged. Delete it, and import your labels again.") from None
