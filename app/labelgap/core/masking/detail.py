"""A stretch of text that identifies a person."""

from typing import Literal, NamedTuple

DetailKind = Literal["name", "date", "id", "address", "email"]


class Detail(NamedTuple):
    start: int
    end: int
    kind: DetailKind
