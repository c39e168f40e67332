"""The dates that forums write beside posts: "Fri May 08, 2009", "10. April 2020", "3 days ago"."""

import datetime
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, cached_property

from dateutil.relativedelta import relativedelta

from labelgap.sources.cleaning.dates import day_comes_first, parse_date
from labelgap_dictionaries.tables import shipped, values_by_kind

_NUMERIC = re.compile(r"\d(?<![\d.:/-]\d)(?:\d{3}([-./])\d\d?\1\d\d?|\d?([-./])\d\d?\2(?:\d{4}|\d\d))(?!\d)")
_UNIX_TIME = re.compile(r"\d{10}|\d{13}")
_UNITS = ("minutes", "hours", "days", "weeks", "months", "years")
_LONGEST = 200


class DateReader:
    """Reads the dates of one page. `today` is the day it was fetched, which "yesterday" needs."""

    def __init__(self, page_text: str, today: datetime.date | None) -> None:
        self._page_text = page_text
        self._today = today

    @cached_property
    def _day_first(self) -> tuple[bool | None, bool]:
        """Whether the day comes first in dates with slashes, and in dates with dots."""
        dates = [found[0] for found in _NUMERIC.finditer(self._page_text)]
        # Those who write dots put the day first, unless the page shows otherwise.
        return day_comes_first(dates), day_comes_first(date for date in dates if "." in date) is not False

    def date(self, spellings: Iterable[str]) -> datetime.date | None:
        """The first of these texts that is a full date, or else the first such as "3 days ago"."""
        texts = [text[:_LONGEST].lower() for text in spellings]
        for read in (self._in_numbers, self._in_words, self._relative_to_today):
            for text in texts:
                with suppress(ValueError, OverflowError):
                    if date := read(text):
                        return date
        return None

    def _in_numbers(self, text: str) -> datetime.date | None:
        if _UNIX_TIME.fullmatch(text):
            return parse_date(text)
        found = _NUMERIC.search(text)
        if not found:
            return None
        return parse_date(found[0], self._day_first[found[2] == "."])

    def _in_words(self, text: str) -> datetime.date | None:
        found = _written_pattern().search(text)
        if not found:
            return None
        month = int(_meanings()[found["month"] or found["month_first"]])
        day = int(found["day"] or found["day_second"])
        if year := found["year"] or found["short_year"]:
            return parse_date(f"{day}.{month}.{year}", True)
        if not self._today:
            return None
        # Forums leave out the year of recent dates.
        passed = (month, day) <= (self._today.month, self._today.day)
        return datetime.date(self._today.year - (not passed), month, day)

    def _relative_to_today(self, text: str) -> datetime.date | None:
        found = _relative_pattern().search(text)
        if not (found and self._today):
            return None
        if weekday := found["weekday"]:
            days = (self._today.weekday() - _words()["weekdays"].index(weekday)) % 7
            return self._today - datetime.timedelta(days=days)
        if found["day"]:
            return self._today - datetime.timedelta(days=_meanings()[found["day"]] == "yesterday")
        count, unit = int(found["count"] or 1), _meanings()[found["unit"]]
        evening = datetime.datetime.combine(self._today, datetime.time.max)
        return (evening - relativedelta(**{unit: count})).date()  # type: ignore[arg-type]


def holds_date(text: str) -> bool:
    text = text.lower()
    return any(pattern.search(text) for pattern in (_NUMERIC, _written_pattern(), _relative_pattern()))


def without_relative_dates(text: str) -> str:
    """A lower-case text without phrases such as "an hour ago", which change from day to day."""
    return _relative_pattern().sub("", text)


def is_not_posting_date(text: str) -> bool:
    """Whether the text says that its date is when someone joined, or when a post was edited."""
    return bool(_other_date_pattern().search(text.lower()))


@cache
def _words() -> dict[str, list[str]]:
    return values_by_kind(shipped("forums", "calendar.txt"))


@cache
def _meanings() -> dict[str, str]:
    return {word: meaning for meaning, words in _words().items() for word in words}


def _any_of(*meanings: str) -> str:
    words = sorted((word for meaning in meanings for word in _words()[meaning]), key=len, reverse=True)
    return "|".join(map(re.escape, words))


@cache
def _written_pattern() -> re.Pattern[str]:
    months, nth = _any_of(*map(str, range(1, 13))), r"(?:st|nd|rd|th|er|\.)?"
    return re.compile(
        rf"""(?:(?<![\w:])(?P<day>\d\d?){nth}[ -](?:of[ ]|de[ ])?(?P<month>{months})\b
                (?!\.?[ ]\d\d?,[ ]\d{{4}})
              |\b(?P<month_first>{months})\.?[ -](?P<day_second>\d\d?){nth}(?![\w:]))
        (?:\.?,?[ -](?:de[ ])?
            (?:(?P<year>(?:19|20)\d\d)|['’]?(?P<short_year>\d\d)(?![:.h]\d|[ ]?[ap]m))\b)?""",
        re.VERBOSE,
    )


@cache
def _relative_pattern() -> re.Pattern[str]:
    count = rf"(?:(?P<count>\d{{1,3}}) ?|(?:{_any_of('one')}) )(?P<unit>{_any_of(*_UNITS)})\b"
    span = rf"(?P<before>(?:{_any_of('before')}) )?{count}(?(before)|(?:,? \d+ \w+)? (?:{_any_of('after')}))"
    weekday = rf"(?P<weekday>{_any_of('weekdays')})(?=,? (?:at )?\d\d?:)"
    return re.compile(rf"\b(?:{span}|(?P<day>{_any_of('today', 'yesterday')})|{weekday})\b")


@cache
def _other_date_pattern() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{_any_of('other')})\b")
