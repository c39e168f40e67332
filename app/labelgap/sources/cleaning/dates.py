"""Reads dates as people write them, and never guesses between day and month."""

import datetime
import re
from collections.abc import Iterable
from functools import lru_cache

_NO_DATE = frozenset({"", "-", "--", "?", "n/a", "na", "nan", "nat", "none", "null", "unknown", "\\n"})
_YEAR_FIRST = re.compile(
    r"(\d{4})(?:[-/. ](\d\d?)(?:[-/. ](\d\d?)(?:[t ,z].*)?)?)?|(\d{4})(\d\d)(\d\d)(?:t.*)?"
)
_YEAR_LAST = re.compile(r"(?:[a-z]{3,9},? )?(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d{4}|\d\d)(?:[ ,].*)?")
_NUMBER = re.compile(r"(\d{5}|\d{9,10}|\d{12,13})(?:[.,]\d+)?")
_HAS_MONTH_NAME = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec")
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)
_UNIX_EPOCH = datetime.date(1970, 1, 1)
_LONGEST = 80


class AmbiguousDate(ValueError):
    """A date such as 01/02/2024, when nothing says whether the day comes first."""


@lru_cache(maxsize=8192)
def parse_date(written: str, day_first: bool | None = None) -> datetime.date | None:
    """The date, or None for "n/a" and the like. Raises ValueError otherwise. "2024" gives 1 January."""
    text = _plain(written)
    if text in _NO_DATE:
        return None
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, day = [*(int(part) for part in match.groups() if part), 1, 1][:3]
        return datetime.date(year, month, day)
    if match := _YEAR_LAST.fullmatch(text):
        return _year_last(int(match[1]), int(match[2]), int(match[3]), day_first)
    if match := _NUMBER.fullmatch(text):
        return _from_number(match[1])
    return _in_words(text)


def day_comes_first(dates: Iterable[str]) -> bool | None:
    """Whether dates such as 25/02/2024 put the day first. None if none shows it, or they disagree."""
    shown = set()
    for match in filter(None, (_YEAR_LAST.fullmatch(_plain(date)) for date in dates)):
        first, second = int(match[1]), int(match[2])
        if min(first, second) <= 12 < max(first, second) <= 31:
            shown.add(first > 12)
    return shown.pop() if len(shown) == 1 else None


def _plain(written: str) -> str:
    return " ".join(written.lower().split())[:_LONGEST]


def _year_last(first: int, second: int, year: int, day_first: bool | None) -> datetime.date:
    if day_first is None and first != second and max(first, second) <= 12 and min(first, second) > 0:
        raise AmbiguousDate
    day, month = (first, second) if day_first or (day_first is None and first > 12) else (second, first)
    return datetime.date(_full_year(year), month, day)


def _full_year(year: int) -> int:
    """A two-digit year is in this century, unless that would put it in the future."""
    if year >= 100:
        return year
    return 2000 + year if 2000 + year <= datetime.date.today().year + 1 else 1900 + year


def _from_number(digits: str) -> datetime.date:
    """A spreadsheet's day number, or Unix time in seconds or milliseconds."""
    if len(digits) == 5:
        return _SPREADSHEET_EPOCH + datetime.timedelta(days=int(digits))
    return _UNIX_EPOCH + datetime.timedelta(seconds=int(digits) // (1000 if len(digits) > 10 else 1))


def _in_words(text: str) -> datetime.date:
    from dateutil import parser

    # dateutil fills in what is missing, so a year that no report has shows that none was written.
    unwritten = datetime.datetime(4, 1, 1)
    try:
        date = parser.parse(text, default=unwritten, ignoretz=True).date()
    except OverflowError as error:
        raise ValueError(text) from error
    if date.year == unwritten.year or not _HAS_MONTH_NAME.search(text):
        raise ValueError(text)
    return date
