"""How close two effects are, by the dictionary's links: parents, close effects and opposites."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum

from labelgap.reading.effects.vocabulary import Vocabulary

Links = dict[str, list[str]]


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
        self._parents: Links = defaultdict(list)
        self._children: Links = defaultdict(list)
        self._close: Links = defaultdict(list)
        self._opposites: Links = defaultdict(list)
        # Pairs of an effect on a label and an effect that it covers.
        self._covers: set[tuple[str, str]] = set()
        self._variants: Links = defaultdict(list)
        for concept in vocabulary.concepts.values():
            self._variants[self._base(concept.id)].append(concept.id)
            self._covers.update((concept.id, other) for other in concept.covers)
            self._covers.update((other, concept.id) for other in concept.covered_by)
            for others, forth, back in (
                (concept.parents, self._parents, self._children),
                (concept.close, self._close, self._close),
                (concept.opposites, self._opposites, self._opposites),
            ):
                for other in filter(vocabulary.concepts.__contains__, others):
                    forth[concept.id].append(other)
                    back[other].append(concept.id)

    def near(self, concept_id: str) -> dict[str, Closeness]:
        """The id of every effect that the dictionary links to this one, nearest first."""
        return self._around(concept_id, lambda links, id_: links[id_])

    def covering(self, concept_id: str) -> dict[str, Closeness]:
        """Those of `near` that cover it on a label. Migraine covers headache, but not the reverse."""
        return self._around(
            concept_id, lambda links, id_: [o for o in links[id_] if (o, id_) in self._covers]
        )

    def neighbours(self, concept_id: str) -> list[str]:
        """The effects one link away, covering or not, with their variants. Opposites come last."""
        own = dict.fromkeys([concept_id, self._base(concept_id)])
        kinds = self._close, self._parents, self._children, self._opposites
        linked = (
            other for links in kinds for id_ in own for other in links[id_] if not self._is_vague(other)
        )
        return list(dict.fromkeys(variant for other in linked for variant in self._any_site(other)))

    def _around(self, concept_id: str, follow: Callable[[Links, str], list[str]]) -> dict[str, Closeness]:
        own = list(dict.fromkeys([concept_id, self._base(concept_id)]))
        parents = [parent for id_ in own for parent in follow(self._parents, id_)]
        close = [other for id_ in own for other in follow(self._close, id_)]
        groups = {
            Closeness.SAME: [concept_id],
            Closeness.VARIANT: [*own, *self._variants[own[-1]]],
            Closeness.NARROWER: list(_reachable(concept_id, lambda id_: follow(self._children, id_))),
            Closeness.CLOSE: [variant for other in close for variant in self._any_site(other)],
            # A third step up, as from a nosebleed to any blood disorder, no longer says anything.
            Closeness.BROADER: [
                *parents,
                *(above for id_ in parents for above in follow(self._parents, id_)),
            ],
        }
        if self._vocabulary.has_flag(concept_id, "serious"):
            groups[Closeness.MILDER] = list(self._milder(parents))
        found: dict[str, Closeness] = {}
        for closeness, ids in groups.items():
            for id_ in ids:
                # "Infection" covers none of its kinds, but "ulceration" may stand for a skin ulcer.
                too_vague = self._is_vague(id_) and closeness is not Closeness.CLOSE
                if closeness is Closeness.SAME or not (too_vague or self.opposed(concept_id, id_)):
                    found.setdefault(id_, closeness)
        return found

    def linked(self, concept_id: str) -> set[str]:
        """The effects that are one link away, at any site: close ones, parents and children."""
        links = self._close, self._parents, self._children
        others = {
            self._base(other) for own in self._variants[concept_id] for each in links for other in each[own]
        }
        return {id_ for id_ in others - {concept_id} if not self._is_vague(id_)}

    def undirected(self, concept_id: str) -> dict[str, str]:
        """Each parent that an effect shares with its opposite, as "weight change" is, with that opposite."""
        base = self._base(concept_id)
        pairs = ((parent, other) for other in self._opposites[base] for parent in self._parents[other])
        return {parent: other for parent, other in pairs if parent in self._parents[base]}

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
        """An effect with its variants: joint pain with shoulder pain."""
        return [concept_id, *self._variants[concept_id]]

    def _milder(self, parents: Iterable[str]) -> Iterator[str]:
        """The test results linked to these effects: raised enzymes for liver injury."""
        near = (near for parent in parents for near in self._close[parent])
        return (id_ for id_ in near if self._vocabulary.has_flag(id_, "lab"))

    def _is_vague(self, concept_id: str) -> bool:
        return self._vocabulary.has_flag(concept_id, "vague")

    def _base(self, concept_id: str) -> str:
        return self._vocabulary.base(self._vocabulary.effect(concept_id)).id


def _reachable(start: str, links: Callable[[str], list[str]]) -> Iterator[str]:
    """Every id that the links lead to, nearest first. A user's dictionary may hold a cycle."""
    queue, seen = [start], {start}
    for id_ in queue:
        for other in links(id_):
            if other not in seen:
                seen.add(other)
                queue.append(other)
                yield other
