"""Read the coded terms of FAERS: which effect each one is, and whether it is a reaction at all."""

import re

from labelgap.core.mention import Effect
from labelgap.reading.effects.lookup import NO_EFFECT, Lookup
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.effects.wordings import Grammar, words_of
from labelgap_dictionaries.folding import phrase_key
from labelgap_dictionaries.tables import shipped, values_by_kind

_ORGAN_DISORDER = re.compile(r"\w+ disorder")


class CodedTerms:
    """Uses the dictionary alone. A coded term is exact, so one that it lacks is an effect of its own."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._lookup = Lookup(vocabulary, Grammar())
        lists = values_by_kind(shipped("cues", "non-reactions.txt"))
        keys = {kind: "|".join(re.escape(phrase_key(each)) for each in lists[kind]) for kind in lists}
        self._harm = re.compile(rf"\b({keys['unless']})\b")
        self._non_reaction = re.compile(
            rf"^({keys['whole']})$|\b({keys['within']})\b|\b({keys['last']})$|\w({keys['suffix']})\b"
        )

    def effect(self, term: str) -> Effect:
        """The effect under which the term is counted, without its body site, intensity or timing."""
        found = self._lookup.find(words_of(term))
        if found and found != NO_EFFECT:
            return self._vocabulary.base(self._vocabulary.effect(found))
        return Effect(f"words:{phrase_key(term)}", term)

    def is_reaction(self, term: str) -> bool:
        """False for errors, faults of the product, lack of effect, procedures, and vague terms."""
        key = phrase_key(term)
        if self._non_reaction.search(key) and not self._harm.search(key):
            return False
        if (found := self._lookup.find(words_of(term))) is None:
            return not _ORGAN_DISORDER.fullmatch(term)
        concept = self._vocabulary.concepts.get(found)
        return concept is not None and concept.system != "circumstances" and "vague" not in concept.flags
