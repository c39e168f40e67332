"""Reports as reviewers have left them. Whatever shows a report takes it from here."""

from collections.abc import Callable
from functools import lru_cache, partial

from app.core.drug import drug_key
from app.core.errors import BadInput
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
from app.store.runs import RunStatus

REPORTS_KEPT = 16


class Desk:
    """Keep one: it remembers each run's overlay until the next decision on its drug."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.workspace = runner.workspace
        self._store = runner.workspace.store
        self._tallied = lru_cache(maxsize=REPORTS_KEPT)(self._tally)
        self._reviewed = lru_cache(maxsize=REPORTS_KEPT)(self._review)
        self._verdict = lru_cache(maxsize=1_000)(lambda _run_id, *asked: self._judge(*asked))
        self._histories: dict[str, list[Decision]] = {}

    def over(self, report: Report) -> Reviewed:
        """A finished run's report with the decisions on its drug. Pass `.report` on to `views.viewed`."""
        return self._reviewed(report.run, self._store.decisions.newest_id(drug_key(report.drug.ingredients)))

    def find(self, plan: Plan, progress: Progress, *, refresh: bool) -> Reviewed:
        """The same for a fresh or new run, which then counts as the drug's newest."""
        report = self.runner.find(plan, progress, refresh=refresh)
        newest = self._store.runs.latest_on(plan.drug.key)
        # Asked first, so that a stored answer need not wait for another process's write.
        if newest and newest.id != report.run:
            self._store.runs.bring_forward(report.run)
        return self.over(report)

    def latest(self, drug: str, run_id: str | None = None, product: str | None = None) -> Reviewed | None:
        """The same for the run that a drug key's page shows, however old, or else for the run named."""
        run = self._store.runs.get(run_id) if run_id else self._store.runs.shown_for(drug, product)
        if run_id and not (run and run.status is RunStatus.DONE and run.drug == drug):
            raise BadInput(f"{run_id[:80]!r} is no finished run on {drug}.")
        return self._reviewed(run.id, self._store.decisions.newest_id(drug)) if run else None

    def over_unstored(self, report: Report) -> Reviewed:
        """The same for a report that is no stored run."""
        return self._overlaid(Tallied(report), partial(self._judge, report.drug.name, report.request.route))

    def _tally(self, run_id: str) -> Tallied:
        run = self._store.runs.get(run_id)
        assert run
        return Tallied(self.runner.outcome(run))

    def _review(self, run_id: str, _newest_decision: int) -> Reviewed:
        tallied = self._tallied(run_id)
        drug, route = tallied.report.drug.name, tallied.report.request.route
        return self._overlaid(tallied, partial(self._verdict, run_id, drug, route))

    def _overlaid(
        self, tallied: Tallied, judge: Callable[[str, str], tuple[Effect, Verdict] | None]
    ) -> Reviewed:
        history = self._history(drug_key(tallied.report.drug.ingredients))
        named = (pair for d in history for pair in ((d.effect_id, d.effect), (d.target_id, d.target)))
        names = dict(named) | tallied.names
        return overlay(tallied, history, lambda id_: judge(id_, names.get(id_) or id_))

    def _history(self, drug: str) -> list[Decision]:
        """History only grows, so only its new end is read."""
        known = self._histories.get(drug, [])
        history = known + self._store.decisions.history(drug, after=known[-1].id if known else 0)
        self._histories[drug] = history
        return history

    def _judge(
        self, drug_name: str, route: str | None, effect_id: str, name: str
    ) -> tuple[Effect, Verdict] | None:
        toolkit = self.workspace.toolkit()
        drug = toolkit.catalog.lookup(drug_name)
        if drug is None or toolkit.vocabulary.has_flag(effect_id, "vague"):
            return None
        known = effect_id in toolkit.vocabulary.concepts
        effect = toolkit.vocabulary.effect(effect_id) if known else Effect(effect_id, name)
        consulted = Shelf(self._store.labels, toolkit.catalog).consult(drug, route)
        return effect, toolkit.judge.verdicts(consulted, [effect])[0]
