"""Turn openFDA's counts, or the imported cases, into one drug's FAERS reports and ratios by effect."""

import datetime
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from labelgap.core.digest import digest
from labelgap.core.drug import Drug
from labelgap.core.mention import Effect
from labelgap.drugs.reported_names import name_pattern, reported_key
from labelgap.findings import thresholds
from labelgap.findings.faers import DrugFaers, FaersEvent, two_by_two
from labelgap.findings.report import FaersEvidence, FaersSummary
from labelgap.reading.effects.coded_terms import CodedTerms
from labelgap.run.resources import Resources
from labelgap.sources.faers.kernel_terms import usual_indications
from labelgap.store.faers import DrugCases, FaersCases, cases_stamp, open_cases
from labelgap.store.store import Store

if TYPE_CHECKING:
    from labelgap.sources.faers.online import OnlineCounts

ANY_ROLE = (
    "openFDA cannot tell a suspect drug from a concomitant one, so every report that names the drug counts, "
    "also in a combination."
)
SUSPECTS_ONLY = "Only the last version of each case counts, and only where the drug is a suspect."


@dataclass(frozen=True, slots=True)
class ImportedBackground:
    """The imported cases, counted by effect. Each effect has a number."""

    cases: int
    numbers: dict[str, int]
    # The number of each stored term's effect.
    groups: list[int]
    # The cases with each effect, by its number.
    counts: dict[int, int]


def stored_background(
    cases: FaersCases, before: datetime.date | None, store: Store, resources: Resources
) -> ImportedBackground:
    """It takes a pass over every case, so it is kept until the next import or change of dictionary."""

    def count(_: object) -> list[ImportedBackground]:
        numbers: dict[str, int] = {}
        effects = map(resources.coded_terms.effect, cases.terms())
        groups = [numbers.setdefault(effect.id, len(numbers)) for effect in effects]
        counts = cases.background(groups, before) if groups else {}
        return [ImportedBackground(cases.count(selected=False, before=before), numbers, groups, counts)]

    version = digest(cases.stamp(), resources.versions["dictionary"], resources.versions["labelgap"])
    cache = store.cache("faers imported", ImportedBackground)
    return cache.get_or_make([str(before)], version, count)[str(before)]


def from_imported(
    drug: Drug, before: datetime.date | None, home: Path, store: Store, resources: Resources
) -> DrugFaers | None:
    """None if no case has been imported."""
    if cases_stamp(home) is None or resources.domain:
        return None
    catalog, coded = resources.catalog, resources.coded_terms
    with open_cases(home) as cases:
        background = stored_background(cases, before, store, resources)
        if not background.groups:
            return None
        # Names are resolved now and not at import, so that drug lists which are loaded later count too.
        candidates = cases.names_like(name_pattern(drug, catalog))
        names = [name for name in candidates if reported_key(name, catalog) == drug.key]
        own = cases.of_drug(names, background.groups, before)
        files = cases.files(selected=own.selected)
    compared = not own.selected and background.cases > own.cases
    against = f"{background.cases:,} imported FAERS cases" if compared else None
    events = {}
    for effect, terms in _by_effect(own.by_term, coded):
        counts = own.by_group[number := background.numbers[effect.id]]
        evidence = FaersEvidence(
            reports=counts.cases,
            serious_outcomes=counts.serious,
            deaths=counts.died,
            dechallenges=counts.dechallenge,
            rechallenges=counts.rechallenge,
            likely_duplicates=counts.repeats,
        )
        if compared:
            table = two_by_two(counts.cases, own.cases, background.counts[number], background.cases)
            evidence.disproportion, evidence.background = table, against
        events[effect.id] = FaersEvent(effect, terms, evidence, any(map(coded.is_reaction, terms)))
    summary = FaersSummary(
        source="imported",
        # A selection on other drugs says nothing about this one.
        reports=own.cases if own.cases or background.cases else None,
        background=against,
        background_reports=background.cases if compared else None,
        files=files,
        notes=[SUSPECTS_ONLY, *_about_imported(own, background.cases, compared)],
    )
    return DrugFaers(summary, events, _ids(usual_indications(own.indications), coded))


