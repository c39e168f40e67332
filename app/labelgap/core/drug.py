"""A drug, which labelgap identifies by its set of ingredients."""

from collections.abc import Iterable
from dataclasses import dataclass


def drug_key(ingredients: Iterable[str]) -> str:
    """Returns the string that identifies a drug everywhere, such as "amlodipine + atorvastatin"."""
    return " + ".join(sorted(set(ingredients)))


@dataclass(frozen=True, slots=True)
class Drug:
    """The drug that a brand or generic name stands for."""

    name: str
    # Sorted, in lower case, without salts.
    ingredients: tuple[str, ...]
    # Brands of exactly this ingredient set, best known first.
    brands: tuple[str, ...] = ()
    # The routes of the product that was named, in lower case; empty when the name doesn't tell.
    routes: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    # The brand that was named, if other brands of these ingredients are different biologics.
    product: str | None = None

    @property
    def key(self) -> str:
        return drug_key(self.ingredients)
