"""Take a long text in blocks. Plain lists of all its words and spans would be forty times its size."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

BLOCK_CHARACTERS = 100_000
_BLOCK = re.compile(rf"(?s).{{1,{BLOCK_CHARACTERS}}}\S*")


def blocks(text: str) -> Iterator[tuple[str, int]]:
    """Each block, with its place in the text. No word is cut."""
    return ((block[0], block.start()) for block in _BLOCK.finditer(text))


class PackedSpans(Sequence[tuple[int, int]]):
    """A list of spans in an eighth of the memory."""

    def __init__(self) -> None:
        self._starts, self._ends = array("q"), array("q")

    def extend(self, spans: Iterable[tuple[int, int]]) -> None:
        for start, end in spans:
            self._starts.append(start)
            self._ends.append(end)

    def __len__(self) -> int:
        return len(self._starts)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return zip(self._starts, self._ends, strict=True)

    def __getitem__(self, index: Any) -> Any:
        starts, ends = self._starts[index], self._ends[index]
        return list(zip(starts, ends, strict=True)) if isinstance(index, slice) else (starts, ends)
