"""The title and the date that a page declares."""

import datetime
import re

from selectolax.lexbor import LexborHTMLParser

_DATE_NAMES = (
    "article:published_time",
    "datepublished",
    "citation_publication_date",
    "citation_date",
    "dc.date.issued",
    "dc.date",
    "pubdate",
    "date",
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)")
_LINKED_DATA_DATE = re.compile(r'"date(?:Published|Created)"\s*:\s*"([^"]{8,40})"')


def title_and_date(tree: LexborHTMLParser) -> tuple[str | None, datetime.date | None]:
    """A date counts only when its year comes first, as day and month could be swapped otherwise."""
    declared = _declared(tree)
    element = tree.css_first("title") or tree.css_first("h1")
    title = declared.get("citation_title") or declared.get("og:title") or (element.text() if element else "")
    dates = (_date(declared.get(name, "")) for name in _DATE_NAMES)
    return " ".join(title.split()) or None, next(filter(None, dates), None) or _date_in_body(tree)


def _declared(tree: LexborHTMLParser) -> dict[str, str]:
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
