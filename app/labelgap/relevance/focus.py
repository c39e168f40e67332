"""Choose what the readers read of a long web page, most of which cannot be a report on the drug."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, zip_longest

from labelgap.core.mention import DrugName
from labelgap.reading.annotated import DOMINANT_SHARE
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.text.phrases import Tokens
from labelgap.reading.text.sentences import sentences
from labelgap.relevance.marks import claim_signs

Span = tuple[int, int]

# Sizes in characters. A shorter page is read whole.
LONG_PAGE = 6_000
# All that lies this near the drug's name is read.
NEAR = 1_000
# A line up to this length may be a heading, and what follows it is under it for this far at most.
HEADING, UNDER_HEADING = 120, 8_000
# Until another drug is named, a text may go on about this one for so long.
GOES_ON = 4_000
# If more than this share is to be read, all of it is: that reading then serves every drug.
NEARLY_ALL = 0.8
# A page that names the drug less often is not about it, even if it names no other.
NAMINGS = 3

_LINE = re.compile(".+")


def worth_reading(
    text: str, drug: str, names: Sequence[DrugName], vocabulary: Vocabulary
) -> tuple[Span, ...]:
    """Runs of whole sentences, in order. Empty if all is to be read. `names` are those found in the text.

    They lie near the drug's name. Wherever else the page may be about the drug, they are the sentences with a
    known effect or a word of harm or cause, and their neighbours.
    """
    own = [name for name in names if name.drug == drug]
    if not own:
        return ()
    is_about = len(own) >= max(NAMINGS, DOMINANT_SHARE * len(names))
    spans = sentences(text)
    chosen = [False] * len(spans)
    for start, end in _merged((name.start - NEAR, name.end + NEAR) for name in own):
        _choose(chosen, spans, start, end)
    about = [(0, len(text))] if is_about else [*_sections(text, drug, names), *_sequels(drug, names)]
    for start, end in _merged(about):
        for place in claim_signs(Tokens.of(text[start:end]), vocabulary):
            _choose(chosen, spans, start + place, start + place + 1, neighbours=1)
    # Each is stretched to the start of the next, so that neighbours join.
    ends = [*(start for start, _ in spans[1:]), len(text)]
    focus = _merged(compress(zip((start for start, _ in spans), ends, strict=True), chosen))
    return () if sum(end - start for start, end in focus) > NEARLY_ALL * len(text) else tuple(focus)


def _choose(chosen: list[bool], spans: list[Span], start: int, end: int, neighbours: int = 0) -> None:
    """Marks the sentences that these characters touch, and so many more on each side."""
    first = max(0, bisect_right(spans, start, key=lambda span: span[1]) - neighbours)
    after = min(len(spans), bisect_left(spans, end, key=lambda span: span[0]) + neighbours)
    chosen[first:after] = [True] * (after - first)


def _sections(text: str, drug: str, names: Sequence[DrugName]) -> Iterator[Span]:
    """From each heading that names the drug, to the next that names only others."""
    starts, last_other = [name.start for name in names], len(text)
    for line in reversed(list(_LINE.finditer(text))):
        named = {
            name.drug for name in names[bisect_left(starts, line.start()) : bisect_left(starts, line.end())]
        }
        # The first line is the title, however long.
        if named and (len(line[0]) <= HEADING or not line.start()):
            if drug in named:
                yield line.start(), min(last_other, line.end() + UNDER_HEADING)
            else:
                last_other = line.start()


def _sequels(drug: str, names: Sequence[DrugName]) -> Iterator[Span]:
    """From each naming of the drug to the next name."""
    for name, following in zip_longest(names, names[1:]):
        if name.drug == drug:
            limit = name.end + GOES_ON
            yield name.start, min(limit, following.start) if following else limit


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
