"""A label as plain text or as the text of a PDF, where only wording shows the headings."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from labelgap.labels.formats.draft import Draft, Part
from labelgap.labels.formats.headings import HIGHLIGHTS, by_title, cues, wordings
from labelgap.labels.formats.revision import revision_date
from labelgap.labels.formats.runs import numbered_parts, tidy

_DECORATION = " #*=_-–—:"
_HEADING = re.compile(r"(?:\d{1,2}\.?\s?)?[A-Z][^\t.;\[\]]{1,90}")
_BOXED = re.compile(r"WARNINGS?: [^a-z]+")
_CONTENTS = re.compile(r"FULL PRESCRIBING INFORMATION")
_LEADS_ON = re.compile(r"(?:\b(?:[Ss]ee|and|under|also)|[(\[,])$")
_SUBJECT = re.compile(r"needed to use (.{1,100}?) safely")
_TITLE_LINES = 12
_TITLE_CHARACTERS = 200
_WRAPPED = range(50, 135)


def text_draft(text: str, title: str | None = None) -> Draft:
    lines = _broken_at_headings().sub(r"\n\1\n", tidy(text)).split("\n")
    parts = list(_parts([line for line in map(str.strip, lines) if line]))
    opening = [line for part in parts[:2] if not by_title(part.title) for line in part.text.split("\n")]
    names = (*title_lines(opening[:_TITLE_LINES]), *filter(None, [title]))
    return Draft(
        title="",
        parts=tuple(parts),
        names=names,
        over_the_counter=is_drug_facts(text),
        date=revision_date(text),
        coded=False,
        closed=False,
    )


def title_lines(lines: list[str]) -> list[str]:
    """Those of a label's first lines that may name its drug."""
    subjects = [match[1] for line in lines if (match := _SUBJECT.search(line))]
    return [line for line in lines if len(line) <= _TITLE_CHARACTERS and not line.endswith(".")] + subjects


def is_drug_facts(text: str) -> bool:
    lowered = text.lower()
    return "drug facts" in lowered or ("active ingredient" in lowered and "stop use and ask" in lowered)


def _parts(lines: list[str]) -> Iterator[Part]:
    starts = _headings(lines)
    in_highlights = False
    yield Part(0, "", _unwrapped(lines[: starts[0] if starts else None]))
    for start, end in pairwise([*starts, len(lines)]):
        title, text = lines[start].strip(_DECORATION), _unwrapped(lines[start + 1 : end])
        if title.startswith("HIGHLIGHTS OF"):
            in_highlights = True
            yield Part(0, HIGHLIGHTS, text)
            continue
        in_highlights = in_highlights and not _CONTENTS.match(title) and not title[0].isdigit()
        code = "boxed_warning" if _BOXED.fullmatch(title) else None
        yield from numbered_parts(Part(int(in_highlights), title, text, code))


def _headings(lines: list[str]) -> list[int]:
    """Where a label has headings in capitals, "Adverse Reactions" is only a subheading or a column."""
    found = [at for at, line in enumerate(lines) if _is_heading(line, lines[at - 1] if at else "")]
    capitals = [at for at in found if lines[at].isupper()]
    if not any("ADVERSE" in lines[at] for at in capitals):
        return found
    return [
        at for at in found if lines[at].isupper() or lines[at].startswith(("Medication Guide", "Patient Inf"))
    ]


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
        runs_on = (
            line[0].islower() or line[0] == "(" or before.endswith(",") or before.split()[-1] in cues("minor")
        )
        pieces += [" " if is_full and runs_on else "\n", line]
    return "".join(pieces)


@cache
def _broken_at_headings() -> re.Pattern[str]:
    """A heading in capitals that shares its line with the sentence before it or after it."""
    titles = "|".join(
        re.escape(title.upper()) for title in wordings(main=True) if len(title) > len("Warning")
    )
    return re.compile(
        rf"(?:^|(?<=[a-z)]\. ))((?:\d{{1,2}} )?(?:{titles}))(?:$|:? (?=[A-Z][a-z]+ [a-z]))", re.MULTILINE
    )
