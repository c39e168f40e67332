"""From the words of a span to effects: the dictionary first, then spelling repair, then the encoder."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from labelgap.core.mention import Effect
from labelgap.reading.effects.encoder import Encoder, Vectors
from labelgap.reading.effects.lists import ListSplitter
from labelgap.reading.effects.lookup import NO_EFFECT, Lookup
from labelgap.reading.effects.nearest import CANDIDATES, ConceptChooser, ConceptIndex, Cutoffs
from labelgap.reading.effects.spelling import EffectSpeller
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.effects.wordings import Grammar, Words, words_of
from labelgap.reading.text.phrases import Tokens
from labelgap_dictionaries.concepts import Concept
from labelgap_dictionaries.folding import fold, phrase_key

# More words than this are a passage, not the name of an effect, and only the first are read.
MOST_WORDS = 60

# From a wording, the id of the concept chosen for it if any, and those of the nearest, to the id to use.
CheckName = Callable[[str, str | None, tuple[str, ...]], str | None]


class Normaliser:
    """Maps wordings to effects. It loads the encoder and the list of correctly spelt words on first use."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        load_encoder: Callable[[], Encoder],
        load_real_words: Callable[[], Collection[str]],
        cutoffs: Cutoffs,
    ) -> None:
        self._vocabulary = vocabulary
        self._load_encoder = load_encoder
        self._load_real_words = load_real_words
        self._cutoffs = cutoffs
        self._grammar = Grammar()
        self._lookup = Lookup(vocabulary, self._grammar)
        self._splitter = ListSplitter(self._grammar, self._lookup)
        self._chooser = ConceptChooser(vocabulary, self._grammar, self._lookup, cutoffs)

    def effects(
        self, wordings: Sequence[str], *, clinical: bool = False, check: CheckName | None = None
    ) -> list[tuple[Effect, ...]]:
        """Returns each wording's effects. With `clinical`, a bare "shock" means what it does on a label.

        `check` has the last word on a wording that the dictionary lacks.
        """
        members = {
            wording: self._members(words_of(wording)[:MOST_WORDS]) for wording in dict.fromkeys(wordings)
        }
        distinct = list(dict.fromkeys(member for found in members.values() for member in found))
        ids = self._ids(distinct, clinical, check)
        return [
            tuple(dict.fromkeys(self._effect(m, ids[m]) for m in members[wording] if ids[m] != NO_EFFECT))
            for wording in wordings
        ]

    def group(
        self, effects: Sequence[Effect], encode: Callable[[list[str]], Vectors] | None = None
    ) -> dict[Effect, Effect]:
        """Maps each unknown effect to the commonest one that is like it."""
        counts = Counter(effects)
        ordered = sorted(counts, key=lambda effect: (-counts[effect], effect.id, effect.name))
        if len(ordered) < 2:
            return {effect: effect for effect in ordered}
        vectors = (encode or self.vectors)([effect.name for effect in ordered])
        leaders: list[int] = []
        groups = {}
        for number, effect in enumerate(ordered):
            similarities = vectors[leaders] @ vectors[number]
            near = [ordered[leaders[n]] for n in (similarities >= self._cutoffs.alike).nonzero()[0]]
            alike = (
                other
                for other in near
                if not self._grammar.disagree(words_of(effect.name), words_of(other.name))
            )
            groups[effect] = next(alike, effect)
            if groups[effect] is effect:
                leaders.append(number)
        return groups

    def is_vague(self, effect: Effect) -> bool:
        """Whether an effect is too general to be a finding: "pain", or a lone common word such as "walk"."""
        if effect.known:
            return self._vocabulary.has_flag(effect.id, "vague")
        return len(self._grammar.core(words_of(effect.name))) < 2 and self.is_everyday(effect)

    def is_everyday(self, effect: Effect) -> bool:
        """Whether an effect is missing from the dictionary and is made only of common words."""
        words = () if effect.known else words_of(effect.name)
        return bool(words) and all(self._speller.in_wordings(w) or self._encoder.is_common(w) for w in words)

    def is_guessed(self, wording: str, effect: Effect) -> bool:
        """Whether only the encoder says that a wording means this effect."""
        members = self._members(words_of(wording)[:MOST_WORDS])
        held = (phrase.value.id for phrase in self._vocabulary.matcher.find(Tokens.of(wording)))
        certain = {*map(self._lookup.find, members), *held}
        return effect.known and certain.isdisjoint({effect.id, self._vocabulary.base(effect).id})

    def known_words(self) -> set[str]:
        """The folded words of the dictionary's wordings, and the other words that are spelt right."""
        return {fold(word) for words, _ in self._lookup.entries for word in words}.union(
            self._load_real_words()
        )

    def respelt(self, wording: str) -> str:
        """The wording's words, with misspellings repaired."""
        return " ".join(self._speller.repaired(words_of(wording)[:MOST_WORDS]))

    def vectors(self, phrases: Sequence[str]) -> Vectors:
        """A unit vector for each phrase."""
        return self._encoder.vectors([" ".join(words_of(phrase)) for phrase in phrases])

    def nearest(self, wordings: Sequence[str], k: int) -> list[list[tuple[Concept, float]]]:
        """For each wording, the `k` nearest concepts with their similarities, however far they are."""
        found = self._index.of([words_of(wording) for wording in wordings], k + 1)
        concepts = self._vocabulary.concepts
        return [[(concepts[n.id], n.similarity) for n in near if n.id != NO_EFFECT][:k] for near in found]

    def _members(self, words: Words) -> list[Words]:
        """Splits a span into one wording for each effect in it, with misspellings repaired."""
        whole = self._lookup.exact(words)
        if not whole:
            words = self._speller.repaired(words)
        members = self._splitter.members(words)
        if len(members) < 2:
            return [words]
        whole = whole or self._lookup.find(words)
        return [words] if whole and not self._only_a_list(whole, members) else members

    def _only_a_list(self, whole: str, members: list[Words]) -> bool:
        """Whether a known phrase is just a list: "muscle and joint pain", but not "pins and needles"."""
        concepts = [self._vocabulary.concepts.get(self._lookup.find(member) or "") for member in members]
        specific = [concept for concept in concepts if concept and "vague" not in concept.flags]
        if len(specific) < len(members) or self._vocabulary.has_flag(whole, "serious"):
            return False
        return any(whole == concept.id or whole in concept.parents for concept in specific)

    def _ids(self, wordings: list[Words], clinical: bool, check: CheckName | None) -> dict[Words, str | None]:
        """Maps each wording to its concept's id, to NO_EFFECT, or to None if no concept fits."""
        ids: dict[Words, str | None] = {}
        for words in wordings:
            found = self._lookup.find(words)
            if self._lookup.ambiguous(words) and not (clinical and found):
                ids[words] = self._lookup.lay_sense(words)
            elif found or self._grammar.empty(words):
                ids[words] = found or NO_EFFECT
        if unsettled := [words for words in wordings if words not in ids]:
            for words, near in zip(unsettled, self._index.of(unsettled, CANDIDATES), strict=True):
                ids[words] = self._chooser.choose(words, near)
                if check and ids[words] != NO_EFFECT:
                    ids[words] = check(" ".join(words), ids[words], self._chooser.possible(words, near))
        return ids

    def _effect(self, words: Words, id_: str | None) -> Effect:
        if id_:
            return self._vocabulary.effect(id_)
        name = " ".join(self._grammar.trimmed(words))
        return Effect(f"words:{phrase_key(name)}", name)

    @cached_property
    def _speller(self) -> EffectSpeller:
        words = (word for wording, _ in self._lookup.entries for word in wording)
        return EffectSpeller(words, self._load_real_words())

    @cached_property
    def _encoder(self) -> Encoder:
        return self._load_encoder()

    @cached_property
    def _index(self) -> ConceptIndex:
        return ConceptIndex(self._encoder, self._lookup.entries)
