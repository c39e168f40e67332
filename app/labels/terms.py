"""Find the effects that a sentence of a label names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from app.labels.phrasing import (
    Bag,
    Member,
    Phrasing,
    Word,
    bag_of,
    pairs,
    runs,
    with_earlier_words,
    with_later_words,
)
from app.reading.phrases import Tokens
from app.reading.vocabulary import Vocabulary


class Term(NamedTuple):
    """Characters `start` to `end` name the effect `id`."""

    start: int
    end: int
    id: str


class TermFinder:
    """Finds the dictionary's concepts, as written or in the ways that `Phrasing` allows."""

    def __init__(self, vocabulary: Vocabulary, phrasing: Phrasing) -> None:
        self._vocabulary = vocabulary
        self._bags = _unshared_bags(vocabulary, phrasing)
        self._forms = frozenset().union(*self._bags)

    def find(self, tokens: Tokens, members: Sequence[Member]) -> list[Term]:
        written = [Term(p.start, p.end, p.value.id) for p in self._vocabulary.matcher.find(tokens)]
        reordered = [term for member in members for term in self._reordered(member)]
        whole = _outermost(written, reordered)
        return sorted({*whole, *shared_terms(members, whole, self._bags, self._forms)})

    def _reordered(self, member: Member) -> Iterator[Term]:
        if sum(word.form in self._forms for word in member.words) > 1:
            yield from named(runs(member.words), self._bags)
        if member.compared:
            for count in (1, 2, 3):
                words = member.words[-count:]
                id_ = self._bags.get(bag_of(words) | self._compared[member.compared])
                if id_ and self._vocabulary.has_flag(id_, "lab"):
                    yield Term(words[0].start, words[-1].end, id_)

    _compared: Mapping[str, Bag] = {way: frozenset({way}) for way in ("increased", "decreased")}


def named(candidates: Iterator[Sequence[Word]], bags: Mapping[Bag, str]) -> Iterator[Term]:
    for words in candidates:
        if id_ := bags.get(bag_of(words)):
            yield Term(words[0].start, words[-1].end, id_)


def shared_terms(
    members: Sequence[Member], whole: Sequence[Term], bags: Mapping[Bag, str], forms: Bag
) -> Iterator[Term]:
    """Effects whose words lie in two members of a list. A member that is an effect by itself borrows nothing."""
    starts, ends = {term.start for term in whole}, {term.end for term in whole}
    cores = [[word for word in member.words if not word.detail] for member in members]
    for first, second in pairs(members):
        earlier, later = cores[first], cores[second]
        if not earlier or not later:
            continue
        next_to = second == first + 1
        if earlier[-1].form in forms and earlier[-1].end not in ends:
            yield from named(with_later_words(earlier, later), bags)
            if next_to and len(later) == len(earlier) == 1:
                yield from named(iter([earlier + later]), bags)
        if later[0].form in forms and _may_borrow(members, first, second, later[0].start in starts):
            yield from named(with_earlier_words(earlier, later), bags)
            if next_to and len(later) == len(earlier) == 1 and later[0].start not in starts:
                yield from named(iter([earlier + later]), bags)


def _may_borrow(members: Sequence[Member], first: int, second: int, is_effect: bool) -> bool:
    """The "weakness" of "muscle pain, tenderness or weakness" may, unlike that of "muscle pain, weakness"."""
    if any(len(member.words) > 2 for member in members[first + 1 : second]):
        return False
    return not is_effect or (
        members[second].joint == "and" and second - first <= 2 and len(members[second].words) == 1
    )


def _outermost(written: Sequence[Term], reordered: Sequence[Term]) -> list[Term]:
    """Drops "hypertension" inside "pulmonary hypertension". Of two in one place, the one as written stays."""
    kept: list[Term] = []
    for term in sorted([*written, *reordered], key=lambda term: (term.start, -term.end)):
        if not kept or term.end > kept[-1].end:
            kept.append(term)
    return kept


def _unshared_bags(vocabulary: Vocabulary, phrasing: Phrasing) -> dict[Bag, str]:
    """Bags of two or more forms that only one concept has."""
    owners = defaultdict(set)
    for concept in vocabulary.concepts.values():
        for wording in concept.wordings:
            if " " in wording and len(bag := phrasing.bag(wording)) > 1:
                owners[bag].add(concept.id)
    return {bag: min(ids) for bag, ids in owners.items() if len(ids) == 1}
