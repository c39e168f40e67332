"""Give each section of a label its kind and its full title, such as "WARNINGS > Liver Injury"."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from labelgap.core.label import SAFETY, Section, SectionKind
from labelgap.labels.formats.headings import HIGHLIGHTS, Heading, by_code, by_title, label_phrases, wordings
from labelgap.labels.formats.raw import RawLabel, RawSection

UNTITLED = "Untitled section"
_TITLE_CHARACTERS = 200


@dataclass(frozen=True, slots=True)
class _Position:
    """Where a section stands in the label's outline."""

    depth: int
    path: tuple[str, ...]
    # None while nothing says what the text is for.
    kind: SectionKind | None
    # In a numbered label each topic has its own section, so a subsection is of its parent's kind.
    numbered: bool = False

    @property
    def in_precautions(self) -> bool:
        """Whether it is under PRECAUTIONS, where old labels keep interactions, pregnancy and more."""
        return bool(self.path) and self.path[0].upper() == "PRECAUTIONS"


def sections(raw: RawLabel) -> tuple[Section, ...]:
    """One section for each part that has text. The Highlights come last, as they only repeat the rest."""
    found = [
        Section(_final_kind(position.kind, text, raw), " > ".join(position.path) or UNTITLED, text)
        for position, text in _positions(list(_split_at_inline_headings(raw.parts)))
        if text
    ]
    return tuple(sorted(dict.fromkeys(found), key=in_highlights))


def in_highlights(section: Section) -> bool:
    return HIGHLIGHTS in section.title.split(" > ")


def _positions(parts: list[RawSection]) -> Iterator[tuple[_Position, str]]:
    above: list[_Position] = []
    for part, following in pairwise([*parts, RawSection(-1, "", "")]):
        before = above[0] if above else None
        while above and above[-1].depth >= part.depth:
            above.pop()
        above.append(_inner_position(above[-1], part) if above else _top_position(part, before))
        yield above[-1], _text(part, is_leaf=following.depth <= part.depth)


def _top_position(part: RawSection, before: _Position | None) -> _Position:
    heading = _heading(part)
    kind = heading.kind if heading else None
    # Some makers put subsections beside their section instead of inside it.
    if not heading and part.title != HIGHLIGHTS and before and before.kind is not SectionKind.BOXED_WARNING:
        kind = before.kind if before.kind in SAFETY else None
    return _Position(part.depth, _titles(part), kind, part.title[:1].isdigit())


def _inner_position(parent: _Position, part: RawSection) -> _Position:
    heading = _heading(part)
    kind = heading.kind if heading and _has_own_kind(heading, part, parent) else parent.kind
    path = tuple(dict.fromkeys(parent.path + _titles(part)))
    return _Position(part.depth, path, kind, parent.numbered or part.title[:1].isdigit())


def _has_own_kind(heading: Heading, part: RawSection, parent: _Position) -> bool:
    """Whether a subsection is of its own kind. "Pediatric Use" under dosing is still about dosing."""
    if parent.kind is None:
        return True
    if heading.kind is SectionKind.OTHER:
        # "Clinical Studies" under ADVERSE REACTIONS heads the reactions that were seen in them.
        of_animals = heading.name.startswith(("Animal", "Carcinogenesis"))
        return of_animals and not (parent.numbered and parent.kind in SAFETY)
    if parent.kind in (SectionKind.WARNINGS, SectionKind.DRUG_FACTS) or parent.in_precautions:
        return not parent.numbered and heading.kind is not SectionKind.INDICATIONS
    if parent.kind is SectionKind.DEPENDENCE and heading.kind is SectionKind.OVERDOSE:
        return True
    is_certain = by_code(part.code) is not None or heading.kind is SectionKind.PATIENT_TEXT
    return parent.kind not in SAFETY and heading.kind in SAFETY and is_certain


def _heading(part: RawSection) -> Heading | None:
    """A section's heading, by its code. A safety title wins, since makers sometimes miscode those."""
    coded, titled = by_code(part.code), by_title(part.title)
    if coded and titled and titled.main and titled.kind in SAFETY and coded.kind not in SAFETY:
        return titled
    return coded or titled


def _titles(part: RawSection) -> tuple[str, ...]:
    coded = by_code(part.code)
    title = part.title[:_TITLE_CHARACTERS].rstrip(": ") or (coded.name if coded else "")
    return (title,) if title else ()


def _text(part: RawSection, *, is_leaf: bool) -> str:
    """A section's text, with its title in front when that is really a whole warning."""
    is_statement = is_leaf and not part.text and not part.title[:1].isdigit() and not by_title(part.title)
    if is_statement or len(part.title) > _TITLE_CHARACTERS:
        return f"{part.title}\n{part.text}".strip()
    return part.text


def _final_kind(kind: SectionKind | None, text: str, raw: RawLabel) -> SectionKind:
    if kind in (None, SectionKind.OTHER) and _leaflet_phrases().search(text.lower()):
        return SectionKind.PATIENT_TEXT
    # A boxed warning that lacks its code and heading still sends the reader on to the full warning.
    if kind is None and "see warnings" in text.lower():
        return SectionKind.WARNINGS
    if kind is SectionKind.WARNINGS and raw.over_the_counter:
        return SectionKind.DRUG_FACTS
    return kind or SectionKind.OTHER


def _split_at_inline_headings(parts: Iterable[RawSection]) -> Iterator[RawSection]:
    """Splits an old label's PRECAUTIONS at headings in running text, such as "Drug Interactions:"."""
    precautions: RawSection | None = None
    for part in parts:
        heading = _heading(part)
        if not precautions or part.depth <= precautions.depth:
            precautions = part if heading and heading.name == "Precautions" else None
        # Advice for patients has a "Pregnancy" paragraph of its own, and goes on after it.
        if precautions and not (heading and heading.kind is SectionKind.PATIENT_TEXT):
            yield from _split(part, max(part.depth, precautions.depth + 1))
        else:
            yield part


def _split(part: RawSection, depth: int) -> list[RawSection]:
    found = [match for match in _inline_heading().finditer(part.text) if match["title"][0].isupper()]
    edges = [*(match.start() for match in found), len(part.text)]
    inner = [
        RawSection(depth, match["title"], part.text[match.end() : end].strip())
        for match, end in zip(found, edges[1:], strict=True)
    ]
    return [replace(part, text=part.text[: edges[0]].strip()), *inner]


@cache
def _inline_heading() -> re.Pattern[str]:
    # A lone word such as "Use" or "Warning" begins too many sentences.
    titles = "|".join(re.escape(title) for title in wordings() if " " in title or title == "Pregnancy")
    return re.compile(
        rf"(?:^|(?<=[.)\]] ))(?P<title>(?i:{titles}))(?:[:.]?$|[:.]? (?=[A-Z(])|: | ?[–—] ?| - )",
        re.MULTILINE,
    )


@cache
def _leaflet_phrases() -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, label_phrases("leaflet"))))
