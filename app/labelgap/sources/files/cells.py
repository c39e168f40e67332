"""Writes a row's cells in forms that stay the same when a spreadsheet saves the file again.

Stored keys and row hashes are made from these forms, so a change here would import old rows twice.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from labelgap.sources.cleaning.dates import parse_date
from labelgap.sources.files.rows import as_text

_THOUSANDS = re.compile(r"(?<=\d)[,.' ](?=\d{3}\b)")
_DECIMAL = re.compile(r"-?\d{1,12}(?:[,.' ]\d{3}){0,3}[,.]\d{1,15}")
_LIKE_A_DATE = re.compile(r"\d[-/., ]")
# A longer value is no number or date.
_SHORT = 40


def cells_for_key(cells: Iterable[object]) -> list[str]:
    """The cells that are not empty, in lower case, with 4.50 as 4,5 and with day and month in any order."""
    return list(filter(None, map(_for_key, cells)))


def row_for_hash(cells: Iterable[object]) -> str:
    """All the cells in order, as one text. Unlike `cells_for_key`, it tells 1 February from 2 January."""
    texts = [_for_hash(text) if len(text) <= _SHORT else text.strip() for text in map(as_text, cells)]
    return "\0".join(texts).rstrip("\0")


def _for_key(value: object) -> str:
    text = " ".join(as_text(value).casefold().split())
    if len(text) > _SHORT or not any(map(str.isdigit, text)):
        return text
    with suppress(ValueError):
        return repr(_number(text))
    for day_first in (True, False):
        with suppress(ValueError):
            if date := parse_date(text, day_first):
                return f"{date.year} {sorted((date.month, date.day))} {_time_of_day(text)}"
    return text


@lru_cache(maxsize=8192)
def _for_hash(written: str) -> str:
    text = written.strip()
    if text.isdigit():
        return text.lstrip("0") or "0"
    if _DECIMAL.fullmatch(text):
        with suppress(ValueError):
            return as_text(_number(text))
    # A wrong guess does no harm, since the date is only compared. With dots, the day usually comes first.
    for day_first in ("." in text[:3], True) if _LIKE_A_DATE.search(text) else ():
        with suppress(ValueError):
            return f"{parse_date(text, day_first)} {_time_of_day(text)}"
    return text


def _number(text: str) -> float:
    return float(_THOUSANDS.sub("", text).replace(",", "."))


def _time_of_day(text: str) -> str:
    """Minutes and seconds, which are the same on a 12-hour and a 24-hour clock."""
    return "".join(part[:2] for part in text.split(":")[1:3]).rstrip("0")
