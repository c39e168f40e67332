"""Words that the members of a list share: "muscle and joint pain", "elevations of ALT, AST and bilirubin"."""

from collections.abc import Iterable, Iterator, Sequence

from labelgap.labels.statements.phrasing import Bag, Member, Word

# How many members can share words, and how many words a member can lend or bring.
_MOST_MEMBERS = 10
_MOST_WORDS = 3


class Sharing:
    """A member lends words only if it names an effect with them, or if they give a direction.

    `spans` are the effects already found in the members.
    """

    def __init__(self, members: Sequence[Member], spans: Iterable[tuple[int, int]], directions: Bag) -> None:
        self._members = members
        self._directions = directions
        self._end_of = dict(spans)
        self._start_of = {end: start for start, end in self._end_of.items()}

    def wordings(self) -> Iterator[Sequence[Word]]:
        for place, member in enumerate(self._members):
            if member.core:
                yield from self._lent_forward(place)
                yield from self._lent_back(place)
                yield from self._inverted(place)

    def _lent_forward(self, place: int) -> Iterator[list[Word]]:
        """ "swelling of the face, (swelling of the) lips"."""
        later = self._members[place + 1 : place + _MOST_MEMBERS]
        if not later or later[0].joint == ";" or not (head := self._closing_effect(self._members[place])):
            return
        for distance, member in enumerate(later):
            if member.joint == ";" or not member.core:
                return
            if self._may_borrow(member, distance):
                for own in _beginnings(member.core):
                    yield from ([*head[:count], *own] for count in range(1, len(head)))
            elif len(member.core) > 1 or distance:
                return
            if len(member.core) > _MOST_WORDS:
                return

    def _may_borrow(self, member: Member, distance: int) -> bool:
        """The "weakness" of "muscle pain or weakness" may, unlike that of "muscle pain, weakness"."""
        if not any(word.start in self._end_of for word in (member.words[0], member.core[0])):
            return True
        return (
            member.joint == "and"
            and distance <= 1
            and self._end_of.get(member.core[0].start) == member.core[0].end
        )

    def _lent_back(self, place: int) -> Iterator[list[Word]]:
        """ "increased (appetite) or decreased appetite"."""
        lender = self._members[place]
        if lender.joint == ";" or not (tail := self._opening_effect(lender)):
            return
        for member in reversed(self._members[max(0, place - _MOST_MEMBERS) : place]):
            whole = len(member.core) <= _MOST_WORDS - 1
            if (
                not member.core
                or member.core[-1].end in self._start_of
                or not (whole or lender.joint == "and")
            ):
                return
            for own in _endings(member.core):
                yield from ([*own, *tail[count:]] for count in range(1, len(tail)))
            if member.joint == ";" or not whole:
                return

    def _inverted(self, place: int) -> Iterator[list[Word]]:
        """ "edema, peripheral" and "phosphorus (low)"."""
        member = self._members[place]
        if member.joint == "," and len(member.words) == 1 and member.core[0].start not in self._end_of:
            before = self._members[place - 1].core
            if 0 < len(before) < _MOST_WORDS:
                yield [*before, *member.core]

    def _closing_effect(self, member: Member) -> list[Word]:
        """The words of the effect that a member ends with, or its last words from a direction on."""
        if (start := self._start_of.get(member.core[-1].end)) is not None:
            return [word for word in member.core if word.start >= start]
        last = member.core[-_MOST_WORDS:]
        return next((last[n:] for n, word in enumerate(last) if word.form in self._directions), [])

    def _opening_effect(self, member: Member) -> list[Word]:
        """The words of the effect that a member begins with, or its first words up to a direction."""
        ends = (self._end_of.get(word.start) for word in (member.words[0], member.core[0]))
        if end := next(filter(None, ends), None):
            return [word for word in member.core if word.end <= end]
        first = member.core[:_MOST_WORDS]
        return next((first[: n + 1] for n, word in enumerate(first) if word.form in self._directions), [])


def _beginnings(words: list[Word]) -> Iterator[list[Word]]:
    return (words[:count] for count in range(min(len(words), _MOST_WORDS), 0, -1))


def _endings(words: list[Word]) -> Iterator[list[Word]]:
    return (words[-count:] for count in range(min(len(words), _MOST_WORDS), 0, -1))
