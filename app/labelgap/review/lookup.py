"""Find an effect in a reviewed report by any wording, and say where it is."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from pydantic import BaseModel, Field

from labelgap.core.label import Status
from labelgap.core.mention import Effect
from labelgap.findings.report import Finding, SetAside
from labelgap.findings.sorting import finding_of
from labelgap.findings.tally import CIRCUMSTANCES, Reason
from labelgap.labels.verdict.closeness import Closeness, EffectGraph
from labelgap.review.reviewed import Reviewed
from labelgap.run.resources import Resources

# Fewer letters start too many wordings to mean anything.
LEAST_LETTERS = 3

_graph = lru_cache(maxsize=2)(EffectGraph)


@dataclass(frozen=True, slots=True)
class Sought:
    """What was typed into the box. With no words, it fits every effect."""

    words: str = ""
    # What the words mean, if they are a whole wording.
    meant: tuple[Effect, ...] = ()
    ids: Collection[str] = frozenset()

    def fits(self, effect_id: str, *names: str) -> bool:
        start_of_a_word = rf"(?<!\w){re.escape(self.words)}"
        return effect_id in self.ids or bool(re.search(start_of_a_word, "\n".join(names), re.IGNORECASE))

    def fits_finding(self, finding: Finding) -> bool:
        names = (finding.effect, finding.system or "", *finding.counts.forms, *finding.includes)
        return self.fits(finding.effect_id, *names)


def sought(typed: str, resources: Resources) -> Sought:
    """Takes the words in their lay and clinical senses, with all narrower effects, or as a wording begun."""
    words = " ".join(typed.lower().split())
    if not words:
        return Sought()
    vocabulary, normaliser = resources.vocabulary, resources.normaliser
    meant = [e for clinical in (False, True) for e in normaliser.effects([words], clinical=clinical)[0]]
    ids = {effect.id for effect in meant if not effect.known}
    if not any(effect.known and not normaliser.is_guessed(words, effect) for effect in meant):
        if len(words) < LEAST_LETTERS:
            return Sought(words)
        # An unknown effect's name is the words without fillers such as "my".
        starts = (
            words,
            *(effect.name for effect in meant if not effect.known and effect.name[LEAST_LETTERS:]),
        )
        concepts = vocabulary.concepts.values()
        begun = {c.id for c in concepts if any(wording.lower().startswith(starts) for wording in c.wordings)}
        ids, meant = ids | begun, [] if begun else meant
    known = [effect for effect in meant if effect.known]
    for effect in known:
        near = _graph(vocabulary).near(effect.id)
        ids.update(id_ for id_, closeness in near.items() if closeness <= Closeness.NARROWER)
    ids.update([vocabulary.base(vocabulary.effect(id_)).id for id_ in ids if id_ in vocabulary.concepts])
    return Sought(words, tuple(dict.fromkeys(map(vocabulary.base, known))), ids)


Where = Literal["findings", "listed", "single reports", "refuted", "merged", "too few", "faers", "set aside"]


class Whereabouts(BaseModel):
    """One place in a report where an effect is."""

    effect: str
    effect_id: str
    where: Where
    count: int = Field(description="Reports or, for what was set aside, documents.")
    detail: str | None = Field(default=None, description="Why it was set aside, or what it was merged into.")


def whereabouts(reviewed: Reviewed, wanted: Sought) -> list[Whereabouts]:
    """Every place that holds a fitting effect. The effects that the words mean come first."""
    meant = {effect.id for effect in wanted.meant}
    places = [*_counted(reviewed, wanted), *_apart(reviewed, wanted)]
    return sorted(places, key=lambda p: (p.effect_id not in meant, p.where == "set aside", -p.count))


def unreported(reviewed: Reviewed, wanted: Sought) -> list[Finding]:
    """For each effect meant that nobody blames on the drug, an empty finding with the label's verdict."""
    counted = (
        reviewed.findings.keys() | reviewed.original.evidence.keys() | reviewed.corrections.merged_into.keys()
    )
    effects = (effect for effect in wanted.meant if effect.system != CIRCUMSTANCES)
    described = (reviewed.describe(effect.id) for effect in effects if effect.id not in counted)
    return [finding_of(*each, []) for each in described if each]


def place_of(finding: Finding, reviewed: Reviewed) -> Whereabouts:
    report = reviewed.report
    lists: dict[Where, list[Finding]] = {
        "refuted": report.refuted,
        "listed": [finding] if finding.status is Status.LISTED else [],
        "findings": report.findings,
        "single reports": report.below_floor(),
    }
    holding = (where for where, held in lists.items() if any(f.effect_id == finding.effect_id for f in held))
    where: Where = next(holding, "too few")
    return Whereabouts(effect=finding.effect, effect_id=finding.effect_id, where=where, count=finding.reports)


def heading_of(entry: SetAside) -> str:
    """Circumstances, such as lack of effect, are each their own reason, and share one heading."""
    return "circumstances" if entry.reason == entry.effect else entry.reason


def _counted(reviewed: Reviewed, wanted: Sought) -> Iterator[Whereabouts]:
    yield from (place_of(f, reviewed) for f in reviewed.findings.values() if wanted.fits_finding(f))
    for effect_id in reviewed.corrections.merged_into:
        name = reviewed.original.names.get(effect_id)
        home = reviewed.findings.get(reviewed.corrections.final(effect_id))
        if name and home and wanted.fits(effect_id, name):
            yield Whereabouts(
                effect=name, effect_id=effect_id, where="merged", count=home.reports, detail=home.effect
            )


def _apart(reviewed: Reviewed, wanted: Sought) -> Iterator[Whereabouts]:
    report = reviewed.report
    for signal in report.faers_signals:
        if wanted.fits(signal.effect_id, signal.effect, signal.system or "", *signal.terms):
            yield Whereabouts(
                effect=signal.effect, effect_id=signal.effect_id, where="faers", count=signal.reports
            )
    for entry in (*report.groups, *report.set_aside):
        if not wanted.fits(entry.effect_id, entry.effect, *(evidence.form for evidence in entry.evidence)):
            continue
        place = Whereabouts(
            effect=entry.effect, effect_id=entry.effect_id, where="too few", count=entry.documents
        )
        if entry.reason != Reason.BELOW_FLOOR:
            yield place.model_copy(update={"where": "set aside", "detail": heading_of(entry)})
        elif entry.effect_id not in reviewed.findings:
            # A run keeps no verdict for these, and half a word fits too many to ask the label about each.
            finding = reviewed.finding(entry.effect_id) if wanted.meant else None
            yield place_of(finding, reviewed) if finding else place
