"""Measure an encoder on the wordings, phrases and concepts that were held out of its training."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from labelgap.models.normaliser import load_encoder
from labelgap.reading.effects.lookup import Lookup
from labelgap.reading.effects.nearest import CANDIDATES, ConceptChooser, ConceptIndex, Cutoffs
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.effects.wordings import Grammar
from labelgap_dictionaries.concepts import Concept
from labelgap_training.encoder.examples import DataSplit

OUTCOMES = ("right", "linked", "wrong", "opposite", "unmapped")


class HeldOutTest:
    """Tests the encoder in `folder` on the held-out wordings that a dictionary look-up doesn't find."""

    def __init__(self, split: DataSplit, folder: Path) -> None:
        self._concepts, self._vocabulary, self._grammar = split.concepts, Vocabulary(split.kept), Grammar()
        lookup = self._lookup = Lookup(self._vocabulary, self._grammar)
        neighbours = ConceptIndex(load_encoder(folder), lookup.entries)
        held = {
            "wordings": split.held_wordings,
            "phrases": split.held_phrases,
            "concepts": split.held_concepts,
        }
        missed = {name: [e for e in examples if not lookup.find(e[0])] for name, examples in held.items()}
        self._cases = {
            name: list(
                zip(examples, neighbours.of([words for words, _ in examples], CANDIDATES), strict=True)
            )
            for name, examples in missed.items()
        }

    def figures(self, cutoffs: Cutoffs | None) -> dict[str, dict[str, float]]:
        """The percentage of each outcome in each set. With no cutoffs, the nearest concept is chosen."""
        chooser = cutoffs and ConceptChooser(self._vocabulary, self._grammar, self._lookup, cutoffs)
        figures = {}
        for name, cases in self._cases.items():
            chosen = [
                (chooser.choose(words, near) if chooser else near[0].id, id_) for (words, id_), near in cases
            ]
            counts = Counter(outcome(self._concepts, *pair) for pair in chosen)
            figures[name] = {
                "count": len(cases),
                **{o: round(100 * counts[o] / len(cases), 1) for o in OUTCOMES},
            }
        return figures


def outcome(concepts: Mapping[str, Concept], chosen: str | None, right: str) -> str:
    """Grades a chosen concept. "linked" is a parent, a child, a close concept or a sibling variant."""
    if chosen is None or chosen == right:
        return "right" if chosen else "unmapped"
    if chosen not in concepts:
        return "wrong"
    first, second = concepts[chosen], concepts[right]
    if first.id in second.opposites or second.id in first.opposites:
        return "opposite"
    linked = first.id in second.parents + second.close or second.id in first.parents + first.close
    variants = "variant" in first.flags & second.flags and first.parents[0] == second.parents[0]
    return "linked" if linked or variants else "wrong"
