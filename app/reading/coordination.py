"""Split a list of effects into its members, giving each the words that they share."""

from collections.abc import Callable, Iterator
from itertools import groupby

from app.reading.wordings import Grammar, Words

_PLACING = frozenset({"in", "of", "on", "around"})


class Coordination:
    """`known` tells whether the dictionary has a wording."""

    def __init__(self, grammar: Grammar, known: Callable[[Words], bool]) -> None:
        self._grammar = grammar
        self._known = known

    def members(self, words: Words) -> list[Words]:
        """ "muscle and joint pain" gives "muscle pain" and "joint pain"."""
        runs = groupby(words, key=lambda word: self._grammar.kind(word) == "joiner")
        parts = [part for joins, run in runs if not joins and self._grammar.core(part := tuple(run))]
        return [
            self._completed(part, parts[:place][::-1], parts[place + 1 :]) for place, part in enumerate(parts)
        ]

    def _completed(self, part: Words, before: list[Words], after: list[Words]) -> Words:
        """Both lists of neighbours begin with the nearest."""
        kinds = self._kinds(part)
        if kinds == {"site"}:
            return next(self._with_complaint(part, before, after), part)
        if kinds == {"local"}:
            return next(filter(self._known, self._with_site(part, before, after)), part)
        if self._known(part):
            return part
        return next(filter(self._known, _with_shared_words(part, before, after)), part)

    def _with_complaint(self, site: Words, before: list[Words], after: list[Words]) -> Iterator[Words]:
        """ "pain in legs and (pain in) arms"; "neck (pain) and back pain"."""
        earlier, later = (self._first_unlike(side, {"site"}) for side in (before, after))
        if later and self._grammar.kind(self._grammar.core(later)[0]) == "site":
            yield site + self._grammar.without(later, "site")
        if earlier:
            yield self._grammar.without(earlier, "site") + site
        if later:
            yield site + later

    def _with_site(self, complaint: Words, before: list[Words], after: list[Words]) -> Iterator[Words]:
        """ "pain (in joints) and stiffness in joints"; "muscle pain and (muscle) weakness"; "dry (eyes), red eyes"."""
        earlier, later = (self._first_unlike(side, {"local"}) for side in (before, after))
        if (
            later
            and self._grammar.kind(later[-1]) == "site"
            and (self._kinds(later) == {"site", "local"} or _PLACING & {*later})
        ):
            yield complaint + self._sites(later)
        if (
            earlier
            and self._kinds(earlier) == {"site", "local"}
            and self._grammar.kind(earlier[-1]) == "local"
        ):
            yield self._sites(earlier) + complaint

    def _first_unlike(self, parts: list[Words], kinds: set[str]) -> Words | None:
        return next((part for part in parts if self._kinds(part) != kinds), None)

    def _kinds(self, part: Words) -> set[str]:
        return set(map(self._grammar.kind, self._grammar.core(part)))

    def _sites(self, part: Words) -> Words:
        return tuple(word for word in part if self._grammar.kind(word) == "site")


def _with_shared_words(part: Words, before: list[Words], after: list[Words]) -> Iterator[Words]:
    """ "increased (appetite) or decreased appetite"; "loss of taste and (loss of) smell"."""
    for later in after:
        yield from (part + later[start:] for start in range(1, len(later)))
    for earlier in before:
        yield from (earlier[:end] + part for end in range(len(earlier) - 1, 0, -1))
    for later in after[:1]:
        yield part + later
