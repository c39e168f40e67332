"""Tells from an element's tag, class and id whether it is content, boilerplate, comments or hidden."""

import re
from enum import Enum, auto
from functools import lru_cache

from ahocorasick_rs import AhoCorasick

from labelgap.sources.extract.html_lines import Block


class Region(Enum):
    CONTENT = auto()
    # Menus, sharing buttons, captions, adverts, signatures: all that surrounds the text.
    BOILERPLATE = auto()
    # What readers wrote under an article or a product.
    COMMENTS = auto()
    HIDDEN = auto()


# Plain names, because `Region.CONTENT` is measurably slower in the loops over lines.
CONTENT, BOILERPLATE, COMMENTS, HIDDEN = Region

_BOILERPLATE_TAGS = frozenset({"aside", "dialog", "figcaption", "footer", "menu", "nav"})
_BOILERPLATE_ROLES = frozenset(
    {"alertdialog", "banner", "complementary", "contentinfo", "dialog", "navigation"}
)
# These count inside a word of a class or id too: "leftsidebar".
_BOILERPLATE_STEMS = AhoCorasick(
    """sidebar footer breadcrumb newsletter subscri advert sponsor cookie related recommend popular trending
    caption byline signature copyright disclaimer pagina social sharing outbrain taboola toolbar popup
    signup gallery slideshow userinfo postprofile masthead navbar""".split()  # noqa: SIM905
)
_BOILERPLATE_WORDS = frozenset(
    """nav navigation menu share promo ad ads banner modal consent login tags meta credit credits bio author
    sig respond teaser toc dropdown tooltip""".split()  # noqa: SIM905
)
_COMMENT_STEM = re.compile(r"comment(?!ar(?:y|ies))")
_COMMENT_WORDS = frozenset({"answers", "disqus", "replies", "reviews"})
_BOILERPLATE_PHRASES = ("comment form", "read more", "right rail", "screen reader", "sign up", "sr only")
# Classes that describe the page or list its topics: "has-sidebar", "tag-social-anxiety".
_DESCRIBING_STARTS = ("category ", "comment author ", "format ", "is ", "tag ", "topic ")
_DESCRIBING_WORDS = frozenset({"anxiety", "embed", "has", "no", "with"})
_WORD_BREAK = re.compile(r"[-_\d]+|(?<=[a-z])(?=[A-Z])")
_HIDDEN = re.compile(r"display: ?none")


def region_of(block: Block) -> Region:
    if block.tag in _BOILERPLATE_TAGS:
        return BOILERPLATE
    if not (attributes := block.node.attributes):
        return CONTENT
    if attributes.get("role") in _BOILERPLATE_ROLES:
        return BOILERPLATE
    regions = _regions_of_names(f"{attributes.get('class') or ''} {attributes.get('id') or ''}"[:1_000])
    # The classes of a post say how it is laid out: "messageSidebarLeft".
    if BOILERPLATE in regions and block.tag not in ("article", "main"):
        return BOILERPLATE
    if "hidden" in attributes or ((style := attributes.get("style")) and _HIDDEN.search(style)):
        return HIDDEN
    return COMMENTS if COMMENTS in regions else CONTENT


@lru_cache(maxsize=8192)
def _regions_of_names(names: str) -> tuple[Region, ...]:
    return tuple(map(_region_of_name, names.split()))


@lru_cache(maxsize=8192)
def _region_of_name(name: str) -> Region:
    phrase = _WORD_BREAK.sub(" ", name[:100]).lower()
    words = phrase.split()
    if phrase.startswith(_DESCRIBING_STARTS) or not _DESCRIBING_WORDS.isdisjoint(words):
        return CONTENT
    if (
        not _BOILERPLATE_WORDS.isdisjoint(words)
        or phrase.startswith(_BOILERPLATE_PHRASES)
        or _BOILERPLATE_STEMS.find_matches_as_indexes(phrase)
    ):
        return BOILERPLATE
    return COMMENTS if _COMMENT_STEM.search(phrase) or not _COMMENT_WORDS.isdisjoint(words) else CONTENT
