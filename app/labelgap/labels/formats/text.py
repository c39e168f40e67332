"""Parse a label given as plain text or the text of a PDF, where headings are known by their words."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import pairwise

from labelgap.labels.formats.flat_text import split_at_numbers, tidy
from labelgap.labels.formats.headings import HIGHLIGHTS, by_title, label_phrases, wordings
from labelgap.labels.formats.raw import RawLabel, RawSection
from labelgap.sources.cleaning.dates import parse_date

_DECORATION = " #*=_-–—:"
_HEADING = re.compile(r"(?:\d{1,2}\.?\s?)?[A-Z][^\t.;\[\]]{1,90}")
_BOXED = re.compile(r"WARNINGS?: [^a-z]+")
_CONTENTS = re.compile(r"FULL PRESCRIBING INFORMATION")
_LEADS_ON = re.compile(r"(?:\b(?:[Ss]ee|and|under|also)|[(\[,])$")
_SUBJECT = re.compile(r"needed to use (.{1,100}?) safely")
_REVISED = re.compile(
    r"\b(?:Revised|REVISED|Rev|REV|Issued|Last [Rr]evised|Revision [Dd]ate|Date of [Rr]evision)\b[.:\s]{1,4}"
    r"(?:(?P<month>\d\d?)[/-](?:(?P<day>\d\d?)[/-])?(?P<year>\d{4}|\d\d)"
    r"|(?P<written>(?:\d\d? )?[A-Za-z]{3,9}\.?,? (?:\d\d?, )?\d{4}|\d{4}-\d\d(?:-\d\d)?))\b"
)
_TITLE_LINES = 12
_TITLE_CHARACTERS = 200
_WRAPPED = range(50, 135)


def parse_text(text: str, title: str | None = None) -> RawLabel:
    lines = _broken_at_headings().sub(r"\n\1\n", tidy(text)).split("\n")
    parts = list(_parts([line for line in map(str.strip, lines) if line]))
    opening = [line for part in parts[:2] if not by_title(part.title) for line in part.text.split("\n")]
    names = (*_title_lines(opening[:_TITLE_LINES]), *filter(None, [title]))
    return RawLabel(
        title="",
        parts=tuple(parts),
        names=names,
        over_the_counter=is_drug_facts(text),
        date=_revision_date(text),
        has_codes=False,
        known_whole=False,
    )


def _title_lines(lines: list[str]) -> list[str]:
    """Those of a label's first lines that may name its drug."""
    subjects = [match[1] for line in lines if (match := _SUBJECT.search(line))]
    return [line for line in lines if len(line) <= _TITLE_CHARACTERS and not line.endswith(".")] + subjects


def is_drug_facts(text: str) -> bool:
    lowered = text.lower()
    return "drug facts" in lowered or ("active ingredient" in lowered and "stop use and ask" in lowered)


def _parts(lines: list[str]) -> Iterator[RawSection]:
    starts = _headings(lines)
    in_highlights = False
    yield RawSection(0, "", _unwrapped(lines[: starts[0] if starts else None]))
    for start, end in pairwise([*starts, len(lines)]):
        title, text = lines[start].strip(_DECORATION), _unwrapped(lines[start + 1 : end])
        if title.startswith("HIGHLIGHTS OF"):
            in_highlights = True
            yield RawSection(0, HIGHLIGHTS, text)
            continue
        in_highlights = in_highlights and not _CONTENTS.match(title) and not title[0].isdigit()
        code = "boxed_warning" if _BOXED.fullmatch(title) else None
        yield from split_at_numbers(RawSection(int(in_highlights), title, text, code))


def _headings(lines: list[str]) -> list[int]:
    """The headings' line numbers. If they are in capitals, "Adverse Reactions" is only a subheading."""
    found = [at for at, line in enumerate(lines) if _is_heading(line, lines[at - 1] if at else "")]
    capitals = {at for at in found if lines[at].isupper()}
    if not any("ADVERSE" in lines[at] for at in capitals):
        return found
    return [at for at in found if at in capitals or lines[at].startswith(("Medication Guide", "Patient Inf"))]


def _is_heading(line: str, before: str) -> bool:
    title = line.strip(_DECORATION)
    if not _HEADING.fullmatch(title) or title.count("(") != title.count(")") or _LEADS_ON.search(before[-8:]):
        return False
    if title.startswith("HIGHLIGHTS OF") or _CONTENTS.match(title) or _BOXED.fullmatch(title):
        return True
    heading = by_title(title)
    return heading is not None and heading.main


def _unwrapped(lines: list[str]) -> str:
    """Puts back together the sentences of a text that was wrapped to a fixed width."""
    pieces = lines[:1]
    for before, line in pairwise(lines):
        is_full = len(before) in _WRAPPED and "\t" not in before + line and not before.endswith((".", ":"))
        unfinished = before.endswith(",") or before.split()[-1] in label_phrases("minor")
        pieces += [" " if is_full and (unfinished or line[0].islower() or line[0] == "(") else "\n", line]
    return "".join(pieces)


@cache
def _broken_at_headings() -> re.Pattern[str]:
    """Matches a heading in capitals that shares its line with a sentence."""
    titles = "|".join(re.escape(t.upper()) for t in wordings(main=True) if len(t) > len("Warning"))
    return re.compile(
        rf"(?:^|(?<=[a-z)]\. ))((?:\d{{1,2}} )?(?:{titles}))(?:$|:? (?=[A-Z][a-z]+ [a-z]))", re.MULTILINE
    )


def _revision_date(text: str) -> datetime.date | None:
    """The date in the first "Revised: 9/2021". Later ones date the leaflet or the packaging."""
    for found in _REVISED.finditer(text):
        written = found["written"] or f"{found['month']}/{found['day'] or 1}/{found['year']}"
        with suppress(ValueError):
            if (date := parse_date(written, day_first=False)) and date <= datetime.date.today():
                return date
    return None
