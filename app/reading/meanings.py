"""Decide whether the encoder's nearest concept is near enough to be what a wording means."""

from dataclasses import dataclass

from app.reading.lookup import NO_EFFECT
from app.reading.neighbours import Neighbour
from app.reading.phrases import Tokens
from app.reading.vocabulary import Vocabulary
from app.reading.wordings import Grammar, Words

CANDIDATES = 6


@dataclass(frozen=True, slots=True)
class Thresholds:
    """Least similarities. docs/normaliser.md shows how they were chosen."""

    usual: float = 0.8
    # For a serious effect, and for dropping a wording as no effect.
    grave: float = 0.88
    # When the wording holds one of the concept's own: "nausea when I eat".
    contained: float = 0.7
    # An opposite concept this close behind leaves the direction in doubt.
    lead: float = 0.03
    # For two wordings that no concept is near.
    alike: float = 0.88


class Meanings:
    def __init__(self, vocabulary: Vocabulary, grammar: Grammar, least: Thresholds) -> None:
        self._vocabulary = vocabulary
        self._grammar = grammar
        self._least = least

    def choose(self, words: Words, neighbours: list[Neighbour]) -> str | None:
        """A concept's id, NO_EFFECT, or None: a wrong mapping is worse than none."""
        possible = [near for near in neighbours if not self._grammar.disagree(words, near.words)]
        if not possible or possible[0].similarity < self._needed(words, possible[0]):
            return None
        best, *others = possible
        rivals = (other for other in others if best.similarity - other.similarity < self._least.lead)
        opposite = next((other for other in rivals if self._opposed(best.id, other.id)), None)
        return self._shared_parent(best.id, opposite.id) if opposite else best.id

    def _needed(self, words: Words, near: Neighbour) -> float:
        if near.id == NO_EFFECT or self._vocabulary.has_flag(near.id, "serious"):
            return self._least.grave
        if self._vocabulary.has_flag(near.id, "vague"):
            # "Pain in my shin splints" must not vanish into plain pain.
            return (
                self._least.grave
                if self._grammar.regions(words) - self._grammar.regions(near.words)
                else self._least.usual
            )
        inside = self._vocabulary.matcher.find(Tokens.of(" ".join(words)))
        return (
            self._least.contained
            if any(phrase.value.id == near.id for phrase in inside)
            else self._least.usual
        )

    def _opposed(self, first: str, second: str) -> bool:
        concepts = self._vocabulary.concepts
        return NO_EFFECT not in (first, second) and (
            first in concepts[second].opposites or second in concepts[first].opposites
        )

    def _shared_parent(self, first: str, second: str) -> str | None:
        concepts = self._vocabulary.concepts
        return next(
            (p for p in concepts[first].parents if p in concepts[second].parents and p in concepts), None
        )
