"""Liu and Chen's two uses of FAERS: the filter on terms, and the semantic filter of their Figure 5."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from labelgap.core.mention import Effect, Role, Text
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.relations import Meanings
from labelgap.reading.relations.pairs import Pair
from labelgap.reading.text.negation import negation_cue


@dataclass(frozen=True, slots=True)
class FaersTerms:
    """What was imported from FAERS, as drug keys and the ids of base effects."""

    drugs: frozenset[str] = frozenset()
    effects: frozenset[str] = frozenset()
    indications: Mapping[str, frozenset[str]] = field(default_factory=dict)


class SemanticFilter:
    def __init__(self, faers: FaersTerms, vocabulary: Vocabulary) -> None:
        self._faers, self._vocabulary = faers, vocabulary

    def knows(self, text: Text, pair: Pair, meanings: Meanings) -> bool:
        """Whether both terms appear in FAERS. Until a quarter is imported, every term passes."""
        faers = self._faers
        return not faers.effects or (
            pair.name.drug in faers.drugs and not faers.effects.isdisjoint(self._event(text, pair, meanings))
        )

    def role(self, text: Text, pair: Pair, meanings: Meanings) -> Role:
        """Figure 5. The condition that a review states counts as an indication too."""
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
