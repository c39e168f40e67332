"""Validate a reviewer's decisions and store them, each with what the reviewer was looking at."""

from dataclasses import replace
from typing import Any

from labelgap.core.drug import drug_key
from labelgap.core.errors import BadInput
from labelgap.core.label import Status
from labelgap.findings.report import Finding
from labelgap.findings.tally import CIRCUMSTANCES
from labelgap.review.decisions import FindingChoice, PageChoice, PassageChoice
from labelgap.review.evidence import page_of, span_of
from labelgap.review.missed import locate
from labelgap.review.reviewed import Reviewed
from labelgap.review.wording import label_name
from labelgap.run.workspace import Workspace
from labelgap.store.decisions import Decision, Decisions, NewDecision, ReviewContext, Subject

TARGET_SPANS = 9


class DecisionRecorder:
    """Stores one user's decisions on one report. Each method returns the decision or raises BadInput."""

    def __init__(self, workspace: Workspace, reviewed: Reviewed, user: str, note: str = "") -> None:
        self._workspace = workspace
        self._reviewed = reviewed
        self._user = user
        self._note = note.strip()

    def decide(self, effect_id: str, choice: FindingChoice) -> Decision:
        return self._on_finding(self._finding(effect_id), Subject.FINDING, choice)

    def decide_signal(self, effect_id: str, choice: FindingChoice) -> Decision:
        signal = next((s for s in self._reviewed.report.faers_signals if s.effect_id == effect_id), None)
        if signal is None:
            raise BadInput("There is no such FAERS signal here. Reload the page.")
        seen = replace(self._seen(), status=signal.status.value, reports=signal.reports)
        return self._add(Subject.SIGNAL, choice, seen, effect_id=effect_id, effect=signal.effect)

    def overrule(self, effect_id: str, status: Status) -> Decision:
        return self._on_finding(self._finding(effect_id), Subject.VERDICT, status)

    def merge(self, effect_id: str, into: str) -> Decision:
        finding = self._finding(effect_id)
        return self._on_finding(finding, Subject.MERGE, "merged", **self._target(into, finding))

    def judge_passage(
        self, effect_id: str, document: str, choice: PassageChoice, right_effect: str | None = None
    ) -> Decision:
        finding, corrections = self._finding(effect_id), self._reviewed.corrections
        evidence = next((e for e in self._reviewed.passages(finding) if e.document == document), None)
        if evidence is None:
            raise BadInput(f"That document is no evidence for {finding.effect}. Reload the page.")
        if right_effect and choice is not PassageChoice.WRONG_EFFECT:
            raise BadInput(f"The right effect goes with 'wrong effect', not with '{choice}'.")
        target = self._target(right_effect, finding) if right_effect else {}
        read_as = evidence.read_as or finding.effect_id
        if choice is PassageChoice.RIGHT and corrections.final(read_as) != finding.effect_id:
            # A correction moved it here. A plain "right" would move it back to the effect it was read as.
            choice = PassageChoice.WRONG_EFFECT
            target = {"target_id": finding.effect_id, "target": finding.effect}
        _, start, end = span_of(evidence)
        effect = {"effect_id": read_as, "effect": self._reviewed.original.names.get(read_as, finding.effect)}
        seen = self._seen(finding, spans=False)
        return self._add(
            Subject.PASSAGE, choice, seen, document=document, start=start, end=end, **effect, **target
        )

    def judge_page(self, document: str, choice: PageChoice) -> Decision:
        if not self._workspace.store.documents.get([document]):
            raise BadInput("That document is not stored. It may have been erased.")
        return self._add(Subject.PAGE, choice, self._seen(), document=document)

    def mark_missed(self, document: str, words: str, near: int = 0, effect: str | None = None) -> Decision:
        """Counts the document as a report of `effect`, or else of what its `words` mean."""
        reviewed = self._reviewed
        stored = self._workspace.store.documents.get([document]).get(document)
        if stored is None or not reviewed.original.read(document):
            raise BadInput("This search did not read that document. Search again, and mark it there.")
        if reviewed.corrections.pages.get(page_of(document)) == PageChoice.IRRELEVANT:
            raise BadInput(
                "This page is marked not relevant, so nothing in it counts. Mark it relevant first."
            )
        start, end = locate(words, stored.text, near)
        effect_id, name = (
            self._effect_called(effect.strip()) if effect else self._meaning(stored.text[start:end])
        )
        if finding := reviewed.finding(reviewed.corrections.final(effect_id)):
            if reviewed.original.repeated_in(document, finding.evidence):
                raise BadInput(f"This report already counts for {finding.effect}.")
            if reviewed.original.repeated_in(document, reviewed.passages(finding)):
                raise BadInput(f"A reviewer took this report out of {finding.effect}. Judge it again there.")
        place = {"document": document, "start": start, "end": end}
        return self._add(
            Subject.MISSED, PassageChoice.RIGHT, self._seen(), effect_id=effect_id, effect=name, **place
        )

    def _meaning(self, words: str) -> tuple[str, str]:
        """The id and name of the effect that a reporter's words mean. No dictionary need have it."""
        resources = self._workspace.resources()
        effects = resources.normaliser.effects([words.lower()])[0]
        if effects[1:]:
            names = ", ".join(effect.name for effect in effects)
            raise BadInput(f"These words name several effects ({names}). Mark one at a time, or name one.")
        if not effects or resources.normaliser.is_vague(effects[0]) or effects[0].system == CIRCUMSTANCES:
            raise BadInput("These words alone name no exact side effect. Choose the effect that they mean.")
        effect = resources.vocabulary.base(effects[0])
        return effect.id, effect.name

    def _finding(self, effect_id: str) -> Finding:
        finding = self._reviewed.finding(effect_id)
        if finding is None:
            raise BadInput("There is no finding by that name here. It may have been merged: reload the page.")
        return finding

    def _target(self, words: str, source: Finding) -> dict[str, Any]:
        target_id, name = self._effect_called(words.strip())
        if self._reviewed.corrections.final(target_id) == source.effect_id:
            raise BadInput(f"{words!r} already counts as {source.effect}. Name another effect.")
        return {"target_id": target_id, "target": name}

    def _effect_called(self, words: str) -> tuple[str, str]:
        """The id and name of the effect that a finding's name or id, or any known wording, means."""
        for finding in self._reviewed.findings.values():
            if words.lower() in (finding.effect.lower(), finding.effect_id):
                return finding.effect_id, finding.effect
        resources = self._workspace.resources()
        effects = resources.normaliser.effects([words], clinical=True)[0]
        if len(effects) != 1 or not effects[0].known:
            raise BadInput(f"{words!r} is not one effect that labelgap knows. Choose a suggested name.")
        if resources.vocabulary.has_flag(effects[0].id, "vague"):
            raise BadInput(f"{words!r} is too general to be a finding. Name a more exact effect.")
        effect = resources.vocabulary.base(effects[0])
        return effect.id, effect.name

    def _on_finding(self, finding: Finding, subject: Subject, choice: str, **target: Any) -> Decision:
        seen = self._seen(finding)
        return self._add(subject, choice, seen, effect_id=finding.effect_id, effect=finding.effect, **target)

    def _seen(self, finding: Finding | None = None, *, spans: bool = True) -> ReviewContext:
        report = self._reviewed.report
        labels = tuple(map(label_name, report.labels))
        seen = ReviewContext(report.run, report.models, labels)
        if finding is None:
            return seen
        evidence = finding.evidence if spans else []
        own = tuple(span_of(e) for e in evidence if e.read_as in (None, finding.effect_id))
        brought = tuple(span_of(e) for e in evidence if e.read_as not in (None, finding.effect_id))
        return replace(seen, status=finding.status.value, reports=finding.reports, spans=own, brought=brought)

    def _add(self, subject: Subject, choice: str, seen: ReviewContext, **about: Any) -> Decision:
        drug = drug_key(self._reviewed.report.drug.ingredients)
        target_evidence = self._reviewed.original.evidence.get(about.get("target_id", ""), [])
        seen = replace(seen, target_spans=tuple(map(span_of, target_evidence[:TARGET_SPANS])))
        new = NewDecision(
            user=self._user, drug=drug, subject=subject, choice=choice, seen=seen, note=self._note, **about
        )
        return self._workspace.store.decisions.add(new)


def undo(decisions: Decisions, decision: Decision, user: str) -> Decision:
    """Stores an undo of a decision and returns it. The decision before that one is then in force again."""
    if decision.undoes:
        raise BadInput("An undo cannot be undone. Decide again instead.")
    if any(later.undoes == decision.id for later in decisions.history(decision.drug, after=decision.id)):
        raise BadInput("That decision has already been undone.")
    seen = replace(decision.seen, spans=(), brought=(), target_spans=())
    return decisions.add(replace(decision, user=user, note="", seen=seen, undoes=decision.id))
