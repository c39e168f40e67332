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
_FURNITURE = re.compile(
    r"""sidebar|footer|breadcrumb|newsletter|subscri|advert|sponsor|cookie|related|recommend|popular|trending
    |caption|byline|signature|copyright|disclaimer|pagina|social(?![ ](?:media[ ]embed|anxiety|phobia))
    |sharing|outbrain|taboola|toolbar|popup|signup|gallery|slideshow|userinfo|postprofile|masthead|navbar
    |\b(?:nav|navigation|menu|share|promo|ads?|banner|modal|consent|login|tags|meta|credits?|bio|author|sig
      |respond|teaser|toc|dropdown|tooltip
      |right[ ]rail|sign[ ]up
      |read[ ]more|screen[ ]reader|sr[ ]only|comment[ ]form)\b""",
    re.VERBOSE,
)
_COMMENTS = re.compile(r"comment(?!ar(?:y|ies))|\b(?:replies|answers|reviews|disqus)\b")
# Classes that describe the page or list its topics: "has-sidebar", "tag-social-anxiety".
_DESCRIPTIVE = re.compile(
    r"(?<!\S)(?:has|with|no|is|tag|category|topic|format|comment-author)[-_]\S*"
    r"|\S*-(?:with|has|no)-\S*"
)
_WORD_BREAK = re.compile(r"[-_\d]+|(?<=[a-z])(?=[A-Z])")
_HIDDEN = re.compile(r"display: ?none")


def role_of(block: Block) -> Role:
    attributes = block.node.attributes
    if block.tag in _FURNITURE_TAGS or attributes.get("role") in _FURNITURE_ROLES:
        return Role.FURNITURE
    role = _role_by_names(f"{attributes.get('class') or ''} {attributes.get('id') or ''}"[:400])
    if role is not Role.FURNITURE and (
        "hidden" in attributes or _HIDDEN.search(attributes.get("style") or "")
    ):
        return Role.HIDDEN
    # The classes of a post say how it is laid out: "messageSidebarLeft".
    return Role.CONTENT if role is Role.FURNITURE and block.tag in ("article", "main") else role


@lru_cache(maxsize=4096)
def _role_by_names(names: str) -> Role:
    words = _WORD_BREAK.sub(" ", _DESCRIPTIVE.sub("", names)).lower()
    if _FURNITURE.search(words):
        return Role.FURNITURE
    return Role.COMMENTS if _COMMENTS.search(words) else Role.CONTENT
