"""Simplify a label's HTML tables, so that each is one line of headers and then one line for each reaction.

Makers merge cells, spread headers over rows, and stack a whole column of reactions in one cell.
"""

import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby, pairwise
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from labelgap.labels.formats.figures import is_body_system, is_figure, is_group_size
from labelgap.sources.extract.html_lines import lay_out

# A table that is wider, or longer once its merged cells are spread, is left as it is.
_MOST_COLUMNS, _MOST_CELLS = 30, 20_000
_MOST_HEADER_ROWS = 8
_SPAN = re.compile(r"\d{1,3}")

Row = list[str]


class _Cell(NamedTuple):
    lines: list[str]
    # Where it begins. A merged cell stands at several places of the grid.
    row: int
    column: int

    @property
    def text(self) -> str:
        return " ".join(self.lines)

    @property
    def is_figure(self) -> bool:
        return bool(self.lines) and is_figure(self.lines[0])


def simplify_tables(root: LexborNode) -> None:
    """Rewrites the tables under `root` in place. Footnotes move below their table."""
    for table in root.css("table"):
        if table.css_first("td table, th table, h1, h2, h3, h4, h5, h6") is None:
            notes = [[line] for note in table.css("tfoot, aside") for line in _lines(note)]
            copy = LexborHTMLParser(table.html or "")
            copy.strip_tags(["tfoot", "aside"])
            if grid := _grid(copy.css("tr")):
                above = [[line] for caption in copy.css("caption") for line in _lines(caption)]
                table.replace_with(_as_table([*above, *_rows(grid), *notes]))


def _lines(node: LexborNode) -> list[str]:
    return [line.text for line in lay_out(node).lines]


def _grid(rows: list[LexborNode]) -> list[list[_Cell]]:
    """The cell at each row and column."""
    places: dict[tuple[int, int], _Cell] = {}
    for at, row in enumerate(rows):
        column = 0
        for node in (node for node in row.iter() if node.tag in ("td", "th")):
            while (at, column) in places:
                column += 1
            cell, down, across = (
                _Cell(_lines(node), at, column),
                _span(node, "rowspan"),
                _span(node, "colspan"),
            )
            column += across
            if column > _MOST_COLUMNS or len(places) > _MOST_CELLS:
                return []
            places.update({(r, c): cell for r in range(at, at + down) for c in range(cell.column, column)})
    used = sorted({cell.column for cell in places.values() if cell.lines})
    return [[places.get((r, c), _Cell([], r, c)) for c in used] for r in range(len(rows))] if used else []


def _span(node: LexborNode, name: str) -> int:
    written = _SPAN.match(node.attributes.get(name) or "")
    return max(int(written[0]), 1) if written else 1


def _rows(grid: list[list[_Cell]]) -> Iterator[Row]:
    starts = [next((c for c, cell in enumerate(row) if c and cell.is_figure), 0) for row in grid]
    body = next((at for at, start in enumerate(starts) if start), None)
    if body is None or body > _MOST_HEADER_ROWS:
        for at, row in enumerate(grid):
            yield from _plain_row(_own_cells(row, at))
        return
    # The columns before this one name the reaction, and perhaps its body system.
    first = min(filter(None, starts))
    yield from _header(grid[:body], first)
    for at, row in enumerate(grid[body:], start=body):
        if starts[at] or any(is_group_size(cell.text) for cell in row[first:]):
            pairs = pairwise(row[first - 1 :])
            figures = [cell.lines if cell.row == at and cell != left else [] for left, cell in pairs]
            yield from _figure_rows(_own_cells(row[:first], at), figures)
        else:
            yield from _plain_row(_own_cells(row, at))


def _own_cells(row: list[_Cell], at: int) -> list[_Cell]:
    """The cells with text that begin in this row, once each."""
    return [cell for cell, _ in groupby(row) if cell.lines and cell.row == at]


def _header(rows: list[list[_Cell]], first: int) -> Iterator[Row]:
    """What is written across the table, then each column's headers as one, then any heading of a group."""
    heads: list[list[_Cell]] = []
    below: list[Row] = []
    for at, row in enumerate(rows):
        over = {cell[1:] for cell in row[first:] if cell.lines}
        if len(over) > 1 or (over and len(row) == first + 1 and row[first] != row[0]):
            heads.append(row)
        elif heads:
            below += [[cell.text] for cell in _own_cells(row, at)]
        else:
            yield from ([cell.text] for cell in _own_cells(row, at))
    columns = list(zip(*heads, strict=True))
    if columns:
        corner = _joined(cell for column in columns[:first] for cell in column)
        yield [*filter(None, [corner]), *(_joined(column) or "-" for column in columns[first:])]
    yield from below


def _joined(cells: Iterable[_Cell]) -> str:
    return " ".join(dict.fromkeys(cell.text for cell in cells if cell.lines))


def _figure_rows(names: list[_Cell], figures: list[list[str]]) -> Iterator[Row]:
    """One row, or several if its cells each stack a line for every reaction."""
    yield from ([cell.text] for cell in names[:-1])
    lines = names[-1].lines if names else []
    depth = max(sum(is_figure(line) and line[0] != "(" for line in cell) for cell in figures)
    if depth < 2 or len(lines) < 2:
        heads = len(lines) > 1 and is_body_system(lines[0])
        yield from [lines[:1]] * heads
        yield [" ".join(lines[heads:]), *map(" ".join, figures)]
        return
    reactions = [line for line in lines if len(lines) == depth or not is_body_system(line)]
    if len(reactions) != depth or any(len(cell) not in (0, depth) for cell in figures):
        # Which figure belongs to which line cannot be told, so none is paired.
        yield from ([line] for line in [*_unwrapped(lines), *map(" ".join, figures)])
        return
    columns = [iter(cell) for cell in figures]
    for line in lines:
        yield [line, *(next(column, "") for column in columns)] if line in reactions else [line]


def _plain_row(cells: list[_Cell]) -> Iterator[Row]:
    """A row without figures. A cell that holds a list keeps a line for each item."""
    items = [_unwrapped(cell.lines) for cell in cells]
    if all(len(lines) == 1 for lines in items):
        yield [lines[0] for lines in items]
    else:
        yield from ([line] for lines in items for line in lines)


def _unwrapped(lines: list[str]) -> list[str]:
    """Joins a line in lower case to the one before, if that begins with a capital."""
    items: list[str] = []
    for line in lines:
        if (
            items
            and items[-1][0].isupper()
            and not items[-1].endswith(":")
            and (line[0].islower() or line[0] == "(")
        ):
            items[-1] += f" {line}"
        else:
            items.append(line)
    return items


def _as_table(rows: list[Row]) -> LexborNode:
    cells = ("".join(f"<td>{escape(text)}</td>" for text in row) for row in rows)
    table = LexborHTMLParser(f"<table><tr>{'</tr><tr>'.join(cells)}</tr></table>").css_first("table")
    assert table is not None
    return table
