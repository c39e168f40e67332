"""Chooses the lines of a page that are its content.

Each line gets a score: prose adds to it, and links and boilerplate take away. The content is the element
whose lines score most, with the elements that have the same markup (the other posts of a thread).
"""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, compress

from labelgap.sources.extract.html_lines import Block, Line, PageLines
from labelgap.sources.extract.html_regions import BOILERPLATE, COMMENTS, CONTENT, HIDDEN, Region, region_of

# An element with this share of the page's prose wraps the content, whatever its class says.
_WRAPPER_SHARE = 0.6
_SHORTEST_ARTICLE = 500
# "Comments" that hold all the prose are the page itself.
_WHOLE_PAGE_SHARE = 0.98
# Only characters beyond this length count as prose, so labels, dates and buttons score nothing.
_LABEL_CHARACTERS = 30
_LINK_COST = 0.5
_BOILERPLATE_COST = 0.2
# The smallest element with this share of the best score wins, as larger ones bring clutter too.
_TIGHTNESS = 0.9
_INTRODUCTION = re.compile(
    r"(?:\S+ ){3}\S+:$|(?:effects|reactions|symptoms|common|rare|serious):?$", re.IGNORECASE
)
_ABOUT_HARM = re.compile(r"side.effect|adverse", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_LIST_TAGS = frozenset({"ol", "table", "ul"})
_LONGEST_LIST = 500
_ITEM_CHARACTERS = 40


def content_lines(layout: PageLines, comments: bool) -> list[str]:
    """The lines of the article or thread, then those of its readers' comments if they are wanted."""
    if not layout.lines:
        return []
    page = _ScoredPage(layout)
    kept = page.content().union(page.harm_lists())
    if comments and COMMENTS in page.regions:
        kept |= page.comments()
    return [layout.lines[place].text for place in sorted(kept)]


class _ScoredPage:
    """Lines are known by their index, or place. Running totals give any block's sum at once."""

    def __init__(self, layout: PageLines) -> None:
        self.lines, self.blocks = layout.lines, layout.blocks
        self.line_prose = list(map(_prose, self.lines))
        self.prose = _running_total(self.line_prose)
        self.links = list(map(_is_link, self.lines))
        self.lists = [b for b in self.blocks if b.tag in _LIST_TAGS and _length(b) < _LONGEST_LIST]
        self.listed = set(self.list_items())
        self.regions = self.line_regions()

    def line_regions(self) -> list[Region]:
        # Half of a page's blocks hold only links, which are dropped whatever their role unless listed.
        wanted = _running_total([not link or at in self.listed for at, link in enumerate(self.links)])
        blocks = [block for block in self.blocks[1:] if wanted[block.end] > wanted[block.start]]
        named = [(block, region) for block in blocks if (region := region_of(block)) is not CONTENT]
        comments = (b for b, region in named if region is COMMENTS and self.share(b) < _WHOLE_PAGE_SHARE)
        regions = [CONTENT] * len(self.lines)
        _mark(regions, comments, COMMENTS)
        own = self.prose
        if COMMENTS in regions:
            own = _running_total(p * (r is CONTENT) for p, r in zip(self.line_prose, regions, strict=True))
        boilerplate = (block for block, region in named if self.is_boilerplate(block, region))
        _mark(regions, (block for block in boilerplate if not self.is_wrapper(block, own)), BOILERPLATE)
        return regions

    def share(self, block: Block) -> float:
        return _sum(self.prose, block) / max(self.prose[-1], 1)

    def is_boilerplate(self, block: Block, region: Region) -> bool:
        """True of a hidden block too, unless it is about side effects: drug pages keep those in tabs."""
        if region is HIDDEN:
            opening = self.lines[max(block.start - 1, 0) : min(block.start + 2, block.end)]
            return not any(_ABOUT_HARM.search(line.text[:200]) for line in opening)
        return region is BOILERPLATE

    def is_wrapper(self, block: Block, own: list[float]) -> bool:
        """Whether the block holds most of the prose. `own` is the running total outside comments."""
        most = max(_WRAPPER_SHARE * own[-1], _SHORTEST_ARTICLE)
        return self.share(block) > _WRAPPER_SHARE or _sum(own, block) > most

    def list_items(self) -> Iterator[int]:
        """The lines of short lists and tables to keep: side effects are a word or two, and often links."""
        for block in self.lists:
            lines = self.lines[block.start : block.end]
            size = sum([len(line.text) for line in lines])
            plain = block.tag != "table" and sum([line.linked for line in lines]) < 0.6 * size
            if size < _ITEM_CHARACTERS * len(lines) and (plain or self.follows(block, _INTRODUCTION)):
                yield from range(block.start, block.end)

    def follows(self, block: Block, words: re.Pattern[str]) -> bool:
        before = self.lines[block.start - 1]
        return block.start > 0 and not _is_link(before) and bool(words.search(before.text[-200:]))

    def harm_lists(self) -> Iterator[int]:
        """The lines of each list of side effects, wherever it stands, and the line that introduces it."""
        for block in self.lists:
            if self.follows(block, _ABOUT_HARM) and (places := list(self.readable(block))):
                yield from (block.start - 1, *places)

    def score(self, place: int) -> float:
        line, region = self.lines[place], self.regions[place]
        if region is not CONTENT:
            return -_BOILERPLATE_COST * len(line.text) if region is BOILERPLATE else 0
        if place in self.listed:
            return len(line.text) / 4
        if self.links[place]:
            return -_LINK_COST * len(line.text)
        if "\t" in line.text:
            return len(line.text) / 2
        return max(len(line.text) - line.linked - _LABEL_CHARACTERS, -10)

    def content(self) -> set[int]:
        scores = _running_total(map(self.score, range(len(self.lines))))
        # One paragraph is seldom all the text, even if the short lines beside it score nothing.
        holders = [block for block in self.blocks if block.tag != "p" or _length(block) > 1]
        totals = [scores[block.end] - scores[block.start] for block in holders]
        most = max(totals)
        if most <= 0:
            return set(self.readable(self.blocks[0]))
        best = min(compress(holders, [total >= _TIGHTNESS * most for total in totals]), key=_length)
        return {place for block in self.with_similar_blocks(best) for place in self.readable(block)}

    def with_similar_blocks(self, best: Block) -> list[Block]:
        """The block and others with its markup, since one long post can outscore the rest of its thread."""
        inner = [b for b in self.blocks if best.start <= b.start and b.end <= best.end]
        most = _sum(self.prose, best)
        signatures = {_signature(block) for block in inner if _sum(self.prose, block) >= 0.9 * most} - {None}
        tags = {signature[0] for signature in signatures if signature}
        outer = (b for b in self.blocks if b.tag in tags and (b.end <= best.start or b.start >= best.end))
        return [best, *_outermost(b for b in outer if _sum(self.prose, b) and _signature(b) in signatures)]

    def readable(self, block: Block) -> Iterator[int]:
        for place in range(block.start, block.end):
            if self.regions[place] is CONTENT and (place in self.listed or not self.links[place]):
                yield place

    def comments(self) -> set[int]:
        places = (place for place, region in enumerate(self.regions) if region is COMMENTS)
        paragraphs = _outermost(block for block in self.blocks if block.tag == "p")
        written = self.listed.union(*(range(block.start, block.end) for block in paragraphs))
        return {place for place in places if _is_remark(self.lines[place], place in written)}


def _outermost(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks that are not inside another of them, which keeps the work linear on deep pages."""
    reached = 0
    for block in blocks:
        if block.start >= reached:
            reached = block.end
            yield block


def _mark(regions: list[Region], blocks: Iterable[Block], region: Region) -> None:
    for block in _outermost(blocks):
        regions[block.start : block.end] = [region] * (block.end - block.start)


def _signature(block: Block) -> tuple[str, str, str] | None:
    """An element's tag, its class or id, and its parent's class. None if it has no class or id."""
    parent = block.node.parent
    names = block.node.attrs.get("class") or block.node.attrs.get("id")
    if not names or parent is None:
        return None
    parent_class = (parent.attrs.get("class") or "").partition(" ")[0]
    return block.tag, _DIGITS.sub("", names), _DIGITS.sub("", parent_class)


def _is_link(line: Line) -> bool:
    return line.linked > 0.7 * len(line.text) and len(line.text) - line.linked < _LABEL_CHARACTERS


def _is_remark(line: Line, in_paragraph: bool) -> bool:
    """Whether a line among the comments is what a reader wrote, and not a name, date or button."""
    is_prose = in_paragraph or len(line.text) > _LABEL_CHARACTERS or line.text[-1] in ".!?"
    return is_prose and not _is_link(line)


def _prose(line: Line) -> float:
    return max(len(line.text) - line.linked - _LABEL_CHARACTERS, 0)


def _running_total(values: Iterable[float]) -> list[float]:
    return list(accumulate(values, initial=0))


def _sum(running_total: list[float], block: Block) -> float:
    return running_total[block.end] - running_total[block.start]


def _length(block: Block) -> int:
    return block.end - block.start
