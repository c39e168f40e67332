"""Find the effects that a sentence of a label names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from labelgap.labels.statements.phrasing import Bag, Member, Phrasing, Word, bag_of, runs
from labelgap.labels.statements.sharing import Sharing
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.text.phrases import Tokens

# A wording with any other grammar, such as "made me high", is a patient's and holds only as written.
_LINKS = frozenset({"of", "in", "at", "on", "to", "a", "the", "my", "around", "level", "levels"})
_MOST_FORMS = 12
_CONJUNCTION = re.compile(r" and | or |/")


class Term(NamedTuple):
    """Characters `start` to `end` name the effect `id`."""

    start: int
    end: int
    id: str


class TermFinder:
    """Finds the dictionary's concepts as written, in another order, or spread over a list."""

    def __init__(self, vocabulary: Vocabulary, phrasing: Phrasing) -> None:
        self._vocabulary = vocabulary
        self._phrasing = phrasing
        self._bags = self._owned_bags()
        self.forms: Bag = frozenset().union(*self._bags)

    def find(self, text: str, tokens: Tokens, members: Sequence[Member]) -> list[Term]:
        written = [Term(p.start, p.end, p.value.id) for p in self._vocabulary.matcher.find(tokens)]
        # The dictionary has "muscle and joint pain" as one wording. A label that says so lists both.
        lists = [term for term in written if _CONJUNCTION.search(text, term.start, term.end)]
        parts = [term for member in members for term in self._reordered(member)]
        whole = _outermost(
            [*(term for term in written if term not in lists), *parts, *self._inside(lists, text, members)]
        )
        return sorted({*lists, *whole, *_named(self._shared(members, whole), self._bags)})

    def find_bag(self, bag: Bag, members: Sequence[Member], terms: Sequence[Term]) -> Iterator[Term]:
        """Where a sentence holds these forms as one wording. `terms` are the concepts found in it."""
        for wordings in (*(runs(member, bag) for member in members), self._shared(members, terms)):
            yield from _named(wordings, {bag: "words"})

    def within(self, forms: Bag) -> dict[str, Bag]:
        """The concepts that two or three of these forms name."""
        known = sorted(forms & self.forms)[:_MOST_FORMS]
        bags = (frozenset(chosen) for count in (2, 3) for chosen in combinations(known, count))
        return {self._bags[bag]: bag for bag in bags if bag in self._bags}

    def _inside(self, lists: Sequence[Term], text: str, members: Sequence[Member]) -> Iterator[Term]:
        """The members of these lists that are effects by themselves."""
        for start, end in (m.span for term in lists for m in members if term.start <= m.span[0] < term.end):
            if concept := self._vocabulary.matcher.get(text[start:end]):
                yield Term(start, end, concept.id)

    def _shared(self, members: Sequence[Member], terms: Sequence[Term]) -> Iterator[Sequence[Word]]:
        spans = [(term.start, term.end) for term in _outermost(terms)]
        return Sharing(members, spans, self._phrasing.directions).wordings()

    def _reordered(self, member: Member) -> Iterator[Term]:
        yield from _named(runs(member, self.forms), self._bags)
        if member.compared and member.core:
            yield from self._past_threshold(member.core, member.compared)

    def _past_threshold(self, before: Sequence[Word], direction: str) -> Iterator[Term]:
        """A table's "ALT >3 x ULN" is a raised test result."""
        for words in (before[-count:] for count in (1, 2, 3)):
            id_ = self._bags.get(bag_of(words) | {direction})
            if id_ and self._vocabulary.has_flag(id_, "lab"):
                yield Term(words[0].start, words[-1].end, id_)

    def _owned_bags(self) -> dict[Bag, str]:
        """A bag that concepts share goes to the one with most wordings in it, and to none in a tie."""
        claims = defaultdict[Bag, Counter[str]](Counter)
        for concept in self._vocabulary.concepts.values():
            for wording in concept.wordings if concept.system != "circumstances" else ():
                for bag in self._bags_of(wording):
                    claims[bag][concept.id] += 1
        ranked = ((bag, owners.most_common(2)) for bag, owners in claims.items())
        return {bag: top[0][0] for bag, top in ranked if len(top) == 1 or top[0][1] > top[1][1]}

    def _bags_of(self, wording: str) -> Iterator[Bag]:
        words = wording.lower().split()
        if len(words) < 2 or not all(word in _LINKS or self._phrasing.word(word)[0] for word in words):
            return
        bag = self._phrasing.bag(wording)
        # "Blood bilirubin increased" does without its "blood", but "blood in stool" can't.
        core = self._phrasing.bag(wording, core=True) if bag & self._phrasing.directions else bag
        yield from (kept for kept in {bag, core} if len(kept) > 1 and not kept <= self._phrasing.general)


def _named(wordings: Iterable[Sequence[Word]], bags: Mapping[Bag, str]) -> Iterator[Term]:
    for words in wordings:
        if id_ := bags.get(bag_of(words)):
            yield Term(words[0].start, words[-1].end, id_)


def _outermost(terms: Iterable[Term]) -> list[Term]:
    """Drops "hypertension" inside "pulmonary hypertension". Of two in one place, the first stays."""
    kept: list[Term] = []
    for term in sorted(terms, key=lambda term: (term.start, -term.end)):
        if not kept or term.end > kept[-1].end:
            kept.append(term)
    return kept
