"""For a wording that the dictionary lacks, find the nearest concepts by vector and choose one, or none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from labelgap.reading.effects.encoder import Encoder, Vectors
from labelgap.reading.effects.lookup import NO_EFFECT, Lookup
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.effects.wordings import Grammar, Words
from labelgap.reading.text.phrases import Tokens
from labelgap.reading.text.pieces import Integers

CANDIDATES = 6
# Anything shorter is most likely an abbreviation, which the encoder would only guess at.
_FEWEST_LETTERS = 5
# Texts compared at a time, which bounds the memory used.
_BLOCK = 128


@dataclass(frozen=True, slots=True)
class Cutoffs:
    """The least cosine similarity at which a wording is taken to mean a concept, in each case."""

    usual: float = 0.81
    # For a serious effect, and for dropping a wording as no effect.
    grave: float = 0.89
    # When the wording holds one of the concept's own: "weird tingling down to my toes".
    contained: float = 0.71
    # A margin: if the opposite concept is within it of the nearest, the direction is in doubt.
    lead: float = 0.03
    # For grouping two wordings that have no concept.
    alike: float = 0.89


class Neighbour(NamedTuple):
    """A concept near to some wording: its id, and the similarity and words of its nearest wording."""

    id: str
    similarity: float
    words: Words


class ConceptIndex:
    """The dictionary's wordings as vectors. `entries` are (wording, concept id), grouped by concept."""

    def __init__(self, encoder: Encoder, entries: Sequence[tuple[Words, str]]) -> None:
        self._encoder = encoder
        self._entries = entries
        self._codes, self._lengths = self._encoded([words for words, _ in entries])
        starts = [n for n, (_, id_) in enumerate(entries) if n == 0 or entries[n - 1][1] != id_]
        self._bounds = np.array([*starts, len(entries)])

    def of(self, wordings: Sequence[Words], count: int) -> Iterator[list[Neighbour]]:
        """Yields the `count` nearest concepts of each wording, nearest first."""
        for start in range(0, len(wordings), _BLOCK):
            codes, lengths = self._encoded(wordings[start : start + _BLOCK])
            # A wording's own length changes no order, so only the few that are kept are divided by it.
            scaled = codes @ self._codes.T
            scaled /= self._lengths
            by_concept = np.maximum.reduceat(scaled, self._bounds[:-1], axis=1)
            chosen = np.argpartition(by_concept, -min(count, by_concept.shape[1]), axis=1)[:, -count:]
            for row, length, concepts in zip(scaled, lengths.tolist(), chosen, strict=True):
                yield self._best(row, length, concepts)

    def _best(self, scaled: Vectors, length: float, concepts: Integers) -> list[Neighbour]:
        found = []
        for start, end in zip(
            self._bounds[concepts].tolist(), self._bounds[concepts + 1].tolist(), strict=True
        ):
            row = start + int(scaled[start:end].argmax())
            words, id_ = self._entries[row]
            found.append(Neighbour(id_, float(scaled[row]) / length, words))
        return sorted(found, key=lambda neighbour: (-neighbour.similarity, neighbour.id))

    def _encoded(self, wordings: Sequence[Words]) -> tuple[Vectors, Vectors]:
        codes = self._encoder.codes([" ".join(words) for words in wordings]).astype(np.float32)
        return codes, np.linalg.norm(codes, axis=1)


