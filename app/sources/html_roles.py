"""What an element's tag, class and id say it is for."""

import re
from enum import Enum, auto
from functools import lru_cache

from app.sources.html_lines import Block


class Role(Enum):
    CONTENT = auto()
    # Menus, sharing buttons, captions, adverts, signatures: all that surrounds the text.
    FURNITURE = auto()
    # What readers wrote under an article or a product.
    COMMENTS = auto()
    HIDDEN = auto()


_FURNITURE_TAGS = frozenset({"aside", "dialog", "figcaption", "footer", "menu", "nav"})
_FURNITURE_ROLES = frozenset(
    {"alertdialog", "banner", "complementary", "contentinfo", "dialog", "navigation"}
)
# These are matched against each word of a class or id. Most match inside a word too: "leftsidebar".
_FURNITURE = re.compile(
    r"""sidebar|footer|breadcrumb|newsletter|subscri|advert|sponsor|cookie|related|recommend|popular|trending
    |caption|byline|signature|copyright|disclaimer|pagina|social|sharing|outbrain|taboola|toolbar|popup
    |signup|gallery|slideshow|userinfo|postprofile|masthead|navbar
    |^(?:nav|navigation|menu|share|promo|ads?|banner|modal|consent|login|tags|meta|credits?|bio|author|sig
      |respond|teaser|toc|dropdown|tooltip)$""",
    re.VERBOSE,
)
_COMMENTS = re.compile(r"comment(?!ar(?:y|ies))|^(?:replies|answers|reviews|disqus)$")
_FURNITURE_PHRASES = ("comment form", "read more", "right rail", "screen reader", "sign up", "sr only")
# Classes that describe the page or list its topics: "has-sidebar", "tag-social-anxiety".
_DESCRIBING_STARTS = ("category ", "comment author ", "format ", "is ", "tag ", "topic ")
_DESCRIBING_WORDS = frozenset({"anxiety", "embed", "has", "no", "with"})
_WORD_BREAK = re.compile(r"[-_\d]+|(?<=[a-z])(?=[A-Z])")
_HIDDEN = re.compile(r"display: ?none")


def role_of(block: Block) -> Role:
    attributes = block.node.attributes
    if block.tag in _FURNITURE_TAGS or attributes.get("role") in _FURNITURE_ROLES:
        return Role.FURNITURE
    if not attributes:
        return Role.CONTENT
    roles = _roles_of_names(f"{attributes.get('class') or ''} {attributes.get('id') or ''}"[:1_000])
    # The classes of a post say how it is laid out: "messageSidebarLeft".
    if Role.FURNITURE in roles and block.tag not in ("article", "main"):
        return Role.FURNITURE
    if "hidden" in attributes or _HIDDEN.search(attributes.get("style") or ""):
        return Role.HIDDEN
    return Role.COMMENTS if Role.COMMENTS in roles else Role.CONTENT


@lru_cache(maxsize=8192)
def _roles_of_names(names: str) -> tuple[Role, ...]:
    return tuple(map(_role_of_name, names.split()))


@lru_cache(maxsize=8192)
def _role_of_name(name: str) -> Role:
    phrase = _WORD_BREAK.sub(" ", name[:100]).lower()
    words = phrase.split()
    if phrase.startswith(_DESCRIBING_STARTS) or not _DESCRIBING_WORDS.isdisjoint(words):
        return Role.CONTENT
    roles = list(map(_role_of_word, words))
    if Role.FURNITURE in roles or phrase.startswith(_FURNITURE_PHRASES):
        return Role.FURNITURE
    return Role.COMMENTS if Role.COMMENTS in roles else Role.CONTENT


@lru_cache(maxsize=8192)
def _role_of_word(word: str) -> Role:
    if _FURNITURE.search(word):
        return Role.FURNITURE
    return Role.COMMENTS if _COMMENTS.search(word) else Role.CONTENT
