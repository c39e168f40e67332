"""Labelled texts, with an honest record of what their labels leave open."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from labelgap.core.document import Reporter
from labelgap.core.mention import Answer, DrugName, Role

ADVERSE = frozenset({Role.ADVERSE})
FIRST_HAND = frozenset({Reporter.PATIENT, Reporter.CAREGIVER})

# Characters `start` to `end` become these words.
Edit = tuple[int, int, str]
KeyOf = Callable[[str], str]


class Source(StrEnum):
    WRITTEN = "written"
    PSYTAR = "psytar"
    PHEE = "phee"
    BC5CDR = "bc5cdr"


@dataclass(frozen=True, slots=True)
class Labelled:
    """An effect whose role is one of `roles`. None stands for what its annotators did not record."""

    start: int
    end: int
    roles: frozenset[Role]
    drugs: frozenset[str] | None = None
    withdrawal: bool | None = None
    hearsay: bool | None = None
    # For the second reader, where the role doesn't settle it.
    answer: Answer | None = None


@dataclass(frozen=True, slots=True)
class Example:
    source: Source
    text: str
    reporters: frozenset[Reporter]
    effects: tuple[Labelled, ...]
    names: tuple[DrugName, ...]
    drug: str | None = None
    condition: str | None = None
    # Stretches that hold an effect whose words were not recorded.
    unsure: tuple[tuple[int, int], ...] = ()
    # Texts on one topic can be joined into a longer one.
    topic: str | None = None


def edited(example: Example, edits: Sequence[Edit]) -> Example:
    """The example with each label still on its words. Edits don't overlap or cross a label's edge."""
    text = example.text
    for start, end, words in sorted(edits, reverse=True):
        text = text[:start] + words + text[end:]

    def moved(place: int) -> int:
        return place + sum(len(words) - (end - start) for start, end, words in edits if end <= place)

    return relocated(replace(example, text=text), moved)


def joined(first: Example, second: Example) -> Example:
    opening = first.text + (" " if first.text[-1] in ".!?" and "\n" not in second.text else "\n")
    second = relocated(second, lambda place: place + len(opening))
    return replace(
        first,
        text=opening + second.text,
        effects=first.effects + second.effects,
        names=first.names + second.names,
    )


def relocated(example: Example, moved: Callable[[int], int]) -> Example:
    return replace(
        example,
        effects=tuple(replace(e, start=moved(e.start), end=moved(e.end)) for e in example.effects),
        names=tuple(replace(n, start=moved(n.start), end=moved(n.end)) for n in example.names),
        unsure=tuple((moved(start), moved(end)) for start, end in example.unsure),
    )
