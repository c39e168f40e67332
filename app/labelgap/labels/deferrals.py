"""The other drugs whose labels a label leaves some of its adverse reactions to."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from labelgap.core.drug import Drug
from labelgap.core.label import Label, SectionKind
from labelgap.drugs.catalog import Catalog
from labelgap.labels.formats.headings import cues
from labelgap.labels.providers.identity import named_drugs

# How far from the pointer the name may stand: "the omeprazole magnesium package insert".
_REACH = 40
_PARAGRAPH = 400


def deferred_to(labels: Iterable[Label], drug: Drug, catalog: Catalog) -> list[Drug]:
    """Labels also point to drugs that are merely taken together, whose reactions are not this drug's."""
    found: dict[str, Drug] = {}
    for beside, before in dict.fromkeys(_pointers(labels)):
        for other in filter(None, map(catalog.lookup, named_drugs(beside, catalog))):
            is_kin = set(other.classes) & set(drug.classes) or any(cue in before for cue in cues("kinship"))
            if is_kin and len(other.ingredients) == 1 and other.key not in drug.ingredients:
                found[other.key] = other
    return list(found.values())


def _pointers(labels: Iterable[Label]) -> Iterator[tuple[str, str]]:
    """For each mention of another label, the words around it and the paragraph that leads up to it."""
    sections = (section for label in labels for section in label.sections)
    for text in {
        section.text.lower(): None for section in sections if section.kind is SectionKind.ADVERSE_REACTIONS
    }:
        for match in _pointer().finditer(text):
            before = text[max(0, match.start() - _PARAGRAPH) : match.start()].rpartition("\n")[2]
            after = text[match.end() : match.end() + _REACH] if match["of"] else ""
            yield after or before[-_REACH:], before


@cache
def _pointer() -> re.Pattern[str]:
    return re.compile(rf"(?:{'|'.join(map(re.escape, cues('pointer')))})s?(?P<of> (?:for|of) )?")
