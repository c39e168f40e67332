"""Reports as reviewers have left them. Whatever shows a report takes it from here."""

from functools import lru_cache

from app.core.drug import drug_key
from app.core.label import Verdict
from app.core.mention import Effect
from app.discovery.plan import Plan
from app.discovery.progress import Progress
from app.discovery.report import Report
from app.discovery.runner import Runner
from app.labels.shelf import Shelf
from app.review.corrections import Tallied
from app.review.overlay import Reviewed, overlay
from app.store.decisions import Decision

REPORTS_KEPT = 16


class Desk:
    """Keep one: it remembers each run's overlay until the next decision on its drug."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.workspace = runner.workspace
        self._store = runner.workspace.store
        self._tallied = lru_cache(maxsize=REPORTS_KEPT)(self._tally)
        self._reviewed = lru_cache(maxsize=REPORTS_KEPT)(self._review)
        self._verdict = lru_cache(maxsize=1_000)(self._judge)
        self._histories: dict[str, list[Decision]] = {}

    def over(self, report: Report) -> Reviewed:
        """A finished run's report with the decisions on its drug. Pass `.report` on to `views.viewed`."""
        return self._reviewed(report.run, self._store.decisions.newest_id(drug_key(report.drug.ingredients)))

    def find(self, plan: Plan, progress: Progress, *, refresh: bool) -> Reviewed:
        """The same for a fresh or new run, which is then the one that `latest` gives."""
        report = self.runner.find(plan, progress, refresh=refresh)
        newest = self._store.runs.latest_on(plan.drug.key)
        # Asked first, so that a stored answer need not wait for another process's write.
        if newest and newest.id != report.run:
            self._store.runs.bring_forward(report.run)
        return self.over(report)

    def latest(self, drug: str) -> Reviewed | None:
        """The same for the newest finished run on a drug key, however old."""
        run = self._store.runs.latest_on(drug)
        return self._reviewed(run.id, self._store.decisions.newest_id(drug)) if run else None

    def _tally(self, run_id: str) -> Tallied:
        run = self._store.runs.get(run_id)
        assert run
        return Tallied(self.runner.outcome(run))

    def _review(self, run_id: str, _newest_decision: int) -> Reviewed:
        tallied = self._tallied(run_id)
        history = self._history(drug_key(tallied.report.drug.ingredients))
        names = {d.target_id: d.target for d in history if d.target_id and d.target} | tallied.names
        return overlay(tallied, history, lambda id_: self._verdict(run_id, id_, names.get(id_, id_)))

    def _history(self, drug: str) -> list[Decision]:
        """History only grows, so only its new end is read."""
        known = self._histories.get(drug, [])
        history = known + self._store.decisions.history(drug, after=known[-1].id if known else 0)
        self._histories[drug] = history
        return history

    def _judge(self, run_id: str, effect_id: str, name: str) -> tuple[Effect, Verdict] | None:
        toolkit, report = self.workspace.toolkit(), self._tallied(run_id).report
        drug = toolkit.catalog.lookup(report.drug.name)
        if drug is None or toolkit.vocabulary.has_flag(effect_id, "vague"):
            return None
        known = effect_id in toolkit.vocabulary.concepts
        effect = toolkit.vocabulary.effect(effect_id) if known else Effect(effect_id, name)
        consulted = Shelf(self._store.labels, toolkit.catalog).consult(drug, report.request.route)
        return effect, toolkit.judge.verdicts(consulted, [effect])[0]
