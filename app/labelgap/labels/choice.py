"""Which of a drug's stored labels to consult, and what to tell the pharmacist about them."""

import datetime
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

from labelgap.core.label import SAFETY, Label, SectionKind
from labelgap.drugs.forms import routes_agree
from labelgap.store.labels import StoredLabel

# Origins of labels from the user's files: given for a named drug, or imported without naming one.
GIVEN = "given"
IMPORTED = "file"
CUT_SHORT = "The label stops before its end, so nothing can be called unlisted. Give the whole label."
ONLY_DRUG_FACTS = (
    "The only label at hand is an over-the-counter one. Its Drug Facts name few effects, so “unlisted” says "
    "little. If the drug is also sold on prescription, that label may list them."
)
MOST_LABELS = 8
_OLD_YEARS = 5
_UNCHECKED_DAYS = 180
_WORD = re.compile(r"[a-z]{4,}")
_EFFECT_KINDS = SAFETY - {SectionKind.PATIENT_TEXT}


@dataclass(frozen=True, slots=True)
class ConsultedLabels:
    """The labels that a drug's verdicts are drawn from."""

    # The current labels of exactly the ingredient set, best first.
    labels: tuple[Label, ...]
    # The best label of each ingredient of a combination, and of any drug that a label refers to.
    borrowed: tuple[Label, ...] = ()
    # Sentences for the pharmacist about what these labels may lack.
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, labels: Iterable[Label]) -> Self:
        return cls(tuple(labels))

    @property
    def all(self) -> tuple[Label, ...]:
        return self.labels + self.borrowed


def has_safety_text(label: Label) -> bool:
    return any(section.kind in SAFETY and section.text.strip() for section in label.sections)


def ranked(stored: Sequence[StoredLabel], routes: Sequence[str] = ()) -> list[StoredLabel]:
    """The newest version of each label, best first. The one that the user gave last leads, unless cut."""
    # A label that does not name its drug counts only while no other is stored.
    stored = [item for item in stored if not item.label.assumed] or stored
    newest = {(_identity(item.label), item.label.cut): item for item in sorted(stored, key=_recency)}
    best = sorted(newest.values(), key=lambda item: _preference(item.label, routes), reverse=True)
    last = max((item for item in stored if item.origin == GIVEN), key=lambda item: item.checked, default=None)
    led = [last, *(item for item in best if item is not last)] if last else best
    return sorted(led, key=lambda item: item.label.cut)


def covering_labels(labels: Sequence[Label]) -> list[Label]:
    """Leaves out repackagers' copies. Keeps the first label, one for each route, and those that add words."""
    if len(labels) < 2:
        return list(labels)
    # Copies share most of their sections, and so the work on them.
    in_section = cache(_words)
    unseen = {at: _effect_words(label, in_section) for at, label in enumerate(labels)}
    chosen: list[int] = []
    routes: set[str] = set()
    while unseen and len(chosen) < MOST_LABELS:
        gains = {at: (not routes.issuperset(labels[at].routes), len(words)) for at, words in unseen.items()}
        best = max(gains, key=gains.__getitem__) if chosen else 0
        if chosen and not any(gains[best]):
            break
        chosen.append(best)
        routes.update(labels[best].routes)
        seen = unseen.pop(best)
        unseen = {at: words - seen for at, words in unseen.items()}
    return [labels[at] for at in sorted(chosen)]


def cautions(current: Sequence[StoredLabel], routes: Sequence[str], today: datetime.date) -> Iterator[str]:
    """Notes on why these labels may lack an effect: cut short, for another route, old or undated."""
    if not current:
        return
    if all(item.label.cut for item in current):
        yield CUT_SHORT
    if all(item.label.is_drug_facts for item in current):
        yield ONLY_DRUG_FACTS
    if all(item.label.assumed for item in current):
        yield "Nothing in the label says which drug it is for. Make sure that it is this drug's own."
    covered = sorted({route for item in current for route in item.label.routes})
    if routes and covered and not _covers(covered, routes):
        yield (
            f"The label is for the {' or '.join(covered)} form, not the {' or '.join(routes)} one, "
            "whose effects may differ."
        )
    dates = [item.label.date for item in current if item.label.date]
    if dates and (today - max(dates)).days > 365 * _OLD_YEARS:
        yield f"The newest label at hand dates from {max(dates):%B %Y}; a later one may list more effects."
    if not dates and not any(map(is_fetched, current)):
        yield "The label has no date, so it may be an old one; a later one may list more effects."
    checks = [item.checked for item in current if is_fetched(item)]
    if checks and (today - (checked := datetime.date.fromtimestamp(max(checks)))).days > _UNCHECKED_DAYS:
        yield f"The label was last checked for a newer version on {checked}. A run online checks it again."


def given(labels: Sequence[Label], routes: Sequence[str]) -> ConsultedLabels:
    """Labels from a file that is not stored, with the same notes that stored ones would get."""
    current = [StoredLabel(label, GIVEN, checked=0) for label in labels]
    return ConsultedLabels(tuple(labels), notes=tuple(cautions(current, routes, datetime.date.today())))


def is_fetched(item: StoredLabel) -> bool:
    return item.origin not in (GIVEN, IMPORTED)


def _identity(label: Label) -> object:
    """What the versions of one label share. Without a set id, each label stands alone."""
    return label.set_id or id(label)


def _recency(item: StoredLabel) -> tuple[int, datetime.date]:
    version = item.label.version or ""
    return int(version[:9]) if version.isdecimal() else 0, item.label.date or datetime.date.min


def _preference(label: Label, routes: Sequence[str]) -> tuple[bool, bool, bool, datetime.date]:
    # Drug Facts name few effects, so a prescription label of the same drug says more.
    is_full = any(section.kind is SectionKind.ADVERSE_REACTIONS for section in label.sections)
    return _covers(label.routes, routes), is_full, label.original, label.date or datetime.date.min


def _covers(covered: Sequence[str], asked: Sequence[str]) -> bool:
    return any(routes_agree(one, other) for one in covered for other in asked)


def _effect_words(label: Label, in_section: Callable[[str], set[str]]) -> set[str]:
    texts = (section.text for section in label.sections if section.kind in _EFFECT_KINDS)
    return set[str]().union(*map(in_section, texts)) - _words(f"{label.maker or ''} {label.title}")


def _words(text: str) -> set[str]:
    return set(_WORD.findall(" ".join(set(text.lower().split()))))
