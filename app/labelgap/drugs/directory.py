"""One FDA file compiled for look-up, and the JSON file that keeps the compiled ones."""

import json
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypedDict

from labelgap.core.errors import LabelgapError

_FORMAT = 2


class Listing(NamedTuple):
    """The products that share a name and an ingredient set."""

    name: str
    key: str
    routes: tuple[str, ...]
    products: int


class Directory(TypedDict):
    """Plain JSON values, keyed ahead of time, so that loading is parsing and nothing more."""

    imported: str
    digest: str
    # Packed listings by product key. A name that stands for several drugs has a listing for each.
    names: dict[str, str]
    # Every ingredient by its name key, and those that running text may be searched for.
    ingredients: dict[str, str]
    medicines: list[str]
    # By drug key. The brands are those of prescription and approved products, most listed first.
    brands: dict[str, list[str]]
    classes: dict[str, list[str]]


def pack(listings: Iterable[Listing]) -> str:
    """One string a name parses several times faster than nested lists, and few are ever unpacked."""
    return "\n".join(f"{one.name}\t{one.key}\t{','.join(one.routes)}\t{one.products}" for one in listings)


def unpack(packed: str) -> list[Listing]:
    rows = (line.split("\t") for line in packed.split("\n") if line)
    return [
        Listing(name, key, tuple(filter(None, routes.split(","))), int(count))
        for name, key, routes, count in rows
    ]


def read_directories(home: Path) -> dict[str, Directory]:
    """What has been imported, by the FDA's name for the file."""
    path = _path(home)
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != _FORMAT:
            raise ValueError("written by another version")
        return dict(stored["files"])
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise LabelgapError(
            f"The drug table {path} cannot be read ({error}). "
            "Rebuild it with `labelgap update` or `labelgap import drugs`, or delete it."
        ) from None


def write_directories(home: Path, directories: dict[str, Directory]) -> None:
    """Replace the file in one step, so that a reader never sees half of it."""
    path = _path(home)
    content = json.dumps({"format": _FORMAT, "files": directories}, separators=(",", ":"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, path.name)
            draft.write_text(content, encoding="ascii")
            draft.replace(path)
    except OSError as error:
        raise LabelgapError(f"The drug table {path} cannot be written: {error.strerror}.") from None


def _path(home: Path) -> Path:
    return home / "drugs" / "fda.json"