def best_counts(online: DrugFaers | None, imported: Callable[[], DrugFaers | None]) -> DrugFaers | None:
    """openFDA's counts. Offline, or if openFDA gave nothing to compare with, those of the imported cases."""
    if online and (online.summary.background or not online.summary.failure):
        return online
    cases = imported()
    if online and cases and cases.summary.reports:
        failure = f"{online.summary.failure} The imported cases are used instead."
        return replace(cases, summary=cases.summary.model_copy(update={"failure": failure}))
    return online or cases


def terms_to_compare(
    counts: Mapping[str, int], coded: CodedTerms, only: Collection[str] | None = None
) -> list[str]:
    """Of a drug's terms in openFDA, those that need a ratio: the commonest of each effect."""
    leading: dict[str, str] = {}
    for term in sorted(counts, key=lambda term: -counts[term]):
        leading.setdefault(coded.effect(_spelt(term)).id, term)
    wanted = (term for id_, term in leading.items() if only is None or id_ in only)
    return [term for term in wanted if coded.is_reaction(_spelt(term))]


def from_openfda(online: "OnlineCounts", coded: CodedTerms, only: Collection[str] | None = None) -> DrugFaers:
    """A report can hold several terms of one effect, so counts cannot be added. The commonest stands."""
    everywhere = {_spelt(term): count for term, count in online.all_counts.items()}
    against = "all of FAERS" if online.all_reports else None
    events = {}
    for effect, terms in _by_effect({_spelt(term): count for term, count in online.counts.items()}, coded):
        if only is not None and effect.id not in only:
            continue
        term, reports = next(iter(terms.items()))
        evidence = FaersEvidence(reports=reports, term=term)
        if online.all_reports and term in everywhere:
            evidence.disproportion = two_by_two(reports, online.reports, everywhere[term], online.all_reports)
            evidence.background = against if evidence.disproportion else None
        events[effect.id] = FaersEvent(effect, terms, evidence, coded.is_reaction(term))
    possible = (
        e for e in events.values() if e.is_reaction and e.evidence.reports >= thresholds.SIGNAL_REPORTS
    )
    unknown = [event.effect.name for event in possible if not event.evidence.disproportion]
    summary = FaersSummary(
        source="openfda",
        reports=online.reports,
        background=against,
        background_reports=online.all_reports,
        updated=online.updated,
        cut=online.cut,
        not_compared=unknown,
        failure=online.failure and f"FAERS ratios are missing: openFDA {online.failure.rstrip('.')}.",
        notes=[ANY_ROLE],
    )
    if online.cut:
        summary.notes.append(
            f"openFDA gives only the drug's {len(online.counts)} commonest terms. One with fewer than "
            f"{min(online.counts.values()):,} reports is not seen, and could be a signal."
        )
    if unknown and against:
        summary.notes.append(
            f"For {len(unknown):,} of its reactions the count in all of FAERS could not be had. They have "
            f"no ratio, and could be signals: {', '.join(unknown[:10])}{' and others' * bool(unknown[10:])}."
        )
    least = max(thresholds.SIGNAL_REPORTS, thresholds.OPENFDA_INDICATION_SHARE * online.reports)
    usual = (_spelt(term) for term, count in online.indications.items() if count >= least)
    return DrugFaers(summary, events, _ids(usual, coded))


def _about_imported(own: DrugCases, everything: int, compared: bool) -> Iterator[str]:
    if own.selected:
        yield (
            "These cases were selected by drug or event, as in an export of the FAERS dashboard. "
            "They have nothing to be compared with, so there are counts but no ratios."
        )
    if own.unused:
        yield f"{own.unused:,} more case(s) from a selection are left out, since they would tilt the ratios."
    if compared and everything < thresholds.SMALL_BACKGROUND:
        yield "The imported cases are a very small part of FAERS, so the ratios say little."


def _by_effect(counts: Mapping[str, int], coded: CodedTerms) -> Iterable[tuple[Effect, dict[str, int]]]:
    """Each effect with its terms' counts, commonest first."""
    found: dict[str, tuple[Effect, dict[str, int]]] = {}
    for term in sorted(counts, key=lambda term: -counts[term]):
        effect = coded.effect(term)
        found.setdefault(effect.id, (effect, {}))[1][term] = counts[term]
    return found.values()


def _ids(terms: Iterable[str], coded: CodedTerms) -> frozenset[str]:
    return frozenset(coded.effect(term).id for term in terms)


def _spelt(term: str) -> str:
    """openFDA writes terms in capitals, and an apostrophe as "^"."""
    return term.lower().replace("^", "'")
