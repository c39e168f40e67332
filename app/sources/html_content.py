"""Chooses the lines of a page that are its content.

Each line has a worth: prose counts for it, links and scraps against. The content is the element whose
lines are worth the most together, with the elements that are built like it (the other posts of a thread).
"""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from app.sources.html_lines import Block, Layout, Line
from app.sources.html_roles import Role, role_of

# An element with this share of the page's prose is a wrapper, whatever its class says.
_WRAPPER_SHARE = 0.6
# A line earns only what it has beyond this length, so labels, dates and buttons earn nothing.
_SCRAP_CHARACTERS = 30
_LINK_COST = 0.5
_FURNITURE_COST = 0.2
# A larger element must add this much to be preferred, as it also brings the clutter around the text.
_TIGHTNESS = 0.9
_DIGITS = re.compile(r"\d+")
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})


def content_lines(layout: Layout, comments: bool) -> list[str]:
    """The lines of the article or thread, then those of its readers' comments if they are wanted."""
    if not layout.lines:
        return []
    page = _Page(layout)
    kept = page.content()
    if comments:
        kept |= page.comments()
    return [layout.lines[place].text for place in sorted(kept)]


class _Page:
    def __init__(self, layout: Layout) -> None:
        self.lines, self.blocks = layout.lines, layout.blocks
        self.prose = _running_total(map(_prose, self.lines))
        self.listed = set(self.list_items())
        self.roles = self.line_roles()

    def line_roles(self) -> list[Role]:
        roles = [Role.CONTENT] * len(self.lines)
        named = [(block, role) for block in self.blocks[1:] if (role := role_of(block)) is not Role.CONTENT]
        for block, role in named:
            if role is Role.COMMENTS and _sum(self.prose, block) < 0.98 * self.prose[-1]:
                roles[block.start : block.end] = [role] * (block.end - block.start)
        own = _running_total(_prose(x) * (r is Role.CONTENT) for x, r in zip(self.lines, roles, strict=True))
        for block, role in named:
            if role is Role.FURNITURE and not self.is_wrapper(block, own):
                roles[block.start : block.end] = [role] * (block.end - block.start)
        return roles

    def is_wrapper(self, block: Block, own: list[float]) -> bool:
        """`own` is the running total of the prose outside comments."""
        if _sum(self.prose, block) > _WRAPPER_SHARE * self.prose[-1]:
            return True
        return _sum(own, block) > max(_WRAPPER_SHARE * own[-1], 500)

    def list_items(self) -> Iterator[int]:
        """The lines of lists and tables that belong to the text: side effects are short, and often links."""
        for block in self.blocks:
            if block.tag in ("ul", "ol", "table") and block.end - block.start < 500:
                lines = self.lines[block.start : block.end]
                size = sum(len(line.text) for line in lines)
                mostly_text = sum(line.linked for line in lines) < 0.6 * size
                if size < 40 * len(lines) and (self.is_introduced(block) or (mostly_text and block.tag != "table")):
                    yield from range(block.start, block.end)

    def is_introduced(self, block: Block) -> bool:
        before = self.lines[block.start - 1]
        return block.start > 0 and bool(_INTRODUCTION.search(before.text[-80:])) and not _is_link(before)

    def worth(self, place: int) -> float:
        line, role = self.lines[place], self.roles[place]
        if role is not Role.CONTENT:
            return -_FURNITURE_COST * len(line.text) if role is Role.FURNITURE else 0
        if place in self.listed:
            return len(line.text) / 4
        if _is_link(line):
            return -_LINK_COST * len(line.text)
        if "\t" in line.text:
            return len(line.text) / 2
        return max(len(line.text) - line.linked - _SCRAP_CHARACTERS, -10)

    def content(self) -> set[int]:
        worth = _running_total(map(self.worth, range(len(self.lines))))
        most = max(_sum(worth, block) for block in self.blocks)
        if most <= 0:
            return set(self.readable(self.blocks[0]))
        good = [block for block in self.blocks if _sum(worth, block) >= _TIGHTNESS * most]
        best = min(good, key=lambda block: block.end - block.start)
        return {place for block in self.with_its_like(best) for place in self.readable(block)}

    def with_its_like(self, best: Block) -> list[Block]:
        """One long post can outweigh the rest of its thread, but the other posts share its markup."""
        inner = [b for b in self.blocks if best.start <= b.start and b.end <= best.end]
        most = _sum(self.prose, best)
        markups = {_markup(block) for block in inner if _sum(self.prose, block) >= 0.9 * most} - {None}
        tags = {markup[0] for markup in markups if markup}
        outer = (b for b in self.blocks if b.tag in tags and (b.end <= best.start or b.start >= best.end))
        return [best, *(b for b in outer if _sum(self.prose, b) and _markup(b) in markups)]

    def readable(self, block: Block) -> Iterator[int]:
        for place in range(block.start, block.end):
            if self.roles[place] is Role.CONTENT and (place in self.listed or not _is_link(self.lines[place])):
                yield place

    def comments(self) -> set[int]:
        places = (place for place, role in enumerate(self.roles) if role is Role.COMMENTS)
        return {place for place in places if place in self.listed or _is_sentence(self.lines[place])}


_INTRODUCTION = re.compile(r"(?:\S+ ){3}\S+:$|(?:effects|reactions|symptoms|common|rare|serious):?$", re.IGNORECASE)


def _markup(block: Block) -> tuple[str, str, str] | None:
    """An element's tag and names, with its parent's. None if it has no names to know it by."""
    parent = block.node.parent
    names = block.node.attrs.get("class") or block.node.attrs.get("id")
    if not names or parent is None:
        return None
    return block.tag, _DIGITS.sub("", names), _DIGITS.sub("", (parent.attrs.get("class") or "").partition(" ")[0])


def _is_link(line: Line) -> bool:
    return line.linked > 0.7 * len(line.text)


def _is_sentence(line: Line) -> bool:
    return not _is_link(line) and (len(line.text) > _SCRAP_CHARACTERS or line.text[-1] in ".!?")


def _prose(line: Line) -> float:
    return max(0, len(line.text) - line.linked - _SCRAP_CHARACTERS)


def _running_total(values: Iterable[float]) -> list[float]:
    return list(accumulate(values, initial=0))


def _sum(running_total: list[float], block: Block) -> float:
    return running_total[block.end] - running_total[block.start]
