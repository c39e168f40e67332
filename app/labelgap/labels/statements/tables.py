"""Follow the tables of a section, to give each row of figures its table's title and column headers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from labelgap.core.label import TableCell
from labelgap.labels.formats.figures import GROUP_SIZE, is_figure, is_group_size

_TITLE = re.compile(r"(?i)table ?\d")
_OVER_NAMES = re.compile(r"(?i)(?!.*(?:%|percent)).*(?:reaction|event|experience|system|term)")
_LONGEST_TITLE = 300
# How many lines above its headers a table's title, or the sentence that leads to it, may stand.
_LEAD_LINES = 12


@dataclass(frozen=True, slots=True)
class TableHead:
    title: str | None
    # Over the figures, from the left.
    columns: tuple[str, ...]
    # The title, or else the paragraph before the table, with the short lines under it: "% of patients".
    lead: str

    def cells(self, row: str) -> tuple[TableCell, ...]:
        return tuple(
            TableCell(*pair) for pair in zip(self.columns, split_row(row)[1], strict=False) if pair[1]
        )


def split_row(line: str) -> tuple[str, list[str]]:
    """A row's name and its cells of figures. A line that is no such row has none."""
    cells = line.split("\t")
    first = next((at for at, cell in enumerate(cells) if at and is_figure(cell)), len(cells))
    while 1 < first < len(cells) and not cells[first - 1]:
        first -= 1
    return cells[first - 1], cells[first:]


def table_heads(lines: Sequence[str]) -> dict[int, TableHead]:
    """The head of each row of figures, by line number. Rows whose columns are in doubt have none."""
    heads: dict[int, TableHead] = {}
    for headers, body in _tables(lines):
        width = max(len(split_row(lines[at])[1]) for at in body)
        if (head := _head(lines, headers, width)) is None:
            continue
        for at in body:
            if split_row(lines[at])[1]:
                heads[at] = head
            else:
                head = _with_sizes(head, lines[at].split("\t"))
    return heads


def _tables(lines: Sequence[str]) -> Iterator[tuple[list[int], list[int]]]:
    """For each table, the numbers of its header lines, and of the lines with cells under them."""
    headers: list[int] = []
    body: list[int] = []
    for at, line in enumerate(lines):
        is_body = bool(split_row(line)[1] or (body and _only_sizes(line)))
        if _TITLE.match(line) or ("\t" in line and not is_body and body):
            if headers and body:
                yield headers, body
            headers, body = [], []
        if "\t" in line:
            (body if is_body else headers).append(at)
    if headers and body:
        yield headers, body


def _only_sizes(line: str) -> bool:
    return all(is_group_size(cell) for cell in line.split("\t")[1:] if cell)


def _head(lines: Sequence[str], headers: list[int], width: int) -> TableHead | None:
    rows = [lines[at].split("\t") for at in headers]
    rows = [row[1:] if _OVER_NAMES.match(row[0]) and len(row) <= width else row for row in rows]
    across = [row[0] for row in rows if len(row) == 1 < width]
    rows = [row for row in rows if not len(row) == 1 < width]
    if not rows or any(not width <= len(row) <= width + 2 for row in rows):
        return None
    columns = tuple(" ".join(column).strip() for column in zip(*(row[-width:] for row in rows), strict=True))
    above = lines[max(0, headers[0] - _LEAD_LINES) : headers[0]]
    above = above[max((at + 1 for at, line in enumerate(above) if "\t" in line), default=0) :]
    titles = [at for at, line in enumerate(above) if _TITLE.match(line) and len(line) <= _LONGEST_TITLE]
    prose = [at for at, line in enumerate(above) if line.endswith((".", ":"))]
    lead = above[(titles or prose or [0])[-1] :]
    # "TABLE 2" may have its words on the next line.
    title = " ".join(lead[: 2 if len(lead[0].split()) <= 2 else 1]) if titles else None
    corner = [row[0] for row in rows if len(row) > width]
    return TableHead(title, columns, " ".join([*lead, *across, *corner]))


def _with_sizes(head: TableHead, cells: list[str]) -> TableHead:
    """The head under a line such as "Women only (N=1750) (N=1320)"."""
    sizes = cells[-len(head.columns) :] if len(cells) >= len(head.columns) else [""] * len(head.columns)
    named = (GROUP_SIZE.sub("", column) for column in head.columns)
    return replace(
        head, columns=tuple(" ".join(f"{a} {b}".split()) for a, b in zip(named, sizes, strict=True))
    )
