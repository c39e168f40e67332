"""Finds the posts of a forum without a profile: repeated elements that hold prose and have a date nearby.

Elements are grouped by their class, and the group with the best score is taken as the posts' texts. A post's
frame is the largest element around its text that holds no other post. Its marks are the elements in that
frame which give a date or an author.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from selectolax.lexbor import LexborNode

from labelgap.sources.forums.markup import PostMarkup, class_and_id, one_line, remove, select, written_dates
from labelgap.sources.forums.outline import PageElement, outline
from labelgap.sources.forums.profiles import common_markup

_HOLDERS = frozenset({"article", "blockquote", "dd", "div", "li", "p", "section", "span", "td"})
_TEXT_NAME = re.compile(r"text|body|content|message|msg")
_POST_NAME = re.compile(r"post|message|msg|reply|comment|topic|thread|question")
_DIGITS = re.compile(r"\d+")
_GROUPS_TRIED = 40
# The share of a group's elements that must have a date, and the share that counts as most.
_DATED = 0.6
_MOSTLY = 0.5
# Multiplies the score of a group whose elements hold a date or an author, and so more than the text.
_WRAPPER = 0.6
_NAMED_AS_TEXT = 1.15
# Taken off the score for each such character, so that the smallest element around the text wins.
_BOILERPLATE_COST = 2
_LINK_COST = 0.3
# How many siblings before a post are searched for its date.
_HEADING_SIBLINGS = 3
_LEAST_OPENING = 40
# The posts must hold this share of all the prose on the page.
_LEAST_SHARE = 0.1
# Without a sign of a forum, more prose than this above the posts makes them comments on an article.
_LONGEST_LEAD = 600


@dataclass(frozen=True, slots=True)
class _Post:
    body: PageElement
    # The elements `start:end` belong to this post alone.
    start: int
    end: int


class PostFinder:
    """Takes the page's tree apart. With `in_forum`, the page is known to be a forum's, so weaker signs do."""

    def __init__(self, page: LexborNode, *, in_forum: bool) -> None:
        markup = common_markup()
        remove(page, f"{markup['surroundings']}, {markup['trimmings']}")
        self._in_forum = in_forum
        self._elements = outline(page, {node.mem_id for node in select(page, markup["quotes"])})
        self._dates = [element for element in self._elements if element.date is not None]
        self._authors = [element for element in self._elements if element.is_author]

    def posts(self) -> list[PostMarkup]:
        """The posts of the page, or none if nothing repeats as posts do."""
        groups = sorted(self._groups(), key=lambda group: -_prose(group))[:_GROUPS_TRIED]
        posts = max(map(self._with_frames, groups), key=self._score, default=[])
        if not self._score(posts) or not (self._in_forum or self._is_whole_page(posts)):
            return []
        posts = [*self._opening_post(posts[0]), *posts]
        if _prose([post.body for post in posts]) < _LEAST_SHARE * self._elements[0].prose:
            return []
        return [self._post_markup(post) for post in posts]

    def single_post(self) -> list[PostMarkup]:
        """The post of a thread without replies. Nothing repeats, so it needs a class such as "post"."""
        named = (e for e in self._elements if _POST_NAME.search(class_and_id(e.node)) and e.prose > e.linked)
        frames = [e for e in named if _within(self._dates, e) and _within(self._authors, e)]
        if not frames or any(frame.end <= frames[-1].start for frame in frames):
            return []
        bodies = (self._plain_text(frame.start, frame.end, 1) for frame in reversed(frames))
        found = [(b, f) for b, f in zip(bodies, reversed(frames), strict=True) if b]
        return [self._post_markup(_Post(body, frame.start, frame.end)) for body, frame in found[:1]]

    def _groups(self) -> Iterator[list[PageElement]]:
        groups = defaultdict(list)
        for element in self._elements:
            if element.node.tag in _HOLDERS and element.prose and not element.in_quote:
                for signature in _signatures(element):
                    groups[signature].append(element)
        for group in groups.values():
            innermost = [one for one, after in pairwise(group) if after.start >= one.end] + group[-1:]
            if len(innermost) > 1 and _prose(innermost) > sum(element.linked for element in innermost):
                yield innermost
                # In a table, the cells of a post's heading look like those of its text.
                undated = [element for element in innermost if not _within(self._dates, element)]
                if 1 < len(undated) < len(innermost):
                    yield undated

    def _with_frames(self, group: list[PageElement]) -> list[_Post]:
        """A post for each element that has a date in its frame. Empty unless most have one."""
        limits = zip([None, *group], group, [*group[1:], None], strict=False)
        frames = [_frame(member, before, after) for before, member, after in limits]
        posts = [_Post(member, frame.start, frame.end) for member, frame in zip(group, frames, strict=True)]
        if not self._share(self._dates, posts) >= _DATED:
            # Tables give a post's heading a row of its own.
            ends = [0, *(post.end for post in posts)]
            starts = (self._heading_start(frame, end) for frame, end in zip(frames, ends, strict=False))
            posts = [_Post(post.body, start, post.end) for post, start in zip(posts, starts, strict=True)]
        dated = [post for post in posts if _within(self._dates, post)]
        return dated if len(dated) >= max(2, _DATED * len(posts)) else []

    def _heading_start(self, frame: PageElement, limit: int) -> int:
        siblings = (e for e in reversed(self._elements[limit : frame.start]) if e.parent is frame.parent)
        start = frame.start
        for _, sibling in zip(range(_HEADING_SIBLINGS), siblings, strict=False):
            start = sibling.start
            if _within(self._dates, sibling):
                break
        return start

    def _score(self, posts: list[_Post]) -> float:
        bodies = [post.body for post in posts]
        if not posts or self._are_teasers(posts):
            return 0
        score = max(
            1.0, sum(b.prose - _BOILERPLATE_COST * b.boilerplate - _LINK_COST * b.linked for b in bodies)
        )
        for marks in (self._dates, self._authors):
            score *= _WRAPPER if self._share(marks, bodies) > _MOSTLY else 1
        return score * (_NAMED_AS_TEXT if _TEXT_NAME.search(class_and_id(bodies[-1].node)) else 1)

    def _are_teasers(self, posts: list[_Post]) -> bool:
        """Whether these are rows of a list of threads or stories, each led by a different long link."""
        headlines = set()
        for post in posts:
            around = self._elements[post.start : post.body.end]
            links = [e for e in around if e.node.tag == "a" and e.linked > 20 and not e.is_author]
            texts = [one_line(link.node) for link in links if not _within(self._dates, link)]
            headlines.update([text.removeprefix("Re: ") for text in texts if "/" not in text][:1])
        return len(headlines) > max(1, _DATED * len(posts))

    def _is_whole_page(self, posts: list[_Post]) -> bool:
        """Whether the posts have authors and make up most of the page, unlike comments on an article."""
        above = (e for e in self._elements[: posts[0].start] if e.end <= posts[0].start)
        lead = sum(e.prose for e in above if e.parent and e.parent.end > posts[0].start)
        signed = len(posts) > 2 and self._share(self._authors, posts) > _MOSTLY
        is_most = 2 * _prose([post.body for post in posts]) > self._elements[0].prose
        return signed and is_most and lead < _LONGEST_LEAD

    def _opening_post(self, first: _Post) -> list[_Post]:
        """A first post that is laid out unlike the replies, between the headline and the first of them."""
        headline = next((e for e in reversed(self._elements[: first.start]) if e.node.tag == "h1"), None)
        body = headline and self._plain_text(headline.end, first.start, _LEAST_OPENING)
        if not (headline and body):
            return []
        frame = _frame(body, None, first.body)
        post = _Post(body, min(frame.start, headline.start), first.start)
        return [post] if _within(self._dates, post) or _within(self._authors, post) else []

    def _plain_text(self, start: int, end: int, least: int) -> PageElement | None:
        """Of `elements[start:end]`, the one with the most prose and no date or author."""
        fitting = (
            e
            for e in self._elements[start:end]
            if e.end <= end and e.node.tag in _HOLDERS and e.prose >= max(least, e.linked)
            if not (_within(self._dates, e) or _within(self._authors, e))
        )
        return max(fitting, key=lambda e: (e.prose, e.start), default=None)

    def _post_markup(self, post: _Post) -> PostMarkup:
        body = post.body
        date, author = (_own_mark(body, _within(marks, post)) for marks in (self._dates, self._authors))
        dates = (*written_dates(date.node), date.date or "") if date else ()
        if date and date.parent and date.parent.node.tag in ("a", "span", "time", "abbr"):
            dates = (*dates, *written_dates(date.parent.node))
        markup = PostMarkup(body.node, one_line(author.node) if author else "", dates, self._anchor(post))
        marks = [mark for mark in (date, author) if mark and body.start < mark.start < body.end]
        for mark in marks:
            mark.node.decompose(recursive=False)
        if marks:
            remove(body.node, common_markup()["controls"])
        return markup

    def _anchor(self, post: _Post) -> str:
        nodes = (element.node for element in self._elements[post.start : post.body.start + 1])
        names = (node.id or (node.tag == "a" and node.attributes.get("name")) or "" for node in nodes)
        return next(filter(_DIGITS.search, names), "")

    @staticmethod
    def _share(marks: list[PageElement], extents: Sequence[PageElement | _Post]) -> float:
        return sum(bool(_within(marks, extent)) for extent in extents) / len(extents)


def _signatures(element: PageElement) -> set[str]:
    """The names of an element's groups: the tags up to the nearest class or id, with each of its words."""
    path = ""
    current: PageElement | None = element
    while current and path.count("<") < 5:
        attributes = current.node.attributes
        names = f"{attributes.get('class') or ''} {attributes.get('id') or ''}"
        path += f"{current.node.tag}<"
        if names.strip():
            return {path + name for name in _DIGITS.sub("", names).split()}
        current = current.parent
    return {path}


def _frame(member: PageElement, before: PageElement | None, after: PageElement | None) -> PageElement:
    """The largest element around `member` that holds neither `before` nor `after`."""
    while (parent := member.parent) and parent.parent:
        if (before and parent.start <= before.start) or (after and parent.end > after.start):
            break
        member = parent
    return member


def _within(marks: list[PageElement], extent: PageElement | _Post) -> list[PageElement]:
    first, last = (bisect_left(marks, at, key=lambda e: e.start) for at in (extent.start, extent.end))
    return marks[first:last]


def _own_mark(body: PageElement, marks: list[PageElement]) -> PageElement | None:
    """The post's own date or author: the first mark outside its text if any, and the innermost there."""
    marks = [mark for mark in marks if not body.start < mark.start < body.end] or marks
    innermost = (one for one, after in pairwise(marks) if after.start >= one.end)
    return next(innermost, marks[-1] if marks else None)


def _prose(elements: Sequence[PageElement]) -> int:
    return sum(element.prose for element in elements)
