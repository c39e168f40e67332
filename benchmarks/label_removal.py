"""Takes one reported effect off a label, and sees whether it comes back among the first five findings.

    python -m benchmarks.label_removal

It uses the home's reviews, labels and background, so import the first two and run `labelgap screen` first.
"""

import random
from collections.abc import Collection, Iterator
from dataclasses import replace

from labelgap.core.label import Label, Status
from labelgap.core.mention import Effect
from labelgap.core.settings import load_settings
from labelgap.findings import ranking
from labelgap.findings.report import Finding, Report
from labelgap.findings.request import RunRequest
from labelgap.labels.choice import ConsultedLabels
from labelgap.labels.repository import LabelRepository
from labelgap.labels.verdict.closeness import Closeness, EffectGraph
from labelgap.run.plan import Plan
from labelgap.run.runner import Runner
from labelgap.run.workspace import Workspace

PAIRS = 100
FIRST_PAGE = 5
LEAST_REPORTS = 5


class Trial:
    """One drug's findings, and its labels with effects taken off."""

    def __init__(self, workspace: Workspace, plan: Plan, report: Report) -> None:
        self.report = report
        self._resources = plan.resources
        self._consulted = LabelRepository(workspace.store.labels, plan.resources.catalog).consult(plan.drug)

    def rank_without(self, target: Finding, ids: Collection[str]) -> int | None:
        """The target's place once the labels no longer name these concepts. None if it is still listed."""
        consulted = ConsultedLabels(
            labels=tuple(self._without(label, ids) for label in self._consulted.labels),
            borrowed=tuple(self._without(label, ids) for label in self._consulted.borrowed),
            notes=(),
        )
        # Taking words off a label can lift other findings too, but only a higher score could pass the target.
        rivals = [finding for finding in self.report.findings if finding.score >= target.score]
        effects = [Effect(f.effect_id, f.effect, f.system, f.serious) for f in rivals]
        withdrawal = [
            e for e, f in zip(effects, rivals, strict=True) if 2 * f.counts.on_withdrawal > f.reports
        ]
        verdicts = self._resources.judge().verdicts(consulted, effects, withdrawal)
        judged = {
            finding.effect_id: finding.model_copy(update={"status": verdict.status, "graver": verdict.graver})
            for finding, verdict in zip(rivals, verdicts, strict=True)
        }
        if judged[target.effect_id].status is Status.LISTED:
            return None
        ranked = sorted((judged.get(f.effect_id, f) for f in self.report.findings), key=ranking.by_score)
        return [finding.effect_id for finding in ranked].index(target.effect_id) + 1

    def _without(self, label: Label, ids: Collection[str]) -> Label:
        places = self._resources.judge().statements(label).occurrences
        edited: dict[str, list[str]] = {}
        for passage, term in (place for id_ in ids for place in places.get(id_, ())):
            edited.setdefault(passage.text, list(passage.text))[term.start : term.end] = " " * (
                term.end - term.start
            )
        sections = []
        for section in label.sections:
            text = section.text
            for old in sorted(edited, key=len, reverse=True):
                text = text.replace(old, "".join(edited[old]))
            sections.append(replace(section, text=text))
        return replace(label, sections=tuple(sections))


def trials(workspace: Workspace) -> Iterator[Trial]:
    runner = Runner(workspace)
    reviewed = {workspace.resources().drug_key(name) for name in workspace.store.documents.product_counts()}
    for key in workspace.store.labels.drugs():
        if key in reviewed:
            plan = runner.plan(RunRequest(drug=key, offline=True))
            yield Trial(workspace, plan, runner.find(plan))


def main() -> None:
    workspace = Workspace(load_settings())
    graph = EffectGraph(workspace.resources().vocabulary)
    listed = [
        (trial, finding)
        for trial in trials(workspace)
        for finding in trial.report.findings
        if finding.status is Status.LISTED and finding.system and finding.reports >= LEAST_REPORTS
    ]
    pairs = random.Random(0).sample(listed, PAIRS)
    print(f"{PAIRS} of {len(listed)} listed effects with {LEAST_REPORTS} reports or more")
    for name, reach in (("the effect", Closeness.VARIANT), ("the effect and all near it", Closeness.BROADER)):
        ranks = []
        for trial, finding in pairs:
            ids = [id_ for id_, closeness in graph.near(finding.effect_id).items() if closeness <= reach]
            ranks.append(trial.rank_without(finding, ids))
        first = sum(rank is not None and rank <= FIRST_PAGE for rank in ranks)
        print(f"Without {name}: {first} in the first {FIRST_PAGE}, {ranks.count(None)} still listed")


if __name__ == "__main__":
    main()
