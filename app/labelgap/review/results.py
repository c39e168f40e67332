"""Get a run's report with the reviewers' decisions applied. Everything that shows a report gets it here."""

from collections.abc import Callable
from functools import lru_cache, partial

from labelgap.core.drug import drug_key
from labelgap.core.errors import BadInput
from labelgap.core.label import Verdict
from labelgap.core.mention import Effect
from labelgap.core.progress import Progress
from labelgap.findings.report import Report
from labelgap.labels.repository import LabelRepository
from labelgap.review.evidence import RunEvidence
from labelgap.review.missed import with_missed
from labelgap.review.reviewed import Reviewed, apply_decisions
from labelgap.run.plan import Plan
from labelgap.run.runner import Runner, inputs_digest
from labelgap.store.decisions import Decision
from labelgap.store.runs import RunStatus

REPORTS_KEPT = 16


class ResultRepository:
    """Caches each run's reviewed report until the next decision on its drug, so reuse one instance."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.workspace = runner.workspace
        self._store = runner.workspace.store
        self._original = lru_cache(maxsize=REPORTS_KEPT)(self._load_evidence)
        self._reviewed = lru_cache(maxsize=REPORTS_KEPT)(self._review)
        self._verdict = lru_cache(maxsize=1_000)(lambda _run_id, *asked: self._judge(*asked))
        self._histories: dict[str, list[Decision]] = {}

    def over(self, report: Report) -> Reviewed:
        """Applies the drug's decisions to a stored run's report. `views.viewed` fills in the passages."""
        return self._reviewed(report.run, self._store.decisions.newest_id(drug_key(report.drug.ingredients)))

    def find(self, plan: Plan, progress: Progress, *, refresh: bool) -> Reviewed:
        """Runs the plan, or reuses a fresh run, and applies the decisions. It becomes the drug's newest."""
        report = self.runner.find(plan, progress, refresh=refresh)
        newest = self._store.runs.latest_on(plan.drug.key)
        # Asked first, so that a stored answer need not wait for another process's write.
        if newest and newest.id != report.run:
            self._store.runs.bring_forward(report.run)
        return self.over(report)

    def latest(self, drug: str, run_id: str | None = None, product: str | None = None) -> Reviewed | None:
        """The reviewed report of the run `run_id`, or of the one on this drug key's page, however old."""
        run = self._store.runs.get(run_id) if run_id else self._store.runs.shown_for(drug, product)
        if run_id and not (run and run.status is RunStatus.DONE and run.drug == drug):
            raise BadInput(
                f"There is no finished run on {drug} with that id. Open the drug’s page for its newest."
            )
        return self._reviewed(run.id, self._store.decisions.newest_id(drug)) if run else None

    def is_shown(self, report: Report) -> bool:
        """Whether this is the run that its drug's page and exports show."""
        drug = self.workspace.resources().catalog.lookup(report.drug.name)
        shown = self._store.runs.shown_for(drug_key(report.drug.ingredients), drug.product if drug else None)
        return shown is not None and shown.id == report.run

    def is_outdated(self, report: Report) -> bool:
        """Whether documents, labels or models have changed since the run."""
        resources = self.workspace.resources().for_run(offline=report.request.offline)
        run, drug = self._store.runs.get(report.run), resources.catalog.lookup(report.drug.name)
        current = drug and inputs_digest(self.workspace, Plan(report.request, drug, resources))
        return run is None or run.inputs_digest != current

    def over_unstored(self, report: Report) -> Reviewed:
        """Like `over`, for a report that is not stored. Nothing is cached."""
        return self._with_decisions(
            RunEvidence(report), partial(self._judge, report.drug.name, report.request.route)
        )

    def _load_evidence(self, run_id: str) -> RunEvidence:
        run = self._store.runs.get(run_id)
        assert run
        return RunEvidence(self.runner.outcome(run))

    def _review(self, run_id: str, _newest_decision: int) -> Reviewed:
        original = self._original(run_id)
        drug, route = original.report.drug.name, original.report.request.route
        return self._with_decisions(original, partial(self._verdict, run_id, drug, route))

    def _with_decisions(
        self, original: RunEvidence, judge: Callable[[str, str], tuple[Effect, Verdict] | None]
    ) -> Reviewed:
        history = self._history(drug_key(original.report.drug.ingredients))
        named = (pair for d in history for pair in ((d.effect_id, d.effect), (d.target_id, d.target)))
        names = dict(named) | original.names
        marked = with_missed(original, history, self._store.documents)
        return apply_decisions(marked, history, lambda id_: judge(id_, names.get(id_) or id_))

    def _history(self, drug: str) -> list[Decision]:
        """Returns a drug's decisions. They are never changed, so only the new ones are fetched."""
        known = self._histories.get(drug, [])
        history = known + self._store.decisions.history(drug, after=known[-1].id if known else 0)
        self._histories[drug] = history
        return history

    def _judge(
        self, drug_name: str, route: str | None, effect_id: str, name: str
    ) -> tuple[Effect, Verdict] | None:
        resources = self.workspace.resources()
        drug = resources.catalog.lookup(drug_name)
        if drug is None or resources.vocabulary.has_flag(effect_id, "vague"):
            return None
        known = effect_id in resources.vocabulary.concepts
        effect = resources.vocabulary.effect(effect_id) if known else Effect(effect_id, name)
        consulted = LabelRepository(self._store.labels, resources.catalog).consult(drug, route)
        return effect, resources.judge(self._store).verdicts(consulted, [effect])[0]
