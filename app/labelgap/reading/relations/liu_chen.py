"""Liu and Chen's 2015 method: a classifier links drugs to effects; a filter finds indications and denials."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from labelgap.core.mention import Effect, Reading, Role, Text
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.relations import Meanings
from labelgap.reading.relations.kernel import PathClassifier
from labelgap.reading.relations.pairs import Pair, effect_spans, sentence_pairs, with_links
from labelgap.reading.relations.paths import PathFinder
from labelgap.reading.text.negation import negation_cue


@dataclass(frozen=True, slots=True)
class FaersTerms:
    """The drugs, effects and each drug's indications in the imported FAERS data, as keys and ids."""

    drugs: frozenset[str] = frozenset()
    effects: frozenset[str] = frozenset()
    indications: Mapping[str, frozenset[str]] = field(default_factory=dict)


class SemanticFilter:
    def __init__(self, faers: FaersTerms, vocabulary: Vocabulary) -> None:
        self._faers, self._vocabulary = faers, vocabulary

    def knows(self, text: Text, pair: Pair, meanings: Meanings) -> bool:
        """Whether a pair's drug and effect both appear in FAERS. Always true if none is imported."""
        faers = self._faers
        return not faers.effects or (
            pair.name.drug in faers.drugs and not faers.effects.isdisjoint(self._event(text, pair, meanings))
        )

    def role(self, text: Text, pair: Pair, meanings: Meanings) -> Role:
        """Whether a pair's effect is an indication, denied or adverse, as in the paper's Figure 5."""
        treated = set(self._faers.indications.get(pair.name.drug, ()))
        if text.condition and text.drug == pair.name.drug:
            treated |= self._ids(meanings[text.condition.lower()])
        if treated & self._event(text, pair, meanings):
            return Role.INDICATION
        return Role.NEGATED if negation_cue(text.text, *pair.effect) else Role.ADVERSE

    def _event(self, text: Text, pair: Pair, meanings: Meanings) -> set[str]:
        return self._ids(meanings[text.text[slice(*pair.effect)].lower()])

    def _ids(self, effects: Iterable[Effect]) -> set[str]:
        return {self._vocabulary.base(effect).id for effect in effects}


@dataclass(frozen=True, slots=True)
class JudgedPair:
    """A pair with the classifier's answer (`related`) and the filter's (`role`)."""

    pair: Pair
    related: bool
    role: Role


@dataclass(frozen=True, slots=True)
class LiuChen:
    finder: PathFinder
    classifier: PathClassifier
    filter: SemanticFilter

    def tie(self, text: Text, reading: Reading, meanings: Meanings) -> Reading:
        judged = self.judge(text, reading, meanings)
        # An indication or a denial is worth recording even where the kernel sees no link.
        kept = (each for each in judged if each.related or each.role is not Role.ADVERSE)
        return with_links(text.text, reading, ((j.pair.effect, j.pair.name.drug, j.role) for j in kept))

    def judge(self, text: Text, reading: Reading, meanings: Meanings) -> Iterator[JudgedPair]:
        candidates = sentence_pairs(text.text, reading.drugs, effect_spans(reading))
        pairs = [pair for pair in candidates if self.filter.knows(text, pair, meanings)]
        verdicts = self.classifier.related(self.finder.paths([(text.text, pair) for pair in pairs]))
        for pair, related in zip(pairs, verdicts, strict=True):
            yield JudgedPair(pair, related, self.filter.role(text, pair, meanings))
