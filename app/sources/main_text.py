"""The main text of a page: its article or its posts, without menus and link lists."""

import datetime
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser

from app.sources.html_content import content_lines
from app.sources.html_lines import block_text, lay_out
from app.sources.html_metadata import title_and_date
from app.sources.html_tree import parse_html

__all__ = ["PageText", "block_text", "main_text"]

_SHELL_CHARACTERS = 300


@dataclass(frozen=True, slots=True)
class PageText:
    """What a page or a PDF says, not yet cleaned."""

    title: str | None
    # A line for each paragraph, heading, list item and table row, with tabs between cells.
    text: str
    date: datetime.date | None = None


def main_text(html: str | bytes, *, comments: bool = True) -> PageText:
    """Readers' comments are kept by default, as that is where people report side effects.

    Raises LimitExceeded for a page that is too large or too deeply nested.
    """
    tree = parse_html(html)
    title, date = title_and_date(tree)
    lines = _content(tree, comments)
    if sum(map(len, lines)) < _SHELL_CHARACTERS:
        # Some forums draw their pages with scripts, and give the posts to other readers in <noscript>.
        unscripted = parse_html("".join(node.text() for node in tree.tags("noscript")))
        lines = max(lines, _content(unscripted, comments), key=lambda found: sum(map(len, found)))
    return PageText(title, "\n".join(_below_headline(lines, title)), date)


def _content(tree: LexborHTMLParser, comments: bool) -> list[str]:
    return content_lines(lay_out(tree.body), comments) if tree.body else []


def _below_headline(lines: list[str], title: str | None) -> list[str]:
    """The title often adds the site's name to the headline."""
    repeats_title = len(lines) > 1 and title and lines[0] in title and 2 * len(lines[0]) > len(title)
    return lines[1:] if repeats_title else lines
