"""Find the effects that a sentence of a label names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from labelgap.labels.statements.shared_words import ListExpander
from labelgap.labels.statements.words import Chunk, Word, WordSet, forms_of, label_grammar, word_runs
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.text.phrases import Tokens

# A wording with other small words than these, such as "made me high", is matched only in its own order.
_LINKS = frozenset({"of", "in", "at", "on", "to", "a", "the", "my", "around", "level", "levels"})
_MOST_FORMS = 12
_CONJUNCTION = re.compile(r" and | or |/")


class EffectSpan(NamedTuple):
    """Characters `start` to `end` name the effect `id`."""

    start: int
    end: int
    id: str


class EffectFinder:
    """Finds the dictionary's effects as written, in another word order, or spread over a list."""

    def __init__(self, vocabulary: Vocabulary, word_sets: Iterable[tuple[WordSet, str]]) -> None:
        self._vocabulary = vocabulary
        self._ids = dict(word_sets)
        self.forms: WordSet = frozenset().union(*self._ids)

    def find(self, text: str, tokens: Tokens) -> list[EffectSpan]:
        """The effects in a sentence, in text order."""
        chunks = label_grammar().chunks(text)
        written = [EffectSpan(p.start, p.end, p.value.id) for p in self._vocabulary.matcher.find(tokens)]
        # The dictionary has "muscle and joint pain" as one wording. A label that says so lists both.
        lists = [span for span in written if _CONJUNCTION.search(text, span.start, span.end)]
        singles = [span for span in written if span not in lists]
        reordered = [span for chunk in chunks for span in self._reordered(chunk)]
        whole = _outermost([*singles, *reordered, *self._items_of(lists, text, chunks)])
        found = {*lists, *whole, *_spans(_expanded(chunks, whole), self._ids)}
        return sorted(span for span in found if "\t" not in text[span.start : span.end])

    def among(self, forms: WordSet) -> dict[str, WordSet]:
        """The id of each effect that two or three of these words name, with those words."""
        known = sorted(forms & self.forms)[:_MOST_FORMS]
        subsets = (frozenset(chosen) for count in (2, 3) for chosen in combinations(known, count))
        return {self._ids[subset]: subset for subset in subsets if subset in self._ids}

    def completions(self, forms: WordSet) -> dict[str, str]:
        """For "elevated enzymes", each word that would make an effect of it, such as "liver", with its id."""
        if len(forms) != 2 or not forms & label_grammar().directions:
            return {}
        return {
            min(words - forms): id_ for words, id_ in self._ids.items() if len(words) == 3 and forms < words
        }

    def either_way(self, chunks: list[Chunk]) -> Iterator[EffectSpan]:
        """For a test result such as "abnormal platelet counts", both its rise and its fall."""
        grammar = label_grammar()
        abnormal = grammar.word_set("abnormal")
        for words in (run for chunk in chunks for run in word_runs(chunk, self.forms)):
            forms = forms_of(words)
            # The "T" of "ST-T abnormalities" is not testosterone.
            if abnormal < forms and min(map(len, forms)) > 1:
                ids = [self._ids.get(forms - abnormal | {way}, "") for way in sorted(grammar.directions)]
                tests = (id_ for id_ in ids if all(ids) or self._vocabulary.has_flag(id_, "lab"))
                yield from (EffectSpan(words[0].start, words[-1].end, id_) for id_ in tests)

    def _items_of(self, lists: list[EffectSpan], text: str, chunks: list[Chunk]) -> Iterator[EffectSpan]:
        """The items of these lists that are effects by themselves."""
        for start, end in (c.span for whole in lists for c in chunks if whole.start <= c.span[0] < whole.end):
            if concept := self._vocabulary.matcher.get(text[start:end]):
                yield EffectSpan(start, end, concept.id)

    def _reordered(self, chunk: Chunk) -> Iterator[EffectSpan]:
        yield from _spans(word_runs(chunk, self.forms), self._ids)
        # A table's "ALT >3 x ULN" is a raised test result.
        if chunk.compared and chunk.core:
            for words in (chunk.core[-count:] for count in (1, 2, 3)):
                id_ = self._ids.get(forms_of(words) | {chunk.compared})
                if id_ and self._vocabulary.has_flag(id_, "lab"):
                    yield EffectSpan(words[0].start, words[-1].end, id_)


def effect_word_sets(vocabulary: Vocabulary) -> list[tuple[WordSet, str]]:
    """`EffectFinder`'s table. Words that two effects share go to the one that uses them more, if any."""
    uses = defaultdict[WordSet, Counter[str]](Counter)
    for concept in vocabulary.concepts.values():
        for wording in concept.wordings if concept.system != "circumstances" else ():
            for words in _word_sets(wording, vocabulary, is_test="lab" in concept.flags):
                uses[words][concept.id] += 1
    ranked = ((words, ids.most_common(2)) for words, ids in uses.items())
    return [(words, top[0][0]) for words, top in ranked if len(top) == 1 or top[0][1] > top[1][1]]


def find_words(words: WordSet, chunks: list[Chunk], effects: list[EffectSpan]) -> Iterator[EffectSpan]:
    """Where a sentence, given by its chunks and effects, has these words as one phrase in any order."""
    for phrases in (*(word_runs(chunk, words) for chunk in chunks), _expanded(chunks, effects)):
        yield from _spans(phrases, {words: "words"})


def _word_sets(wording: str, vocabulary: Vocabulary, *, is_test: bool) -> Iterator[WordSet]:
    grammar, words = label_grammar(), wording.lower().split()
    if len(words) > 1 and all(word in _LINKS or grammar.word(word)[0] for word in words):
        full = grammar.word_set(wording)
        # "Blood bilirubin increased" does without its "blood", but "blood in stool" can't.
        core = grammar.word_set(wording, core=True) if full & grammar.directions else full
        # Without its "time", "bleeding time increased" is no test result, but more of another effect.
        if is_test and core != full:
            measured = (word for word in words if grammar.word(word)[0] in core - grammar.directions)
            other = vocabulary.matcher.get(" ".join(measured))
            core = full if other and "lab" not in other.flags else core
        yield from (kept for kept in {full, core} if len(kept) > 1 and not kept <= grammar.general)


def _expanded(chunks: list[Chunk], effects: list[EffectSpan]) -> Iterator[Sequence[Word]]:
    return ListExpander(chunks, [span[:2] for span in _outermost(effects)]).phrases()


def _spans(phrases: Iterable[Sequence[Word]], ids: Mapping[WordSet, str]) -> Iterator[EffectSpan]:
    for words in phrases:
        if id_ := ids.get(forms_of(words)):
            yield EffectSpan(words[0].start, words[-1].end, id_)


def _outermost(spans: Iterable[EffectSpan]) -> list[EffectSpan]:
    """Drops "hypertension" inside "pulmonary hypertension". Of two in one place, the first stays."""
    kept: list[EffectSpan] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not kept or span.end > kept[-1].end:
            kept.append(span)
    return kept
