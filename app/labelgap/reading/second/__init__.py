"""The second reader: slower and more careful than the first, it decides which candidates are reports."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple, Protocol

from labelgap.core.mention import Answer, DrugName, Effect, Text


class Lead(Enum):
    """Why some words are a candidate: what the first reader made of them."""

    BLAMED_ON_IT = auto()
    BLAMED_ELSEWHERE = auto()
    OTHER_ROLE = auto()
    DICTIONARY = auto()


class Candidate(NamedTuple):
    start: int
    end: int
    lead: Lead
    # The first reader's confidence in the role that it gave.
    confidence: float = 0.5
    # Only for a wording of the dictionary.
    effect: Effect | None = None


class Case(NamedTuple):
    """A text as seen from one drug. The names, of every drug, and the candidates are in text order."""

    text: Text
    drug: str
    names: Sequence[DrugName]
    candidates: Sequence[Candidate]


class Opinion(NamedTuple):
    answer: Answer
    # The chance that a person had this harm from the drug.
    chance: float
    # The text says that the drug did it, if only in animals or at second hand.
    blamed: bool


class SecondReader(Protocol):
    def opinions(self, case: Case) -> Sequence[Opinion | None]:
        """One for each candidate, or None to leave it to the first reader. Threads call this at once."""
