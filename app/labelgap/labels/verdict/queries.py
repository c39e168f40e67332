"""Work out what to look for on a label: the effect, and every effect of the dictionary that is near it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter

from labelgap.core.mention import Effect
from labelgap.labels.statements.effects import EffectFinder
from labelgap.labels.statements.words import WordSet, label_grammar
from labelgap.labels.verdict.closeness import Closeness, EffectGraph
from labelgap.reading.effects.normaliser import Normaliser
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.effects.wordings import words_of
from labelgap.reading.text.phrases import Tokens
from labelgap_dictionaries.concepts import Concept

# The least similarity, by the encoder, for an effect to be like one of the dictionary, or like other words.
CLOSE_TO_KNOWN = 0.8
CLOSE_TO_UNKNOWN = 0.62
_NEIGHBOURS = 6
_UNDIRECTED = re.compile(r"(?i)\b(?:abnormal|altered|changed)\b")


@dataclass(frozen=True, slots=True)
class EffectQuery:
    # Its id is empty if the wording names no effect.
    effect: Effect
    wording: str
    # If the dictionary lacks the wording, the label is also searched for its very words.
    in_dictionary: bool
    # The ids to look for, nearest first.
    near: dict[str, Closeness]
    on_withdrawal: bool
    # Ids of `near` that count only if the label does not list the opposite effect, given with each.
    undirected: dict[str, str]

    @property
    def names_effect(self) -> bool:
        return bool(self.effect.id) and self.effect.system != "circumstances"


class QueryBuilder:
    def __init__(self, vocabulary: Vocabulary, normaliser: Normaliser, finder: Callable[[], EffectFinder]):
        """`finder` is slow to make, so it is called only for a wording that the dictionary lacks."""
        self.vocabulary = vocabulary
        self.normaliser = normaliser
        self.graph = EffectGraph(vocabulary)
        self._grammar = label_grammar()
        self._finder = finder

    def query(self, effect: Effect, wording: str, on_withdrawal: bool = False) -> EffectQuery:
        """The query for an effect, with the effects that the dictionary links to it."""
        ids = [effect.id] if effect.id in self.vocabulary.concepts else self._meant_by(wording)
        near: dict[str, Closeness] = {}
        for id_, closeness in sorted(
            (p for i in ids for p in self.graph.covering(i).items()), key=itemgetter(1)
        ):
            near.setdefault(id_, closeness)
        in_dictionary = self.vocabulary.matcher.get(wording) is not None
        # The encoder may have stretched the wording, so the label can only have something like it.
        if not in_dictionary and self.normaliser.is_guessed(wording, effect):
            near = dict.fromkeys(near, Closeness.ALIKE)
        undirected = {parent: other for id_ in ids for parent, other in self.graph.undirected(id_).items()}
        return EffectQuery(effect, wording, in_dictionary, near, on_withdrawal, undirected)

    def for_term(self, term: str, effects: Sequence[Effect]) -> list[EffectQuery]:
        """A query for each effect of a term that a user typed, leaving out remarks such as "at first"."""
        kept = [e for e in effects if e.known or not self._core(e.name) <= self._grammar.timing]
        if len(kept) == len(effects) == 1:
            return [self.query(kept[0], term)]
        return [self.query(effect, effect.name) for effect in kept] or [self.query(Effect("", term), term)]

    def widened(self, queries: Sequence[EffectQuery]) -> Iterator[EffectQuery]:
        """Each query with more effects: those inside its wording, and those that the encoder finds alike."""
        nearest = self.normaliser.nearest([q.wording for q in queries], _NEIGHBOURS) if queries else []
        for query, neighbours in zip(queries, nearest, strict=True):
            least = CLOSE_TO_KNOWN if query.effect.known else CLOSE_TO_UNKNOWN
            inside = self._effects_inside(query.wording)
            concepts = [self.vocabulary.concepts[id_] for id_ in inside] + self._either_way(query.wording)
            concepts += [concept for concept, similarity in neighbours if similarity >= least]
            near = (
                p for c in concepts if self._may_be_alike(query, c) for p in self.graph.covering(c.id).items()
            )
            alike = {id_: Closeness.ALIKE for id_, closeness in near if closeness <= Closeness.VARIANT}
            yield replace(query, near=alike | query.near)

    def _either_way(self, wording: str) -> list[Concept]:
        """For "hematocrit abnormal", the effects of its rise and of its fall."""
        directed = (_UNDIRECTED.sub(way, wording) for way in ("increased", "decreased"))
        return list(filter(None, map(self.vocabulary.matcher.get, directed)))

    def _may_be_alike(self, query: EffectQuery, concept: Concept) -> bool:
        if "vague" in concept.flags or concept.system == "circumstances":
            return False
        opposed = query.effect.id in self.vocabulary.concepts and self.graph.opposed(
            query.effect.id, concept.id
        )
        return not (opposed or self._contradicts(query.wording, concept.id))

    def _contradicts(self, wording: str, effect_id: str) -> bool:
        return self._grammar.disagree(words_of(wording), words_of(self.vocabulary.concepts[effect_id].name))

    def _meant_by(self, wording: str) -> list[str]:
        """The effects in a wording such as "numbness in my left thigh", if its other words add little."""
        inside = self._effects_inside(wording)
        if not inside or not frozenset.intersection(*inside.values()):
            return []
        covered = frozenset().union(*inside.values())
        rest = [w for w in self._grammar.without(words_of(wording), "site") if not self._core(w) <= covered]
        if self._grammar.direction(tuple(rest)) == "down":
            return []
        adds_little = self._core(" ".join(rest)) - self._grammar.timing <= self._everyday_words
        return [id_ for id_ in inside if adds_little and not self._contradicts(wording, id_)]

    def _effects_inside(self, wording: str) -> dict[str, WordSet]:
        """The id of each specific effect whose words are all in the wording, with those words."""
        written = self.vocabulary.matcher.find(Tokens.of(wording))
        found = {phrase.value.id: self._core(wording[phrase.start : phrase.end]) for phrase in written}
        found |= self._finder().among(self._core(wording))
        found = {id_: words for id_, words in found.items() if not self.vocabulary.has_flag(id_, "vague")}
        return {id_: words for id_, words in found.items() if not any(words < w for w in found.values())}

    def _core(self, wording: str) -> WordSet:
        return self._grammar.word_set(wording, core=True)

    @cached_property
    def _everyday_words(self) -> WordSet:
        """Words that the dictionary's lay wordings use, and that are part of no effect's name."""
        concepts = self.vocabulary.concepts.values()
        lay = " ".join(w for concept in concepts for w in concept.wordings if self._is_lay(w.split()))
        return self._grammar.word_set(lay) - self._grammar.word_set(" ".join(c.name for c in concepts))

    def _is_lay(self, words: list[str]) -> bool:
        return len(words) > 2 and any(self._grammar.kind(word) == "glue" and word != "of" for word in words)
