"""Small steps on a page's elements, shared by profiles and by the search for repeated structure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from labelgap.sources.extract.html_lines import block_text
from labelgap.sources.forums.posts import NAME
from labelgap.sources.forums.profiles import common_markup

# Commas between selectors, not those inside brackets.
_NEXT_SELECTOR = re.compile(r",(?![^()\[\]]*[)\]])")
_DATE_ATTRIBUTES = ("datetime", "data-time", "data-timestamp", "content", "title")


@dataclass(frozen=True, slots=True)
class PostMarkup:
    """Where one post is on its page, and what is written around it."""

    body: LexborNode
    author: str
    # The ways in which its date is given, the most exact first.
    dates: tuple[str, ...]
    anchor: str = ""
    id: str = ""


def first_match(root: LexborNode, selectors: str) -> LexborNode | None:
    """A match of the first selector that has one."""
    found = (root.css_first(selector) for selector in _NEXT_SELECTOR.split(selectors) if selector.strip())
    return next((node for node in found if node is not None), None)


def select(root: LexborNode, selector: str) -> list[LexborNode]:
    """Each match below the root, once."""
    found = {node.mem_id: node for node in root.css(selector)} if selector else {}
    found.pop(root.mem_id, None)
    return list(found.values())


def remove(root: LexborNode, selector: str) -> None:
    for node in reversed(select(root, selector)):
        node.decompose(recursive=False)


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    while (parent := node.parent) is not None and parent.is_element_node:
        yield (node := parent)


def one_line(node: LexborNode | None) -> str:
    return "" if node is None else " ".join(node.text(separator=" ").split())


def class_and_id(node: LexborNode) -> str:
    """What the page's maker called an element."""
    attributes = node.attributes
    return " ".join(attributes.get(name) or "" for name in ("class", "id", "itemprop")).lower()


def written_dates(node: LexborNode | None) -> tuple[str, ...]:
    if node is None:
        return ()
    marked = node.css_first("[datetime]") or node
    return (*filter(None, map(marked.attributes.get, _DATE_ATTRIBUTES)), one_line(node))


def post_text(body: LexborNode, *, quotes: bool = False) -> str:
    """A post's text without quotations, signature and members' names. They are taken out of the tree."""
    markup = common_markup()
    remove(body, markup["trimmings"])
    if not quotes:
        for quote in reversed(select(body, markup["quotes"])):
            # The words on either side of a quotation must not run together.
            if quote.tag != "q":
                quote.insert_before(body.parser.create_node("br"))
            quote.decompose(recursive=False)
    for mention in reversed(select(body, markup["mentions"])):
        mention.replace_with(NAME)
    return block_text(body)
