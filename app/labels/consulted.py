"""The labels that a verdict is drawn from."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from app.core.label import Label


@dataclass(frozen=True, slots=True)
class Consulted:
    # The current labels of exactly the ingredient set, best first.
    labels: tuple[Label, ...]
    # The best label of each ingredient of a combination, and of any drug that a label defers to.
    borrowed: tuple[Label, ...] = ()
    # Sentences for the pharmacist about what these labels may lack.
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, labels: Iterable[Label]) -> Self:
        return cls(tuple(labels))
