"""Split a list of effects into its members, giving each the words that they share."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from labelgap.reading.effects.lookup import NO_EFFECT, Lookup
from labelgap.reading.effects.wordings import Grammar, Words

_PLACING = frozenset({"in", "of", "on", "around"})
_SITE, _LOCAL = {"site"}, {"local"}


class ListSplitter:
    def __init__(self, grammar: Grammar, lookup: Lookup) -> None:
        self._grammar = grammar
        self._lookup = lookup

    def members(self, words: Words) -> list[Words]:
        """Returns each member of a list: "muscle pain" and "joint pain" for "muscle and joint pain"."""
        cuts = [-1, *(place for place in range(len(words)) if self._is_separator(words, place)), len(words)]
        parts = [part for cut, end in pairwise(cuts) if self._grammar.core(part := words[cut + 1 : end])]
        return [self._completed(part, parts[:n][::-1], parts[n + 1 :]) for n, part in enumerate(parts)]

    def _is_separator(self, words: Words, place: int) -> bool:
        """True for a comma or a conjunction, unless it is inside a set phrase such as "pins and needles"."""
        if self._grammar.kind(words[place]) != "joiner":
            return False
        around, find = words[max(0, place - 1) : place + 2], self._lookup.exact
        return len(around) < 3 or not find(around) or bool(find(around[:1]) or find(around[2:]))

    def _completed(self, part: Words, before: list[Words], after: list[Words]) -> Words:
        """Adds the words that a member shares with those `before` and `after` it, nearest first."""
        if self._kinds(part) == _SITE:
            return next(self._with_complaint(part, before, after), part)
        if self._kinds(part) == _LOCAL:
            return self._first_known(self._with_site(part, before, after)) or part
        if self._lookup.exact(self._grammar.without(part, "detail")):
            return part
        return self._first_known(_with_shared_words(part, before, after)) or part

    def _with_complaint(self, site: Words, before: list[Words], after: list[Words]) -> Iterator[Words]:
        """Yields completions of a bare body site: "neck (pain) and back pain"."""
        earlier, later = self._first_unlike(before, _SITE), self._first_unlike(after, _SITE)
        if later and self._grammar.kind(self._grammar.core(later)[0]) == "site":
            yield site + self._complaint(later, site)
        if earlier:
            yield self._complaint(earlier, site) + site
        if later:
            yield site + self._complaint(later, site)

    def _complaint(self, part: Words, site: Words) -> Words:
        """Returns `part` without the site that `site` replaces. "Nerve pain in legs" keeps "nerve"."""
        regions = self._grammar.regions
        if regions(site) and regions(part):
            return tuple(word for word in part if not regions((word,)))
        return self._grammar.without(part, "site")

    def _with_site(self, complaint: Words, before: list[Words], after: list[Words]) -> Iterator[Words]:
        """Yields completions of a complaint that lacks a site: "muscle pain and (muscle) weakness"."""
        earlier, later = self._first_unlike(before, _LOCAL), self._first_unlike(after, _LOCAL)
        placed = self._kinds(later) == _SITE | _LOCAL or not _PLACING.isdisjoint(later)
        if placed and self._grammar.kind(later[-1]) == "site":
            yield complaint + self._sites(later)
        if self._kinds(earlier) == _SITE | _LOCAL and self._grammar.kind(earlier[-1]) == "local":
            yield self._sites(earlier) + complaint

    def _first_known(self, wordings: Iterable[Words]) -> Words:
        return next((words for words in wordings if self._lookup.find(words) not in (None, NO_EFFECT)), ())

    def _first_unlike(self, parts: list[Words], kinds: set[str]) -> Words:
        return next((part for part in parts if self._kinds(part) != kinds), ())

    def _kinds(self, part: Words) -> set[str]:
        return set(map(self._grammar.kind, self._grammar.core(part)))

    def _sites(self, part: Words) -> Words:
        return tuple(word for word in part if self._grammar.kind(word) == "site")


def _with_shared_words(part: Words, before: list[Words], after: list[Words]) -> Iterator[Words]:
    """Yields `part` with the end of a later member or the start of an earlier: "(loss of) smell"."""
    for later in after[:3]:
        yield from (part + later[start:] for start in range(1, len(later)))
    for earlier in before[:3]:
        yield from (earlier[:end] + part for end in range(len(earlier) - 1, 0, -1))
