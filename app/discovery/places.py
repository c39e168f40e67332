"""Places in a text, counted in words, and the distances between them."""

from bisect import bisect_left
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
    """The places that are "near MARK WORDS", "clear MARK WORDS" or "nearer MARK RIVAL"."""
    test, mark, limit = condition
    limits = gaps(places, marks.get(limit, ())) if test == "nearer" else repeat(int(limit))
    measured = zip(places, gaps(places, marks.get(mark, ())), limits, strict=False)
    return [place for place, gap, most in measured if (gap > most if test == "clear" else gap <= most)]
