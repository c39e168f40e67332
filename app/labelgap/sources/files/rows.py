"""The rows of a table, and how its header is found among the lines at its top."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from labelgap.core.errors import BadInput

# How far down a header may sit, under titles and notes.
HEADER_SEARCH_ROWS = 50
_NOT_IN_A_NAME = re.compile(r"[\W_]+")


@dataclass(frozen=True, slots=True)
class Row:
    """One row, with its values exactly as the file has them."""

    # The path, and for a workbook the sheet too.
    file: str
    # The line on which the row starts or, in a sheet, its row number.
    number: int
    # By wanted field. A field that the table has no column for is absent.
    values: Mapping[str, object]
    # The values of the columns that were not asked for.
    others: Sequence[object] = ()
    # All of its values, in the order of the table.
    cells: Sequence[object] = ()
    # The table's column names, in the same order.
    names: Sequence[object] = ()

    def text(self, field: str) -> str:
        """A value as text; empty when there is none."""
        text = as_text(self.values.get(field))
        # EBSCO and others write ="0042", so that a spreadsheet leaves the value as it is.
        return text[2:-1] if text.startswith('="') and text.find('"', 2) == len(text) - 1 else text


@dataclass(frozen=True, slots=True)
class BadRow:
    """A row that could not be read, and why. Without a number it is a whole file or sheet."""

    file: str
    number: int | None
    reason: str

    def __str__(self) -> str:
        if self.number is not None:
            return f"{self.file}, row {self.number}: {self.reason}"
        return self.reason if self.file in self.reason else f"{self.file}: {self.reason}"


class NoHeader(BadInput):
    """A table lacks the columns that are needed."""


@dataclass(frozen=True, slots=True)
class Header:
    """A table's column names, with the index of each wanted field's column and of the other columns."""

    names: Sequence[object]
    places: Mapping[str, int]
    other_places: Sequence[int]

    def row(self, file: str, number: int, cells: Sequence[object]) -> Row:
        values = {field: cells[place] for field, place in self.places.items()}
        return Row(file, number, values, [cells[place] for place in self.other_places], cells, self.names)


@dataclass(frozen=True, slots=True)
class ColumnSpec:
    """The columns to look for in a table. `advice` is added to the error when they are missing."""

    # For each field, the names that its column may have, the best first.
    names: Mapping[str, Sequence[str]]
    # A table must have at least one of these fields.
    required: Sequence[str]
    advice: str

    def header(self, cells: Sequence[object]) -> Header:
        """These cells taken as a header. A column serves only the first field that asks for it."""
        free = {_plain(as_text(cell)): place for place, cell in reversed(list(enumerate(cells)))}
        places = {}
        for field, names in self.names.items():
            if name := next((name for name in map(_plain, names) if name in free), None):
                places[field] = free.pop(name)
        return Header(cells, places, sorted(set(range(len(cells))) - set(places.values())))

    def find_header(self, top: Sequence[Sequence[object]]) -> tuple[int, Header] | None:
        """The index and header of the row that names the most wanted columns, or None if no row will do."""
        best, best_score, widest = None, (0, 0), 0
        for place, cells in enumerate(top):
            header, width = self.header(cells), filled_count(cells)
            score = (len(header.places), width)
            # One match below a row that is as wide is a value, such as "review" in a column of types.
            if (
                self.satisfied_by(header)
                and score > best_score
                and (score[0] > 1 or width >= widest + (width > 1))
            ):
                best, best_score = (place, header), score
            widest = max(widest, width)
        return best

    def satisfied_by(self, header: Header) -> bool:
        return any(field in header.places for field in self.required)

    def no_header(self, file: str, top: Sequence[Sequence[object]]) -> NoHeader:
        widest = max(top, key=filled_count, default=())
        found = ", ".join(repr(as_text(cell)[:40]) for cell in widest[:40] if as_text(cell).strip())
        if not found:
            return NoHeader(f"{file} is empty.")
        name = self.names[self.required[0]][0]
        advice = self.advice or f"Rename the right one to {name!r}."
        return NoHeader(f"{file} has no {name!r} column. Its columns are {found}. {advice}")


def as_text(value: object) -> str:
    """A cell or a JSON value as text. The items of a list get a line each."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n".join(map(as_text, value))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def filled_count(cells: Sequence[object]) -> int:
    return sum(1 for cell in cells if as_text(cell).strip())


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    """A column's name in a form that is the same for "Drug Name", "drug_name" and "drugName"."""
    return _NOT_IN_A_NAME.sub("", name).casefold()
