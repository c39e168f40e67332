"""The rows of every sheet of an Excel or OpenDocument workbook."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from labelgap.core.errors import BadInput, LimitExceeded
from labelgap.core.limits import MB, WORKBOOK_BYTES
from labelgap.sources.files.opening import first_bytes
from labelgap.sources.files.rows import HEADER_SEARCH_ROWS, BadRow, ColumnSpec, Header, Row, filled_count
from labelgap.sources.files.workbook_memory import sheets_fit

_Cells = Sequence[object]
# A sheet with fewer rows of several cells than this is a cover or a note, not a table to report.
_TABLE_ROWS = 5


def workbook_rows(path: Path, wanted: ColumnSpec) -> Iterator[Row | BadRow]:
    """The rows of each sheet that has the wanted columns. Raises BadInput if none has."""
    found_one = False
    passed_over: list[BadRow] = []
    unmatched: list[_Cells] = []
    for name, rows in _sheets(path):
        file = f"{path}, sheet {name!r}"
        top = list(islice(rows, HEADER_SEARCH_ROWS))
        if match := wanted.find_header(top):
            found_one = True
            yield from _rows_below(match[0], match[1], chain(top, rows), file)
        else:
            unmatched += top
            if sum(filled_count(cells) > 1 for cells in top) >= _TABLE_ROWS:
                passed_over.append(BadRow(file, None, str(wanted.no_header(file, top))))
    if not found_one:
        raise wanted.no_header(str(path), unmatched)
    yield from passed_over


def _rows_below(place: int, header: Header, rows: Iterator[_Cells], file: str) -> Iterator[Row]:
    for number, cells in islice(enumerate(rows, start=1), place + 1, None):
        if filled_count(cells) and cells != header.names:
            yield header.row(file, number, cells)


def _sheets(path: Path) -> Iterator[tuple[str, Iterator[_Cells]]]:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    try:
        with CalamineWorkbook.from_filelike(_content(path)) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                if sheet.height:
                    yield name, map(_values, sheet.iter_rows())
    except PasswordError as error:
        raise BadInput(f"{path} is protected by a password. Save a copy without it.") from error
    except (CalamineError, zipfile.BadZipFile) as error:
        if "Cell limit" in str(error):
            raise _too_spread_out(path) from error
        raise BadInput(
            f"{path} is damaged, or is not a workbook that can be read. Save it as CSV."
        ) from error


def _content(path: Path) -> io.BytesIO:
    """The workbook's bytes. Raises LimitExceeded if its sheets, once unpacked, would not fit in memory."""
    data = first_bytes(path, WORKBOOK_BYTES + 1)
    size = len(data)
    if size <= WORKBOOK_BYTES and data.startswith(b"PK"):
        size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
    if size > WORKBOOK_BYTES:
        raise LimitExceeded(
            f"{path} unpacks to more than the limit of {WORKBOOK_BYTES // MB} MB for a workbook. "
            "Save it as CSV, which has no limit."
        )
    if not sheets_fit(data, size):
        raise _too_spread_out(path)
    return io.BytesIO(data)


def _too_spread_out(path: Path) -> LimitExceeded:
    return LimitExceeded(
        f"{path} has a sheet too large to hold. Delete any cell far from the rest (Ctrl+End goes to the "
        "last one), or copy the table to a new workbook."
    )


def _values(cells: _Cells) -> _Cells:
    """Workbooks keep every number as a float, and an id of 7 should not become 7.0."""
    if cells.count("") == len(cells):
        # A million empty rows may lie above a stray cell.
        return ()
    return [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in cells]
