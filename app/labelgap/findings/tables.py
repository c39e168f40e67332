"""Results as flat rows for pandas, and as a table in a notebook."""

from collections.abc import Sequence
from html import escape
from typing import Any, Protocol, TypeVar

FlatRow = dict[str, Any]


class HasRows(Protocol):
    def rows(self) -> list[FlatRow]: ...


Result = TypeVar("Result", bound=HasRows)


class ResultList(list[Result]):
    """A plain list that can also be a table: `pandas.DataFrame(results.rows())`."""

    def rows(self) -> list[FlatRow]:
        return [row for result in self for row in result.rows()]

    def _repr_html_(self) -> str:
        return html_table(self.rows())


def html_table(rows: Sequence[FlatRow], notes: Sequence[str] = ()) -> str:
    def line(tag: str, cells: Any) -> str:
        texts = (escape("" if cell is None else str(cell)) for cell in cells)
        return f"<tr>{''.join(f'<{tag}>{text}</{tag}>' for text in texts)}</tr>"

    lines = [*(line("th", row) for row in rows[:1]), *(line("td", row.values()) for row in rows)]
    # The classes keep a notebook from taking what lies between two dollar signs for a formula.
    table = f'<table class="tex2jax_ignore mathjax_ignore">{"".join(lines)}</table>'
    return "".join(f"<p>{escape(note)}</p>" for note in notes) + table
