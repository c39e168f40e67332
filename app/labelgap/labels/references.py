"""Find the drugs whose labels a label refers to for more reactions: "see the omeprazole package insert"."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from labelgap.core.drug import Drug
from labelgap.core.label import Label, SectionKind
from labelgap.drugs.catalog import Catalog
from labelgap.labels.formats.headings import label_phrases
from labelgap.labels.formats.identity import named_drugs

# How far from "package insert" the name may stand: "the omeprazole magnesium package insert".
_REACH = 40
_PARAGRAPH = 400


def referenced_drugs(labels: Iterable[Label], drug: Drug, catalog: Catalog) -> list[Drug]:
    """Only drugs akin to this one count. Labels also refer to drugs that are merely taken with it."""
    found: dict[str, Drug] = {}
    for beside, before in dict.fromkeys(_references(labels)):
        for other in filter(None, map(catalog.lookup, named_drugs(beside, catalog))):
            is_akin = set(other.classes) & set(drug.classes) or any(
                cue in before for cue in label_phrases("kinship")
            )
            if is_akin and len(other.ingredients) == 1 and other.key not in drug.ingredients:
                found[other.key] = other
    return list(found.values())


def _references(labels: Iterable[Label]) -> Iterator[tuple[str, str]]:
    """For each mention of another label, the words around it and the paragraph that leads up to it."""
    sections = (section for label in labels for section in label.sections)
    for text in dict.fromkeys(s.text.lower() for s in sections if s.kind is SectionKind.ADVERSE_REACTIONS):
        for match in _reference_pattern().finditer(text):
            before = text[max(0, match.start() - _PARAGRAPH) : match.start()].rpartition("\n")[2]
            after = text[match.end() : match.end() + _REACH] if match["of"] else ""
            yield after or before[-_REACH:], before


@cache
def _reference_pattern() -> re.Pattern[str]:
    return re.compile(rf"(?:{'|'.join(map(re.escape, label_phrases('pointer')))})s?(?P<of> (?:for|of) )?")
