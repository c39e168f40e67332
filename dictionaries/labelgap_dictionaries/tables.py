"""The format that the dictionaries share: one entry a line, `|` between fields, `;` between values."""

from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable


class DictionaryError(ValueError):
    """A dictionary file is malformed."""


def shipped(*path: str) -> Traversable:
    """Returns the path of a file or folder inside this package."""
    return files("labelgap_dictionaries").joinpath(*path)


def rows(file: Traversable, width: int) -> Iterator[list[str]]:
    """Yields each line of a file as `width` fields, skipping blank lines and `#` comments."""
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise DictionaryError(f"{file.name} is not in UTF-8. Save it again as UTF-8.") from None
    for number, line in enumerate(text.splitlines(), start=1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        fields = [field.strip() for field in line.split("|")]
        if len(fields) != width:
            raise DictionaryError(
                f"{file.name}, line {number}: expected {width} fields separated by '|', found {len(fields)}."
            )
        yield fields


def values(field: str) -> tuple[str, ...]:
    """Splits a field at its semicolons."""
    return tuple(filter(None, map(str.strip, field.split(";"))))


def values_by_kind(file: Traversable) -> dict[str, list[str]]:
    """Loads a file of `kind | values` lines as each kind's values. A kind may have several lines."""
    found: dict[str, list[str]] = {}
    for kind, field in rows(file, 2):
        found.setdefault(kind, []).extend(values(field))
    return found
