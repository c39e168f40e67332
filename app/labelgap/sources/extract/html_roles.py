"""What an element's tag, class and id say it is for."""

import re
from enum import Enum, auto
from functools import lru_cache

from ahocorasick_rs import AhoCorasick

from labelgap.sources.extract.html_lines import Block


class Role(Enum):
    CONTENT = auto()
    # Menus, sharing buttons, captions, adverts, signatures: all that surrounds the text.
    FURNITURE = auto()
    # What readers wrote under an article or a product.
    COMMENTS = auto()
    HIDDEN = auto()


# Looking a member up on its class is slow enough to show.
CONTENT, FURNITURE, COMMENTS, HIDDEN = Role

_FURNITURE_TAGS = frozenset({"aside", "dialog", "figcaption", "footer", "menu", "nav"})
_FURNITURE_ROLES = frozenset(
    {"alertdialog", "banner", "complementary", "contentinfo", "dialog", "navigation"}
)
# These count inside a word of a class or id too: "leftsidebar".
_FURNITURE_STEMS = AhoCorasick(
    """sidebar footer breadcrumb newsletter subscri advert sponsor cookie related recommend popular trending
    caption byline signature copyright disclaimer pagina social sharing outbrain taboola toolbar popup
    signup gallery slideshow userinfo postprofile masthead navbar""".split()  # noqa: SIM905
)
_FURNITURE_WORDS = frozenset(
    """nav navigation menu share promo ad ads banner modal consent login tags meta credit credits bio author
    sig respond teaser toc dropdown tooltip""".split()  # noqa: SIM905
)
_COMMENT_STEM = re.compile(r"comment(?!ar(?:y|ies))")
_COMMENT_WORDS = frozenset({"answers", "disqus", "replies", "reviews"})
_FURNITURE_PHRASES = ("comment form", "read more", "right rail", "screen reader", "sign up", "sr only")
# Classes that describe the page or list its topics: "has-sidebar", "tag-social-anxiety".
_DESCRIBING_STARTS = ("category ", "comment author ", "format ", "is ", "tag ", "topic ")
_DESCRIBING_WORDS = frozenset({"anxiety", "embed", "has", "no", "with"})
_WORD_BREAK = re.compile(r"[-_\d]+|(?<=[a-z])(?=[A-Z])")
_HIDDEN = re.compile(r"display: ?none")


def role_of(block: Block) -> Role:
    if block.tag in _FURNITURE_TAGS:
        return FURNITURE
    if not (attributes := block.node.attributes):
        return CONTENT
    if attributes.get("role") in _FURNITURE_ROLES:
        return FURNITURE
    roles = _roles_of_names(f"{attributes.get('class') or ''} {attributes.get('id') or ''}"[:1_000])
    # The classes of a post say how it is laid out: "messageSidebarLeft".
    if FURNITURE in roles and block.tag not in ("article", "main"):
        return FURNITURE
    if "hidden" in attributes or ((style := attributes.get("style")) and _HIDDEN.search(style)):
        return HIDDEN
    return COMMENTS if COMMENTS in roles else CONTENT


@lru_cache(maxsize=8192)
def _roles_of_names(names: str) -> tuple[Role, ...]:
    return tuple(map(_role_of_name, names.split()))


@lru_cache(maxsize=8192)
def _role_of_name(name: str) -> Role:
    phrase = _WORD_BREAK.sub(" ", name[:100]).lower()
    words = phrase.split()
    if phrase.startswith(_DESCRIBING_STARTS) or not _DESCRIBING_WORDS.isdisjoint(words):
        return CONTENT
    if (
        not _FURNITURE_WORDS.isdisjoint(words)
        or phrase.startswith(_FURNITURE_PHRASES)
        or _FURNITURE_STEMS.find_matches_as_indexes(phrase)
    ):
        return FURNITURE
    return COMMENTS if _COMMENT_STEM.search(phrase) or not _COMMENT_WORDS.isdisjoint(words) else CONTENT
