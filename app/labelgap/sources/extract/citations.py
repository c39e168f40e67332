"""Reads authors, dates and MeSH headings in the forms that literature databases write them."""

import calendar
import datetime
import re
from collections.abc import Iterable
from contextlib import suppress

from labelgap.core.paper import Citation
from labelgap.sources.extract.papers import Headings

_MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_abbr) if name}
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
_MONTH = re.compile(rf"(?<![a-z])({'|'.join(_MONTHS)})[a-z]*\.? ?(\d\d?(?!\d))?")
_WITH_INITIALS = re.compile(r"([^,]*[a-z][^,]*?) ((?:[A-ZÀ-Þ]\.?-?){1,4})(?: (?:Jr|Sr|\d(?:st|nd|rd|th)))?")
_JOURNAL_LINE = re.compile(
    r"(?P<journal>.+?)\. (?P<date>[12]\d{3}[^;:.]*)"
    r"(?:;(?P<volume>[^:(.]*)(?:\((?P<issue>[^)]*)\))?)?(?::(?P<pages>[^ ]+?)\.(?: |$))?"
)
# Ovid writes "Hiccup/ci [Chemically Induced]".
_SPELLED_OUT = re.compile(r"\[([^][]+)\]")
_LONGEST_LINE = 1_000


def publication_date(written: str) -> datetime.date | None:
    """The first day of "2023 Apr-Jun", "Jan/Feb2020" or "Spring 2019". None if there is no year."""
    if not (year := _YEAR.search(written)):
        return None
    if month := _MONTH.search(written.lower()):
        with suppress(ValueError):
            return datetime.date(int(year[0]), _MONTHS[month[1]], int(month[2] or 1))
    return datetime.date(int(year[0]), 1, 1)


def date_of_parts(year: str, month: str | None, day: str | None) -> datetime.date | None:
    """The date in XML's separate fields, where a month is a name or a number."""
    month = (month or "").strip()
    if month.isdecimal() and len(month) <= 2 and int(month) <= 12:
        month = calendar.month_abbr[int(month)]
    return publication_date(f"{year} {month} {day or ''}")


def cited_name(written: str) -> str:
    """An author as `Citation` has them: "Griffin, DK" for "Griffin DK" and "Griffin D.K."."""
    name = " ".join(written[:_LONGEST_LINE].split())
    found = _WITH_INITIALS.fullmatch(name)
    return f"{found[1]}, {re.sub('[.-]', '', found[2])}" if found else name


def listed_authors(written: str) -> tuple[str, ...]:
    """The authors in one line: "Sample, Bo; Dummy, C." or "Sample B, Dummy C."."""
    names = re.split(r"[;\n]", written)
    if len(names) == 1:
        parts = written.strip().removesuffix(".").split(", ")
        # In "Sample, Bo" the comma is inside the one name.
        names = parts if len(parts) > 2 or cited_name(parts[0]) != parts[0] else names
    return tuple(filter(None, map(cited_name, names)))


def journal_line(written: str) -> tuple[Citation, datetime.date | None]:
    """What PubMed's "J Made Up. 2020 Feb;63(2):10-14. doi: ..." says. Any other text says nothing."""
    if not (found := _JOURNAL_LINE.match(written[:_LONGEST_LINE])):
        return Citation(), None
    citation = Citation((), found["journal"], found["volume"] or None, found["issue"], found["pages"])
    return citation, publication_date(found["date"])


def mesh_headings(written: Iterable[str]) -> Headings:
    """Headings such as "*Hiccup/chemically induced/diagnosis", where a star marks a main topic."""
    headings: dict[str, list[str]] = {}
    for name, *qualifiers in (each.replace("*", "").split("/") for each in written if each.strip()):
        spelled_out = (one for each in qualifiers for one in _SPELLED_OUT.findall(each) or [each])
        headings.setdefault(name.strip(), []).extend(one.strip().lower() for one in spelled_out)
    return headings
