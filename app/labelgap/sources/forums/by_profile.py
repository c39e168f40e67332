"""Finds a page's posts where a profile says that they are."""

import re

from selectolax.lexbor import LexborNode

from labelgap.sources.forums.markup import PostMarkup, first_match, one_line, remove, select, written_dates
from labelgap.sources.forums.profiles import ForumProfile
from labelgap_dictionaries.tables import values

_NUMBER = re.compile(r"\d{1,18}")


def posts_by_profile(page: LexborNode, profile: ForumProfile) -> list[PostMarkup]:
    found = []
    # Last first, so that a reply nested in a post can leave it before that is read.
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
