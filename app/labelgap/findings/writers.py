"""Find the reviews and posts in which one writer tells the same story twice, in other words."""

import datetime
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import sqrt

from labelgap.core.document import Document, Kind
from labelgap.findings import thresholds
from labelgap.models.tagger import commonest_words


def told_twice(documents: Sequence[Document], words: Sequence[list[str]]) -> Iterator[tuple[int, int]]:
    """The positions of each two documents that were written on one day and share their rare details."""
    days: dict[datetime.date, list[int]] = defaultdict(list)
    for index, document in enumerate(documents):
        is_story = document.kind in (Kind.REVIEW, Kind.POST) and len(words[index]) >= thresholds.STORY_WORDS
        if is_story and document.date:
            days[document.date].append(index)
    # Very many with one date carry the day of an export, not of writing.
    alike = [indexes for indexes in days.values() if 1 < len(indexes) <= thresholds.STORIES_A_DAY]
    if not alike:
        return
    uses = Counter(word for own in words for word in set(own))
    most = 2 + thresholds.RARE_SHARE * len(documents)
    usual = commonest_words() | {word for word, count in uses.items() if count > most}
    for indexes in alike:
        rare = {index: set(words[index]) - usual - _subject(documents[index]) for index in indexes}
        for one, other in combinations(indexes, 2):
            if _mostly_shared(rare[one], rare[other]) and not _two_people(documents[one], documents[other]):
                yield one, other


def _subject(document: Document) -> set[str]:
    return set(re.findall(r"\w+", f"{document.product or ''} {document.condition or ''}".lower()))


def _mostly_shared(some: set[str], others: set[str]) -> bool:
    least = max(thresholds.RARE_WORDS, thresholds.RARE_OVERLAP * sqrt(len(some) * len(others)))
    return len(some & others) >= least


def _two_people(one: Document, other: Document) -> bool:
    pairs = (one.author, other.author), (one.person, other.person)
    return any(mine and theirs and mine != theirs for mine, theirs in pairs)
