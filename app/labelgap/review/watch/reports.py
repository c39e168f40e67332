"""Remember which reports a watched drug's findings had, so that an inbox entry can show the new ones.

A report is kept as a digest of its document's key, which tells nothing once the document is forgotten.
"""

import json
from collections.abc import Collection, Iterable, Sequence

from pydantic import Field

from labelgap.core.digest import digest
from labelgap.findings.report import Evidence, Report
from labelgap.review.evidence import page_of
from labelgap.review.watch.changes import Baseline, Change
from labelgap.store.watch import Watches

# Enough to tell apart the reports of one finding.
_DIGEST_CHARACTERS = 10


class BaselineWithReports(Baseline):
    # By effect id, the reports behind each finding's count. An earlier release's baseline has none.
    reports: dict[str, list[str]] = Field(default_factory=dict)


def report_digest(document: str) -> str:
    return digest(page_of(document))[:_DIGEST_CHARACTERS]


def with_reports(first: Baseline, report: Report, without: Collection[str]) -> BaselineWithReports:
    """A first baseline with its reports, but for the documents with the keys in `without`."""
    reports = {
        effect_id: _digests(each for each in evidence if each.document not in without)
        for effect_id, evidence in _evidence(report).items()
        if effect_id in first.findings
    }
    return BaselineWithReports(**dict(first), reports=reports)


def to_file(
    changes: Sequence[Change], before: BaselineWithReports, after: Baseline, report: Report
) -> tuple[list[str], BaselineWithReports]:
    """Each change as JSON with the reports that are new in it, and the next baseline with its reports."""
    evidence, reports = _evidence(report), dict(before.reports)
    filed = {change.effect_id for change in changes}
    for effect_id in evidence.keys() & after.findings.keys():
        if effect_id in filed or effect_id not in reports:
            reports[effect_id] = _digests(evidence[effect_id])
        elif backlog := _digests(each for each in evidence[effect_id] if each.source in before.missed):
            reports[effect_id] = sorted({*reports[effect_id], *backlog})

    def new_in(effect_id: str | None) -> list[str]:
        if effect_id not in reports or (effect_id in before.findings and effect_id not in before.reports):
            return []
        return sorted(set(reports[effect_id]).difference(before.reports.get(effect_id, ())))

    entries = [json.dumps(c.model_dump(mode="json") | {"digests": new_in(c.effect_id)}) for c in changes]
    return entries, BaselineWithReports(**dict(after), reports=reports)


def take_back(watches: Watches, documents: Iterable[str]) -> list[str]:
    """Takes removed documents out of the baselines and the unseen entries, and returns the drugs touched.

    An entry that cited one is deleted whole. The next check files it again if its other reports are enough.
    """
    gone, touched = set(map(report_digest, documents)), []
    unseen = [(entry, json.loads(entry.change)) for entry in watches.entries(seen=False)]
    for drug, stored in watches.baselines().items():
        baseline = BaselineWithReports.model_validate_json(stored)
        if all(map(gone.isdisjoint, baseline.reports.values())):
            continue
        wrong = {e.id: c for e, c in unseen if e.drug == drug and not gone.isdisjoint(c.get("digests", ()))}
        _drop(baseline, baseline.reports.keys() & baseline.findings.keys(), gone)
        for change in wrong.values():
            _drop(baseline, baseline.reports.keys() & {change["effect_id"]}, set(change["digests"]))
        watches.take_back(drug, baseline.model_dump_json(), list(wrong))
        touched.append(drug)
    return touched


def _drop(baseline: BaselineWithReports, effect_ids: Collection[str], gone: set[str]) -> None:
    for effect_id in effect_ids:
        had = baseline.reports[effect_id]
        left = baseline.reports[effect_id] = [each for each in had if each not in gone]
        known = baseline.findings[effect_id]
        known.reports -= len(had) - len(left)
        # With one report left it may never have been a finding, so its return must be news.
        if len(left) < len(had) and known.reports <= 1:
            del baseline.findings[effect_id], baseline.reports[effect_id]


def _evidence(report: Report) -> dict[str, list[Evidence]]:
    return {finding.effect_id: finding.evidence for finding in report.every_finding()}


def _digests(evidence: Iterable[Evidence]) -> list[str]:
    return sorted({report_digest(each.document) for each in evidence})
