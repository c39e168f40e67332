"""A JSON object that holds its comments is a thread. Each writer's post becomes a row of its own."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from labelgap.sources.files.rows import BadRow, ColumnSpec, Row

# The value that marks a row as a post. It holds the thread's title.
THREAD = "thread title"
_REPLY_LISTS = frozenset({"comments", "replies", "answers", "responses", "posts", "children"})
_INHERITED = ("drug", "url", "site")


def split_threads(rows: Iterable[Row | BadRow], wanted: ColumnSpec) -> Iterator[Row | BadRow]:
    for row in rows:
        if isinstance(row, BadRow) or not _reply_lists(row):
            yield row
            continue
        shared = {name: row.values[name] for name in _INHERITED if name in row.values}
        waiting = [row]
        while waiting:
            post = waiting.pop()
            lists = _reply_lists(post)
            own = {name: cell for name, cell in zip(post.names, post.cells, strict=True) if name not in lists}
            alone = _row(row, own, wanted)
            yield replace(alone, values=shared | dict(alone.values) | {THREAD: row.text("title")})
            waiting += reversed([_row(row, reply, wanted) for replies in lists.values() for reply in replies])


def _reply_lists(row: Row) -> dict[object, list[dict[object, object]]]:
    return {
        name: cell
        for name, cell in zip(row.names, row.cells, strict=False)
        if isinstance(cell, list) and cell and str(name).lower() in _REPLY_LISTS
        if all(isinstance(reply, dict) for reply in cell)
    }


def _row(thread: Row, item: dict[object, object], wanted: ColumnSpec) -> Row:
    return wanted.header(tuple(item)).row(thread.file, thread.number, list(item.values()))
