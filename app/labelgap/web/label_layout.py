"""Lay out a label's sections for its page: headings, paragraphs, lists and tables, with places marked."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from labelgap.core.label import Section, SectionKind
from labelgap.labels.formats.headings import HIGHLIGHTS
from labelgap.labels.formats.outline import in_highlights
from labelgap.labels.places import PATH_SEPARATOR, Place, heading_start

_BULLET = re.compile(r"(?:[•·▪●◦]|o(?= ))\s*")
# A footnote's mark on a line of its own, or a list's item that goes on in the next line.
_BROKEN_LINE = re.compile(r"(?m)^([*†‡§¶]|•.{60,}[a-z,](?=\n[a-z]{2}))\n")
_LONGEST_HEADING = 90
_LONGEST_GROUP_NAME = 60


class Mark(NamedTuple):
    place: Place
    # The id of its element, and the class that colours it.
    anchor: str
    style: str


class Piece(NamedTuple):
    text: str
    style: str | None = None
    anchor: str | None = None


@dataclass(frozen=True, slots=True)
class Block:
    kind: Literal["paragraph", "subheading", "list", "table"]
    # Each line's cells. Only a table's line has several.
    lines: list[list[list[Piece]]]


@dataclass(frozen=True, slots=True)
class LaidOutSection:
    number: int
    kind: SectionKind
    # The entry in the table of contents, if it begins a main section.
    opens: str | None
    # Each with its depth, from 0.
    headings: list[tuple[int, list[Piece]]]
    blocks: list[Block]


def lay_out(sections: Sequence[Section], marks: Sequence[Mark]) -> Iterator[LaidOutSection]:
    """Where marks overlap, the earlier in `marks` shows."""
    own = defaultdict[tuple[int, bool], list[Mark]](list)
    for mark in marks:
        own[mark.place[:2]].append(mark)
    for number, section in enumerate(sections):
        headings = list(_headings(section.title, heading_start(sections, number), own[number, False]))
        blocks = list(_blocks(section.text, own[number, True]))
        opens = _opens(sections, number)
        # SPL keeps each highlight inside its section, so nothing heads them all.
        if opens == HIGHLIGHTS and not section.title.startswith(HIGHLIGHTS):
            headings.insert(0, (0, [Piece(HIGHLIGHTS)]))
        yield LaidOutSection(number, section.kind, opens, headings, blocks)


def _opens(sections: Sequence[Section], number: int) -> str | None:
    def main(section: Section) -> str:
        return HIGHLIGHTS if in_highlights(section) else section.title.partition(PATH_SEPARATOR)[0]

    return None if number and main(sections[number - 1]) == main(sections[number]) else main(sections[number])


def _headings(title: str, first: int, marks: list[Mark]) -> Iterator[tuple[int, list[Piece]]]:
    start = 0
    for depth, part in enumerate(title.split(PATH_SEPARATOR)):
        if start >= first:
            yield depth, _pieces(title, start, start + len(part), marks)
        start += len(part) + len(PATH_SEPARATOR)


def _blocks(text: str, marks: list[Mark]) -> Iterator[Block]:
    # A space takes the place of the break, so that offsets hold.
    text = _BROKEN_LINE.sub(r"\1 ", text)
    lines = list(re.finditer(r"[^\n]+", text))
    kinds = _kinds([line[0] for line in lines])
    for kind, group in groupby(zip(kinds, lines, strict=True), key=lambda pair: pair[0]):
        yield Block(kind, [[_pieces(text, *cell, marks) for cell in _cells(line)] for _, line in group])


def _kinds(lines: list[str]) -> Iterator[Literal["paragraph", "subheading", "list", "table"]]:
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        # A body system's name between two rows belongs to their table.
        if "\t" in line or ("\t" in before and "\t" in after and _is_group_name(line)):
            yield "table"
        elif _BULLET.match(line):
            yield "list"
        else:
            heads = len(line) <= _LONGEST_HEADING and line[0].isupper() and line[-1].isalnum()
            yield "subheading" if heads and ": " not in line and after.endswith(".") else "paragraph"


def _is_group_name(line: str) -> bool:
    return len(line) <= _LONGEST_GROUP_NAME and not line.startswith("Table")


def _cells(line: re.Match[str]) -> Iterator[tuple[int, int]]:
    bullet = _BULLET.match(line[0])
    start = line.start() + (bullet.end() if bullet else 0)
    for cell in line.string[start : line.end()].split("\t"):
        yield start, start + len(cell)
        start += len(cell) + 1


def _pieces(text: str, start: int, end: int, marks: list[Mark]) -> list[Piece]:
    if not marks:
        return [Piece(text[start:end])]
    inside = [mark for mark in marks if mark.place.start < end and start < mark.place.end]
    edges = sorted({start, end, *(min(max(edge, start), end) for mark in inside for edge in mark.place[2:])})
    pieces = []
    for first, last in pairwise(edges):
        over = [mark for mark in inside if mark.place.start <= first < mark.place.end]
        anchor = next((mark.anchor for mark in over if mark.place.start == first), None)
        pieces.append(Piece(text[first:last], over[0].style if over else None, anchor))
    return pieces
