"""Apply reviewers' merges, and their decisions on passages and pages, to a run's evidence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from labelgap.findings.report import Evidence
from labelgap.review.decisions import PageChoice, PassageChoice
from labelgap.review.evidence import RunEvidence, page_of
from labelgap.store.decisions import Decision, Subject


@dataclass
class Corrections:
    """What the decisions changed, by effect id: the new `evidence`, and what was `struck` from it."""

    evidence: dict[str, list[Evidence]] = field(default_factory=dict)
    struck: dict[str, list[Evidence]] = field(default_factory=lambda: defaultdict(list))
    merged_into: dict[str, str] = field(default_factory=dict)
    # The effect that each merge or passage decision applies to in this run, by decision id.
    applied: dict[int, str] = field(default_factory=dict)
    # "relevant" or "not relevant", for each page that was judged, by `page_of` its key.
    pages: dict[str, str] = field(default_factory=dict)

    def final(self, effect_id: str) -> str:
        """The effect that this one was merged into, directly or not, or else itself."""
        while effect_id in self.merged_into:
            effect_id = self.merged_into[effect_id]
        return effect_id


def apply_corrections(original: RunEvidence, decisions: Sequence[Decision]) -> Corrections:
    result = Corrections(
        pages={page_of(d.document or ""): d.choice for d in decisions if d.subject is Subject.PAGE}
    )
    judged: dict[tuple[str, str], Decision] = {}
    # In order, because a decision on a passage covers the effects that had been merged before it.
    for decision in decisions:
        if decision.subject is Subject.MERGE:
            _merge(result, original, decision)
        elif decision.subject is Subject.PASSAGE:
            judged |= _reports_judged(result, original, decision)
    result.applied |= {decision.id: effect_id for (_, effect_id), decision in judged.items()}
    restored = _restored(original, result.pages)
    touched = {*restored, *original.added, *result.merged_into, *(effect_id for _, effect_id in judged)}
    touched.update(id_ for page in result.pages for id_ in original.effects_in(page))
    touched.update(d.target_id for d in judged.values() if d.target_id)
    below_floor = original.evidence.keys() - original.findings.keys()
    touched.update(below_floor.intersection(d.effect_id for d in decisions))
    touched.update([result.final(effect_id) for effect_id in touched])
    result.evidence = {effect_id: [] for effect_id in sorted(touched)}
    for effect_id in result.evidence:
        for report in (*original.evidence.get(effect_id, ()), *restored.get(effect_id, ())):
            _place_report(result, effect_id, report, judged.get((page_of(report.document), effect_id)))
    result.evidence = {id_: list(_one_per_document(reports)) for id_, reports in result.evidence.items()}
    return result


def _merge(result: Corrections, original: RunEvidence, merge: Decision) -> None:
    source, target = original.effect_of(merge), original.target_of(merge)
    assert target
    result.applied[merge.id] = source
    # Two reviewers may merge a pair in opposite directions at once. The first stands.
    if source not in result.merged_into and result.final(target) != source:
        result.merged_into[source] = target


def _reports_judged(
    result: Corrections, original: RunEvidence, decision: Decision
) -> dict[tuple[str, str], Decision]:
    """Maps the page and effect id of each report that a decision on a passage covers to the decision."""
    page = page_of(decision.document or "")
    own = original.effects_judged(decision) or [decision.effect_id or ""]
    findings = set(map(result.final, own))
    merged = [effect_id for effect_id in original.effects_in(page) if result.final(effect_id) in findings]
    placed = replace(decision, target_id=original.target_of(decision))
    return {(page, effect_id): placed for effect_id in (*merged, *own)}


def _restored(original: RunEvidence, pages: dict[str, str]) -> dict[str, list[Evidence]]:
    restored = defaultdict(list)
    for effect_id, reports in original.rejected.items() if PageChoice.RELEVANT in pages.values() else ():
        for report in reports:
            if pages.get(page_of(report.document)) == PageChoice.RELEVANT:
                restored[effect_id].append(report)
    return restored


def _place_report(result: Corrections, effect_id: str, report: Evidence, decision: Decision | None) -> None:
    home = result.final(effect_id)
    if result.pages.get(page_of(report.document)) == PageChoice.IRRELEVANT:
        result.struck[home].append(_marked(report, effect_id, PageChoice.IRRELEVANT))
    elif decision is None:
        result.evidence[home].append(report if home == effect_id else _marked(report, effect_id, None))
    elif decision.choice == PassageChoice.RIGHT:
        result.evidence[home].append(_marked(report, effect_id, decision.choice))
    else:
        target = decision.target_id and result.final(decision.target_id)
        if target != home:
            result.struck[home].append(_marked(report, effect_id, decision.choice))
        if target:
            moved = _marked(report, effect_id, PassageChoice.RIGHT)
            result.evidence[target].append(moved.model_copy(update={"form": decision.target}))


def _marked(report: Evidence, effect_id: str, judgement: str | None) -> Evidence:
    """Copies a report with a reviewer's judgement. One judged right is no longer doubtful."""
    doubtful = report.doubtful and judgement != PassageChoice.RIGHT
    marks = {"read_as": effect_id, "judgement": judgement and str(judgement), "doubtful": doubtful}
    return report.model_copy(update=marks)


def _one_per_document(reports: Sequence[Evidence]) -> Iterator[Evidence]:
    """Yields one report for each document, even if it named two effects that are now merged."""
    seen = set()
    for report in sorted(reports, key=lambda report: report.judgement is None):
        if report.document not in seen:
            seen.add(report.document)
            yield report
