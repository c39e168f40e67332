"""Tell independent reports from copies, repeats and quotations."""

import heapq
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from zlib import crc32

from labelgap.core.document import Document, Kind, site_of
from labelgap.core.masking import GAP
from labelgap.findings.thresholds import DISTINCTIVE_WORDS, NEAR_COPY_OVERLAP, QUOTED_LINE_WORDS
from labelgap.findings.writers import told_twice
from labelgap.sources.cleaning.authors import CommonNames

# A shingle is a run of this many words. Texts are compared by their shingles' smallest hashes.
SHINGLE_WORDS = 4
SKETCH_SIZE = 6
# A shingle in more documents than this is a stock phrase, and comparing all its pairs would be quadratic.
CANDIDATES_PER_SHINGLE = 20

_WORD = re.compile(r"\w+")


def group_copies(documents: Sequence[Document], common: CommonNames | None = None) -> list[int]:
    """For each document, the position of the first one that is the same report."""
    words = [_words(document.text, document) for document in documents]
    first = list(range(len(documents)))

    def root(index: int) -> int:
        while first[index] != index:
            first[index] = first[first[index]]
            index = first[index]
        return index

    same = _same_identity(documents, words, common or CommonNames())
    for one, other in (
        *same,
        *_same_id(documents, words),
        *_near_copies(words),
        *told_twice(documents, words),
    ):
        low, high = sorted((root(one), root(other)))
        first[high] = low
    return [root(index) for index in range(len(documents))]


def phrases_around(document: Document, start: int, end: int) -> set[str]:
    """Runs of words through a span, long enough that meeting one twice means that it was copied."""
    reach = 20 * DISTINCTIVE_WORDS
    before = _words(document.text[max(0, start - reach) : start].rpartition("\n")[2], document)
    after = _words(document.text[start : end + reach].partition("\n")[0], document)
    words = before[1 - DISTINCTIVE_WORDS :] + after[:DISTINCTIVE_WORDS]
    if document.kind in (Kind.POST, Kind.PAGE) and QUOTED_LINE_WORDS <= len(words) < DISTINCTIVE_WORDS:
        return {" ".join(words)}
    return set(_runs(words, DISTINCTIVE_WORDS))


def phrases_of(text: str) -> set[str]:
    """Every run that `phrases_around` could give for a full line of this text."""
    return set(_runs(_WORD.findall(text.lower()), DISTINCTIVE_WORDS))


def _words(text: str, document: Document) -> list[str]:
    """A detail that was taken out is still a word of its own, or two patients' like notes would be copies."""
    return _WORD.findall((GAP.sub(f" {document.person} ", text) if document.person else text).lower())


def _runs(words: list[str], length: int) -> Iterator[str]:
    return (" ".join(words[index : index + length]) for index in range(len(words) - length + 1))


def _same_identity(
    documents: Sequence[Document], words: list[list[str]], common: CommonNames
) -> Iterator[tuple[int, int]]:
    seen: dict[Hashable, int] = {}
    for index, document in enumerate(documents):
        for identity in _identities(document, words[index], common):
            if (earlier := seen.setdefault(identity, index)) != index:
                yield earlier, index


def _identities(document: Document, words: list[str], common: CommonNames) -> Iterator[Hashable]:
    if document.row:
        yield "row", document.row
    if document.doi:
        yield "doi", document.doi.lower()
    # Many people's posts share their thread's URL, and one author's papers describe different patients.
    if document.url and document.kind in (Kind.PAGE, Kind.PAPER):
        yield "url", document.url, GAP.search(document.url) and document.person
    if _is_one_writer(document, common):
        yield "author", document.author, site_of(document.url) or document.collection
    if len(words) >= DISTINCTIVE_WORDS or document.person in words:
        yield "text", hash(tuple(words))
    elif document.date:
        yield "short text", tuple(words), document.date


def _is_one_writer(document: Document, common: CommonNames) -> bool:
    """A forum gives a name to one member. A review can be signed with any, so a first name proves nothing."""
    if not document.author or document.author in common.placeholders:
        return False
    return document.kind is Kind.POST or (
        document.kind is Kind.REVIEW and document.author not in common.first_names
    )


def _same_id(documents: Sequence[Document], words: list[list[str]]) -> Iterator[tuple[int, int]]:
    """Rows with one id and one text. Two exports may both count from 1, so nothing else may differ."""
    seen: dict[Hashable, int] = {}
    for index, document in enumerate(documents):
        if document.key.startswith("row:"):
            earlier = seen.setdefault((document.key.rpartition(":")[0], *words[index]), index)
            if earlier != index and document.agrees_with(documents[earlier]):
                yield earlier, index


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
