"""The rows of a CSV or TSV file."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO

from labelgap.core.limits import ROW_CHARACTERS
from labelgap.sources.files.opening import TOO_LONG, open_text, read_line
from labelgap.sources.files.rows import (
    HEADER_SEARCH_ROWS,
    BadRow,
    ColumnSpec,
    Header,
    NoHeader,
    Row,
    filled_count,
)

_DELIMITERS = ",;\t|"
# In a table of one column, commas are part of the values. No text holds this character.
_NO_DELIMITER = "\x1f"
_HEADER_CHARACTERS = 100_000
_UNCLOSED = 'A quote (") is never closed, or a quote inside a value is not doubled.'


def delimited_rows(path: Path, wanted: ColumnSpec) -> Iterator[Row | BadRow]:
    csv.field_size_limit(max(csv.field_size_limit(), ROW_CHARACTERS))
    with open_text(path) as file:
        top = [line for _ in range(HEADER_SEARCH_ROWS) if (line := file.readline(_HEADER_CHARACTERS))]
        delimiter, header, header_line = _find_header(str(path), top, wanted)
        file.seek(0)
        lines = _Lines(file)
        deque(islice(lines, header_line), maxlen=0)
        yield from _Table(str(path), lines, delimiter, header, wanted).rows()


def _find_header(file: str, top: list[str], wanted: ColumnSpec) -> tuple[str, Header, int]:
    """The delimiter under which most of the wanted names appear, the header, and its last line."""
    found, every_row = [], []
    for delimiter in _DELIMITERS:
        reader = csv.reader(top, delimiter=delimiter, skipinitialspace=True)
        numbered = [(cells, reader.line_num) for cells in reader]
        rows = [cells for cells, _ in numbered]
        every_row += [cells for cells in rows if filled_count(cells)][:5]
        if match := wanted.find_header(rows):
            found.append((delimiter, match[1], numbered[match[0]][1]))
    if not found and any("\0" in line for line in top):
        raise NoHeader(f"{file} is not a text table. Save it as CSV in UTF-8.")
    if not found:
        raise wanted.no_header(
            file, [cells for cells in every_row if all(len(cell) < 60 for cell in cells)] or every_row
        )
    delimiter, header, line = max(found, key=lambda each: (len(each[1].places), len(each[1].names)))
    return delimiter if len(header.names) > 1 else _NO_DELIMITER, header, line


class _Lines:
    """A file's lines, where those of a broken row can be put back to be read as rows themselves."""

    def __init__(self, file: IO[str]) -> None:
        self._file = file
        self._put_back: deque[str] = deque()
        self._size = 0
        self.number = 0
        self.taken: list[str] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._put_back.popleft() if self._put_back else read_line(self._file)
        if not line:
            raise StopIteration
        self.number += 1
        self.taken.append(line)
        self._size += len(line)
        if self._size > ROW_CHARACTERS:
            raise csv.Error(TOO_LONG)
        return line

    def start_row(self) -> int:
        self.taken, self._size = [], 0
        return self.number + 1

    def keep_first_only(self) -> str:
        """Returns the current row's first line, and puts its other lines back."""
        first, *rest = self.taken
        self._put_back.extendleft(reversed(rest))
        self.number -= len(rest)
        return first


class _Table:
    def __init__(self, file: str, lines: _Lines, delimiter: str, header: Header, wanted: ColumnSpec) -> None:
        self.file, self.lines, self.delimiter, self.header = file, lines, delimiter, header
        self.width = len(header.names)
        # Some programs leave out the empty cells at the end of a row.
        self.least_width = 1 + min(header.places[f] for f in wanted.required if f in header.places)
        # In prose a space follows each comma; between cells it does not.
        self.bare_delimiter = re.compile(re.escape(delimiter) + "(?! )")
        self.padded = any(f"{delimiter} " in line for line in lines.taken[-1:])

    def rows(self) -> Iterator[Row | BadRow]:
        reader = csv.reader(self.lines, delimiter=self.delimiter, skipinitialspace=self.padded, strict=True)
        while True:
            number = self.lines.start_row()
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error:
                yield self.broken_row(number)
                continue
            if len(self.lines.taken) > 1 and self.swallowed_rows():
                yield self.broken_row(number)
            elif self.has_data(cells):
                yield self.row(number, cells)

    def has_data(self, cells: list[str]) -> bool:
        """False for an empty row, and for a header that files joined end to end repeat."""
        if self.width == 1:
            return bool(cells) and not self.lines.taken[0].isspace()
        return any(map(str.strip, cells)) and cells != self.header.names

    def row(self, number: int, cells: list[str]) -> Row | BadRow:
        if len(cells) > self.width:
            cells = self.with_whole_formulas(cells)
        if len(cells) < self.least_width or any(map(str.strip, cells[self.width :])):
            advice = f" Put quotes around values that hold {self.delimiter!r}." * (len(cells) > self.width)
            return BadRow(
                self.file, number, f"The header has {self.width} cells and this row {len(cells)}.{advice}"
            )
        return self.header.row(self.file, number, cells + [""] * (self.width - len(cells)))

    def with_whole_formulas(self, cells: list[str]) -> list[str]:
        """Joins the halves of ="May 5, 2024", whose quotes don't guard its comma as they come after the =."""
        joined: list[str] = []
        for cell in cells:
            if joined and joined[-1].startswith('="') and joined[-1].count('"') == 1 and cell.endswith('"'):
                joined[-1] += self.delimiter + cell
            else:
                joined.append(cell)
        return joined

    def swallowed_rows(self) -> bool:
        """Whether the row is really several, run together by an unclosed quote and a stray one below."""
        lines = self.lines.taken
        return (
            self.width > 1
            and self.width + len(lines) > 4
            and all(len(self.bare_delimiter.findall(line)) == self.width - 1 for line in lines)
        )

    def broken_row(self, number: int) -> Row | BadRow:
        line = self.lines.keep_first_only()
        if len(line) > ROW_CHARACTERS:
            return BadRow(self.file, number, TOO_LONG)
        cells = line.rstrip("\r\n").split(self.delimiter)
        # Many TSV files quote nothing, so a value may simply begin with a quotation.
        if len(cells) == self.width and not any(cell.count('"') % 2 for cell in cells):
            return self.row(number, cells)
        return BadRow(self.file, number, _UNCLOSED)
