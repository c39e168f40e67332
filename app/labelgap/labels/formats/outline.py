"""Gives each part of a label its kind and its path of titles."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from labelgap.core.label import SAFETY, Section, SectionKind
from labelgap.labels.formats.draft import Draft, Part
from labelgap.labels.formats.headings import HIGHLIGHTS, Heading, by_code, by_title, cues, wordings

UNTITLED = "Untitled section"
_TITLE_CHARACTERS = 200


@dataclass(frozen=True, slots=True)
class _Place:
    depth: int
    path: tuple[str, ...]
    # None while nothing says what the text is for.
    kind: SectionKind | None
    # In a numbered label each topic has its own section, so a subsection is of its parent's kind.
    numbered: bool = False

    @property
    def in_precautions(self) -> bool:
        """An old label keeps interactions, pregnancy and advice for patients there, nested at will."""
        return bool(self.path) and self.path[0].upper() == "PRECAUTIONS"


def sections(draft: Draft) -> tuple[Section, ...]:
    """One section for each part that has text. The Highlights come last, as they only repeat the rest."""
    found = [
        Section(_final_kind(place.kind, text, draft), " > ".join(place.path) or UNTITLED, text)
        for place, text in _placed(list(_with_run_in_headings(draft.parts)))
        if text
    ]
    return tuple(sorted(dict.fromkeys(found), key=in_highlights))


def in_highlights(section: Section) -> bool:
    return HIGHLIGHTS in section.title.split(" > ")


def _placed(parts: list[Part]) -> Iterator[tuple[_Place, str]]:
    above: list[_Place] = []
    for part, following in pairwise([*parts, Part(-1, "", "")]):
        before = above[0] if above else None
        while above and above[-1].depth >= part.depth:
            above.pop()
        above.append(_inside(above[-1], part) if above else _at_top(part, before))
        yield above[-1], _text(part, is_leaf=following.depth <= part.depth)


def _at_top(part: Part, before: _Place | None) -> _Place:
    heading = _heading(part)
    kind = heading.kind if heading else None
    # Some makers put subsections beside their section instead of inside it.
    if not heading and part.title != HIGHLIGHTS and before and before.kind is not SectionKind.BOXED_WARNING:
        kind = before.kind if before.kind in SAFETY else None
    return _Place(part.depth, _titles(part), kind, part.title[:1].isdigit())


def _inside(parent: _Place, part: Part) -> _Place:
    heading = _heading(part)
    kind = heading.kind if heading and _overrules(heading, part, parent) else parent.kind
    path = tuple(dict.fromkeys(parent.path + _titles(part)))
    return _Place(part.depth, path, kind, parent.numbered or part.title[:1].isdigit())


def _overrules(heading: Heading, part: Part, parent: _Place) -> bool:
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


def _heading(part: Part) -> Heading | None:
    """The code decides, except that makers now and then give a safety section another one's code."""
    coded, titled = by_code(part.code), by_title(part.title)
    if coded and titled and titled.main and titled.kind in SAFETY and coded.kind not in SAFETY:
        return titled
    return coded or titled


def _titles(part: Part) -> tuple[str, ...]:
    coded = by_code(part.code)
    title = part.title[:_TITLE_CHARACTERS].rstrip(": ") or (coded.name if coded else "")
    return (title,) if title else ()


def _text(part: Part, *, is_leaf: bool) -> str:
    """A whole warning is sometimes typed as a title."""
    is_statement = is_leaf and not part.text and not part.title[:1].isdigit() and not by_title(part.title)
    if is_statement or len(part.title) > _TITLE_CHARACTERS:
        return f"{part.title}\n{part.text}".strip()
    return part.text


def _final_kind(kind: SectionKind | None, text: str, draft: Draft) -> SectionKind:
    if kind in (None, SectionKind.OTHER) and _leaflet().search(text.lower()):
        return SectionKind.PATIENT_TEXT
    # A boxed warning that lacks its code and heading still sends the reader on to the full warning.
    if kind is None and "see warnings" in text.lower():
        return SectionKind.WARNINGS
    if kind is SectionKind.WARNINGS and draft.over_the_counter:
        return SectionKind.DRUG_FACTS
    return kind or SectionKind.OTHER


def _with_run_in_headings(parts: Iterable[Part]) -> Iterator[Part]:
    """An old label's PRECAUTIONS may have "Drug Interactions:" and the like in its running text."""
    precautions: Part | None = None
    for part in parts:
        heading = _heading(part)
        if not precautions or part.depth <= precautions.depth:
            precautions = part if heading and heading.name == "Precautions" else None
        # Advice for patients has a "Pregnancy" paragraph of its own, and goes on after it.
        if precautions and not (heading and heading.kind is SectionKind.PATIENT_TEXT):
            yield from _split(part, max(part.depth, precautions.depth + 1))
        else:
            yield part


def _split(part: Part, depth: int) -> list[Part]:
    found = [match for match in _run_in().finditer(part.text) if match["title"][0].isupper()]
    edges = [*(match.start() for match in found), len(part.text)]
    inner = [
        Part(depth, match["title"], part.text[match.end() : end].strip())
        for match, end in zip(found, edges[1:], strict=True)
    ]
    return [replace(part, text=part.text[: edges[0]].strip()), *inner]


@cache
def _run_in() -> re.Pattern[str]:
    # A lone word such as "Use" or "Warning" begins too many sentences.
    titles = "|".join(re.escape(title) for title in wordings() if " " in title or title == "Pregnancy")
    return re.compile(
        rf"(?:^|(?<=[.)\]] ))(?P<title>(?i:{titles}))(?:[:.]?$|[:.]? (?=[A-Z(])|: | ?[–—] ?| - )",
        re.MULTILINE,
    )


@cache
def _leaflet() -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, cues("leaflet"))))
