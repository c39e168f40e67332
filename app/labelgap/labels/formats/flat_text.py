"""Find the lines, table cells and numbered subsections in text that has lost its markup."""

import re
from collections.abc import Iterator
from itertools import takewhile

from labelgap.labels.formats.headings import label_phrases
from labelgap.labels.formats.raw import RawSection

_GAP = re.compile(r" {2,}")
_WIDE_GAP = re.compile(r"(?<=\w) {8,}+(?=[^\W\d])")
_FIGURES = re.compile(r"[<>≤≥=\-–]* ?\d[\d\s.,%/<>()*†‡\-–]*")
_SUBSECTION = re.compile(r"(?<!\S)(\d{1,2})\.(\d{1,2})\.? ++(?=[A-Z][A-Za-z])")
_POINTS_AT_NUMBER = re.compile(r"(?:[(,]|\b(?:[Ss]ections?|see|and|Table|Figure))\s*$")
_HEADING_CHARACTERS = 160


def tidy(text: str) -> str:
    """Lines without padding. Where spaces line up a table's columns, tabs take their place."""
    return "\n".join(filter(None, map(_tidy_line, text.splitlines())))


def split_at_numbers(part: RawSection) -> Iterator[RawSection]:
    """A section such as "6 ADVERSE REACTIONS", split at its "6.1", "6.2" and so on."""
    starts = list(_subsections(part))
    edges = [*(match.start() for match in starts), len(part.text)]
    yield RawSection(part.depth, part.title, part.text[: edges[0]].strip(), part.code)
    for match, end in zip(starts, edges[1:], strict=True):
        heading, text = _heading_and_text(part.text[match.end() : end].strip())
        yield RawSection(part.depth + 1, f"{match[1]}.{match[2]} {heading}", text)


def _tidy_line(line: str) -> str:
    cells = _GAP.split(line.strip())
    is_row = len(cells) > 1 and _FIGURES.fullmatch(cells[-1])
    if is_row and line.count("(") == line.count(")") and "( " not in line:
        line = "\t".join(cells)
    return "\t".join(" ".join(cell.split()) for cell in _WIDE_GAP.sub("\t", line).split("\t")).strip()


def _subsections(part: RawSection) -> Iterator[re.Match[str]]:
    """The subsection numbers in a text. Unlike references and table cells, they count upwards."""
    number, last = part.title.partition(" ")[0].rstrip("."), 0
    for match in _SUBSECTION.finditer(part.text):
        before = part.text[max(0, match.start() - 12) : match.start()]
        opens_line = not before or before.endswith("\n")
        is_next = last < int(match[2]) <= last + (9 if opens_line else 2)
        if match[1] == number and is_next and (opens_line or not _POINTS_AT_NUMBER.search(before)):
            last = int(match[2])
            yield match


def _heading_and_text(text: str) -> tuple[str, str]:
    line, _, rest = text.partition("\n")
    if len(line) <= _HEADING_CHARACTERS and not line.endswith((".", ":")):
        return line, rest
    minor, opening = label_phrases("minor"), line[:_HEADING_CHARACTERS].split(" ")
    words = list(takewhile(lambda word: not word.islower() or word in minor, opening))
    for at, word in enumerate(words):
        if at and word in label_phrases("opener") and words[at - 1] not in minor:
            heading = " ".join(words[:at])
            return heading, text[len(heading) :].strip()
    # The heading's end is a guess here, so the text keeps every word.
    starts = [at for at in range(1, len(words)) if words[at][:1].isupper() and words[at - 1] not in minor]
    return " ".join(words[: starts[-1]] if starts else words), text
