"""Rules that find birth dates and record numbers. Each needs a cue, so doses and onset dates stay."""

import re
from collections.abc import Iterator

from labelgap.core.masking.details import Detail, DetailKind
from labelgap.core.masking.names import name_after, name_before

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_WHOLE_DATE = (
    rf"(?:\d\d?|{_YEAR})(?: ?[-/.] ?\d\d? ?[-/.] ?| \d\d? )(?:{_YEAR}|\d\d?)"
    rf"|(?:{_DAY}[-/. ]{{0,2}}(?:of )?{_MONTH}|{_MONTH}[-/ ]?(?:the )?{_DAY}\b)"
    rf"[-/, ]{{0,2}}(?:{_YEAR}|'?\d\d)"
)
_YEAR_OR_MONTH = rf"(?:{_MONTH},? (?:of )?|\d\d?[-/.])?{_YEAR}"
# What may stand between a cue and its value.
_GAP = r"(?:[\s:#.=(–-]{1,3}+|(?:is|was|on|the)\b){0,5}"
_NO_AMOUNT = r"(?!\w|[-/.,]\d| ?(?:%|(?:mg|mcg|[µμu]g|micro\w*|ml|iu|units?|times|days|weeks|months)\b))"
_NUMBER = r"(?:number|num|nr|no)\b"
# "[id]" is a number that cleaning has removed already, and still shows whose name stands beside it.
_CODE = r"(\[id\]|(?=[a-z-]{0,6}\d)[a-z\d]{1,20}(?:[-/][a-z]{0,4}\d[a-z\d]{0,19}){0,4}(?: \d{3,4}){0,3})"
_FOUR_DIGITS = r"(?=\[id\]|[a-z-]{0,6}(?:\d[-/]?){4})"

_AFTER_DOB = re.compile(
    rf"\)?{_GAP}({_WHOLE_DATE}|{_YEAR_OR_MONTH}|\d{{8}}|\d{{6}}|\d\d?/\d\d?|{_MONTH} {_DAY}|{_DAY} {_MONTH})"
    rf"{_NO_AMOUNT}",
    re.IGNORECASE,
)
_AFTER_BORN = re.compile(
    rf"(?: (?:in|at) [^\W\d]+(?:,? [^\W\d]+){{0,2}}?,?)??{_GAP}(?:in )?"
    rf"({_WHOLE_DATE}|(?P<year>{_YEAR_OR_MONTH}))"
    # "Born 1 May 1990 to 30 April 1995" is a cohort.
    rf"{_NO_AMOUNT}(?!,? ?(?:to|through|[-–]) ?(?:{_MONTH} )?\d\d?(?!\d? ?mg)| or (?:later|earlier))",
    re.IGNORECASE,
)
_AFTER_MRN = re.compile(rf"(?:[ _]?{_NUMBER})?{_GAP}{_CODE}{_NO_AMOUNT}", re.IGNORECASE)
_AFTER_HOLDER = re.compile(
    rf"(?:['’]s|\.)?[ _-]?(?:(?:i\.?d|identifier|identification)(?![a-z])(?: {_NUMBER})?{_GAP}"
    # "Patient no 12" and "case #3" count the people in a paper.
    rf"|(?:{_NUMBER}|#|code|ref){_GAP}{_FOUR_DIGITS}|:? ?(?=[a-z]{{0,3}}\d{{5}})){_CODE}{_NO_AMOUNT}",
    re.IGNORECASE,
)
_AFTER_ID = re.compile(rf"(?: {_NUMBER})?{_GAP}{_FOUR_DIGITS}{_CODE}{_NO_AMOUNT}", re.IGNORECASE)
_OWN = re.compile(
    r"(?:\b(?:(?:I|he|she|pt|patient) was|my|his|her) |[.,;(] ?|^)\Z", re.IGNORECASE | re.MULTILINE
)
_OWN_REACH = 20


def birth_date(text: str, start: int, end: int) -> Iterator[Detail]:
    return _with_name(_AFTER_DOB.match(text, end), "date", start)


def date_after_born(text: str, start: int, end: int) -> Iterator[Detail]:
    """A date without a day must be the subject's own: "after my son was born in 2005" dates an onset."""
    found = _AFTER_BORN.match(text, end)
    is_other = found and found["year"] and not (_is_own(text, start) or any(name_before(text, start)))
    return _with_name(None if is_other else found, "date", start)


def record_number(text: str, start: int, end: int) -> Iterator[Detail]:
    return _with_name(_AFTER_MRN.match(text, end), "id", start)


def number_of_holder(text: str, start: int, end: int) -> Iterator[Detail]:
    """After a word such as "patient" or "chart"."""
    return _with_name(_AFTER_HOLDER.match(text, end), "id", start)


def bare_id(text: str, start: int, end: int) -> Iterator[Detail]:
    """After "my ID", or an "ID" that opens a clause, but not after "PubMed ID" or "trial ID"."""
    found = _AFTER_ID.match(text, end)
    is_own = found and (_is_own(text, start) or any(name_before(text, start)))
    return _with_name(found if is_own else None, "id", start)


def _is_own(text: str, cue: int) -> bool:
    return bool(_OWN.search(text, max(0, cue - _OWN_REACH), cue))


def _with_name(value: re.Match[str] | None, kind: DetailKind, cue: int) -> Iterator[Detail]:
    """The matched value and any name beside it. Nothing if there is no match."""
    if value:
        yield from [Detail(*value.span(1), kind)] if value[1] != "[id]" else []
        yield from name_before(value.string, cue)
        yield from name_after(value.string, cue, value.end())
