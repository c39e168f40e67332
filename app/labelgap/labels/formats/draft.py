"""A label as its file has it, before its parts are classified and its drug is identified."""

import datetime
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Part:
    """A heading and the text up to the next one. It belongs to the nearest earlier part of less depth."""

    depth: int
    title: str
    text: str
    # A LOINC code or an openFDA field.
    code: str | None = None


@dataclass(frozen=True, slots=True)
class Draft:
    title: str
    parts: tuple[Part, ...]
    # The active ingredients as the file spells them.
    substances: tuple[str, ...] = ()
    # What else may tell the drug, most reliable first: generic names, brands, title lines.
    names: tuple[str, ...] = ()
    # openFDA's run of product names with active and inactive ingredients.
    product_data: str = ""
    routes: tuple[str, ...] = ()
    maker: str | None = None
    set_id: str | None = None
    version: str | None = None
    date: datetime.date | None = None
    original: bool = False
    over_the_counter: bool = False
    # False when only the wording of headings says that this is a label at all.
    coded: bool = True
    # False when the file's format cannot show that it was cut short, so its text must.
    closed: bool = True


def compact_date(written: str | None) -> datetime.date | None:
    """The day of an SPL time stamp: "20240131" or "20240131120000"."""
    try:
        return datetime.date.fromisoformat((written or "")[:8])
    except ValueError:
        return None
