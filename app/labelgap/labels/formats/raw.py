"""A label as a parser found it, before its sections are classified and its drug is identified."""

import datetime
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class RawSection:
    """A heading and the text up to the next. It is inside the nearest earlier one of less depth."""

    depth: int
    title: str
    text: str
    # A LOINC code or an openFDA field.
    code: str | None = None


@dataclass(frozen=True, slots=True)
class RawLabel:
    title: str
    parts: tuple[RawSection, ...]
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
    # Its sections have codes. Without them, only the headings show that it is a label at all.
    has_codes: bool = True
    # The format shows that the file is whole, as XML's last tag does. Otherwise truncation.py decides.
    known_whole: bool = True


def compact_date(written: str | None) -> datetime.date | None:
    """The day of an SPL time stamp: "20240131" or "20240131120000"."""
    try:
        return datetime.date.fromisoformat((written or "")[:8])
    except ValueError:
        return None
