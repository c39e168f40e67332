"""Find a wording in the dictionary: as written, in another order, or without its details."""

from collections import defaultdict
from functools import cached_property
from itertools import combinations

from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.effects.wordings import Grammar, Words, words_of
from labelgap_dictionaries.folding import phrase_key
from labelgap_dictionaries.tables import rows, shipped, values

# Used in place of a concept's id for phrases that name no particular effect, such as "side effects".
NO_EFFECT = "no effect"
# No wording needs more of a span's details than this, and trying more would cost time.
_MOST_DETAILS = 2


class Lookup:
    def __init__(self, vocabulary: Vocabulary, grammar: Grammar) -> None:
        self._vocabulary = vocabulary
        self._grammar = grammar
        self._no_effect = [phrase for (phrase,) in rows(shipped("cues", "no-effect.txt"), 1)]
        self._no_effect_keys = set(map(phrase_key, self._no_effect))
        table = rows(shipped("cues", "ambiguous.txt"), 2)
        self._lay_senses = {words_of(word): id_ for id_, words in table for word in values(words)}

    @cached_property
    def entries(self) -> list[tuple[Words, str]]:
        """Every wording in the dictionary with its concept's id, and the phrases that mean NO_EFFECT."""
        concepts = self._vocabulary.concepts.values()
        known = [(words_of(wording), concept.id) for concept in concepts for wording in concept.wordings]
        return known + [(words_of(phrase), NO_EFFECT) for phrase in self._no_effect]

    def find(self, words: Words) -> str | None:
        """Returns the id of the concept that these words name, NO_EFFECT, or None if they are unknown."""
        return self.exact(words) or self._by_bag(words)

    def ambiguous(self, words: Words) -> bool:
        """Whether the words have several meanings: true for "sleep", false for "sleeping all day"."""
        core = self._grammar.core(words)
        return core in self._lay_senses and self.find(words) in (None, self.exact(core), self.find(core))

    def lay_sense(self, words: Words) -> str | None:
        """The id of the concept that a patient means by an ambiguous wording, if that is known."""
        id_ = self._lay_senses[self._grammar.core(words)]
        return id_ if id_ in self._vocabulary.concepts else None

    def exact(self, words: Words) -> str | None:
        phrase = " ".join(words)
        if concept := self._vocabulary.matcher.get(phrase):
            return concept.id
        return NO_EFFECT if phrase_key(phrase) in self._no_effect_keys else None

    def _by_bag(self, words: Words) -> str | None:
        """Matches in any order, keeping the most details: "sweating badly at night" is night sweats."""
        core = self._grammar.bag(self._grammar.core(words))
        details = sorted(self._grammar.bag(words) - core)
        for count in range(min(len(details), _MOST_DETAILS), -1, -1):
            found = {
                id_ for kept in combinations(details, count) for id_ in self._bags.get(core.union(kept), ())
            }
            if len(found) == 1:
                return found.pop()
        # Two concepts can have the same words, as "sore mouth" and "mouth sore" do. Then the order decides.
        return self.exact(self._grammar.core(words))

    @cached_property
    def _bags(self) -> dict[frozenset[str], set[str]]:
        bags = defaultdict(set)
        for words, id_ in self.entries:
            if (bag := self._grammar.bag(words)) and not self._needs_its_grammar(words):
                bags[bag].add(id_)
        return bags

    def _needs_its_grammar(self, words: Words) -> bool:
        """Whether a wording loses its meaning without its small words, as "over weight" does."""
        left = tuple(dict.fromkeys(self._grammar.without(words, "glue", "joiner")))
        if len(left) != 1 or left == words:
            return False
        general = self._grammar.kind(left[0]) in ("site", "change", "local", "detail")
        return general or left in self._lay_senses or "myself" in words
