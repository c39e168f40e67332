"""Finds a page's posts where a profile says that they are."""

import re

from selectolax.lexbor import LexborNode

from labelgap.sources.forums.markup import Parts, best, inside, one_line, remove, written_dates
from labelgap.sources.forums.profiles import Profile
from labelgap_dictionaries.tables import values

_NUMBER = re.compile(r"\d{1,18}")


def posts_by_profile(page: LexborNode, profile: Profile) -> list[Parts]:
    found = []
    # Last first, so that a reply nested in a post can leave it before that is read.
    for post in reversed(inside(page, profile.post)):
        if (body := best(post, profile.body)) is not None:
            found.append(_parts(post, body, profile))
            post.decompose(recursive=False)
    return found[::-1]


def _parts(post: LexborNode, body: LexborNode, profile: Profile) -> Parts:
    remove(post, profile.drop)
    if body.mem_id != post.mem_id:
        # A quotation in the body has an author and a date of its own.
        body.decompose(recursive=False)
    author = post.attributes.get("data-author") or one_line(best(post, profile.author))
    dates = written_dates(best(post, profile.date))
    given = next(filter(None, map(post.attributes.get, values(profile.id))), "")
    numbers = _NUMBER.findall(given)
    anchor = given if given and not given.isdigit() else post.id or ""
    return Parts(body, author, dates, anchor, numbers[-1] if numbers else given)
