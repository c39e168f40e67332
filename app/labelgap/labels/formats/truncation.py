"""Tell whether a label was cut short, in formats with no closing tag to show it: text, PDF and pages."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import takewhile

from labelgap.core.label import Section, SectionKind
from labelgap.labels.formats.headings import by_title, label_phrases
from labelgap.labels.formats.outline import in_highlights
from labelgap.labels.statements.named_as import SECTION_DEFAULTS

# Up to about a page, a label need not have every section that the FDA asks for.
_SHORT_CHARACTERS = 3_000
# How far from the end the maker's imprint may stand.
_TAIL_CHARACTERS = 1_500
_REFERENCE = re.compile(r"\b[Ss]ee (?:[A-Z][A-Za-z ]{3,40} \( ?(1?\d)(?:\.\d\d?)? ?[),]|(17) for)")
_LEAFLET = re.compile(r"Medication Guide|patient labeling|Patient Information", re.IGNORECASE)
_MAIN = frozenset({SectionKind.ADVERSE_REACTIONS, SectionKind.WARNINGS, SectionKind.DRUG_FACTS})
_NUMBER = re.compile(r"\d{1,2}")


def is_cut(sections: Sequence[Section]) -> bool:
    """Whether the text stops before a label's usual end, such as "How Supplied" or the maker's name."""
    body = [section for section in sections if not in_highlights(section)]
    last, text = body[-1], "\n".join(section.text for section in sections)
    is_short = len(text) <= _SHORT_CHARACTERS
    later = {_heading(section) for section in takewhile(lambda s: s.kind not in _MAIN, reversed(body))}
    reaches_end = not later.isdisjoint(label_phrases("closing") + label_phrases("last"))
    if _lacks_cited_section(body, text, reaches_end):
        return True
    if not is_short and {SectionKind.WARNINGS, SectionKind.DRUG_FACTS}.isdisjoint(s.kind for s in body):
        return True
    if _closing_phrases().search(last.text[-_TAIL_CHARACTERS:]) or not later.isdisjoint(
        label_phrases("last")
    ):
        return False
    is_read, is_finished = last.kind in SECTION_DEFAULTS, last.text.endswith((".", ")", "]"))
    if is_short:
        return last.kind in _MAIN or (is_read and not is_finished)
    # Section 16 is followed by the advice for patients, and a leaflet that is named may be printed after it.
    more_follows = last.title.startswith("16") or _LEAFLET.search(text) is not None
    return is_read or more_follows or not (reaches_end and is_finished)


def _lacks_cited_section(body: Sequence[Section], text: str, reaches_end: bool) -> bool:
    """Whether the text cites a later section than it has, as in "see Clinical Pharmacology (12.3)"."""
    highest = max((int(number[0]) for s in body if (number := _NUMBER.match(s.title))), default=0)
    cited = max((int(found[1] or found[2]) for found in _REFERENCE.finditer(text)), default=0)
    return cited > highest and (highest > 0 or not reaches_end)


def _heading(section: Section) -> str | None:
    heading = by_title(section.title.partition(" > ")[0])
    return heading.name if heading else None


@cache
def _closing_phrases() -> re.Pattern[str]:
    phrases = (r"\s+".join(map(re.escape, phrase.split())) for phrase in label_phrases("imprint"))
    return re.compile(rf"\b(?=[A-Z])(?i:{'|'.join(phrases)})\b")
