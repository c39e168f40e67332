"""Stored runs whose findings a test spells out, so that it doesn't depend on the models."""

import datetime
import re
import uuid
from collections import defaultdict

import sqlalchemy

from labelgap.core.document import Document, Kind, Reporter
from labelgap.core.label import Quote, Status, Verdict
from labelgap.core.mention import Effect
from labelgap.core.settings import load_settings
from labelgap.findings.background import Comparison, ranked
from labelgap.findings.report import (
    DocumentCounts,
    DrugSummary,
    Evidence,
    LabelSummary,
    RankedPassage,
    Report,
    SetAside,
    SourceSummary,
)
from labelgap.findings.request import RunRequest
from labelgap.findings.sorting import finding_of
from labelgap.findings.tally import Reason
from labelgap.labels.repository import LabelRepository
from labelgap.review.recording import DecisionRecorder
from labelgap.review.results import ResultRepository
from labelgap.run.runner import Runner
from labelgap.run.workspace import Workspace
from labelgap.store.backgrounds import Background, EffectCounts
from tests.product import label_file

DRUG = "atorvastatin"
# Each mention is marked as [words|effect id].
TEXTS = {
    "a": "Lipitor made [my hair fall out|hair-loss] and gave me [pimples|acne].",
    "b": "Terrible [hair loss|hair-loss] on this.",
    "c": "I am [going bald|hair-loss].",
    "d": "It caused [acne|acne] on my back.",
    "e": "My [ears ring|tinnitus] all day.",
    "f": "A [whistle in my head|words:head whistle] since I started.",
    "g": "There is a [whistling in my head|words:head whistle].",
}
_MENTION = re.compile(r"\[([^]|]+)\|([^]]+)\]")
_OTHER = {Kind.REVIEW: EffectCounts(20, {"acne": 1})}
_BACKGROUND = Background(
    1,
    0,
    {f"drug {n}": _OTHER for n in range(49)}
    | {"other": {Kind.REVIEW: EffectCounts(20, {"hair-loss": 10, "acne": 1})}},
)


class Stage:
    def __init__(self, folder):
        self.workspace = Workspace(load_settings())
        self.store = self.workspace.store
        LabelRepository(self.store.labels, self.workspace.resources().catalog).add_files([label_file(folder)])
        self.results = ResultRepository(Runner(self.workspace))

    def run(self, texts=TEXTS, *, rejected=(), url=None, model="1"):
        """Stores the texts, and a finished run that read them as they are marked."""
        counted, aside = defaultdict(list), defaultdict(list)
        for key, marked in texts.items():
            text = _MENTION.sub(r"\1", marked)
            self.store.documents.add([Document(key, Kind.REVIEW, text, url=url)], "imported")
            for mention in _MENTION.finditer(marked):
                start = len(_MENTION.sub(r"\1", marked[: mention.start()]))
                evidence = _evidence(key, text, start, start + len(mention[1]), mention[2])
                (aside if key in rejected else counted)[mention[2]].append(evidence)
        report = ranked(self._report(texts, counted, aside, rejected, model), DRUG, Comparison(_BACKGROUND))
        return self.store_run(report)

    def store_run(self, report):
        report.run, _ = self.store.runs.start_or_join(
            DRUG, report.request.model_dump_json(), uuid.uuid4().hex
        )
        self.store.runs.finish(report.run, report.model_dump_json(), "staged")
        return report

    @property
    def now(self):
        return self.results.latest(DRUG)

    @property
    def counts(self):
        return {finding.effect_id: finding.reports for finding in self.now.report.findings}

    def reviewer(self, name="first", note=""):
        return DecisionRecorder(self.workspace, self.now, name, note)

    def erase(self, key):
        with self.store.database.writing() as connection:
            connection.execute(sqlalchemy.text("DELETE FROM document WHERE key = :key"), {"key": key})

    def _effect(self, effect_id):
        vocabulary = self.workspace.resources().vocabulary
        known = effect_id in vocabulary.concepts
        return vocabulary.effect(effect_id) if known else Effect(effect_id, effect_id.removeprefix("words:"))

    def _aside(self, effect_id, reason, evidence):
        name = self._effect(effect_id).name
        return SetAside(
            effect=name, effect_id=effect_id, reason=reason, documents=len(evidence), evidence=evidence
        )

    def _report(self, texts, counted, aside, rejected, model):
        verdict = Verdict(
            Status.UNLISTED, "Nothing is close.", nearest=Quote("Myalgia", "Adverse reactions", "L")
        )
        pages = {
            key: _page(key, _MENTION.sub(r"\1", text), key not in rejected) for key, text in texts.items()
        }
        label = dict.fromkeys(("set_id", "date", "url", "maker")) | {"ingredients": [DRUG], "routes": []}
        return Report(
            created=datetime.datetime.now(datetime.UTC),
            request=RunRequest(drug="Lipitor", offline=True),
            drug=DrugSummary(name="Lipitor", ingredients=[DRUG], products={}),
            labels=[LabelSummary(title="LIPITOR", version="3", **label)],
            sources=[
                SourceSummary(name="imported", documents=len(texts), relevant=len(texts) - len(rejected))
            ],
            models={"reader": model},
            documents=DocumentCounts(
                found=len(texts),
                merged=0,
                independent=len(texts),
                reporting=len(texts),
                reporting_by_kind={Kind.REVIEW: len(texts)},
            ),
            notes=[],
            findings=[
                finding_of(self._effect(i), verdict, found) for i, found in counted.items() if found[1:]
            ],
            lone_serious=[],
            groups=[],
            set_aside=[
                *(self._aside(i, Reason.BELOW_FLOOR, found) for i, found in counted.items() if not found[1:]),
                *(self._aside(i, Reason.REJECTED, found) for i, found in aside.items()),
            ],
            passages=[page for key, page in pages.items() if key not in rejected],
            rejected=[pages[key] for key in rejected],
        )


def _place(key, text):
    return {"document": key, "source": "imported", "kind": Kind.REVIEW, "offset": 0, "length": len(text)}


def _evidence(key, text, start, end, form):
    details = {"reporter": Reporter.PATIENT, "form": form, "confidence": 1, "date": datetime.date(2024, 5, 1)}
    return Evidence(**_place(key, text), start=start, end=end, **details)


def _page(key, text, kept):
    severity = "mild" if kept else "none"
    return RankedPassage(**_place(key, text), weight=1, severity=severity, confidence=1, reasons=[])