class ConceptChooser:
    def __init__(self, vocabulary: Vocabulary, grammar: Grammar, lookup: Lookup, cutoffs: Cutoffs) -> None:
        self._vocabulary = vocabulary
        self._concepts = vocabulary.concepts
        self._grammar = grammar
        self._lookup = lookup
        self._cutoffs = cutoffs

    def choose(self, words: Words, neighbours: list[Neighbour]) -> str | None:
        """Returns a neighbour's id, NO_EFFECT, or None when in doubt: a wrong concept is worse than none."""
        nearest, head = self._nearest(words, neighbours), self._by_head(words)
        if not head:
            return nearest
        # "Dizzy when I stand up" says more than its head does, but "fatigue due to anemia" is not anemia.
        concept = self._concepts.get(nearest or NO_EFFECT)
        return nearest if concept and head in concept.parents + concept.close else head

    def possible(self, words: Words, neighbours: list[Neighbour]) -> tuple[str, ...]:
        """The ids of the neighbours that the words don't rule out, as the opposite direction would."""
        if len("".join(self._grammar.core(words))) < _FEWEST_LETTERS:
            return ()
        return tuple(near.id for near in neighbours if near.id != NO_EFFECT and self._possible(words, near))

    def _by_head(self, words: Words) -> str | None:
        head = self._grammar.head(words)
        found = None if self._lookup.ambiguous(head) else self._lookup.find(head)
        concept = self._concepts.get(found or NO_EFFECT)
        return found if concept and "vague" not in concept.flags else None

    def _nearest(self, words: Words, neighbours: list[Neighbour]) -> str | None:
        if len("".join(self._grammar.core(words))) < _FEWEST_LETTERS:
            return None
        # Nothing further away than this is ever chosen, and ruling a neighbour out is the slow part.
        close = (near for near in neighbours if near.similarity >= self._cutoffs.contained)
        possible = [near for near in close if self._possible(words, near)]
        if not possible or not self._near_enough(words, possible[0]):
            return self._contained(words, possible)
        best, *others = possible
        rivals = (other for other in others if best.similarity - other.similarity < self._cutoffs.lead)
        opposite = next((other for other in rivals if self._opposed(best.id, other.id)), None)
        return self._shared_parent(best.id, opposite.id) if opposite else best.id

    def _possible(self, words: Words, near: Neighbour) -> bool:
        if self._vocabulary.has_flag(near.id, "serious"):
            doubted = self._grammar.has(words, "doubt") and not self._grammar.has(near.words, "doubt")
            if doubted or self._lookup.ambiguous(near.words):
                return False
        return not self._grammar.disagree(words, near.words)

    def _near_enough(self, words: Words, near: Neighbour) -> bool:
        # Pain at a site that the dictionary lacks must not vanish into plain pain.
        elsewhere = self._grammar.regions(words) - self._grammar.regions(near.words)
        vanishes = near.id == NO_EFFECT or (elsewhere and self._vocabulary.has_flag(near.id, "vague"))
        grave = vanishes or self._vocabulary.has_flag(near.id, "serious")
        least = self._cutoffs.grave if grave else self._cutoffs.usual
        return near.similarity >= least and not self._fragment(words, near.words)

    def _fragment(self, words: Words, wording: Words) -> bool:
        """Whether `words` lack the key word of `wording`: "bone density" for "bone density increased"."""
        bag = self._grammar.bag(self._grammar.core(words))
        undirected = self._grammar.direction(wording) and not self._grammar.direction(words)
        return bag < self._grammar.bag(self._grammar.core(wording)) and bool(undirected or len(bag) == 1)

    def _contained(self, words: Words, neighbours: list[Neighbour]) -> str | None:
        """The id of a fairly near concept, if the words contain one of its wordings."""
        inside = {phrase.value.id for phrase in self._vocabulary.matcher.find(Tokens.of(" ".join(words)))}
        has_flag = self._vocabulary.has_flag
        for near in neighbours:
            least = self._cutoffs.usual if has_flag(near.id, "serious") else self._cutoffs.contained
            if near.id in inside and near.similarity >= least and not has_flag(near.id, "vague"):
                return near.id
        return None

    def _opposed(self, first: str, second: str) -> bool:
        if NO_EFFECT in (first, second):
            return False
        return first in self._concepts[second].opposites or second in self._concepts[first].opposites

    def _shared_parent(self, first: str, second: str) -> str | None:
        shared = self._concepts.keys() & self._concepts[first].parents & set(self._concepts[second].parents)
        return min(shared, default=None)
