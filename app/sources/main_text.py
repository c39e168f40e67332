"""The main text of a page: its article or its posts, without menus and link lists."""

import datetime
from dataclasses import dataclass

from app.sources.html_lines import block_text, lay_out
from app.sources.html_metadata import title_and_date
from app.sources.html_tree import parse_html

__all__ = ["PageText", "block_text", "main_text"]


@dataclass(frozen=True, slots=True)
class PageText:
    """What a page or a PDF says, not yet cleaned."""

    title: str | None
    # A line for each paragraph, heading, list item and table row, with tabs between cells.
    text: str
    date: datetime.date | None = None


def main_text(html: str | bytes) -> PageText:
    """Raises LimitExceeded for a page that is too large or too deeply nested."""
    tree = parse_html(html)
    title, date = title_and_date(tree)
    lines = lay_out(tree.body).lines if tree.body else []
    return PageText(title, "\n".join(x.text for x in lines if x.linked * 2 < len(x.text)), date)
