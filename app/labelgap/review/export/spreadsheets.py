"""Write the CSV and Excel exports, so that no text from outside can become a formula."""

import csv
import datetime
import io
import re
from collections.abc import Iterable
from typing import Any

from xlsxwriter import Workbook

from labelgap.review.export.content import without_controls
from labelgap.review.export.tables import Cell, Sheet

# Excel also starts a cell after a semicolon, tab or line break where its list separator is not the comma.
_FORMULA_START = re.compile('(?:^|(?<=[;\t\n]))(?=[ "]*[=+\\-@＝＋－＠])')
_CELL_CHARACTERS = 32_767
_FIRST_EXCEL_YEAR = 1901


def csv_of(table: Sheet) -> bytes:
    """Has the byte-order mark that makes Excel read it as UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows([list(table.widths), *(map(_csv_cell, row) for row in table.rows)])
    return text.getvalue().encode("utf-8-sig")


def workbook_of(title: str, sheets: Iterable[Sheet]) -> bytes:
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, "remove_timezone": True}) as book:
        book.set_properties({"title": without_controls(title)})
        for table in sheets:
            _add_sheet(book, table)
    return file.getvalue()


def _csv_cell(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return _FORMULA_START.sub("'", without_controls(cell))
    return f"{cell:%Y-%m-%d %H:%M}" if isinstance(cell, datetime.datetime) else cell


def _add_sheet(book: Any, table: Sheet) -> None:
    sheet = book.add_worksheet(table.name)
    looks: dict[str, dict[str, Any]] = {
        "heading": {"bold": True, "text_wrap": True, "bg_color": "#E2F1EE"},
        # As text, so that editing a cell doesn't turn it into a formula either.
        "text": {"text_wrap": table.wrapped, "quote_prefix": True},
        "number": {},
        "date": {"num_format": "yyyy-mm-dd"},
        "time": {"num_format": "yyyy-mm-dd hh:mm"},
    }
    styles = {name: book.add_format({"valign": "top"} | look) for name, look in looks.items()}
    for column, (heading, width) in enumerate(table.widths.items()):
        sheet.set_column(column, column, width + 2)
        sheet.write_string(0, column, heading, styles["heading"])
    for row, cells in enumerate(table.rows, start=1):
        for column, cell in enumerate(cells):
            _write(sheet, row, column, cell, styles)
    if table.marked:
        colour = book.add_format({"bg_color": "#FBE9E7", "font_color": "#A52A2A", "bold": True})
        rule = {"type": "text", "criteria": "begins with", "value": table.marked, "format": colour}
        sheet.conditional_format(1, 1, max(1, len(table.rows)), len(table.widths) - 1, rule)
    sheet.freeze_panes(1, table.frozen)
    sheet.autofilter(0, 0, len(table.rows), len(table.widths) - 1)


def _write(sheet: Any, row: int, column: int, cell: Cell, styles: dict[str, Any]) -> None:
    if isinstance(cell, int | float):
        sheet.write_number(row, column, cell, styles["number"])
    elif isinstance(cell, datetime.date) and cell.year >= _FIRST_EXCEL_YEAR:
        sheet.write_datetime(
            row, column, cell, styles["time" if isinstance(cell, datetime.datetime) else "date"]
        )
    elif cell:
        # XlsxWriter takes text between <r> and </r> for markup of its own, and copies it unescaped.
        text = without_controls(str(cell))[: _CELL_CHARACTERS - 1]
        sheet.write_string(row, column, f" {text}" if text.startswith("<r>") else text, styles["text"])
