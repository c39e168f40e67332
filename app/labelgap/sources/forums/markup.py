"""Reads a forum's markup with CSS selectors: the posts that a profile points to, and each post's parts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from labelgap.sources.extract.html_lines import block_text
from labelgap.sources.forums.posts import NAME
from labelgap.sources.forums.profiles import ForumProfile, common_markup
from labelgap_dictionaries.tables import values

# Commas between selectors, not those inside brackets.
_NEXT_SELECTOR = re.compile(r",(?![^()\[\]]*[)\]])")
_DATE_ATTRIBUTES = ("datetime", "data-time", "data-timestamp", "content", "title")
_NUMBER = re.compile(r"\d{1,18}")


@dataclass(frozen=True, slots=True)
class PostMarkup:
    """One post as found on its page: the element with its text, and its author and date as written."""

    body: LexborNode
    author: str
    # The ways in which its date is given, the most exact first.
    dates: tuple[str, ...]
    anchor: str = ""
    id: str = ""


def posts_by_profile(page: LexborNode, profile: ForumProfile) -> list[PostMarkup]:
    """The posts that the profile's selectors find. They are taken out of the page's tree."""
    found = []
    # Last first, so that a reply nested in a post is taken out before that post is read.
    for post in reversed(select(page, profile.post)):
        if (body := first_match(post, profile.body)) is not None:
            found.append(_post_markup(post, body, profile))
            post.decompose(recursive=False)
    return found[::-1]


def _post_markup(post: LexborNode, body: LexborNode, profile: ForumProfile) -> PostMarkup:
    remove(post, profile.drop)
    if body.mem_id != post.mem_id:
        # A quotation in the body has an author and a date of its own.
        body.decompose(recursive=False)
    author = post.attributes.get("data-author") or one_line(first_match(post, profile.author))
    dates = written_dates(first_match(post, profile.date))
    given = next(filter(None, map(post.attributes.get, values(profile.id))), "")
    numbers = _NUMBER.findall(given)
    anchor = given if given and not given.isdigit() else post.id or ""
    return PostMarkup(body, author, dates, anchor, numbers[-1] if numbers else given)


def first_match(root: LexborNode, selectors: str) -> LexborNode | None:
    """The first element that matches the first of these comma-separated selectors to match at all."""
    found = (root.css_first(selector) for selector in _NEXT_SELECTOR.split(selectors) if selector.strip())
    return next((node for node in found if node is not None), None)


def select(root: LexborNode, selector: str) -> list[LexborNode]:
    """The elements below `root` that match the selector, each once."""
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
    """An element's class, id and itemprop, in lower case."""
    attributes = node.attributes
    return " ".join(attributes.get(name) or "" for name in ("class", "id", "itemprop")).lower()


def written_dates(node: LexborNode | None) -> tuple[str, ...]:
    """The texts that may give an element's date: its attributes first, then what it shows."""
    if node is None:
        return ()
    marked = node.css_first("[datetime]") or node
    return (*filter(None, map(marked.attributes.get, _DATE_ATTRIBUTES)), one_line(node))


def post_text(body: LexborNode, *, quotes: bool = False) -> str:
    """A post's text without quotations, signature and members' names, which it deletes from the tree."""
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
