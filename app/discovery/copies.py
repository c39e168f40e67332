"""Tell independent reports from copies, repeats and quotations."""

import heapq
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from zlib import crc32

from app.core.document import Document, Kind

SHINGLE_WORDS = 4
# Strangers do write the same few words ("made me gain weight"), so a short text needs its date to match too.
DISTINCTIVE_WORDS = 10
# In a thread, a whole line of this length that comes again is a quotation.
QUOTED_LINE_WORDS = 5
NEAR_COPY_OVERLAP = 0.7
SKETCH_SIZE = 6
# A shingle in more documents than this is a stock phrase, and comparing all its pairs would be quadratic.
CANDIDATES_PER_SHINGLE = 20

_WORD = re.compile(r"\w+")


def group_copies(documents: Sequence[Document]) -> list[int]:
    """For each document, the position of the first one that is the same report."""
    words = [_WORD.findall(document.text.lower()) for document in documents]
    first = list(range(len(documents)))

    def root(index: int) -> int:
        while first[index] != index:
            first[index] = first[first[index]]
            index = first[index]
        return index

    for one, other in (*_same_identity(documents, words), *_near_copies(words)):
        low, high = sorted((root(one), root(other)))
        first[high] = low
    return [root(index) for index in range(len(documents))]


def phrases_around(document: Document, start: int, end: int) -> set[str]:
    """Runs of words through a span, long enough that meeting one twice means that it was copied."""
    reach = 20 * DISTINCTIVE_WORDS
    before = _WORD.findall(document.text[max(0, start - reach) : start].lower().rpartition("\n")[2])
    after = _WORD.findall(document.text[start : end + reach].lower().partition("\n")[0])
    words = before[1 - DISTINCTIVE_WORDS :] + after[:DISTINCTIVE_WORDS]
    if document.kind in (Kind.POST, Kind.PAGE) and QUOTED_LINE_WORDS <= len(words) < DISTINCTIVE_WORDS:
        return {" ".join(words)}
    return set(_runs(words, DISTINCTIVE_WORDS))


def phrases_of(text: str) -> set[str]:
    """Every run that `phrases_around` could give for a full line of this text."""
    return set(_runs(_WORD.findall(text.lower()), DISTINCTIVE_WORDS))


def _runs(words: list[str], length: int) -> Iterator[str]:
    return (" ".join(words[index : index + length]) for index in range(len(words) - length + 1))


def _same_identity(documents: Sequence[Document], words: list[list[str]]) -> Iterator[tuple[int, int]]:
    seen: dict[Hashable, int] = {}
    for index, document in enumerate(documents):
        for identity in _identities(document, words[index]):
            if (earlier := seen.setdefault(identity, index)) != index:
                yield earlier, index


def _identities(document: Document, words: list[str]) -> Iterator[Hashable]:
    if document.doi:
        yield "doi", document.doi.lower()
    # Many people's posts share their thread's URL, and one author's papers describe different patients.
    if document.url and document.kind in (Kind.PAGE, Kind.PAPER):
        yield "url", document.url
    if document.author and document.kind in (Kind.REVIEW, Kind.POST):
        yield "author", document.author
    if len(words) >= DISTINCTIVE_WORDS:
        yield "text", hash(tuple(words))
    elif document.date:
        yield "short text", tuple(words), document.date


def _near_copies(words: list[list[str]]) -> Iterator[tuple[int, int]]:
    """Pairs that share most of their shingles. Only those whose smallest hashes meet are compared."""
    holders: dict[int, list[int]] = defaultdict(list)
    for index, own in enumerate(words):
        if len(own) < DISTINCTIVE_WORDS:
            continue
        shingles = _shingles(own)
        sketch = heapq.nsmallest(SKETCH_SIZE, shingles)
        met = [other for value in sketch for other in holders[value][:CANDIDATES_PER_SHINGLE]]
        for other in {other for other in met if met.count(other) > 1}:
            theirs = _shingles(words[other])
            if len(shingles & theirs) >= NEAR_COPY_OVERLAP * max(len(shingles), len(theirs)):
                yield other, index
        for value in sketch:
            holders[value].append(index)


def _shingles(words: list[str]) -> set[int]:
    # Python's own string hash differs between processes, and so would the groups.
    return {crc32(run.encode()) for run in _runs(words, SHINGLE_WORDS)}
