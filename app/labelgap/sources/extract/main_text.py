"""The main text of a page: its article or its posts, without menus and link lists."""

import datetime
import re
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser

from labelgap.sources.extract.html_content import content_lines
from labelgap.sources.extract.html_lines import lay_out
from labelgap.sources.extract.html_tree import parse_html

_NEARLY_EMPTY = 300

# The meta tags that give a date, the most trusted first.
_DATE_NAMES = """article:published_time datepublished citation_publication_date citation_date dc.date.issued
    dc.date pubdate date""".split()  # noqa: SIM905
_YEAR_FIRST = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)")
_LINKED_DATA_DATE = re.compile(r'"date(?:Published|Created)"\s*:\s*"([^"]{8,40})"')


@dataclass(frozen=True, slots=True)
class PageText:
    """What a page or a PDF says, not yet cleaned."""

    title: str | None
    # A line for each paragraph, heading, list item and table row, with tabs between cells.
    text: str
    date: datetime.date | None = None
    # The parsed HTML, so that looking for forum posts in it needs no second parse.
    tree: LexborHTMLParser | None = field(default=None, compare=False, repr=False)


def main_text(html: str | bytes, *, comments: bool = True) -> PageText:
    """A page's title, text and date. The text includes readers' comments, where people report effects.

    Raises LimitExceeded for a page that is too large or too deeply nested.
    """
    tree = parse_html(html)
    title, date = title_and_date(tree)
    lines = _content(tree, comments)
    if sum(map(len, lines)) < _NEARLY_EMPTY:
        # Some forums draw their pages with scripts, and give the posts to other readers in <noscript>.
        unscripted = parse_html("".join(node.text() for node in tree.tags("noscript")))
        lines = max(lines, _content(unscripted, comments), key=lambda found: sum(map(len, found)))
    return PageText(title, "\n".join(_below_headline(lines, title)), date, tree)


def _content(tree: LexborHTMLParser, comments: bool) -> list[str]:
    return content_lines(lay_out(tree.body), comments) if tree.body else []


def _below_headline(lines: list[str], title: str | None) -> list[str]:
    """The lines without the first, if that only repeats most of the title."""
    repeats_title = len(lines) > 1 and title and lines[0] in title and 2 * len(lines[0]) > len(title)
    return lines[1:] if repeats_title else lines


def title_and_date(tree: LexborHTMLParser) -> tuple[str | None, datetime.date | None]:
    """The title and date that a page declares. Only a year-first date counts, as others are ambiguous."""
    meta = _meta_tags(tree)
    element = tree.css_first("title") or tree.css_first("h1")
    title = meta.get("citation_title") or meta.get("og:title") or (element.text() if element else "")
    dates = (_date(meta.get(name, "")) for name in _DATE_NAMES)
    return " ".join(title.split()) or None, next(filter(None, dates), None) or _date_in_body(tree)


def _meta_tags(tree: LexborHTMLParser) -> dict[str, str]:
    tags = (node.attributes for node in reversed(tree.tags("meta")))
    return {
        (tag.get("property") or tag.get("name") or tag.get("itemprop") or "").lower(): tag.get("content")
        or ""
        for tag in tags
    }


def _date_in_body(tree: LexborHTMLParser) -> datetime.date | None:
    for script in tree.tags("script"):
        if script.attrs.get("type") == "application/ld+json" and (
            match := _LINKED_DATA_DATE.search(script.text())
        ):
            return _date(match[1])
    times = tree.tags("time")
    return _date(times[0].attrs.get("datetime") or "") if times else None


def _date(text: str) -> datetime.date | None:
    match = _YEAR_FIRST.match(text.strip())
    try:
        return datetime.date(int(match[1]), int(match[2]), int(match[3])) if match else None
    except ValueError:
        return None
