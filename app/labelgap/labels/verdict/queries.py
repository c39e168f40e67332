"""Turn an effect into the concepts that could stand for it on a label."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter

from labelgap.core.mention import Effect
from labelgap.labels.statements.phrasing import Bag, Phrasing
from labelgap.labels.statements.terms import TermFinder
from labelgap.labels.verdict.relations import Relation, Relations
from labelgap.reading.effects.normaliser import Normaliser
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.effects.wordings import words_of
from labelgap.reading.text.phrases import Tokens
from labelgap_dictionaries.concepts import Concept

# The least similarity at which the encoder's neighbours count as close to a wording of the dictionary,
# and to any other.
CLOSE_TO_KNOWN = 0.8
CLOSE_TO_UNKNOWN = 0.62
_NEIGHBOURS = 6


@dataclass(frozen=True, slots=True)
class EffectQuery:
    # Without an id, the wording names no effect.
    effect: Effect
    wording: str
    # Whether the dictionary has the wording as it stands, so that a label's use of it is already found.
    in_dictionary: bool
    around: dict[str, Relation]
    on_withdrawal: bool

    @property
    def names_effect(self) -> bool:
        return bool(self.effect.id) and self.effect.system != "circumstances"


class EffectQueries:
    def __init__(
        self, vocabulary: Vocabulary, normaliser: Normaliser, phrasing: Phrasing, finder: TermFinder
    ) -> None:
        self._vocabulary = vocabulary
        self._normaliser = normaliser
        self._phrasing = phrasing
        self._finder = finder
        self.relations = Relations(vocabulary)

    def about(self, effect: Effect, wording: str, *, on_withdrawal: bool = False) -> EffectQuery:
        ids = [effect.id] if effect.id in self._vocabulary.concepts else self._meant(wording)
        pairs = [pair for id_ in ids for pair in self.relations.around(id_).items()]
        around: dict[str, Relation] = {}
        for near, relation in sorted(pairs, key=itemgetter(1)):
            around.setdefault(near, relation)
        return EffectQuery(
            effect, wording, self._vocabulary.matcher.get(wording) is not None, around, on_withdrawal
        )

    def in_term(self, term: str, effects: Sequence[Effect]) -> list[EffectQuery]:
        """One for each effect of a term, leaving out remarks on timing such as "at first"."""
        kept = [
            e
            for e in effects
            if e.known or not self._phrasing.bag(e.name, core=True) <= self._phrasing.course
        ]
        if len(kept) == len(effects) == 1:
            return [self.about(kept[0], term)]
        return [self.about(effect, effect.name) for effect in kept] or [self.about(Effect("", term), term)]

    def widened(self, questions: Sequence[EffectQuery]) -> list[EffectQuery]:
        """Adds the concepts that no link leads to, but that the wording holds or the encoder finds near."""
        neighbours = self._normaliser.nearest([question.wording for question in questions], _NEIGHBOURS)
        return [
            replace(
                question, around=dict.fromkeys(self._near(question, near), Relation.ALIKE) | question.around
            )
            for question, near in zip(questions, neighbours, strict=True)
        ]

    def _near(self, question: EffectQuery, neighbours: Sequence[tuple[Concept, float]]) -> Iterator[str]:
        least = CLOSE_TO_KNOWN if question.effect.known else CLOSE_TO_UNKNOWN
        held = (
            []
            if question.in_dictionary
            else [self._vocabulary.concepts[id_] for id_ in self._held(question.wording)]
        )
        for concept in (*held, *(concept for concept, similarity in neighbours if similarity >= least)):
            if self._may_be_close(question, concept):
                around = self.relations.around(concept.id)
                yield from (id_ for id_, relation in around.items() if relation <= Relation.VARIANT)

    def _may_be_close(self, question: EffectQuery, concept: Concept) -> bool:
        if "vague" in concept.flags or concept.system == "circumstances":
            return False
        if question.effect.id in self._vocabulary.concepts and self.relations.opposed(
            question.effect.id, concept.id
        ):
            return False
        return not self._phrasing.grammar.disagree(words_of(question.wording), words_of(concept.name))

    def _meant(self, wording: str) -> list[str]:
        """The concepts in "numbness in my left thigh", where the other words give only a site or a time."""
        held = self._held(wording)
        if not held or not frozenset.intersection(*held.values()):
            return []
        grammar = self._phrasing.grammar
        covered = frozenset().union(*held.values())
        rest = [w for w in grammar.without(words_of(wording), "site") if not self._forms(w) <= covered]
        if grammar.direction(tuple(rest)) == "down":
            return []
        ordinary = self._forms(" ".join(rest)) - self._phrasing.course <= self._everyday
        named = (
            id_
            for id_ in held
            if not grammar.disagree(words_of(wording), words_of(self._vocabulary.concepts[id_].name))
        )
        return list(named) if ordinary else []

    def _held(self, wording: str) -> dict[str, Bag]:
        """The particular concepts whose words the wording holds, each with those words."""
        written = self._vocabulary.matcher.find(Tokens.of(wording))
        held = {phrase.value.id: self._forms(wording[phrase.start : phrase.end]) for phrase in written}
        held |= self._finder.within(self._forms(wording))
        held = {id_: forms for id_, forms in held.items() if not self._vocabulary.has_flag(id_, "vague")}
        return {
            id_: forms for id_, forms in held.items() if not any(forms < other for other in held.values())
        }

    def _forms(self, wording: str) -> Bag:
        return self._phrasing.bag(wording, core=True)

    @cached_property
    def _everyday(self) -> Bag:
        """Words that patients' wordings use, and that are part of no effect's name."""
        concepts = self._vocabulary.concepts.values()
        spoken = " ".join(w for concept in concepts for w in concept.wordings if self._is_spoken(w))
        return self._phrasing.bag(spoken) - self._phrasing.bag(" ".join(concept.name for concept in concepts))

    def _is_spoken(self, wording: str) -> bool:
        words = wording.split()
        return len(words) > 2 and any(
            self._phrasing.grammar.kind(word) == "glue" and word != "of" for word in words
        )
