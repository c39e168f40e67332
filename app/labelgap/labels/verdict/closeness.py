"""How close two effects are, by the dictionary's links: parents, close effects and opposites."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum

from labelgap.reading.effects.vocabulary import Vocabulary

_MOST_STEPS = 3


class Closeness(IntEnum):
    """What an effect on the label is to the one asked about, nearest first."""

    SAME = 0
    # It differs only in body site, intensity or timing.
    VARIANT = 1
    NARROWER = 2
    CLOSE = 3
    BROADER = 4
    MILDER = 5
    # No link joins them, but their words are alike.
    ALIKE = 6


class EffectGraph:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._parents: dict[str, list[str]] = defaultdict(list)
        self._children: dict[str, list[str]] = defaultdict(list)
        self._close: dict[str, list[str]] = defaultdict(list)
        self._opposites: dict[str, list[str]] = defaultdict(list)
        self._variants: dict[str, list[str]] = defaultdict(list)
        for concept in vocabulary.concepts.values():
            self._variants[self._base(concept.id)].append(concept.id)
            for others, forth, back in (
                (concept.parents, self._parents, self._children),
                (concept.close, self._close, self._close),
                (concept.opposites, self._opposites, self._opposites),
            ):
                for other in filter(vocabulary.concepts.__contains__, others):
                    forth[concept.id].append(other)
                    back[other].append(concept.id)

    def near(self, concept_id: str) -> dict[str, Closeness]:
        """The id of every effect that a label could name in place of this one, nearest first."""
        own = list(dict.fromkeys([concept_id, self._base(concept_id)]))
        variants = self._variants[own[-1]]
        # A third step up, as from sleepwalking to any sleep disturbance, no longer says anything.
        parents = [parent for id_ in own for parent in self._parents[id_]]
        groups = {
            Closeness.SAME: [concept_id],
            Closeness.VARIANT: [*own, *variants],
            Closeness.NARROWER: list(_reachable(concept_id, self._children)),
            Closeness.CLOSE: [v for id_ in own for near in self._close[id_] for v in self._any_site(near)],
            Closeness.BROADER: [*parents, *(above for parent in parents for above in self._parents[parent])],
        }
        if self._vocabulary.has_flag(concept_id, "serious"):
            groups[Closeness.MILDER] = list(self._milder(parents))
        found: dict[str, Closeness] = {}
        for closeness, ids in groups.items():
            for id_ in ids:
                if closeness is Closeness.SAME or not (self._is_vague(id_) or self.opposed(concept_id, id_)):
                    found.setdefault(id_, closeness)
        return found

    def steps_from(self, concept_id: str) -> dict[str, int]:
        """How many links away each effect is, up to three. No path leads through a vague effect."""
        steps = {concept_id: 0}
        for step in range(1, _MOST_STEPS + 1):
            last = [id_ for id_, count in steps.items() if count == step - 1 and not self._is_vague(id_)]
            for links in (self._parents, self._children, self._close, self._opposites):
                steps = {other: step for id_ in last for other in links.get(id_, ())} | steps
        return steps

    def opposed(self, first: str, second: str) -> bool:
        return any(
            b in self._opposites[a] for a in (first, self._base(first)) for b in (second, self._base(second))
        )

    def family(self, concept_id: str) -> set[str]:
        """The ids of an effect and of its variants, parents and children."""
        base = self._base(concept_id)
        kin = {*self._variants[base], *self._parents[base], *self._children[base]}
        return {concept_id} | {id_ for id_ in kin if not self._is_vague(id_)}

    def _any_site(self, concept_id: str) -> list[str]:
        """An effect with its variants: joint pain with shoulder pain, leg cramps with muscle cramp."""
        return [concept_id, self._base(concept_id), *self._variants[concept_id]]

    def _milder(self, parents: Iterable[str]) -> Iterator[str]:
        """The test results linked to these effects: raised enzymes for liver injury."""
        near = (near for parent in parents for near in self._close[parent])
        return (id_ for id_ in near if self._vocabulary.has_flag(id_, "lab"))

    def _is_vague(self, concept_id: str) -> bool:
        return self._vocabulary.has_flag(concept_id, "vague")

    def _base(self, concept_id: str) -> str:
        return self._vocabulary.base(self._vocabulary.effect(concept_id)).id


def _reachable(start: str, links: dict[str, list[str]]) -> Iterator[str]:
    """Every id that the links lead to, nearest first. A user's dictionary may hold a cycle."""
    queue, seen = [start], {start}
    for id_ in queue:
        for other in links[id_]:
            if other not in seen:
                seen.add(other)
                queue.append(other)
                yield other
