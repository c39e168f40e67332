"""Parses HTML from strangers, within the limits."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser

from app.core.errors import LimitExceeded
from app.core.limits import HTML_DEPTH, MB, PAGE_BYTES

_TAG = re.compile(r"<(/?)([a-z][^\s/<>]*+)")
_VOID = frozenset(
    [
        "area",
        "base",
        "br",
        "col",
        "embed",
        "hr",
        "img",
        "input",
        "link",
        "meta",
        "param",
        "path",
        "source",
        "track",
        "use",
        "wbr",
    ]
)
# A start tag also ends these elements, whose end tags are optional.
_ENDS = {
    "p": {"p"},
    "li": {"li", "p"},
    "dd": {"dd", "dt", "p"},
    "dt": {"dd", "dt", "p"},
    "td": {"td", "th", "p"},
    "th": {"td", "th", "p"},
    "tr": {"tr", "td", "th", "p"},
    "option": {"option"},
}


def parse_html(html: str | bytes, limit: int = PAGE_BYTES) -> LexborHTMLParser:
    """The tree of a page. Bytes are read in the encoding that they declare, or else as UTF-8."""
    if len(html) > limit:
        raise LimitExceeded(f"The page is larger than the limit of {limit // MB} MB.")
    markup = html if isinstance(html, str) else html.replace(b"\0", b"").decode("latin-1")
    if markup.count("<") > 2 * HTML_DEPTH and _too_deep(markup):
        raise LimitExceeded(f"The page nests its elements deeper than the limit of {HTML_DEPTH:,}.")
    return LexborHTMLParser(html, encoding=True)


def _too_deep(markup: str) -> bool:
    """Estimated from the tags, because the parser's time grows with the square of the depth."""
    stack: list[str] = []
    opened: Counter[str] = Counter()
    for match in _TAG.finditer(markup.lower()):
        closing, tag = match.groups()
        if closing:
            remaining = opened[tag] - 1
            while opened[tag] > remaining >= 0:
                opened[stack.pop()] -= 1
        elif tag not in _VOID:
            while stack and stack[-1] in _ENDS.get(tag, ()):
                opened[stack.pop()] -= 1
            stack.append(tag)
            opened[tag] += 1
            if len(stack) > HTML_DEPTH:
                return True
    return False
