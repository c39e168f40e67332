"""One drug's reports on every effect, counted as `find` counts them, but stored as no run.

A run would take the place of the drug's page. These are kept among the caches, which `forget` clears.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from labelgap.core.digest import digest
from labelgap.core.drug import Drug
from labelgap.core.progress import Progress
from labelgap.findings import sorting
from labelgap.findings.claims import RunDocument
from labelgap.findings.faers import DrugFaers, FaersEvent
from labelgap.findings.report import Evidence, Finding, Report, SetAside
from labelgap.findings.request import RunRequest
from labelgap.findings.tally import Reason, Tally
from labelgap.review.results import ResultRepository
from labelgap.review.reviewed import Reviewed
from labelgap.run.analysis import Analysis
from labelgap.run.faers_counts import from_imported
from labelgap.run.plan import Plan
from labelgap.run.resources import Resources
from labelgap.run.runner import inputs_digest
from labelgap.run.selection import stored_about

# For each effect and reason. Thousands of reviews name the illness that a drug is taken for.
PASSAGES_SET_ASIDE = 100
_BY_EFFECT = ("findings", "single_reports", "lone_serious", "groups", "set_aside")


class _OneEffect(BaseModel):
    finding: Finding | None = None
    set_aside: list[SetAside] = []
    faers: FaersEvent | None = None


class _Stored(BaseModel):
    # Without its effects and passages.
    report: Report
    # Each `_OneEffect` as JSON, by effect id. A question needs few, and parsing them all is slow.
    effects: dict[str, str]
    names: dict[str, str]


@dataclass(frozen=True, slots=True)
class DrugReports:
    reviewed: Reviewed
    # From the imported cases, if there are any.
    faers: DrugFaers | None
    # The ids of the effects that were chosen.
    chosen: Collection[str]


class StoredReports:
    def __init__(self, results: ResultRepository, resources: Resources, *, offline: bool) -> None:
        self._results, self._resources, self._offline = results, resources, offline
        self._workspace = results.workspace
        self._store = results.workspace.store
        self._cache = self._store.cache("drug reports", _Stored)

    def version(self, drug: Drug) -> str:
        """Changes with anything stored that the drug's reports or verdicts depend on, except decisions."""
        return inputs_digest(
            self._workspace, Plan(RunRequest(drug=drug.name, offline=True), drug, self._resources)
        )

    def documents_about(self, drugs: Sequence[Drug]) -> dict[str, dict[str, str]]:
        """Looking for several drugs at once takes one pass over the store, and is remembered."""
        return stored_about(drugs, self._store.documents.origins(), self._store, self._resources)

    def of(
        self, drug: Drug, choose: Callable[[dict[str, str]], Collection[str]], progress: Progress
    ) -> DrugReports:
        """With the reviewers' decisions. `choose` is given each effect's name by its id, and returns ids."""
        key, version = digest(drug.key, drug.routes, drug.product), self.version(drug)
        if not (stored := self._cache.get([key], version).get(key)):
            stored = self._count(drug, progress)
            self._cache.put({key: stored}, version)
        chosen = choose(stored.names)
        # A reviewer may have moved reports here from any other effect.
        needed = stored.effects if self._store.decisions.newest_id(drug.key) else chosen
        parts = {i: _OneEffect.model_validate_json(stored.effects[i]) for i in needed if i in stored.effects}
        lists = {
            "findings": [part.finding for part in parts.values() if part.finding],
            "set_aside": [entry for part in parts.values() for entry in part.set_aside],
        }
        events = {id_: part.faers for id_, part in parts.items() if part.faers}
        faers = DrugFaers(stored.report.faers, events) if stored.report.faers else None
        return DrugReports(self._results.over_unstored(stored.report.model_copy(update=lists)), faers, chosen)

    def _count(self, drug: Drug, progress: Progress) -> _Stored:
        found = self.documents_about([drug]).get(drug.key, {})
        request = RunRequest(drug=drug.name, offline=self._offline)
        report, _ = _FullAnalysis(self._store, self._resources, drug, request).report(found, (), progress)
        faers = from_imported(drug, None, self._workspace.settings.home, self._store, self._resources)
        parts: dict[str, _OneEffect] = defaultdict(_OneEffect)
        names = {}
        for finding in report.every_finding():
            parts[finding.effect_id].finding, names[finding.effect_id] = finding, finding.effect
        for entry in (*report.set_aside, *report.groups):
            parts[entry.effect_id].set_aside.append(entry)
            names[entry.effect_id] = entry.effect
        for id_, event in faers.events.items() if faers else ():
            parts[id_].faers, names[id_] = event, event.effect.name
        emptied: dict[str, object] = {name: [] for name in (*_BY_EFFECT, "passages", "rejected")}
        return _Stored(
            report=report.model_copy(update=emptied | {"faers": faers and faers.summary}),
            effects={id_: part.model_dump_json(exclude_defaults=True) for id_, part in parts.items()},
            names=names,
        )


class _FullAnalysis(Analysis):
    """Keeps the passages of what is set aside, of which a run keeps only a few."""

    def _sort_out(self, tallied: Tally, docs: Sequence[RunDocument]) -> sorting.Sorted:
        result = super()._sort_out(tallied, docs)
        claims = {(effect.id, str(reason)): (effect, own) for (effect, reason), own in tallied.aside.items()}
        for at, entry in enumerate(result.set_aside):
            if entry.reason != Reason.BELOW_FLOOR and len(entry.evidence) < entry.documents:
                effect, own = claims[entry.effect_id, entry.reason]
                result.set_aside[at] = sorting.set_aside(
                    effect, entry.reason, own, self._drug.key, PASSAGES_SET_ASIDE
                )
        return result


def counted_reports(reviewed: Reviewed) -> dict[str, list[Evidence]]:
    """By effect id, however few they are. An effect that a reviewer merged away has those of its new home."""
    corrections = reviewed.corrections
    reports = reviewed.original.evidence | corrections.evidence
    return reports | {id_: reports.get(corrections.final(id_), []) for id_ in corrections.merged_into}
