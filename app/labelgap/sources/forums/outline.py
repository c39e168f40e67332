"""Measures each element of a page for `by_structure`: its prose, its links, and any date or author."""

import re
from collections import Counter
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from labelgap.sources.forums.dates import holds_date, is_not_posting_date
from labelgap.sources.forums.markup import class_and_id, one_line

MEMBER_LINK = re.compile(
    r"profil|member|membre|mitglied|[/?&;](?:u|users?|user_?info|author|people|persons?)[/=.-]", re.I
)

_AUTHOR = re.compile(
    r"author|user[-_]?name|nick|poster|creator|member[-_]?name|(?<![a-z])(?:user|name)(?![\w-])"
)
_NOT_A_NAME = re.compile(r"profil|message|posts|follow", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_REPEATS = 3
_DATE_CHARACTERS = 70
_NAME_CHARACTERS = 40


@dataclass(slots=True, eq=False)
class PageElement:
    node: LexborNode
    parent: "PageElement | None"
    # It and its descendants are `elements[start:end]`.
    start: int
    end: int = 0
    in_link: bool = False
    in_quote: bool = False
    # Characters below it, outside links and inside them.
    prose: int = 0
    linked: int = 0
    # How much of the prose is the forum's own: dates, and labels that come again and again.
    boilerplate: int = 0
    # Its own text, if that gives a date.
    date: str | None = None
    is_author: bool = False


def outline(root: LexborNode, quotes: set[int]) -> list[PageElement]:
    """The elements under `root` in the page's order. `quotes` are the `mem_id`s of those that quote."""
    by_id: dict[int, PageElement] = {}
    for node in root.traverse():
        if node.is_element_node:
            parent = by_id.get(node.parent.mem_id) if node.parent else None
            element = by_id[node.mem_id] = PageElement(node, parent, len(by_id), len(by_id) + 1)
            element.in_link = (node.tag == "a" and "href" in node.attrs) or bool(parent and parent.in_link)
            element.in_quote = node.mem_id in quotes or bool(parent and parent.in_quote)
    elements = list(by_id.values())
    texts = [_own_text(element.node) for element in elements]
    labels = Counter(_DIGITS.sub("", text) for e, text in zip(elements, texts, strict=True) if not e.in_quote)
    for element, text in zip(reversed(elements), reversed(texts), strict=True):
        _measure(element, text)
        if element.date or (labels[_DIGITS.sub("", text)] >= _REPEATS and not element.in_link):
            element.boilerplate += len(text)
        if parent := element.parent:
            parent.end = max(parent.end, element.end)
            parent.prose += element.prose
            parent.boilerplate += element.boilerplate
            parent.linked += element.linked
    return elements


def _own_text(node: LexborNode) -> str:
    return "" if node.tag == "noscript" else " ".join(node.text(deep=False, separator=" ").split())


def _measure(element: PageElement, own: str) -> None:
    node = element.node
    if element.in_link:
        element.linked += len(own)
    else:
        element.prose += len(own)
    if element.in_quote:
        return
    if node.tag == "time" or (4 < len(own) <= _DATE_CHARACTERS and holds_date(own)):
        element.date = None if _is_another_date(element, own) else own
    elif 1 < element.prose + element.linked <= _NAME_CHARACTERS and not _NOT_A_NAME.search(own):
        link = node.attributes.get("href") or ""
        element.is_author = bool(MEMBER_LINK.search(link) or _AUTHOR.search(class_and_id(node)))


def _is_another_date(element: PageElement, own: str) -> bool:
    """Whether words such as "Joined" or "Edited" stand in the element, or just before it."""
    before = element.node.prev
    if before is not None and not before.text().strip():
        before = before.prev
    label = _DIGITS.split(one_line(before)[-20:])[-1]
    return is_not_posting_date(f"{label} {own}")
