"""Parses untrusted HTML, and refuses a page that would take too much time or memory."""

import re
from collections import Counter
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from labelgap.core.errors import LimitExceeded
from labelgap.core.limits import HTML_ATTRIBUTES, HTML_DEPTH, HTML_TAGS, MB, PAGE_BYTES

# Any tag but those that cannot pile up: they hold nothing, or the next one ends them.
_NESTING_TAG = re.compile(
    rb"<(/?)(?!(?:a|br|col|hr|img|input|li|link|meta|option|p|path|source|td|th|tr|use|wbr)[\s/>])"
    rb"([a-z][^\s/<>]*+)"
)
# The first test only saves time, by passing over the commonest tags.
_TROUBLESOME_TAG = re.compile(
    rb"""<(?!/?+(?:[adhlmop]|span|im|ul))(?:
        # The parser reopens every unclosed one of these in each later paragraph, so 35 KB can fill 1 GB.
        (/?+)(?i:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])
        # XHTML may close these in their start tag. HTML would take the rest of the page as their text.
      | (?:iframe|script|style|textarea|title)\b[^<>]*+(?<=/)>
    )""",
    re.VERBOSE,
)
_REPLACEMENTS = {b"": b"<span", b"/": b"</span", None: b""}
_ATTRIBUTES = re.compile(rb"""(?=[A-Za-z])(?:(?:[^\s>"']|"[^"]*+"|'[^']*+')++\s++){%d}""" % HTML_ATTRIBUTES)


def parse_html(html: str | bytes) -> LexborHTMLParser:
    """The tree of a page, with bold, italics and the like as plain spans.

    Bytes are read in the encoding that they declare, or else as UTF-8.
    """
    if len(html) > PAGE_BYTES:
        raise LimitExceeded(f"The page is larger than the limit of {PAGE_BYTES // MB} MB.")
    # The parser wants bytes anyway, and they are searched faster than text with wide characters.
    markup = html.encode(errors="ignore") if isinstance(html, str) else html
    _check_limits(markup.replace(b"\0", b""))
    markup = _TROUBLESOME_TAG.sub(lambda tag: _REPLACEMENTS[tag[1]], markup)
    # With scripting, <noscript> is plain text, so a broken tag in it cannot swallow the rest of the page.
    return LexborHTMLParser(markup, encoding=isinstance(html, bytes), scripting=True)


def _check_limits(markup: bytes) -> None:
    """Runs before the parser, whose time grows with the square of the depth and of a tag's attributes."""
    tags = markup.count(b"<")
    if tags > HTML_DEPTH and _too_deep(markup):
        raise LimitExceeded(f"The page nests its elements deeper than the limit of {HTML_DEPTH:,}.")
    if tags > HTML_TAGS:
        raise LimitExceeded(f"The page has more tags than the limit of {HTML_TAGS:,}.")
    if any(map(_ATTRIBUTES.match, _long_tags(markup))):
        raise LimitExceeded(f"A tag of the page has more attributes than the limit of {HTML_ATTRIBUTES:,}.")


def _long_tags(markup: bytes) -> Iterator[bytes]:
    """The bytes after each "<" that is far from the next. Only there can too many attributes fit."""
    start = markup.find(b"<")
    while start >= 0:
        last = markup.rfind(b"<", start + 1, start + 2 * HTML_ATTRIBUTES)
        if last < 0:
            last = markup.find(b"<", start + 1)
            yield markup[start + 1 : last if last >= 0 else None]
        start = last


def _too_deep(markup: bytes) -> bool:
    """The depth is taken to be the number of tags left open."""
    depth = 0
    opened: Counter[bytes] = Counter()
    for match in _NESTING_TAG.finditer(markup.lower()):
        closing, tag = match.groups()
        step = -min(opened[tag], 1) if closing else 1
        opened[tag] += step
        depth += step
        if depth > HTML_DEPTH:
            return True
    return False
