"""A detail is a span of text that identifies a person."""

from collections.abc import Callable
from typing import Literal, NamedTuple

DetailKind = Literal["name", "date", "id", "address", "email"]


class Detail(NamedTuple):
    start: int
    end: int
    kind: DetailKind


def merged(details: list[Detail]) -> list[Detail]:
    """Sorts them, and joins those that overlap and the neighbouring words of a name."""
    joined: list[Detail] = []
    for detail in sorted(details):
        if joined and detail.start < joined[-1].end + 2 * (detail.kind == joined[-1].kind == "name"):
            joined[-1] = joined[-1]._replace(end=max(detail.end, joined[-1].end))
        else:
            joined.append(detail)
    return joined


def replaced(text: str, details: list[Detail], cover: Callable[[Detail], str]) -> str:
    """The text with `cover(detail)` in place of each detail. They must be sorted."""
    parts, place = [], 0
    for detail in details:
        parts += [text[place : detail.start], cover(detail)]
        place = detail.end
    return "".join([*parts, text[place:]])
