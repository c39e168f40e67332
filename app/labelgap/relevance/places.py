"""Places in a text, counted in words, and the distances between them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import repeat
from math import inf

# In order.
Places = Sequence[int]
# For each mark that a text has, the places that bear it.
Marks = dict[str, Places]


def gaps(places: Places, others: Places) -> Iterator[float]:
    """For each place, the words to the nearest other. A place is never its own neighbour."""
    for place in places:
        index = bisect_left(others, place)
        after = index + (index < len(others) and others[index] == place)
        yield min(
            place - others[index - 1] if index else inf, others[after] - place if after < len(others) else inf
        )


def meeting(places: Places, condition: Sequence[str], marks: Marks) -> Places:
    """The places that meet a condition of `joins.txt`, such as "near harm-word 20"."""
    test, mark, *more = condition
    others = marks.get(mark, ())
    if test in ("with", "without"):
        shared = {bisect_right(marks["sentence"], other) for other in others}
        return [p for p in places if (bisect_right(marks["sentence"], p) in shared) == (test == "with")]
    if test == "follows":
        return [p for p in places if _last_before(p, others) > _last_before(p, marks.get(more[0], ()))]
    limits = gaps(places, marks.get(more[0], ())) if test == "nearer" else repeat(int(more[0]))
    measured = zip(places, gaps(places, others), limits, strict=False)
    return [place for place, gap, most in measured if (gap > most if test == "clear" else gap <= most)]


def _last_before(place: int, others: Places) -> int:
    index = bisect_left(others, place)
    return others[index - 1] if index else -1
